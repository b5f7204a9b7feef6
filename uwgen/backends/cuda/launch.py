"""Launching the kernels on CuPy's current device and stream. Nothing here waits for the GPU."""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple, get_args

import cupy
import numpy as np
from numpy.typing import NDArray

from uwgen.backends import tables
from uwgen.backends.cuda import source
from uwgen.backends.cuda.source import PATCH, THREADS, TILE
from uwgen.backends.pyramid import Axis, pyramid
from uwgen.optics.water import Model, Waters

Device = Any
"""A CuPy array."""

_MOST_PLANES = 65535  # CUDA's limit on a grid's depth
_MOST_SCRATCH = 4 * 2**30


class _Level(NamedTuple):
    height: int
    width: int
    first_node: int


class _Plan(NamedTuple):
    levels: list[_Level]
    nodes: int
    max_sigma: np.float32
    axes: tuple[Any, ...]
    """The taps, blocks and blocks per node of the blur down, then of the blur across."""
    plane_bytes: int
    """The scratch memory of one plane."""


def upload(array: Any) -> Device:
    """A contiguous array on the GPU. CuPy copies through pinned memory, without waiting."""
    return cupy.asarray(array, order="C")


def scatter(planes: Device, sigma: Device) -> Device:
    """(plane, y, x) in, and the same out."""
    planes, sigma = upload(planes), upload(sigma)
    count, height, width = planes.shape
    plan, out = _plan(_device(), height, width), cupy.empty(planes.shape, np.float32)
    for part in _parts(count, 1, plan):
        place = cupy.empty(sigma[part].shape, np.float32)
        grid = _groups(height * width, THREADS), 1, len(place)
        _launch("locate", grid, sigma[part], place, height * width, plan.max_sigma)
        _spread(plan, planes[part], place, out[part])
    return out


def render_batch(clean: Device, z: Device, waters: Waters) -> tuple[Device, Device]:
    """(image, y, x, 3) and (image, y, x) in; the haze and the full image out."""
    clean, z = upload(clean), upload(z)
    count, height, width = z.shape
    plan, (decode, encode) = _plan(_device(), height, width), _curves(_device())
    packed = tables.pack(waters, upload)
    reals, wholes, taps = map(upload, packed)
    haze, truth = cupy.empty(clean.shape, np.uint8), cupy.empty(clean.shape, np.uint8)
    for part in _parts(count, 3, plan):
        scenes, images = (clean[part], z[part], reals[part], wholes[part]), len(z[part])
        light, place, glow = cupy.empty((3, 3 * images, height, width), np.float32)
        grid = _groups(height * width, THREADS), 1, images
        _launch("attenuate", grid, *scenes, decode, height * width, plan.max_sigma, light, place)
        _spread(plan, light, place, glow)
        grid = _groups(width, TILE), _groups(height, TILE), images
        specks, outputs = (taps[part], taps.shape[2] // 2), (haze[part], truth[part])
        _launch("combine", grid, *scenes, *specks, decode, encode, height, width, glow, *outputs)
        del light, place, glow  # before the next part's are made
    return haze, truth


def _spread(plan: _Plan, light: Device, place: Device, out: Device) -> None:
    planes, inputs = len(light), [(light, place, *plan.levels[0], plan.nodes)]
    for level in plan.levels[1:]:
        height, width, first_node = level
        grid = _groups(width, PATCH), _groups(height, PATCH), planes
        grids = cupy.empty((planes, plan.nodes - first_node, height, width), np.float32)
        masks = cupy.empty(grid[::-1], np.uint64)
        kernel = "halve_full" if len(inputs) == 1 else "halve_coarse"
        _launch(kernel, grid, *inputs[-1], grids, masks, *level)
        inputs.append((grids, masks, *level, plan.nodes))

    coarse, end_node = (out, 0, 0), plan.nodes  # a width of 0 says that there is no coarser level
    for height, width, first_node in reversed(plan.levels):
        result = cupy.empty((planes, height, width), np.float32) if first_node else out
        grid = _groups(width, TILE), _groups(height, TILE), planes
        kernel = "blur_coarse" if first_node else "blur_full"
        _launch(kernel, grid, *inputs.pop(), end_node, *plan.axes, *coarse, result)
        coarse, end_node = (result, height, width), first_node


def _parts(count: int, planes_each: int, plan: _Plan) -> Iterator[slice]:
    """Cut a batch so that its scratch takes at most half of the memory that is free."""
    free = cupy.cuda.runtime.memGetInfo()[0] + cupy.get_default_memory_pool().free_bytes()
    planes = min(min(free // 2, _MOST_SCRATCH) // plan.plane_bytes, _MOST_PLANES)
    size = _groups(count, _groups(count, max(planes // planes_each, 1)))
    return (slice(first, first + size) for first in range(0, count, size))


def _groups(count: int, size: int) -> int:
    return -(-count // size)


def _device() -> int:
    return int(cupy.cuda.runtime.getDevice())


def _launch(kernel: str, grid: tuple[int, int, int], *arguments: Any) -> None:
    """CuPy would pass a Python int as 64 bits, and the kernels take 32."""
    typed = tuple(np.int32(value) if isinstance(value, int) else value for value in arguments)
    _kernel(_device(), kernel)(grid, (THREADS, 1, 1), typed)


@cache
def _kernel(device: int, name: str) -> Any:
    return _module(device).get_function(name)


@cache
def _module(device: int) -> Any:
    return cupy.RawModule(code=source.text(), options=source.OPTIONS)


def _resident(array: NDArray[Any]) -> Device:
    """A table that is kept. Its one copy is waited for, as any stream may read it later."""
    return cupy.asarray(array, order="C", blocking=True)


@cache
def _curves(device: int) -> tuple[Device, Device]:
    decode, encode = zip(*map(tables.curve, get_args(Model)), strict=True)
    return _resident(np.stack(decode)), _resident(np.stack(encode))


@lru_cache(maxsize=256)
def _plan(device: int, height: int, width: int) -> _Plan:
    def resident(axis: Axis) -> tuple[Device, Device, int]:
        blocks = np.stack([axis.start, axis.radius], axis=-1)
        return _resident(axis.taps), _resident(blocks), axis.start.shape[1]

    plan = pyramid(height, width)
    first_nodes = np.searchsorted(plan.level, np.arange(len(plan.down.cells)))
    levels = [
        _Level(*row) for row in np.c_[plan.down.cells, plan.across.cells, first_nodes].tolist()
    ]
    nodes = len(plan.level)
    cells = 3 * height * width + sum(h * w * (nodes - first + 1) for h, w, first in levels[1:])
    axes = *resident(plan.down), *resident(plan.across)
    return _Plan(levels, nodes, plan.max_sigma, axes, 4 * cells)
