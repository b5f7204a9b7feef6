"""Variations on training tuples, which keep a small dataset from being learned by heart."""

import torch
from torch import Tensor
from torch.nn import functional

from uwgen.nets.task import Batch

_LEAST_VIEW = 0.7  # of each side


def mirrored(truth: Batch) -> Batch:
    """Half of the tuples, in all their arrays at once."""
    chosen = torch.rand_like(truth["depth"][..., :1, :1]) < 0.5
    return {name: torch.where(chosen, maps.flip(3), maps) for name, maps in truth.items()}


def zoomed(truth: Batch, water: Batch) -> tuple[Batch, Batch]:
    """A random part of each tuple, enlarged. All its arrays move together, and the blur grows."""
    clean = truth["clean"]
    chance, across, down = torch.rand(3, len(clean), device=clean.device)
    view = 1 - (1 - _LEAST_VIEW) * chance
    x, y, zero = (1 - view) * (2 * across - 1), (1 - view) * (2 * down - 1), 0 * view
    with torch.autocast(clean.device.type, enabled=False):
        frame = torch.stack([view, zero, x, zero, view, y], 1).view(-1, 2, 3)
        grid = functional.affine_grid(frame, list(clean.shape), align_corners=False)
        moved = {
            name: functional.grid_sample(
                maps.float(), grid, "bilinear" if maps.shape[1] == 3 else "nearest", "border", False
            ).to(maps.dtype)
            for name, maps in truth.items()
        }
    return moved, water | {"gamma": water["gamma"] / view[:, None]}


def recoloured(image: Tensor) -> Tensor:
    """Other colours and tones, which change no depth, so that a room is not known by its paint."""
    count = len(image)
    mixture = (3 * torch.randn(count, 3, 3, device=image.device)).softmax(2)
    gain, power = (0.3 * torch.randn(2, count, 1, 1, 1, device=image.device)).exp()
    mixed = (mixture[..., None, None] * image[:, None]).sum(2)
    changed: Tensor = (gain * mixed.clamp(min=1e-4) ** power).clamp(max=1)
    return changed.contiguous(memory_format=torch.channels_last)
