"""Blink detection on the ZJU videos: python benchmarks/blinks.py DATA/blinks WORK"""

from itertools import product
from pathlib import Path

import click
import numpy as np

from lidwatch.cli.terminal import run_with_progress
from lidwatch.core.eyes.classification import classify
from lidwatch.core.eyes.classifiers.thresholds import FusionClassifier
from lidwatch.core.eyes.states import EyeState, ModelStates
from lidwatch.core.training.blink_set import LabelledClip, load_blink_set, score_blinks

GRID = (0.55, 0.62, 0.68, 0.75), (0.25, 0.35, 0.45), (0.1, 0.17, 0.24)


def report(title: str, clips: list[LabelledClip], states: list[np.ndarray]) -> None:
    score = score_blinks(clips, states)
    late_ms = score.errors_s * 1000
    print(
        f"{title}\n  blink F1 {score.f1:.3f}"
        f" (found {score.found}, missed {score.missed}, false {score.false})\n"
        f"  onset, offset: mean error {late_ms.mean(axis=0).round()} ms,"
        f" mean absolute error {np.abs(late_ms).mean(axis=0).round()} ms\n"
        f"  F1 of open, partial, closed frames: {score.state_f1.round(2)}"
    )


def left_out(clips: list[LabelledClip]) -> list[np.ndarray]:
    """Each person's states under the thresholds that do best on everyone else."""
    tried = [
        [classify(clip.signals, FusionClassifier(*thresholds)).state for clip in clips]
        for thresholds in product(*GRID)
    ]
    best = {}
    for person in {clip.person for clip in clips}:
        others = [row for row, clip in enumerate(clips) if clip.person != person]
        scores = [score_blinks([clips[r] for r in others], [t[r] for r in others]) for t in tried]
        best[person] = max(
            zip(scores, tried, strict=True), key=lambda pair: (pair[0].f1, pair[0].state_f1.mean())
        )[1]
    return [best[clip.person][row] for row, clip in enumerate(clips)]


def report_confidence(clips: list[LabelledClip], models: list[ModelStates]) -> None:
    truth = np.concatenate([clip.states for clip in clips])
    state = np.concatenate([model.state for model in models])
    confidence = np.concatenate([model.confidence for model in models])
    judged = (truth != EyeState.UNKNOWN) & (state != EyeState.UNKNOWN)
    wrong = (truth != state)[judged][np.argsort(confidence[judged], kind="stable")]
    print(f"Confidence: {wrong.mean():.1%} of frames differ from the labels")
    for share in 0.1, 0.2, 0.3:
        held = wrong[: round(share * len(wrong))].sum() / wrong.sum()
        print(f"  the least sure {share:.0%} of frames hold {held:.0%} of those")


@click.command()
@click.argument("data", type=Path)
@click.argument("work", type=Path)
def main(data: Path, work: Path) -> None:
    clips = run_with_progress(load_blink_set(data, work))
    models = [classify(clip.signals) for clip in clips]
    report("As shipped", clips, [model.state for model in models])
    report("Thresholds chosen with each person left out", clips, left_out(clips))
    report_confidence(clips, models)


if __name__ == "__main__":
    main()
