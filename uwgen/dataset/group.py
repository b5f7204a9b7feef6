"""The Zarr metadata that describes the shards."""

import warnings

import zarr
from zarr.codecs import BloscCodec, Crc32cCodec
from zarr.core.buffer import Buffer
from zarr.storage import MemoryStore

from uwgen.dataset import durable, shards
from uwgen.dataset.layout import ARRAYS, GROUP, Store

_ATTRIBUTES = {
    "clean": {"long_name": "the scene without water, sRGB"},
    "depth": {"long_name": "range along each pixel's ray", "units": "m"},
    "valid": {"long_name": "false for sky and for filled holes"},
    "haze": {"long_name": "the scene with attenuation and veiling light only, sRGB"},
    "ground_truth": {"long_name": "the full underwater image, sRGB"},
}


def write_metadata(store: Store) -> None:
    """Create the group and its arrays. Shards that are already there are kept."""
    documents: dict[str, Buffer] = {}
    memory = MemoryStore(documents)
    group = zarr.create_group(memory, zarr_format=3)
    for name, kind in ARRAYS.items():
        shape = store.shape(name)
        compressor: dict[str, str | int] = {
            "cname": shards.COMPRESSOR,
            "clevel": shards.LEVEL,
            "shuffle": "bitshuffle" if kind.colour else "shuffle",
            "blocksize": shards.BLOCK_BYTES,
        }
        scale = {"scale_factor": store.scale_factor} if name == "depth" else {}
        group.create_array(
            name,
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
        path, data = store.root / GROUP / key, document.to_bytes()
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists() or path.read_bytes() != data:
            durable.write(path, data)
