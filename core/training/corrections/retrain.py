"""Retrain the eye classifier on some reviews, and cross-validate it. Nothing is saved here."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...eyes.classifiers import RetrainedClassifier, eye_net_version
from ...review.storage import REVIEW_SUFFIX, find_review
from ...utils import Job, LidwatchError, ModelCard, ModelFile, Progress
from .closure_checks import measure_drawn_closures
from .comparison import HELD_OUT_NOTE, RetrainingComparison, SafetyChecks
from .fit import CorrectionExamples, build_examples, fit_correction_weights
from .glances import build_glance_examples, fit_glance_matcher
from .labelled_frames import LabelledFrames
from .scoring import ReviewScore, pool_scores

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
        method = "A linear term added to the default classifier's log-odds"
        if self.classifier.glances:
            method += ", and a nearest-neighbour test for this driver's looks down"
        method += f". {HELD_OUT_NOTE}"
        if not self.comparison.safe:
            method += " NOT SAFE: it was kept although it failed the checks for lost microsleeps."
        scores = {"accuracy before": 1 - before / frames, "accuracy after": 1 - after / frames}
        card = ModelCard(name.strip() or self.suggested_name, data, method, scores)
        return self.classifier.to_file(card)


def retrain_classifier(paths: Sequence[Path]) -> Job[RetrainingResult]:
    """Retrain from `paths`, which are review folders or recordings with a review beside them."""
    # A review that is listed twice would be tested on its own training frames.
    folders = list(dict.fromkeys(find_review(path).resolve() for path in paths))
    reviews: list[LabelledFrames] = []
    examples, anchors, glances, blinks = [], [], [], []
    for folder in folders:
        yield Progress("Reading the corrections", len(reviews), len(folders))
        reviews.append(LabelledFrames.from_review(folder))
        for build, by_interval, unreviewed in (
            (build_examples, examples, anchors),
            (build_glance_examples, glances, blinks),
        ):
            labelled, rest = build(reviews[-1])
            by_interval += labelled
            unreviewed.append(rest)
    eye_net = _require_same_eye_net(reviews)
    _require_enough_labels(reviews)

    def fit(rows: Iterable[int]) -> RetrainedClassifier:
        rows = list(rows)
        pooled = CorrectionExamples.concatenate([examples[row] for row in rows] + anchors)
        matcher = fit_glance_matcher([glances[row] for row in rows] + blinks)
        return RetrainedClassifier(fit_correction_weights(pooled), eye_net, matcher)

    scores = [ReviewScore(review) for review in reviews]
    intervals = [(score, frames) for score in scores for frames in score.review.intervals]
    folds = np.arange(len(intervals)) % FOLDS
    steps = int(folds.max()) + 2
    for fold in np.unique(folds):
        candidate = fit(np.flatnonzero(folds != fold).tolist())
        held_out = [intervals[row] for row in np.flatnonzero(folds == fold)]
        for score in scores:
            yield Progress("Retraining", int(fold), steps)
            if frames := [frames for owner, frames in held_out if owner is score]:
                score.add_fold(candidate, np.concatenate(frames))

    classifier = fit(range(len(intervals)))
    for score in scores:
        yield Progress("Retraining", steps - 1, steps)
        score.add_final(classifier)
    drawn = (yield from measure_drawn_closures()) if classifier.fits_installed_net else []
    closures = [result for each in drawn for result in each.check(classifier)]
    safety = SafetyChecks(
        confirmed=sum(len(review.microsleeps) for review in reviews),
        lost=[place for score in scores for place in score.lost_microsleeps],
        closures=closures + [result for score in scores for result in score.closures],
        drawn=bool(drawn),
    )
    comparison = pool_scores(scores, safety, learned_glances=classifier.glances is not None)
    synthetic = any(review.synthetic for review in reviews)
    return RetrainingResult(classifier, comparison, folders, len(intervals), synthetic)


def _require_same_eye_net(reviews: Sequence[LabelledFrames]) -> str:
    """Return the version of the eye net that measured the reviews, which must be the same."""
    eye_net = eye_net_version(reviews[0].signals)
    for review in reviews:
        if eye_net_version(review.signals) != eye_net:
            raise LidwatchError(
                f"{review.folder}: was measured by another version of the eye net"
                f" than {reviews[0].folder.name}; measure the earlier one again"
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
