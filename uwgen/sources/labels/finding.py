"""Finding the labels among a source's other files, and the photograph that each belongs to."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple, TypeVar

from uwgen.errors import UwgenError
from uwgen.labels.objects import Scheme
from uwgen.sheet import spread
from uwgen.sources import images, names, pairing
from uwgen.sources.files import File
from uwgen.sources.labels import coco, masks, yolo
from uwgen.sources.labels.reading import LabelFiles
from uwgen.sources.scene import Entry

T = TypeVar("T")

_KINDS = ("masks?", "semantics?", "seg|segmentations?", "labels?|annotations?", "instances?")
"""Where a source has several kinds of mask, the first of these is carried."""
_MASKS = [names.words(kind) for kind in _KINDS]
_LABELS = names.words("labels?|annotations?|yolo")
_NO_NAME = names.words("|".join([pairing.COLOUR_WORDS, *_KINDS, "yolo"]))
_PROBED = 64


class Found(NamedTuple):
    entries: list[Entry]
    used: list[File]
    notes: list[str]


def attach(entries: list[Entry], others: Sequence[File]) -> Found:
    """The entries with their labels. If any has some, all share one `Scheme`."""
    notes: list[str] = []
    every_page, classes = coco.read(others)
    files = [
        (f, *names.folder_and_stem(f)) for f in others if f.suffix in {"txt", *images.SUFFIXES}
    ]
    if not (every_page or files):
        return Found(entries, [], [])
    photos = _Photos(entries)
    pages = photos.match((page, *_place(page)) for page in every_page)
    texts = {} if pages else _texts(photos, files, notes)
    mask_files = _masks(photos, files, notes)
    if lost := len(every_page) - len(pages):
        notes.append(f"{lost:,} of the images in {every_page[0].file} are not among the scenes.")
    if not (pages or texts or mask_files):
        return Found(entries, [], notes)

    keypoints, lists = False, list[File]()
    if pages:
        outlines = any(a.get("segmentation") for page in pages.values() for a in page.annotations)
        labelled, title = set(pages), "COCO"
    elif texts:
        classes, keypoints, lists = yolo.description(others)
        probed = _probe(texts.values(), lambda file: yolo.objects(file, (1, 1), {}, keypoints))[0]
        outlines = any(each.polygons for objects in probed for each in objects)
        labelled, title = photos.beside(texts), "YOLO"
        notes += ["Keypoints are not carried."] * keypoints
    else:
        classes, outlines, labelled, title = {}, True, set(mask_files), "mask"
    scheme = Scheme(
        "coco" if pages else "yolo" if texts else "masks",
        classes,
        "source" if mask_files else "objects" if outlines else None,
    )
    also = f", and masks for {len(mask_files):,}" if mask_files and (pages or texts) else ""
    notes.insert(
        0, f"Carrying {title} labels for {len(labelled):,} of {len(entries):,} scenes{also}."
    )
    own = [
        LabelFiles(scheme, n in labelled, texts.get(n), keypoints, pages.get(n), mask_files.get(n))
        for n in range(len(entries))
    ]
    return Found(
        [entry._replace(labels=labels) for entry, labels in zip(entries, own, strict=True)],
        [*lists, *{file for labels in own for file in labels.files}],
        notes,
    )


class _Photos:
    """Looks photographs up by a name and a folder, less words such as images and labels."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._entries, self._folders = entries, dict[int, tuple[str, ...]]()
        self._named: dict[str, list[int]] = defaultdict(list)
        self._parts = cache(_without_roles)
        self.homes: set[str] = set()
        for n, entry in enumerate(entries):
            if entry.files and not entry.files[0].part:
                folder, stem = names.folder_and_stem(entry.files[0])
                self.homes.add(folder)
                self._folders[n] = self._parts(folder)
                self._named[names.without(_NO_NAME, stem)].append(n)
        self._known = set(self._folders.values())
        self._top = os.path.commonprefix([home.split("/") for home in self.homes])  # noqa: RUF071
        self.kept_as = cache(self._kept_as)

    def match(self, labels: Iterable[tuple[T, str, str]]) -> dict[int, T]:
        """By the number of the entry. Each label comes with its folder and its stem."""
        found: dict[int, T] = {}
        for label, folder, stem in labels:
            n = self._find(label, self._parts(folder), names.without(_NO_NAME, stem))
            if n is not None and found.setdefault(n, label) is not label:
                raise UwgenError(
                    f"{_title(found[n])} and {_title(label)} both label "
                    f"{self._entries[n].files[0]}. Remove one, or give --no-labels."
                )
        return found

    def beside(self, numbers: Iterable[int]) -> set[int]:
        """All that share a folder with these."""
        folders = {self._folders[n] for n in numbers}
        return {n for n, folder in self._folders.items() if folder in folders}

    def _kept_as(self, kind: re.Pattern[str], folder: str) -> bool:
        """Whether a folder's name says this, leaving aside those that hold the photographs too."""
        parts = folder.split("/")
        shared = os.path.commonprefix([list(self._top), parts])  # noqa: RUF071
        return any(map(kind.search, parts[len(shared) :]))

    def _find(self, label: object, folder: tuple[str, ...], name: str) -> int | None:
        """In the same folder if photographs are there, and else in the one that ends most alike."""
        ranked: dict[int, list[int]] = defaultdict(list)
        for n in self._named.get(name, ()):
            own = self._folders[n]
            if own == folder or not (folder in self._known or _other_split(own, folder)):
                ranked[len(os.path.commonprefix([own[::-1], folder[::-1]]))].append(n)  # noqa: RUF071
        if not ranked:
            return None
        best, *rivals = ranked[max(ranked)]
        if rivals:
            one, other = (self._entries[n].files[0] for n in (best, rivals[0]))
            raise UwgenError(
                f"{_title(label)} could label {one} or {other}. Lay the labels out as the "
                "photographs are, or give --no-labels."
            )
        return best


