"""Decoding image files. Unlike `imread`, `imdecode` refuses a truncated JPEG."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from uwgen import limits
from uwgen.errors import UwgenError
from uwgen.sources.scene import Blob


def colour(blob: Blob) -> NDArray[np.uint8]:
    """8-bit RGB, turned as its EXIF orientation says."""
    return _decode(blob, cv2.IMREAD_COLOR_RGB)


def unchanged(blob: Blob) -> NDArray[Any]:
    """The stored values, in their own type."""
    return _decode(blob, cv2.IMREAD_UNCHANGED)


def _decode(blob: Blob, flags: int) -> NDArray[Any]:
    try:
        image = cv2.imdecode(np.frombuffer(blob.data, np.uint8), flags)
    except cv2.error:
        image = None
    if image is None:
        raise UwgenError(f"{blob.file} is truncated, damaged or not an image. Replace it.")
    limits.check_size(image.shape[1], image.shape[0], str(blob.file))
    return image
