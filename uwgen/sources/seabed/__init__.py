"""Procedural seabed scenes with exact range.

They use exactly rounded arithmetic only, so that every machine makes the same bits.
"""

import numpy as np
from numpy.typing import NDArray

NAMES: tuple[str, ...] = ("reef", "kelp", "amphorae", "boulders", "meadow", "ripples")
FOCAL: float = 0.85
"""The focal length as a share of the image's width."""


def generate(name: str, width: int, height: int) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
    """Return a scene's sRGB picture without water, and its range in metres (inf: open water)."""
    if name not in NAMES:
        raise ValueError(f"no seabed scene is called {name!r}; choose from {', '.join(NAMES)}")
    if width < 1 or height < 1:
        raise ValueError(f"a scene needs at least 1x1 pixels, not {width}x{height}")
    from uwgen.sources.seabed.render import render
    from uwgen.sources.seabed.scenes import SCENES

    return render(SCENES[name](), width, height, FOCAL * width)
