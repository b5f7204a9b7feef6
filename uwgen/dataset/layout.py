"""Where everything in a dataset is, and the shapes of its arrays."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

FORMAT_VERSION = 1

MANIFEST = "manifest.json"
TABLE = "samples.parquet"
PREVIEW = "preview.jpg"
GROUP = "data.zarr"
PLAN = "plan.json"
RECEIPTS = "receipts"


class ArrayKind(NamedTuple):
    dtype: str
    colour: bool


ARRAYS = {
    "clean": ArrayKind("uint8", colour=True),
    "depth": ArrayKind("uint16", colour=False),
    "valid": ArrayKind("bool", colour=False),
    "haze": ArrayKind("uint8", colour=True),
    "ground_truth": ArrayKind("uint8", colour=True),
}


@dataclass(frozen=True)
class Store:
    """A dataset's place and shape."""

    root: Path
    samples: int
    width: int
    height: int
    shard_size: int
    scale_factor: float
    """Metres per stored unit of depth."""

    @property
    def shards(self) -> int:
        return -(-self.samples // self.shard_size)

    def samples_of(self, shard: int) -> range:
        return range(shard * self.shard_size, min((shard + 1) * self.shard_size, self.samples))

    def shape(self, array: str) -> tuple[int, ...]:
        """Of one sample."""
        return (self.height, self.width, 3) if ARRAYS[array].colour else (self.height, self.width)

    def shard_path(self, array: str, shard: int) -> Path:
        return self.root / GROUP / array / (f"c.{shard}" + ".0" * len(self.shape(array)))

    def receipt_path(self, shard: int) -> Path:
        return self.root / RECEIPTS / f"{shard}.parquet"
