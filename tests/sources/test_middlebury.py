import cv2
import numpy as np
import pytest

from tests import samples
from tests.sources.helpers import by_name, capture
from uwgen import UwgenError

CALIBRATION = " cam0=[ 100 0 30 ; 0 100 20 ; 0 0 1 ] \r\n doffs= 5 \r\nbaseline= 200\r\nwidth=64"


@pytest.fixture
def scene(tmp_path):
    folder = tmp_path / "trainingQ/Pipes"
    samples.write_image(folder / "im0.png", samples.picture(48, 64))
    disparity = np.full((48, 64), 15, "f4")
    disparity[0] = np.inf
    cv2.imwrite(str(folder / "disp0GT.pfm"), disparity)
    (folder / "calib.txt").write_text(CALIBRATION)
    return folder


def test_disparity_becomes_metres(scene):
    found = capture(by_name(scene)["middlebury/trainingq/pipes"])
    assert np.isnan(found.depth[0]).all() and (found.depth[1:] == 1).all()
    assert found.lens == (100, 100, 30, 20)


@pytest.mark.parametrize(
    ("old", "new", "message"), [("=64", "=128", "images 128 wide"), ("baseline", "b", "lacks")]
)
def test_a_wrong_calibration_is_named(scene, old, new, message):
    (scene / "calib.txt").write_text(CALIBRATION.replace(old, new))
    with pytest.raises(UwgenError, match=f"calib.txt .*{message}"):
        capture(by_name(scene)["middlebury/trainingq/pipes"])
