"""YOLO's labels: a text file for each photograph, and a file of class names."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from uwgen.errors import UwgenError
from uwgen.labels.objects import Object
from uwgen.labels.shapes import Box
from uwgen.sources.files import File
from uwgen.spreadsheet import number

MOST_CLASSES = 65_535
LINE = re.compile(r'^[ \t"]*\d+(\.0*)?([ \t,;"]+[-+.\d][-+.\deE]*){4}', re.MULTILINE)
"""How a line of labels starts."""
_LISTS = re.compile(r"(?:^|/)(_?(classes|labels|names)\.txt|[^/]*\.(names|labels))$", re.IGNORECASE)
_SHARES = (-0.5, 1.5)  # an object may reach past the frame, but pixels are refused


def objects(
    file: File, size: tuple[int, int], classes: Mapping[int, str] = {}, keypoints: bool = False
) -> list[Object]:
    """Each line is a class, and then a box's centre and size or a polygon, as shares of `size`."""
    found = []
    for n, line in enumerate(file.text().splitlines(), 1):
        if cells := _cells(line.partition("#")[0]):
            try:
                found.append(_object(cells[:5] if keypoints else cells, size, classes))
            except ValueError as error:
                raise UwgenError(f"{file}, line {n}: {error}. Correct that line.") from None
    return found


def _cells(line: str) -> list[str]:
    cells = [cell.strip(',"') for cell in line.replace(";", " ").split()]
    return list(filter(None, cells[0].replace('"', "").split(",") if len(cells) == 1 else cells))


def _object(cells: list[str], size: tuple[int, int], classes: Mapping[int, str]) -> Object:
    kind, *values = (number(cell, ",") if "," in cell else number(cell, ".") for cell in cells)
    if kind is None or None in values or len(values) < 4 or (len(values) > 5 and len(values) % 2):
        raise ValueError("this is not a class's number and then a box or a polygon")
    count = len(classes) or MOST_CLASSES
    if kind % 1 or not 0 <= kind < count:
        raise ValueError(f"class {cells[0]} is not among 0 to {count - 1}")
    shares = np.array(values[: len(values) // 2 * 2], np.float64).reshape(-1, 2)  # less confidence
    if not _SHARES[0] <= shares.min() <= shares.max() <= _SHARES[1]:
        raise ValueError("YOLO's coordinates are shares of the image, from 0 to 1, and not pixels")
    points = shares * size
    if len(points) > 2:
        return Object(int(kind), Box.around(points), (points,))
    centre, sides = points
    if sides.min() < 0:
        raise ValueError("a box's width or height is negative")
    return Object(int(kind), Box.around(np.array([centre - sides / 2, centre + sides / 2])))


def description(files: Sequence[File]) -> tuple[dict[int, str], bool, list[File]]:
    """The classes' names, whether lines end with keypoints, and the files that say so."""
    found: dict[File, dict[int, str]] = {}
    keypoints = False
    for file in files:
        if file.suffix in ("yaml", "yml") and "names" in (settings := _yaml(file)):
            found[file] = _names(file, settings["names"])
            keypoints |= "kpt_shape" in settings
    for file in () if found else files:
        if _LISTS.search(file.name):
            found[file] = _names(file, list(filter(str.strip, file.text().splitlines())))
    for file, classes in found.items():
        if classes != found[first := next(iter(found))]:
            raise UwgenError(f"{first} and {file} name different classes. Remove one.")
    return next(iter(found.values()), {}), keypoints, list(found)


def _yaml(file: File) -> dict[str, object]:
    import yaml

    if "names" not in (text := file.text()):
        return {}
    try:
        settings = yaml.load(text, yaml.BaseLoader)  # all text, so a class called "no" stays one
    except yaml.YAMLError as error:
        cause = " ".join(str(error).split())
        raise UwgenError(f"{file} is not valid YAML: {cause}. Correct it.") from None
    return settings if isinstance(settings, dict) else {}


def _names(file: File, given: object) -> dict[int, str]:
    if isinstance(given, list):
        given = {str(n): name for n, name in enumerate(given)}
    if not isinstance(given, dict) or set(given) != set(map(str, range(len(given)))):
        raise UwgenError(f"{file} does not number its `names` 0, 1, 2 and so on. Correct it.")
    if not all(isinstance(name, str) for name in given.values()):
        raise UwgenError(f"{file} has `names` that are not text. Give one name for each class.")
    return {int(key): name.strip() for key, name in given.items()}
