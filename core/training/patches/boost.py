"""Fit discrete AdaBoost, whose weak classifiers each compare two pixels of a patch.

Scoring every candidate on every patch would take hours. So each round screens its candidates on a
weighted sample of the patches, and scores only the best of them on all.
"""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from ...eyes.patches import (
    PIXELS,
    TOLERANCES,
    PairVote,
    Patches,
    apply_in_batches,
    evaluate_pair_tests,
    transpose_to_pixels,
)
from ...utils import Job, Progress
from .patch_set import PatchSet

PAIRS = PIXELS * (PIXELS - 1)
"""Each gives ten candidates: five comparisons and their inverses."""
SCREENING_PATCHES = 512
FINALISTS = 32


def fit_boost(train: PatchSet, rounds: int, percent: float) -> Job[PairVote]:
    """Boost for `rounds`, each of which tries a random `percent` of all the pairs of pixels."""
    rng, pixels = np.random.default_rng(0), transpose_to_pixels(train.patches)
    weights = np.full(len(train), 1 / len(train))
    tests, votes = np.zeros((rounds, 3), np.int16), np.zeros(rounds, np.float32)
    for done in range(rounds):
        yield Progress(f"AdaBoost, {percent:g}% of candidates", done, rounds)
        sample = train[rng.choice(len(train), SCREENING_PATCHES, p=weights)]
        pairs = rng.choice(PAIRS, max(round(PAIRS * percent / 100), FINALISTS), replace=False)
        finalists = _screen_candidates(pairs, sample)
        wrong = evaluate_pair_tests(finalists, pixels) != train.closed
        errors = np.clip(wrong @ weights, 1e-6, 1 - 1e-6)
        best = np.abs(errors - 0.5).argmax()
        tests[done], votes[done] = finalists[best], np.log((1 - errors[best]) / errors[best]) / 2
        weights *= np.exp(np.where(wrong[best], votes[done], -votes[done]))
        weights /= weights.sum()
    return PairVote(tests, votes)


def _screen_candidates(pairs: NDArray[np.int64], sample: PatchSet) -> NDArray[np.int64]:
    """Return the `FINALISTS` best tests on a sample, as rows of (pixel, pixel, comparison)."""
    first, second = np.divmod(pairs, PIXELS - 1)
    second += second >= first
    count = partial(_count_errors, transpose_to_pixels(sample.patches), np.packbits(sample.closed))
    edges = np.abs(apply_in_batches(count, first, second) - SCREENING_PATCHES // 2)
    best = np.argpartition(-edges.ravel(), FINALISTS)[:FINALISTS]
    pair, comparison = np.divmod(best, edges.shape[1])
    return np.column_stack([first[pair], second[pair], comparison])


def _count_errors(
    pixels: Patches, closed: NDArray[np.uint8], first: NDArray[np.int64], second: NDArray[np.int64]
) -> NDArray[np.int32]:
    """Count the errors of each pair (rows) and comparison, on packed bits for speed."""
    one, other = pixels.take(first, axis=0), pixels.take(second, axis=0)
    difference = np.maximum(one, other) - np.minimum(one, other)
    outcomes = one > other, *(difference <= tolerance for tolerance in TOLERANCES)
    bits = np.stack([np.packbits(outcome) for outcome in outcomes]).reshape(-1, len(closed))
    wrong = np.bitwise_count((bits ^ closed).view(np.uint64))
    return np.einsum("ij->i", wrong.astype(np.int32)).reshape(len(outcomes), -1).T
