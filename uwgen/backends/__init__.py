"""The image model on each kind of processor. All back ends share one plan and one set of tables."""

from collections.abc import Iterable, Iterator
from typing import Literal, Protocol, TypeVar, get_args

import numpy as np
from numpy.typing import NDArray

from uwgen.errors import UwgenError
from uwgen.optics.water import Water

RENDERER_VERSION = 1
"""Raised by any change to the pixels or parameters that a recipe and a source give."""

BackendName = Literal["auto", "cpu", "cuda"]

T = TypeVar("T")
Work = tuple[NDArray[np.uint8], NDArray[np.float32], Water]
"""A clean image, its range and its water."""
Images = tuple[NDArray[np.uint8], NDArray[np.uint8]]
"""The haze and the full underwater image."""


class Backend(Protocol):
    """Inputs have been checked: shapes agree, and values are finite and not negative."""

    def scatter(
        self, source: NDArray[np.float32], sigma: NDArray[np.float32]
    ) -> NDArray[np.float32]: ...

    def render(self, clean: NDArray[np.uint8], z: NDArray[np.float32], water: Water) -> Images: ...

    def stream(self, work: Iterable[tuple[T, Work]]) -> Iterator[tuple[T, Images]]:
        """Render scenes of one size in order, each with its tag. It may read ahead."""


def resolve(name: str) -> Literal["cpu"]:
    """The back end that `name` stands for."""
    if name not in get_args(BackendName):
        raise UwgenError(f"There is no back end {name!r}. Use 'auto', 'cpu' or 'cuda'.")
    if name == "cuda":
        raise UwgenError("This version of uwgen has no CUDA kernels. Use the back end 'cpu'.")
    return "cpu"


def load(name: str) -> Backend:
    resolve(name)
    from uwgen.backends import cpu

    return cpu
