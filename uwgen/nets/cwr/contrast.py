"""PatchNCE: a patch of the output should be most like the same patch of the input."""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from uwgen.nets.cwr.layers import initialised

TEMPERATURE = 0.07


def patch_nce(queries: Tensor, keys: Tensor) -> Tensor:
    """The mean loss of (image, patch, feature) vectors. Negatives come from the same image."""
    with torch.autocast(queries.device.type, enabled=False):
        q, k = (functional.normalize(v.float(), dim=2) for v in (queries, keys.detach()))
        return -(q @ k.mT / TEMPERATURE).log_softmax(2).diagonal(0, 1, 2).mean()


class PatchNCE(nn.Module):
    def __init__(self, channels: Iterable[int], width: int = 256, patches: int = 256) -> None:
        super().__init__()
        self.patches = patches
        self.heads = nn.ModuleList(
            nn.Sequential(
                initialised(nn.Linear(count, width)),
                nn.ReLU(),
                initialised(nn.Linear(width, width)),
            )
            for count in channels
        )

    def forward(self, outputs: Sequence[Tensor], inputs: Sequence[Tensor]) -> Tensor:
        losses = []
        for head, output, source in zip(self.heads, outputs, inputs, strict=True):
            height, width = source.shape[2:]
            places = torch.randperm(height * width, device=source.device)[: self.patches]
            queries, keys = (
                head(maps.flatten(2).mT.index_select(1, places))
                for maps in (output, source.detach())
            )
            losses.append(patch_nce(queries, keys))
        return torch.stack(losses).mean()
