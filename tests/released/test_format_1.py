"""What commit 86be8b3 wrote still opens.

format-1.zip holds its `render`, `release`, `ingest`, `train-cwr` and `train-sim` of the tiny
sources beside them. Each tensor repeats its first seven values, so that the runs compress.
"""

import json
import shutil
from pathlib import Path

import pytest

import uwgen

SIMULATED = [0.153777, 0.164379]  # as that commit drew them


@pytest.fixture(autouse=True)
def unpacked(tmp_path, monkeypatch):
    shutil.unpack_archive(Path(__file__).with_name("format-1.zip"), tmp_path)
    monkeypatch.chdir(tmp_path)


def digest(path):
    return json.loads(Path(path, "manifest.json").read_text())["digest"]


@pytest.mark.parametrize("name", ["rendered", "photos"])
def test_datasets_open_whole(cli, name):
    assert digest(name) in cli("verify", name, "--workers", 1)
    assert all(sample for sample in uwgen.open_dataset(name))
    assert "Wrote" in cli("export", name, "-o", "out")


def test_a_release_reproduces_though_its_source_has_masks(cli):
    cli("reproduce", "release", "--source", "source", "-o", "copy", "--workers", 1)
    assert digest("copy") == digest("rendered")


def test_datasets_are_repaired(cli):
    before = digest("rendered"), digest("photos")
    Path("rendered/data.zarr/haze/c.0.0.0.0").unlink()
    render = ("render", "source", "--depth-unit", "mm", "--jerlov", "IB", "-o", "rendered")
    assert "--no-labels" in cli(*render, fails=True)
    render += ("--recipe", "deep")
    assert "3 rendered" in cli(*render, "--no-labels", "--workers", 1)
    assert "2 already there" in cli("ingest", "pairs", "-o", "photos", "--workers", 1)
    assert (digest("rendered"), digest("photos")) == before


def test_a_simulator_draws_the_water_that_it_was_trained_in(cli):
    cli("simulate", "pairs/ref", "-o", "out", "--model", "sim", "--save", "water")
    water = json.loads(Path("out/a.png.water.json").read_text())
    assert [water["beta_r"], water["veil_b"]] == pytest.approx(SIMULATED, rel=1e-4)


def test_runs_load_and_resume(cli):
    cli("restore", "pairs/raw", "-o", "restored", "--model", "cwr")
    cli("simulate", "pairs/ref", "-o", "simulated", "--model", "sim")
    assert Path("restored/a.png").exists() and Path("simulated/a.png").exists()
    for command in (("train-cwr", "-o", "cwr", "--paired"), ("train-sim", "-o", "sim")):
        said = cli(*command, "rendered", "--preset", "tiny", "--steps", 2)
        assert "Resuming at step 1" in said
