"""The options that say where a job runs, which mean the same in every command."""

from typing import TYPE_CHECKING, Any

import click

from uwgen.cli.options import F
from uwgen.errors import UwgenError

if TYPE_CHECKING:
    from uwgen.jobs.clusters.pool import Cluster

_SLURM = {
    "queue": ("NAME", "Slurm: the partition."),
    "account": ("NAME", "Slurm: the account to charge."),
    "memory": ("SIZE", "Slurm: memory for each worker, such as 4GB."),
    "walltime": ("TIME", "Slurm: each worker's time limit; it is replaced when that ends."),
    "gpus": ("N", "Slurm: GPUs for each worker, such as 1 or h100:1."),
}

_OPTIONS = (
    click.option(
        "--workers",
        type=click.IntRange(1, 10_000),
        metavar="N",
        help="Workers to start; local ones are capped to fit the machine.  [default: one per core]",
    ),
    click.option("--scheduler", metavar="ADDRESS|FILE", help="Join a running Dask cluster."),
    click.option(
        "--cluster",
        type=click.Choice(["local", "slurm"], case_sensitive=False),
        help="Where to start workers.  [default: local]",
    ),
    *(click.option(f"--{name}", metavar=meta, help=text) for name, (meta, text) in _SLURM.items()),
    click.option(
        "--wait",
        type=click.FloatRange(min=0),
        default=60,
        metavar="SECONDS",
        help="Stop, resumably, after this long with no worker running or queued.  [default: 60]",
    ),
)

_NAMES = ("workers", "scheduler", "cluster", "wait", *_SLURM)


def cluster_options(command: F) -> F:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


class Where:
    """Takes the cluster's options out of a command's, and checks that they agree."""

    def __init__(self, options: dict[str, Any]) -> None:
        self._given = given = {name: options.pop(name) for name in _NAMES}
        self.is_local = not given["scheduler"] and given["cluster"] != "slurm"
        if given["scheduler"] and given["cluster"]:
            raise UwgenError("--scheduler joins a cluster and --cluster starts one. Give one.")
        if given["cluster"] == "slurm" and not given["workers"]:
            raise UwgenError("--cluster slurm needs the number of jobs to start. Add --workers N.")
        for name in _SLURM:
            if given[name] is not None and given["cluster"] != "slurm":
                raise UwgenError(f"--{name} is for Slurm. Add --cluster slurm, or leave it out.")

    def cluster(self, tasks: int, pixels: int = 0, extra_bytes: int = 0) -> "Cluster":
        """A cluster with no more workers than `tasks`, each on images of this many `pixels`."""
        from uwgen.jobs.clusters import joined, local, slurm

        given, each = self._given, local.worker_bytes(pixels) + extra_bytes
        if given["scheduler"]:
            if given["workers"]:
                click.echo("--workers has no effect: the cluster's own workers are used.", err=True)
            return joined.Joined(given["scheduler"], given["wait"])
        if given["cluster"] == "slurm":
            workers, settings = max(min(given["workers"], tasks), 1), {n: given[n] for n in _SLURM}
            return slurm.Slurm(workers, each, given["wait"], **settings)
        workers, capped = local.fit_workers(given["workers"], each)
        if capped:
            click.echo(capped, err=True)
        return local.Local(max(min(workers, tasks), 1), given["wait"])
