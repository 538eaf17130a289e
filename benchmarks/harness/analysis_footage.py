"""Real clips, looped to any length at a camera's size and rate."""

from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from lidwatch.core.video.sources.video_file import load_video

LOOP_S = 120
GOP = 250


def looped(clip: Path, size: tuple[int, int], fps: int, loops: int, work: Path) -> Path:
    """H.264 with B-frames. The clip plays forwards and backwards, so that it never jumps."""
    path = work / f"{clip.stem}-{size[0]}x{size[1]}-{fps}fps-{loops}.mp4"
    if not path.exists():
        draft = path.with_name("draft.mp4")
        if loops == 1:
            _encode(clip, size, fps, draft)
        else:
            _repeat(looped(clip, size, fps, 1, work), loops, draft)
        draft.replace(path)
    return path


def _encode(clip: Path, size: tuple[int, int], fps: int, path: Path) -> None:
    recording = load_video(clip)
    with recording.reader() as reader:
        images = [_fitted(image, size) for image in reader.frames()]
    # Every frame is a new one: a clip that was filmed more slowly plays faster.
    step = max(round(1 / recording.times.interval / fps), 1)
    order = np.concatenate([np.arange(len(images) - 1), np.arange(len(images) - 1, 0, -1)])
    with av.open(path, "w") as container:
        options = {"preset": "veryfast", "crf": "23", "g": str(GOP)}
        stream = container.add_stream("libx264", fps, options)
        stream.width, stream.height = size
        for number in np.resize(order[::step], LOOP_S * fps):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(images[number], "yuv420p")))
        container.mux(stream.encode())


def _fitted(image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Scaled to fill the size, and cut evenly."""
    width, height = size
    scale = max(width / image.shape[1], height / image.shape[0])
    image = cv2.resize(image, None, fx=scale, fy=scale)
    top, left = (image.shape[0] - height) // 2, (image.shape[1] - width) // 2
    return cv2.cvtColor(image[top : top + height, left : left + width], cv2.COLOR_RGB2YUV_I420)


def _repeat(source: Path, loops: int, path: Path) -> None:
    with av.open(path, "w") as container:
        stream = None
        for loop in range(loops):
            with av.open(source) as part:
                video = part.streams.video[0]
                stream = stream or container.add_stream_from_template(video)
                shift = round(Fraction(loop * LOOP_S) / video.time_base)
                for packet in (packet for packet in part.demux(video) if packet.size):
                    packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                    packet.stream = stream
                    container.mux(packet)
