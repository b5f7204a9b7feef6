"""Changing a video a frame at a time."""

import tempfile
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

import cv2
import numpy as np

from uwgen import limits
from uwgen.dataset import durable
from uwgen.errors import UwgenError
from uwgen.sheet import Image
from uwgen.threads import in_order

CODECS = {"mp4": "mp4v", "m4v": "mp4v", "mov": "mp4v", "mkv": "mp4v", "avi": "MJPG"}

_COUNT_SLACK = 0.9  # a container's frame count may be an estimate


def convert(source: Path, target: Path, change: Callable[[Image], Image], threads: int) -> None:
    """The result has the source's size and mean frame rate, and no sound."""
    target.parent.mkdir(parents=True, exist_ok=True)
    reader = _opened(source)
    try:
        with tempfile.TemporaryDirectory(prefix=".", dir=target.parent) as folder:
            partial = Path(folder).absolute() / f"video{target.suffix.lower()}"
            frames = _write(source, reader, partial, change, threads)
            if frames < max(_COUNT_SLACK * reader.get(cv2.CAP_PROP_FRAME_COUNT), 1):
                raise UwgenError(f"{source} breaks off after {frames} frames. Replace it.")
            if _opened(partial).get(cv2.CAP_PROP_FRAME_COUNT) < _COUNT_SLACK * frames:
                raise UwgenError(f"{target} could not be written whole. Free some disk space.")
            durable.sync(partial)
            partial.replace(target)
    finally:
        reader.release()


def _opened(path: Path) -> cv2.VideoCapture:
    # An absolute path cannot be taken for a URL.
    reader = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)
    if not reader.isOpened():
        raise UwgenError(f"{path} is truncated, damaged or not a video. Replace it.")
    return reader


def _frames(reader: cv2.VideoCapture) -> Iterator[Image]:
    while (result := reader.read())[0]:
        yield np.asarray(result[1])


def _write(
    source: Path,
    reader: cv2.VideoCapture,
    path: Path,
    change: Callable[[Image], Image],
    threads: int,
) -> int:
    def as_stored(frame: Image) -> Image:
        changed = change(np.asarray(cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)))
        return np.asarray(cv2.cvtColor(changed, cv2.COLOR_RGB2BGR))

    if (frame := next(_frames(reader), None)) is None:
        return 0
    height, width = frame.shape[:2]
    limits.check_size(width, height, str(source))
    codec, rate = cv2.VideoWriter.fourcc(*CODECS[path.suffix[1:]]), reader.get(cv2.CAP_PROP_FPS)
    writer = cv2.VideoWriter(str(path), cv2.CAP_FFMPEG, codec, rate, (width, height))
    frames = 0
    try:
        if width % 2 or height % 2 or not writer.isOpened():  # the encoder would crop an odd side
            raise UwgenError(
                f"{source} cannot be encoded at {width}x{height} and {rate:g} frames a second. "
                "Crop it to even sides, or give its frames as images."
            )
        for changed in in_order(as_stored, chain([frame], _frames(reader)), threads):
            writer.write(changed)
            frames += 1
    finally:
        writer.release()
    return frames
