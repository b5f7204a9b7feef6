import subprocess
import sys

import cv2
import numpy as np
import pytest

from tests import samples
from uwgen.restorers.classical import stretch

STRETCH = ("--method", "stretch")


@pytest.fixture
def dive(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a.png", "day 2/a.png", "B.jpg", "c.tif"):
        samples.write_image(tmp_path / "dive" / name, samples.picture(31, 45) // 2)
    (tmp_path / "dive/B.jpg").rename(tmp_path / "dive/B.JPG")
    (tmp_path / "dive/notes.txt").write_text("cold")
    return tmp_path / "dive"


def contents(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*.*")}


def test_results_keep_names_layout_and_formats(cli, dive):
    assert "4 results in out. Passed over 1 file" in cli("restore", dive, "-o", "out", *STRETCH)
    written = contents(dive.parent / "out")
    assert written.keys() == contents(dive).keys() - {"notes.txt"}
    assert written["B.JPG"].startswith(b"\xff\xd8")
    expected = stretch(samples.picture(31, 45) // 2)
    assert np.array_equal(cv2.imread("out/day 2/a.png", cv2.IMREAD_COLOR_RGB), expected)


def test_nothing_is_overwritten_unasked_and_an_input_never(cli, dive):
    before = contents(dive)
    assert "is an input" in cli("restore", dive, "-o", dive, "--overwrite", *STRETCH, fails=True)
    twins = dive / "a.png", dive / "day 2/a.png"
    assert "would both become" in cli("restore", *twins, "-o", "out", *STRETCH, fails=True)
    assert contents(dive) == before
    cli("restore", dive, "-o", dive / "out", *STRETCH)
    assert "exists" in cli("restore", dive, "-o", dive / "out", *STRETCH, fails=True)
    assert "4 results" in cli("restore", dive, "-o", dive / "out", "--overwrite", *STRETCH)


def test_a_damaged_file_is_named_and_the_rest_are_written(cli, dive):
    (dive / "a.png").write_bytes(b"not a picture")
    message = cli("restore", dive, "-o", "out", *STRETCH, fails=True)
    assert "a.png is truncated" in message and "3 of 4" in message
    assert len(contents(dive.parent / "out")) == 3


@pytest.mark.parametrize(("name", "codec"), [("clip.MP4", "mp4v"), ("clip.avi", "MJPG")])
def test_a_video_keeps_its_frames_size_and_rate(cli, dive, name, codec):
    frames = [samples.picture(48, 64, n) // 2 for n in range(20)]
    writer = cv2.VideoWriter(name, cv2.VideoWriter.fourcc(*codec), 24, (64, 48))
    for frame in frames:
        writer.write(frame)
    writer.release()
    cli("restore", name, "-o", "out", *STRETCH)
    reader = cv2.VideoCapture(f"out/{name}")
    assert reader.get(cv2.CAP_PROP_FPS) == 24
    for frame in frames:
        assert np.abs(reader.read()[1].astype(int) - stretch(frame)).mean() < 25
    assert not reader.read()[0]

    whole = (file := dive.parent / name).read_bytes()
    file.write_bytes(whole[: len(whole) // 2])
    assert "Replace it" in cli("restore", name, "-o", "broken", *STRETCH, fails=True)
    assert not list((dive.parent / "broken").iterdir())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["dive"], "either --model"),
        (["dive", "--model", "x", *STRETCH], "either --model"),
        (["absent", *STRETCH], "absent does not exist"),
        (["dive/notes.txt", *STRETCH], "photographs or videos"),
        (["dive", *STRETCH, "--distance", "3"], "belongs to --method hicrd"),
        (["dive", "--method", "hicrd", "--no-rescale"], "needs one water"),
        (["dive", "--method", "hicrd", "--distance", "nan"], "not a number"),
        (["dive", "--method", "invert"], "train-sim"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(cli, dive, arguments, message):
    assert message in cli("restore", *arguments, "-o", "out", fails=True)
    assert not (dive.parent / "out").exists()


def test_without_torch_methods_work_and_models_name_the_extra(dive, rendered):
    script = f"""
import sys
sys.modules["torch"] = None
from uwgen.cli import main
main(["restore", "dive", "-o", "out", "--method", "udcp"], standalone_mode=False)
main(["eval", {str(rendered)!r}, "--method", "hicrd"], standalone_mode=False)
main(["restore", "dive", "-o", "other", "--model", "run"])
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "Wrote 4 results" in result.stdout and "FID is left out" in result.stdout
    assert "needs uwgen's extra 'train'" in result.stderr and "Traceback" not in result.stderr
