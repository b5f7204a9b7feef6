"""Running a job from a command: its options, its progress and its summary."""

import errno
import signal
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from uwgen.cli.cluster_options import Where, cluster_options
from uwgen.cli.options import LOCATION, F, count
from uwgen.errors import UwgenError
from uwgen.locations import Location

if TYPE_CHECKING:
    from uwgen.dataset.layout import Store
    from uwgen.jobs.clusters.pool import Cluster
    from uwgen.jobs.job import Job
    from uwgen.jobs.run import Report

_LOG_SECONDS = 30


def dataset_option(default: str) -> Callable[[F], F]:
    return click.option(
        "-o",
        "--output",
        type=LOCATION,
        metavar="DATASET",
        default=default,
        show_default=True,
        help="The folder or URL to write, or to resume.",
    )


def job_options(command: F) -> F:
    return click.option(
        "--skip-bad", is_flag=True, help="Leave out corrupt and unpaired files, and record them."
    )(cluster_options(command))


def choose_backend(name: str, where: Where) -> tuple[str, str]:
    """The back end and a note. This machine says nothing of a cluster's GPUs."""
    from uwgen import backends

    return backends.choose(name) if where.is_local else (name, f"{name}, on each worker")


def cluster_for(stores: Sequence["Store"], where: Where, extra_bytes: int = 0) -> "Cluster":
    pixels = max((store.width * store.height for store in stores), default=0)
    return where.cluster(sum(store.shards for store in stores), pixels, extra_bytes)


def run(job: "Job", output: Location, where: Where, skip_bad: bool) -> "Report":
    from uwgen.jobs.run import listed, run_job

    root = output.absolute()
    stores = job.stores(root)
    cluster = cluster_for(stores, where, job.worker_bytes)
    label = f"{count(sum(store.shards for store in stores), 'shard')} on {cluster.title}"
    with _resumable(output), progress(label, sum(store.samples for store in stores)) as advance:
        report = run_job(job, root, cluster, advance, skip_bad)
    if report.skipped:
        click.echo(listed(report.skipped, output), err=True, nl=False)
    return report


@contextmanager
def _resumable(output: Location) -> Iterator[None]:
    """A batch system's SIGTERM counts as Ctrl-C, so that the workers' jobs are cancelled too."""
    handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        click.echo(f"Stopped. Run the same command again to resume {output}.", err=True)
        raise SystemExit(130) from None
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise UwgenError(
            f"The disk of {output} is full. Free some space, and run the same command to resume."
        ) from None
    finally:
        signal.signal(signal.SIGTERM, handler)


def splits(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{counts.get(split, 0):,} {split}" for split in ("train", "val", "test"))


def summarise(report: "Report", output: Location, lines: Mapping[str, str]) -> None:
    from uwgen.dataset.layout import MANIFEST, PREVIEW

    skipped = f"{count(len(report.skipped), 'scene')}, named in {MANIFEST}"
    click.echo(f"Finished {output}")
    for name, value in {
        **lines,
        "splits": splits(report.manifest["counts"]["split"]),
        **({"skipped": skipped} if report.skipped else {}),
        "digest": report.manifest["digest"],
        "preview": output / PREVIEW,
    }.items():
        click.echo(f"  {name:8} {value}")


def effort(report: "Report", verb: str, started: float) -> str:
    kept = f", {report.kept:,} already there" if report.kept else ""
    return f"({report.made:,} {verb} in {time.monotonic() - started:.1f} s{kept})"


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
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
