"""The ranges from which waters are drawn: the [water] and [particles] tables of a recipe."""

import math
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, Literal, Self, cast

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictBool,
    model_serializer,
    model_validator,
)

from uwgen.optics.spectra import WAVELENGTHS
from uwgen.optics.water import RGB

Span = tuple[float, float]
ColourSpan = tuple[RGB, RGB]
Curve = tuple[float, ...]
"""A value at each of `spectra.WAVELENGTHS`."""
Response = tuple[Curve, Curve, Curve]
"""A camera's red, green and blue."""

MAX_KD = 50.0  # per metre
MAX_SITES = 1000
MAX_NAME = 64


def _number(value: Any, least: float, most: float) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not math.isfinite(value):
        raise ValueError(f"{value!r} is not a number; write it without quotes, such as 0.5")
    if not least <= value <= most:
        raise ValueError(f"{value} is out of range; use {least:g} to {most:g}")
    return float(value)


def _span(value: Any, least: float, most: float) -> Span:
    ends = value if isinstance(value, list | tuple) else [value, value]
    if len(ends) != 2:
        raise ValueError("give one number, or a range as [low, high]")
    low, high = (_number(end, least, most) for end in ends)
    if low > high:
        raise ValueError(f"the range runs backwards; write [{high:g}, {low:g}]")
    return low, high


def _depth(value: Any) -> Span | str:
    return "photic" if value is None or str(value).lower() == "photic" else _span(value, 0, 200)


def _colour_span(value: Any, most: float) -> ColourSpan:
    if not isinstance(value, list | tuple):
        value = [value] * 3
    if len(value) == 3:
        value = [value, value]
    elif len(value) == 2 and not any(isinstance(end, list | tuple) for end in value):
        value = [[end] * 3 for end in _span(value, 0, most)]
    if len(value) != 2 or not all(isinstance(end, list | tuple) and len(end) == 3 for end in value):
        raise ValueError("give a number, [low, high], [r, g, b] or [[r, g, b], [r, g, b]]")
    return cast(ColourSpan, tuple(tuple(_number(v, 0, most) for v in end) for end in value))


def _curve(value: Any, most: float) -> Curve:
    if not isinstance(value, list | tuple) or len(value) != len(WAVELENGTHS):
        raise ValueError(f"give {len(WAVELENGTHS)} numbers, for 400, 410, ... 700 nm")
    curve = tuple(_number(each, 0, most) for each in value)
    if max(curve) < 1e-6:
        raise ValueError("this curve is zero everywhere; check its numbers")
    return curve


def _sites(value: Any) -> dict[str, Curve]:
    if not isinstance(value, dict) or not 0 < len(value) <= MAX_SITES:
        raise ValueError(f"give a table of 1 to {MAX_SITES} sites, or give the file to --water")
    return {site: _curve(curve, MAX_KD) for site, curve in value.items()}


def _response(value: Any) -> Response:
    if not isinstance(value, list | tuple) or len(value) != 3:
        raise ValueError("give curves for red, green and blue, or give the file to --camera")
    return cast(Response, tuple(_curve(curve, 1e6) for curve in value))


def _within(least: float, most: float) -> BeforeValidator:
    return BeforeValidator(partial(_span, least=least, most=most))


def _up_to(most: float) -> BeforeValidator:
    return BeforeValidator(partial(_colour_span, most=most))


Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME)]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class WaterSettings(Settings):
    """docs/recipes.md describes each key. What is None is derived from the type, or from `kd`."""

    depth: Annotated[Span | Literal["photic"], BeforeValidator(_depth)] = (2.0, 14.0)
    distance: Annotated[Span, _within(0.05, 100)] | None = None
    turbidity: Annotated[Span, _within(0, 10)] = (0.7, 1.4)
    cdom: Annotated[Span, _within(0, 10)] = (0.0, 0.0)
    eta: Annotated[Span, _within(0, 0.99)] = (0.6, 0.9)
    veil_level: Annotated[Span, _within(0, 1)] = (0.03, 0.25)
    white_balance: Annotated[Span, _within(0, 1)] = (0.0, 0.2)
    relight: Annotated[Span, _within(0, 1)] = (0.0, 0.0)
    brightness: Annotated[Span, _within(0.01, 1)] = (0.4, 0.52)
    keep_brightness: Annotated[Span, _within(0, 1)] = (0.75, 0.75)
    highlight_weight: Annotated[Span, _within(0, 1)] = (0.0, 0.0)
    blur: Annotated[Span, _within(0, 100)] = (0.5, 1.0)

    kd: Annotated[dict[Name, Curve], BeforeValidator(_sites)] | None = None
    camera: Annotated[Response, BeforeValidator(_response)] | None = None

    beta: Annotated[ColourSpan, _up_to(1000)] | None = None
    alpha: Annotated[ColourSpan, _up_to(1000)] | None = None
    gamma: Annotated[ColourSpan, _up_to(1000)] | None = None
    veil: Annotated[ColourSpan, _up_to(100)] | None = None
    light: Annotated[ColourSpan, _up_to(100)] | None = None
    name: Name | None = None

    @model_validator(mode="before")
    @classmethod
    def _what_is_given_is_taken_as_it_is(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        implied = {"kd": {"turbidity": 1}, "brightness": {"keep_brightness": 0}}
        return {k: v for key in implied if given.get(key) for k, v in implied[key].items()} | given

    @model_serializer(mode="wrap", when_used="json")
    def _as_manifests_have_it(self, dump: Callable[[Self], dict[str, Any]]) -> Any:
        values = dump(self) | ({"depth": None} if self.depth == "photic" else {})
        if not any(self.keep_brightness):  # which the brightness beside it implies
            values.pop("keep_brightness", None)
        return values

    @property
    def needs_spectra(self) -> bool:
        """False if these settings give the medium outright."""
        return None in (self.beta, self.alpha, self.veil, self.light)

    @property
    def own_names(self) -> tuple[str, ...]:
        """The waters to draw among, or () if they are Jerlov types."""
        return tuple(sorted(self.kd or ())) if self.needs_spectra else (self.name or "custom",)

    @property
    def needs_type(self) -> bool:
        """False if these settings leave nothing for a Jerlov type to decide."""
        return not self.own_names


class ParticleSettings(Settings):
    """What is None is derived from the water."""

    enabled: StrictBool = True
    u: Annotated[Span, _within(0, 1)] = (0.97, 0.99)
    sigma: Annotated[ColourSpan, _up_to(64)] = ((0.7, 0.7, 0.7), (1.4, 1.4, 1.4))
    salt: Annotated[Span, _within(0, 1)] = (0.75, 0.95)
    contrast: Annotated[Span, _within(0, 10)] = (0.2, 0.7)
    probability: Annotated[ColourSpan, _up_to(1)] | None = None
    colour: Annotated[ColourSpan, _up_to(1e5)] | None = None
