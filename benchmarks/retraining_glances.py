"""Recognising looks down: python benchmarks/retraining_glances.py DATA/closures WORK

Each labelled glance is judged by a model of the other glances in its clip, and of the clip's
blinks. The model of all of a clip's glances then judges the labelled closures of every clip.
"""

import csv
from pathlib import Path

import click
import numpy as np

from lidwatch.cli.terminal import run_with_progress
from lidwatch.core.eyes.calibration import calibrate
from lidwatch.core.eyes.classification import DEFAULT_CLASSIFIER
from lidwatch.core.eyes.classifiers.glances import GlanceMatcher
from lidwatch.core.eyes.normalisation import NormalisedSignals
from lidwatch.core.eyes.states import EyeState
from lidwatch.core.signals.intervals import Intervals
from lidwatch.core.signals.store import load_signals
from lidwatch.core.study.pipeline import analyse_file
from lidwatch.core.training.corrections.glances import ExampleSource, fit_glance_matcher

KINDS = "look_down", "closure"


class Clip:
    def __init__(self, video: Path, rows: list[dict[str, str]], work: Path) -> None:
        signals = load_signals(run_with_progress(analyse_file(video, work)).folder, embedding=True)
        self.normalised, times = NormalisedSignals(signals, calibrate(signals)), signals.times
        ends = [[times.frame_at(float(row[end])) for end in ("start_s", "end_s")] for row in rows]
        labelled = Intervals.from_pairs(ends, times)
        seen = labelled.any(self.normalised.any_eye_visible)
        self.glances, self.closures = (
            labelled[seen & [row["kind"] == kind for row in rows]] for kind in KINDS
        )
        closed = DEFAULT_CLASSIFIER.probabilities(self.normalised)[:, EyeState.CLOSED] > 0.5
        self.blink_frames = np.flatnonzero(closed & ~labelled.mask)

    def fit(self, glances: Intervals) -> GlanceMatcher | None:
        return fit_glance_matcher([ExampleSource(self.normalised).take(glances, self.blink_frames)])

    def match(self, matcher: GlanceMatcher, intervals: Intervals) -> list[bool]:
        """Return whether each interval is mostly taken for a glance."""
        likeness = matcher.likeness(self.normalised, intervals.mask)
        seen = np.where(self.normalised.any_eye_visible, likeness, np.nan)
        return (intervals.mean(seen) > 0.5).tolist()


@click.command(help=__doc__)
@click.argument("data", type=Path)
@click.argument("work", type=Path)
def main(data: Path, work: Path) -> None:
    with (data / "truth.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["kind"] in KINDS]
    names = dict.fromkeys(row["file"] for row in rows)
    clips = [Clip(data / name, [r for r in rows if r["file"] == name], work) for name in names]
    glances, own, others, models = [], [], [], 0
    for clip in clips:
        for row in range(len(clip.glances)):
            held_out = np.arange(len(clip.glances)) == row
            if matcher := clip.fit(clip.glances[~held_out]):
                glances += clip.match(matcher, clip.glances[held_out])
        if matcher := clip.fit(clip.glances):
            models += 1
            for each in clips:
                (own if each is clip else others).extend(each.match(matcher, each.closures))
    print(f"Clips with glances and enough closed frames for a model: {models}")
    for title, found in (
        ("held-out glances", glances),
        ("the same clip's closures", own),
        ("other clips' closures", others),
    ):
        print(f"Taken for a glance, of {title}: {sum(found)} of {len(found)}")


if __name__ == "__main__":
    main()
