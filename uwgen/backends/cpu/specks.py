"""The salt-and-pepper particles of Eq. 6, in integers."""

import numpy as np
from numpy.typing import NDArray

from uwgen.backends.cpu.channel import Channel
from uwgen.jit import inline, kernel, routine

Integers = NDArray[np.int32]

_u32 = np.uint32


@inline
def _mix(h: np.uint32) -> np.uint32:
    """MurmurHash3's 32-bit finaliser."""
    h = _u32((h ^ (h >> _u32(16))) * _u32(0x85EBCA6B))
    h = _u32((h ^ (h >> _u32(13))) * _u32(0xC2B2AE35))
    return _u32(h ^ (h >> _u32(16)))


@kernel
def find(seed: int, below: int, height: int, width: int, found: NDArray[np.uint32]) -> int:
    """Fill `found` with (y, x, hash) of each pixel whose uniform number is below `below`."""
    hashes = np.empty(width, np.uint32)
    across = np.empty(width, np.uint32)
    for x in range(width):
        across[x] = _mix(_u32(_mix(_u32(x)) ^ _u32(seed >> 32)))
    count = 0
    for y in range(height):
        down = _mix(_u32(_mix(_u32(y + 0x9E3779B9)) ^ _u32(seed)))
        for x in range(width):
            hashes[x] = _mix(_u32(down + across[x]))
        for x in range(width):
            if hashes[x] >> 8 < below:
                found[count, 0], found[count, 1], found[count, 2] = y, x, hashes[x]
                count += 1
    return count


@inline
def _mirror(index: int, size: int) -> int:
    if 0 <= index < size:
        return index
    index %= 2 * size
    return min(index, 2 * size - 1 - index)


@routine
def _spread_down(line: Integers, y: int, taps: Integers, plane: Integers, left: int) -> None:
    """Add a run of one row, already blurred across, to the rows around it; then clear the run."""
    for k in range(len(taps)):
        row, tap = plane[_mirror(y + k - len(taps) // 2, len(plane)), left:], taps[k]
        for x in range(len(line)):
            row[x] += tap * line[x]
    for x in range(len(line)):
        line[x] = 0


@routine
def paint(found: NDArray[np.uint32], water: Channel, line: Integers, plane: Integers) -> None:
    """Add one channel's blurred specks to `plane`. `line` is zeros, as wide as the image.

    Specks that overlap in a row are blurred down together, so dense ones cost a separable blur.
    """
    taps, width = water.speck_taps, len(line)
    radius = len(taps) // 2
    row = left = right = 0
    for n in range(len(found)):
        y, x, drawn = int(found[n, 0]), int(found[n, 1]), int(found[n, 2])
        if drawn >> 8 >= water.speck_below:
            continue
        if y != row or x - radius > right:
            _spread_down(line[left:right], row, taps, plane, left)
            row, left = y, max(x - radius, 0)
        right = min(x + radius + 1, width)
        sign = 1 if drawn & 255 < water.salt_below else -1
        for k in range(len(taps)):
            line[_mirror(x + k - radius, width)] += sign * taps[k]
    _spread_down(line[left:right], row, taps, plane, left)
