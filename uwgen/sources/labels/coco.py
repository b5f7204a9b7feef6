"""COCO's labels: one JSON file for many photographs."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from uwgen import limits
from uwgen.errors import UwgenError
from uwgen.labels import shapes
from uwgen.labels.objects import Object
from uwgen.labels.shapes import Box
from uwgen.sources.files import File

_MOST_IN_A_FOLDER = 32  # more are notes on single frames
_NOT_OBJECTS = re.compile(r"(?:^|/)(captions|person_keypoints|panoptic|stuff|image_info)[^/]*$")
_NAMED = re.compile(r"(annotations|instances|coco)[^/]*$", re.IGNORECASE)
_MALFORMED = (KeyError, TypeError, ValueError, AttributeError, OverflowError)


class Page(NamedTuple):
    """What a file says of one photograph."""

    file: File
    image: dict[str, Any]
    annotations: list[dict[str, Any]]

    @property
    def name(self) -> str:
        return File(self.image["file_name"]).name


def read(files: Sequence[File]) -> tuple[list[Page], dict[int, str]]:
    """The pages of those files that are COCO's, and the names of their classes."""
    pages: list[Page] = []
    classes: dict[int, str] = {}
    for file, content in _documents(files):
        try:
            own = {image["id"]: Page(file, image, []) for image in content["images"]}
            for annotation in content["annotations"]:
                own[annotation["image_id"]].annotations.append(annotation)
            named = {int(each["id"]): str(each["name"]) for each in content["categories"]}
            pages += [page for page in own.values() if page.name]
        except _MALFORMED as error:
            raise UwgenError(
                f"{file} is not whole COCO: {_cause(error)}. Correct it, or give --no-labels."
            ) from None
        if len(own) < len(content["images"]):
            raise UwgenError(f"{file} gives two images one id. Number them again.")
        for number, name in named.items():
            if classes.setdefault(number, name) != name:
                raise UwgenError(
                    f"{file} calls category {number} {name!r}, and {pages[0].file} or another "
                    f"calls it {classes[number]!r}. Give them one list of categories."
                )
    return pages, classes


def _documents(files: Sequence[File]) -> Iterator[tuple[File, dict[str, Any]]]:
    folders = {file: file.name.rpartition("/")[0] for file in files if file.suffix == "json"}
    counts = Counter(folders.values())
    for file, folder in folders.items():
        if counts[folder] > _MOST_IN_A_FOLDER or _NOT_OBJECTS.search(file.name.lower()):
            continue
        data = file.read()
        try:
            content = json.loads(data)
        except (ValueError, RecursionError) as error:
            if _NAMED.search(file.name) or re.search(rb'"(annotations|images|categories)"', data):
                raise UwgenError(
                    f"{file} is not valid JSON: {error}. Correct it, or give --no-labels."
                ) from None
            continue
        if isinstance(content, dict) and content.keys() >= {"images", "annotations"}:
            yield file, content


def size_of(page: Page, photo: tuple[int, int]) -> tuple[int, int]:
    """That of the image which was labelled."""
    try:
        size = int(page.image.get("width") or photo[0]), int(page.image.get("height") or photo[1])
    except _MALFORMED:
        raise UwgenError(f"{page.file} gives {page.name} no whole size. Correct it.") from None
    limits.check_size(*size, f"{page.name}, in {page.file},")
    return size


def objects(page: Page, size: tuple[int, int], classes: Mapping[int, str]) -> Iterator[Object]:
    for annotation in page.annotations:
        try:
            yield _object(annotation, size, classes)
        except _MALFORMED as error:
            raise UwgenError(
                f"{page.file}, annotation {annotation.get('id', '')} of {page.name}: "
                f"{_cause(error)}. Correct it."
            ) from None


def _object(given: Mapping[str, Any], size: tuple[int, int], classes: Mapping[int, str]) -> Object:
    if (kind := int(given["category_id"])) not in classes:
        raise ValueError(f"there is no category {kind}")
    outline, bitmap = given.get("segmentation") or [], None
    polygons: tuple[shapes.Points, ...] = ()
    if isinstance(outline, dict):
        runs = outline["counts"]
        runs = _unpacked(runs) if isinstance(runs, str) else list(map(int, runs))
        if tuple(outline["size"][::-1]) != size or min(runs) < 0 or sum(runs) != size[0] * size[1]:
            raise ValueError("its run lengths do not fill the image")
        bitmap = shapes.from_runs(runs, size[1])
    else:
        parts = outline if outline and isinstance(outline[0], list) else [outline]
        polygons = tuple(p for p in map(_points, parts) if len(p) > 2 and Box.around(p).area)
    if not given.get("bbox") and (bitmap or polygons):
        box = bitmap.box if bitmap else Box.around(np.concatenate(polygons))
    else:
        corners = _points(given["bbox"])
        if len(corners) != 2 or corners[1].min() < 0:
            raise ValueError("its bbox is not [x, y, width, height]")
        box = Box.around(corners.cumsum(axis=0))
    return Object(kind, box, polygons, bitmap, bool(int(given.get("iscrowd") or 0)))


def _points(values: Sequence[float]) -> shapes.Points:
    points = np.array(values, np.float64)
    if points.size % 2 or not (np.abs(points) < 1e6).all():
        raise ValueError("its coordinates are not pairs of numbers")
    return points.reshape(-1, 2)


def _unpacked(text: str) -> list[int]:
    """Compressed run lengths. Each letter holds five bits, and a sixth if more follow.

    >>> _unpacked("42L0")
    [4, 2, -4, 2]
    """
    runs: list[int] = []
    value = shift = 0
    for letter in text:
        bits = ord(letter) - 48
        value, shift = value | (bits & 31) << shift, shift + 5
        if not bits & 32:
            signed = value - (1 << shift if bits & 16 else 0)
            runs.append(signed + (runs[-2] if len(runs) > 2 else 0))  # from the fourth, a change
            value = shift = 0
    return runs


def _cause(error: Exception) -> str:
    return f"it lacks {error}" if isinstance(error, KeyError) else str(error)