def _without_roles(folder: str) -> tuple[str, ...]:
    return tuple(filter(None, (names.without(_NO_NAME, part) for part in folder.split("/"))))


def _other_split(one: Sequence[str], other: Sequence[str]) -> bool:
    return len({names.named_split(folder[-2:]) for folder in (one, other)} - {None}) > 1


def _title(label: object) -> str:
    return f"{label.name} in {label.file}" if isinstance(label, coco.Page) else str(label)


def _place(page: coco.Page) -> tuple[str, str]:
    """Its own folders, below the file's. instances_val2017.json stands for a folder val2017."""
    folder, stem = names.folder_and_stem(page.file)
    split = names.without(_NO_NAME, stem)
    inner, name = names.folder_and_stem(File(page.name))
    named = bool(names.named_split([split])) and split not in inner.split("/")
    return "/".join([folder, *[split] * named, inner]), name


def _texts(
    photos: _Photos, files: Sequence[tuple[File, str, str]], notes: list[str]
) -> dict[int, File]:
    """Poses and captions are also kept in text files of a photograph's name, so some are read."""
    found = photos.match(
        (file, folder, stem)
        for file, folder, stem in files
        if file.suffix == "txt" and (folder in photos.homes or photos.kept_as(_LABELS, folder))
    )
    texts, errors = _probe(found.values(), File.text)
    if any(map(yolo.LINE.search, texts)) or not (errors or any(map(str.strip, texts))):
        return found
    notes.append(f"{min(found.values())} and its like are not YOLO's, so they are not carried.")
    return {}


def _masks(
    photos: _Photos, files: Sequence[tuple[File, str, str]], notes: list[str]
) -> dict[int, File]:
    pictures = [one for one in files if one[0].suffix != "txt"]
    for kind in _MASKS if pictures else ():
        found = photos.match(
            (file, folder, stem)
            for file, folder, stem in pictures
            if (kind.search(stem) or photos.kept_as(kind, folder))
            and not (pairing.DEPTH.search(stem) or photos.kept_as(pairing.DEPTH, folder))
        )
        read, errors = _probe(found.values(), lambda file: masks.read(file).any(), 8)
        if errors and not any(read):
            notes.append(f"These masks are not carried: {errors[0]}")
        elif found:
            return found
    return {}


def _probe(
    files: Iterable[File], read: Callable[[File], T], most: int = _PROBED
) -> tuple[list[T], list[UwgenError]]:
    listed, results, errors = sorted(files), [], []
    for n in spread(len(listed), most):
        try:
            results.append(read(listed[n]))
        except UwgenError as error:
            errors.append(error)
    return results, errors
