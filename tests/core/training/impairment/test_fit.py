from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import gaussian_kde, multivariate_normal
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neighbors import KernelDensity, KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from lidwatch.core.sleepiness.impairment.classifiers import (
    HIDDEN_LAYERS,
    KERNELS,
    SCORE_FUNCTIONS,
)
from lidwatch.core.sleepiness.impairment.model import ImpairmentModel
from lidwatch.core.training.impairment import fit as fitting
from lidwatch.core.training.impairment.cross_validation import draw_balanced_splits, fit_splits
from lidwatch.core.training.impairment.fit import UNITS
from lidwatch.core.training.impairment.options import CLASSIFIERS
from lidwatch.core.utils.model_file import ModelCard, ModelFile

RANDOM = np.random.default_rng(0)
EXAMPLES = RANDOM.normal(size=(2, 40, 3)) + np.array([[[0, 0, 0]], [[1.5, 1, 0]]])
ROWS, IMPAIRED = np.concatenate(EXAMPLES), np.repeat([False, True], 40)
NEW = RANDOM.normal(0.5, 1, (200, 3))


def scores(name, examples=EXAMPLES, rows=NEW):
    return SCORE_FUNCTIONS[name](fitting.fit_classifiers(name, [examples], 0)[0], rows)


def stored(name):
    fits = fit_splits(name, draw_balanced_splits(ROWS[10:], IMPAIRED[10:], NEW, 0), (0, 1, 2), 0)
    model = ImpairmentModel(name, ["a", "b", "c"], fits, 600)
    return model, model.to_file(ModelCard("Test", "", ""), "Untried.")


@pytest.mark.parametrize(
    ("name", "kernel", "degree"),
    [("lsvm", "poly", 1), ("qsvm", "poly", 2), ("csvm", "poly", 3), ("gsvm", "rbf", 1)],
)
def test_an_svm_equals_scikit_learns(name, kernel, degree):
    svm = SVC(kernel=kernel, degree=degree, gamma="auto", coef0=1).fit(ROWS, IMPAIRED)
    assert scores(name) == pytest.approx(expit(svm.decision_function(NEW)))


@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("lda", LinearDiscriminantAnalysis(solver="lsqr")),
        ("knn", KNeighborsClassifier(5)),
        ("tree", DecisionTreeClassifier(min_samples_leaf=3, random_state=0)),
    ],
)
def test_a_classifier_equals_scikit_learns(name, reference, monkeypatch):
    monkeypatch.setattr(fitting, "RIDGE", 0)
    expected = reference.fit(ROWS, IMPAIRED).predict_proba(NEW)[:, 1]
    assert scores(name) == pytest.approx(expected, abs=1e-6)


def test_the_quadratic_discriminant_compares_two_gaussians():
    normal, impaired = (
        multivariate_normal(e.mean(0), np.cov(e.T, bias=True) + fitting.RIDGE * np.eye(3)).pdf(NEW)
        for e in EXAMPLES
    )
    assert scores("qda") == pytest.approx(impaired / (normal + impaired))


@pytest.mark.parametrize(
    ("name", "kernel"),
    [("nbbox", "tophat"), ("nbepa", "epanechnikov"), ("nbnrm", "gaussian"), ("nbtri", "linear")],
)
def test_naive_bayes_multiplies_scikit_learns_densities(name, kernel):
    widths = fitting.fit_classifiers(name, [EXAMPLES], 0)[0]["widths"]
    logs = np.zeros((2, len(NEW)))
    for (kind, index), width in np.ndenumerate(widths):
        density = KernelDensity(kernel=kernel, bandwidth=width).fit(EXAMPLES[kind][:, [index]])
        logs[kind] += np.fmax(density.score_samples(NEW[:, [index]]), np.log(1e-4))
    assert scores(name) == pytest.approx(expit(logs[1] - logs[0]), abs=1e-6)


@pytest.mark.parametrize("name", KERNELS)
def test_every_kernel_smooths_as_much_as_silvermans_rule_says(name):
    width = fitting.fit_classifiers(name, [EXAMPLES], 0)[0]["widths"][0, 0]
    grid = np.linspace(-8, 8, 160_001)
    spread = width * np.sqrt(np.trapezoid(grid**2 * KERNELS[name](np.abs(grid)), grid))
    values = EXAMPLES[0, :, 0]
    assert spread == pytest.approx(gaussian_kde(values, "silverman").factor * values.std(), 1e-3)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(("name", "hidden"), HIDDEN_LAYERS.items())
def test_a_perceptron_equals_scikit_learns_with_the_same_weights(name, hidden):
    own = fitting.fit_classifiers(name, [EXAMPLES], 0)[0]
    net = MLPClassifier([UNITS] * hidden, "tanh", max_iter=1).fit(ROWS, IMPAIRED)
    net.coefs_ = [own[f"weights{depth}"] for depth in range(hidden + 1)]
    net.intercepts_ = [own[f"bias{depth}"] for depth in range(hidden + 1)]
    assert scores(name) == pytest.approx(net.predict_proba(NEW)[:, 1], abs=1e-6)


@pytest.mark.parametrize("name", HIDDEN_LAYERS)
def test_a_perceptron_learns_what_no_line_can_and_ignores_its_neighbours(name):
    rows = np.random.default_rng(1).uniform(-2, 2, (400, 2))
    odd = rows.prod(axis=1) > 0
    examples = np.stack([rows[~odd][:80], rows[odd][:80]])
    alone = scores(name, examples, rows)
    assert ((alone > 0.5) == odd).mean() > 0.85
    beside = fitting.fit_classifiers(name, [np.tile(examples[::-1], (1, 2, 1)), examples], 0)[1]
    assert SCORE_FUNCTIONS[name](beside, rows) == pytest.approx(alone, abs=1e-3)


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_a_saved_model_gives_the_fitted_ones_scores(name, tmp_path):
    model, file = stored(name)
    file.save(tmp_path / "m.lidmodel")
    loaded = ImpairmentModel.from_file(ModelFile.load(tmp_path / "m.lidmodel"))
    assert loaded.score_by_fit(NEW) == pytest.approx(model.score_by_fit(NEW), abs=1e-12)
    assert ((loaded.score_by_fit(ROWS).mean(axis=0) > 0.5) == IMPAIRED).mean() > 0.75


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_one_example_of_each_class_is_enough_to_fit(name):
    assert np.isfinite(scores(name, EXAMPLES[:, :1])).all()


@pytest.mark.parametrize("name", ["gsvm", "qda", "knn", "tree", "nbbox", "mlp4"])
def test_damaged_arrays_make_no_model(name):
    file = stored(name)[1]
    for key in (key for key in file.arrays if key.startswith("0.")):
        without = {other: array for other, array in file.arrays.items() if other != key}
        for arrays in without, without | {key: np.ones((7, 7))}:
            with pytest.raises(ValueError):
                ImpairmentModel.from_file(replace(file, arrays=arrays))
