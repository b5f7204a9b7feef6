"""The constants and tables from which every back end takes its bits.

No kernel calls a maths library: exp and log2 are these polynomials, evaluated with fused
multiply-adds in float32, and the sRGB curve is a table.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from uwgen.optics import portable, srgb
from uwgen.optics.water import Model, Water

NODE_POLYNOMIAL = (-0.077377036, 0.36441883, -0.83202493, 1.3714744, -2.1541007, 4.3276043, 10.0)
"""10 + 3 log2(1 + f) for f from 0 to 1, to within 1e-5; highest power first."""
DECAY_POLYNOMIAL = (-0.00095265155, 0.009224894, -0.05531363, 0.24018562, -0.6931443, 1.0)
"""2 ** -f for f from 0 to 1, to within 2e-7; highest power first."""
DARK = 30.0
"""Halvings after which light counts as gone. It keeps the arithmetic clear of subnormals."""
STEPS = 65535
"""Light from 0 to 1 is rounded to this many steps to look up its 8-bit code."""
SPECK_UNIT = 1 << 15
"""The sum of a speck's taps along one axis. Integer sums do not depend on their order."""
SPECK_DRAWS = 1 << 24
"""The top 24 bits of a pixel's hash are its uniform number; the low 8 choose salt or pepper."""


class Curve(NamedTuple):
    decode: NDArray[np.float32]
    """The light of each code."""
    encode: NDArray[np.uint8]
    """The code of each step of light."""


class Channel(NamedTuple):
    """One channel of a water, as the kernels take it."""

    beta: np.float32
    """In halvings per metre."""
    alpha: np.float32
    """In halvings per metre."""
    gamma: np.float32
    veil: np.float32
    light: np.float32
    u: np.float32
    speck_gain: np.float32
    """(1 - u) times the particle colour, per unit of the integer speck plane."""
    speck_below: int
    """A pixel whose uniform number is below this holds a speck."""
    salt_below: int
    speck_taps: NDArray[np.int32]
    paper: bool


@cache
def curve(model: Model) -> Curve:
    """The paper works on codes as if they were light; the physical model decodes sRGB."""
    steps = np.arange(STEPS + 1) / STEPS
    decode, encode = np.arange(256) / 255, steps
    if model == "physical":
        decode, encode = srgb.LINEAR, srgb.from_linear(steps)
    return Curve(decode.astype(np.float32), np.rint(255 * encode).astype(np.uint8))


def channel(water: Water, c: int) -> Channel:
    specks = round(water.particle_probability[c] * SPECK_DRAWS) if water.u < 1 else 0
    return Channel(
        beta=np.float32(water.beta[c] / portable.LN2),
        alpha=np.float32(water.alpha[c] / portable.LN2),
        gamma=np.float32(water.gamma[c]),
        veil=np.float32(water.veil[c]),
        light=np.float32(water.light[c]),
        u=np.float32(water.u),
        speck_gain=np.float32((1 - water.u) * water.particle_colour[c] / SPECK_UNIT**2),
        speck_below=specks,
        salt_below=round(water.particle_salt * 256),
        speck_taps=_speck_taps(water.particle_sigma[c]),
        paper=water.model == "paper",
    )


def _speck_taps(sigma: float) -> NDArray[np.int32]:
    radius = int(4 * sigma + 0.5)
    offsets = np.arange(-radius, radius + 1) / max(sigma, 0.1)
    bell = portable.exp(-0.5 * offsets * offsets)
    return np.asarray(np.rint(bell / portable.total(bell) * SPECK_UNIT), np.int32)
