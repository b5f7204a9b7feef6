"""From photographs and videos to files of the same names in another folder."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2

from uwgen.dataset import durable
from uwgen.errors import UwgenError, attempting
from uwgen.progress import progress
from uwgen.restorers import video
from uwgen.sheet import Image, encode
from uwgen.sources import images
from uwgen.sources.files import File, list_files
from uwgen.sources.photos import read_photo
from uwgen.threads import in_order

_MOST_NAMED = 10


class Item(NamedTuple):
    source: Path
    name: Path
    """Its place in the output folder."""

    @property
    def is_video(self) -> bool:
        return File(str(self.source)).suffix in video.CODECS

    def read(self) -> Image:
        return read_photo(File(str(self.source)))


def find(sources: Sequence[Path], output: Path, videos: bool) -> tuple[list[Item], int]:
    """What to work on, and how many other files the folders hold.

    Folders keep their inner layout, and their own names too if there are several sources.
    """
    suffixes = images.SUFFIXES | (video.CODECS.keys() if videos else set())
    kinds = (
        f"{'photographs or videos' if videos else 'photographs'} ({', '.join(sorted(suffixes))})"
    )
    items, others = [], 0
    for source in dict.fromkeys(sources):
        if not source.exists():
            raise UwgenError(f"{source} does not exist. Check the path.")
        listed = list(_listed(source, output, len(sources) > 1))
        found = [item for item in listed if File(str(item.source)).suffix in suffixes]
        if not found:
            raise UwgenError(f"{source} is not, and does not hold, {kinds}. Convert or unpack it.")
        items += found
        others += len(listed) - len(found)
    return items, others


def _listed(source: Path, output: Path, named: bool) -> Iterator[Item]:
    if not source.is_dir():
        yield Item(source, Path(source.name))
        return
    root, results = (Path(os.path.abspath(p)) for p in (source, output))  # noqa: PTH100 - as listed
    for path in sorted(Path(file.path) for file in list_files(source)):
        if not (root in results.parents and results in path.parents):  # an earlier result
            yield Item(path, path.relative_to(root.parent if named else root))


def check_targets(
    items: Sequence[Item], output: Path, overwrite: bool, endings: Sequence[str] = ()
) -> None:
    """Refuse to lose anything. Each item also writes its name with each of `endings` added."""
    if output.is_file():
        raise UwgenError(f"{output} is a file. Give a folder with -o.")
    inputs = {(status.st_dev, status.st_ino) for status in (item.source.stat() for item in items)}
    writers: dict[str, Item] = {}
    for item in items:
        for target in (output / f"{item.name}{ending}" for ending in ("", *endings)):
            other = writers.setdefault(str(target).casefold(), item)
            if other is not item:
                raise UwgenError(
                    f"{other.source} and {item.source} would both become {target}. "
                    "Rename one, or give the folder that holds both."
                )
            if not target.exists():
                continue
            if (target.stat().st_dev, target.stat().st_ino) in inputs:
                raise UwgenError(
                    f"{target} is an input. To keep it, choose another folder with -o."
                )
            if not overwrite:
                raise UwgenError(f"{target} exists. Choose another folder with -o, or --overwrite.")


def save(item: Item, output: Path, image: Image, extras: Mapping[str, bytes] = {}) -> None:
    """Write an image in its source's format, and other files under endings added to its name."""
    suffix = item.name.suffix.lower()
    pixels = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) if suffix == ".pgm" else image
    (output / item.name).parent.mkdir(parents=True, exist_ok=True)
    for ending, data in {**extras, "": encode(pixels, suffix)}.items():
        durable.write(output / f"{item.name}{ending}", data)


def convert(item: Item, output: Path, change: Callable[[Image], Image], threads: int = 1) -> None:
    if item.is_video:
        video.convert(item.source, output / item.name, change, threads)
    else:
        save(item, output, change(item.read()))


def for_each(items: Sequence[Item], work: Callable[[Item], None], threads: int = 1) -> None:
    """A bad file does not stop the others. They are named at the end."""
    problems = []
    with progress("Writing", len(items), "files") as advance:
        for error in in_order(attempting(work), items, threads):
            if error is not None:
                problems.append(str(error))
            advance(1)
    if problems:
        done = f"{len(items) - len(problems):,} of {len(items):,} files were written."
        raise UwgenError("\n".join([*problems[:_MOST_NAMED], done]))
