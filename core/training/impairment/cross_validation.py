"""Score each classifier with each selection method, both as published and nested.

The results form a grid of classifiers by selection methods. As published, the threshold and the
indices are chosen using everyone, which is optimistic. Nested, each person is scored by a
threshold, indices and a cell of the grid that were chosen using the others only.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ...signals import Mask
from ...sleepiness.impairment import SCORE_FUNCTIONS, ClassifierFit, Matrix, standardise
from ...utils import Job, LidwatchError
from ...utils.executors import Executor, run_parallel
from ..experiment.confidence import (
    BaselineComparison,
    ConfidenceInterval,
    Statistic,
    bootstrap_interval,
    compare_with_baseline,
)
from ..experiment.drives import require_drivers
from .dataset import ImpairmentDataset, ImpairmentLabels
from .fit import fit_classifiers
from .options import ImpairmentOptions
from .selection import Subset, max_features, select_features
from .statistics import METRICS, DetectionRates, Labels, People, count_confusion

REPEATS, INNER_FOLDS = 5, 5
BASELINE_ACCURACY = 0.5
"""The arithmetic balanced accuracy of any constant answer. Its geometric one is 0."""
ConfusionCounts = NDArray[np.int64]
"""The four counts of `count_confusion`, on the last axis."""
ModelChoice = tuple[int, int]
"""A cell of the grid: indices into the classifiers and the selection methods that were tried."""
Evaluation = dict[str, NDArray[Any]]
"""The result of `evaluate_classifier`, as plain arrays so that it can be cached."""


@dataclass(frozen=True, eq=False)
class ImpairmentResults:
    """The scores of the whole grid, and the cell and the indices chosen for the final model."""

    options: ImpairmentOptions
    data: ImpairmentDataset
    labels: ImpairmentLabels
    fold_labels: list[ImpairmentLabels]
    """The labels when each person in turn is left out of the threshold."""
    as_published: ConfusionCounts
    nested: ConfusionCounts
    """Both have shape (classifiers, selections, 4)."""
    picked: list[ModelChoice]
    """For each person, the cell that did best on the others."""
    person_counts: ConfusionCounts
    """Each person's counts in that cell, which give the unbiased scores."""
    cell: ModelChoice
    chosen: Mask
    """The cell and the indices that the same procedure chooses using everyone."""

    @cached_property
    def comparison(self) -> BaselineComparison:
        """The comparison by arithmetic mean: even a coin beats a constant's geometric mean."""
        return compare_with_baseline(
            self._make_statistic("arithmetic"),
            lambda _: BASELINE_ACCURACY,
            len(self.person_counts),
            self.options.seed,
            "balanced accuracy (arithmetic mean)",
            higher_is_better=True,
            limits=(0, 1),
        )

    @cached_property
    def intervals(self) -> dict[str, ConfidenceInterval]:
        """The unbiased value of each of `METRICS`, with its confidence interval."""
        people, seed = len(self.person_counts), self.options.seed
        return {
            metric: bootstrap_interval(self._make_statistic(metric), people, seed, (0, 1))
            for metric in METRICS
        }

    def _make_statistic(self, metric: str) -> Statistic:
        def compute(sample: People) -> float:
            rates = DetectionRates.from_counts(self.person_counts[sample].sum(axis=0))
            return float(getattr(rates, metric))

        return compute


