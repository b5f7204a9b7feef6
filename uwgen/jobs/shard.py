"""One task: make one whole shard right. Running it twice, even at once, does no harm."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import cv2

from uwgen import backends
from uwgen.dataset import receipts, shards
from uwgen.dataset.layout import Store
from uwgen.errors import UwgenError
from uwgen.jobs.job import Outcome, Task
from uwgen.jobs.samples import Variant, Variants
from uwgen.recipe import Recipe
from uwgen.sources import load_scene
from uwgen.sources.scene import Blob, Entry

_Key = tuple[str, int]
"""A scene and a variant."""


class BadFilesError(Exception):
    """Holds the reason for each scene."""


def write_shard(
    store: Store,
    shard: int,
    job_id: str,
    wanted: Iterable[Mapping[str, Any]],
    samples: Iterable[receipts.Sample],
) -> Outcome:
    """Write `samples`, unless the shard is whole and its rows already say what is `wanted`."""
    cv2.setNumThreads(1)
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    count, rows = len(store.samples_of(shard)), receipts.finished_rows(store, shard, job_id)
    try:
        if rows and all(a and b and a.items() <= b.items() for a, b in zip_longest(wanted, rows)):
            return Outcome(kept=count)
    except UwgenError:  # a source file has gone bad since; `samples` names it
        pass
    try:
        receipts.write_shard(store, shard, job_id, samples)
    except BadFilesError as error:
        return Outcome(problems=error.args[0])
    return Outcome(made=count)


@dataclass(frozen=True)
class ShardTask(Task):
    store: Store
    shard: int
    job_id: str
    recipe: Recipe
    backend: str
    scenes: tuple[tuple[Entry, range], ...]
    """Each scene, and those of its variants that are in this shard."""
    donors: tuple[int, ...] = ()
    """Shards that held some of these samples before a gap was closed."""

    @property
    def entries(self) -> list[Entry]:
        return [entry for entry, _ in self.scenes]

    def run(self) -> Outcome:
        copied: dict[_Key, receipts.Sample] = {}
        wanted = (row for scene in self.scenes for row in _wanted(*scene))
        outcome = write_shard(self.store, self.shard, self.job_id, wanted, self._samples(copied))
        return Outcome(outcome.made - len(copied), len(copied)) if outcome.made else outcome

    def _samples(self, copied: dict[_Key, receipts.Sample]) -> Iterator[receipts.Sample]:
        copied.update(self._copies())
        rendered = self._rendered(copied)
        for entry, numbers in self.scenes:
            for number in numbers:
                yield copied.get((entry.scene, number)) or next(rendered)

    def _copies(self) -> Iterator[tuple[_Key, receipts.Sample]]:
        """Samples that need only be moved. One that another task has overwritten is rendered."""
        wanted: dict[_Key, dict[str, Any]] = {}
        for entry, numbers in self.scenes if self.donors else ():
            try:
                wanted |= {(entry.scene, row["variant"]): row for row in _wanted(entry, numbers)}
            except UwgenError:
                continue
        for donor in self.donors:
            for row in receipts.rows_of(self.store, donor, self.job_id):
                key = row["scene"], row["variant"]
                if key in wanted and wanted[key].items() <= row.items():
                    try:
                        yield key, (row, receipts.chunks_of(self.store, row))
                    except UwgenError:
                        continue

    def _rendered(self, copied: Mapping[_Key, object]) -> Iterator[receipts.Sample]:
        pixels: dict[str, Any] = {}
        chunks: dict[str, shards.Chunk] = {}
        backend = backends.load(backends.for_worker(self.backend))
        for variant, (haze, truth) in backend.stream(self._variants(copied)):
            before, scene = pixels, variant.scene
            pixels = {"clean": scene.clean, "valid": scene.valid, "depth": variant.depth}
            pixels |= {"haze": haze, "ground_truth": truth}
            chunks = {  # what a scene's variants share is compressed once
                name: chunks[name] if image is before.get(name) else shards.encode(name, image)
                for name, image in pixels.items()
            }
            yield variant.row, chunks

    def _variants(self, copied: Mapping[_Key, object]) -> Iterator[tuple[Variant, backends.Work]]:
        problems = {}
        for entry, numbers in self.scenes:
            if not (lacking := [n for n in numbers if (entry.scene, n) not in copied]):
                continue
            try:
                blobs = entry.read()
                scene = load_scene(entry, blobs, (self.store.width, self.store.height))
            except UwgenError as error:
                problems[entry.scene] = str(error)
            if problems:  # go on reading, to name every bad file in one run
                continue
            hashes = _source_hashes(entry, blobs)
            for variant, work in map(Variants(entry, scene, self.recipe).draw, lacking):
                variant.row.update(hashes)
                yield variant, work
        if problems:
            raise BadFilesError(problems)


def _wanted(entry: Entry, numbers: range) -> list[dict[str, Any]]:
    """What the rows of these variants say, if they were made from the files as they are now."""
    row = {"scene": entry.scene, "split": entry.split, **_source_hashes(entry, entry.read())}
    return [{**row, "variant": number} for number in numbers]


def _source_hashes(entry: Entry, blobs: list[Blob]) -> dict[str, Any]:
    """The second covers all that decides depth. Built-in scenes have no files."""
    depth = b"".join([*(blob.data for blob in blobs[1:]), entry.stamp.encode()])
    return {
        "source_colour_sha256": blobs[0].sha256() if blobs else None,
        "source_depth_sha256": hashlib.sha256(depth).hexdigest() if depth else None,
    }
