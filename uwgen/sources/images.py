"""Decoding image files. Pillow reads the header, so that a size is checked before any pixel is.

OpenCV decodes. Unlike `imread`, its `imdecode` refuses a truncated JPEG.
"""

import io
import warnings
from typing import IO, Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from uwgen import limits
from uwgen.errors import UwgenError
from uwgen.sources.files import File
from uwgen.sources.scene import Blob, Size

SUFFIXES = frozenset({"jpg", "jpeg", "png", "tif", "tiff", "bmp", "webp", "ppm", "pgm"})

_ORIENTATION = 0x0112


class Header(NamedTuple):
    size: Size
    """Once the image is upright."""
    orientation: int
    """EXIF's code, from 1 to 8."""


def colour(blob: Blob) -> NDArray[np.uint8]:
    """8-bit RGB, turned as its EXIF orientation says."""
    return _decode(blob, cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION)


def unchanged(blob: Blob) -> NDArray[Any]:
    """The stored values in their own type, turned likewise."""
    return _decode(blob, cv2.IMREAD_UNCHANGED)


def header(blob: Blob) -> Header | None:
    """It raises if the image is too large."""
    return _header(io.BytesIO(blob.data), blob.file)


def orientation(blob: Blob) -> int:
    found = header(blob)
    return found.orientation if found else 1


def size_of(file: File) -> Size:
    """The upright size, from the header alone if that can be read."""
    with file.open() as stream:
        if found := _header(stream, file):
            return found.size
    height, width = colour(Blob(file, file.read())).shape[:2]
    return width, height


def turn(image: NDArray[Any], code: int) -> NDArray[Any]:
    """Apply an EXIF orientation."""
    image = image.swapaxes(0, 1) if code > 4 else image
    down, across = (-1 if code in codes else 1 for codes in ((3, 4, 7, 8), (2, 3, 6, 7)))
    return np.ascontiguousarray(image[::down, ::across])


def damaged(file: File) -> UwgenError:
    return UwgenError(f"{file} is truncated, damaged or not an image. Replace it.")


def _header(stream: IO[bytes], file: File) -> Header | None:
    """None for what Pillow cannot open, which includes some TIFFs that OpenCV can."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(stream) as image:
            # PNG's own `getexif` decodes the image. Both libraries turn a TIFF by themselves.
            code = 1 if image.format == "TIFF" else Image.Image.getexif(image).get(_ORIENTATION)
            width, height = image.size
    except Image.DecompressionBombError:
        raise limits.too_large(f"{file} is") from None
    except (OSError, ValueError, SyntaxError):
        return None
    limits.check_size(width, height, str(file))
    code = code if isinstance(code, int) and 1 <= code <= 8 else 1
    return Header((height, width) if code > 4 else (width, height), code)


def _decode(blob: Blob, flags: int) -> NDArray[Any]:
    code = orientation(blob)
    try:
        image = cv2.imdecode(np.frombuffer(blob.data, np.uint8), flags)
    except cv2.error:
        image = None
    if image is None:
        raise damaged(blob.file)
    limits.check_size(image.shape[1], image.shape[0], str(blob.file))
    return turn(image, code)
