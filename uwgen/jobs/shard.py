"""One task: make one whole shard right. Running it twice, even at once, does no harm."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import cv2

from uwgen import backends
from uwgen.dataset import receipts, shards
from uwgen.dataset.layout import Store
from uwgen.errors import UwgenError
from uwgen.jobs.plan import Plan
from uwgen.jobs.samples import Variant, Variants
from uwgen.recipe import Recipe
from uwgen.sources import load_scene
from uwgen.sources.scene import Blob, Entry

_SOURCE_HASHES = ("source_colour_sha256", "source_depth_sha256")


class Outcome(NamedTuple):
    rendered: int = 0
    kept: int = 0
    problems: tuple[str, ...] = ()
    """The source files that kept this shard from being written."""


class _BadFilesError(Exception):
    pass


@dataclass(frozen=True)
class ShardTask:
    store: Store
    shard: int
    plan_id: str
    recipe: Recipe
    backend: str
    scenes: tuple[tuple[Entry, range], ...]
    """Each scene, and those of its variants that are in this shard."""

    @classmethod
    def of(cls, plan: Plan, store: Store, shard: int, backend: str) -> "ShardTask":
        samples, each = store.samples_of(shard), plan.recipe.variants
        scenes = tuple(
            (
                plan.entries[n],
                range(max(samples.start - n * each, 0), min(samples.stop - n * each, each)),
            )
            for n in range(samples[0] // each, samples[-1] // each + 1)
        )
        return cls(store, shard, plan.id, plan.recipe, backend, scenes)

    def run(self) -> Outcome:
        cv2.setNumThreads(1)
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
        count = len(self.store.samples_of(self.shard))
        if self._is_finished():
            return Outcome(kept=count)
        try:
            receipts.write_shard(self.store, self.shard, self.plan_id, self._samples())
        except _BadFilesError as error:
            return Outcome(problems=error.args)
        return Outcome(rendered=count)

    def _is_finished(self) -> bool:
        """Whether the shard is whole, and made from the source files as they are now."""
        rows = receipts.finished_rows(self.store, self.shard, self.plan_id)
        if rows is None:
            return False
        by_scene = {row["scene"]: row for row in rows}
        try:
            return all(
                _source_hashes(entry.read()).items() <= by_scene.get(entry.scene, {}).items()
                for entry, _ in self.scenes
            )
        except UwgenError:
            return False

    def _samples(self) -> Iterator[receipts.Sample]:
        pixels: dict[str, Any] = {}
        chunks: dict[str, shards.Chunk] = {}
        for variant, (haze, truth) in backends.load(self.backend).stream(self._variants()):
            before, scene = pixels, variant.scene
            pixels = {"clean": scene.clean, "valid": scene.valid, "depth": variant.depth}
            pixels |= {"haze": haze, "ground_truth": truth}
            chunks = {  # what a scene's variants share is compressed once
                name: chunks[name] if image is before.get(name) else shards.encode(name, image)
                for name, image in pixels.items()
            }
            yield variant.row, chunks

    def _variants(self) -> Iterator[tuple[Variant, backends.Work]]:
        problems = []
        for entry, numbers in self.scenes:
            try:
                blobs = entry.read()
                scene = load_scene(entry, blobs, (self.store.width, self.store.height))
            except UwgenError as error:
                problems.append(str(error))
            if problems:  # go on reading, to name every bad file in one run
                continue
            hashes = _source_hashes(blobs)
            for variant, work in map(Variants(entry, scene, self.recipe).draw, numbers):
                variant.row.update(hashes)
                yield variant, work
        if problems:
            raise _BadFilesError(*problems)


def _source_hashes(blobs: list[Blob]) -> dict[str, Any]:
    """Built-in scenes have no files."""
    return dict(zip(_SOURCE_HASHES, (blob.sha256() for blob in blobs), strict=False))
