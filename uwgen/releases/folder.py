"""Writing a release's folder, and reading it back with its checksums checked."""

import json
import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from uwgen import limits, locations
from uwgen.dataset import durable, manifests, shards
from uwgen.dataset.layout import GROUP, KINDS, MANIFEST, SUMS, TABLE, Store
from uwgen.dataset.reader import check_shards
from uwgen.errors import UwgenError
from uwgen.locations import Location
from uwgen.releases.card import card
from uwgen.sheet import encode

CARD = "README.md"

_ESTIMATED = "estimated"
_CARRIED = ("depth", "valid")
_OF_ONE_COPY = ("backend", "files", "release")
_SUM = re.compile(r"^([0-9a-f]{64}) [ *](\S+)", re.MULTILINE)


def carried(row: Mapping[str, Any]) -> dict[str, str]:
    """The file for each array that a release must hold: a network's last bits vary by machine."""
    arrays = _CARRIED if row.get("depth_origin") == "estimated" else ()
    return {array: f"{_ESTIMATED}/{row[f'{array}_sha256']}.png" for array in arrays}


def decode_carried(array: str, data: bytes) -> NDArray[Any]:
    image = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    return np.asarray(image, KINDS[array].dtype)


def write_release(dataset: Location, folder: Path) -> dict[str, Any]:
    """Return its manifest."""
    stores, manifest = manifests.read_dataset(dataset)
    check_shards(dataset, stores.values(), KINDS)
    manifest = {key: value for key, value in manifest.items() if key not in _OF_ONE_COPY}
    manifest["skipped"] = dict.fromkeys(manifest["skipped"], "unusable")  # a reason may hold a path
    with durable.new_folder(folder) as root:
        manifests.check_digest(dataset, stores, manifest)
        names = sorted(_fill(root, dataset, stores, manifest))
        lines = (f"{manifests.describe(root / name)['sha256']}  {name}\n" for name in names)
        (root / SUMS).write_bytes("".join(lines).encode())
    return manifest


def _fill(
    folder: Path, dataset: Location, stores: Mapping[str, Store], manifest: Mapping[str, Any]
) -> set[str]:
    with locations.open_file(dataset / TABLE) as table, (folder / TABLE).open("wb") as copy:
        shutil.copyfileobj(table, copy, 2**23)
    names, origins = {MANIFEST, TABLE, CARD}, set[str]()
    columns = ["sample", "depth_origin", *(f"{array}_sha256" for array in _CARRIED)]
    for row in manifests.rows(folder, columns) if "" in stores else ():
        origins.add(row["depth_origin"])
        for array, name in carried(row).items():
            if name not in names:
                (folder / _ESTIMATED).mkdir(exist_ok=True)
                (folder / name).write_bytes(_png(stores[""], array, row))
                names.add(name)
    (folder / MANIFEST).write_bytes(json.dumps(manifest, indent=2).encode() + b"\n")
    (folder / CARD).write_bytes(card(manifest, origins).encode())
    (folder / ".gitattributes").write_bytes(b"* -text\n")  # other line ends would fail the sums
    return names


def _png(store: Store, array: str, row: Mapping[str, Any]) -> bytes:
    pixels = shards.read(store, array, row["sample"])
    if shards.encode(array, pixels).sha256 != row[f"{array}_sha256"]:
        raise shards.damaged(store.root, f"has changed at sample {row['sample']}")
    image = pixels.astype(np.uint8) if pixels.dtype == bool else pixels
    return encode(image, ".png", cv2.IMWRITE_PNG_COMPRESSION, 6)


class Release:
    """A release whose table gives its digest."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        if not (folder / SUMS).is_file():
            hint = "Run `uwgen release` on it first" if (folder / GROUP).is_dir() else None
            raise UwgenError(
                f"{folder} is not a release: it has no {SUMS}. "
                f"{hint or 'Give the folder that `uwgen release` wrote'}."
            )
        listed = (folder / SUMS).read_text("ascii", "replace")
        self._sums = {name: value for value, name in _SUM.findall(listed)}
        self.checked(MANIFEST)
        self.checked(TABLE)
        try:
            self.stores, self.manifest = manifests.read_manifest(folder)
            manifests.check_digest(folder, self.stores, self.manifest)
        except shards.DamagedError as error:
            raise UwgenError(f"{error.fault} Fetch the release again.") from None
        for store in self.stores.values():
            limits.check_size(store.width, store.height, f"The size in {folder / MANIFEST}")

    def checked(self, name: str) -> Path:
        path = self.folder / name
        if not path.is_file() or manifests.describe(path)["sha256"] != self._sums.get(name):
            raise UwgenError(
                f"{path} is missing, or is not the file that {SUMS} lists. Fetch the release again."
            )
        return path
