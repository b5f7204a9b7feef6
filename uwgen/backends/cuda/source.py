"""The text of the CUDA kernels, and how to compile it. This needs no CuPy."""

import numpy as np

from uwgen import resources
from uwgen.backends import pyramid, tables

OPTIONS = ("--std=c++17", "--fmad=false")

THREADS = 256
TILE = 32
"""The side of the cells that one block blurs or finishes."""
PATCH = 16
"""The side of the cells that one block halves, and that share one mask of nodes."""

_FILES = ("common.cu", "scatter.cu", "model.cu")


def text() -> str:
    wholes = {
        "THREADS": THREADS,
        "TILE": TILE,
        "PATCH": PATCH,
        "LANES": pyramid.LANES,
        "MAX_RADIUS": pyramid.MAX_RADIUS,
        "FULL_SIZE_RADIUS": pyramid.FULL_SIZE_RADIUS,
        "STEPS": tables.STEPS,
    }
    reals = {
        "SIGMA_OFFSET": pyramid.SIGMA_OFFSET,
        "FIRST_STEP": pyramid.FIRST_STEP,
        "DARK": tables.DARK,
        "SKY": tables.SKY,
    }
    folder = resources.folder("kernels")
    return "\n".join(
        [
            *(f"constexpr int {name} = {value};" for name, value in wholes.items()),
            *(f"constexpr float {name} = {_literal(value)};" for name, value in reals.items()),
            _polynomial("NODE_POLYNOMIAL", tables.NODE_POLYNOMIAL),
            _polynomial("DECAY_POLYNOMIAL", tables.DECAY_POLYNOMIAL),
            *(f'#line 1 "{name}"\n{(folder / name).read_text("utf-8")}' for name in _FILES),
        ]
    )


def _literal(value: float) -> str:
    return f"{float(np.float32(value))!r}f"


def _polynomial(name: str, coefficients: tuple[float, ...]) -> str:
    horner, *rest = map(_literal, coefficients)
    for coefficient in rest:
        horner = f"fmaf({horner}, x, {coefficient})"
    return f"__device__ inline float {name}(float x) {{ return {horner}; }}"