def cross_validate_impairment(
    data: ImpairmentDataset,
    options: ImpairmentOptions,
    executor: Executor,
    checkpoints: Path | None = None,
) -> Job[ImpairmentResults]:
    """Fill in the grid. Finished fits are cached in the folder `checkpoints`, if it is given."""
    rows, people, names = data.rows, data.person_numbers, data.person_names
    labels = data.label_tests(options)
    for kind, in_class in ("impaired", labels.impaired), ("normal", ~labels.impaired):
        if not in_class.any():
            raise LidwatchError(f"{data.source}: no test is {kind}, and a model needs both classes")
        require_drivers((names[n] for n in people[in_class]), f"with a test that is {kind}")
    fold_labels = [data.label_tests(options, without=name) for name in names]

    # Each run has its labels, its held-out tests, and whether it is scored as published.
    nobody = np.zeros(len(rows), bool)
    runs = [(labels.impaired, nobody, True), (labels.impaired, nobody, False)]
    for person, fold in enumerate(fold_labels):
        if not has_both_classes(fold.impaired[people != person]):
            raise LidwatchError(
                f"{data.source}: without {names[person]} there is only one class;"
                " add tests of more people"
            )
        runs.append((fold.impaired, people == person, False))
    classifiers, selections = options.tried_classifiers, options.tried_selections
    arguments = [
        (classifier, selections, rows[~out], impaired[~out], people[~out], rows[out], published)
        for impaired, out, published in runs
        for classifier in classifiers
    ]
    arguments = [(*each, options.budget, options.seed) for each in arguments]
    evaluations = yield from run_parallel(
        "Fitting classifiers", evaluate_classifier, arguments, executor, checkpoints
    )
    published, final, *folds = (
        _stack(evaluations[first : first + len(classifiers)])
        for first in range(0, len(evaluations), len(classifiers))
    )

    nested, picked, person_counts = np.zeros_like(published["counts"]), [], []
    for person, fold in enumerate(folds):
        truth, scores = fold_labels[person].impaired[people == person], fold["scores"]
        for cell in np.ndindex(len(classifiers), len(selections)):
            nested[cell] += count_confusion(truth, scores[cell] > 0.5)
        picked.append(_choose_best_cell(fold, len(rows) - len(truth)))
        # The repeats are averaged, as they are in the stored model.
        person_counts.append(count_confusion(truth, scores[picked[-1]].mean(axis=0) > 0.5))
    if np.isnan(DetectionRates.from_counts(np.sum(person_counts, axis=0)).geometric):
        raise LidwatchError(
            f"{data.source}: when each person is labelled by the others' threshold, all tests fall"
            " in one class; set the threshold yourself, between 0 and 1"
        )
    cell = _choose_best_cell(final, len(rows))
    return ImpairmentResults(
        options,
        data,
        labels,
        fold_labels,
        as_published=published["counts"],
        nested=nested,
        picked=picked,
        person_counts=np.array(person_counts),
        cell=cell,
        chosen=final["chosen"][cell],
    )


def evaluate_classifier(
    classifier: str,
    selections: list[str],
    rows: Matrix,
    impaired: Labels,
    people: People,
    held_out: Matrix,
    as_published: bool,
    budget: int,
    seed: int,
) -> Job[Evaluation]:
    """Select indices for one classifier by each method, and score the tests in `held_out`.

    For each method it returns the "chosen" indices, their confusion "counts" on `rows`, and the
    "scores" of each repeat for `held_out`. The counts are what the searches maximise. They come
    from leaving each person out five times if `as_published`, and otherwise from five folds.
    """
    folds = people if as_published else _assign_inner_folds(people, impaired)
    random = np.random.default_rng(seed)
    masks = [folds == fold for fold in np.unique(folds)] * (REPEATS if as_published else 1)
    masks = [out for out in masks if has_both_classes(impaired[~out])]
    inner = [BalancedSplit.draw(rows[~out], impaired[~out], rows[out], random) for out in masks]
    outer = draw_balanced_splits(rows, impaired, held_out, seed)

    @cache
    def count_inner(subset: Subset) -> ConfusionCounts:
        if not inner:
            return np.zeros(4, np.int64)
        predicted = np.concatenate(_predict_held_out(classifier, inner, subset, seed)) > 0.5
        return count_confusion(np.concatenate([impaired[out] for out in masks]), predicted)

    @cache
    def score_held_out(subset: Subset) -> Matrix:
        if not len(held_out):
            return np.empty((REPEATS, 0))
        return np.array(_predict_held_out(classifier, outer, subset, seed))

    def objective(subset: Subset) -> float:
        return float(np.nan_to_num(DetectionRates.from_counts(count_inner(subset)).geometric))

    subsets = []
    for selection in selections:
        subset = yield from select_features(selection, rows, impaired, objective, budget, seed)
        subsets.append(subset)
    return {
        "chosen": np.array([np.isin(np.arange(rows.shape[1]), subset) for subset in subsets]),
        "counts": np.array([count_inner(subset) for subset in subsets]),
        "scores": np.array([score_held_out(subset) for subset in subsets]),
    }


