"""The simulator's settings and presets. docs/simulator.md describes them."""

from typing import Any, Literal

from uwgen.nets.settings import Training


class SimSettings(Training):
    technique: Literal[1, 2, 3] = 2
    variant: Literal[0, 1, 2] = 0
    direct_only: bool = False
    encoder: str = "densenet169.tv_in1k"
    pretrained: bool = True
    conditioning: bool = True
    residual: Literal["blurs", "plain"] = "blurs"
    depth_loss: Literal["log", "reciprocal"] = "log"
    guided: bool = True
    """Train the residual on the haze of true depth, so that it learns no depth errors."""
    augment: bool = True
    """Mirror and zoom tuples; recolour the depth branch's input, and drop some features."""

    @property
    def terms(self) -> tuple[str, ...]:
        """The losses in use: the paper's L_d, L_p, L_t and L_g, in that order."""
        every = ("depth", "underwater", "haze", "direct")
        return every[3:] if self.direct_only else every[: self.technique + 1]


PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    "paper": {
        "technique": 3,
        "variant": 2,
        "conditioning": False,
        "residual": "plain",
        "depth_loss": "reciprocal",
        "guided": False,
        "augment": False,
        "learning_rate": 1e-6,
        "decay_from": 1,
    },
    "tiny": {"encoder": "tiny", "learning_rate": 1e-3, "steps": 600, "validate_every": 100},
}


def sim_settings(preset: str = "default", **options: Any) -> SimSettings:
    settings = SimSettings.choose(PRESETS, preset, options)
    faster = preset == "paper" and settings.technique == 3 and settings.variant < 2  # Table 8
    if faster and options.get("learning_rate") is None:
        return settings.model_copy(update={"learning_rate": 1e-5})
    return settings
