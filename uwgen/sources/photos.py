"""Real underwater photographs and their references: HICRD, UIEB, EUVP and plain folders."""

import io
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from uwgen.errors import UwgenError
from uwgen.locations import Location
from uwgen.sources import images, names
from uwgen.sources.files import File, list_files
from uwgen.sources.scene import Blob, Split, training_split

Role = Literal["underwater", "clean"]
ROLES: tuple[Role, Role] = ("underwater", "clean")

_CLEAN_WORDS = r"clean|gtr?|ground[ _-]?truth|ref|references?|targets?|restored"
_RAW_WORDS = "raw|hazy|inp|inputs?|underwater|distorted|degraded"
_CLEAN, _RAW = names.words(_CLEAN_WORDS), names.words(_RAW_WORDS)
_IN_FOLDERS = names.words(f"{_CLEAN_WORDS}|{_RAW_WORDS}|images?|imgs?|a|b")
_IN_STEMS = names.words(f"{_CLEAN_WORDS}|{_RAW_WORDS}")
_IN_HICRD = names.words("good|best|ref")
_DOMAIN = re.compile(r"(train|val|test|)_?([ab])(_paired)?")
_HICRD = re.compile(r"train[ab]_paired$|(train|test)[ab]/.*site_?\d.*(good|best|bad|ref)")
_NOT_A_PHOTOGRAPH = names.words("depths?|masks?")
_TOP_ROWS = 8


class Photo(NamedTuple):
    """An underwater photograph, a clean one, or a pair. Its name starts with its source's label."""

    scene: str
    split: Split
    underwater: File | None
    clean: File | None


def list_photos(*sources: Location) -> list[Photo]:
    """The photographs of folders or zips, in order of name. References are paired by name."""
    files: list[File] = []
    for source in sources:
        found = [file for file in list_files(source) if file.suffix in images.SUFFIXES]
        if not found:
            raise UwgenError(f"{source} holds no photographs. Give a folder or zip of images.")
        files += found
    return find_photos(files, is_hicrd(files))


def read_photo(file: File) -> NDArray[np.uint8]:
    """Upright 8-bit RGB."""
    return images.colour(Blob(file, file.read()))


def is_hicrd(files: Sequence[File]) -> bool:
    for file in files:
        if "train" in (name := file.path.lower()) or "test" in name:
            folder, stem = names.folder_and_stem(file)
            folder = folder.rpartition("/")[2]
            if _HICRD.match(folder) or _HICRD.match(f"{folder}/{stem}"):
                return True
    return False


def hicrd_key(stem: str) -> str:
    """What the names of a photograph and its reference share."""
    return names.without(_IN_HICRD, stem)


def find_photos(files: Sequence[File], hicrd: bool) -> list[Photo]:
    located = {f: names.folder_and_stem(f) for f in files if f.suffix in images.SUFFIXES}
    top, below = names.below_common([folder for folder, _ in located.values()])
    places = {folder: _place(top, path, hicrd) for folder, path in below.items()}
    has_val = any(place.split == "val" for place in places.values())
    found: dict[str, dict[Role, File]] = {}
    splits: dict[str, Split] = {}
    for file, (folder, stem) in located.items():
        place = places[folder]
        if _NOT_A_PHOTOGRAPH.search("/".join([*below[folder], stem])):
            continue
        role = place.role or ("clean" if _CLEAN.search(stem) else "underwater")
        key = (hicrd_key(stem) if hicrd else names.without(_IN_STEMS, stem)) or "photo"
        scene = "/".join(
            ["hicrd" if hicrd else "photos", *place.path, key if place.pairs else stem]
        )
        other = found.setdefault(scene, {}).setdefault(role, file)
        if other is not file:
            raise UwgenError(f"{other} and {file} are both the {role} of {scene}. Rename one.")
        splits[scene] = place.split or "train"
        if splits[scene] == "train" and not has_val:
            splits[scene] = training_split(key)
    photos = [
        Photo(scene, splits[scene], pair.get("underwater"), pair.get("clean"))
        for scene, pair in sorted(found.items())
    ]
    return _without_copies_of_tests(photos) if hicrd else photos


class _Place(NamedTuple):
    path: list[str]
    role: Role | None
    split: Split | None
    pairs: bool


def _place(top: str, path: list[str], hicrd: bool) -> _Place:
    """What a folder holds. `top` is the folder above `path`, which a scene's name leaves out."""
    role: Role | None = None
    pairs = "unpaired" not in (top, *path)
    kept = []
    for folder in path or [top] * bool(_DOMAIN.fullmatch(top)):
        if domain := _DOMAIN.fullmatch(folder):
            role = "underwater" if domain[2] == "a" else "clean"
            pairs = pairs and not (hicrd and domain[1] == "train" and not domain[3])
            kept += [domain[1]] if pairs else [domain[1], domain[2]]
        else:
            role = (
                "clean" if _CLEAN.search(folder) else "underwater" if _RAW.search(folder) else role
            )
            kept.append(names.without(_IN_FOLDERS, folder))
    split = names.named_split([names.without(_IN_FOLDERS, top), *kept])
    return _Place([name for name in kept if name], role, split, pairs)


def _without_copies_of_tests(photos: list[Photo]) -> list[Photo]:
    """HICRD's unpaired folders repeat test images under other names."""
    tests: dict[bytes | None, list[File]] = {}
    for photo in photos:
        for file in filter(None, photo[2:] if photo.split == "test" else ()):
            tests.setdefault(_glimpse(file), []).append(file)
    tests.pop(None, None)

    def is_copy(file: File | None) -> bool:
        try:
            return file is not None and any(
                np.array_equal(read_photo(file), read_photo(test))
                for test in tests.get(_glimpse(file), ())
            )
        except UwgenError:  # the job will name it
            return False

    return [p for p in photos if not tests or p.split == "test" or not any(map(is_copy, p[2:]))]


def _glimpse(file: File) -> bytes | None:
    """A little of an image, which equal images share, without decoding it all."""
    try:
        images.size_of(file)
        with Image.open(io.BytesIO(file.read())) as image:
            top = (0, 0, image.width, min(image.height, _TOP_ROWS))
            if image.format == "PNG" and not image.info.get("interlace"):
                image.tile = [image.tile[0]._replace(extents=top)]
            return image.crop(top).convert("RGB").tobytes()
    except (UwgenError, OSError, SyntaxError):
        return None
