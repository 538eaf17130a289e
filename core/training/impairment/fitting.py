"""Fitting the 14 classifiers to balanced, standardised examples.

A study makes up to a million fits of a few dozen rows, where scikit-learn's checks take far longer
than the fit. So it fits the SVMs and the tree, and what has a closed form is worked out here.
"""

from types import SimpleNamespace

import numpy as np
from sklearn import config_context
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from ...impairment.classifiers import DEGREES, HIDDEN_LAYERS, KERNELS, Arrays, Rows
from ...model_store.trees import Trees
from .perceptron import fit_perceptrons

RIDGE = 0.01
"""Added to each variance, so that there may be more indices than examples."""
DEEPEST, LEAST_LEAF = 20, 3
LEAST_SPREAD = 0.1
KERNEL_SPREAD = {"nbbox": 3**-0.5, "nbepa": 5**-0.5, "nbnrm": 1.0, "nbtri": 6**-0.5}
"""Each kernel's standard deviation, so that all four smooth as much."""


def fit_each(classifier: str, sets: list[Rows], seed: int) -> list[Arrays]:
    """A set's axes are the class (normal, impaired), the example and the index."""
    if classifier in HIDDEN_LAYERS:
        return fit_perceptrons(HIDDEN_LAYERS[classifier], sets, seed)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        return [_fit(classifier, examples, seed) for examples in sets]


def _fit(classifier: str, examples: Rows, seed: int) -> Arrays:
    if classifier == "knn":
        return {"examples": examples}
    if classifier in KERNELS:
        silverman = (4 / (3 * examples.shape[1])) ** 0.2
        widths = silverman * np.maximum(examples.std(axis=1), LEAST_SPREAD)
        return {"examples": examples, "widths": widths / KERNEL_SPREAD[classifier]}
    if classifier in ("lda", "qda"):
        return _discriminant(examples, pooled=classifier == "lda")
    rows, impaired = np.concatenate(examples), np.repeat([0, 1], examples.shape[1])
    if classifier == "tree":
        tree = DecisionTreeClassifier(
            max_depth=DEEPEST, min_samples_leaf=LEAST_LEAF, random_state=seed
        ).fit(rows.astype(np.float32), impaired, check_input=False)
        return Trees.of(SimpleNamespace(estimators_=[tree])).arrays
    kernel = "poly" if classifier in DEGREES else "rbf"
    svm = SVC(kernel=kernel, degree=DEGREES.get(classifier, 1), gamma="auto", coef0=1)
    svm.fit(rows, impaired)
    weights = np.asarray(svm.dual_coef_)[0]
    return {"vectors": rows[svm.support_], "weights": weights, "bias": np.asarray(svm.intercept_)}


def _discriminant(examples: Rows, pooled: bool) -> Arrays:
    centres = examples.mean(axis=1)
    centred = examples - centres[:, None]
    covariances = centred.mT @ centred / examples.shape[1]
    if pooled:
        covariances[:] = covariances.mean(axis=0)
    variances, axes = np.linalg.eigh(covariances + RIDGE * np.eye(examples.shape[2]))
    whitening = axes / np.sqrt(variances)[:, None]
    return {"centres": centres, "whitening": whitening, "log_volumes": np.log(variances).sum(1)}
