"""From named waters, a recipe's ranges and scenes to the parameters of a batch of samples.

The water is drawn once (depth, turbidity, eta) and every channel is derived from it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from uwgen.optics import media, metering, portable, srgb
from uwgen.optics.draws import Draws, between
from uwgen.optics.metering import Probe, Upload
from uwgen.optics.portable import Array
from uwgen.optics.settings import ParticleSettings, WaterSettings
from uwgen.optics.water import MAX_PARTICLE_SIGMA, MAX_VALUE, Model, Water, Waters

SAMPLER_VERSION = 1
"""Raised by any change to the parameters that a recipe and a scene give. An unfinished dataset of
another version is not resumed, but releases, which record their parameters, still reproduce."""

REFERENCE_WIDTH = 640
"""Settings in pixels hold at this width, and are scaled so that every size looks the same."""

_MOST_SCATTERING = 3.0  # per metre, about type 9C's


class Drawn(NamedTuple):
    water: Water
    range_scale: float
    conditions: dict[str, float]


class Batch(NamedTuple):
    waters: Waters
    range_scale: Any
    """Float32 (sample, 1), where the scenes are."""
    conditions: dict[str, Array]


@dataclass(frozen=True)
class Sampler:
    water: WaterSettings
    particles: ParticleSettings
    model: Model

    def draw(
        self,
        name: str,
        draws: Draws,
        clean: NDArray[np.uint8],
        z: NDArray[np.float32],
        median: float | None,
    ) -> Drawn:
        """One water for a scene. With its `median` range, the scene may be shrunk to suit."""
        scene = metering.probe(clean[None], z[None])
        waters, scale, conditions = self.draw_batch([name], [draws], scene, z.shape[1], median or 0)
        return Drawn(waters.one(0), scale.item(), {k: v.item() for k, v in conditions.items()})

    def draw_batch(
        self,
        names: Sequence[str],
        draws: Sequence[Draws],
        scenes: Probe,
        width: int,
        medians: Any,
        upload: Upload = np.asarray,
    ) -> Batch:
        """A water for each scene. Only what depends on the scenes is computed where they are."""
        fixed = {
            name: between(draws, name, span)
            for name in ("beta", "alpha", "gamma", "veil", "light")
            if (span := getattr(self.water, name)) is not None
        }
        if self.water.needs_spectra:
            conditions = {
                name: between(draws, name, span).astype(np.float32).astype(np.float64)
                for name, span in media.spans(self.water, names).items()
            }
            medium = media.derive(self.water, names, **conditions)
        else:
            conditions = {}
            medium = media.Medium(*(fixed[n] for n in ("beta", "alpha", "light", "veil", "alpha")))
        beta, light = fixed.get("beta", medium.beta), fixed.get("light", medium.light)
        scale = metering.range_scale(upload(beta), medians)
        if self.water.distance:
            distance = upload(between(draws, "distance", self.water.distance))
            scale = metering.scale_to(distance, upload(beta), medians)

        light, veil = upload(light), upload(light * medium.veil_per_light)
        if "light" not in fixed:
            shrunk = Probe(scenes.colour, scenes.z * scale)
            light, veil = self._expose(draws, shrunk, upload(beta), light, veil, upload)
            if self.model == "paper":
                light, veil = np.ones_like(light), srgb.from_linear(np.minimum(veil, 1))
        if "veil" in fixed:
            veil = upload(fixed["veil"])

        # No source gives the blur or the particles of a type. They grow with its scattering.
        murk = np.sqrt(medium.scattering / _MOST_SCATTERING)
        gamma = fixed.get("gamma", 4 * murk * between(draws, "blur", self.water.blur))
        zoom = width / REFERENCE_WIDTH
        values = {
            "beta": beta,
            "alpha": fixed.get("alpha", medium.alpha),
            "gamma": gamma * zoom,
            "veil": veil,
            "light": light,
            **self._particles(draws, murk[:, 1:2], veil, zoom, upload),
        }
        waters = Waters(
            **{name: rows.astype(np.float32) for name, rows in values.items()},
            particle_seed=np.array([each.integer("particle_seed") for each in draws]),
            model=np.full(len(draws), self.model),
        )
        return Batch(waters, scale, conditions)

    def _expose(
        self,
        draws: Sequence[Draws],
        scenes: Probe,
        beta: Any,
        light: Any,
        veil: Any,
        upload: Upload,
    ) -> tuple[Any, Any]:
        def drawn(name: str) -> Any:
            return upload(between(draws, name, getattr(self.water, name)))

        if any(self.water.relight):
            light = light / portable.power(metering.cast(scenes), drawn("relight"))
        aim = drawn("brightness")
        if any(self.water.keep_brightness):
            aim = aim * portable.power(metering.own_brightness(scenes), drawn("keep_brightness"))
        light, veil = metering.expose(scenes, beta, light, veil, aim)
        if any(self.water.highlight_weight):
            gain = metering.highlight_gain(scenes, beta, light, veil, drawn("highlight_weight"))
            light, veil = light * gain, veil * gain
        return light, veil

    def _particles(
        self, draws: Sequence[Draws], murk: Array, veil: Any, zoom: float, upload: Upload
    ) -> dict[str, Any]:
        settings = self.particles
        u = between(draws, "u", settings.u if settings.enabled else (1, 1))
        present = np.repeat(u < 1, 3, axis=1)
        sigma = present * between(draws, "particle_sigma", settings.sigma)
        usual = 1e-4 + 1.2e-3 * murk
        chance = between(draws, "particle_probability", settings.probability or (usual / 2, usual))
        if settings.colour:
            colour = upload(present * between(draws, "particle_colour", settings.colour))
        else:  # a speck's centre is `contrast` times the veil, after the blur and Eq. 6 dim it
            peak = present * between(draws, "particle_contrast", settings.contrast)
            area = np.maximum(2 * math.pi * sigma * sigma, 1)
            colour = veil * upload(peak * area / np.maximum(1 - u, 1e-9))
        return {
            "u": u[:, 0],
            "particle_colour": np.minimum(colour * (zoom * zoom), MAX_VALUE),
            "particle_probability": np.minimum(present * chance / (zoom * zoom), 1),
            "particle_sigma": np.minimum(sigma * zoom, MAX_PARTICLE_SIGMA),
            "particle_salt": between(draws, "particle_salt", settings.salt)[:, 0],
        }
