"""Telling colour from depth in any folder, and naming the scene that each file belongs to."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from uwgen.sources import depth_files, images, names
from uwgen.sources.files import File
from uwgen.sources.nyu_camera import room_split
from uwgen.sources.scene import Half, Split, training_split

Role = Literal["colour", "depth"]

COLOUR_WORDS = "rgbs?|colou?rs?|images?|imgs?|photos?"
_INVERSE_WORDS = "disps?|disparity|disparities|inv|inverse"
_DEPTH_WORDS = f"depths?|depthmaps?|{_INVERSE_WORDS}"
COLOUR, DEPTH, INVERSE = map(names.words, (COLOUR_WORDS, _DEPTH_WORDS, _INVERSE_WORDS))
_NO_NAME = names.words(f"{COLOUR_WORDS}|{_DEPTH_WORDS}|sync|gt|groundtruth|maps?")
_OTHER_WORDS = (
    "masks?|labels?|normals?|seg|segmentation|semantics?|instances?|conf|confidence|vis|bfx"
)
_OTHER = names.words(_OTHER_WORDS)
_OTHER_FOLDER = names.words(f"{_OTHER_WORDS}|annotations?|segmentations")
_OUR_PICTURES = ("preview", "inspect")

_KITTI = re.compile(r"(\d{4}_\d\d_\d\d_drive_\d{4})_sync/.*image_(0[23])/(?:data/)?(\d+)$")
_TIMESTAMP = re.compile(r"\d{9,}\.\d+")
_SAME_MOMENT = 0.02  # seconds, as in TUM's own tools


class Named(NamedTuple):
    file: File
    role: Role | None
    folder: str
    """Below the folder that holds every file, less the words that tell colour from depth."""
    key: str
    split: Split | None


def name_files(files: Iterable[File]) -> list[Named]:
    return list(_name_files(files, False))


def halves(files: Sequence[File], label: str, pooled: bool = False) -> Iterator[Half]:
    """The colour and depth files among these. Masks, labels and the like are left out.

    One folder of each is a match if they are `pooled` from two sources, or are like left/ and
    depth/. Otherwise their paths must agree, lest two sequences be paired with each other.
    """
    suffixes = images.SUFFIXES | depth_files.SUFFIXES
    named = list(_name_files([file for file in files if file.suffix in suffixes], True))
    if label in _RENAMERS:
        named = list(_RENAMERS[label](named))
    named = _with_roles(named)
    colour, depth = ({one.folder for one in named if one.role == r} for r in ("colour", "depth"))
    splits = {one.split for one in named if one.split}
    if len(colour) == len(depth) == 1 and len(splits) < 2 and (pooled or "" in colour | depth):
        named = [one._replace(folder="", split=next(iter(splits), None)) for one in named]
    return as_halves(named, label)


def as_halves(named: Sequence[Named], label: str) -> Iterator[Half]:
    """A folder is taken for one place or sequence, so it is never cut into two splits."""
    stated = {one.folder: one.split for one in named if one.role == "depth" and one.split}
    has_val = any(one.split == "val" for one in named)
    by_name = room_split if label == "nyu" else training_split
    held_out = {
        folder: by_name(folder) if folder and not names.named_split([folder]) else "train"
        for folder in {one.folder for one in named}
    }
    for one in named:
        split = one.split or stated.get(one.folder, "train")
        split = held_out[one.folder] if split == "train" and not has_val else split
        scene = "/".join(filter(None, (label, one.folder, one.key or "scene")))
        yield Half(scene, split, one.role or "colour", one.file)


def _name_files(files: Iterable[File], choosy: bool) -> Iterator[Named]:
    located = [(file, *names.folder_and_stem(file)) for file in files]
    if choosy:
        located = [one for one in located if one[2] not in _OUR_PICTURES]
    top, below = names.below_common([folder for _, folder, _ in located])
    places = {folder: _place(top, path) for folder, path in below.items()}
    for file, folder, stem in located:
        name, split, sure, likely, other = places[folder]
        if choosy and (other or _OTHER.search(stem)):
            continue
        role: Role | None
        if file.suffix in depth_files.SUFFIXES or DEPTH.search(stem):
            role = "depth"
        else:
            role = sure or ("colour" if COLOUR.search(stem) and not likely else likely)
        yield Named(file, role, name, names.without(_NO_NAME, stem), split)


def _place(top: str, path: list[str]) -> tuple[str, Split | None, Role | None, Role | None, bool]:
    """A folder's name and split, the role that it is named for or mentions, and whether it is
    named for something else."""
    kept = [names.without(_NO_NAME, folder) for folder in path]
    sure: Role | None = None
    likely: Role | None = None
    for folder, rest in zip(path, kept, strict=True):
        if DEPTH.search(folder) or COLOUR.search(folder):
            role: Role = "depth" if DEPTH.search(folder) else "colour"
            sure, likely = (sure, role) if rest else (role, likely)
    other = any(rest and not names.without(_OTHER_FOLDER, rest) for rest in kept)
    split = names.named_split([names.without(_NO_NAME, top), *kept])
    return "/".join(filter(None, kept)), split, sure, likely, other


def _with_roles(named: list[Named]) -> list[Named]:
    """Of 1.jpg and 1.png, the PNG is depth. Of 1.png and 1.tif, the TIFF is."""
    taken = {(one.folder, one.key, one.role) for one in named}
    found = [one for one in named if one.role]
    order = {"png": 1, "pgm": 2, "tif": 2, "tiff": 2}
    for one in sorted((n for n in named if not n.role), key=lambda n: order.get(n.file.suffix, 0)):
        may_be_depth = one.file.suffix in order and (one.folder, one.key, "colour") in taken
        role: Role = "depth" if may_be_depth else "colour"
        taken.add((one.folder, one.key, role))
        found.append(one._replace(role=role))
    return found


def _kitti(named: list[Named]) -> Iterator[Named]:
    """The raw drives and their annotated depth are in two trees. Not every frame has depth."""
    matches = [(one, _KITTI.search("/".join(names.folder_and_stem(one.file)))) for one in named]
    dense = {m.groups() for _, m in matches if m and "/groundtruth/" in m[0]}
    for one, match in matches:
        if not dense:
            yield one
        elif match and match.groups() in dense and "velodyne" not in match[0]:
            role: Role = "depth" if "/groundtruth/" in match[0] else "colour"
            yield Named(one.file, role, match[1], f"{match[2]}_{match[3]}", one.split)


def _tum(named: list[Named]) -> Iterator[Named]:
    """The two cameras are not in step, so each photograph takes the depth nearest in time."""
    scans: dict[str, list[tuple[float, Named]]] = {}
    photos = []
    for one in named:
        if not _TIMESTAMP.fullmatch(stem := names.folder_and_stem(one.file)[1]):
            yield one
        elif one.role == "depth":
            scans.setdefault(one.folder, []).append((float(stem), one))
        else:
            photos.append((float(stem), one))
    for sequence in scans.values():
        sequence.sort(key=lambda scan: scan[0])
    for moment, photo in photos:
        if sequence := scans.get(photo.folder, []):
            after = bisect(sequence, moment, key=lambda scan: scan[0])
            near = sequence[max(after - 1, 0) : after + 1]
            gap, scan = min(((abs(t - moment), s) for t, s in near), key=lambda pair: pair[0])
            if gap > _SAME_MOMENT:
                continue
            yield scan._replace(key=photo.key)
        yield photo


def _sunrgbd(named: list[Named]) -> Iterator[Named]:
    """A capture has a folder of its own, in which the two files' names may differ."""
    roles: dict[str, list[Role | None]] = {}
    for one in named:
        roles.setdefault(one.folder, []).append(one.role)
    captures = {f for f, found in roles.items() if sorted(map(str, found)) == ["colour", "depth"]}
    for one in named:
        if one.folder in captures:
            yield one._replace(key="")
        elif one.folder.rpartition("/")[0] not in captures:
            yield one


_RENAMERS = {"kitti": _kitti, "tum": _tum, "sunrgbd": _sunrgbd}
