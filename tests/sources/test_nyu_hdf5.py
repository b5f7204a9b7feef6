import h5py
import numpy as np
import pytest
from scipy.io import savemat

from tests import samples
from tests.sources.helpers import by_name, load
from uwgen import UwgenError

COLOUR, METRES = samples.picture(480, 640), samples.millimetres(480, 640) / 1000


def assert_as_in_the_zip(entry, nyu):
    scene, expected = load(entry), load(by_name(nyu)["nyu/nyu2_test/00000"])
    np.testing.assert_array_equal(scene.clean, expected.clean)
    np.testing.assert_allclose(scene.range, expected.range, 1e-6)


def test_the_labelled_set_is_read_a_frame_at_a_time(nyu, tmp_path):
    path = tmp_path / "nyu_depth_v2_labeled.mat"
    with h5py.File(path, "w", userblock_size=512) as file:
        file["images"] = np.stack([COLOUR.T // 2, COLOUR.T])
        file["depths"] = np.stack([METRES.T / 2, METRES.T]).astype("f4")
        room = file.create_dataset("#refs#/a", data=np.array([list(b"den_0001a")], "u2").T)
        file["scenes"] = np.array([[room.ref] * 2], h5py.ref_dtype)
    savemat(tmp_path / "splits.mat", {"testNdxs": [[2]]})
    for source in (path, tmp_path):
        one, two = by_name(source).values()
        assert one.split != two.split == "test"
        assert_as_in_the_zip(two, nyu)


def test_a_file_for_each_frame(nyu, tmp_path):
    folder = tmp_path / "in/val/official"
    folder.mkdir(parents=True)
    (folder / "00000.h5").write_bytes(b"\x89HDF and no more")
    with h5py.File(folder / "00001.h5", "w") as file:
        file["rgb"], file["depth"] = COLOUR.transpose(2, 0, 1), METRES.astype("f4")
    for source in (tmp_path / "in", samples.zip_folder(tmp_path / "in", tmp_path / "in.zip")):
        cut, whole = by_name(source).values()
        assert whole.split == "test"
        assert_as_in_the_zip(whole, nyu)
        with pytest.raises(UwgenError, match=r"00000\.h5 is truncated"):
            load(cut)
