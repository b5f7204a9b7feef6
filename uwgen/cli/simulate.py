"""`uwgen simulate`."""

from pathlib import Path

import click

from uwgen.cli.net_options import announce_files, picture_options
from uwgen.cli.parameters import PATH, choice


@click.command(short_help="Put photographs that have no depth under water, with a simulator.")
@picture_options
@click.option("--model", type=PATH, metavar="RUN", required=True, help="A run of train-sim.")
@click.option(
    "--jerlov",
    metavar="TYPES",
    multiple=True,
    help="Water types to draw among, such as IB or IB,3C.  [default: those it was trained in]",
)
@click.option("--seed", type=int, default=0, metavar="N", help="Decides every draw.  [default: 0]")
@click.option(
    "--save",
    type=choice("depth", "haze", "residual", "water"),
    multiple=True,
    help="Also write this beside each image. It may be repeated.",
)
def simulate(
    images: tuple[Path, ...],
    output: Path,
    overwrite: bool,
    device: str,
    model: Path,
    jerlov: tuple[str, ...],
    seed: int,
    save: tuple[str, ...],
) -> None:
    """Put IMAGES, which are files or folders, under water with a trained simulator.

    Each result has its input's name, size and format.

    \b
    Example:
      uwgen simulate photos/ --model sim --jerlov IB -o underwater --save depth
    """
    from uwgen.nets.sim import load_simulator
    from uwgen.nets.sim.photographs import EXTRAS, Diver
    from uwgen.restorers import files

    items, others = files.find(images, output, videos=False)
    files.check_targets(items, output, overwrite, [EXTRAS[name] for name in save])
    diver = Diver(load_simulator(model, device), jerlov, seed, save)
    if diver.untrained:
        click.echo(
            f"{model} never saw {', '.join(diver.untrained)}, so expect less of it.", err=True
        )
    files.for_each(items, lambda i: files.save(i, output, *diver(i.read(), i.name.as_posix())))
    announce_files(output, len(items), others)
