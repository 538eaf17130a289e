"""Measure the labelled videos, as they are and degraded, with eye nets that have not seen them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from ...signals import MEASURED_SIGNALS, SegmentMeasurer, Signals
from ...signals.face import TrackerState, survey_seats
from ...utils import Job, Progress, atomic_write, finish, model_version, wrap_os_error
from ...video import FrameTimes, VideoWriter
from ...video.sources import load_video
from ..labelled_videos import FOLDS_FILE, LabelledVideo, TimeInterval

LONGEST_SIDE = 1280
AS_IS = "as_is"


@dataclass(frozen=True)
class Treatment:
    """A way to film a clip again, as another camera would have."""

    name: str
    fps: float | None = None
    scale: float = 1.0
    blur_px: float = 0.0
    gain: float = 1.0
    noise: float = 0.0
    crf: int = 20
    mirrored: bool = False
    only: TimeInterval = (0, np.inf)


TREATMENTS = (
    Treatment("dashcam", fps=15, scale=0.6, noise=1, crf=28, mirrored=True),
    Treatment("night", fps=25, blur_px=0.8, gain=0.4, noise=3),
)


@dataclass(frozen=True, eq=False)
class MeasuredClip:
    """The signals of a labelled video under one treatment."""

    video: LabelledVideo
    treatment: str
    signals: Signals

    def every(self, step: int) -> "MeasuredClip":
        """Keep every `step`th frame, as a slower camera would."""
        times = FrameTimes(self.signals.times.starts[::step])
        columns = {name: values[::step] for name, values in self.signals.columns.items()}
        return replace(self, signals=Signals(times, len(times), columns))


def read_held_out_nets(folder: Path) -> dict[str, Path]:
    """Return, for each person, the eye net in `folder` that has not seen them."""
    with wrap_os_error(folder / FOLDS_FILE, "read this; write it with train eye-net --held-out"):
        names = json.loads((folder / FOLDS_FILE).read_bytes())
    return {person: (folder / name).resolve() for person, name in names.items()}


def measure_clips(
    videos: Sequence[LabelledVideo],
    treatments: Sequence[Treatment],
    nets: dict[str, Path],
    work: Path,
) -> Job[list[MeasuredClip]]:
    """Measure each video as it is and under each treatment, caching everything in `work`."""
    clips = []
    for done, video in enumerate(videos):
        yield Progress("Measuring the clips", done, len(videos))
        files = {each.name: film_again(video.path, each, work) for each in treatments}
        for name, path in {AS_IS: video.path, **files}.items():
            clips.append(MeasuredClip(video, name, measure_video(path, nets[video.person], work)))
    return clips


def measure_video(path: Path, net: Path, work: Path) -> Signals:
    """Measure a short video with the eye net in the file `net`, or load its cached signals."""
    cached = work / model_version(str(net)).split()[-1] / f"{path.stem}.npz"
    if not cached.exists():
        cv2.setNumThreads(1)
        recording = load_video(path)
        seating = finish(survey_seats(recording))
        measurer = SegmentMeasurer(recording, seating, eye_model=str(net))
        state = TrackerState(seating.seats)
        columns = measurer.measure(range(len(recording.times)), state, lambda _: None).columns
        measurer.close()
        with atomic_write(cached) as draft, draft.open("wb") as file:
            np.savez(file, allow_pickle=False, time_s=recording.times.starts, **columns)
    with np.load(cached) as stored:
        names = [spec.name for spec in MEASURED_SIGNALS] + ["face", "eyes"]
        columns = {name: stored[name].astype(np.float32) for name in names if name in stored}
        return Signals(FrameTimes(stored["time_s"]), len(stored["time_s"]), columns)


def film_again(path: Path, treatment: Treatment, work: Path) -> Path:
    """Write a treated copy of a video into `work`, unless it is there, and return its path."""
    target = work / f"{path.stem}-{treatment.name}.mp4"
    if target.exists():
        return target
    recording, rng = load_video(path), np.random.default_rng(0)
    scale = treatment.scale * min(1, LONGEST_SIDE / max(recording.width, recording.height))
    width, height = (2 * round(side * scale / 2) for side in (recording.width, recording.height))
    times_s, (start_s, end_s) = recording.times.starts, treatment.only
    if treatment.fps:
        times_s = np.arange(0, recording.times.duration, 1 / treatment.fps)
    times_s = times_s[(times_s >= start_s) & (times_s <= end_s)]
    with (
        recording.reader(grey=True) as reader,
        VideoWriter(target, width, height, crf=treatment.crf) as writer,
    ):
        for time_s in times_s.tolist():
            image = reader.frame(recording.times.frame_at(time_s + 1e-4))
            image = cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA)
            if treatment.blur_px:
                image = cv2.GaussianBlur(image, (0, 0), treatment.blur_px)
            noise = treatment.noise * rng.standard_normal(image.shape, np.float32)
            image = np.clip(np.float32(treatment.gain) * image + noise, 0, 255).astype(np.uint8)
            writer.write(np.ascontiguousarray(image[:, :: -1 if treatment.mirrored else 1]), time_s)
    return target
