"""Recipes: every setting that decides a dataset's pixels, read from TOML and validated."""

import difflib
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, ValidationError, model_validator

from uwgen import limits, resources
from uwgen.errors import UwgenError
from uwgen.optics.settings import ParticleSettings, Settings, WaterSettings
from uwgen.optics.types import COMMON_TYPES, parse_types
from uwgen.optics.water import Model
from uwgen.source_settings import SourceSettings

_MAX_BYTES = 1_000_000


def _types(value: Any) -> tuple[str, ...]:
    return parse_types(value if isinstance(value, list | tuple) else str(value))


def _size(value: Any) -> tuple[int, int]:
    text = "x".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    match = re.fullmatch(r"\s*(\d{1,9})\s*[xX\u00d7]\s*(\d{1,9})\s*", text)
    if not match:
        raise ValueError(f"{value!r} is not a size; write width and height, as in 640x480")
    width, height = int(match[1]), int(match[2])
    limits.check_size(width, height, "The size")
    return width, height


_any_case = BeforeValidator(
    lambda value: value.strip().lower() if isinstance(value, str) else value
)
_or_switch = BeforeValidator(lambda value: {"enabled": value} if isinstance(value, bool) else value)


class Recipe(Settings):
    """docs/recipes.md describes each key."""

    jerlov: Annotated[tuple[str, ...], BeforeValidator(_types)] | None = None
    model: Annotated[Model, _any_case] = "physical"
    range: Annotated[Literal["auto", "metric"], _any_case] = "auto"
    seed: Annotated[int, Field(strict=True, ge=0, lt=2**63)] = 0
    variants: Annotated[int, Field(strict=True, ge=1, le=1_000_000)] = 1
    size: Annotated[tuple[int, int], BeforeValidator(_size)] | None = None
    limit: Annotated[int, Field(strict=True, ge=1)] | None = None
    scale_factor: Annotated[float, Field(strict=True, ge=1e-5, le=1)] = limits.DEPTH_UNIT
    source: SourceSettings = SourceSettings()
    water: WaterSettings = WaterSettings()
    particles: Annotated[ParticleSettings, _or_switch] = ParticleSettings()

    @model_validator(mode="after")
    def _types_have_an_effect(self) -> Self:
        if self.jerlov and not self.water.needs_type:
            raise ValueError(
                "[water] sets beta, alpha, veil and light, which leaves nothing for a Jerlov type "
                "to decide; leave out --jerlov, or one of those keys"
            )
        return self

    @property
    def waters(self) -> tuple[str, ...]:
        """The Jerlov types to draw from, or the name of the recipe's own medium."""
        if self.water.needs_type:
            return self.jerlov or COMMON_TYPES
        return (self.water.name or "custom",)


def shipped() -> dict[str, Path]:
    return {path.stem: path for path in sorted(resources.folder("pipelines").glob("*.toml"))}


def load_recipe(source: str | Path | None = None, options: Mapping[str, Any] = {}) -> Recipe:
    """The recipe in a file, or shipped under a name, with `options` laid over it."""
    values = {} if source is None else _read(str(source))
    if source is not None and not values:
        raise UwgenError(f"{source} sets nothing. Check the file, or leave out --recipe.")
    for key, value in options.items():
        below = values.get(key)
        values[key] = (
            below | value if isinstance(below, dict) and isinstance(value, dict) else value
        )
    try:
        return Recipe.model_validate(values)
    except ValidationError as error:
        problems = [_explain(problem, source, options) for problem in error.errors()]
        raise UwgenError("\n".join(dict.fromkeys(problems))) from None


def _read(source: str) -> dict[str, Any]:
    path = Path(source) if Path(source).is_file() else shipped().get(source.lower())
    if path is None:
        raise UwgenError(
            f"{source} is not a recipe file. Give a TOML file, or one of: {', '.join(shipped())}."
        )
    if path.stat().st_size > _MAX_BYTES:
        raise UwgenError(f"{path} is over 1 MB, too large for a recipe. Check the path.")
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise UwgenError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise UwgenError(f"{path} is not valid TOML: {error}. Correct that line.") from None


def _explain(problem: Mapping[str, Any], source: object, options: Mapping[str, Any]) -> str:
    where = problem["loc"]
    key = ".".join(map(str, where))
    if problem["type"] == "extra_forbidden":
        return f"{source}: unknown key '{key}'. Did you mean '{_nearest(key)}'?"
    message = problem["msg"].removeprefix("Value error, ").rstrip(".")
    if problem["type"] == "model_type":
        message = f"this must be a table, headed [{key}]"
    if len(where) == 1 and key in options:
        return f"--{key}: {message}."
    if where[:1] == ("source",) and "source" in options:
        if len(where) == 1:
            return f"{message}."
        if where[1] in options["source"]:
            return f"--{where[1].replace('_', '-')}: {message}."
    return ": ".join(filter(None, [str(source or ""), key, message])) + "."


def _nearest(key: str) -> str:
    """The known key that is most like this one, whichever table it was put in."""
    known = [
        *Recipe.model_fields,
        *(f"source.{name}" for name in SourceSettings.model_fields),
        *(f"water.{name}" for name in WaterSettings.model_fields),
        *(f"particles.{name}" for name in ParticleSettings.model_fields),
    ]

    def likeness(other: str) -> list[float]:
        pairs = [(key.rpartition(".")[2], other.rpartition(".")[2]), (key, other)]
        return [difflib.SequenceMatcher(None, a.lower(), b).ratio() for a, b in pairs]

    return max(known, key=likeness)
