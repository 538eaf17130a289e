"""Retrain the eye classifier on some reviews, and cross-validate it. Nothing is saved here."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...eyes import EyeState
from ...eyes.classifiers import RetrainedClassifier, eye_net_version
from ...review.storage import REVIEW_SUFFIX, find_review
from ...utils import Job, LidwatchError, ModelCard, ModelFile, Progress
from .comparison import HELD_OUT_NOTE, RetrainingComparison
from .fit import CorrectionExamples, build_examples, fit_correction_weights
from .labelled_frames import LabelledFrames

MIN_FRAMES, MIN_INTERVALS = 30, 2
FOLDS = 5


@dataclass(frozen=True, eq=False)
class RetrainingResult:
    """A retrained classifier, how it compares with the present one, and what it was trained on."""

    classifier: RetrainedClassifier
    comparison: RetrainingComparison
    folders: list[Path]
    interval_count: int
    synthetic: bool

    @property
    def suggested_name(self) -> str:
        if len(self.folders) > 1:
            return f"Retrained on {len(self.folders)} reviews"
        return f"Retrained on {self.folders[0].name.removesuffix(REVIEW_SUFFIX)}"

    def to_model_file(self, name: str) -> ModelFile:
        """Return the classifier with its card, named `name` or else `suggested_name`."""
        _, frames, before, after = self.comparison.rows[-1]
        # The card does not list the recordings, whose names may be the names of their drivers.
        data = (
            f"{frames:,} corrected or confirmed frames in {self.interval_count:,} intervals."
            f" Reviews: {len(self.folders)}{', with synthetic video' if self.synthetic else ''}."
        )
        method = f"A linear term added to the default classifier's log-odds. {HELD_OUT_NOTE}"
        scores = {"accuracy before": 1 - before / frames, "accuracy after": 1 - after / frames}
        return ModelFile(
            RetrainedClassifier.KIND,
            ModelCard(name.strip() or self.suggested_name, data, method, scores),
            {"weights": self.classifier.weights},
            {"eye_net": self.classifier.eye_net},
        )


def retrain_classifier(paths: Sequence[Path]) -> Job[RetrainingResult]:
    """Retrain from `paths`, which are review folders or recordings with a review beside them."""
    # A review that is listed twice would be tested on its own training frames.
    folders = list(dict.fromkeys(find_review(path).resolve() for path in paths))
    reviews: list[LabelledFrames] = []
    examples, anchors = [], []
    for folder in folders:
        yield Progress("Reading the corrections", len(reviews), len(folders))
        reviews.append(LabelledFrames.from_review(folder))
        per_interval, review_anchors = build_examples(reviews[-1])
        examples += per_interval
        anchors.append(review_anchors)
    eye_net = _require_same_eye_net(reviews)
    _require_enough_labels(reviews)

    def fit(labelled: list[CorrectionExamples]) -> RetrainedClassifier:
        weights = fit_correction_weights(CorrectionExamples.concatenate(labelled + anchors))
        return RetrainedClassifier(weights, eye_net)

    intervals = [(review, frames) for review in reviews for frames in review.intervals]
    folds = np.arange(len(intervals)) % FOLDS
    steps = int(folds.max()) + 2
    held_out = {review: np.full_like(review.states, EyeState.UNKNOWN) for review in reviews}
    for fold in np.unique(folds):
        candidate, states = fit([examples[row] for row in np.flatnonzero(folds != fold)]), {}
        for row in np.flatnonzero(folds == fold):
            yield Progress("Retraining", int(fold), steps)
            review, frames = intervals[row]
            if review not in states:
                states = {review: review.classify_with(candidate)}
            held_out[review][frames] = states[review][frames]

    classifier = fit(examples)
    changes = np.zeros((len(EyeState), len(EyeState)), np.intp)
    for review in reviews:
        yield Progress("Retraining", steps - 1, steps)
        rest = ~review.reviewed
        np.add.at(changes, (review.model_states[rest], review.classify_with(classifier)[rest]), 1)
    comparison = RetrainingComparison(
        labels=np.concatenate([review.states[review.labelled] for review in reviews]),
        before=np.concatenate([review.model_states[review.labelled] for review in reviews]),
        after=np.concatenate([held_out[review][review.labelled] for review in reviews]),
        changes=changes,
    )
    synthetic = any(review.synthetic for review in reviews)
    return RetrainingResult(classifier, comparison, folders, len(intervals), synthetic)


def _require_same_eye_net(reviews: Sequence[LabelledFrames]) -> str:
    """Return the version of the eye net that measured the reviews, which must be the same."""
    eye_net = eye_net_version(reviews[0].signals)
    for review in reviews:
        if eye_net_version(review.signals) != eye_net:
            raise LidwatchError(
                f"{review.folder}: was measured by another version of the eye net"
                f" than {reviews[0].folder.name}; retrain from them separately"
            )
    return eye_net


def _require_enough_labels(reviews: Sequence[LabelledFrames]) -> None:
    frames = sum(int(review.labelled.sum()) for review in reviews)
    intervals = sum(len(review.intervals) for review in reviews)
    if frames < MIN_FRAMES or intervals < MIN_INTERVALS:
        more = f" (and {len(reviews) - 1} more)" if len(reviews) > 1 else ""
        raise LidwatchError(
            f"{reviews[0].folder}{more}: too little to learn from: correct or confirm at least"
            f" {MIN_FRAMES} frames with an eye in view (now {frames}),"
            f" in at least {MIN_INTERVALS} separate places (now {intervals})"
        )
