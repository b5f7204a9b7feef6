"""The Frechet distance, which is FID when the features are Inception's."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def frechet_distance(a: NDArray[Any], b: NDArray[Any]) -> float:
    """Between Gaussians fitted to two sets of rows, each of at least two.

    The trace of the root of the covariances' product is a sum of singular values, which stays
    exact and quick when there are fewer rows than features.

    >>> round(frechet_distance(np.eye(3), np.eye(3) + 2), 6)
    12.0
    """
    a, b = a.astype(np.float64), b.astype(np.float64)
    x, y = (np.asarray(np.linalg.qr(v - v.mean(0), "r")) / np.sqrt(len(v) - 1) for v in (a, b))
    spread = np.sum(x * x) + np.sum(y * y) - 2 * np.linalg.norm(x @ y.T, "nuc")
    return max(float(np.sum((a.mean(0) - b.mean(0)) ** 2) + spread), 0.0)
