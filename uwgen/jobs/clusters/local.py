"""A Dask cluster on this machine."""

import logging
import signal
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import dask
import distributed
import psutil
from dask.system import CPU_COUNT
from distributed.system import MEMORY_LIMIT

from uwgen.jobs.clusters.pool import QUIET, Pool
from uwgen.jobs.clusters.worker import Needs


def fit_workers(asked: int | None, bytes_each: int) -> tuple[int, str | None]:
    """How many workers this machine can hold, and a line that says why if it is not `asked`."""
    memory = min(MEMORY_LIMIT, psutil.virtual_memory().available)
    most = min(CPU_COUNT, max(1, memory // bytes_each))
    if asked is None or asked <= most:
        return asked or most, None
    limit = f"{CPU_COUNT} cores" if most == CPU_COUNT else f"{memory / 1e9:.1f} GB of memory free"
    return most, f"Capped --workers {asked} at {most}: this machine has {limit}."


@dataclass(frozen=True)
class Local:
    """Each worker is a process that restarts if it dies.

    Whoever can reach a scheduler can run code as its owner, and cluster nodes are shared. So it
    listens on loopback and speaks TLS, with keys that are made for this job.
    """

    workers: int
    patience: float = 60
    in_this_process = False

    @property
    def title(self) -> str:
        return f"{self.workers} worker{'s' * (self.workers > 1)}"

    @contextmanager
    def open(self, needs: Needs) -> Iterator[Pool]:
        with (
            dask.config.set(QUIET),
            tempfile.TemporaryDirectory(prefix="uwgen-", ignore_cleanup_errors=True) as scratch,
            dask.config.set(temporary_directory=scratch),
            distributed.LocalCluster(
                n_workers=self.workers,
                threads_per_worker=1,
                security=True,
                host="127.0.0.1",
                scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
                memory_limit=0,
                silence_logs=logging.CRITICAL,
            ) as cluster,
            distributed.Client(cluster, set_as_default=False) as client,
        ):
            client.run(_leave_interrupts_to_the_job)
            yield Pool(client, patience=self.patience)


def _leave_interrupts_to_the_job() -> None:
    """Ctrl-C reaches every process, and a worker that takes it may print a traceback."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
