"""The constants and tables from which every back end takes its bits.

No kernel calls a maths library: exp and log2 are these polynomials, evaluated with fused
multiply-adds in float32, and the sRGB curve is a table.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from uwgen import limits
from uwgen.optics import portable, srgb
from uwgen.optics.metering import Upload
from uwgen.optics.water import Waters

NODE_POLYNOMIAL = (-0.077377036, 0.36441883, -0.83202493, 1.3714744, -2.1541007, 4.3276043, 10.0)
"""10 + 3 log2(1 + f) for f from 0 to 1, to within 1e-5; highest power first."""
DECAY_POLYNOMIAL = (-0.00095265155, 0.009224894, -0.05531363, 0.24018562, -0.6931443, 1.0)
"""2 ** -f for f from 0 to 1, to within 2e-7; highest power first."""
DARK = 30.0
"""Halvings after which light counts as gone. It keeps the arithmetic clear of subnormals."""
SKY = float(np.float32(limits.SKY_CODE) * np.float32(limits.DEPTH_UNIT))
"""The range at which infinite depth is rendered, as in a dataset."""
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


class Packed(NamedTuple):
    """A batch of waters as the kernels take it. Each array is (image, channel, ...)."""

    reals: Any
    """Float32, where the batch is: beta and alpha in halvings per metre, gamma, veil, light, u, and
    the light that one unit of the integer speck plane adds."""
    wholes: NDArray[np.uint32]
    """The uniform number below which a pixel holds a speck, the low byte below which it is salt, 1
    for the paper's model, the speck's radius, and the low and high halves of the seed."""
    speck_taps: NDArray[np.int32]
    """Centred, and padded with zeros to the widest in the batch."""


@cache
def curve(model: str) -> Curve:
    """The paper works on codes as if they were light; the physical model decodes sRGB."""
    steps = np.arange(STEPS + 1) / STEPS
    decode, encode = np.arange(256) / 255, steps
    if model == "physical":
        decode, encode = srgb.LINEAR, srgb.from_linear(steps)
    return Curve(decode.astype(np.float32), np.rint(255 * encode).astype(np.uint8))


def pack(waters: Waters, upload: Upload = np.asarray) -> Packed:
    def real(rows: Any) -> Any:
        return (upload(rows) if isinstance(rows, np.ndarray) else rows).astype(np.float64)

    u = np.repeat(waters.u[:, None].astype(np.float64), 3, axis=1)
    reals = [
        real(waters.beta) / portable.LN2,
        real(waters.alpha) / portable.LN2,
        *map(real, (waters.gamma, waters.veil, waters.light, u)),
        real(1 - u) * real(waters.particle_colour) / SPECK_UNIT**2,
    ]
    sigma = waters.particle_sigma.astype(np.float64)
    radius = np.floor(4 * sigma + 0.5)
    wholes = np.empty((*u.shape, 6), np.uint32)
    wholes[..., 0] = np.rint(waters.particle_probability * SPECK_DRAWS) * (u < 1)
    wholes[..., 1] = np.rint(waters.particle_salt * 256)[:, None]
    wholes[..., 2] = waters.model[:, None] == "paper"
    wholes[..., 3] = radius
    wholes[..., 5], wholes[..., 4] = np.divmod(
        waters.particle_seed[:, None].astype(np.int64), 2**32
    )
    return Packed(np.stack(reals, axis=-1).astype(np.float32), wholes, _speck_taps(sigma, radius))


def _speck_taps(sigma: portable.Array, radius: portable.Array) -> NDArray[np.int32]:
    offsets = np.arange(-radius.max(), radius.max() + 1)
    distance = offsets / np.maximum(sigma, 0.1)[..., None]
    bell = portable.exp(-0.5 * distance * distance) * (np.abs(offsets) <= radius[..., None])
    return np.asarray(np.rint(bell / portable.total(bell)[..., None] * SPECK_UNIT), np.int32)
