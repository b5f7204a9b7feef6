"""The plan of a render: which scenes, in which shards, with which settings."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from uwgen import limits
from uwgen.backends import RENDERER_VERSION
from uwgen.dataset.layout import FORMAT_VERSION, Store
from uwgen.errors import UwgenError
from uwgen.optics import spectra
from uwgen.recipe import Recipe
from uwgen.sheet import spread
from uwgen.sources import LAYOUTS, find_scenes
from uwgen.sources.scene import Entry, Size

_SHARD_PIXELS = 16 * 640 * 480
_MOST_IN_A_SHARD = 512


@dataclass(frozen=True)
class Plan:
    recipe: Recipe
    entries: list[Entry]
    size: Size

    @classmethod
    def make(cls, sources: Sequence[Path], recipe: Recipe) -> "Plan":
        entries = find_scenes(sources)
        commonest = Counter(entry.source for entry in entries).most_common(1)[0][0]
        size = recipe.size or LAYOUTS[commonest].usual_size
        entries = [entries[n] for n in spread(len(entries), recipe.limit or len(entries))]
        if len(entries) * recipe.variants > limits.MAX_SAMPLES:
            raise UwgenError(
                f"{len(entries):,} scenes in {recipe.variants:,} variants are past the limit of "
                f"{limits.MAX_SAMPLES:,} samples. Lower --variants, or set --limit."
            )
        return cls(recipe, entries, size)

    @property
    def samples(self) -> int:
        return len(self.entries) * self.recipe.variants

    @property
    def sources(self) -> dict[str, int]:
        """The number of scenes from each source."""
        return dict(Counter(entry.source for entry in self.entries))

    @property
    def shard_size(self) -> int:
        """Shards hold whole scenes, each decoded once, unless one scene would fill four shards."""
        size = min(max(_SHARD_PIXELS // (self.size[0] * self.size[1]), 1), _MOST_IN_A_SHARD)
        variants = self.recipe.variants
        return min(max(size // variants, 1) * variants, max(4 * size, 16), self.samples)

    def store(self, root: Path) -> Store:
        return Store(root, self.samples, *self.size, self.shard_size, self.recipe.scale_factor)

    @cached_property
    def settings(self) -> dict[str, Any]:
        """All that decides the dataset but the source files' contents, as JSON. It has no paths."""
        types = self.recipe.waters if self.recipe.water.needs_type else ()
        resolved = self.recipe.model_copy(update={"size": self.size, "jerlov": types or None})
        names = json.dumps([[entry.scene, entry.split] for entry in self.entries])
        return {
            "format_version": FORMAT_VERSION,
            "renderer_version": RENDERER_VERSION,
            "recipe": resolved.model_dump(mode="json"),
            "shard_size": self.shard_size,
            "scenes": self.sources,
            "scene_names_sha256": hashlib.sha256(names.encode()).hexdigest(),
            "water_tables": {name: spectra.tables(name) for name in types},
        }

    @cached_property
    def id(self) -> str:
        return hashlib.sha256(json.dumps(self.settings, sort_keys=True).encode()).hexdigest()
