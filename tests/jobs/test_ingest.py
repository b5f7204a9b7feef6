import pickle

import numpy as np
import pytest
import zarr

import uwgen
from tests import samples
from tests.jobs.helpers import digest

PHOTOS = {
    "raw-890/1.png": (30, 40),
    "reference-890/1.png": (30, 40),
    "raw-890/2.png": (20, 16),
    "reference-890/2.png": (24, 18),
    "challenging-60/3.png": (30, 40),
    "reference-890/4.png": (30, 40),
}


def pixels(name):
    return samples.picture(*PHOTOS[name], seed=list(PHOTOS).index(name))


@pytest.fixture
def source(tmp_path):
    for name in PHOTOS:
        samples.write_image(tmp_path / "uieb" / name, pixels(name))
    return tmp_path / "uieb"


@pytest.fixture
def ingest(cli, tmp_path):
    def ingest(source, *options, to="set", fails=False):
        return cli("ingest", source, "-o", tmp_path / to, "--workers", 1, *options, fails=fails)

    return ingest


def test_photographs_come_back_whole_singly_and_in_pairs(ingest, source, tmp_path):
    assert "3 underwater and 3 clean" in ingest(source)
    group = zarr.open_group(tmp_path / "set/data.zarr", mode="r")
    for role, names in {
        "underwater": ["raw-890/1.png", "raw-890/2.png", "challenging-60/3.png"],
        "clean": ["reference-890/1.png", "reference-890/2.png", "reference-890/4.png"],
    }.items():
        dataset = uwgen.open_dataset(tmp_path / "set", arrays=[role])
        for n, (sample, name) in enumerate(zip(dataset, names, strict=True)):
            row = dataset.row(n)
            np.testing.assert_array_equal(sample[role], pixels(name))
            np.testing.assert_array_equal(group[row["array"]][row["index"]], pixels(name))
    pairs = uwgen.open_dataset(tmp_path / "set", arrays=["clean", "underwater"])
    pairs = pickle.loads(pickle.dumps(pairs))
    assert pairs.table["scene"].to_pylist() == ["photos/890/1", "photos/890/2"]
    np.testing.assert_array_equal(pairs[-1]["underwater"], pixels("raw-890/2.png"))
    np.testing.assert_array_equal(pairs[-1]["clean"], pixels("reference-890/2.png"))
    assert not uwgen.open_dataset(tmp_path / "set", "test", ["underwater", "clean"])

    assert "0 packed" in ingest(source)
    ingest(samples.zip_folder(source, tmp_path / "a.zip", "one more/"), to="zip")
    assert digest(tmp_path / "set") == digest(tmp_path / "zip")


@pytest.mark.parametrize("length", [5, 60], ids=["in its header", "in its pixels"])
def test_a_cut_file_is_named_and_then_skipped_or_repaired(ingest, source, tmp_path, length):
    ingest(source, to="fresh")
    whole = (source / "raw-890/2.png").read_bytes()
    (source / "raw-890/2.png").write_bytes(whole[:length])
    assert "2.png is truncated" in ingest(source, fails=True)
    with pytest.raises(uwgen.UwgenError, match="unfinished"):
        uwgen.open_dataset(tmp_path / "set")
    assert "2 underwater and 2 clean" in ingest(source, "--skip-bad")
    assert [path.name for path in (tmp_path / "set/data.zarr").glob("*/*x*")] == ["40x30"] * 2
    (source / "raw-890/2.png").write_bytes(whole)
    ingest(source)
    assert digest(tmp_path / "set") == digest(tmp_path / "fresh")


def test_a_rendered_dataset_is_not_overwritten(cli, source, rendered):
    assert '"rendered" there' in cli("ingest", source, "-o", rendered, fails=True)
