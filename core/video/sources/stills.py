"""Decode, time and fingerprint frames that are stored as separate images, in folders or in HDF5."""

import hashlib
import io
from abc import abstractmethod
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
from av.video.frame import VideoFrame
from numpy.typing import NDArray
from PIL.BmpImagePlugin import BmpImageFile
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile
from PIL.PpmImagePlugin import PpmImageFile
from PIL.TiffImagePlugin import TiffImageFile
from PIL.WebPImagePlugin import WebPImageFile

from ...utils import LidwatchError, regular_file_size, wrap_os_error
from ..ffmpeg.container import MAX_PIXELS, describe_oversize
from ..images import DisplayFormat
from ..recording import DecodedFrame, Decoder
from ..times import MAX_DURATION_S, FrameTimes

SAMPLED_FRAMES = 9
FPS_RANGE = 1, 2000
"""In frames per second. A lower rate means times in milliseconds, or is too slow for blinks."""
PIXEL_FORMATS = {(1, ()): "gray", (2, ()): "gray16le", (1, (3,)): "rgb24", (2, (3,)): "rgb48le"}
HEADER_READERS = (
    PngImageFile,
    JpegImageFile,
    PpmImageFile,
    TiffImageFile,
    BmpImageFile,
    WebPImageFile,
)
"""Pillow reads an image's size first, as OpenCV cannot give it without decoding the image."""
MAX_IMAGE_BYTES = 10 * MAX_PIXELS


class NoFrameRateError(LidwatchError):
    """A recording's frames have no times, and no rate was given. The rate is never guessed."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause)
        self.path, self.cause = path, cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}; give the frame rate with --fps"


class StillDecoder(Decoder):
    """A decoder of frames that can each be read directly."""

    @abstractmethod
    def samples(self, number: int) -> np.ndarray | None:
        """Return a frame's grey or RGB pixels as stored, or None if it cannot be read."""

    def step_towards(self, number: int) -> DecodedFrame:
        if number < 0:
            raise IndexError(f"no frame {number}")
        return number, _to_frame(self.samples(number))


def is_supported_image(shape: tuple[int, ...], dtype: np.dtype) -> bool:
    """Return whether an array is a grey or RGB image of 8 or 16 bits, within the limits."""
    known = dtype.kind == "u" and (dtype.itemsize, shape[2:]) in PIXEL_FORMATS and len(shape) >= 2
    return known and all(shape[:2]) and not describe_oversize(*shape[1::-1])


def sample_frames(path: Path, decoder: StillDecoder, count: int) -> tuple[DisplayFormat, bytes]:
    """Read frames from all over a recording, and return their display format and a hash."""
    digest = hashlib.sha256()

    def frames() -> Iterator[VideoFrame]:
        for number in np.unique(np.linspace(0, count - 1, SAMPLED_FRAMES).astype(int)).tolist():
            samples = decoder.samples(number)
            if samples is not None and (frame := _to_frame(samples)):
                digest.update(samples.tobytes())
                yield frame

    others = frames()
    if (first := next(others, None)) is None:
        raise LidwatchError(
            f"{path}: its frames are not grey or colour images of 8 or 16 bits"
            f" and at most {MAX_PIXELS // 10**6} megapixels"
        )
    display = DisplayFormat.from_frames(first, 1.0, others)
    deque(others, maxlen=0)  # They are hashed as they are read.
    return display, digest.digest()


def combine_fingerprint(hashes: Iterable[bytes], times: FrameTimes) -> str:
    """Return a recording's fingerprint from hashes of its content and from its times.

    The same images at other times give other events, so they count as another recording.
    """
    microseconds = np.round(times.starts * 1e6).astype("<i8")
    return hashlib.sha256(b"".join([*hashes, microseconds.tobytes()])).hexdigest()[:32]


def parse_frame_rate(text: str) -> float:
    """Parse a typed frame rate, in frames per second."""
    with suppress(ValueError):
        if FPS_RANGE[0] <= (fps := float(text.replace(",", "."))) <= FPS_RANGE[1]:
            return fps
    raise LidwatchError(f"Type a rate from {FPS_RANGE[0]} to {FPS_RANGE[1]}, such as 30 or 59.94")


def constant_rate_times(path: Path, count: int, fps: float) -> FrameTimes:
    """Return evenly spaced times for `count` frames. `path` is for the error message."""
    if not FPS_RANGE[0] <= fps <= FPS_RANGE[1]:
        raise LidwatchError(f"{path}: the frame rate must be from {FPS_RANGE[0]} to {FPS_RANGE[1]}")
    return FrameTimes(np.arange(count) / fps)


def interpolate_times(
    path: Path, stamps_s: NDArray[np.float64]
) -> tuple[FrameTimes, tuple[str, ...]]:
    """Turn rising timestamps with NaN for gaps into frame times, and warn of any gaps."""
    frames, timed = np.arange(len(stamps_s)), np.flatnonzero(~np.isnan(stamps_s))
    if len(timed) < 2:
        raise LidwatchError(f"{path}: fewer than two frames have a time")
    seconds = stamps_s[timed] - stamps_s[timed[0]]
    usual = float(np.median(np.diff(seconds) / np.diff(timed)))
    if not (usual > 0 and FPS_RANGE[0] <= 1 / usual <= FPS_RANGE[1]):
        raise LidwatchError(
            f"{path}: the frames would be {usual:g} s apart; are the times in another unit?"
        )
    if not seconds[-1] <= MAX_DURATION_S:
        raise LidwatchError(f"{path}: the times span over a week; is one of them wrong?")
    starts = np.interp(frames, timed, seconds) + usual * (frames - frames.clip(*timed[[0, -1]]))
    starts -= starts[0]
    if not (np.diff(starts) > 0).all():
        raise LidwatchError(f"{path}: the times of some frames are too close to tell apart")
    missing = len(frames) - len(timed)
    warning = f"Times are interpolated for {missing:,} of the {len(frames):,} frames."
    return FrameTimes(starts), (warning,) if missing else ()


def _to_frame(samples: np.ndarray | None) -> VideoFrame | None:
    if samples is None or not is_supported_image(samples.shape, samples.dtype):
        return None
    native = np.ascontiguousarray(samples, samples.dtype.newbyteorder("="))
    return VideoFrame.from_ndarray(native, PIXEL_FORMATS[samples.itemsize, samples.shape[2:]])


def read_image(path: Path, flags: int) -> np.ndarray | None:
    """Decode an image file with OpenCV's `flags`, or return None if it is damaged or too large.

    A missing file raises an error, so that it is never taken for a black frame.
    """
    if regular_file_size(path) > MAX_IMAGE_BYTES:
        return None
    with wrap_os_error(path, "read"):
        content = path.read_bytes()
    if (size := _read_image_size(io.BytesIO(content))) and not describe_oversize(*size):
        with suppress(cv2.error):
            return cv2.imdecode(np.frombuffer(content, np.uint8), flags)
    return None


def check_image_size(image: Path, recording: Path) -> None:
    """Refuse a recording if the file `image` starts with a picture that is over the limit."""
    regular_file_size(image)
    with wrap_os_error(image, "read"), image.open("rb") as file:
        size = _read_image_size(file)
    if size and (cause := describe_oversize(*size)):
        raise LidwatchError(f"{recording}: {cause}")


def _read_image_size(file: BinaryIO) -> tuple[int, int] | None:
    for header in HEADER_READERS:
        file.seek(0)
        with suppress(SyntaxError, OSError, ValueError, OverflowError):
            return header(file).size
    return None
