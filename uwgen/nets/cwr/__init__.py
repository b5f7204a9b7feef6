"""CWR (Han et al. 2022): underwater restoration by contrastive learning."""

from uwgen.nets.cwr.restorer import Restorer, load_restorer
from uwgen.nets.cwr.task import train_cwr

__all__ = ["Restorer", "load_restorer", "train_cwr"]
