"""Making sure that a depth map lies over its photograph."""

import cv2
import numpy as np
from numpy.typing import NDArray

from uwgen.errors import UwgenError
from uwgen.sources import images
from uwgen.sources.scene import Blob

Plane = NDArray[np.float32]

_ASPECT_SLACK = 0.02  # depth networks round their sides to a multiple of a patch
_THUMBNAIL = (64, 64)
_CLEAR_LEAD = 0.03


def aligned(depth: Plane, colour: NDArray[np.uint8], photo: Blob, scan: Blob) -> Plane:
    """Depth may be upright, or stored as the photograph is before its EXIF tag turns it."""
    code = images.orientation(photo)
    ways = (
        [depth, images.turn(depth, code)] if code > 1 and images.orientation(scan) == 1 else [depth]
    )
    ways = [way for way in ways if same_aspect(way.shape, colour.shape)]
    if not ways:
        raise UwgenError(
            f"{scan.file} is {depth.shape[1]}x{depth.shape[0]}, of another aspect ratio than "
            f"{photo.file} at {colour.shape[1]}x{colour.shape[0]}, so they cannot show the same "
            "view. Register the depth to the photograph."
        )
    if len(ways) == 1 or np.array_equal(ways[0], ways[1], equal_nan=True):
        return ways[0]
    upright, turned = (_agreement(way, colour) for way in ways)
    if abs(upright - turned) < _CLEAR_LEAD:
        raise UwgenError(
            f"{photo.file} is turned by an EXIF tag, and their edges do not show whether "
            f"{scan.file} must turn with it. Save both upright, with no tag."
        )
    return ways[turned > upright]


def same_aspect(shape: tuple[int, ...], photo: tuple[int, ...]) -> bool:
    expected = shape[0] * photo[1] / photo[0]
    rounding = (1 + photo[1] / photo[0]) / 2
    return abs(shape[1] - expected) <= max(_ASPECT_SLACK * expected, rounding)


def _agreement(depth: Plane, colour: NDArray[np.uint8]) -> float:
    """How well edges coincide, from -1 to 1. Whole numbers keep it the same on every machine."""
    known = np.isfinite(depth)
    if not known.any():
        return 0.0
    nearest = depth[known].min()
    nearness = np.where(known, 255 * nearest / depth, 0).astype(np.uint8)
    a, b = _edges(nearness[..., None]), _edges(colour)
    a, b = a * a.size - a.sum(), b * b.size - b.sum()
    return int((a * b).sum()) / max(float(np.sqrt(float((a * a).sum()) * float((b * b).sum()))), 1)


def _edges(image: NDArray[np.uint8]) -> NDArray[np.int64]:
    small = np.atleast_3d(cv2.resize(image, _THUMBNAIL, interpolation=cv2.INTER_AREA))
    small = small.astype(np.int64)
    steps = np.abs(small[2:, 1:-1] - small[:-2, 1:-1]) + np.abs(small[1:-1, 2:] - small[1:-1, :-2])
    return np.asarray(np.sqrt(16 * steps.max(axis=2)), np.int64)
