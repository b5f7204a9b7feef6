"""The job, as real processes."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from dask.system import CPU_COUNT

import uwgen

pytestmark = pytest.mark.skipif(CPU_COUNT < 2, reason="two workers need two cores")


def start(nyu, output, workers, **environment):
    command = [sys.executable, "-m", "uwgen", "render", nyu, "-o", output, "--variants", "24"]
    return subprocess.Popen(
        [*command, *(["--workers", str(workers)] if workers else [])],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
        env=os.environ | environment,
    )


def finish(job):
    output = job.communicate()[0]
    assert job.returncode == 0, output
    return output


def once_under_way(job, output):
    """The job's processes, as soon as it has finished a shard."""
    while not list(output.glob("receipts/*.parquet")):
        assert job.poll() is None, job.communicate()[0]
        time.sleep(0.01)
    parent = psutil.Process(job.pid)
    return [parent, *parent.children(recursive=True)]


def assert_gone(processes):
    _, alive = psutil.wait_procs(processes, timeout=20)
    assert [p for p in alive if p.status() != psutil.STATUS_ZOMBIE] == []


def digest(path):
    return uwgen.open_dataset(path).manifest["digest"]


@pytest.fixture(scope="module")
def expected(nyu, tmp_path_factory):
    output = tmp_path_factory.mktemp("one-worker")
    assert "on 1 worker" in finish(start(nyu, output, 1))
    return digest(output)


@pytest.mark.parametrize("workers", [None, 1, 2])
def test_any_workers_give_one_digest_and_listen_on_loopback(nyu, tmp_path, expected, workers):
    job = start(nyu, tmp_path, workers)
    connections = [c for p in once_under_way(job, tmp_path) for c in p.net_connections()]
    listening = {c.laddr.ip for c in connections if c.status == psutil.CONN_LISTEN}
    assert listening == ({"127.0.0.1"} if workers == 2 else set())
    assert (f"on {workers} worker" if workers else "workers in this process") in finish(job)
    assert digest(tmp_path) == expected


def test_a_killed_job_resumes_to_the_same_digest(nyu, tmp_path, expected):
    job = start(nyu, tmp_path, 2)
    processes = once_under_way(job, tmp_path)
    job.kill()
    job.communicate()
    assert not (tmp_path / "manifest.json").exists()
    assert "already there" in finish(start(nyu, tmp_path, 2))
    assert digest(tmp_path) == expected
    assert not list(tmp_path.rglob("*.partial"))
    assert_gone(processes)


@pytest.mark.parametrize("workers", [None, 1, 2])
def test_ctrl_c_stops_quietly_and_leaves_no_process(nyu, tmp_path, workers):
    job = start(nyu, tmp_path, workers)
    processes = once_under_way(job, tmp_path)
    os.killpg(job.pid, signal.SIGINT)
    output = job.communicate()[0]
    assert job.returncode == 130
    assert "resume" in output and "Traceback" not in output
    assert_gone(processes)
