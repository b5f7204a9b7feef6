import os
from dataclasses import dataclass

import pytest

from uwgen import UwgenError
from uwgen.jobs.clusters import local, worker
from uwgen.jobs.clusters.slurm import Slurm
from uwgen.jobs.clusters.worker import Needs


@dataclass
class Square:
    n: int

    def run(self):
        if self.n == 3:
            os._exit(1)
        return self.n**2

    def __str__(self):
        return f"file-{self.n}"


def test_only_the_task_that_kills_its_worker_is_named_and_the_rest_finish(monkeypatch, request):
    monkeypatch.setenv("PYTHONPATH", str(request.config.rootpath))
    monkeypatch.setitem(local.QUIET, "distributed.scheduler.allowed-failures", 0)
    results = []
    with pytest.raises(UwgenError) as error, local.Local(2).open(Needs("")) as pool:
        results.extend(pool.run(map(Square, range(8))))
    assert sorted(results) == [0, 1, 4, 16, 25, 36, 49]
    assert str(error.value).count("file-") == 1 and "file-3" in str(error.value)


def test_workers_are_capped_by_cores_and_by_memory(monkeypatch):
    monkeypatch.setattr(local, "CPU_COUNT", 8)
    assert local.fit_workers(3, 100) == (3, None)
    assert local.fit_workers(None, 100) == (8, None)
    assert local.fit_workers(64, 100) == (8, "Capped --workers 64 at 8: this machine has 8 cores.")
    workers, line = local.fit_workers(64, 10**14)
    assert workers == 1 and "memory" in line


def test_a_worker_names_what_it_lacks(tmp_path):
    worker.check(Needs(worker.build(), (str(tmp_path),), (str(tmp_path),)))
    for needs, message in [
        (Needs("0.0.1+abc"), r"this is 0\.0\.1\+abc"),
        (Needs(worker.build(), readable=(f"{tmp_path}/a",)), "cannot read"),
        (Needs(worker.build(), writable=(f"{tmp_path}/a",)), "cannot write"),
    ]:
        with pytest.raises(UwgenError, match=message):
            worker.check(needs)


@pytest.mark.parametrize("name", ["queue", "account", "walltime", "memory", "gpus"])
@pytest.mark.parametrize("text", ["1\necho", "1 --exclusive", "$(id)", ""])
def test_only_a_plain_word_reaches_a_job_script(name, text):
    with pytest.raises(UwgenError, match=f"--{name}"):
        Slurm(1, 1, **{name: text})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--scheduler", "a:1", "--cluster", "slurm"], "Give one"),
        (["--cluster", "slurm"], "Add --workers"),
        (["--queue", "short"], "Add --cluster slurm"),
        (["--scheduler", "absent.json"], "not a scheduler's file"),
    ],
)
def test_options_that_disagree_are_refused(cli, nyu, tmp_path, options, message):
    assert message in cli("render", nyu, "-o", tmp_path, *options, fails=True)
