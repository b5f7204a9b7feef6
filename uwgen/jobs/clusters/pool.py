"""Feeding tasks to a Dask client, and noticing when its cluster can no longer finish them."""

import pickle
import queue
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

import distributed

from uwgen.errors import UwgenError
from uwgen.jobs.clusters import Task, worker
from uwgen.jobs.clusters.worker import Needs

R = TypeVar("R")

QUIET = {
    "distributed.worker.profile.enabled": False,
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.admin.tick.interval": "500ms",
}
"""Dask's settings for a cluster that uwgen starts."""

_QUEUED_PER_THREAD = 3
_LOOK_SECONDS = 1.0
_RESUME = "Finished work is kept: run the same command again to resume."


@dataclass(frozen=True)
class Pool:
    client: Any
    needs: Needs | None = None
    patience: float = 60
    """Seconds to go on with no worker, and none expected."""
    expecting: Callable[[], bool] = lambda: False
    """Whether more workers are on their way."""
    advice: str = ""
    """Where to look if the workers are gone."""

    def run(self, tasks: Iterable[Task[R]]) -> Iterator[R]:
        """Yield results as they come, with few enough tasks in flight that any job fits."""
        # Dask blames every task that a dead worker held, so the accused are tried again alone.
        accused: list[Task[R]] = []
        guilty: list[Task[R]] = []
        yield from self._pump(iter(tasks), accused)
        for task in accused:
            yield from self._pump(iter([task]), guilty)
        if guilty:
            raise UwgenError(
                "These files killed each worker that took their shard:\n"
                + "".join(f"  {task}\n" for task in guilty)
                + f"One may be corrupt, or workers may need more memory. {_RESUME}"
            )

    def _pump(self, waiting: Iterator[Task[R]], killers: list[Task[R]]) -> Iterator[R]:
        finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
        running: dict[Any, Task[R]] = {}
        threads, looked, last_hope = 0, -_LOOK_SECONDS, time.monotonic()
        try:
            while True:
                if time.monotonic() - looked >= _LOOK_SECONDS:
                    threads, looked = self._threads(), time.monotonic()
                    if threads or self.expecting():
                        last_hope = looked
                    elif looked - last_hope > self.patience:
                        raise UwgenError(
                            f"There has been no worker for {self.patience:g} s. "
                            f"{self.advice}{_RESUME}"
                        )
                room = max(_QUEUED_PER_THREAD * max(threads, 1) - len(running), 0)
                for task in islice(waiting, room):
                    future = self.client.submit(
                        worker.run, self.needs, pickle.dumps(task), pure=False
                    )
                    running[future] = task
                    future.add_done_callback(finished.put)
                if not running:
                    return
                try:
                    future = finished.get(timeout=_LOOK_SECONDS)
                except queue.Empty:
                    continue
                task = running.pop(future)
                try:
                    yield future.result()
                except distributed.KilledWorker:
                    killers.append(task)
                future.release()
        except (
            CancelledError,
            distributed.client.ClosedClientError,
            distributed.comm.core.CommClosedError,
        ):
            raise _scheduler_lost() from None
        finally:
            for future in running:
                future.release()

    def _threads(self) -> int:
        try:
            if self.client.status == "running":
                return sum(self.client.nthreads().values())
        except (OSError, AttributeError):  # the client drops its scheduler from another thread
            pass
        raise _scheduler_lost()


def _scheduler_lost() -> UwgenError:
    return UwgenError(f"The connection to the Dask scheduler was lost. {_RESUME}")
