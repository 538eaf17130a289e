"""Cross-validate the whole pipeline by person: python benchmarks/accuracy.py DATA HELD_OUT WORK

HELD_OUT is the folder that `lidwatch train eye-net --held-out` wrote. Each person is measured by
the net that has not seen them, and judged by a temporal model that is fitted without their fold.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import click
import numpy as np

from lidwatch.cli.terminal import run_with_progress
from lidwatch.core.events import Definitions, Events, ModelConfidence
from lidwatch.core.eyes import EventKind, EyeState, ModelStates, classify
from lidwatch.core.eyes.classifiers import TemporalClassifier
from lidwatch.core.signals import Signals
from lidwatch.core.sleepiness.findings import Findings
from lidwatch.core.training.blink_set import label_clip, score_blinks
from lidwatch.core.training.eye_states.clips import (
    AS_IS,
    MeasuredClip,
    Treatment,
    film_again,
    measure_video,
    read_held_out_nets,
)
from lidwatch.core.training.eye_states.fit import fit_temporal_weights, measure_training_clips
from lidwatch.core.training.labelled_videos import LabelledVideo, TimeInterval
from lidwatch.core.video.sources import load_video

MIN_SCORED_S = 0.8
"""The labels are good to about 0.3 s, so a shorter closure may or may not be a microsleep."""
MIN_OVERLAP_TO_BE_WHOLE = 0.6
CUT_MARGIN_S, SMALL_EYE_PX = 0.15, 12
PROBABILITY_BINS = 0, 0.4, 0.6, 0.8, 0.9, 1.01

Classify = Callable[[Signals, str], ModelStates]
"""Takes the signals and the person."""


def fit_folds(
    blinks: list[MeasuredClip], closures: list[MeasuredClip], nets: dict[str, Path]
) -> Classify:
    weights = {
        net: fit_temporal_weights(
            *([c for c in clips if nets[c.video.person] != net] for clips in (blinks, closures))
        )
        for net in set(nets.values())
    }

    def classify_held_out(signals: Signals, person: str) -> ModelStates:
        held_out = weights[nets[person]]
        return classify(signals, TemporalClassifier(held_out), weights=held_out)

    return classify_held_out


def find_events(signals: Signals, model: ModelStates) -> Events:
    uncorrected = np.zeros(len(signals.times), np.int8)
    confidence = ModelConfidence(model)
    return Findings(signals.times, model, confidence, uncorrected, {}, Definitions()).events


def intervals_of(events: Events, *kinds: EventKind) -> list[TimeInterval]:
    return [(round(e.start_s, 1), round(e.end_s, 1)) for e in events if e.kind in kinds]


def shared_s(interval: TimeInterval, others: list[TimeInterval]) -> float:
    return sum(max(min(interval[1], end) - max(interval[0], start), 0) for start, end in others)


def closures_outside_yawns(video: LabelledVideo, min_s: float = 0) -> list[TimeInterval]:
    return [
        (start, end)
        for start, end in video.intervals("closure")
        if min_s - 1e-6 <= end - start > 2 * shared_s((start, end), video.intervals("yawn"))
    ]


def judge_clip(video: LabelledVideo, events: Events) -> Iterator[tuple[str, TimeInterval]]:
    """Yield the name of each thing to count, with where it happened."""
    counted = intervals_of(events, EventKind.MICROSLEEP)
    possible = intervals_of(events, EventKind.POSSIBLE_MICROSLEEP)
    for closure in closures_outside_yawns(video, MIN_SCORED_S):
        hits = [event for event in counted if shared_s(event, [closure])]
        span_s = np.ptp([closure, *hits])
        if len(hits) == 1 and shared_s(closure, hits) >= MIN_OVERLAP_TO_BE_WHOLE * span_s:
            yield "whole", closure
        elif hits:
            yield "in pieces", closure
        else:
            yield "only possible" if shared_s(closure, possible) else "missed", closure
    for event in counted:
        if shared_s(event, closures_outside_yawns(video)):
            yield "true", event
        elif not shared_s(event, video.intervals("unsure", "closure", "yawn")):
            yield "false", event
        elif shared_s(event, video.intervals("yawn")):
            yield "counted in a yawn", event
    for event in possible:
        if not shared_s(event, video.intervals("closure", "unsure", "yawn")):
            in_glance = shared_s(event, video.intervals("look_down"))
            yield "possible in a glance" if in_glance else "possible elsewhere", event
    for kind, truth in (EventKind.YAWN, "yawn"), (EventKind.LOOK_DOWN, "look_down"):
        found = intervals_of(events, kind)
        for true in video.intervals(truth):
            yield truth, true
            yield from [(f"{truth} found", true)] if shared_s(true, found) else []
        excused = video.intervals(truth, "unsure")
        yield from ((f"other {truth}", e) for e in found if not shared_s(e, excused))
    for nod in intervals_of(events, EventKind.NOD):
        yield "nod" if shared_s(nod, video.intervals("closure", "unsure")) else "other nod", nod


def report_closures(clips: list[MeasuredClip], classify_held_out: Classify, errors: bool) -> None:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    right_by_probability = []
    for clip in clips:
        video, model = clip.video, classify_held_out(clip.signals, clip.video.person)
        events = find_events(clip.signals, model)
        judged = list(judge_clip(video, events))
        for treatment in clip.treatment, "all":
            counts[treatment].update(name for name, _ in judged)
            counts[treatment].update(seconds=round(clip.signals.times.duration))
        wrong = ("missed", "only", "in pieces", "false", "counted", "possible", "other")
        if errors and (listed := [f"{n} {at}" for n, at in judged if n.startswith(wrong)]):
            print(f"  {video.path.stem}, {clip.treatment}: {'; '.join(listed)}")
        for event in events:
            if event.kind in (EventKind.MICROSLEEP, EventKind.POSSIBLE_MICROSLEEP):
                at = event.start_s, event.end_s
                if not shared_s(at, video.intervals("unsure", "yawn")):
                    right = shared_s(at, video.intervals("closure")) > 0
                    right_by_probability.append((event.confidence, right))
    for treatment in sorted(counts, key=lambda name: name == "all"):
        n = counts[treatment]
        found = n["whole"] + n["in pieces"]
        surfaced = found + n["only possible"]
        print(
            f"Closures, {treatment}: of {surfaced + n['missed']}, surfaced {surfaced}, counted"
            f" {found}, whole {n['whole']}; precision {n['true'] / (n['true'] + n['false']):.2f}"
            f" ({n['false']} false, {n['counted in a yawn']} in yawns)\n"
            f"  possible: {n['possible in a glance']} in {n['look_down']} glances,"
            f" {n['possible elsewhere']} elsewhere in {n['seconds'] / 60:.1f} minutes;"
            f" glances listed {n['look_down found']}, and {n['other look_down']} others\n"
            f"  yawns: {n['yawn found']} of {n['yawn']}, and {n['other yawn']} false;"
            f" nods: {n['nod']} in closures, {n['other nod']} elsewhere"
        )
    probability, right = np.array(right_by_probability).T
    for number in np.unique(bins := np.digitize(probability, PROBABILITY_BINS)):
        chosen = bins == number
        print(
            f"Confidence {probability[chosen].mean():.2f}:"
            f" {right[chosen].mean():.0%} of {chosen.sum()} events are closures"
        )


def report_cut_outs(
    clips: list[MeasuredClip],
    classify_held_out: Classify,
    nets: dict[str, Path],
    work: Path,
    errors: bool,
) -> None:
    """Score each closure as a recording of its own, in which the eyes are never open."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for clip in (clip for clip in clips if clip.treatment == AS_IS):
        video, times = clip.video, clip.signals.times
        recording = load_video(video.path)
        for start, end in closures_outside_yawns(video, MIN_SCORED_S):
            eye_px = np.nanmedian(
                clip.signals["eyes"][slice(*map(times.frame_at, (start, end))), 0, 2]
            )
            full = min(1, 1280 / max(recording.width, recording.height))
            for name, scale in ("cut out", full), ("and shrunk", SMALL_EYE_PX / eye_px):
                only = start + CUT_MARGIN_S, end - CUT_MARGIN_S
                treatment = Treatment(f"{name[-3:]}{start}", scale=scale / full, only=only)
                cut = film_again(video.path, treatment, work)
                signals = measure_video(cut, nets[video.person], work)
                events = find_events(signals, classify_held_out(signals, video.person))
                kinds = EventKind.MICROSLEEP, EventKind.POSSIBLE_MICROSLEEP
                found = next((kind for kind in kinds if intervals_of(events, kind)), "missed")
                counts[name][found] += 1
                if errors and found != EventKind.MICROSLEEP:
                    print(f"  {video.path.stem} at {start} s, {name}: {found}")
    for name, n in counts.items():
        print(
            f"Closures {name}: of {n.total()}, surfaced {n.total() - n['missed']},"
            f" counted {n[EventKind.MICROSLEEP]}"
        )


