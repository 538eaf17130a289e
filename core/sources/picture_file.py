"""Decoding a picture file, unless it declares more pixels than a frame may have."""

import io
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
from PIL.BmpImagePlugin import BmpImageFile
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile
from PIL.PpmImagePlugin import PpmImageFile
from PIL.TiffImagePlugin import TiffImageFile
from PIL.WebPImagePlugin import WebPImageFile

from ..errors import explained
from ..system.foreign import plain_file_size
from ..video.source import MAX_PIXELS

HEADERS = PngImageFile, JpegImageFile, PpmImageFile, TiffImageFile, BmpImageFile, WebPImageFile
"""OpenCV cannot be asked for a picture's size before it decodes it."""
MAX_BYTES = 10 * MAX_PIXELS


def read_picture(path: Path, flags: int) -> np.ndarray | None:
    """None if it cannot be decoded. A file that has gone is an error, and never darkness."""
    if plain_file_size(path) > MAX_BYTES:
        return None
    with explained(path, "read"):
        content = path.read_bytes()
    for header in HEADERS:
        with suppress(SyntaxError, OSError, ValueError, OverflowError, cv2.error):
            width, height = header(io.BytesIO(content)).size
            fits = width * height <= MAX_PIXELS
            return cv2.imdecode(np.frombuffer(content, np.uint8), flags) if fits else None
    return None
