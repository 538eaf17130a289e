"""Fit the fused SVM or AdaBoost as a model file, whose scores are on the eye net's scale."""

import numpy as np

from ...eyes.patches import FUSED, Funnel, FusedSvm, PixelBoost, Scores, quantise_features
from ...signals import CLOSED_SCORE, OPEN_SCORE
from ...utils import Job, ModelCard, ModelFile
from .boost import fit_boost
from .patch_set import FOLDS, Labels, PatchSet
from .svm import fit_svm, fuse_svms, reduce_support_vectors

BOOST_PERCENT = 1
CLOSED_ABOVE = (CLOSED_SCORE + OPEN_SCORE) / 2
"""The score from which a patch is called closed."""


def fit_svm_model(funnel: Funnel, aligned: PatchSet, count: int, data: str) -> Job[ModelFile]:
    """Fit the fused SVM to the first `count` patches. `data` describes them on its card."""
    train, svms = aligned[np.arange(count)], []
    for feature in FUSED:
        svms.append((yield from fit_svm(train, feature)))
    fused, held_out = fuse_svms(svms, train)
    gain, offset = _fit_net_scale(held_out, train.closed)
    fused = reduce_support_vectors(fused, aligned.patches[: 2 * count])
    arrays = {
        "costs": funnel.costs,
        "drifts": funnel.drifts,
        **dict(zip(FUSED, map(quantise_features, fused.centres), strict=True)),
        "gammas": np.array(fused.gammas),
        "weights": gain * fused.weights,
        "bias": np.array(gain * fused.bias + offset),
    }
    method = f"Congealing, then fused, reduced SVMs on LBP, Gabor and HOG of {count:,} patches."
    return ModelFile(FusedSvm.KIND, ModelCard("Fused SVM", data, method), arrays)


def fit_boost_model(funnel: Funnel, aligned: PatchSet, rounds: int, data: str) -> Job[ModelFile]:
    """Fit AdaBoost to most groups of patches, and set its scale on the rest."""
    is_held_out = aligned.assign_folds(2 * FOLDS) == 0
    train, rest = aligned[~is_held_out], aligned[is_held_out]
    vote = yield from fit_boost(train, rounds, BOOST_PERCENT)
    gain, offset = _fit_net_scale(vote(rest.patches), rest.closed)
    arrays = {
        "costs": funnel.costs,
        "drifts": funnel.drifts,
        "tests": vote.tests,
        "weights": gain * vote.weights,
        "bias": np.array(offset),
    }
    method = f"Congealing, then {rounds:,} rounds of AdaBoost on {len(train):,} patches."
    return ModelFile(PixelBoost.KIND, ModelCard("Pixel-pair AdaBoost", data, method), arrays)


def score_patches(model: ModelFile, patches: PatchSet) -> Scores:
    """Score patches as they were cut, with the model as its file stores it."""
    kind = FusedSvm if model.kind == FusedSvm.KIND else PixelBoost
    return kind.from_file(model).closed_scores(patches.patches)


def balanced_accuracy(scores: Scores, closed: Labels) -> float:
    """Return the mean of the shares of closed and of open patches that are called so."""
    called = scores > CLOSED_ABOVE
    return float(called[closed].mean() + (~called[~closed]).mean()) / 2


def _fit_net_scale(held_out: Scores, closed: Labels) -> tuple[float, float]:
    """Return the gain and offset that map the median open and closed scores to the eye net's."""
    open_median, closed_median = (
        float(np.median(held_out[~closed])),
        float(np.median(held_out[closed])),
    )
    gain = (CLOSED_SCORE - OPEN_SCORE) / max(closed_median - open_median, 1e-3)
    return gain, OPEN_SCORE - gain * open_median
