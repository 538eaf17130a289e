"""The long drawn drive that review.py reviews, with its analysis and its truth.

Drawing and measuring two hours would take far longer than reviewing them. So a reel of short
scenes is drawn and measured once, and the drive is spliced from it, packets and signals alike.
The classifier then runs over the whole drive, as it does after any analysis.
"""

from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from lidwatch.core.review import Review, rerun
from lidwatch.core.review.storage import review_folder
from lidwatch.core.signals.store import StoredSignals
from lidwatch.core.study import analyse_file
from lidwatch.core.utils import atomic_write, finish
from lidwatch.core.video.demo.render import DriverRenderer
from lidwatch.core.video.demo.script import DriveScript, ScriptedClosure, ScriptedGlance
from lidwatch.core.video.sources.index_cache import cache_index
from lidwatch.core.video.sources.video_file import load_video

FPS, SCENE_S, DRIVE_S = 25, 8, 2 * 3600
SCENE_FRAMES = FPS * SCENE_S
"""A scene is one group of pictures, so a seek costs as much as in a camera's own file."""
ONSET_S = 2.0

SCENES: dict[str, tuple[float, dict]] = {
    # Name: how many there are (the first fills the rest), and what happens between two blinks.
    "blinks": (0, {"closures": [ScriptedClosure(3.6)]}),
    "slow blink": (150, {"closures": [ScriptedClosure(3, 0.12, 0.18, 0.24)]}),
    "short sleep": (13, {"closures": [ScriptedClosure(ONSET_S, 0.25, 0.8, 0.35)]}),
    "long sleep": (12, {"closures": [ScriptedClosure(ONSET_S, 0.4, 2.2, 0.4)]}),
    "glance down": (120, {"glances": [ScriptedGlance(ONSET_S, 3.8, up=-20)]}),
    "deep glance down": (
        40,
        {
            "glances": [ScriptedGlance(ONSET_S, 3.8, right=10, up=-32)],
            "closures": [ScriptedClosure(ONSET_S, 0.35, 1.1, 0.35, depth=0.7)],
        },
    ),
    "short dropout": (40, {"absences": [(3.0, 4.2)]}),
    "long dropout": (12, {"absences": [(ONSET_S, 5.6)]}),
}


def make_drive(work: Path) -> Path:
    """Return the drive's analysed video, which is made once."""
    path = work / "2-hours.mp4"
    if not (review_folder(path) / "states.h5").exists():
        reel, order = _make_reel(work / "reel.mp4"), _order_scenes()
        _splice(reel, path, order)
        _splice_analysis(reel, path, order)
    return path


def list_sleep_times() -> np.ndarray:
    """Return a time within each of the drive's microsleeps."""
    is_sleep = np.array(["sleep" in name for name in SCENES])
    return SCENE_S * np.flatnonzero(is_sleep[_order_scenes()]) + ONSET_S + 0.6


def _order_scenes() -> np.ndarray:
    repeats = [count for count, _ in SCENES.values()]
    repeats[0] = DRIVE_S // SCENE_S - sum(repeats)
    return np.random.default_rng(0).permutation(np.repeat(np.arange(len(SCENES)), repeats))


def _make_reel(path: Path) -> Path:
    if not path.exists():
        camera, noise = DriverRenderer(), np.random.default_rng(0)
        options = {"g": str(SCENE_FRAMES), "sc_threshold": "0", "preset": "veryfast", "b": "800k"}
        poses = []
        for _, scene in SCENES.values():
            closures = [ScriptedClosure(0.5), *scene.get("closures", ()), ScriptedClosure(7)]
            script = DriveScript(SCENE_S, **scene | {"closures": closures})
            poses += script.poses(script.times(FPS))
        with atomic_write(path) as draft, av.open(draft, "w", "mp4") as container:
            stream = container.add_stream("h264", rate=FPS, options=options)
            stream.height, stream.width = camera.render(poses[0]).shape
            for number, image in enumerate(map(camera.render, poses)):
                noisy = cv2.add(image, noise.integers(0, 8, image.shape, np.uint8))
                frame = av.VideoFrame.from_ndarray(noisy, "gray")
                frame.pts, frame.time_base = number, Fraction(1, FPS)
                container.mux(stream.encode(frame))
            container.mux(stream.encode(None))
    finish(analyse_file(path))
    return path


def _splice(reel: Path, path: Path, order: np.ndarray) -> None:
    with av.open(reel) as source, atomic_write(path) as draft, av.open(draft, "w", "mp4") as target:
        original = source.streams.video[0]
        stream = target.add_stream_from_template(original)
        packets = [packet for packet in source.demux(original) if packet.size]
        for place, scene in enumerate(order.tolist()):
            for model in packets[scene * SCENE_FRAMES : (scene + 1) * SCENE_FRAMES]:
                shift = (place - scene) * SCENE_FRAMES * model.duration
                packet = av.Packet(bytes(model))
                packet.pts, packet.dts = model.pts + shift, model.dts + shift
                packet.duration, packet.time_base = model.duration, model.time_base
                packet.is_keyframe, packet.stream = model.is_keyframe, stream
                target.mux(packet)


def _splice_analysis(reel: Path, path: Path, order: np.ndarray) -> None:
    measured, recording = StoredSignals.load(review_folder(reel)), load_video(path)
    rows = (order[:, None] * SCENE_FRAMES + np.arange(SCENE_FRAMES)).ravel()
    columns = {name: column[rows] for name, column in measured.columns.items()}
    with Review.for_recording(recording) as review:
        StoredSignals(recording.times, measured.provenance, columns, len(rows)).save(review.folder)
        finish(rerun(review.folder))
        cache_index(recording, review.folder)
