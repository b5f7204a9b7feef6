"""How a camera turns spectra into R, G and B."""

import numpy as np

from uwgen.optics import portable
from uwgen.optics.portable import Array
from uwgen.optics.spectra import WAVELENGTHS

_PEAKS = np.array([[615.0], [535.0], [460.0]])
_WIDTHS = np.array([[24.0], [32.0], [28.0]])
_OFFSETS = (WAVELENGTHS - _PEAKS) / _WIDTHS

GENERIC = portable.exp(-0.5 * _OFFSETS * _OFFSETS)
"""Three Gaussian bands (channel, wavelength), standing for a colour-corrected camera."""


def average(spectrum: Array, weights: Array) -> Array:
    """The mean of a spectrum in each channel, under weights (..., channel, wavelength)."""
    return portable.total(weights * spectrum[..., None, :]) / portable.total(weights)
