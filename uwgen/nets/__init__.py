"""The networks and their training. They need the extra `train`."""

from importlib.util import find_spec

from uwgen.errors import UwgenError

if _missing := [m for m in ("torch", "safetensors", "tensorboard", "timm") if not find_spec(m)]:
    raise UwgenError(
        f"This needs the extra `train`, as {_missing[0]} is not installed. "
        "In the clone, run: pip install '.[train]'"
    )
