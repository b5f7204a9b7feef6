"""`uwgen export`."""

import os
from pathlib import Path

import click

from uwgen.cli.options import FOLDER, LOCATION, count


@click.command(short_help="Write a dataset as PNG folders or tar shards.")
@click.argument("dataset", type=LOCATION)
@click.option(
    "-o",
    "--output",
    type=FOLDER,
    metavar="DIR",
    required=True,
    help="A new or empty folder.",
)
@click.option(
    "--format",
    "name",
    type=click.Choice(["folders", "ab", "pix2pix", "webdataset"], case_sensitive=False),
    default="folders",
    show_default=True,
    help="ab is trainA (underwater) and trainB (clean); pix2pix has the two side by side.",
)
@click.option(
    "--split",
    type=click.Choice(["train", "val", "test"], case_sensitive=False),
    help="Only this split.  [default: all]",
)
@click.option("--arrays", metavar="NAMES", help="Such as clean,ground_truth.  [default: all]")
@click.option(
    "--workers",
    type=click.IntRange(1, 10_000),
    metavar="N",
    help="Images to encode at once, capped at the cores.  [default: one per core]",
)
def export(
    dataset: Path,
    output: Path,
    name: str,
    split: str | None,
    arrays: str | None,
    workers: int | None,
) -> None:
    """Write a dataset in a layout that other tools read, with its table as samples.csv.

    \b
    Example:
      uwgen export uwgen-dataset -o pairs --format ab
    """
    from uwgen.cli.running import progress
    from uwgen.export import run

    chosen = arrays.lower().replace(",", " ").split() if arrays else None
    items = run.choose_items(dataset, name, split, chosen)
    cores = os.cpu_count() or 1
    with progress("Exporting", len(items)) as advance:
        written = run.export(items, output, name, min(workers or cores, cores), advance)
    left = f" {len(items) - written:,} with no pair were left out." if written < len(items) else ""
    click.echo(f"Wrote {count(written, 'sample')} to {output}.{left}")
