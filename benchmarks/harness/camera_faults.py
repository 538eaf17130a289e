"""The faults of cabin cameras, each applied to a real clip at a random time and strength."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from numpy.random import Generator

from lidwatch.core.review import ReviewState
from lidwatch.core.signals import ChangeKind

TIME_BASE = Fraction(1, 90_000)


@dataclass(frozen=True)
class Clip:
    """Grey pictures with their times, and what a fault has done to them."""

    images: Sequence[np.ndarray]
    times_s: np.ndarray
    face: tuple[float, float, float]
    """The usual x, y and side of the driver's face."""
    delay_s: float = 0
    """How much later everything happens than in the clean clip."""
    hidden: tuple[float, float] = (0, 0)
    """When the fault leaves nothing to see."""
    is_recognised: Callable[[ReviewState], bool] | None = None
    """Whether the results name the fault, if they are meant to."""
    container: str = "mp4"
    clock_restart: int = 0
    second_stream: bool = False

    @property
    def fps(self) -> float:
        return 1 / float(np.median(np.diff(self.times_s)))

    def pick(self, rng: Generator, shortest_s: float, longest_s: float) -> tuple[int, int]:
        """Return the start and stop of a random run of frames."""
        count = int(min(rng.uniform(shortest_s, longest_s) * self.fps, len(self.images) * 0.6))
        start = int(rng.integers(1, len(self.images) - count))
        return start, start + count

    def treated(self, treat: Callable[[int, np.ndarray], np.ndarray]) -> "Clip":
        return replace(self, images=[treat(n, image) for n, image in enumerate(self.images)])


def frozen(clip: Clip, _: Clip, rng: Generator) -> Clip:
    start, stop = clip.pick(rng, 0.6, 5)
    hidden = clip.times_s[start], clip.times_s[stop]

    def is_found(state: ReviewState) -> bool:
        return state.signals.pictures.frozen[start + 1 : stop].mean() > 0.8

    stuck = clip.treated(lambda n, image: clip.images[start] if start <= n < stop else image)
    return replace(stuck, hidden=hidden, is_recognised=is_found)


def dropped(clip: Clip, _: Clip, rng: Generator) -> Clip:
    start, stop = clip.pick(rng, 0.2, 2)
    return replace(
        clip,
        images=[*clip.images[:start], *clip.images[stop:]],
        times_s=np.delete(clip.times_s, slice(start, stop)),
        hidden=(clip.times_s[start], clip.times_s[stop]),
    )


def padded(clip: Clip, _: Clip, rng: Generator) -> Clip:
    rate = min(rng.uniform(4, 12), clip.fps / 2)
    shown = np.searchsorted(clip.times_s, np.floor(clip.times_s * rate) / rate - 1e-6)

    def is_found(state: ReviewState) -> bool:
        return abs((state.signals.footage.true_rate or 0) / rate - 1) < 0.2

    return replace(clip.treated(lambda n, _: clip.images[shown[n]]), is_recognised=is_found)


def leaning_in(clip: Clip, _: Clip, rng: Generator) -> Clip:
    start, stop = clip.pick(rng, 0.3, 1.5)
    start, stop = (0, stop - start) if rng.random() < 0.5 else (start, stop)
    zoom, centre = rng.uniform(2, 3.2), np.array(clip.images[0].shape[::-1]) / 2
    near = clip.treated(
        lambda n, image: _warp(image, clip.face, centre, zoom) if start <= n < stop else image
    )
    return replace(near, hidden=(clip.times_s[start], clip.times_s[stop]))


def camera_moved(clip: Clip, _: Clip, rng: Generator) -> Clip:
    size, side = np.array(clip.images[0].shape[::-1]), clip.face[2]
    margin = np.minimum(0.6 * side, size / 2)
    places = rng.uniform(margin, size - margin, (3, 2))
    furthest = max(places, key=lambda place: np.hypot(*(place - clip.face[:2])))
    return _move_camera(clip, rng, furthest, 1, rng.uniform(-12, 12))


def camera_zoomed(clip: Clip, _: Clip, rng: Generator) -> Clip:
    height, width = clip.images[0].shape
    zoom = rng.uniform(1.4, 2.2)
    zoom = zoom if zoom * clip.face[2] < 0.9 * min(width, height) else 1 / zoom
    return _move_camera(clip, rng, np.array([width / 2, height / 2]), zoom, 0)


def rotated(clip: Clip, _: Clip, rng: Generator) -> Clip:
    quarters = int(rng.integers(1, 4))
    turned = clip.treated(lambda _, image: np.rot90(image, quarters))
    return replace(turned, is_recognised=lambda state: state.rotation == 90 * quarters)


def passenger(clip: Clip, other: Clip, rng: Generator) -> Clip:
    side, height = clip.face[2] * rng.uniform(0.5, 0.9), len(clip.images[0])
    width, left = 2 * round(0.9 * side), rng.random() < 0.5
    place, zoom = (width / 2, clip.face[1]), side / other.face[2]

    def add(n: int, image: np.ndarray) -> np.ndarray:
        beside = _warp(_bounced(other, n), other.face, place, zoom, size=(width, height))
        return np.hstack([beside, image] if left else [image, beside])

    return replace(clip.treated(add), is_recognised=lambda s: s.signals.footage.face_count > 1)


