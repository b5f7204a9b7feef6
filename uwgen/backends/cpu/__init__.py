"""The model on one core, in Numba. The kernels release the GIL, and threads may share them."""

import threading
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from uwgen.backends import Images, Work, tables
from uwgen.backends.cpu import specks
from uwgen.backends.cpu.grids import Plane
from uwgen.backends.cpu.integral import new_scratch, scatter_plane
from uwgen.backends.cpu.model import Image, new_canvas, render_channel
from uwgen.backends.pyramid import pyramid
from uwgen.optics.water import Water

T = TypeVar("T")


class _Memory(threading.local):
    """Each thread keeps its buffers for the last size that it saw."""

    def __init__(self) -> None:
        self.scratch = _last(lambda height, width: new_scratch(pyramid(height, width)))
        self.canvas = _last(new_canvas)


def _last(make: Callable[[int, int], T]) -> Callable[[int, int], T]:
    return lru_cache(maxsize=1)(make)


_memory = _Memory()


def _frozen(array: NDArray[Any]) -> NDArray[Any]:
    """A contiguous, read-only view: Numba would compile again for each other kind of array."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


def scatter(source: Plane, sigma: Plane) -> Plane:
    out = np.empty(source.shape, np.float32)
    scratch, plan = _memory.scratch(*source.shape), pyramid(*source.shape)
    scatter_plane(_frozen(source), _frozen(sigma), scratch, plan, out)
    return out


def render(clean: Image, z: Plane, water: Water) -> tuple[Image, Image]:
    height, width = z.shape
    clean, z = _frozen(clean), _frozen(z)
    scratch, canvas = _memory.scratch(height, width), _memory.canvas(height, width)
    curve, plan = tables.curve(water.model), pyramid(height, width)
    channels = [tables.channel(water, c) for c in range(3)]
    below = max(channel.speck_below for channel in channels)
    count = specks.find(water.particle_seed, below, height, width, canvas.found) if below else 0
    haze, truth = np.empty(clean.shape, np.uint8), np.empty(clean.shape, np.uint8)
    for c, channel in enumerate(channels):
        render_channel(clean, z, c, channel, curve, count, canvas, scratch, plan, haze, truth)
    return haze, truth


def stream(work: Iterable[tuple[T, Work]]) -> Iterator[tuple[T, Images]]:
    return ((tag, render(*scene)) for tag, scene in work)
