"""Eq. 1-6 for one channel of one image."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from uwgen.backends.cpu import specks
from uwgen.backends.cpu.channel import Channel
from uwgen.backends.cpu.grids import BAND, Plane, new_plane
from uwgen.backends.cpu.integral import Scratch, copy_row, deposit, polynomial, spread
from uwgen.backends.cpu.lanes import (
    Lanes,
    floor,
    fma,
    ldexp,
    load,
    maximum,
    minimum,
    splat,
    store,
    where_positive,
)
from uwgen.backends.pyramid import LANES, Pyramid
from uwgen.backends.tables import DARK, DECAY_POLYNOMIAL, SKY, STEPS, Curve
from uwgen.jit import inline, kernel, routine

Image = NDArray[np.uint8]


class Canvas(NamedTuple):
    """Memory for one image size, with rows padded to whole blocks."""

    unscattered: Plane
    """The direct light and the veil."""
    specks: NDArray[np.int32]
    """Zeros between channels."""
    found: NDArray[np.uint32]
    """Room for the specks' places."""
    line: NDArray[np.int32]
    decoded: Plane
    z: Plane
    steps: NDArray[np.int32]


def new_canvas(height: int, width: int) -> Canvas:
    padded = -(-width // LANES) * LANES
    return Canvas(
        unscattered=new_plane(height, padded),
        specks=new_plane(height, padded).view(np.int32),
        found=np.empty((height * width, 3), np.uint32),
        line=np.zeros(width, np.int32),
        decoded=new_plane(1, padded),
        z=new_plane(1, padded),
        steps=new_plane(1, padded).view(np.int32),
    )


@inline
def _decay(halvings: Lanes) -> Lanes:
    """2 ** -halvings."""
    bounded = minimum(halvings, DARK)
    whole = floor(bounded)
    value = ldexp(polynomial(DECAY_POLYNOMIAL, bounded - whole), 0 - whole)
    return where_positive(DARK - bounded, value, 0)


@inline
def _range(canvas: Canvas, x: int) -> Lanes:
    depth = load(canvas.z, 0, x)
    return where_positive(np.inf - depth, maximum(depth, 0), SKY)


@inline
def _step(light: Lanes) -> Lanes:
    return fma(minimum(maximum(light, 0), 1), STEPS, 0.5)


@inline
def _encode(steps: NDArray[np.int32], curve: Curve, row: Image, c: int) -> None:
    for x in range(len(row)):
        row[x, np.uint64(c)] = curve.encode[np.uint32(steps[0, x])]


@routine
def _attenuate(y: int, water: Channel, canvas: Canvas, scratch: Scratch) -> None:
    """One row of the haze, of the light that stays sharp, and of the light to scatter."""
    for x in range(0, canvas.z.shape[1], LANES):
        z, lit = _range(canvas, x), load(canvas.decoded, 0, x) * water.light
        t, k = _decay(z * water.beta), _decay(z * water.alpha)
        seen, veil = lit * t, (1 - t) * water.veil
        sharp, scattered = (1 - k, lit * k) if water.paper else (k, seen * (1 - k))
        store(canvas.steps, 0, x, _step(seen + veil))
        store(canvas.unscattered, y, x, fma(seen, sharp, veil))
        store(scratch.light, y % BAND, x, scattered)
        store(scratch.sigma, y % BAND, x, z * water.gamma)


@routine
def _combine(y: int, water: Channel, canvas: Canvas, scratch: Scratch) -> None:
    """One row of the full image."""
    for x in range(0, canvas.z.shape[1], LANES):
        glow = load(scratch.result, y, x)
        if water.paper:
            glow = glow * _decay(_range(canvas, x) * water.beta)
        light = (load(canvas.unscattered, y, x) + glow) * water.u
        if water.speck_below:
            light = fma(load(canvas.specks, y, x), water.speck_gain, light)
            store(canvas.specks, y, x, splat(0))
        store(canvas.steps, 0, x, _step(light))


@kernel
def render_channel(
    clean: Image,
    z: Plane,
    c: int,
    water: Channel,
    curve: Curve,
    speck_count: int,
    canvas: Canvas,
    scratch: Scratch,
    plan: Pyramid,
    haze: Image,
    truth: Image,
) -> None:
    height, width = z.shape
    for y in range(height):
        row, decoded = clean[y], canvas.decoded[0]
        for x in range(width):
            decoded[x] = curve.decode[row[x, np.uint64(c)]]
        copy_row(z[y], canvas.z[0])
        _attenuate(y, water, canvas, scratch)
        _encode(canvas.steps, curve, haze[y], c)
        if y % BAND == BAND - 1 or y == height - 1:
            deposit(scratch, plan, y // BAND)
    spread(scratch, plan)
    specks.paint(canvas.found[:speck_count], water, canvas.line, canvas.specks)
    for y in range(height):
        if water.paper:
            copy_row(z[y], canvas.z[0])
        _combine(y, water, canvas, scratch)
        _encode(canvas.steps, curve, truth[y], c)
