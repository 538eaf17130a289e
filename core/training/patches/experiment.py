"""Compare the patch classifiers as Liu, Tan and Chen did. Test patches are only ever scored."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import Self

import numpy as np
from sklearn.metrics import auc, roc_curve

from ...eyes.patches import (
    EXTRACTORS,
    FUSED,
    Patches,
    PatchFeatures,
    Scores,
    apply_in_batches,
    congeal,
    extract_features,
    squared_distances,
)
from ...utils import Job, Progress
from .boost import fit_boost
from .patch_set import Labels, PatchSet, PatchSplit
from .svm import FittedSvm, fit_svm, fuse_svms

FUSIONS = [names for count in (1, 2, 3) for names in combinations(FUSED, count)]
"""Every combination of the features that can be fused."""
ALONE_AND_FUSED = [*combinations(FUSED, 1), FUSED]
"""The combinations that are tried both with and without alignment."""


@dataclass(frozen=True, eq=False)
class RocCurve:
    """A ROC curve, in which a closed eye is the positive class."""

    false_positive_rates: Scores
    true_positive_rates: Scores

    @classmethod
    def from_scores(cls, scores: Scores, closed: Labels) -> Self:
        return cls(*roc_curve(closed, scores)[:2])

    @property
    def auc(self) -> float:
        """The area under the curve, in percent."""
        return 100 * float(auc(self.false_positive_rates, self.true_positive_rates))

    @property
    def eer(self) -> float:
        """The equal error rate, in percent."""
        sums = self.false_positive_rates + self.true_positive_rates
        return 100 * float(np.interp(1, sums, self.false_positive_rates))


@dataclass(frozen=True, eq=False)
class PatchClassifierResult:
    """How one classifier did on the test patches."""

    rate: float
    """The recognition rate (accuracy), in percent."""
    roc: RocCurve
    ms: float
    """Processor time for one patch, from aligned pixels to its score."""
    margins: Scores
    """Each test patch's score less the threshold: positive where it is called closed."""


@dataclass(frozen=True, eq=False)
class PatchResults:
    """The results of the whole comparison, by the names that the report gives the classifiers."""

    split: PatchSplit
    classifiers: dict[str, PatchClassifierResult]
    svm_settings: dict[str, dict[str, float]]
    aligning_ms: float


def evaluate_patch_classifiers(
    split: PatchSplit, rounds: int, percents: Sequence[float]
) -> Job[PatchResults]:
    """Fit and test nearest neighbour, the SVMs and their fusions, and AdaBoost.

    AdaBoost runs for `rounds`, once for each of `percents`: see `fit_boost`.
    """
    funnel = yield from congeal(split.train.patches)
    aligned_train = replace(split.train, patches=funnel.align(split.train.patches))
    started = time.process_time()
    aligned_test = replace(split.test, patches=funnel.align(split.test.patches))
    aligning_ms = _measure_ms_per_patch(started, aligned_test)

    results, settings = {}, {}
    for done, feature in enumerate(EXTRACTORS):
        yield Progress("Nearest neighbour", done, len(EXTRACTORS))
        known = extract_features(aligned_train.patches, feature)
        nearest = partial(_score_nearest_neighbour, feature, known, aligned_train.closed)
        scorer = partial(apply_in_batches, nearest)
        results[f"NN, {feature}"] = _test_classifier(scorer, 0, aligned_test)

    versions = (True, aligned_train, aligned_test), (False, split.train, split.test)
    for aligned, train, test in versions:
        svms: dict[str, FittedSvm] = {}
        for feature in EXTRACTORS if aligned else FUSED:
            svm = svms[feature] = yield from fit_svm(train, feature)
            settings[format_svm_name([feature], aligned)] = {"gamma": svm.gamma, "C": svm.penalty}
        for features in [("Grey",), *FUSIONS] if aligned else ALONE_AND_FUSED:
            fused, held_out = fuse_svms([svms[feature] for feature in features], train)
            threshold = find_best_threshold(held_out, train.closed)
            results[format_svm_name(features, aligned)] = _test_classifier(fused, threshold, test)

    votes = {}
    for percent in percents:
        votes[percent] = yield from fit_boost(aligned_train, rounds, percent)
    for count in rounds // 2, rounds:
        for percent, vote in votes.items():
            name = f"AdaBoost({count}), {percent:g}%"
            results[name] = _test_classifier(vote.truncated(count), 0, aligned_test)
    return PatchResults(split, results, settings, aligning_ms)


def format_svm_name(features: Sequence[str], aligned: bool = True) -> str:
    """Return an SVM's name in the report, such as "SVM, LBP+HOG"."""
    return f"SVM, {'+'.join(features)}{'' if aligned else ', not aligned'}"


def find_best_threshold(scores: Scores, closed: Labels) -> float:
    """Return the threshold, above which an eye is called closed, that gives the best accuracy."""
    values, rank = np.unique(scores, return_inverse=True)
    correct = np.append(0, np.bincount(rank, np.where(closed, -1, 1)).cumsum())
    thresholds = np.concatenate([[-np.inf], (values[:-1] + values[1:]) / 2, [np.inf]])
    return float(thresholds[correct.argmax()])


def _score_nearest_neighbour(
    feature: str, known: PatchFeatures, closed: Labels, patches: Patches
) -> Scores:
    """Return how much nearer each patch is to a known closed eye than to a known open one."""
    distances = np.sqrt(squared_distances(extract_features(patches, feature), known))
    return distances[:, ~closed].min(axis=1) - distances[:, closed].min(axis=1)


def _test_classifier(
    scorer: Callable[[Patches], Scores], threshold: float, test: PatchSet
) -> PatchClassifierResult:
    scorer(test.patches[:1])  # A warm-up, so that one-off preparation is not timed.
    started = time.process_time()
    scores = scorer(test.patches)
    ms = _measure_ms_per_patch(started, test)
    rate = 100 * float(np.mean((scores > threshold) == test.closed))
    return PatchClassifierResult(
        rate, RocCurve.from_scores(scores, test.closed), ms, scores - threshold
    )


def _measure_ms_per_patch(started: float, test: PatchSet) -> float:
    return 1000 * (time.process_time() - started) / len(test)
