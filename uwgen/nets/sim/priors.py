"""What the waters and the clean images of a dataset are like, which guides inversion."""

from typing import Self

import torch
from pydantic import BaseModel
from torch import Tensor

from uwgen.nets.sim.water import COLOURED, Waters

_FLOOR = 1e-3  # keeps logarithms finite
_LEAST_VARIANCE = 1e-3
_QUANTILES = (0.02, 0.25, 0.5, 0.75, 0.98)


class Gaussian(BaseModel):
    mean: list[float]
    root: list[list[float]]
    """The Cholesky factor of the covariance."""

    @classmethod
    def fitted(cls, rows: Tensor) -> Self:
        covariance = rows.double().T.cov(correction=0) + _LEAST_VARIANCE * torch.eye(rows.shape[1])
        return cls(mean=rows.mean(0).tolist(), root=torch.linalg.cholesky(covariance).tolist())

    def at(self, deviations: Tensor) -> Tensor:
        """The rows that lie these standard deviations from the mean."""
        return deviations.new_tensor(self.mean) + deviations @ deviations.new_tensor(self.root).T

    def deviations(self, rows: Tensor) -> Tensor:
        """The inverse of `at`."""
        return (rows - rows.new_tensor(self.mean)) @ rows.new_tensor(self.root).inverse().T


def look(images: Tensor) -> Tensor:
    """Quantiles of each channel, (n, 15)."""
    ordered = images.flatten(2).sort(2).values
    return ordered[..., [int(share * ordered.shape[2]) for share in _QUANTILES]].flatten(1)


def water_vector(water: Waters, range_scale: Tensor) -> Tensor:
    """Logarithms (n, 16) of the water that has the same effect with no shrinking."""
    per_metre = ("beta", "alpha", "gamma")
    parts = [water[k] * range_scale[:, None] if k in per_metre else water[k] for k in COLOURED]
    return (torch.cat([*parts, 1 - water["u"]], 1) + _FLOOR).log()


def water_of(vector: Tensor) -> dict[str, Tensor]:
    """The inverse of `water_vector`."""
    *parts, specks = torch.split((vector.exp() - _FLOOR).clamp(min=1e-6), 3, 1)
    return dict(zip(COLOURED, parts, strict=True)) | {"u": 1 - specks}
