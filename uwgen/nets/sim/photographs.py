"""Putting a photograph under water, with the renderer's rules applied to predicted depth."""

import io
import json
from collections.abc import Sequence

import numpy as np
import torch

from uwgen.errors import UwgenError
from uwgen.nets import devices
from uwgen.nets.sim.model import Simulation, Simulator
from uwgen.optics import metering
from uwgen.optics.draws import Draws
from uwgen.optics.sampling import Drawn, Sampler
from uwgen.recipe import load_recipe
from uwgen.sheet import Image, encode

EXTRAS = {
    "depth": ".depth.npy",
    "haze": ".haze.png",
    "residual": ".residual.png",
    "water": ".water.json",
}
"""What can be saved beside an image, and the ending that is added to its name."""


class Diver:
    """Draws water as the simulator's dataset did, but for the types and the seed."""

    def __init__(
        self, model: Simulator, jerlov: Sequence[str] = (), seed: int = 0, save: Sequence[str] = ()
    ) -> None:
        if model.settings.direct_only and set(save) - {"water"}:
            raise UwgenError("A --direct-only model has no depth, haze or residual to --save.")
        self._model, self._save, trained = model, save, model.survey.recipe
        options = trained.model_dump(mode="json", exclude_none=True) | {"seed": seed}
        self._recipe = load_recipe(None, options | ({"jerlov": tuple(jerlov)} if jerlov else {}))
        self.untrained = [name for name in self._recipe.waters if name not in trained.waters]

    @torch.no_grad()
    def __call__(self, image: Image, name: str) -> tuple[Image, dict[str, bytes]]:
        """The image under water, and the files to save by ending. `name` varies the draws."""
        recipe = self._recipe
        clean = devices.from_image(image, next(self._model.parameters()).device)
        depth = self._model.depth(clean)
        z = depth[0, 0].cpu().numpy()
        median = metering.median_range(z) if recipe.range == "auto" else None
        draws = Draws(recipe.seed, name)
        kind = draws.shuffled(recipe.waters)[0]
        sampler = Sampler(recipe.water, recipe.particles, recipe.model)
        drawn = sampler.draw(kind, draws, image, z, median)
        out = self._model(clean, drawn.water, drawn.range_scale, depth=depth)
        extras = {EXTRAS[extra]: _file(extra, out, drawn, kind) for extra in self._save}
        return devices.to_codes(out.underwater)[0], extras


def _file(extra: str, out: Simulation, drawn: Drawn, kind: str) -> bytes:
    if extra == "water":
        row = {"water": kind, "range_scale": drawn.range_scale, **drawn.water.to_row()}
        return json.dumps(row, indent=2).encode()
    values = getattr(out, extra)
    if extra == "depth":
        np.save(file := io.BytesIO(), values[0, 0].cpu().numpy() * np.float32(drawn.range_scale))
        return file.getvalue()
    return encode(devices.to_codes(values + 128 / 255 * (extra == "residual"))[0], ".png")
