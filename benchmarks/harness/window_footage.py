"""The two recordings that window.py opens. They are made once, and kept in a work folder."""

from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from lidwatch.core.eyes.states import EyeState, ModelStates
from lidwatch.core.eyes.store import load_states, save_states
from lidwatch.core.review.review import Review
from lidwatch.core.review.storage.folder import review_folder
from lidwatch.core.signals.store import StoredSignals
from lidwatch.core.study.pipeline import analyse_file
from lidwatch.core.utils.files import atomic_write
from lidwatch.core.utils.jobs import finish
from lidwatch.core.video.demo.render import DriverRenderer
from lidwatch.core.video.demo.script import DriveScript, ScriptedClosure
from lidwatch.core.video.sources.index_cache import cache_index, load_cached_index
from lidwatch.core.video.sources.video_file import load_video
from lidwatch.core.video.times import FrameTimes

GOP = 250
DRIVE = DriveScript(
    GOP / 30,
    [
        ScriptedClosure(0.7),
        ScriptedClosure(2.5, hold=0.8),
        ScriptedClosure(5.5),
        ScriptedClosure(7),
    ],
)
HD_FRAMES = 4 * GOP
LONG_FRAMES = 8 * 3600 * 60
LONG_EVENTS = 20_000
JUDGED_EVENTS = 2_000


def hd_video(work: Path) -> Path:
    """A drawn driver with sensor noise, 1280x720 at 30 fps and 4 Mbit/s, and its analysis."""
    path = work / "720p.mp4"
    if not path.exists():
        _repeat(_one_group(work / "720p-group.mp4", (1280, 720), 30, "4M"), path, HD_FRAMES)
    if not (review_folder(path) / "states.h5").exists():
        finish(analyse_file(path))
    return path


def long_video(work: Path) -> Path:
    """Eight hours at 60 fps with a tiny image, and a review of which a tenth is judged."""
    path = work / "8-hours.mp4"
    if not path.exists():
        _repeat(_one_group(work / "tiny-group.mp4", (64, 48), 60, "10k"), path, LONG_FRAMES)
    if not (review_folder(path) / "states.h5").exists():
        short = review_folder(hd_video(work))
        with Review.for_recording(load_video(path)) as review:
            _repeat_analysis(short, review.folder, review.state.times)
            review.reload()
            review.confirm(review.state.events[row] for row in range(JUDGED_EVENTS))
    # As the first opening, or the analysis, would have left it.
    folder = review_folder(path)
    cache_index(load_cached_index(path, folder) or load_video(path), folder)
    return path


def _one_group(path: Path, size: tuple[int, int], fps: int, bit_rate: str) -> Path:
    camera, noise = DriverRenderer(), np.random.default_rng(0)
    options = {"g": str(GOP), "sc_threshold": "0", "preset": "veryfast", "b": bit_rate}
    with av.open(path, "w") as container:
        stream = container.add_stream("h264", rate=fps, options=options)
        stream.width, stream.height = size
        for number, pose in enumerate(DRIVE.poses(DRIVE.times())):
            drawn = camera.render(pose)
            spare = (len(drawn) * size[0] // size[1] - drawn.shape[1]) // 2
            image = cv2.resize(np.pad(drawn, ((0, 0), (spare, spare)), "edge"), size)
            image = cv2.add(image, noise.integers(0, 8, image.shape, np.uint8))
            frame = av.VideoFrame.from_ndarray(image, "gray")
            frame.pts, frame.time_base = number, Fraction(1, fps)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def _repeat(group: Path, path: Path, frames: int) -> None:
    """Copy the packets of one group of images again and again, with rising times."""
    with (
        av.open(group) as source,
        atomic_write(path) as draft,
        av.open(draft, "w", "mp4") as target,
    ):
        original = source.streams.video[0]
        stream = target.add_stream_from_template(original)
        packets = [packet for packet in source.demux(original) if packet.size]
        for number in range(frames):
            model = packets[number % GOP]
            shift = (number - number % GOP) * model.duration
            packet = av.Packet(bytes(model))
            packet.pts, packet.dts = model.pts + shift, model.dts + shift
            packet.duration, packet.time_base = model.duration, model.time_base
            packet.is_keyframe, packet.stream = model.is_keyframe, stream
            target.mux(packet)
    group.unlink()


def _repeat_analysis(source: Path, folder: Path, times: FrameTimes) -> None:
    """Measured signals over and over, under made-up states with `LONG_EVENTS` closures."""
    short, rows = StoredSignals.load(source), np.arange(len(times)) % HD_FRAMES
    columns = {name: column[rows] for name, column in short.columns.items()}
    random, spacing = np.random.default_rng(0), len(times) // LONG_EVENTS
    state = np.zeros(len(times), np.int8)
    for first in spacing * np.arange(LONG_EVENTS) + random.integers(2, 20, LONG_EVENTS):
        stop = first + (50 if random.random() < 0.02 else random.integers(8, 20))
        state[first:stop], state[first + 2 : stop - 3] = EyeState.PARTIAL, EyeState.CLOSED
    ear = 0.3 - 0.12 * state[:, None] + random.normal(0, 0.01, (len(times), 2))
    columns["ear_per_eye"] = ear.astype(np.float32)
    StoredSignals(times, short.provenance, columns, len(times)).save(folder)
    confidence = random.uniform(0.6, 1, len(times)).astype(np.float32)
    openness = (1 - state / 2).astype(np.float32)
    save_states(
        folder, ModelStates(state, confidence, openness, provenance=load_states(source).provenance)
    )
