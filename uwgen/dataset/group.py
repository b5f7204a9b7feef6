"""The Zarr metadata that describes the shards."""

import re
import warnings
from collections.abc import Sequence
from pathlib import Path

import zarr
from zarr.codecs import BloscCodec, Crc32cCodec
from zarr.core.buffer import Buffer
from zarr.storage import MemoryStore

from uwgen.dataset import durable, shards
from uwgen.dataset.layout import GROUP, KINDS, MANIFEST, RECEIPTS, Store

_ATTRIBUTES = {
    "clean": {"long_name": "the scene without water, sRGB"},
    "depth": {"long_name": "range along each pixel's ray", "units": "m"},
    "valid": {"long_name": "false for sky and for filled holes"},
    "haze": {"long_name": "the scene with attenuation and veiling light only, sRGB"},
    "ground_truth": {"long_name": "the full underwater image, sRGB"},
    "underwater": {"long_name": "a real underwater photograph, sRGB"},
}
_WRITTEN = re.compile(r"c(\.\d+)+|zarr\.json|(\w+-\d+x\d+-)?\d+\.parquet")


def write_metadata(root: Path, stores: Sequence[Store]) -> None:
    """Create the group and its arrays. Shards that are already there are kept."""
    documents: dict[str, Buffer] = {}
    memory = MemoryStore(documents)
    group = zarr.create_group(memory, zarr_format=3)
    for store, name in [(each, array) for each in stores for array in each.arrays]:
        shape, kind = store.shape(name), KINDS[name]
        compressor: dict[str, str | int] = {
            "cname": shards.COMPRESSOR,
            "clevel": shards.LEVEL,
            "shuffle": "bitshuffle" if kind.colour else "shuffle",
            "blocksize": shards.BLOCK_BYTES,
        }
        scale = {"scale_factor": store.scale_factor} if name == "depth" else {}
        group.create_array(
            store.array_path(name),
            shape=(store.samples, *shape),
            dtype=kind.dtype,
            chunks=(1, *shape),
            shards=(store.shard_size, *shape),
            compressors=[
                BloscCodec.from_dict({"name": "blosc", "configuration": compressor}),
                Crc32cCodec(),
            ],
            chunk_key_encoding={"name": "default", "separator": "."},
            dimension_names=("sample", "y", "x", "channel")[: len(shape) + 1],
            attributes={**_ATTRIBUTES[name], **scale},
        )
    with warnings.catch_warnings(action="ignore"):  # that consolidation is a Zarr v3 extension
        zarr.consolidate_metadata(memory)
    for key, document in documents.items():
        path, data = root / GROUP / key, document.to_bytes()
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists() or path.read_bytes() != data:
            if path.exists():
                durable.remove(root / MANIFEST)  # the dataset is about to differ from it
            durable.write(path, data)


def remove_others(root: Path, stores: Sequence[Store]) -> None:
    """Delete the shards, receipts and arrays that are left over once gaps have been closed."""
    needed = {root / GROUP / "zarr.json"}
    for store in stores:
        needed.update(map(store.receipt_path, range(store.shards)))
        for name in store.arrays:
            needed.update(root / GROUP / at / "zarr.json" for at in (name, store.array_path(name)))
            needed.update(store.shard_path(name, shard) for shard in range(store.shards))
    for path in sorted([*(root / GROUP).rglob("*"), *(root / RECEIPTS).iterdir()], reverse=True):
        if path not in needed and _WRITTEN.fullmatch(path.name):
            path.unlink()
        elif path.is_dir() and not any(path.iterdir()):
            path.rmdir()
