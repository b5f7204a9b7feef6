"""Water as tensors, and the haze equation."""

from collections.abc import Mapping

import torch
from torch import Tensor

from uwgen.optics.sampling import REFERENCE_WIDTH
from uwgen.optics.water import Model, Water

Waters = Mapping[str, Tensor]
"""`beta`, `alpha`, `gamma`, `veil` and `light`, each (n, 3), and `u`, (n, 1), as in `Water`."""

COLOURED = ("beta", "alpha", "gamma", "veil", "light")
FEATURES = 3 * len(COLOURED) + 1


def water_tensors(*waters: Water, device: torch.device | str = "cpu") -> dict[str, Tensor]:
    """Waters as one batch, in which any tensor may be given a gradient."""
    return {
        name: torch.tensor([getattr(w, name) for w in waters], device=device).view(len(waters), -1)
        for name in (*COLOURED, "u")
    }


def features(water: Waters, range_scale: Tensor, width: int) -> Tensor:
    """What a branch is told of the water: (n, FEATURES), near 0, and the same at any image size."""
    scale = range_scale.view(-1, 1)
    amounts = [
        water["beta"] * scale * 3,
        water["alpha"] * scale * 3,
        water["gamma"] * scale * (REFERENCE_WIDTH / width),
        water["veil"] * 3,
        water["light"],
        (1 - water["u"]) * 30,
    ]
    count = max(len(amount) for amount in amounts)
    return (torch.cat([amount.expand(count, -1) for amount in amounts], 1) + 0.05).log()


def haze(image: Tensor, depth: Tensor, water: Waters, model: Model = "physical") -> Tensor:
    """Eq. 1-2 as the renderer has them, for sRGB (n, 3, y, x) in 0..1 and metres (n, 1, y, x)."""
    beta, light, veil = (water[name][..., None, None] for name in ("beta", "light", "veil"))
    lit = (image if model == "paper" else _to_linear(image)) * light
    mixed = (veil + (lit - veil) * torch.exp(-beta * depth)).clamp(0, 1)
    return mixed if model == "paper" else _from_linear(mixed)


def unhaze(image: Tensor, depth: Tensor, water: Waters, model: Model = "physical") -> Tensor:
    """The inverse of `haze`, clipped, wherever a twentieth of the light arrives."""
    beta, light, veil = (water[name][..., None, None] for name in ("beta", "light", "veil"))
    t = torch.exp(-beta * depth).clamp(min=0.05)
    seen = image if model == "paper" else _to_linear(image)
    clean = ((veil + (seen - veil) / t) / light).clamp(0, 1)
    return clean if model == "paper" else _from_linear(clean)


def _to_linear(v: Tensor) -> Tensor:
    return torch.where(v <= 0.04045, v / 12.92, ((v.clamp(min=0.04045) + 0.055) / 1.055) ** 2.4)


def _from_linear(v: Tensor) -> Tensor:
    # The clamp keeps the unused side's infinite slope at 0 out of the gradient.
    curve = 1.055 * v.clamp(min=0.0031308) ** (1 / 2.4) - 0.055
    return torch.where(v <= 0.0031308, 12.92 * v, curve)
