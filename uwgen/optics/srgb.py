"""The sRGB curve (IEC 61966-2-1), on values from 0 to 1."""

import numpy as np
from numpy.typing import ArrayLike

from uwgen.optics.portable import Array, power


def to_linear(encoded: ArrayLike) -> Array:
    v = np.asarray(encoded, np.float64)
    return np.where(v <= 0.04045, v / 12.92, power((v + 0.055) / 1.055, 2.4))


def from_linear(v: Array) -> Array:
    curve = 1.055 * power(np.maximum(v, 0.0031308), 1 / 2.4) - 0.055
    return np.where(v <= 0.0031308, 12.92 * v, curve)


LINEAR = to_linear(np.arange(256) / 255)
"""The linear light of each 8-bit code."""
