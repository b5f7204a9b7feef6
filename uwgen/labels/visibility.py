"""How much of each object's contrast with its surroundings the water has left."""

import math
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from uwgen.labels.shapes import Bitmap, Box

Image = NDArray[np.uint8]

FAINT = 0.05
"""A visibility below which an object is hard to find even when its box is drawn."""

_JUST_NOTICEABLE = 2.3  # CIELAB units
_POINTS = 256  # of an object, and of its surroundings
_MARGIN = 0.25  # of the square root of its box's area


class Probes:
    """Points on each object and around it, which serve for every water of a scene."""

    def __init__(self, objects: Sequence[Bitmap], clean: Image, window: Box) -> None:
        self._points = np.array([_points(each, window, clean.shape[1]) for each in objects])
        self._before = np.maximum(self._contrast(clean), _JUST_NOTICEABLE)

    def scores(self, underwater: Image) -> list[dict[str, float]]:
        contrast = self._contrast(underwater)
        pairs = np.transpose([contrast, np.minimum(contrast / self._before, 1)]).round(3).tolist()
        return [{"contrast": left, "visibility": share} for left, share in pairs]

    def _contrast(self, image: Image) -> NDArray[Any]:
        """The mean CIELAB distance of an object's pixels from the median colour around it."""
        rgb = image.reshape(-1, 3)[self._points.reshape(-1, _POINTS)] * np.float32(1 / 255)
        lab = np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab)).reshape(-1, 2, _POINTS, 3)
        around = np.sort(lab[:, 1], axis=1)[:, _POINTS // 2, None]
        return np.asarray(np.linalg.norm(lab[:, 0] - around, axis=2).mean(axis=1), np.float64)


def _points(shape: Bitmap, window: Box, width: int) -> list[NDArray[np.intp]]:
    """Places in the flattened image. An object that fills the frame is its own surroundings."""
    margin = max(round(_MARGIN * math.sqrt(shape.box.area)), 2)
    near = Box(*np.add(shape.box, (-margin, -margin, margin, margin)).tolist()).within(window)
    rows, columns = near.cells
    own = np.zeros((rows.stop - rows.start, columns.stop - columns.start), bool)
    own[shape._replace(x=shape.x - columns.start, y=shape.y - rows.start).box.cells] = shape.pixels
    places = []
    for part in (own, own if own.all() else ~own):
        found = np.flatnonzero(part)
        y, x = np.divmod(found[_SCATTERED * len(found) >> 16], own.shape[1])
        places.append((y + rows.start) * width + x + columns.start)
    return places


# Shares of 2**16, stepping by the golden ratio, so that they do not line up with an object's rows.
_SCATTERED = np.arange(_POINTS) * 40503 % 2**16
