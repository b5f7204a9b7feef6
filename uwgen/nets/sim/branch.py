"""One encoder and decoder of the paper's section 9."""

from itertools import pairwise
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from uwgen.nets.sim.encoders import make_encoder
from uwgen.nets.sim.water import FEATURES

_EMBEDDING = 64


def resized(x: Tensor, size: tuple[int, ...]) -> Tensor:
    """Bilinear, and filtered when shrinking."""
    if x.shape[2:] == size:
        return x
    shrinking = size[0] < x.shape[2] or size[1] < x.shape[3]
    with torch.autocast(x.device.type, enabled=False):  # or it would widen every map to float32
        return functional.interpolate(x, size, mode="bilinear", antialias=shrinking)


class _Up(nn.Module):
    """Table 5, with a scale and a shift from the water between its convolutions."""

    def __init__(self, inputs: int, outputs: int, conditioned: bool) -> None:
        super().__init__()
        self.first = nn.Conv2d(inputs, outputs, 3, padding=1)
        self.second = nn.Conv2d(outputs, outputs, 3, padding=1)
        self.film = nn.Linear(_EMBEDDING, 2 * outputs) if conditioned else None

    def forward(self, x: Tensor, skip: Tensor, water: Tensor | None) -> Tensor:
        x = self.first(torch.cat([resized(x, skip.shape[2:]), skip], 1))
        if self.film is not None:
            scale, shift = self.film(water)[..., None, None].chunk(2, 1)
            x = torch.addcmul(shift, x, 1 + scale)
        x = self.second(functional.leaky_relu(x, 0.2, inplace=True))
        return functional.leaky_relu(x, 0.2, inplace=True)


class Branch(nn.Module):
    def __init__(
        self, encoder: str, outputs: int, conditioned: bool, pretrained: bool | Path = False
    ) -> None:
        super().__init__()
        self.encoder, channels = make_encoder(encoder, pretrained)
        self.width = channels[-1]
        widths = [self.width >> n for n in range(len(channels))]
        self.neck = nn.Conv2d(self.width, self.width, 1)
        self.ups = nn.ModuleList(
            _Up(wide + skip, narrow, conditioned)
            for (wide, narrow), skip in zip(pairwise(widths), channels[-2::-1], strict=True)
        )
        self.head = nn.Conv2d(widths[-1], outputs, 3, padding=1)
        with torch.no_grad():  # a run starts near the haze equation at mean depth
            for weight in self.head.parameters():
                weight.mul_(0.1)
        self.embed = None
        if conditioned:
            self.embed = nn.Sequential(nn.Linear(FEATURES, _EMBEDDING), nn.SiLU())

    def forward(
        self, image: Tensor, water: Tensor | None = None, dropout: float = 0
    ) -> tuple[Tensor, Tensor]:
        """The output, at half size, and the encoder's pooled features."""
        *skips, deepest = (functional.dropout2d(x, dropout) for x in self.encoder(image))
        water = None if self.embed is None else self.embed(water)
        x = self.neck(deepest)
        for up, skip in zip(self.ups, reversed(skips), strict=True):
            x = up(x, skip, water)
        return self.head(x).float(), deepest.mean((2, 3))
