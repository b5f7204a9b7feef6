"""Reading a sealed dataset."""

import json
import operator
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from uwgen.dataset import shards
from uwgen.dataset.layout import ARRAYS, FORMAT_VERSION, MANIFEST, PLAN, TABLE, Store
from uwgen.errors import UwgenError
from uwgen.optics.water import Water

SPLITS = ("train", "val", "test")


class Dataset:
    """A sequence of samples, each a dictionary of arrays. It can be given to a DataLoader as is.

    `clean`, `haze` and `ground_truth` (the full underwater image) are uint8 RGB (y, x, 3). `depth`
    is float32 metres of range (y, x), and `valid` is false for sky and filled holes.
    """

    def __init__(
        self, store: Store, manifest: dict[str, Any], table: pa.Table, arrays: Sequence[str]
    ) -> None:
        self.manifest = manifest
        self.table = table
        """One row for each sample, in this dataset's order."""
        self._store, self._arrays = store, tuple(arrays)
        self._samples = table["sample"].to_numpy()

    def __len__(self) -> int:
        return len(self._samples)

    def __getitem__(self, index: int) -> dict[str, NDArray[Any]]:
        sample = int(self._samples[operator.index(index)])
        values = {array: shards.read(self._store, array, sample) for array in self._arrays}
        if "depth" in values:
            values["depth"] = values["depth"] * np.float32(self._store.scale_factor)
        return values

    def __iter__(self) -> Iterator[dict[str, NDArray[Any]]]:
        return (self[index] for index in range(len(self)))

    def __repr__(self) -> str:
        store = self._store
        return f"<uwgen.Dataset {store.root}: {len(self)} samples of {store.width}x{store.height}>"

    def row(self, index: int) -> dict[str, Any]:
        """A sample's names, parameters and hashes."""
        return self.table.slice(range(len(self))[index], 1).to_pylist()[0]

    def water(self, index: int) -> Water:
        """The water with which `uwgen.render` gives a sample again."""
        return Water.from_row(self.row(index))


def open_dataset(
    path: str | os.PathLike[str], split: str | None = None, arrays: Sequence[str] = tuple(ARRAYS)
) -> Dataset:
    """Open a dataset, or one `split` of it, to read all or some of its `arrays`.

    An unfinished dataset or a missing shard raises `UwgenError` here. Every read is checked against
    its checksum, and raises if it fails.
    """
    if split not in (None, *SPLITS):
        raise UwgenError(f"There is no split {split!r}. Use one of: {', '.join(SPLITS)}.")
    if not set(arrays) <= set(ARRAYS):
        raise UwgenError(f"arrays is {arrays!r}. Give a list from: {', '.join(ARRAYS)}.")
    store, manifest = _read_manifest(Path(path).absolute())
    for array in arrays:
        for shard in range(store.shards):
            file = store.shard_path(array, shard)
            if not file.exists() or not file.stat().st_size:
                raise shards.damaged(file, "is missing or empty")
    table = _read_table(store)
    if split:
        table = table.filter(pa.array(table["split"].to_numpy() == split))
    return Dataset(store, manifest, table, arrays)


def _read_manifest(root: Path) -> tuple[Store, dict[str, Any]]:
    path = root / MANIFEST
    if not path.is_file():
        if (root / PLAN).is_file():
            raise UwgenError(f"{root} is unfinished. Run the same render command again.")
        raise UwgenError(f"{root} has no {MANIFEST}. Give the folder that `uwgen render` wrote.")
    try:
        manifest = json.loads(path.read_bytes())
        newer = manifest["format_version"] > FORMAT_VERSION
        if not newer:
            shape = {
                key: manifest[key] for key in ("width", "height", "shard_size", "scale_factor")
            }
            return Store(root, manifest["counts"]["samples"], **shape), manifest
    except (ValueError, KeyError, TypeError):
        raise shards.damaged(path, "is not a uwgen manifest") from None
    raise UwgenError(f"{root} is in a format newer than version {FORMAT_VERSION}. Upgrade uwgen.")


def _read_table(store: Store) -> pa.Table:
    path = store.root / TABLE
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            table = file.read()
    except (OSError, pa.ArrowException):
        raise shards.damaged(path, "is missing or damaged") from None
    if len(table) != store.samples:
        raise shards.damaged(path, f"has {len(table)} rows for {store.samples} samples")
    return table
