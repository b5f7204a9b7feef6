"""Mask images, whose values are classes or instances, and the objects that they show."""

import io
from collections.abc import Iterator

import numpy as np
from PIL import Image

from uwgen.errors import UwgenError
from uwgen.labels.objects import UNLABELLED, Mask, Object
from uwgen.labels.shapes import Bitmap
from uwgen.sources import images
from uwgen.sources.files import File
from uwgen.sources.scene import Blob

_VOID = 255  # in an indexed image, as Pascal VOC has it
_SAME_OBJECT = 0.7  # the overlap of two boxes, over their union


def read(file: File) -> Mask:
    blob = Blob(file, file.read())
    if file.suffix in ("jpg", "jpeg"):
        raise UwgenError(f"{file} is a JPEG, which does not keep a mask's values. Save it as PNG.")
    code = images.orientation(blob)
    try:
        with Image.open(io.BytesIO(blob.data)) as image:  # OpenCV would apply the palette
            values, indexed = np.asarray(image), image.mode == "P"
            values = values if image.format == "TIFF" else images.turn(values, code)
    except (OSError, ValueError, SyntaxError):
        raise images.damaged(file) from None
    if values.ndim == 3:
        if values.shape[2] > 2 and (values[..., :3] != values[..., :1]).any():
            raise UwgenError(
                f"{file} is in colour, and does not say which colour is which class. Save it as "
                "a grey or indexed PNG."
            )
        values = values[..., 0]
    mask = values.astype(np.uint16)
    if (mask != values).any():
        raise UwgenError(f"{file} has values other than 0 to 65535. Save it as a 16-bit PNG.")
    if indexed:
        mask[values == _VOID] = UNLABELLED
    return mask


def regions(mask: Mask) -> Iterator[Object]:
    """Each connected region of one value but 0, with that value as its class."""
    from scipy import ndimage

    spans = ndimage.find_objects(np.where(mask == UNLABELLED, 0, mask))
    for value, span in enumerate(spans, 1):
        if span:
            parts = ndimage.label(mask[span] == value, np.ones((3, 3), bool))[0]
            for number, (rows, columns) in enumerate(ndimage.find_objects(parts), 1):
                corner = span[1].start + columns.start, span[0].start + rows.start
                bitmap = Bitmap(*corner, parts[rows, columns] == number)
                yield Object(value, bitmap.box, bitmap=bitmap)


def outlined(found: Object, shown: list[Object]) -> Object:
    """A plain box takes the outline of the region that it fits, if there is one."""
    if found.polygons or found.bitmap:
        return found

    def overlap(region: Object) -> float:
        shared = found.box.within(region.box).area
        return shared / (found.box.area + region.box.area - shared)

    best = max(shown, key=overlap, default=None)
    return found._replace(bitmap=best.bitmap) if best and overlap(best) >= _SAME_OBJECT else found
