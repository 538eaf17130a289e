"""Videos with the frame number burned into the image, as a row of black and white bars."""

from fractions import Fraction

import av
import numpy as np

BITS = 16
SIZE = (128, 96)


def numbered_image(number, size=SIZE):
    """Grey. The top half holds the number; the bottom half drifts, so that motion is coded."""
    width, height = size
    x, y = np.meshgrid(np.arange(width), np.arange(height))
    bars = np.where(number >> (x * BITS // width) & 1, 230, 25)
    waves = 128 + 60 * np.sin((x + 2 * number) / 7) * np.cos((y + number) / 9)
    return np.where(y < height // 2, bars, waves).astype(np.uint8)


def number_in(image):
    """The number in an upright grey or RGB image of any size; None if it is all black."""
    if not image.any():
        return None
    height, width = image.shape[:2]
    bars = image[height // 4, (2 * np.arange(BITS) + 1) * width // (2 * BITS)]
    return sum(1 << bit for bit, bar in enumerate(bars) if np.mean(bar) > 128)


def uneven_times(count, seed=0):
    """Seconds for a variable rate, from 8 to 100 frames a second."""
    return np.cumsum([0, *np.random.default_rng(seed).integers(10, 125, count - 1)]) / 1000


def numbered_video(path, count=60, *, fps=30, times=None, size=SIZE, **settings):
    """Write `count` numbered frames at `fps`, or one at each of `times`, and return the path."""
    times = np.arange(count) / fps if times is None else times
    images = (numbered_image(number, size) for number in range(len(times)))
    frames = (av.VideoFrame.from_ndarray(image, "gray") for image in images)
    return encode(path, frames, times, size, fps=fps, **settings)


def encode(
    path,
    frames,
    times,
    size,
    *,
    fps=30,
    codec="libx264",
    pix_fmt="yuv420p",
    options=None,
    muxing=None,
    prepare=lambda stream: None,
    restamp=lambda packet: None,
):
    """`prepare` may change the stream before it starts, and `restamp` each packet."""
    fixed_rate = path.suffix in (".avi", ".mpg", ".h264", ".hevc")
    tick = Fraction(1, fps) if fixed_rate else Fraction(1, 60_000)
    with av.open(f"file:{path}", "w", container_options=muxing or {}) as container:
        stream = container.add_stream(codec, rate=fps, options=options or {})
        stream.codec_context.width, stream.codec_context.height = size
        stream.codec_context.pix_fmt = pix_fmt
        stream.time_base = stream.codec_context.time_base = tick
        stream.codec_context.thread_count = 1
        prepare(stream)
        packets = []
        for frame, time_s in zip(frames, times, strict=True):
            if frame.format.name != pix_fmt:
                limited = pix_fmt.startswith(("yuv4", "nv", "uyvy"))
                frame = frame.reformat(
                    format=pix_fmt, dst_color_range="MPEG" if limited else "JPEG"
                )
            frame.pts, frame.time_base = round(time_s / tick), tick
            packets += stream.encode(frame)
        for packet in [*packets, *stream.encode(None)]:
            restamp(packet)
            container.mux(packet)
    return path
