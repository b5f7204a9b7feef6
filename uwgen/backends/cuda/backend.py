"""The CUDA back end's interface, and the check that it works on this machine."""

from functools import cache
from typing import Any

import cupy
import numpy as np
from numpy.typing import NDArray

from uwgen.backends.cuda.launch import render_batch, scatter, upload
from uwgen.backends.cuda.streaming import stream
from uwgen.optics.water import Water

__all__ = ["devices", "download", "fault", "render_batch", "scatter", "stream", "upload", "use"]


def download(array: Any) -> NDArray[Any]:
    return np.asarray(array.get())


def devices() -> int:
    return int(cupy.cuda.runtime.getDeviceCount())


def use(device: int) -> None:
    """Make a GPU this thread's own."""
    cupy.cuda.Device(device).use()


@cache
def fault() -> str | None:
    """Why the current GPU cannot be used, or None if it renders a small scene as the CPU does."""
    from uwgen.backends import cpu

    y, x = np.indices((37, 53))
    clean = np.dstack([y * x, 5 * x, 7 * y]).astype(np.uint8)
    specks: dict[str, Any] = {"u": 0.9, "particle_colour": 9, "particle_probability": 0.01}
    water = Water(
        beta=(0.2, 0.1, 0.05),
        alpha=(0.3, 0.3, 0.3),
        gamma=(0.1, 1, 4),
        veil=(0, 0.2, 0.3),
        **specks,
    )
    work = [(None, (clean, ((x + y) / 8).astype(np.float32), water))]
    try:
        [(_, found)] = stream(work)
    except Exception as error:  # the driver, NVRTC and their loaders each have their own kinds
        return str(error).strip().partition("\n")[0] or type(error).__name__
    [(_, expected)] = cpu.stream(work)
    return None if np.array_equal(found, expected) else "its pixels differ from the CPU's"
