"""The two choices that depend on the scene: how far to shrink it, and how to expose it."""

import numpy as np
from numpy.typing import NDArray

from uwgen.optics import portable, srgb
from uwgen.optics.portable import Array

MAX_OPTICAL_RANGE = 1.5

_POINTS = 24  # along each side
_LUMINANCE = np.array([0.2126, 0.7152, 0.0722])
_UNCLIPPED_SHARE = 0.9
_MID_GREY = 0.18
_MOST_LIFT = 8.0


def median_range(z: NDArray[np.float32]) -> float:
    """The upper median of everything but sky, which is infinite; 0 if there is nothing else."""
    middle = np.count_nonzero(z < np.inf) // 2
    median = float(np.partition(z, middle, axis=None)[middle])
    return median if median < np.inf else 0.0


def range_scale(beta: Array, median: float) -> float:
    """The factor, at most 1, that keeps the middle of a scene visible in its clearest channel."""
    optical_range = float(beta.min()) * median
    return float(np.float32(MAX_OPTICAL_RANGE / max(optical_range, MAX_OPTICAL_RANGE)))


def probe(clean: NDArray[np.uint8], z: NDArray[np.float32]) -> tuple[Array, Array]:
    """Linear colours (n, 3) and ranges (n, 1) on a sparse grid."""
    y, x = ((2 * np.arange(_POINTS) + 1) * side // (2 * _POINTS) for side in z.shape)
    grid = np.ix_(y, x)
    return srgb.LINEAR[clean[grid]].reshape(-1, 3), z[grid].reshape(-1, 1).astype(np.float64)


def lift(colour: Array) -> float:
    """The gain that brings a dark photograph up to mid-grey, so that the veil does not drown it."""
    mean = float(portable.total(portable.total(colour * _LUMINANCE))) / len(colour)
    return max(_MID_GREY / max(mean, _MID_GREY / _MOST_LIFT), 1.0)


def exposure(colour: Array, z: Array, beta: Array, light: Array, veil: Array, aim: float) -> float:
    """The gain that brings the haze's mean root luminance to `aim`, unless too much would clip."""
    t = portable.exp(-beta * np.minimum(z, 1e6))
    haze = colour * light * t + (1 - t) * veil
    root = (
        aim
        * len(haze)
        / max(float(portable.total(np.sqrt(portable.total(haze * _LUMINANCE)))), 1e-3)
    )
    highlight = float(np.sort(haze.max(axis=1))[int(_UNCLIPPED_SHARE * len(haze))])
    return min(root * root, 1 / max(highlight, 0.01))
