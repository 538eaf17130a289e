"""Fit class-weighted RBF SVMs, tuned by grouped cross-validation, and fuse their scores."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score
from sklearn.svm import SVC

from ...eyes.patches import (
    KernelSum,
    Patches,
    PatchFeatures,
    Scores,
    apply_in_batches,
    dequantise_features,
    extract_features,
    mirror_patches,
    quantise_features,
    squared_distances,
)
from ...utils import Job, Progress
from .patch_set import FOLDS, Groups, Labels, PatchSet

WIDTHS = 0.5, 1.0, 2.0, 4.0
"""Gamma times the mean squared distance between training patches."""
PENALTIES = 1.0, 4.0, 16.0
TUNING_PATCHES = 400
"""How many patches of each label in each fold are used to tune gamma and C."""
MAX_CENTRES, VECTORS_PER_CENTRE = 450, 3


@dataclass(frozen=True, eq=False)
class FittedSvm:
    """An SVM on one kind of feature, in its dual form."""

    feature: str
    gamma: float
    penalty: float
    weights: NDArray[np.float64]
    """The dual coefficient of each training patch."""
    bias: float
    held_out: Scores
    """Each training patch's score from an SVM that did not see its group."""


def fit_svm(train: PatchSet, feature: str) -> Job[FittedSvm]:
    """Tune gamma and C by cross-validation, and fit an SVM on one of the `EXTRACTORS`."""
    task, closed, folds = f"SVM on {feature}", train.closed, train.assign_folds()
    vectors = extract_features(train.patches, feature)
    mean_distance = max(2 * float(vectors.var(axis=0).sum()), 1e-3)
    grid = list(product([width / mean_distance for width in WIDTHS], PENALTIES))
    tuning = _draw_tuning_rows(closed, folds)
    distances, aucs = squared_distances(vectors[tuning], vectors[tuning]), []
    for gamma, penalty in grid:
        yield Progress(task, len(aucs), len(grid) + 1)
        scores = _score_held_out(np.exp(-gamma * distances), closed[tuning], folds[tuning], penalty)
        aucs.append(roc_auc_score(closed[tuning], scores))
    yield Progress(task, len(grid), len(grid) + 1)
    gamma, penalty = grid[int(np.argmax(aucs))]
    # The kernel is averaged over each patch and its mirror image, so both eyes score alike.
    mirrored = extract_features(mirror_patches(train.patches), feature)
    kernel = np.exp(-gamma * squared_distances(mirrored, vectors))
    kernel = (kernel + kernel.T) / 4 + np.exp(-gamma * squared_distances(vectors, vectors)) / 2
    kernel = kernel.astype(np.float32, copy=False)
    weights, bias = _solve(kernel, closed, penalty)
    return FittedSvm(
        feature, gamma, penalty, weights, bias, _score_held_out(kernel, closed, folds, penalty)
    )


def fuse_svms(svms: Sequence[FittedSvm], train: PatchSet) -> tuple[KernelSum, Scores]:
    """Return a scorer that sums the SVMs' z-scores, and its held-out score for each training patch.

    The means and deviations come from held-out scores, since an SVM's training patches crowd its
    margin.
    """
    held_out = np.stack([svm.held_out for svm in svms])
    means = held_out.mean(axis=1, keepdims=True)
    deviations = np.maximum(held_out.std(axis=1, keepdims=True), 1e-3)
    weights = np.stack([svm.weights for svm in svms]) / deviations
    scorer = KernelSum(
        features=[svm.feature for svm in svms],
        centres=[extract_features(train.patches[svm.weights != 0], svm.feature) for svm in svms],
        gammas=[svm.gamma for svm in svms],
        weights=weights[weights != 0].astype(np.float32),
        bias=float(((np.array([[svm.bias] for svm in svms]) - means) / deviations).sum()),
    )
    return scorer, ((held_out - means) / deviations).sum(axis=0)


def reduce_support_vectors(full: KernelSum, patches: Patches) -> KernelSum:
    """Replace the support vectors by cluster centres, weighted to give `patches` the same scores.

    The model is then smaller and faster, and holds no image of anyone's eye.
    """
    centres = []
    for vectors in full.centres:
        count = int(np.clip(len(vectors) // VECTORS_PER_CENTRE, 1, MAX_CENTRES))
        clusters = KMeans(count, init="random", n_init=1, random_state=0)  # pyright: ignore[reportArgumentType]
        centres.append(
            dequantise_features(quantise_features(clusters.fit(vectors).cluster_centers_))
        )
    reduced = replace(full, centres=centres)
    fitted = Ridge(alpha=1e-3).fit(
        apply_in_batches(reduced.kernels, patches).astype(float), full(patches)
    )
    return replace(reduced, weights=fitted.coef_.astype(np.float32), bias=float(fitted.intercept_))


def _draw_tuning_rows(closed: Labels, folds: Groups) -> NDArray[np.intp]:
    rows = np.random.default_rng(0).permutation(len(closed))
    cells = (2 * folds + closed)[rows]
    return np.concatenate([rows[cells == cell][:TUNING_PATCHES] for cell in range(2 * FOLDS)])


def _score_held_out(kernel: PatchFeatures, closed: Labels, folds: Groups, penalty: float) -> Scores:
    scores = np.zeros(len(closed))
    for fold in range(FOLDS):
        out, rest = folds == fold, folds != fold
        weights, bias = _solve(kernel[rest].compress(rest, axis=1), closed[rest], penalty)
        scores[out] = kernel[out].compress(rest, axis=1) @ weights.astype(np.float32) + bias
    return scores


def _solve(
    kernel: PatchFeatures, closed: Labels, penalty: float
) -> tuple[NDArray[np.float64], float]:
    svm = SVC(C=penalty, kernel="precomputed", class_weight="balanced").fit(kernel, closed)
    weights = np.zeros(len(closed))
    weights[svm.support_] = np.asarray(svm.dual_coef_)[0]
    return weights, float(svm.intercept_[0])
