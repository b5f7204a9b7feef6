"""A whole render: claim the output, run every shard, seal."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from uwgen import backends
from uwgen.dataset import group, sealing
from uwgen.dataset.layout import Store
from uwgen.errors import UwgenError
from uwgen.jobs import cluster, output
from uwgen.jobs.plan import Plan
from uwgen.jobs.shard import ShardTask
from uwgen.optics.water import Water
from uwgen.sources import load_scene


@dataclass(frozen=True)
class Report:
    manifest: dict[str, Any]
    rendered: int
    kept: int
    """Samples that an earlier run had finished."""


def render_dataset(
    plan: Plan, store: Store, backend: str, workers: int, advance: Callable[[int], None]
) -> Report:
    """Render what the dataset still lacks, telling `advance` of each batch of samples."""
    rendered = kept = 0
    problems: list[str] = []
    with output.claim(plan, store):
        group.write_metadata(store)
        if workers > 1:
            _compile_once(plan, backend)
        tasks = (ShardTask.of(plan, store, shard, backend) for shard in range(store.shards))
        with cluster.local_client(workers) as client:
            for outcome in cluster.run_tasks(client, workers, tasks):
                rendered, kept = rendered + outcome.rendered, kept + outcome.kept
                problems += outcome.problems
                advance(outcome.rendered + outcome.kept)
        if problems:
            raise UwgenError(
                "These source files could not be used:\n"
                + "".join(f"  {problem}\n" for problem in sorted(set(problems)))
                + f"{rendered + kept:,} of {store.samples:,} samples are saved in {store.root}. "
                "Repair the files, and run the same command again to finish."
            )
        provenance = {**plan.settings, "backend": backend}
        return Report(sealing.seal(store, provenance), rendered, kept)


def _compile_once(plan: Plan, backend: str) -> None:
    """Fill the kernel cache here, so that the workers do not all compile the same code."""
    water = Water(beta=(0, 0, 0), veil=(0, 0, 0), u=0.5, particle_probability=(1, 1, 1))
    backends.load(backend).render(np.zeros((1, 1, 3), np.uint8), np.ones((1, 1), np.float32), water)
    if not plan.entries[0].files:
        load_scene(plan.entries[0], [], (16, 16))
