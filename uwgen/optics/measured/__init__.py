"""Water and cameras from users' files: Kd tables, irradiance profiles, responses and profiles."""

from uwgen.optics.measured.kd import read_kd
from uwgen.optics.measured.profile import water_options
from uwgen.optics.measured.response import read_camera
from uwgen.optics.settings import Curve, Response

__all__ = ["Curve", "Response", "read_camera", "read_kd", "water_options"]
