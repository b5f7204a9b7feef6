"""Faults on a running cluster. Each job ends with the digest of a clean run."""

import shutil
from pathlib import Path

import uwgen
from tests.jobs.clusters.running import kill


def ends(job, code):
    output = job.communicate()[0]
    assert job.returncode == code and "Traceback" not in output, output
    return output


def test_a_killed_worker_costs_nothing(running, nyu, job_options, clean_digest):
    running.scheduler()
    first = running.worker()
    job = running.render(nyu, *job_options)
    running.under_way(job)
    kill(first)
    running.worker()
    assert clean_digest in ends(job, 0)


def test_losing_the_workers_and_then_the_scheduler_is_resumable(
    running, nyu, job_options, clean_digest
):
    scheduler = running.scheduler()
    assert "no worker for 1 s" in ends(running.render(nyu, *job_options, "--wait", 1), 1)

    worker = running.worker()
    job = running.render(nyu, *job_options)
    running.under_way(job)
    kill(scheduler)
    assert "scheduler was lost" in ends(job, 1)
    kill(worker)

    running.scheduler()
    running.worker()
    output = ends(running.render(nyu, *job_options), 0)
    assert clean_digest in output and "already there" in output


def test_a_worker_with_other_code_does_no_work(running, nyu, tmp_path):
    other = shutil.copytree(Path(uwgen.__file__).parent, tmp_path / "other/uwgen")
    with (other / "limits.py").open("a") as file:
        file.write("# changed\n")
    running.scheduler()
    running.worker(PYTHONPATH=str(other.parent))
    assert "Install the same on both" in ends(running.render(nyu), 1)
    assert not list(tmp_path.glob("set/receipts/*"))
