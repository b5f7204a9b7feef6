"""Rendering scenes that come from the host and go back to it, while the host works on."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, Generic, NamedTuple, TypeVar

import cupy
import cupyx
import numpy as np

from uwgen.backends import Images, Work
from uwgen.backends.cuda import launch
from uwgen.optics.water import Waters

T = TypeVar("T")

_BATCH_PIXELS = 4 * 640 * 480  # a quarter of a shard, so that a shard has batches to overlap


class _InFlight(NamedTuple, Generic[T]):
    tags: tuple[T, ...]
    images: list[Any]
    done: Any

    def results(self) -> Iterator[tuple[T, Images]]:
        self.done.synchronize()
        return zip(self.tags, zip(*self.images, strict=True), strict=True)


def stream(work: Iterable[tuple[T, Work]]) -> Iterator[tuple[T, Images]]:
    """While one batch is copied and rendered, the caller stores the last and decodes the next."""
    queue, waiting = cupy.cuda.Stream(non_blocking=True), iter(work)
    previous: _InFlight[T] | None = None
    for first in waiting:
        batch = [first, *islice(waiting, max(_BATCH_PIXELS // first[1][1].size - 1, 0))]
        with queue:
            current = _start(batch, queue)
        if previous:
            yield from previous.results()
        previous = current
    if previous:
        yield from previous.results()


def _start(batch: list[tuple[T, Work]], queue: Any) -> _InFlight[T]:
    tags, scenes = zip(*batch, strict=True)
    clean, z, waters = zip(*scenes, strict=True)
    rendered = launch.render_batch(
        launch.upload(np.stack(clean)), launch.upload(np.stack(z)), Waters.of(waters)
    )
    images = [
        image.get(out=cupyx.empty_pinned(image.shape, np.uint8), blocking=False)
        for image in rendered
    ]
    return _InFlight(tags, images, queue.record())