def report_blinks(clips: list[MeasuredClip], classify_held_out: Classify) -> None:
    for step in 1, 2, 3:
        slowed = [clip.every(step) for clip in clips]
        labelled = [label_clip(clip.video, Path(), clip.signals) for clip in slowed]
        models = [classify_held_out(clip.signals, clip.video.person) for clip in slowed]
        score = score_blinks(labelled, [model.state for model in models])
        too_long_ms = 1000 * np.diff(score.errors_s).ravel()
        print(
            f"Blinks at {30 // step} fps: F1 {score.f1:.3f} (missed {score.missed}, false"
            f" {score.false}); duration {too_long_ms.mean():+.0f} ms, absolute"
            f" {np.abs(too_long_ms).mean():.0f} ms; F1 of open, partial, closed"
            f" {score.state_f1.round(2)}"
        )
        if step == 1:
            report_frame_confidence(np.concatenate([clip.states for clip in labelled]), models)


def report_frame_confidence(truth: np.ndarray, models: list[ModelStates]) -> None:
    state = np.concatenate([model.state for model in models])
    judged = (truth != EyeState.UNKNOWN) & (state != EyeState.UNKNOWN)
    confidence = np.concatenate([model.confidence for model in models])[judged]
    wrong = (truth != state)[judged][np.argsort(confidence, kind="stable")]
    print(
        f"  {wrong.mean():.1%} of frames differ from the labels, and confidence expects"
        f" {1 - confidence.mean():.1%}; the least confident tenth holds"
        f" {wrong[: len(wrong) // 10].sum() / wrong.sum():.0%} of them"
    )


@click.command(help=__doc__)
@click.argument("data", type=Path)
@click.argument("held_out", type=Path)
@click.argument("work", type=Path)
@click.option("--errors", is_flag=True, help="List every error.")
def main(data: Path, held_out: Path, work: Path, errors: bool) -> None:
    nets = read_held_out_nets(held_out)
    blinks, closures = run_with_progress(measure_training_clips(data, held_out, work))
    classify_held_out = fit_folds(blinks, closures, nets)
    report_closures(closures, classify_held_out, errors)
    report_cut_outs(closures, classify_held_out, nets, work, errors)
    report_blinks(blinks, classify_held_out)


if __name__ == "__main__":
    main()
