"""The paper's nine losses (Eq. 7-21), as one."""

import math
from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise

import torch
from torch import Tensor, nn

from uwgen.metrics.reference import similarity, ssim_window
from uwgen.nets.sim.model import Simulation, Simulator
from uwgen.nets.sim.settings import SimSettings

Pair = tuple[Tensor, Tensor]
"""A term's L1 part and its SSIM part."""

_FIXED_WEIGHT = 0.1
_DEPTH_SPAN = 25.0  # the paper clips depth to 0.4-10 m
_OWN_WEIGHT = {"depth": "depth1", "underwater": "residual1", "haze": "depth2", "direct": "direct1"}


@lru_cache(maxsize=4)
def _windows(height: int, width: int, device: torch.device) -> list[Tensor]:
    """Matrices that take local means down and across, which is quicker than a convolution."""
    taps = torch.tensor(ssim_window(height, width), dtype=torch.float32)
    bands = [torch.zeros(side - len(taps) + 1, side) for side in (height, width)]
    for band in bands:
        for n, tap in enumerate(taps):
            band.diagonal(n).fill_(tap)
    return [band.to(device) for band in bands]


def errors(guess: Tensor, truth: Tensor, span: float = 1, valid: Tensor | None = None) -> Pair:
    """Mean absolute error (Eq. 8) and (1 - SSIM) / 2 (Eq. 9), over the `valid` pixels."""
    share: Tensor | float = 1.0
    if valid is not None:
        guess, share = torch.where(valid, guess, truth), valid.float().mean().clamp(min=1e-6)
    a, b = guess.contiguous(), truth.contiguous()
    down, across = _windows(*a.shape[2:], a.device)
    with torch.autocast(a.device.type, enabled=False):
        means = [down @ (v @ across.T) for v in (a, b, a * a, b * b, a * b)]
    ssim = similarity(means, span).mean()
    return (a - b).abs().mean() / share, (1 - ssim) / 2 / share


def combine(
    pairs: Mapping[str, Pair], weights: Mapping[str, Tensor], variant: int
) -> dict[str, Tensor]:
    """Each term, and their total as `loss`."""
    terms = {}
    for name, (l1, ssim) in pairs.items():
        w = weights[_OWN_WEIGHT[name]] if variant else None
        terms[name] = _FIXED_WEIGHT * (l1 + ssim) if w is None else w * l1 + (1 - w) * ssim
    shares: list[Tensor | int] = [1] * len(terms)
    if variant == 2 and len(terms) == 2:
        shares = [weights["depth2"], 1 - weights["depth2"]]
    elif variant == 2 and len(terms) > 2:
        shares = [weights[f"extra{n + 1}"] for n in range(len(terms))]
    parts = [share * term for share, term in zip(shares, terms.values(), strict=True)]
    return {"loss": torch.stack(parts).sum(), **terms}


def _weight_head(inputs: int, outputs: int) -> nn.Sequential:
    layers: list[nn.Module] = [nn.Linear(inputs, 256), nn.ReLU()]
    for wide, narrow in pairwise((256, 128, 64, 32, 16)):
        layers += [nn.Dropout(), nn.Linear(wide, narrow), nn.ReLU()]
    return nn.Sequential(*layers, nn.Linear(16, outputs))


def _head_sizes(settings: SimSettings) -> dict[str, int]:
    """How many weights each head must give."""
    terms, variant = settings.terms, settings.variant
    sizes = {
        "depth": ("depth" in terms) + ("haze" in terms or (variant == 2 and len(terms) == 2)),
        "residual": int("underwater" in terms),
        "direct": int("direct" in terms),
        "extra": len(terms) if variant == 2 and len(terms) > 2 else 0,
    }
    return {name: size for name, size in sizes.items() if size and variant}


class Loss(nn.Module):
    def __init__(self, model: Simulator) -> None:
        super().__init__()
        self.settings, self.survey = model.settings, model.survey
        width = next(iter(model.branches.values())).width
        assert isinstance(width, int)
        sizes = _head_sizes(self.settings)
        self.heads = nn.ModuleDict({name: _weight_head(width, n) for name, n in sizes.items()})

    def forward(self, out: Simulation, truth: Mapping[str, Tensor]) -> dict[str, Tensor]:
        """`truth` has `underwater`, `haze`, `valid`, and `depth` before any shrinking."""
        weights: dict[str, Tensor] = {}
        for name, head in self.heads.items():
            logits = head(out.pooled["depth" if name == "extra" else name]).float()
            values = logits.softmax(1) if name == "extra" else logits.sigmoid()
            weights |= {f"{name}{n}": weight for n, weight in enumerate(values.mean(0), 1)}
        pairs = {
            name: self._depth_errors(getattr(out, name), truth["depth"], truth["valid"])
            if name == "depth"
            else errors(getattr(out, name), truth["haze" if name == "haze" else "underwater"])
            for name in self.settings.terms
        }
        logged = {f"weight/{name}": weight for name, weight in weights.items()}
        return combine(pairs, weights, self.settings.variant) | logged

    def _depth_errors(self, guess: Tensor, truth: Tensor, valid: Tensor) -> Pair:
        far = self.survey.max_depth
        if self.settings.depth_loss == "reciprocal":
            truth = truth.clamp(far / _DEPTH_SPAN, far)
            return errors(far / guess, far / truth, _DEPTH_SPAN - 1, valid)
        near = far / _DEPTH_SPAN**2  # SSIM expects positive values
        guess, truth = (
            (z / near).log() / math.log(_DEPTH_SPAN) for z in (guess, truth.clamp(near, 2 * far))
        )
        return errors(guess, truth, 1, valid)
