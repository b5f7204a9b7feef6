"""The model on one core, in Numba. The kernels release the GIL, and threads may share them."""

import threading
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from uwgen.backends import Images, Work, tables
from uwgen.backends.cpu import specks
from uwgen.backends.cpu.channel import unpack
from uwgen.backends.cpu.grids import Plane
from uwgen.backends.cpu.integral import new_scratch, scatter_plane
from uwgen.backends.cpu.model import Image, new_canvas, render_channel
from uwgen.backends.pyramid import pyramid
from uwgen.optics.water import Waters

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


def upload(array: NDArray[Any]) -> NDArray[Any]:
    return array


download = upload


def scatter(planes: Plane, sigma: Plane) -> Plane:
    shape, out = planes.shape[1:], np.empty(planes.shape, np.float32)
    for n in range(len(planes)):
        scratch = _memory.scratch(*shape)
        scatter_plane(_frozen(planes[n]), _frozen(sigma[n]), scratch, pyramid(*shape), out[n])
    return out


def render_batch(clean: Image, z: Plane, waters: Waters) -> Images:
    count, height, width = z.shape
    scratch, canvas = _memory.scratch(height, width), _memory.canvas(height, width)
    packed, plan = tables.pack(waters), pyramid(height, width)
    haze, truth = np.empty(clean.shape, np.uint8), np.empty(clean.shape, np.uint8)
    for n in range(count):
        scene, curve = (_frozen(clean[n]), _frozen(z[n])), tables.curve(str(waters.model[n]))
        channels = [unpack(packed, n, c) for c in range(3)]
        seed, below = int(waters.particle_seed[n]), max(each.speck_below for each in channels)
        found = specks.find(seed, below, height, width, canvas.found) if below else 0
        for c, channel in enumerate(channels):
            render_channel(
                *scene, c, channel, curve, found, canvas, scratch, plan, haze[n], truth[n]
            )
    return haze, truth


def stream(work: Iterable[tuple[T, Work]]) -> Iterator[tuple[T, Images]]:
    for tag, (clean, z, water) in work:
        haze, truth = render_batch(clean[None], z[None], Waters.of([water]))
        yield tag, (haze[0], truth[0])
