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
_LEAST_CONTRAST = 0.25
_THINNINGS = (1.0, 0.5, 0.25)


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


def expose(
    colour: Array, z: Array, beta: Array, light: Array, veil: Array, aim: float
) -> tuple[Array, Array]:
    """The light and the veil as a camera would record the probed scene."""
    # A dark photograph is a scene underexposed, which the veil would drown.
    mean = float(portable.total(portable.total(colour * _LUMINANCE))) / len(colour)
    light = light * max(_MID_GREY / max(mean, _MID_GREY / _MOST_LIFT), 1.0)
    t = portable.exp(-beta * np.minimum(z, 1e6))

    # Where bright things are far and dark ones near, the veil can match them both.
    for thinning in _THINNINGS:
        haze = colour * light * t + (1 - t) * veil * thinning
        roots = np.sort(np.sqrt(portable.total(haze * _LUMINANCE)))
        level, tail = float(portable.total(roots)) / len(roots), len(roots) // 50
        if roots[-1 - tail] - roots[tail] >= _LEAST_CONTRAST * level:
            break

    root_gain = aim / max(level, 1e-3)
    highlight = float(np.sort(haze.max(axis=1))[int(_UNCLIPPED_SHARE * len(haze))])
    gain = min(root_gain * root_gain, 1 / max(highlight, 0.01))
    return light * gain, veil * (thinning * gain)
