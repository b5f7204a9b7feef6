"""Deciding what each source is."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from uwgen.errors import UwgenError
from uwgen.locations import Location
from uwgen.source_settings import SourceSettings
from uwgen.sources import (
    builtin,
    estimator,
    flat,
    hicrd,
    images,
    make3d,
    middlebury,
    nyu,
    nyu_hdf5,
    pair_list,
    pairing,
    photos,
    rgbd,
)
from uwgen.sources.files import File, list_files
from uwgen.sources.labels.finding import attach
from uwgen.sources.scene import Blob, Capture, Entry, Half, Lens, Size, no_capture, pair

_ON_DISK = (nyu.LAYOUT, make3d.LAYOUT, middlebury.LAYOUT)

LAYOUTS = {layout.label: layout for layout in (*_ON_DISK, builtin.LAYOUT)}
TITLES = {
    **{label: layout.title for label, layout in LAYOUTS.items()},
    **rgbd.TITLES,
    "hicrd": "HICRD",
    "photos": "photographed",
}

Estimating = Callable[[list[Entry], SourceSettings], tuple[list[Entry], list[str]]]
"""Gives photographs their depth, and says how."""


class NoDepthError(UwgenError):
    """There are images, but no pairs."""


@dataclass
class Survey:
    entries: list[Entry] = field(default_factory=list)
    """In order of name."""
    notes: list[str] = field(default_factory=list)
    """What the user should know of how they are read."""
    unused: list[File] = field(default_factory=list)
    tables: list[File] = field(default_factory=list)
    """Those that came with HICRD, which may describe its water."""

    def add(self, entries: list[Entry], notes: list[str]) -> None:
        self.entries += entries
        self.notes += notes


def survey(
    sources: Sequence[Location],
    settings: SourceSettings,
    estimating: Estimating = estimator.estimating,
) -> Survey:
    """Files are pooled, so that colour and depth may come in separate folders or archives."""
    lists = {s: pair_list.read_pairs(s) for s in sources if _is_file(s, pair_list.SUFFIXES)}
    listings = {s: _files(s) for s in sources if s not in lists}
    listed = [one for pairs in lists.values() for one in pairs]
    if not sources:
        found, loose = Survey(list(builtin.LAYOUT.find([]))), False
    elif settings.depth_model:
        found, loose = _estimated(listings, listed, settings, estimating), True
    elif settings.distance:
        found, loose = _estimated(listings, listed, settings, flat.assuming), True
    else:
        found, loose = _with_depth(listings, listed, settings)

    has_hicrd = any(entry.source == "hicrd" for entry in found.entries)
    used = {file[:2] for entry in found.entries for file in entry.files}
    if settings.labels is not False:
        others = [f for listing in listings.values() for f in listing if f[:2] not in used]
        found.entries, label_files, notes = attach(found.entries, others)
        found.notes += (
            notes if found.entries and found.entries[0].labels else notes + _beside(sources)
        )
        used |= {file[:2] for file in label_files}
    for source, listing in listings.items():
        unused = [file for file in listing if file[:2] not in used]
        found.unused += unused
        tables = [file for file in unused if has_hicrd and file.suffix in hicrd.TABLES]
        found.tables += tables
        if len(unused) == len(listing) and not (has_hicrd and (tables or photos.is_hicrd(unused))):
            raise UwgenError("\n".join([*found.notes, _unrecognised(source, listing, settings)]))
    if all(entry.problem for entry in found.entries):
        raise NoDepthError(
            f"No scene has both colour and depth. For one, {found.entries[0].problem}\n"
            "For photographs that have no depth, --depth-model estimates it, and --distance "
            "takes each for a flat wall."
        )
    _check_effect(settings, found, loose)
    if settings.fov:
        lensed = {e.decode: partial(_with_lens, e.decode, settings.fov) for e in found.entries}
        found.entries = [entry._replace(decode=lensed[entry.decode]) for entry in found.entries]
    found.entries.sort(key=lambda entry: entry.scene)
    for one, other in zip(found.entries, found.entries[1:], strict=False):
        if one.scene == other.scene:
            raise UwgenError(
                f"{one.files[0]} and {other.files[0]} are both {one.scene}. Remove one."
            )
    return found


def _with_depth(
    listings: dict[Location, list[File]], listed: list[pair_list.Listed], settings: SourceSettings
) -> tuple[Survey, bool]:
    """Known layouts come first. The sources that hold none are read as loose pairs."""
    files = [file for listing in listings.values() for file in listing]
    found = Survey(_known(files, settings))
    used = {file[:2] for entry in found.entries for file in entry.files}
    rest = [f for fs in listings.values() if not any(f[:2] in used for f in fs) for f in fs]
    if rest and (settings.format == "hicrd" or (not settings.format and photos.is_hicrd(rest))):
        found.add(*hicrd.entries(rest, settings))
        rest = []
    if listed:  # such as nyu2_train.csv, which is read as NYU is
        known = _known(list({file for one in listed for file in one[:2] if file}), settings)
        if {entry.files for entry in known} == {one[:2] for one in listed}:
            stated = {one[:2]: one.split for one in listed}
            found.entries += [e._replace(split=stated[e.files] or e.split) for e in known]  # type: ignore[index]
            listed = []
    if settings.format in ("make3d", "middlebury", "hicrd"):
        if listed:
            raise UwgenError(f"A list of pairs is not {settings.format}. Leave out --format.")
        return found, False
    label = rgbd.label(settings)
    halves = [*pairing.halves(rest, label, len(listings) > 1), *pair_list.halves(listed, label)]
    found.add(*rgbd.entries(halves, settings))
    return found, bool(halves)


def _known(files: list[File], settings: SourceSettings) -> list[Entry]:
    layouts = [layout for layout in _ON_DISK if settings.format in (None, layout.label)]
    return [entry for layout in layouts for entry in layout.find(files)]


def _estimated(
    listings: dict[Location, list[File]],
    listed: list[pair_list.Listed],
    settings: SourceSettings,
    estimating: Estimating,
) -> Survey:
    files = [file for listing in listings.values() for file in listing]
    if settings.format == "hicrd" or (not settings.format and photos.is_hicrd(files)):
        entries = hicrd.entries(files, settings)[0]
    else:
        halves: Iterable[Half] = [
            *pairing.halves(files, "photos"),
            *pair_list.halves(listed, "photos"),
        ]
        entries = list(pair((half for half in halves if half.role == "colour"), no_capture))
    return Survey(*estimating(entries, settings)) if entries else Survey()


def _check_effect(settings: SourceSettings, found: Survey, loose: bool) -> None:
    if settings.labels and not found.entries[0].labels:
        none = "--labels finds no YOLO, COCO or mask files that match the photographs' names."
        raise UwgenError("\n".join([*found.notes, f"{none} Add them, or leave it out."]))
    labels = {entry.source for entry in found.entries}
    idle = [] if loose else ["depth_unit", "depth_range", "depth_model", "distance"]
    for key in idle + ["distances"] * ("hicrd" not in labels):
        if getattr(settings, key):
            option, title = f"--{key.replace('_', '-')}", TITLES[min(labels)]
            other = ", or read them as plain pairs with --format rgbd" * (key in idle)
            raise UwgenError(f"{option} does not apply to {title} scenes. Leave it out{other}.")


def _with_lens(
    decode: Callable[[list[Blob], Size], Capture], fov: float, blobs: list[Blob], size: Size
) -> Capture:
    capture = decode(blobs, size)
    height, width = capture.colour.shape[:2]
    focal = round(width / 2 / math.tan(math.radians(fov) / 2), 3)  # tan's last bit may vary
    return replace(capture, lens=Lens(focal, focal, (width - 1) / 2, (height - 1) / 2))


def _beside(sources: Sequence[Location]) -> list[str]:
    """images/ is easily given in place of the folder that holds it and its labels."""
    above = {s.absolute().parent for s in sources if s.name.lower() == "images"}
    near = [folder / name for folder in above for name in ("labels", "annotations", "masks")]
    return [
        f"{path} is not read. To carry labels, give {path.parent}."
        for path in near
        if path.is_dir()
    ]


def _is_file(source: Location, suffixes: frozenset[str]) -> bool:
    return source.suffix[1:].lower() in suffixes and source.is_file()


def _files(source: Location) -> list[File]:
    if _is_file(source, frozenset({"yaml", "yml"})):
        raise UwgenError(f"{source} only describes a set. Give the folder that holds its images.")
    if (source / "data.zarr").exists():
        raise UwgenError(f"{source} is a dataset, and not a source. Give what it was made from.")
    if _is_file(source, nyu_hdf5.SUFFIXES | images.SUFFIXES | {"json"}):
        beside = source.absolute().with_name("splits.mat")
        labelled = source.suffix.lower() == ".mat" and beside.is_file()
        return [File(str(path)) for path in [source.absolute(), *[beside] * labelled]]
    return list_files(source)


def _unrecognised(source: Location, listing: list[File], settings: SourceSettings) -> str:
    zips = [file for file in listing if file.archive is None and file.suffix == "zip"]
    what = f"in the format {settings.format}" if settings.format else "that uwgen recognises"
    return (
        f"{source} holds no scenes {what}{'' if listing else ': it is empty'}. Give colour and "
        "depth files of matching names, such as rgb/1.jpg and depth/1.png, or a list of such pairs."
        + (f" To read {zips[0]}, give that file itself." if zips else "")
    )
