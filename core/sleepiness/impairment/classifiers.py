"""Score rows of indices with any of the 14 fitted classifiers, which are stored as plain arrays.

A score runs from 0 to 1, and above 0.5 means impaired. The classes are balanced before fitting, so
no classifier has a prior.
"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...utils import TreeEnsemble, expit

FittedArrays = dict[str, NDArray[Any]]
Matrix = NDArray[np.floating[Any]]

NEIGHBOURS = 5
MAX_DEVIATIONS = 6.0
"""In standard deviations. One wild index must not swamp a polynomial kernel."""
MIN_DENSITY = 1e-4
"""A kernel of finite reach would otherwise let one index veto all the others."""
DEGREES = {"lsvm": 1, "qsvm": 2, "csvm": 3}
KERNELS: dict[str, Callable[[Matrix], Matrix]] = {
    "nbbox": lambda u: 0.5 * (u <= 1),
    "nbepa": lambda u: 0.75 * np.maximum(1 - u**2, 0),
    "nbnrm": lambda u: np.exp(-0.5 * u**2) / np.sqrt(2 * np.pi),
    "nbtri": lambda u: np.maximum(1 - u, 0),
}
"""Naive Bayes kernels, as functions of the distance in bandwidths."""
HIDDEN_LAYERS = {"mlp3": 1, "mlp4": 2}
"""The published names count the input and the output too."""


def standardise(rows: Matrix, mean: Matrix, scale: Matrix) -> Matrix:
    """Convert rows to standard deviations from the mean, clipped to `MAX_DEVIATIONS`."""
    return np.clip((rows - mean) / scale, -MAX_DEVIATIONS, MAX_DEVIATIONS)


def check_shapes(classifier: str, fitted: FittedArrays, indices: int) -> None:
    """Raise `ValueError` or `LookupError` unless the arrays have this classifier's shapes.

    Other shapes could broadcast to any size.
    """
    if classifier == "tree":
        TreeEnsemble.from_arrays(fitted, indices, 2)
        return
    shapes: dict[str, tuple[int, ...]] = {}
    if classifier in HIDDEN_LAYERS:
        widths = [fitted[f"bias{layer}"].size for layer in range(HIDDEN_LAYERS[classifier])]
        for layer, (inputs, outputs) in enumerate(pairwise([indices, *widths, 1])):
            shapes |= {f"weights{layer}": (inputs, outputs), f"bias{layer}": (outputs,)}
    elif classifier in ("lda", "qda"):
        shapes = {"centres": (2, indices), "whitening": (2, indices, indices), "log_volumes": (2,)}
    elif classifier == "knn" or classifier in KERNELS:
        shapes = {"examples": (2, fitted["examples"].shape[1], indices)}
        shapes |= {"widths": (2, indices)} if classifier in KERNELS else {}
    else:
        count = fitted["weights"].size
        shapes = {"vectors": (count, indices), "weights": (count,), "bias": (1,)}
    if shapes != {name: a.shape for name, a in fitted.items() if a.size and a.dtype.kind == "f"}:
        raise ValueError("the arrays do not fit the classifier")


def _squared_distances(rows: Matrix, others: Matrix) -> Matrix:
    return (rows**2).sum(axis=1)[:, None] - 2 * rows @ others.T + (others**2).sum(axis=1)


def _svm(degree: int | None, fitted: FittedArrays, rows: Matrix) -> Matrix:
    vectors, gamma = fitted["vectors"], 1 / rows.shape[1]
    if degree is None:
        kernel = np.exp(-gamma * _squared_distances(rows, vectors))
    else:
        kernel = (1 + gamma * rows @ vectors.T) ** degree
    return expit(kernel @ fitted["weights"] + fitted["bias"])


def _discriminant(fitted: FittedArrays, rows: Matrix) -> Matrix:
    whitened = (rows - fitted["centres"][:, None]) @ fitted["whitening"]
    normal, impaired = -0.5 * ((whitened**2).sum(axis=2) + fitted["log_volumes"][:, None])
    return expit(impaired - normal)


def _neighbours(fitted: FittedArrays, rows: Matrix) -> Matrix:
    distances = _squared_distances(rows, np.concatenate(fitted["examples"]))
    nearest = np.argsort(distances, axis=1, kind="stable")[:, :NEIGHBOURS]
    return (nearest >= fitted["examples"].shape[1]).mean(axis=1)


def _tree(fitted: FittedArrays, rows: Matrix) -> Matrix:
    return TreeEnsemble(**fitted).predict(rows)[:, 1]


def _naive_bayes(kernel: Callable[[Matrix], Matrix], fitted: FittedArrays, rows: Matrix) -> Matrix:
    examples, widths = fitted["examples"], fitted["widths"]
    distances = np.abs(rows[:, None, None] - examples) / widths[:, None]
    densities = kernel(distances).mean(axis=2) / widths
    normal, impaired = np.log(np.maximum(densities, MIN_DENSITY)).sum(axis=2).T
    return expit(impaired - normal)


def _perceptron(hidden: int, fitted: FittedArrays, rows: Matrix) -> Matrix:
    for layer in range(hidden):
        rows = np.tanh(rows @ fitted[f"weights{layer}"] + fitted[f"bias{layer}"])
    return expit(rows @ fitted[f"weights{hidden}"] + fitted[f"bias{hidden}"])[:, 0]


SCORE_FUNCTIONS: dict[str, Callable[[FittedArrays, Matrix], Matrix]] = {
    **{name: partial(_svm, DEGREES.get(name)) for name in (*DEGREES, "gsvm")},
    "lda": _discriminant,
    "qda": _discriminant,
    "knn": _neighbours,
    "tree": _tree,
    **{name: partial(_naive_bayes, kernel) for name, kernel in KERNELS.items()},
    **{name: partial(_perceptron, hidden) for name, hidden in HIDDEN_LAYERS.items()},
}
"""Each takes the fitted arrays and standardised rows, and returns a score for each row."""
