"""RGB-D sources: recognising them, and reading them as scenes in metres."""

from collections.abc import Sequence
from pathlib import Path

from uwgen.errors import UwgenError
from uwgen.sources import builtin, make3d, nyu
from uwgen.sources.files import File, list_files
from uwgen.sources.framing import frame
from uwgen.sources.scene import Blob, Entry, Scene, Size

_ON_DISK = (nyu.LAYOUT, make3d.LAYOUT)

LAYOUTS = {layout.label: layout for layout in (*_ON_DISK, builtin.LAYOUT)}


def find_scenes(sources: Sequence[Path]) -> list[Entry]:
    """The scenes of all sources in order of name, or the built-in ones if there is no source.

    Files are pooled, so that colour and depth may come in separate folders or archives.
    """
    if not sources:
        return sorted(builtin.LAYOUT.find([]), key=lambda entry: entry.scene)
    listings = [(source, list_files(source)) for source in sources]
    files = [file for _, listing in listings for file in listing]
    entries = [entry for layout in _ON_DISK for entry in layout.find(files)]
    used = {file for entry in entries for file in entry.files}
    for source, listing in listings:
        if used.isdisjoint(listing):
            raise UwgenError(_unrecognised(source, listing))
    if all(entry.problem for entry in entries):
        raise UwgenError(f"No scene has both colour and depth. For one, {entries[0].problem}")
    return sorted(entries, key=lambda entry: entry.scene)


def load_scene(entry: Entry, blobs: list[Blob], size: Size) -> Scene:
    return frame(entry.decode(blobs, size), size, entry.files[-1] if blobs else entry.scene)


def _unrecognised(source: Path, listing: list[File]) -> str:
    zips = [file for file in listing if file.archive is None and file.name.lower().endswith(".zip")]
    return (
        f"{source} holds no scenes that uwgen recognises. It reads NYU Depth v2 (nyu_data.zip, or "
        "its nyu2_train and nyu2_test folders) and Make3D (img-*.jpg with depth_sph_corr-*.mat)."
        + (f" To read {zips[0]}, give that file itself." if zips else "")
    )
