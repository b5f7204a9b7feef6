"""The physics-informed residual simulator: an underwater image from a photograph with no depth."""

from uwgen.nets.sim.invert import Inverter
from uwgen.nets.sim.model import Simulation, Simulator, load_simulator
from uwgen.nets.sim.task import train_simulator
from uwgen.nets.sim.water import water_tensors

__all__ = [
    "Inverter",
    "Simulation",
    "Simulator",
    "load_simulator",
    "train_simulator",
    "water_tensors",
]
