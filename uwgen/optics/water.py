"""The parameters of the image model for one sample."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Self, get_args

import numpy as np
from numpy.typing import ArrayLike

from uwgen.errors import UwgenError

RGB = tuple[float, float, float]
Model = Literal["physical", "paper"]

MAX_VALUE = 1e6
MAX_PARTICLE_SIGMA = 128.0

CONDITIONS = ("water_depth", "turbidity", "cdom", "eta", "veil_level", "white_balance")
"""The draws from which a Jerlov type's coefficients are derived."""

PER_CHANNEL = {
    "beta": MAX_VALUE,
    "alpha": MAX_VALUE,
    "gamma": MAX_VALUE,
    "veil": MAX_VALUE,
    "light": MAX_VALUE,
    "particle_colour": MAX_VALUE,
    "particle_probability": 1.0,
    "particle_sigma": MAX_PARTICLE_SIGMA,
}
"""The parameters that have a value for each of R, G and B, and the largest that each may take."""


@dataclass(frozen=True, kw_only=True)
class Water:
    """Everything that turns a clean image and its depth into an underwater image.

    Values are rounded to float32, as the kernels use them. One number stands for all three
    channels.

    >>> Water(beta=(0.5, 0.25, 0.125), veil=(0.0, 0.25, 0.5), alpha=0.125, gamma=2).gamma
    (2.0, 2.0, 2.0)
    """

    beta: RGB
    """Attenuation, per metre."""
    veil: RGB
    """The colour of endless water: the paper's A."""
    alpha: RGB = (0.0, 0.0, 0.0)
    """Forward scattering, per metre."""
    gamma: RGB = (0.0, 0.0, 0.0)
    """The scatter's sigma, in pixels per metre of range."""
    light: RGB = (1.0, 1.0, 1.0)
    """The colour of the light on the scene, with exposure and white balance folded in."""
    u: float = 1.0
    """The image's weight against the particles'. 1 means no particles."""
    particle_colour: RGB = (0.0, 0.0, 0.0)
    particle_probability: RGB = (0.0, 0.0, 0.0)
    """The chance that a pixel holds a speck."""
    particle_sigma: RGB = (0.0, 0.0, 0.0)
    """The blur of a speck, in pixels."""
    particle_salt: float = 0.5
    """The share of specks that are bright, not dark."""
    particle_seed: int = 0
    model: Model = "physical"

    def __post_init__(self) -> None:
        for name, largest in PER_CHANNEL.items():
            object.__setattr__(self, name, _rounded(name, getattr(self, name), 3, largest))
        for name in ("u", "particle_salt"):
            object.__setattr__(self, name, _rounded(name, getattr(self, name), 1, 1.0)[0])
        if not isinstance(self.particle_seed, int | np.integer) or not (
            0 <= self.particle_seed < 2**63
        ):
            raise UwgenError("particle_seed must be a whole number from 0 to 2**63 - 1.")
        if self.model not in get_args(Model):
            raise UwgenError(f"model is {self.model!r}. Use 'physical' or 'paper'.")

    def to_row(self) -> dict[str, Any]:
        """The columns of a sample table: `beta` becomes `beta_r`, `beta_g` and `beta_b`."""
        row: dict[str, Any] = {}
        for name, value in vars(self).items():
            if name in PER_CHANNEL:
                row.update(zip(_columns(name), value, strict=True))
            else:
                row[name] = value
        return row

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> Self:
        """The water that made one row of a sample table."""
        values: dict[str, Any] = {
            name: [row[column] for column in _columns(name)] if name in PER_CHANNEL else row[name]
            for name in cls.__dataclass_fields__
        }
        return cls(**values)


class Waters(NamedTuple):
    """The fields of `Water` for a batch, each with a row for each image, in float32 values.

    The fields that depend on the scene (`veil`, `light` and `particle_colour`) may be on a GPU.
    """

    beta: Any
    veil: Any
    alpha: Any
    gamma: Any
    light: Any
    u: Any
    particle_colour: Any
    particle_probability: Any
    particle_sigma: Any
    particle_salt: Any
    particle_seed: Any
    model: Any

    @classmethod
    def of(cls, waters: Sequence[Water]) -> Self:
        return cls(*(np.array([getattr(each, name) for each in waters]) for name in cls._fields))

    def one(self, n: int) -> Water:
        return Water(**{name: rows[n].tolist() for name, rows in self._asdict().items()})


def _columns(name: str) -> list[str]:
    return [f"{name}_{channel}" for channel in "rgb"]


def _rounded(name: str, given: ArrayLike, count: int, largest: float) -> tuple[float, ...]:
    try:
        values: list[float] = np.full(count, given, np.float32).tolist()
    except (TypeError, ValueError):
        values = []
    if not values or not all(0 <= value <= largest for value in values):
        form = "one number" if count == 1 else "one number or three (R, G, B)"
        raise UwgenError(f"{name} is {given!r}. Give {form}, from 0 to {largest:g}.")
    return tuple(values)
