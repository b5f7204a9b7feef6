import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import reference
from uwgen.optics import portable, srgb


@given(st.floats(-600, 600))
def test_exp(x):
    assert portable.exp(x) == pytest.approx(math.exp(x), rel=1e-12, abs=0)


@given(st.floats(1e-200, 1e200))
def test_log(x):
    assert portable.log(x) == pytest.approx(math.log(x), rel=1e-13, abs=1e-13)


def test_interpolate():
    x, known_x, known_y = np.linspace(-1, 9, 41), np.array([0.0, 1, 5]), np.array([3.0, 1, 2])
    np.testing.assert_allclose(
        portable.interpolate(x, known_x, known_y), np.interp(x, known_x, known_y)
    )


def test_srgb_curve():
    np.testing.assert_allclose(srgb.LINEAR, reference.decode(np.arange(256)), atol=1e-12)
    np.testing.assert_allclose(255 * srgb.from_linear(srgb.LINEAR), np.arange(256), atol=1e-9)
