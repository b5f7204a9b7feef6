"""From a capture to a scene of the dataset's size, with metres of range and no holes.

Only integer and exactly rounded arithmetic is used, so that every machine gets the same scene.
OpenCV's 8-bit area and exact linear resizes qualify; its float ones do not.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from uwgen.errors import UwgenError
from uwgen.sources.scene import Capture, Lens, Scene, Size

Plane = NDArray[np.float32]


class Crop(NamedTuple):
    x: int
    y: int
    width: int
    height: int


def frame(capture: Capture, size: Size, name: object) -> Scene:
    """Scale a capture to cover `size`, and cut out its centre. `name` is for messages."""
    height, width = capture.colour.shape[:2]
    crop = _centre_crop(width, height, capture.rim, size)
    ranges, valid = _frame_depth(capture, crop, size)
    if not valid.any():
        raise UwgenError(f"{name} has no depth in the frame, only holes or sky. Replace it.")
    lens = capture.lens and _framed_lens(capture.lens, crop, size)
    kind: str = capture.kind
    if kind == "axial" and lens:
        ranges = ranges * _ray_lengths(lens, size)
    elif kind == "axial":
        kind = "assumed_range"
    geometry = {
        "source_width": width,
        "source_height": height,
        **{f"crop_{key}": value for key, value in crop._asdict().items()},
        **(lens._asdict() if lens else dict.fromkeys(Lens._fields)),
        "depth_kind": kind,
        "depth_origin": capture.origin,
    }
    return Scene(_frame_colour(capture.colour, crop, size), ranges, valid, geometry)


def _centre_crop(width: int, height: int, rim: int, size: Size) -> Crop:
    inner_width, inner_height = width - 2 * rim, height - 2 * rim
    kept_width = min(inner_width, max(1, round(inner_height * size[0] / size[1])))
    kept_height = min(inner_height, max(1, round(inner_width * size[1] / size[0])))
    return Crop((width - kept_width) // 2, (height - kept_height) // 2, kept_width, kept_height)


def _frame_colour(colour: NDArray[np.uint8], crop: Crop, size: Size) -> NDArray[np.uint8]:
    cut = colour[crop.y : crop.y + crop.height, crop.x : crop.x + crop.width]
    shrinks = crop.width >= size[0] and crop.height >= size[1]
    method = cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR_EXACT
    return np.asarray(cv2.resize(cut, size, interpolation=method), np.uint8)


def _frame_depth(capture: Capture, crop: Crop, size: Size) -> tuple[Plane, NDArray[np.bool_]]:
    """Depth as fine as the photograph is picked, which keeps its edges; coarser is interpolated."""
    depth, (height, width) = capture.depth, capture.colour.shape[:2]
    if depth.shape == (height, width) and (crop.width, crop.height) == size:
        picked = depth[crop.y : crop.y + crop.height, crop.x : crop.x + crop.width]
        valid = np.isfinite(picked)
        return (picked if valid.all() else _fill(picked, np.isnan(picked))), valid

    # The centres of the frame's pixels, in cells of the depth map.
    y = (crop.y + (np.arange(size[1]) + 0.5) * crop.height / size[1]) * len(depth) / height
    x = (crop.x + (np.arange(size[0]) + 0.5) * crop.width / size[0]) * depth.shape[1] / width
    nearest = np.ix_(y.astype(np.intp), x.astype(np.intp))
    picked = depth[nearest]
    valid = np.isfinite(picked)
    if depth.shape[0] >= height or not valid.any():
        return _fill(picked, np.isnan(picked)), valid

    # Sky is kept out of the interpolation: no surface lies between a roof and the sky.
    filled = _fill(depth, np.isnan(depth))
    sky = np.isinf(filled)
    ranges = _interpolate(_fill(filled, sky), y, x)
    in_sky = _interpolate(sky.astype(np.float32), y, x) > 0.5
    ranges[in_sky] = np.inf
    return ranges, ~in_sky & ~np.isnan(picked)


def _fill(depth: Plane, holes: NDArray[np.bool_]) -> Plane:
    """Give each hole the value of the nearest pixel that is not one."""
    if not holes.any() or holes.all():
        return depth
    from scipy.ndimage import distance_transform_edt

    nearest: Any = distance_transform_edt(holes, return_distances=False, return_indices=True)
    return np.asarray(depth[nearest[0], nearest[1]])


def _interpolate(plane: Plane, y: NDArray[np.float64], x: NDArray[np.float64]) -> Plane:
    for axis, centres in enumerate((y, x)):
        last = plane.shape[axis] - 1
        at = np.clip(centres - 0.5, 0, last)
        before = at.astype(np.intp)
        share = np.expand_dims((at - before).astype(np.float32), 1 - axis)
        low, high = plane.take(before, axis), plane.take(np.minimum(before + 1, last), axis)
        plane = low + (high - low) * share
    return plane


def _framed_lens(lens: Lens, crop: Crop, size: Size) -> Lens:
    across, down = size[0] / crop.width, size[1] / crop.height
    return Lens(
        fx=lens.fx * across,
        fy=lens.fy * down,
        cx=(lens.cx + 0.5 - crop.x) * across - 0.5,
        cy=(lens.cy + 0.5 - crop.y) * down - 0.5,
    )


@lru_cache(maxsize=1)
def _ray_lengths(lens: Lens, size: Size) -> Plane:
    """Metres along each pixel's ray per metre along the optical axis."""
    x = (np.arange(size[0]) - lens.cx) / lens.fx
    y = (np.arange(size[1])[:, None] - lens.cy) / lens.fy
    return np.asarray(np.sqrt(1 + x * x + y * y), np.float32)