@dataclass(frozen=True, eq=False)
class BalancedSplit:
    """Undersampled training tests and held-out tests, standardised by the training tests only."""

    mean: Matrix
    scale: Matrix
    examples: Matrix
    """Shape (2, examples, indices): the normal tests, and then as many impaired ones."""
    held_out: Matrix

    @classmethod
    def draw(
        cls, rows: Matrix, impaired: Labels, held_out: Matrix, random: np.random.Generator
    ) -> Self:
        """Undersample the larger class of `rows` at random."""
        classes = rows[~impaired], rows[impaired]
        size = min(map(len, classes))
        examples = np.stack([random.permutation(each)[:size] for each in classes])
        mean, scale = examples.mean(axis=(0, 1)), examples.std(axis=(0, 1))
        scale = np.where(np.ptp(examples, axis=(0, 1)) > 0, scale, 1)
        return cls(mean, scale, *(standardise(each, mean, scale) for each in (examples, held_out)))


def draw_balanced_splits(
    rows: Matrix, impaired: Labels, held_out: Matrix, seed: int
) -> list[BalancedSplit]:
    """Draw `REPEATS` balanced splits of the same tests."""
    random = np.random.default_rng(seed)
    return [BalancedSplit.draw(rows, impaired, held_out, random) for _ in range(REPEATS)]


def fit_splits(
    classifier: str, splits: list[BalancedSplit], subset: Subset, seed: int
) -> list[ClassifierFit]:
    """Fit a classifier to each split, using only the indices in `subset`."""
    columns = list(subset)
    fitted = fit_classifiers(classifier, [split.examples[..., columns] for split in splits], seed)
    return [
        ClassifierFit(split.mean[columns], split.scale[columns], arrays)
        for split, arrays in zip(splits, fitted, strict=True)
    ]


def has_both_classes(impaired: Labels) -> bool:
    return 0 < impaired.sum() < len(impaired)


def _predict_held_out(
    classifier: str, splits: list[BalancedSplit], subset: Subset, seed: int
) -> list[Matrix]:
    return [
        SCORE_FUNCTIONS[classifier](fit.arrays, split.held_out[:, list(subset)])
        for split, fit in zip(splits, fit_splits(classifier, splits, subset, seed), strict=True)
    ]


def _assign_inner_folds(people: People, impaired: Labels) -> People:
    """Return each test's fold. People are stratified by their number of impaired tests."""
    person = np.unique(people, return_inverse=True)[1]
    rank = np.bincount(person, impaired).argsort(kind="stable").argsort()
    return rank[person] % INNER_FOLDS


def _stack(per_classifier: list[Evaluation]) -> Evaluation:
    return {key: np.stack([each[key] for each in per_classifier]) for key in per_classifier[0]}


def _choose_best_cell(grid: Evaluation, tests: int) -> ModelChoice:
    """Choose the cell with the best inner score, and of equals the one with the fewest indices.

    "All indices" is the published control. It is passed over if it has too many for `tests`.
    """
    scores = np.nan_to_num(DetectionRates.from_counts(grid["counts"]).geometric)
    sizes = grid["chosen"].sum(axis=2).ravel()
    best = np.lexsort((sizes, -scores.ravel(), sizes > max_features(tests)))[0]
    return divmod(int(best), scores.shape[1])
