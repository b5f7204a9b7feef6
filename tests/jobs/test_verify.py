"""Damage is named by `verify`, refused by the reader, and repaired by the same command."""

import re
import shutil
import subprocess
import sys

import pytest

import uwgen
from tests import samples
from tests.jobs.helpers import contents, digest

OPTIONS = ("--size", "64x48", "--variants", 3, "--jerlov", "IB,3C,9C", "--workers", 1)
SHARD = "data.zarr/haze/c.0.0.0.0"


def flip(path, at=40):
    data = bytearray(path.read_bytes())
    data[at] ^= 1
    path.write_bytes(data)


def named(output):
    return sorted({int(n) for n in re.findall(r"^  sample (\d+): ", output, re.MULTILINE)})


@pytest.fixture
def copy(rendered, tmp_path):
    return shutil.copytree(rendered, tmp_path / "set")


def test_a_whole_dataset_passes_and_is_not_touched(cli, copy):
    before = contents(copy)
    assert digest(copy) in cli("verify", copy, "--workers", 1)
    assert "21 samples" in cli("verify", copy, "--quick")
    assert contents(copy) == before


@pytest.mark.parametrize(
    ("harm", "lost"),
    [(flip, 1), (lambda path: path.unlink(), 21), (lambda path: path.write_bytes(b""), 21)],
    ids=["flipped", "deleted", "emptied"],
)
def test_damage_is_named_and_just_that_is_repaired(cli, nyu, rendered, copy, harm, lost):
    harm(copy / SHARD)
    with pytest.raises(uwgen.UwgenError, match=SHARD):
        list(uwgen.open_dataset(copy))
    assert named(cli("verify", copy, "--workers", 1, fails=True)) == list(range(lost))
    assert len(named(cli("verify", copy, "--quick", fails=lost > 1))) == (lost > 1) * lost
    command = [sys.executable, "-m", "uwgen", "render", nyu, "-o", copy, *OPTIONS]
    assert f"({lost} rendered" in subprocess.check_output(list(map(str, command)), text=True)
    assert digest(copy) == digest(rendered)
    assert (copy / SHARD).read_bytes() == (rendered / SHARD).read_bytes()


def test_sound_shards_in_the_wrong_place_are_found_by_their_hashes(cli, copy):
    shutil.copy(copy / SHARD.replace("haze", "clean"), copy / SHARD)
    output = cli("verify", copy, "--workers", 1, fails=True)
    assert "other pixels" in output and len(named(output)) == 21


def test_quick_sees_bytes_lost_from_the_middle_of_a_shard(cli, copy):
    (copy / SHARD).write_bytes((copy / SHARD).read_bytes()[7:])
    assert "should have" in cli("verify", copy, "--quick", fails=True)


@pytest.mark.parametrize("name", ["samples.parquet", "data.zarr/depth/zarr.json", "preview.jpg"])
def test_other_files_are_checked_too(cli, copy, name):
    flip(copy / name)
    assert f"{name} has changed" in cli("verify", copy, "--workers", 1, fails=True)
    (copy / name).unlink()
    assert f"{name} is missing" in cli("verify", copy, "--quick", fails=True)


def test_a_manifest_with_another_digest_fails(cli, copy):
    manifest = copy / "manifest.json"
    manifest.write_text(manifest.read_text().replace(digest(copy), "0" * 64))
    assert "does not give the digest" in cli("verify", copy, fails=True)


def test_photographs_are_named_by_their_rows(cli, tmp_path):
    for n, width in enumerate([16, 24, 16]):
        samples.write_image(tmp_path / f"in/{n}.png", samples.picture(12, width, n))
    cli("ingest", tmp_path / "in", "-o", tmp_path / "set", "--workers", 1)
    (tmp_path / "set/data.zarr/underwater/16x12/c.0.0.0.0").unlink()
    assert named(cli("verify", tmp_path / "set", "--workers", 1, fails=True)) == [0, 2]


def test_a_disk_that_fills_stops_the_job_and_it_resumes(nyu, rendered, tmp_path):
    """A real file system of 4 MB, most of which is taken once the job has claimed it."""
    disk, uwgen_ = tmp_path / "disk", [sys.executable, "-m", "uwgen"]
    disk.mkdir()
    mount = 'mount -t tmpfs -o size=4m tmpfs "$0"'
    unshare = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    if not shutil.which("unshare") or subprocess.call([*unshare, mount, disk]):
        pytest.skip("no file system can be mounted")
    script = f"""{mount}
        "$@" & job=$!
        until [ -d "$0/set/receipts" ] || ! kill -0 $job; do sleep 0.01; done
        cat /dev/zero > "$0/filler"
        wait $job; echo "exit $?"
        ls "$0/set"; find "$0" -name '*.partial'
        rm "$0/filler"; echo freed; "$@"
    """
    render = [*uwgen_, "render", nyu, "-o", disk / "set", *OPTIONS]
    command = list(map(str, [*unshare, script, disk, *render]))
    output = subprocess.check_output(command, stderr=subprocess.STDOUT, text=True)
    full, _, resumed = output.partition("freed")
    assert "is full. Free some space" in full and "exit 1" in full
    assert not re.search(r"Traceback|manifest\.json|\.partial", full)
    assert digest(rendered) in resumed
