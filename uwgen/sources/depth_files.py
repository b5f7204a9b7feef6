"""The stored values of a depth file: PNG, TIFF, EXR, PFM or npy."""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from uwgen import limits
from uwgen.errors import UwgenError, needs_extra
from uwgen.sources import images
from uwgen.sources.scene import Blob

SUFFIXES = frozenset({"exr", "pfm", "npy"})
"""Those that never hold a photograph here."""

_JPEG_NOISE = 2  # between the channels of a grey picture


def stored_depth(blob: Blob) -> NDArray[Any]:
    """One plane, in the file's own type."""
    reader = {"exr": _exr, "pfm": _pfm, "npy": _npy}.get(blob.file.suffix, images.unchanged)
    try:
        values = reader(blob)
    except UwgenError:
        raise
    except (OSError, ValueError, RuntimeError, EOFError, SyntaxError, IndexError, KeyError):
        raise UwgenError(f"{blob.file} is truncated, damaged or not depth. Replace it.") from None
    if values.ndim == 2:
        return values
    first = values[..., 0]
    slack = _JPEG_NOISE if values.dtype == np.uint8 else 0
    if not np.allclose(values[..., 1:3], first[..., None], rtol=0, atol=slack, equal_nan=True):
        raise UwgenError(
            f"{blob.file} is in colour, like a colour-mapped picture of depth, so it holds no "
            "distances. Export the depth itself, as 16-bit grey PNG, EXR or npy."
        )
    return first


def _pfm(blob: Blob) -> NDArray[Any]:
    """OpenCV would multiply the values by the header's scale."""
    images.header(blob)
    with Image.open(io.BytesIO(blob.data), formats=["PPM"]) as image:
        return np.asarray(image)


def _npy(blob: Blob) -> NDArray[Any]:
    stream, npy = io.BytesIO(blob.data), np.lib.format
    first = npy.read_magic(stream) == (1, 0)
    shape, _, kind = (npy.read_array_header_1_0 if first else npy.read_array_header_2_0)(stream)
    sides = shape if len(shape) == 2 else tuple(side for side in shape if side != 1)
    if kind.kind not in "uif" or len(sides) < 2 or sides[2:] not in ((), (3,)):
        raise UwgenError(f"{blob.file} holds {kind} {shape}. Save one plane of numbers, (y, x).")
    limits.check_size(sides[1], sides[0], str(blob.file))
    values = np.load(io.BytesIO(blob.data), allow_pickle=False)
    return np.asarray(values, kind.newbyteorder("=")).reshape(sides)


def _exr(blob: Blob) -> NDArray[Any]:
    try:
        import OpenEXR  # type: ignore[import-not-found]
    except ImportError:
        raise needs_extra(blob.file, "formats") from None

    low, high = OpenEXR.File(io.BytesIO(blob.data), header_only=True).header()["dataWindow"]
    width, height = (int(b) - int(a) + 1 for a, b in zip(low, high, strict=True))
    limits.check_size(width, height, str(blob.file))
    channels = OpenEXR.File(io.BytesIO(blob.data), separate_channels=True).channels()
    planes = {name.lower(): channel.pixels for name, channel in channels.items()}
    named = [name for name in planes if name.rpartition(".")[2] in ("z", "depth")]
    chosen = [name for name in named if "depth" in name] or named
    if not chosen and planes.keys() >= set("rgb"):
        chosen = ["r", *(name for name in "gb" if planes[name].any())]
    elif len(chosen := chosen or [name for name in planes if name != "a"]) != 1:
        raise UwgenError(
            f"{blob.file} has the channels {', '.join(channels)}. Save depth alone, or name it Z."
        )
    return np.dstack([planes[name] for name in chosen])
