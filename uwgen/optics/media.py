"""From the spectra of a water, and the conditions drawn for it, to R, G and B."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from uwgen.optics import camera, portable, spectra
from uwgen.optics.portable import Array

_DEEPEST = 25.0  # metres
_DEEPEST_OPTICAL = 4.0  # depth times the smallest Kd
_SHALLOWEST = 0.2  # of the deepest


class Medium(NamedTuple):
    """Each field is (sample, 3). Exposure is yet to come."""

    beta: Array
    alpha: Array
    light: Array
    veil_per_light: Array
    scattering: Array


def usual_depths(types: Sequence[str]) -> tuple[Array, Array]:
    """The shallowest and deepest dive in each type, (sample, 1)."""
    clearest = np.array([[spectra.published(name).kd.min()] for name in types])
    deepest = np.minimum(_DEEPEST, _DEEPEST_OPTICAL / clearest)
    return deepest * _SHALLOWEST, deepest


def jerlov_medium(
    types: Sequence[str],
    water_depth: Array,
    turbidity: Array,
    eta: Array,
    veil_level: Array,
    white_balance: Array,
) -> Medium:
    """Each condition is (sample, 1)."""
    absorption, scattering, kd = spectra.with_turbidity(types, turbidity)
    # Only the daylight's colour matters, as exposure restores its strength.
    daylight = portable.exp(np.maximum((kd.min(axis=1, keepdims=True) - kd) * water_depth, -100))
    weights = camera.GENERIC * daylight[:, None]
    lost = (1 - eta) * scattering
    light = portable.power(camera.average(daylight, camera.GENERIC), 1 - white_balance)
    albedo = camera.average(lost / (absorption + lost), weights)
    b = camera.average(scattering, weights)
    return Medium(
        beta=camera.average(absorption + lost, weights),
        alpha=eta * b,
        light=light / light.max(axis=1, keepdims=True),
        veil_per_light=veil_level * albedo / albedo.max(axis=1, keepdims=True),
        scattering=b,
    )
