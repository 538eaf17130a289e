"""Fit the 14 impairment classifiers to balanced, standardised examples.

An experiment makes up to a million fits of a few dozen rows, for which scikit-learn's input checks
take far longer than the fit. So scikit-learn fits only the SVMs and the tree, and the rest are
computed here.
"""

from itertools import pairwise
from types import SimpleNamespace

import numpy as np
from sklearn import config_context
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from ...sleepiness.impairment import DEGREES, HIDDEN_LAYERS, KERNELS, FittedArrays, Matrix
from ...utils import TreeEnsemble, expit

UNITS, STEPS = 8, 60
LEARNING_RATE, WEIGHT_DECAY = 0.05, 0.5
"""For the perceptrons. The decay is relative to the summed, not the mean, loss."""
RIDGE = 0.01
"""Added to each variance, so that there may be more indices than examples."""
MAX_TREE_DEPTH, MIN_LEAF_SIZE = 20, 3
MIN_SPREAD = 0.1
KERNEL_SPREAD = {"nbbox": 3**-0.5, "nbepa": 5**-0.5, "nbnrm": 1.0, "nbtri": 6**-0.5}
"""Each kernel's standard deviation, so that all four smooth equally."""


def fit_classifiers(classifier: str, sets: list[Matrix], seed: int) -> list[FittedArrays]:
    """Fit one kind of classifier to each set, and return the arrays of each fit.

    A set has shape (2, examples, indices): the normal examples, and then as many impaired ones.
    """
    if classifier in HIDDEN_LAYERS:
        return _fit_perceptrons(HIDDEN_LAYERS[classifier], sets, seed)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        return [_fit(classifier, examples, seed) for examples in sets]


def _fit(classifier: str, examples: Matrix, seed: int) -> FittedArrays:
    if classifier == "knn":
        return {"examples": examples}
    if classifier in KERNELS:
        silverman = (4 / (3 * examples.shape[1])) ** 0.2
        widths = silverman * np.maximum(examples.std(axis=1), MIN_SPREAD)
        return {"examples": examples, "widths": widths / KERNEL_SPREAD[classifier]}
    if classifier in ("lda", "qda"):
        return _fit_discriminant(examples, pooled=classifier == "lda")
    rows, impaired = np.concatenate(examples), np.repeat([0, 1], examples.shape[1])
    if classifier == "tree":
        tree = DecisionTreeClassifier(
            max_depth=MAX_TREE_DEPTH, min_samples_leaf=MIN_LEAF_SIZE, random_state=seed
        ).fit(rows.astype(np.float32), impaired, check_input=False)
        return TreeEnsemble.from_sklearn(SimpleNamespace(estimators_=[tree])).arrays
    kernel = "poly" if classifier in DEGREES else "rbf"
    svm = SVC(kernel=kernel, degree=DEGREES.get(classifier, 1), gamma="auto", coef0=1)
    svm.fit(rows, impaired)
    weights = np.asarray(svm.dual_coef_)[0]
    return {"vectors": rows[svm.support_], "weights": weights, "bias": np.asarray(svm.intercept_)}


def _fit_discriminant(examples: Matrix, pooled: bool) -> FittedArrays:
    """Fit a Gaussian to each class. With `pooled` they share one covariance, which is LDA."""
    centres = examples.mean(axis=1)
    centred = examples - centres[:, None]
    covariances = centred.mT @ centred / examples.shape[1]
    if pooled:
        covariances[:] = covariances.mean(axis=0)
    variances, axes = np.linalg.eigh(covariances + RIDGE * np.eye(examples.shape[2]))
    whitening = axes / np.sqrt(variances)[:, None]
    return {"centres": centres, "whitening": whitening, "log_volumes": np.log(variances).sum(1)}


def _fit_perceptrons(hidden: int, sets: list[Matrix], seed: int) -> list[FittedArrays]:
    """Train a small perceptron on each set, all in one batch for speed. No set affects another."""
    longest, inputs = max(2 * each.shape[1] for each in sets), sets[0].shape[2]
    # Sets are padded to one length, and only the rows that are `present` count.
    rows = np.zeros((len(sets), longest, inputs), np.float32)
    impaired, present = np.zeros((2, len(sets), longest, 1), np.float32)
    for number, examples in enumerate(sets):
        half = examples.shape[1]
        rows[number, : 2 * half] = np.concatenate(examples)
        impaired[number, half : 2 * half] = present[number, : 2 * half] = 1

    # The last row of a layer is its bias.
    shapes = [(before + 1, after) for before, after in pairwise([inputs, *[UNITS] * hidden, 1])]
    random = np.random.default_rng(seed)
    start = np.concatenate([random.normal(0, a**-0.5, a * b) for a, b in shapes])
    parameters = np.tile(start.astype(np.float32), (len(sets), 1))
    gradient, momentum, second_moment = np.zeros((3, *parameters.shape), np.float32)
    edges = np.cumsum([a * b for a, b in shapes])[:-1]
    layers, gradients = (
        [
            part.reshape(-1, *shape)
            for part, shape in zip(np.split(flat, edges, 1), shapes, strict=True)
        ]
        for flat in (parameters, gradient)
    )
    for step in range(1, STEPS + 1):
        activations = [rows]
        for layer in layers[:-1]:
            activations.append(np.tanh(activations[-1] @ layer[:, :-1] + layer[:, -1:]))
        error = (
            expit(activations[-1] @ layers[-1][:, :-1] + layers[-1][:, -1:]) - impaired
        ) * present
        for depth in reversed(range(len(layers))):
            weights = layers[depth][:, :-1]
            gradients[depth][:, :-1] = activations[depth].mT @ error + WEIGHT_DECAY * weights
            gradients[depth][:, -1:] = present.mT @ error
            if depth:
                error = (error @ weights.mT) * (1 - activations[depth] ** 2)
        # Adam, with its usual decay rates of 0.9 and 0.999.
        momentum += 0.1 * (gradient - momentum)
        second_moment += 0.001 * (gradient**2 - second_moment)
        rate = LEARNING_RATE * (1 - 0.999**step) ** 0.5 / (1 - 0.9**step)
        parameters -= rate * momentum / (np.sqrt(second_moment) + 1e-8)
    return [
        {f"weights{depth}": layer[number, :-1] for depth, layer in enumerate(layers)}
        | {f"bias{depth}": layer[number, -1] for depth, layer in enumerate(layers)}
        for number in range(len(sets))
    ]
