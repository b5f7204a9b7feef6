"""The functions that Python programs call. They check their input, and a back end does the rest."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from uwgen import backends, limits
from uwgen.backends import BackendName
from uwgen.errors import UwgenError
from uwgen.optics.water import Water

_LARGEST = 1e30


class Rendered(NamedTuple):
    haze: NDArray[np.uint8]
    """Attenuation and veiling light only (Eq. 1-2)."""
    ground_truth: NDArray[np.uint8]
    """The full underwater image (Eq. 1-6), under the paper's name for it."""


def render(
    clean: ArrayLike,
    depth: ArrayLike,
    water: Water | str,
    *,
    seed: int = 0,
    backend: BackendName = "auto",
) -> Rendered:
    """Put one scene under water.

    `clean` is uint8 RGB (y, x, 3). `depth` is floating-point metres along each pixel's ray (y, x),
    infinite for sky; it is rendered as given and never shrunk. `water` is a `Water`, or Jerlov
    types from which `draw_water` draws one with `seed`.

    >>> clean = np.full((48, 64, 3), 200, np.uint8)
    >>> haze, underwater = render(clean, np.full((48, 64), 4.0), "IB")
    >>> red, green, blue = underwater[24, 32]
    >>> bool(red < blue)
    True
    """
    image, z = _scene(clean, depth)
    if isinstance(water, str):
        water = draw_water(image, z, water, seed=seed)
    if not isinstance(water, Water):
        raise UwgenError(f"water is {water!r}. Give a uwgen.Water, or a Jerlov type such as 'IB'.")
    return Rendered(*backends.load(backend).render(image, z, water))


def draw_water(
    clean: ArrayLike,
    depth: ArrayLike,
    jerlov: str | None = None,
    *,
    seed: int = 0,
    recipe: str | Path | None = None,
) -> Water:
    """Draw a water from Jerlov types or a recipe, and expose it for this scene.

    >>> water = draw_water(np.full((48, 64, 3), 200, np.uint8), np.full((48, 64), 4.0), "IB")
    >>> water.beta[0] > water.beta[2]
    True
    """
    from uwgen.optics.draws import Draws
    from uwgen.optics.sampling import Sampler
    from uwgen.recipe import load_recipe

    image, z = _scene(clean, depth)
    options: dict[str, Any] = {"seed": int(seed) if isinstance(seed, np.integer) else seed}
    settings = load_recipe(recipe, options if jerlov is None else options | {"jerlov": jerlov})
    draws = Draws(settings.seed)
    sampler = Sampler(settings.water, settings.particles, settings.model)
    return sampler.draw(draws.shuffled(settings.waters)[0], draws, image, z, None).water


def scatter(
    source: ArrayLike, sigma: ArrayLike, *, backend: BackendName = "auto"
) -> NDArray[np.float32]:
    """Spread each pixel of a plane by a unit-sum Gaussian of that pixel's own sigma (Eq. 3-4).

    `source` is (y, x), and `sigma` is in pixels, of the same shape or one number. Borders are
    mirrored, so no light is lost. Sigma is capped at twice the longer side.

    >>> point = np.zeros((9, 9), np.float32)
    >>> point[4, 4] = 1
    >>> round(float(scatter(point, 1.5).sum()), 3)
    1.0
    """
    plane, sigmas = np.asarray(source, np.float32), np.asarray(sigma, np.float32)
    if plane.ndim != 2 or sigmas.shape not in ((), plane.shape):
        raise UwgenError(
            f"source has shape {plane.shape} and sigma {sigmas.shape}. Give one plane (y, x), and "
            "a sigma of that shape or one number."
        )
    limits.check_size(plane.shape[1], plane.shape[0], "source")
    if not -_LARGEST <= plane.min() <= plane.max() <= _LARGEST:
        raise UwgenError("source holds NaN, or values beyond 1e30. Replace them.")
    if not sigmas.min() >= 0:
        raise UwgenError("sigma holds NaN or negative values. Give pixels, from 0 up.")
    return backends.load(backend).scatter(plane, np.broadcast_to(sigmas, plane.shape))


def _scene(clean: ArrayLike, depth: ArrayLike) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
    image, z = np.asarray(clean), np.asarray(depth)
    if image.dtype != np.uint8 or image.ndim != 3 or image.shape[2] != 3:
        raise UwgenError(f"clean is {image.dtype} {image.shape}. Give uint8 RGB, (y, x, 3).")
    if z.shape != image.shape[:2]:
        raise UwgenError(f"depth has shape {z.shape}. Give {image.shape[:2]}, to match clean.")
    limits.check_size(z.shape[1], z.shape[0], "clean")
    if z.dtype.kind != "f":
        raise UwgenError(
            f"depth is {z.dtype}, so its unit is unknown. Give floating-point metres: "
            "for millimetres, depth / 1000."
        )
    z = z.astype(np.float32, copy=False)
    if not z.min() >= 0:
        raise UwgenError("depth holds NaN or negative values. Fill its holes, and mark sky as inf.")
    if z.max() == np.inf:
        sky = max(
            limits.SKY_CODE * np.float32(limits.DEPTH_UNIT), z.max(where=z < np.inf, initial=0)
        )
        z = np.minimum(z, np.float32(sky))
    return image, z
