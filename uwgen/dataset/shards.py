"""Shard files, in Zarr v3's `sharding_indexed` format, with one sample in each chunk.

Zarr's own writer holds a whole shard in memory and cannot reuse a compressed chunk, and its reader
returns zeros for a chunk that is missing. So shards are streamed and checked here, and Zarr writes
only the metadata.
"""

import hashlib
import os
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import google_crc32c
import numpy as np
from numcodecs import blosc
from numpy.typing import NDArray

from uwgen.dataset.layout import KINDS, Store
from uwgen.errors import UwgenError

COMPRESSOR, LEVEL, BLOCK_BYTES = "zstd", 1, 1 << 17

_ABSENT = 2**64 - 1
_CHECKSUM_BYTES = 4

blosc.use_threads = False


def damaged(path: Path, cause: str) -> UwgenError:
    return UwgenError(f"{path} {cause}. Run the same render or ingest command again to repair it.")


class Chunk(NamedTuple):
    """One sample of one array."""

    compressed: bytes
    sha256: str
    """Of the pixels, not of their compressed form."""


def encode(array: str, pixels: NDArray[Any]) -> Chunk:
    shuffle = blosc.BITSHUFFLE if KINDS[array].colour else blosc.SHUFFLE
    flat = np.ascontiguousarray(pixels, pixels.dtype.newbyteorder("<")).reshape(-1)
    compressed = blosc.compress(flat, COMPRESSOR.encode(), LEVEL, shuffle, BLOCK_BYTES)
    return Chunk(compressed, hashlib.sha256(flat.data).hexdigest())


def _checksum(data: bytes) -> bytes:
    return int(google_crc32c.value(data)).to_bytes(_CHECKSUM_BYTES, "little")


class ShardWriter:
    """Appends chunks to an open file, and then their index."""

    def __init__(self, file: BinaryIO, slots: int) -> None:
        self._file = file
        self._index = np.full((slots, 2), _ABSENT, "<u8")
        self._checksums: list[bytes] = []

    def append(self, chunk: Chunk) -> None:
        length = len(chunk.compressed) + _CHECKSUM_BYTES
        self._index[len(self._checksums)] = self._file.tell(), length
        self._checksums.append(self._write(chunk.compressed))

    def finish(self) -> str:
        """Write the index, and return a short hash of the chunks' checksums."""
        self._write(self._index.tobytes())
        return _fingerprint(self._checksums)

    def _write(self, data: bytes) -> bytes:
        checksum = _checksum(data)
        self._file.writelines([data, checksum])
        return checksum


def read(store: Store, array: str, sample: int) -> NDArray[Any]:
    """One sample of one array. It raises on any damage, and never returns a blank."""
    return _read(store, array, sample)[1]


def read_chunk(store: Store, array: str, sample: int) -> Chunk:
    compressed, pixels = _read(store, array, sample)
    return Chunk(compressed, hashlib.sha256(pixels.data).hexdigest())


def _read(store: Store, array: str, sample: int) -> tuple[bytes, NDArray[Any]]:
    shard, slot = divmod(sample, store.shard_size)
    pixels = np.empty(store.shape(array), np.dtype(KINDS[array].dtype).newbyteorder("<"))
    with _ShardReader(store, array, shard) as reader:
        compressed = reader.chunk(slot)
        if int.from_bytes(compressed[4:8], "little") != pixels.nbytes:  # Blosc's header
            raise damaged(reader.path, "holds images of another size")
    blosc.decompress(compressed, pixels)
    return compressed, pixels


def fingerprint(store: Store, array: str, shard: int) -> str:
    """What `ShardWriter.finish` returned for the file as it is now. It raises on any damage."""
    with _ShardReader(store, array, shard) as reader:
        slots = range(len(store.samples_of(shard)))
        return _fingerprint([_checksum(reader.chunk(slot)) for slot in slots])


def _fingerprint(checksums: list[bytes]) -> str:
    return hashlib.sha256(b"".join(checksums)).hexdigest()[:16]


class _ShardReader:
    def __init__(self, store: Store, array: str, shard: int) -> None:
        self.path, self._slots = store.shard_path(array, shard), store.shard_size
        self._first = shard * store.shard_size

    def __enter__(self) -> "_ShardReader":
        try:
            self._file = self.path.open("rb", buffering=0)
        except FileNotFoundError:
            raise damaged(self.path, "is missing") from None
        self._index: NDArray[np.uint64] | None = None
        return self

    def __exit__(self, *error: object) -> None:
        self._file.close()

    def chunk(self, slot: int) -> bytes:
        if self._index is None:
            length = 16 * self._slots + _CHECKSUM_BYTES
            start = self._file.seek(0, os.SEEK_END) - length
            self._index = np.frombuffer(self._checked(start, length, "its index"), "<u8")
        start, length = self._index[2 * slot : 2 * slot + 2].tolist()
        return self._checked(start, length, f"sample {self._first + slot}")

    def _checked(self, start: int, length: int, what: str) -> bytes:
        if not 0 <= start < _ABSENT:
            raise damaged(self.path, f"lacks {what}")
        self._file.seek(start)
        data = self._file.read(length - _CHECKSUM_BYTES)
        if self._file.read(_CHECKSUM_BYTES) != _checksum(data):
            raise damaged(self.path, f"is damaged: {what} fails its checksum")
        return data
