"""Real Slurm, and 64 real workers: pytest -m slow"""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import distributed
import pytest

from tests import samples
from tests.jobs.clusters.running import start, wait_until

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1800)]

IN_SANDBOX = os.environ.get("UWGEN_SLURM_SANDBOX") == "1"
needs_sandbox = pytest.mark.skipif(not IN_SANDBOX, reason="test_on_a_real_slurm runs this")


def test_64_workers_give_the_digest_of_one(cli, running, tmp_path):
    source = samples.write_nyu(tmp_path / "nyu", [f"room_{n:04}_out" for n in range(32)], frames=8)
    options = "--size", "320x240", "--variants", 33
    expected = cli("render", source, "-o", tmp_path / "one", *options, "--workers", 1)
    assert "257 shards" in expected
    running.scheduler()
    for _ in range(64):
        running.worker()
    with distributed.Client(scheduler_file=str(running.file), timeout=300) as client:
        client.wait_for_workers(64)
        output = running.render(source, *options).communicate()[0]
        used = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert expected.partition("digest")[2].split()[0] in output
    assert len(used) == 64 and min(used.values()) > 0


@pytest.mark.skipif(
    IN_SANDBOX or not shutil.which("slurmctld") or os.geteuid(), reason="needs root and Slurm"
)
def test_on_a_real_slurm(tmp_path):
    sandbox = ["unshare", "--net", "--pid", "--fork", "--mount-proc", "sh"]
    sandbox += [Path(__file__).with_name("slurm_sandbox.sh"), tmp_path]
    tests = [sys.executable, "-m", "pytest", "-m", "slow", "-k", "in_the_sandbox", __file__]
    environment = os.environ | {"UWGEN_SLURM_SANDBOX": "1", "HOME": str(tmp_path)}
    result = subprocess.run([*sandbox, *tests], env=environment, capture_output=True, text=True)
    assert result.returncode == 0 and "3 passed" in result.stdout, result.stdout + result.stderr


def jobs():
    return subprocess.check_output(["squeue", "-h", "-t", "PD,R", "-o", "%i"], text=True).split()


def on_slurm(source, output, *options):
    return start("uwgen", "render", source, "-o", output, "--cluster", "slurm", *options)


@needs_sandbox
def test_in_the_sandbox_a_cancelled_worker_is_replaced(nyu, job_options, clean_digest, tmp_path):
    job = on_slurm(
        nyu, tmp_path, *job_options, "--workers", 1, "--queue", "main", "--memory", "3GB"
    )
    wait_until(lambda: any(tmp_path.glob("receipts/*.parquet")), job)
    [first] = jobs()
    subprocess.run(["scancel", first], check=True)
    wait_until(lambda: set(jobs()) - {first}, job)
    assert clean_digest in job.communicate()[0]
    assert not jobs() and not list(Path.home().glob(".cache/uwgen/*"))


@needs_sandbox
def test_in_the_sandbox_ctrl_c_leaves_no_job(nyu, job_options, tmp_path):
    job = on_slurm(nyu, tmp_path, *job_options, "--workers", 4)
    wait_until(jobs, job)
    os.killpg(job.pid, signal.SIGINT)
    output = job.communicate()[0]
    assert job.returncode == 130 and "Traceback" not in output, output
    assert not jobs()


@needs_sandbox
def test_in_the_sandbox_a_wrong_queue_is_named(nyu, tmp_path):
    output = on_slurm(nyu, tmp_path, "--workers", 1, "--queue", "absent").communicate()[0]
    assert "Slurm refuses" in output and "partition" in output and "Traceback" not in output
