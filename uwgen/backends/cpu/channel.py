"""One channel of a water, in the form that Numba takes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from uwgen.backends.tables import Packed


class Channel(NamedTuple):
    """`tables.Packed` says what the fields mean."""

    beta: np.float32
    alpha: np.float32
    gamma: np.float32
    veil: np.float32
    light: np.float32
    u: np.float32
    speck_gain: np.float32
    speck_below: int
    salt_below: int
    paper: int
    speck_taps: NDArray[np.int32]


def unpack(packed: Packed, image: int, c: int) -> Channel:
    *wholes, radius = packed.wholes[image, c, :4].tolist()
    centre = packed.speck_taps.shape[2] // 2
    taps = packed.speck_taps[image, c, centre - radius : centre + radius + 1]
    return Channel._make([*packed.reals[image, c], *wholes, taps])
