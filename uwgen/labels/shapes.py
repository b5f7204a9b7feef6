"""Outlines as polygons, bitmaps and run lengths.

Coordinates are of pixels' edges, as in COCO: the first pixel spans 0 to 1. The arithmetic is
exactly rounded, so that every machine paints the same mask.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import cv2
import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]
"""(point, 2), as x and y."""


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, points: Points) -> Self:
        return cls(*points.min(axis=0).tolist(), *points.max(axis=0).tolist())

    @property
    def area(self) -> float:
        return max(self.right - self.left, 0) * max(self.bottom - self.top, 0)

    @property
    def corners(self) -> Points:
        left, top, right, bottom = self
        return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], np.float64)

    @property
    def cells(self) -> tuple[slice, slice]:
        """The rows and columns that it touches."""
        return (
            slice(math.floor(self.top), math.ceil(self.bottom)),
            slice(math.floor(self.left), math.ceil(self.right)),
        )

    def within(self, other: "Box") -> "Box":
        return Box(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))


class Bitmap(NamedTuple):
    """Pixels, and where the first of them is."""

    x: int
    y: int
    pixels: NDArray[np.bool_]

    @property
    def box(self) -> Box:
        height, width = self.pixels.shape
        return Box(self.x, self.y, self.x + width, self.y + height)

    def trimmed(self) -> "Bitmap | None":
        """With no empty margin, or None if it is all empty."""
        rows, columns = (np.flatnonzero(self.pixels.any(axis)).tolist() for axis in (1, 0))
        if not rows:
            return None
        pixels = self.pixels[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        return Bitmap(self.x + columns[0], self.y + rows[0], pixels.copy())


def clipped(polygon: Points, box: Box) -> Points:
    """The part of a polygon inside a box, by Sutherland and Hodgman's method. It may be empty.

    >>> clipped(np.array([[0.0, 0], [4, 0], [0, 4]]), Box(0, 0, 2, 9)).tolist()
    [[0.0, 0.0], [2.0, 0.0], [2.0, 2.0], [0.0, 4.0]]
    """
    for side, limit in enumerate(box):
        axis = side % 2
        margin = (polygon[:, axis] - limit) * (1 if side < 2 else -1)
        if (margin >= 0).all():
            continue
        following, next_margin = np.roll(polygon, -1, axis=0), np.roll(margin, -1)
        crosses = margin * next_margin < 0
        share = margin / np.where(crosses, margin - next_margin, 1)
        crossing = polygon + (following - polygon) * share[:, None]
        crossing[:, axis] = limit
        polygon = np.stack([polygon, crossing], axis=1)[np.stack([margin >= 0, crosses], axis=1)]
    return polygon


def painted(polygons: Sequence[Points]) -> Bitmap:
    """The pixels whose centres lie in any of the polygons, or else the one at their middle.

    >>> painted([np.array([[1, 1], [4.2, 1], [1, 4.2]])]).pixels.astype(int).tolist()
    [[1, 1, 1], [1, 1, 0], [1, 0, 0]]
    """
    box = Box.around(np.concatenate(polygons))
    rows, columns = box.cells
    inside = np.zeros((rows.stop - rows.start, columns.stop - columns.start), bool)
    for polygon in polygons:
        x, y = (polygon - (columns.start + 0.5, rows.start + 0.5)).T
        next_x, next_y = np.roll(x, -1), np.roll(y, -1)
        first = np.ceil(np.minimum(y, next_y)).astype(np.intp)
        counts = np.ceil(np.maximum(y, next_y)).astype(np.intp) - first
        edge = np.repeat(np.arange(len(x)), counts)
        row = np.arange(len(edge)) + (first - counts.cumsum() + counts)[edge]
        crossing = x[edge] + (row - y[edge]) * (next_x - x)[edge] / (next_y - y)[edge]
        flips = np.zeros((inside.shape[0], inside.shape[1] + 1), bool)
        np.logical_xor.at(flips, (row, np.ceil(crossing).astype(np.intp)), True)
        inside |= np.logical_xor.accumulate(flips[:, :-1], axis=1)
    middle = int((box.left + box.right) / 2), int((box.top + box.bottom) / 2)
    found = Bitmap(columns.start, rows.start, inside).trimmed()
    return found or Bitmap(*middle, np.ones((1, 1), bool))


def to_runs(bitmap: Bitmap, width: int, height: int) -> list[int]:
    """COCO's run lengths: down each column in turn, starting with the pixels outside.

    >>> to_runs(Bitmap(1, 0, np.ones((2, 1), bool)), 3, 4)
    [4, 2, 6]
    """
    columns = np.zeros((bitmap.pixels.shape[1], height), bool)
    columns[:, bitmap.y : bitmap.y + len(bitmap.pixels)] = bitmap.pixels.T
    changes = np.flatnonzero(np.diff(columns.ravel(), prepend=False, append=False))
    runs: list[int] = np.diff([0, *(changes + bitmap.x * height), width * height]).tolist()
    return runs if runs[-1] else runs[:-1]


def from_runs(runs: Sequence[int], height: int) -> Bitmap | None:
    if len(runs) < 2:
        return None
    skipped, lead = divmod(runs[0], height)
    inner = [lead, *runs[1 : len(runs) // 2 * 2]]
    inner.append(-sum(inner) % height)
    pixels = np.repeat(np.arange(len(inner)) % 2 == 1, inner).reshape(-1, height).T
    return Bitmap(skipped, 0, pixels).trimmed()


def traced(bitmap: Bitmap) -> list[Points]:
    """Polygons around a bitmap's parts and around their holes, along the pixels' edges."""
    # OpenCV follows the centres of the outermost pixels. At twice the size, they round to edges.
    doubled = bitmap.pixels.repeat(2, axis=0).repeat(2, axis=1).view(np.uint8)
    contours: Any = cv2.findContours(doubled, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    polygons = [(contour[:, 0] + 1) // 2 + (bitmap.x, bitmap.y) for contour in contours]
    return [p[(p != np.roll(p, 1, axis=0)).any(axis=1)].astype(np.float64) for p in polygons]


def joined(polygons: Sequence[Points]) -> Points:
    """One polygon, in which each part hangs from the first by a line of no width."""
    whole = polygons[0]
    for part in polygons[1:]:
        at = int(np.square(whole - part.mean(axis=0)).sum(axis=1).argmin())
        part = np.roll(part, -int(np.square(part - whole[at]).sum(axis=1).argmin()), axis=0)
        whole = np.concatenate([whole[: at + 1], part, part[:1], whole[at:]])
    return whole
