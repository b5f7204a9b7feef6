"""From a Jerlov type, a recipe's ranges and a scene to the parameters of one sample.

The water is drawn once (depth, turbidity, eta) and every channel is derived from it.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from uwgen.optics import camera, metering, portable, spectra, srgb
from uwgen.optics.draws import Draws
from uwgen.optics.portable import Array
from uwgen.optics.settings import ParticleSettings, WaterSettings
from uwgen.optics.water import CONDITIONS, MAX_PARTICLE_SIGMA, MAX_VALUE, Model, Water

REFERENCE_WIDTH = 640
"""Settings in pixels hold at this width, and are scaled so that every size looks the same."""

_DEEPEST = 25.0  # metres
_DEEPEST_OPTICAL = 4.0  # depth times the smallest Kd
_SHALLOWEST = 0.2  # of the deepest
_MOST_SCATTERING = 3.0  # per metre, about type 9C's


class Drawn(NamedTuple):
    water: Water
    range_scale: float
    conditions: dict[str, float]


class _Medium(NamedTuple):
    beta: Array
    alpha: Array
    light: Array
    veil_per_light: Array
    scattering: Array


@dataclass(frozen=True)
class Sampler:
    water: WaterSettings
    particles: ParticleSettings
    model: Model

    def draw(
        self,
        water_type: str,
        draws: Draws,
        clean: NDArray[np.uint8],
        z: NDArray[np.float32],
        median: float | None,
    ) -> Drawn:
        """One water for a scene. With its `median` range, the scene may be shrunk to suit."""
        fixed = {
            name: draws.between(name, span)
            for name in ("beta", "alpha", "gamma", "veil", "light")
            if (span := getattr(self.water, name)) is not None
        }
        if self.water.needs_type:
            conditions = self._conditions(water_type, draws)
            medium = _medium(water_type, **conditions)
        else:
            conditions = {}
            medium = _Medium(*(fixed[n] for n in ("beta", "alpha", "light", "veil", "alpha")))
        beta = fixed.get("beta", medium.beta)
        scale = 1.0 if median is None else metering.range_scale(beta, median)

        light = fixed.get("light", medium.light)
        veil = light * medium.veil_per_light
        if "light" not in fixed:
            colour, ranges = metering.probe(clean, z)
            aim = float(draws.between("brightness", self.water.brightness))
            light, veil = metering.expose(colour, ranges * scale, beta, light, veil, aim)
            if self.model == "paper":
                light, veil = np.ones(3), srgb.from_linear(np.minimum(veil, 1))
        veil = fixed.get("veil", veil)

        # No source gives the blur or the particles of a type. They grow with its scattering.
        murk = np.sqrt(medium.scattering / _MOST_SCATTERING)
        gamma = fixed.get("gamma", 4 * murk * draws.between("blur", self.water.blur))
        zoom = z.shape[1] / REFERENCE_WIDTH
        values: dict[str, Any] = {
            "beta": beta,
            "alpha": fixed.get("alpha", medium.alpha),
            "gamma": gamma * zoom,
            "veil": veil,
            "light": light,
            **self._particles(draws, float(murk[1]), veil, zoom),
        }
        return Drawn(Water(model=self.model, **values), scale, conditions)

    def _conditions(self, water_type: str, draws: Draws) -> dict[str, float]:
        deepest = min(_DEEPEST, _DEEPEST_OPTICAL / float(spectra.published(water_type).kd.min()))
        spans = {
            **{name: getattr(self.water, name) for name in CONDITIONS[1:]},
            "water_depth": self.water.depth or (deepest * _SHALLOWEST, deepest),
        }
        return {name: float(np.float32(draws.between(name, spans[name]))) for name in CONDITIONS}

    def _particles(self, draws: Draws, murk: float, veil: Array, zoom: float) -> dict[str, Any]:
        settings = self.particles
        u = float(draws.between("u", settings.u))
        if not settings.enabled or u == 1:
            return {}
        sigma = draws.between("particle_sigma", settings.sigma)
        usual = 1e-4 + 1.2e-3 * murk
        probability = draws.between(
            "particle_probability", settings.probability or (usual / 2, usual)
        )
        if settings.colour:
            colour = draws.between("particle_colour", settings.colour)
        else:  # a speck's centre is `contrast` times the veil, after the blur and Eq. 6 dim it
            peak = veil * draws.between("particle_contrast", settings.contrast)
            colour = peak * np.maximum(2 * math.pi * sigma * sigma, 1) / (1 - u)
        return {
            "u": u,
            "particle_colour": np.minimum(colour * zoom * zoom, MAX_VALUE),
            "particle_probability": np.minimum(probability / (zoom * zoom), 1),
            "particle_sigma": np.minimum(sigma * zoom, MAX_PARTICLE_SIGMA),
            "particle_salt": draws.between("particle_salt", settings.salt),
            "particle_seed": draws.integer("particle_seed"),
        }


def _medium(
    water_type: str,
    water_depth: float,
    turbidity: float,
    eta: float,
    veil_level: float,
    white_balance: float,
) -> _Medium:
    absorption, scattering, kd = spectra.with_turbidity(water_type, turbidity)
    # Only the daylight's colour matters, as exposure restores its strength.
    daylight = portable.exp(np.maximum((kd.min() - kd) * water_depth, -100))
    weights = camera.GENERIC * daylight
    lost = (1 - eta) * scattering
    light = portable.power(camera.average(daylight, camera.GENERIC), 1 - white_balance)
    albedo = camera.average(lost / (absorption + lost), weights)
    b = camera.average(scattering, weights)
    return _Medium(
        beta=camera.average(absorption + lost, weights),
        alpha=eta * b,
        light=light / light.max(),
        veil_per_light=veil_level * albedo / albedo.max(),
        scattering=b,
    )
