"""Retraining from corrections: python benchmarks/retraining.py DATA/blinks WORK"""

import shutil
import zlib
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import cv2
import numpy as np

from lidwatch.cli.terminal import run_with_progress
from lidwatch.core.events.runs import Runs
from lidwatch.core.eyes.classification import classify
from lidwatch.core.eyes.states import EyeState
from lidwatch.core.eyes.store import save_states
from lidwatch.core.review.review import Review
from lidwatch.core.signals.store import load_signals
from lidwatch.core.training.blink_set import LabelledClip, load_blink_set, score_blinks
from lidwatch.core.training.corrections.retrain import RetrainingResult, retrain_classifier
from lidwatch.core.utils.jobs import finish
from lidwatch.core.video.sources.video_file import load_video
from lidwatch.core.video.writer import VideoWriter

BLUR_PX, BRIGHTNESS, NOISE = 2.5, 0.3, 3
TUNED_ON_PEOPLE = 7
"""The learner's settings were chosen on the first people, and the rest kept apart."""


@dataclass(frozen=True)
class Trial:
    person: str
    retraining: RetrainingResult
    tested: list[LabelledClip]


def degrade(source: Path, target: Path) -> None:
    recording = load_video(source)
    random = np.random.default_rng(zlib.crc32(source.name.encode()))
    size = recording.width, recording.height
    with recording.reader(grey=True) as reader, VideoWriter(target, *size) as writer:
        for image, time_s in zip(reader.frames(), recording.times.starts.tolist(), strict=True):
            dim = BRIGHTNESS * np.asarray(cv2.GaussianBlur(image, (0, 0), BLUR_PX))
            writer.write(np.clip(random.normal(dim, NOISE), 0, 255).astype(np.uint8), time_s)


def with_embedding(clips: list[LabelledClip]) -> list[LabelledClip]:
    return [replace(clip, signals=load_signals(clip.review, embedding=True)) for clip in clips]


def corrected(clip: LabelledClip, scratch: Path) -> Path:
    """A copy of the clip's review, labelled as a reviewer would: a range at a time."""
    folder = shutil.copytree(clip.review, scratch / clip.review.name)
    save_states(folder, classify(clip.signals))
    runs = Runs.from_codes(clip.states, clip.signals.times)
    with Review.open(folder) as review:
        for first, last, state in zip(runs.first, runs.last, runs.state, strict=True):
            if state != EyeState.UNKNOWN:
                review.set_eye_state(first, last, state)
    return folder


def trials_of(clips: list[LabelledClip]) -> list[Trial]:
    """For each person, every way of choosing the two clips to correct."""
    trials = []
    with TemporaryDirectory() as scratch:
        for person in sorted({clip.person for clip in clips}):
            own = {clip: corrected(clip, Path(scratch)) for clip in clips if clip.person == person}
            for pair in combinations(own, 2):
                retraining = finish(retrain_classifier([own[clip] for clip in pair]))
                trials.append(Trial(person, retraining, [c for c in own if c not in pair]))
    return trials


def wrong(clip: LabelledClip, state: np.ndarray) -> np.ndarray:
    """Wrong frames: all, and those that are open against partial after a blink's lowest point."""
    errs = (clip.states != EyeState.UNKNOWN) & (state != clip.states)
    tail = np.zeros(len(state), bool)
    for first, last in clip.blinks:
        closed = np.flatnonzero(clip.states[first : last + 1] == EyeState.CLOSED)
        lowest = first + closed[-1] if len(closed) else (first + last) // 2
        tail[lowest : clip.signals.times.frame_at(clip.signals.times.ends[last] + 0.2)] = True
    mild = np.maximum(state, clip.states) == EyeState.PARTIAL
    return np.array([errs.sum(), (errs & tail & mild).sum()])


def report(title: str, trials: list[Trial]) -> None:
    clips = [clip for trial in trials for clip in trial.tested]
    before = {clip: classify(clip.signals).state for clip in set(clips)}
    both = (
        [before[clip] for clip in clips],
        [classify(c.signals, t.retraining.classifier).state for t in trials for c in t.tested],
    )
    (was, was_tail), (now, now_tail) = (np.sum(list(map(wrong, clips, s)), axis=0) for s in both)
    old, new = (score_blinks(clips, states) for states in both)
    frames, comparisons = old.confusion.sum(), [trial.retraining.comparison for trial in trials]
    print(
        f"{title}\n  wrong frames {was} ({was / frames:.1%}) -> {now} ({now / frames:.1%}):"
        f" {1 - now / was:.1%} removed; unknown {old.confusion[:, 3].sum()}"
        f" -> {new.confusion[:, 3].sum()}\n"
        f"  open against partial at a blink's tail {was_tail} -> {now_tail}"
        f" ({(was_tail - now_tail) / (was - now):.0%} of the change);"
        f" the others {was - was_tail} -> {now - now_tail}\n"
        f"  blink F1 {old.f1:.3f} -> {new.f1:.3f} (missed {old.missed} -> {new.missed},"
        f" false {old.false} -> {new.false}); state F1 {old.state_f1.round(2)}"
        f" -> {new.state_f1.round(2)}\n"
        f"  of {len(trials)} models, {sum(each.better for each in comparisons)} are called better"
        f" and {sum(not each.safe for each in comparisons)} not safe"
    )


@click.command()
@click.argument("data", type=Path)
@click.argument("work", type=Path)
def main(data: Path, work: Path) -> None:
    videos = work / f"degraded-{BLUR_PX}-{BRIGHTNESS}-{NOISE}"
    videos.mkdir(parents=True, exist_ok=True)
    for source in sorted(data.glob("*.avi")):
        if not (target := videos / f"{source.name}.mp4").exists():
            degrade(source, target)
    degraded = with_embedding(run_with_progress(load_blink_set(data, videos, videos, ".mp4")))
    clean = with_embedding(run_with_progress(load_blink_set(data, work)))

    trials = trials_of(degraded)
    report("Degraded clips", trials)
    untuned = sorted({trial.person for trial in trials})[TUNED_ON_PEOPLE:]
    report("Degraded clips, people not tuned on", [t for t in trials if t.person in untuned])
    report("Clean clips", trials_of(clean))
    first_trials = {trial.person: trial for trial in reversed(trials)}.values()
    report(
        "Retrained on degraded clips, used on other people's clean clips",
        [replace(t, tested=[c for c in clean if c.person != t.person]) for t in first_trials],
    )


if __name__ == "__main__":
    main()
