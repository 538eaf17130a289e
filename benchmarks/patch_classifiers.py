"""The shipped patch models on the ZJU videos: python benchmarks/patch_classifiers.py DATA WORK

The tables for the ZJU patches come from `lidwatch evaluate patches`.
"""

import time
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from lidwatch.cli.terminal import run
from lidwatch.core.eyes.classifiers.interface import Probabilities, ordered
from lidwatch.core.eyes.classifiers.joined import Joined
from lidwatch.core.eyes.classifiers.patches import FusedSvm, PixelBoost
from lidwatch.core.eyes.classify import classify
from lidwatch.core.eyes.evidence import Evidence
from lidwatch.core.model_store.model_file import ModelFile
from lidwatch.core.system.shipped import FOLDER
from lidwatch.core.training.blink_set import load_blink_set, score_blinks
from lidwatch.core.training.patches.shipped import model_paths
from lidwatch.core.video.recording import open_recording


class WithoutEar(Joined):
    """Shows how much of a result is the patch score's own."""

    def probabilities(self, evidence: Evidence) -> Probabilities:
        closure = evidence.of_both(evidence.closure_by_appearance)
        return ordered(1.0 * (closure >= self.partial_from), 1.0 * (closure >= self.closed_from))


@click.command()
@click.argument("data", type=Path)
@click.argument("work", type=Path)
def main(data: Path, work: Path) -> None:
    clips = run(load_blink_set(data / "blinks", work))
    recordings = [open_recording(data / "blinks" / clip.review.stem) for clip in clips]
    for kind, path in zip((FusedSvm, PixelBoost), model_paths(FOLDER), strict=True):
        model = ModelFile.load(path)
        classifier, scored, began = kind.from_file(model), [], time.process_time()
        for clip, recording in zip(clips, recordings, strict=True):
            scores = run(classifier.score_eyes(recording, clip.review, clip.signals))
            scored.append(replace(clip.signals, closed_score=scores))
        ms = 1000 * (time.process_time() - began) / sum(len(each.times) for each in scored)
        print(f"{model.card.name}: {ms:.2f} ms a frame with decoding; MRL {model.card.scores}")
        for title, deciding in ("as shipped", classifier), ("without EAR", WithoutEar()):
            score = score_blinks(clips, [classify(each, deciding).state for each in scored])
            print(
                f"  {title}: blink F1 {score.f1:.3f}"
                f" (found {score.found}, missed {score.missed}, false {score.false});"
                f" F1 of open, partial, closed frames {np.round(score.state_f1, 2)}"
            )


if __name__ == "__main__":
    main()
