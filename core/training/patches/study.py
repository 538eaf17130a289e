"""The experiments of Liu, Tan and Chen. The test patches are only ever scored."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

import numpy as np

from ...eyes.patches.congealing import congeal
from ...eyes.patches.features import EXTRACTORS, FUSED, Features, describe, squared_distances
from ...eyes.patches.patch import Patches, Scores, in_batches
from ...jobs import Job, Progress
from .boost import fit_boost
from .measures import Roc, best_threshold, recognition_rate
from .patch_set import Labels, PatchSet, Split
from .svm import Svm, fit_svm, fuse

FUSIONS = [names for count in (1, 2, 3) for names in combinations(FUSED, count)]
ALONE_AND_FUSED = [*combinations(FUSED, 1), FUSED]
"""What is tried with and without alignment."""


@dataclass(frozen=True, eq=False)
class Outcome:
    rate: float
    roc: Roc
    ms: float
    """Processor time for one test patch, from aligned pixels to its score."""


@dataclass(frozen=True, eq=False)
class Study:
    split: Split
    outcomes: dict[str, Outcome]
    svm_settings: dict[str, dict[str, float]]
    aligning_ms: float


def svm_name(features: Sequence[str], aligned: bool = True) -> str:
    return f"SVM, {'+'.join(features)}{'' if aligned else ', not aligned'}"


def run_study(split: Split, rounds: int, percents: Sequence[float]) -> Job[Study]:
    funnel = yield from congeal(split.train.patches)
    train = replace(split.train, patches=funnel.align(split.train.patches))
    began = time.process_time()
    test = replace(split.test, patches=funnel.align(split.test.patches))
    aligning_ms = _ms_each(began, test)

    outcomes, settings = {}, {}
    for done, feature in enumerate(EXTRACTORS):
        yield Progress("Nearest neighbour", done, len(EXTRACTORS))
        nearest = partial(_nearest, feature, describe(train.patches, feature), train.closed)
        outcomes[f"NN, {feature}"] = _tested(partial(in_batches, nearest), 0, test)

    for aligned, learn, check in (True, train, test), (False, split.train, split.test):
        svms: dict[str, Svm] = {}
        for feature in EXTRACTORS if aligned else FUSED:
            svm = svms[feature] = yield from fit_svm(learn, feature)
            settings[svm_name([feature], aligned)] = {"gamma": svm.gamma, "C": svm.penalty}
        for features in [("Grey",), *FUSIONS] if aligned else ALONE_AND_FUSED:
            scorer, held_out = fuse([svms[feature] for feature in features], learn)
            threshold = best_threshold(held_out, learn.closed)
            outcomes[svm_name(features, aligned)] = _tested(scorer, threshold, check)

    votes = {}
    for percent in percents:
        votes[percent] = yield from fit_boost(train, rounds, percent)
    for count in rounds // 2, rounds:
        for percent, vote in votes.items():
            outcomes[f"AdaBoost({count}), {percent:g}%"] = _tested(vote.first(count), 0, test)
    return Study(split, outcomes, settings, aligning_ms)


def _nearest(feature: str, known: Features, closed: Labels, patches: Patches) -> Scores:
    """Positive where the nearest known patch is closed, and larger the clearer its lead."""
    distances = np.sqrt(squared_distances(describe(patches, feature), known))
    return distances[:, ~closed].min(axis=1) - distances[:, closed].min(axis=1)


def _tested(scorer: Callable[[Patches], Scores], threshold: float, test: PatchSet) -> Outcome:
    scorer(test.patches[:1])  # What is prepared on first use is no part of a patch's time.
    began = time.process_time()
    scores = scorer(test.patches)
    ms = _ms_each(began, test)
    rate = recognition_rate(scores > threshold, test.closed)
    return Outcome(rate, Roc.of(scores, test.closed), ms)


def _ms_each(began: float, test: PatchSet) -> float:
    return 1000 * (time.process_time() - began) / len(test)
