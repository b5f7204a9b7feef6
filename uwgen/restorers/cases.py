"""The images to score, from a dataset or from folders."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from uwgen.dataset.layout import MANIFEST, PLAN
from uwgen.dataset.reader import Dataset, open_dataset
from uwgen.errors import UwgenError
from uwgen.sheet import Image
from uwgen.sources.files import File
from uwgen.sources.photos import list_photos, read_photo


class Case(NamedTuple):
    name: str
    split: str
    aliases: tuple[str, ...]
    """Paths with no suffix, whose last part may be the name of a result."""
    image: Callable[[], Image]
    reference: Callable[[], Image] | None


class Cases(NamedTuple):
    cases: list[Case]
    notes: list[str]
    digest: str | None


class Folder:
    """Images that are looked up by the name of the input that they belong to."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._files: dict[str, list[tuple[str, File]]] = defaultdict(list)
        for photo in list_photos(path):
            # Where a folder holds both, its restored image is the one that is wanted.
            if file := photo.clean or photo.underwater:
                for alias in (_stem(file), photo.scene):
                    self._files[alias.rpartition("/")[2]].append((alias, file))

    def find(self, case: Case) -> File:
        """Among files of one name, the one whose folders also match best."""
        for alias in case.aliases:
            backwards = alias.lower().split("/")[::-1]
            ranked: dict[int, set[File]] = defaultdict(set)
            for other, file in self._files.get(backwards[0], ()):
                shared = os.path.commonprefix([backwards, other.split("/")[::-1]])  # noqa: RUF071
                ranked[len(shared)].add(file)
            if ranked:
                best, *rivals = sorted(ranked[max(ranked)])
                if rivals:
                    raise UwgenError(f"{best} and {rivals[0]} both match {case.name}. Remove one.")
                return best
        wanted = case.aliases[0].rpartition("/")[2]
        raise UwgenError(f"{self._path} has no image for {case.name}. Add one named {wanted}.")


def find_cases(source: Path, references: Path | None = None, split: str | None = None) -> Cases:
    """With no `split`, the test split if there is one; then a dataset's val; then everything."""
    stored = (source / MANIFEST).exists() or (source / PLAN).exists()
    cases, digest = _of_dataset(source) if stored else (_of_folder(source), None)
    present = {case.split for case in cases}
    usual = [name for name in ("test", "val")[: 1 + stored] if name in present]
    split = split or next(iter(usual), "all")
    cases = [case for case in cases if split in ("all", case.split)]
    if not cases:
        remedy = "Use --split all" if present else "Give the photographs before their restoration"
        raise UwgenError(f"{source} has no underwater images in the split '{split}'. {remedy}.")
    notes = [] if split == "all" else [f"Only the {split} split is scored."]
    if references:
        folder = Folder(references)
        cases = [case._replace(reference=partial(read_photo, folder.find(case))) for case in cases]
    paired = [case for case in cases if case.reference]
    if 0 < len(paired) < len(cases):
        notes.append(f"Images with no reference are left out: {len(cases) - len(paired):,}.")
    return Cases(paired or cases, notes, digest)


def _stem(file: File) -> str:
    return file.name.lower().rpartition(".")[0]


def _of_folder(source: Path) -> list[Case]:
    root = File(os.path.abspath(source)).name + "/"  # noqa: PTH100 - as the files are listed
    return [
        Case(
            photo.underwater.name.removeprefix(root),
            photo.split,
            (_stem(photo.underwater), photo.scene),
            partial(read_photo, photo.underwater),
            partial(read_photo, photo.clean) if photo.clean else None,
        )
        for photo in list_photos(source)
        if photo.underwater
    ]


def _of_dataset(source: Path) -> tuple[list[Case], str]:
    clean = open_dataset(source, arrays=["clean"])
    real = clean.manifest["kind"] == "photos"
    array = "underwater" if real else "ground_truth"
    raw = open_dataset(source, arrays=[array])

    def column(data: Dataset, name: str) -> Sequence[str]:
        return [str(value) for value in data.table[name].to_pylist()]

    def read(data: Dataset, name: str, index: int) -> Image:
        return data[index][name]

    key = "scene" if real else "sample"
    places = {name: n for n, name in enumerate(column(clean, key))}
    rows = zip(column(raw, key), column(raw, "scene"), column(raw, "split"), strict=True)
    cases = [
        Case(
            scene if real else f"{name}: {scene}",
            split,
            (name,),
            partial(read, raw, array, n),
            partial(read, clean, "clean", places[name]) if name in places else None,
        )
        for n, (name, scene, split) in enumerate(rows)
    ]
    return cases, raw.manifest["digest"]
