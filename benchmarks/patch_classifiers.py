"""The shipped patch models on the ZJU videos: python benchmarks/patch_classifiers.py DATA WORK

The tables for the ZJU patches come from `lidwatch evaluate patches`.
"""

import time
from pathlib import Path

import click
import numpy as np

from lidwatch.cli.terminal import run_with_progress
from lidwatch.core.eyes.classification import classify
from lidwatch.core.eyes.classifiers.interface import Probabilities, to_state_probabilities
from lidwatch.core.eyes.classifiers.thresholds import FusionClassifier
from lidwatch.core.eyes.normalisation import NormalisedSignals
from lidwatch.core.eyes.patches.classifiers import FusedSvm, PixelBoost
from lidwatch.core.training.blink_set import load_blink_set, score_blinks
from lidwatch.core.training.patches.shipped_models import list_patch_model_paths
from lidwatch.core.utils.model_file import ModelFile
from lidwatch.core.utils.shipped import MODELS_FOLDER
from lidwatch.core.video.sources.video_file import load_video


class WithoutEar(FusionClassifier):
    """Shows how much of a result is the patch score's own."""

    def probabilities(self, normalised: NormalisedSignals) -> Probabilities:
        closure = normalised.mean_of_eyes(normalised.closure_by_appearance)
        return to_state_probabilities(
            1.0 * (closure >= self.partial_from), 1.0 * (closure >= self.closed_from)
        )


@click.command()
@click.argument("data", type=Path)
@click.argument("work", type=Path)
def main(data: Path, work: Path) -> None:
    clips = run_with_progress(load_blink_set(data / "blinks", work))
    recordings = [load_video(data / "blinks" / clip.review.stem) for clip in clips]
    for kind, path in zip(
        (FusedSvm, PixelBoost), list_patch_model_paths(MODELS_FOLDER), strict=True
    ):
        model = ModelFile.load(path)
        classifier, scored, began = kind.from_file(model), [], time.process_time()
        for clip, recording in zip(clips, recordings, strict=True):
            scores = run_with_progress(classifier.score_eyes(recording, clip.review, clip.signals))
            scored.append(clip.signals.with_columns(closed_score=scores))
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
