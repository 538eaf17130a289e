"""Write H.264 MP4 files that keep the time of every frame."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path
from types import TracebackType
from typing import Self

import av
import cv2
import numpy as np
from av.error import FFmpegError
from av.video.frame import VideoFrame
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from ..utils import atomic_write
from .images import ImageArray
from .times import DEFAULT_INTERVAL_S

SYNTHETIC_MARK = "Synthetic video drawn by Lidwatch"
TICKS_PER_S = 90_000
KEYFRAME_EVERY = 60
BT709 = 1


class VideoWriter:
    """A context manager that writes a video. The file appears only if the block succeeds."""

    def __init__(
        self,
        path: Path,
        width: int,
        height: int,
        *,
        synthetic: bool = False,
        comment: str = "",
        crf: int = 18,
        preset: str = "veryfast",
    ) -> None:
        self._shape = height, width
        # Without B-frames, MP4 keeps uneven times and the total duration exactly.
        options = {"crf": str(crf), "preset": preset, "bf": "0", "g": str(KEYFRAME_EVERY)}
        tags = {"comment": SYNTHETIC_MARK if synthetic else "", "description": comment}
        self._file = self._open_file(path, tags, options)
        self._reformatter = VideoReformatter()
        self._first_s = 0.0
        self._tick: int | None = None
        self._last_ticks = round(DEFAULT_INTERVAL_S * TICKS_PER_S)

    def __enter__(self) -> Self:
        self._file.__enter__()
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self._file.__exit__(kind, error, traceback)

    def write(self, image: ImageArray, time_s: float, duration_s: float | None = None) -> None:
        """Add a (height, width) grey or (height, width, 3) RGB image at `time_s`.

        Each frame lasts until the next. The last lasts `duration_s`, or as long as the one before.
        """
        if image.shape[:2] != self._shape:
            raise ValueError(f"an image of shape {image.shape} in a video of {self._shape}")
        if self._tick is None:
            self._first_s, tick = time_s, 0
        else:
            tick = max(round((time_s - self._first_s) * TICKS_PER_S), self._tick + 1)
            self._last_ticks = tick - self._tick
        if duration_s is not None:
            self._last_ticks = max(round(duration_s * TICKS_PER_S), 1)
        frame = self._to_yuv(image)
        frame.pts = self._tick = tick
        frame.time_base = Fraction(1, TICKS_PER_S)
        self._encode(frame)

    @contextmanager
    def _open_file(
        self, path: Path, tags: dict[str, str], options: dict[str, str]
    ) -> Iterator[None]:
        with atomic_write(path) as draft:
            muxing = {"movflags": "+faststart", "movie_timescale": str(TICKS_PER_S)}
            self._container = av.open(f"file:{draft}", "w", "mp4", container_options=muxing)
            try:
                self._container.metadata.update({tag: text for tag, text in tags.items() if text})
                self._stream = self._container.add_stream("libx264", rate=30, options=options)
                codec = self._stream.codec_context
                codec.height, codec.width = (side + side % 2 for side in self._shape)
                codec.pix_fmt, codec.color_range = "yuv420p", ColorRange.MPEG
                codec.colorspace = codec.color_primaries = codec.color_trc = BT709
                codec.time_base = self._stream.time_base = Fraction(1, TICKS_PER_S)
                codec.sample_aspect_ratio = Fraction(1)
                codec.thread_type = "AUTO"
                self._container.start_encoding()
                yield
                self._encode(None)
            except BaseException:
                with suppress(FFmpegError):  # The first error is the one to report.
                    self._container.close()
                raise
            self._container.close()

    def _to_yuv(self, image: ImageArray) -> VideoFrame:
        height, width = self._shape
        even = cv2.copyMakeBorder(image, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
        if even.ndim == 2:
            luma = cv2.convertScaleAbs(even, alpha=219 / 255, beta=16)
            chroma = np.full((len(luma) // 2, luma.shape[1]), 128, np.uint8)
            return VideoFrame.from_ndarray(np.vstack([luma, chroma], dtype=np.uint8), "yuv420p")
        return self._reformatter.reformat(
            VideoFrame.from_ndarray(np.asarray(even, np.uint8), "rgb24"),
            format="yuv420p",
            dst_colorspace=Colorspace.ITU709,
            dst_color_range=ColorRange.MPEG,
            threads=1,
        )

    def _encode(self, frame: VideoFrame | None) -> None:
        for packet in self._stream.encode(frame):
            # The muxer uses the duration of the last packet only.
            packet.duration = self._last_ticks
            self._container.mux(packet)
