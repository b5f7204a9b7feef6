"""`uwgen render`."""

import errno
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from uwgen.cli.options import announce_plan, count, recipe_from, scene_options
from uwgen.errors import UwgenError

if TYPE_CHECKING:
    from uwgen.jobs.render import Report

_LOG_SECONDS = 30


@click.command(short_help="Render RGB-D scenes into a Zarr dataset.")
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    metavar="DATASET",
    default="uwgen-dataset",
    show_default=True,
    help="The folder to write, or to resume.",
)
@scene_options
@click.option(
    "--workers",
    type=click.IntRange(min=1),
    metavar="N",
    help="Local workers, capped at what the machine holds.  [default: one per core]",
)
def render(
    sources: tuple[Path, ...], output: Path, backend: str, workers: int | None, **options: Any
) -> None:
    """Render RGB-D scenes into a Zarr dataset of clean, depth, haze and underwater images.

    A SOURCE is a folder or zip of NYU Depth v2 or Make3D. With none, built-in seabed scenes are
    used. Run the same command again to resume or repair a dataset.

    \b
    Example:
      uwgen render nyu_data.zip -o nyu-ib --jerlov IB --variants 2 --workers 64
    """
    started = time.monotonic()
    recipe = recipe_from(**options)

    from uwgen import backends

    backend = backends.resolve(backend)
    plan = announce_plan(sources, recipe)

    from uwgen.jobs.cluster import fit_workers
    from uwgen.jobs.render import render_dataset

    store = plan.store(output.absolute())
    workers, capped = fit_workers(workers, store.width * store.height)
    if capped:
        click.echo(capped, err=True)
    workers = min(workers, store.shards)
    label = f"{count(store.shards, 'shard')} on {count(workers, f'{backend} worker')}"
    try:
        with _progress(label, store.samples) as advance:
            report = render_dataset(plan, store, backend, workers, advance)
    except KeyboardInterrupt:
        click.echo(f"Stopped. Run the same command again to resume {output}.", err=True)
        raise SystemExit(130) from None
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise UwgenError(
            f"The disk of {output} is full. Free some space, and run the same command to resume."
        ) from None
    _summarise(report, output, time.monotonic() - started)


@contextmanager
def _progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """A bar on a terminal, and a line now and then in a batch job's log."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task, logged = bar.add_task(label, total=total), -float(_LOG_SECONDS)

        def advance(samples: int) -> None:
            nonlocal logged
            bar.advance(task, samples)
            if not console.is_terminal and time.monotonic() - logged >= _LOG_SECONDS:
                logged = time.monotonic()
                click.echo(f"{label}: {bar.tasks[0].completed:,.0f} of {total:,} samples", err=True)

        yield advance


def _summarise(report: "Report", output: Path, seconds: float) -> None:
    from uwgen.dataset.layout import PREVIEW
    from uwgen.optics.types import TYPES

    counts = report.manifest["counts"]
    waters = sorted(counts["water"], key=lambda name: TYPES.index(name) if name in TYPES else 0)
    kept = f", {report.kept:,} already there" if report.kept else ""
    lines = {
        "samples": f"{counts['samples']:,} of {count(counts['scenes'], 'scene')} "
        f"({report.rendered:,} rendered in {seconds:.1f} s{kept})",
        "splits": ", ".join(f"{counts['split'].get(s, 0):,} {s}" for s in ("train", "val", "test")),
        "water": ", ".join(f"{name} ({counts['water'][name]:,})" for name in waters),
        "shrunk": f"{count(counts['shrunk'], 'sample')}, to stay visible; see range_scale, or use "
        "--range metric"
        if counts["shrunk"]
        else "none",
        "digest": report.manifest["digest"],
        "preview": output / PREVIEW,
    }
    click.echo(f"Finished {output}")
    for name, value in lines.items():
        click.echo(f"  {name:8} {value}")
