"""Recognition rate, area under the ROC curve and equal error rate, all in percent.

The experiments of Liu, Tan and Chen. The test patches are only ever scored.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

import numpy as np
from sklearn.metrics import auc, roc_curve

from ...eyes.patches.congealing import congeal
from ...eyes.patches.features import (
    EXTRACTORS,
    FUSED,
    Patches,
    PatchFeatures,
    Scores,
    apply_in_batches,
    extract_features,
    squared_distances,
)
from ...utils.jobs import Job, Progress
from .boost import fit_boost
from .patch_set import Labels, PatchSet, PatchSplit
from .svm import FittedSvm, fit_svm, fuse_svms


@dataclass(frozen=True, eq=False)
class RocCurve:
    false_positive_rates: Scores
    true_positive_rates: Scores

    @classmethod
    def from_scores(cls, scores: Scores, closed: Labels) -> "RocCurve":
        return cls(*roc_curve(closed, scores)[:2])

    @property
    def auc(self) -> float:
        return 100 * float(auc(self.false_positive_rates, self.true_positive_rates))

    @property
    def eer(self) -> float:
        return 100 * float(
            np.interp(
                1, self.false_positive_rates + self.true_positive_rates, self.false_positive_rates
            )
        )


def recognition_rate(called_closed: Labels, closed: Labels) -> float:
    return 100 * float(np.mean(called_closed == closed))


def find_best_threshold(scores: Scores, closed: Labels) -> float:
    """The score above which calling an eye closed is most often right."""
    values, rank = np.unique(scores, return_inverse=True)
    right = np.append(0, np.bincount(rank, np.where(closed, -1, 1)).cumsum())
    cuts = np.concatenate([[-np.inf], (values[:-1] + values[1:]) / 2, [np.inf]])
    return float(cuts[right.argmax()])


FUSIONS = [names for count in (1, 2, 3) for names in combinations(FUSED, count)]
ALONE_AND_FUSED = [*combinations(FUSED, 1), FUSED]
"""What is tried with and without alignment."""


@dataclass(frozen=True, eq=False)
class PatchClassifierResult:
    rate: float
    roc: RocCurve
    ms: float
    """Processor time for one test patch, from aligned pixels to its score."""


@dataclass(frozen=True, eq=False)
class PatchResults:
    split: PatchSplit
    classifiers: dict[str, PatchClassifierResult]
    svm_settings: dict[str, dict[str, float]]
    aligning_ms: float


def format_svm_name(features: Sequence[str], aligned: bool = True) -> str:
    return f"SVM, {'+'.join(features)}{'' if aligned else ', not aligned'}"


def evaluate_patch_classifiers(
    split: PatchSplit, rounds: int, percents: Sequence[float]
) -> Job[PatchResults]:
    funnel = yield from congeal(split.train.patches)
    train = replace(split.train, patches=funnel.align(split.train.patches))
    began = time.process_time()
    test = replace(split.test, patches=funnel.align(split.test.patches))
    aligning_ms = _ms_per_patch(began, test)

    outcomes, settings = {}, {}
    for done, feature in enumerate(EXTRACTORS):
        yield Progress("Nearest neighbour", done, len(EXTRACTORS))
        nearest = partial(
            _score_nearest_neighbour,
            feature,
            extract_features(train.patches, feature),
            train.closed,
        )
        outcomes[f"NN, {feature}"] = _test_classifier(partial(apply_in_batches, nearest), 0, test)

    for aligned, learn, check in (True, train, test), (False, split.train, split.test):
        svms: dict[str, FittedSvm] = {}
        for feature in EXTRACTORS if aligned else FUSED:
            svm = svms[feature] = yield from fit_svm(learn, feature)
            settings[format_svm_name([feature], aligned)] = {"gamma": svm.gamma, "C": svm.penalty}
        for features in [("Grey",), *FUSIONS] if aligned else ALONE_AND_FUSED:
            scorer, held_out = fuse_svms([svms[feature] for feature in features], learn)
            threshold = find_best_threshold(held_out, learn.closed)
            outcomes[format_svm_name(features, aligned)] = _test_classifier(
                scorer, threshold, check
            )

    votes = {}
    for percent in percents:
        votes[percent] = yield from fit_boost(train, rounds, percent)
    for count in rounds // 2, rounds:
        for percent, vote in votes.items():
            outcomes[f"AdaBoost({count}), {percent:g}%"] = _test_classifier(
                vote.first(count), 0, test
            )
    return PatchResults(split, outcomes, settings, aligning_ms)


def _score_nearest_neighbour(
    feature: str, known: PatchFeatures, closed: Labels, patches: Patches
) -> Scores:
    """Positive where the nearest known patch is closed, and larger the clearer its lead."""
    distances = np.sqrt(squared_distances(extract_features(patches, feature), known))
    return distances[:, ~closed].min(axis=1) - distances[:, closed].min(axis=1)


def _test_classifier(
    scorer: Callable[[Patches], Scores], threshold: float, test: PatchSet
) -> PatchClassifierResult:
    scorer(test.patches[:1])  # What is prepared on first use is no part of a patch's time.
    began = time.process_time()
    scores = scorer(test.patches)
    ms = _ms_per_patch(began, test)
    rate = recognition_rate(scores > threshold, test.closed)
    return PatchClassifierResult(rate, RocCurve.from_scores(scores, test.closed), ms)


def _ms_per_patch(began: float, test: PatchSet) -> float:
    return 1000 * (time.process_time() - began) / len(test)
