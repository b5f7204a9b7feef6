"""The options that choose scenes and water, which mean the same in every command."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from uwgen import locations
from uwgen.locations import Location
from uwgen.optics.types import TYPES

if TYPE_CHECKING:
    from uwgen.jobs.plan import Plan
    from uwgen.recipe import Recipe

F = TypeVar("F", bound=Callable[..., Any])


def _choice(*names: str) -> click.Choice[str]:
    return click.Choice(names, case_sensitive=False)


class _Location(click.Path):
    """A path, or a URL. From here on, a failure of its store ends the command with one message."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        place = locations.locate(value)
        if ctx and not isinstance(place, Path):
            with locations.reaching(place):
                place.exists()
            ctx.with_resource(locations.reaching(place))
        return place


class _Folder(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if not isinstance(place := locations.locate(value), Path):
            self.fail(f"{place} is a URL. Give a local folder.", param, ctx)
        return place


LOCATION, FOLDER = _Location(), _Folder()

_DEPTH_MODEL = "depth-anything/Depth-Anything-V2-Small-hf"

camera_option = click.option(
    "--camera",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="A camera's spectral response, as CSV or xlsx.  [default: a generic camera]",
)
distances_option = click.option(
    "--distances",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="A table of the distances of HICRD's photographs.  [default: 2 m]",
)
backend_option = click.option(
    "--backend",
    type=_choice("auto", "cpu", "cuda"),
    default="auto",
    show_default=True,
    help="Where the model runs.",
)

_SOURCE_OPTIONS = (
    click.argument("sources", metavar="[SOURCE]...", nargs=-1, type=LOCATION),
    click.option(
        "--format",
        metavar="NAME",
        help="A known layout: tum, sunrgbd, 7scenes, kitti, middlebury, nyu, make3d or hicrd; rgbd "
        "for plain pairs; or inverse, for relative depth in which near is bright.",
    ),
    click.option("--depth-unit", metavar="m|cm|mm|NUMBER", help="Metres per stored unit of depth."),
    click.option(
        "--depth-range",
        metavar="NEAR:FAR",
        help="Place relative, inverse or estimated depth between these metres.",
    ),
    click.option(
        "--fov", type=float, metavar="DEGREES", help="The photographs' horizontal field of view."
    ),
    click.option(
        "--depth-model",
        metavar="[NAME|DIR]",
        is_flag=False,
        flag_value=_DEPTH_MODEL,
        help="Estimate depth with a Hugging Face model; with no name, Depth Anything V2 Small.",
    ),
    click.option(
        "--distance",
        type=float,
        metavar="M",
        help="Metres to the scene, for photographs with no depth: each is a flat wall.",
    ),
    distances_option,
    click.option(
        "--labels/--no-labels",
        default=None,
        help="Carry YOLO, COCO and mask files.  [default: if there are any]",
    ),
)

_OPTIONS = (
    *_SOURCE_OPTIONS,
    click.option(
        "--jerlov",
        metavar="TYPES",
        multiple=True,
        help=f"Water types, such as IB, IB,3C or all: {', '.join(TYPES)}.  [default: I to 5C]",
    ),
    click.option(
        "--water",
        type=click.Path(path_type=Path),
        metavar="FILE",
        help="A Kd spectrum or irradiance profiles (CSV or xlsx), or a water profile (TOML).",
    ),
    camera_option,
    click.option(
        "--recipe",
        metavar="FILE|NAME",
        help="Settings in TOML, or one of nyu, make3d, deep, fog and smoke. Options override it.",
    ),
    click.option("--variants", type=int, metavar="N", help="Waters per scene.  [default: 1]"),
    click.option("--seed", type=int, metavar="N", help="Decides every draw.  [default: 0]"),
    click.option(
        "--size",
        metavar="WxH",
        help="The size of every sample.  [default: the source's usual size]",
    ),
    click.option(
        "--fit",
        type=_choice("crop", "pad"),
        help="crop fills the size; pad keeps the whole frame, in open water.  [default: crop]",
    ),
    click.option(
        "--limit", type=int, metavar="N", help="Use only N scenes, spread evenly over the sources."
    ),
    click.option(
        "--range",
        type=_choice("auto", "metric"),
        help="auto shrinks scenes that the water would erase; metric never does.  [default: auto]",
    ),
    click.option(
        "--model",
        type=_choice("physical", "paper"),
        help="paper takes Eq. 4-5 as printed, on 8-bit codes.  [default: physical]",
    ),
    click.option(
        "--particles/--no-particles", default=None, help="Add drifting specks.  [default: on]"
    ),
    backend_option,
)


def _all_of(options: tuple[Callable[[F], F], ...], command: F) -> F:
    for option in reversed(options):
        command = option(command)
    return command


def scene_options(command: F) -> F:
    return _all_of(_OPTIONS, command)


def source_options(command: F) -> F:
    return _all_of(_SOURCE_OPTIONS, command)


def picture_option(default: str) -> Callable[[F], F]:
    return click.option(
        "-o",
        "--output",
        type=click.Path(path_type=Path),
        metavar="PICTURE",
        default=default,
        show_default=True,
        help="The .jpg or .png to write. Only an earlier preview is ever replaced.",
    )


def recipe_from(
    recipe: str | None = None, particles: bool | None = None, **options: Any
) -> "Recipe":
    from uwgen.optics.measured import water_options
    from uwgen.recipe import load_recipe
    from uwgen.source_settings import SourceSettings

    given = {key: value for key, value in options.items() if value not in (None, ())}
    if source := {key: given.pop(key) for key in SourceSettings.model_fields if key in given}:
        given["source"] = source
    given = water_options(given.pop("water", None), given.pop("camera", None)) | given
    if particles is not None:
        given["particles"] = given.get("particles", {}) | {"enabled": particles}
    return load_recipe(recipe, given)


def announce_plan(sources: tuple[Location, ...], recipe: "Recipe", backend: str) -> "Plan":
    """Find the scenes, and say what was found."""
    from uwgen.jobs.plan import Plan
    from uwgen.sources import TITLES

    plan = Plan.make(sources, recipe, backend)
    found = " and ".join(count(n, f"{TITLES[k]} scene") for k, n in plan.sources.items())
    opening = "Using" if sources else "No SOURCE given, so using"
    click.echo(f"{opening} {found}, at {plan.size[0]}x{plan.size[1]}.", err=True)
    for note in plan.notes:
        click.echo(note, err=True)
    return plan


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
