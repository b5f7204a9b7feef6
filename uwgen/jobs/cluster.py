"""Running tasks on a local Dask cluster."""

import logging
import signal
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

import dask
import distributed
import psutil
from dask.system import CPU_COUNT
from distributed.system import MEMORY_LIMIT

from uwgen.errors import UwgenError
from uwgen.jobs.job import Outcome, Task

_WORKER_BYTES = 500 * 2**20
_WORKER_BYTES_PER_PIXEL = 100
_QUEUED_PER_WORKER = 3

_DASK_SETTINGS = {
    "distributed.worker.profile.enabled": False,
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.admin.tick.interval": "500ms",
}


def fit_workers(asked: int | None, pixels: int, extra: int = 0) -> tuple[int, str | None]:
    """How many workers this machine can hold, and a line that says why if it is not `asked`."""
    memory = min(MEMORY_LIMIT, psutil.virtual_memory().available)
    by_memory = max(1, memory // (_WORKER_BYTES + extra + _WORKER_BYTES_PER_PIXEL * pixels))
    most = min(CPU_COUNT, by_memory)
    if asked is None or asked <= most:
        return asked or most, None
    limit = f"{CPU_COUNT} cores" if most == CPU_COUNT else f"{memory / 1e9:.1f} GB of memory free"
    return most, f"Capped --workers {asked} at {most}: this machine has {limit}."


@contextmanager
def local_client(workers: int) -> Iterator[Any]:
    """One worker is a thread of this process, and more are processes.

    Whoever can reach a scheduler can run code as its owner, and cluster nodes are shared. So it
    listens on loopback and speaks TLS, with keys that are made for this job.
    """
    with (
        dask.config.set(_DASK_SETTINGS),
        tempfile.TemporaryDirectory(prefix="uwgen-", ignore_cleanup_errors=True) as scratch,
        dask.config.set(temporary_directory=scratch),
        distributed.LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            processes=workers > 1,
            security=True,
            host="127.0.0.1",
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            memory_limit=0,
            silence_logs=logging.CRITICAL,
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        if workers > 1:
            client.run(_leave_interrupts_to_the_job)
        yield client


def _leave_interrupts_to_the_job() -> None:
    """Ctrl-C reaches every process, and a worker that takes it may print a traceback."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def run_tasks(client: Any, workers: int, tasks: Iterable[Task]) -> Iterator[Outcome]:
    """Yield outcomes as they come, with few enough tasks in flight that any job fits in memory."""
    waiting, running = iter(tasks), {}
    finished = distributed.as_completed(loop=client.loop)

    def submit(count: int) -> None:
        for task in islice(waiting, count):
            future = client.submit(type(task).run, task, pure=False)
            running[future.key] = task
            finished.add(future)

    submit(_QUEUED_PER_WORKER * workers)
    for future in finished:
        task = running.pop(future.key)
        submit(1)
        try:
            outcome = future.result()
        except distributed.KilledWorker:
            scenes = ", ".join(entry.scene for entry in task.entries)
            raise UwgenError(
                f"Workers died again and again on the shard of {scenes}. They may lack memory: "
                "run the same command with fewer --workers to resume."
            ) from None
        future.release()
        yield outcome