def driver_swap(clip: Clip, other: Clip, rng: Generator) -> Clip:
    count, size = int(rng.uniform(4, 10) * clip.fps), clip.images[0].shape[::-1]
    place = clip.face[:2] + rng.uniform(-0.3, 0.3, 2) * clip.face[2]
    zoom, delay_s = clip.face[2] * rng.uniform(0.8, 1.2) / other.face[2], count / clip.fps
    first = [_warp(_bounced(other, n), other.face, place, zoom, size=size) for n in range(count)]

    def is_found(state: ReviewState) -> bool:
        swaps = [c.frame for c in state.signals.footage.changes if c.kind is ChangeKind.DRIVER]
        return any(abs(frame - count) < clip.fps for frame in swaps)

    times_s = np.append(np.arange(count) / clip.fps, delay_s + clip.times_s)
    return Clip([*first, *clip.images], times_s, clip.face, delay_s, is_recognised=is_found)


def strobed(clip: Clip, _: Clip, rng: Generator) -> Clip:
    period, gain = (int(rng.integers(2, 4)) if clip.fps > 20 else 2), rng.uniform(0, 0.4)
    phase = rng.integers(period)
    dimmed = clip.treated(lambda n, image: image if n % period == phase else _lit(image, gain))
    return replace(dimmed, is_recognised=lambda s: "lights" in "".join(s.notices))


def dark(clip: Clip, _: Clip, rng: Generator) -> Clip:
    gain, sigma = rng.uniform(0.08, 0.3), rng.uniform(1, 4)
    shape = clip.images[0].shape
    noise = sigma * rng.standard_normal((shape[0] + 256, shape[1]), np.float32)
    return clip.treated(lambda _, im: _lit(im, gain, noise[rng.integers(256) :][: shape[0]]))


def overexposed(clip: Clip, _: Clip, rng: Generator) -> Clip:
    gain = rng.uniform(1.6, 3)
    return clip.treated(lambda _, image: _lit(image, gain))


def clock_restarts(clip: Clip, _: Clip, rng: Generator) -> Clip:
    def runs_on(state: ReviewState) -> bool:
        return abs(state.times.starts[-1] - clip.times_s[-1]) < 0.2

    restart = clip.pick(rng, 1, 1)[0]
    return replace(clip, container="ts", clock_restart=restart, is_recognised=runs_on)


def bare_stream(clip: Clip, _: Clip, rng: Generator) -> Clip:
    return replace(clip, container="h264")


def second_stream(clip: Clip, _: Clip, rng: Generator) -> Clip:
    return replace(clip, second_stream=True)


FAULTS = (
    *(frozen, dropped, padded, leaning_in, camera_moved, camera_zoomed, rotated, passenger),
    *(driver_swap, strobed, dark, overexposed, clock_restarts, bare_stream, second_stream),
)


def write_clip(clip: Clip, stem: Path, rng: Generator) -> Path:
    """Encode with H.264, at a random quality and distance between keyframes."""
    path = stem.with_name(f"{stem.name}.{clip.container}")
    options = {
        "preset": str(rng.choice(["ultrafast", "superfast"])),
        "crf": str(rng.integers(18, 27)),
        "g": str(rng.choice([15, 30, 60, 250])),
        "threads": "1",
    }
    cut, form = clip.clock_restart, {"ts": "mpegts"}.get(clip.container, clip.container)
    parts = [(slice(cut), 80.0), (slice(cut, None), 10.0)] if cut else [(slice(None), 0.0)]
    with path.open("w+b") as file:
        for frames, start_s in parts:
            with av.open(file, "w", form) as container:
                streams = [
                    container.add_stream("libx264", round(clip.fps), options)
                    for _ in range(1 + clip.second_stream)
                ]
                for stream in streams:
                    stream.height, stream.width = clip.images[0].shape
                    stream.codec_context.time_base = TIME_BASE
                times_s = clip.times_s[frames] - clip.times_s[frames][0] + start_s
                for image, time_s in zip(clip.images[frames], times_s, strict=True):
                    # The first of two streams shows the scene's top edge, stretched.
                    views = [image[np.zeros(len(image), int)], image][-len(streams) :]
                    for stream, view in zip(streams, views, strict=True):
                        frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(view), "gray")
                        frame.pts, frame.time_base = round(time_s / TIME_BASE), TIME_BASE
                        container.mux(stream.encode(frame))
                for stream in streams:
                    container.mux(stream.encode())
    return path


def _move_camera(clip: Clip, rng: Generator, to: np.ndarray, zoom: float, roll: float) -> Clip:
    """Move the face to a new place for good, in up to half a second."""
    start, stop = clip.pick(rng, 0, 0.5)

    def move(n: int, image: np.ndarray) -> np.ndarray:
        share = np.clip((n + 1 - start) / (stop + 1 - start), 0, 1)
        place = clip.face[:2] + share * (to - clip.face[:2])
        return _warp(image, clip.face, place, zoom**share, share * roll) if share else image

    return clip.treated(move)


def _warp(
    image: np.ndarray,
    face: Sequence[float],
    to: Sequence[float] | np.ndarray,
    zoom: float,
    roll: float = 0,
    size: Sequence[int] = (),
) -> np.ndarray:
    matrix = cv2.getRotationMatrix2D(face[:2], roll, zoom)
    matrix[:, 2] += np.subtract(to, face[:2])
    return cv2.warpAffine(image, matrix, tuple(size) or image.shape[::-1])


def _bounced(clip: Clip, frame: int) -> np.ndarray:
    """Return a frame of a clip that plays forwards and backwards without end."""
    last = len(clip.images) - 1
    return clip.images[last - abs(frame % (2 * last) - last)]


def _lit(image: np.ndarray, gain: float, noise: np.ndarray | float = 0) -> np.ndarray:
    return np.clip(image * np.float32(gain) + noise, 0, 255).astype(np.uint8)
