"""One classifier's part of the table: chosen and scored as published, or for a person left out.

Working out the table of classifiers by selections, as published and nested.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...sleepiness.impairment.classifiers import SCORE_FUNCTIONS, FittedArrays, Matrix, standardise
from ...sleepiness.impairment.model import ClassifierFit
from ...utils.errors import LidwatchError
from ...utils.executors.parallel import run_parallel
from ...utils.jobs import Job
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
from .selection import Subset, max_indices, select_indices
from .statistics import METRICS, DetectionRates, Labels, count_confusion

People = NDArray[np.intp]
REPEATS, INNER_FOLDS = 5, 5


@dataclass(frozen=True, eq=False)
class BalancedSplit:
    """Balanced and scaled by the training people alone."""

    mean: Matrix
    scale: Matrix
    examples: Matrix
    """By class, example and index."""
    held_out: Matrix

    @classmethod
    def draw(
        cls, rows: Matrix, impaired: Labels, held_out: Matrix, random: np.random.Generator
    ) -> "BalancedSplit":
        classes = rows[~impaired], rows[impaired]
        fewer = min(map(len, classes))
        examples = np.stack([random.permutation(each)[:fewer] for each in classes])
        mean, scale = examples.mean(axis=(0, 1)), examples.std(axis=(0, 1))
        scale = np.where(np.ptp(examples, axis=(0, 1)) > 0, scale, 1)
        scaled = (standardise(each, mean, scale) for each in (examples, held_out))
        return cls(mean, scale, *scaled)


def has_both_classes(impaired: Labels) -> bool:
    return 0 < impaired.sum() < len(impaired)


def fit_splits(
    classifier: str, splits: list[BalancedSplit], subset: Subset, seed: int
) -> list[ClassifierFit]:
    columns = list(subset)
    each = fit_classifiers(classifier, [split.examples[..., columns] for split in splits], seed)
    return [
        ClassifierFit(split.mean[columns], split.scale[columns], arrays)
        for split, arrays in zip(splits, each, strict=True)
    ]


def draw_balanced_splits(
    rows: Matrix, impaired: Labels, held_out: Matrix, seed: int
) -> list[BalancedSplit]:
    random = np.random.default_rng(seed)
    return [BalancedSplit.draw(rows, impaired, held_out, random) for _ in range(REPEATS)]


def _predict_held_out(
    classifier: str, splits: list[BalancedSplit], subset: Subset, seed: int
) -> list[Matrix]:
    return [
        SCORE_FUNCTIONS[classifier](fit.arrays, split.held_out[:, list(subset)])
        for split, fit in zip(splits, fit_splits(classifier, splits, subset, seed), strict=True)
    ]


def _assign_inner_folds(people: People, impaired: Labels) -> People:
    """People are dealt out by how often they are impaired, so that the folds are alike."""
    place = np.unique(people, return_inverse=True)[1]
    turn = np.bincount(place, impaired).argsort(kind="stable").argsort()
    return turn[place] % INNER_FOLDS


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
) -> Job[FittedArrays]:
    """For each selection: its indices, its counts on these people, and figures for `held_out`.

    The counts are what the wrappers maximise. As published they come from leaving each person out
    five times, and otherwise from five folds of people.
    """
    folds = people if as_published else _assign_inner_folds(people, impaired)
    random = np.random.default_rng(seed)
    tested = [folds == fold for fold in np.unique(folds)] * (REPEATS if as_published else 1)
    tested = [out for out in tested if has_both_classes(impaired[~out])]
    splits = [BalancedSplit.draw(rows[~out], impaired[~out], rows[out], random) for out in tested]
    final = draw_balanced_splits(rows, impaired, held_out, seed)

    @cache
    def counts(subset: Subset) -> NDArray[np.int64]:
        if not splits:
            return np.zeros(4, np.int64)
        called = np.concatenate(_predict_held_out(classifier, splits, subset, seed)) > 0.5
        return count_confusion(np.concatenate([impaired[out] for out in tested]), called)

    @cache
    def figures(subset: Subset) -> Matrix:
        if not len(held_out):
            return np.empty((REPEATS, 0))
        return np.array(_predict_held_out(classifier, final, subset, seed))

    def merit(subset: Subset) -> float:
        return float(np.nan_to_num(DetectionRates.from_counts(counts(subset)).geometric))

    subsets = []
    for name in selections:
        subset = yield from select_indices(name, rows, impaired, merit, budget, seed)
        subsets.append(subset)
    return {
        "chosen": np.array([np.isin(np.arange(rows.shape[1]), subset) for subset in subsets]),
        "counts": np.array([counts(subset) for subset in subsets]),
        "figures": np.array([figures(subset) for subset in subsets]),
    }


Counts = NDArray[np.int64]
Cell = tuple[int, int]
"""The places of a classifier and a selection among those tried."""
BASELINE_ACCURACY = 0.5
"""The arithmetic balanced accuracy of any constant answer. Its geometric one is 0."""


@dataclass(frozen=True, eq=False)
class ImpairmentResults:
    options: ImpairmentOptions
    data: ImpairmentDataset
    labels: ImpairmentLabels
    fold_labels: list[ImpairmentLabels]
    """With each person in turn left out."""
    as_published: Counts
    nested: Counts
    """Like `as_published`, by classifier and selection."""
    picked: list[Cell]
    """For each person, the cell that did best among the others."""
    person_counts: Counts
    """Each person's counts under that cell."""
    cell: Cell
    chosen: NDArray[np.bool_]
    """The cell and the indices that the same procedure picks from everyone."""

    def _statistic(self, measure: str) -> Statistic:
        return lambda drawn: float(
            getattr(DetectionRates.from_counts(self.person_counts[drawn].sum(axis=0)), measure)
        )

    @cached_property
    def comparison(self) -> BaselineComparison:
        """On the arithmetic mean, since even a coin beats a constant's geometric mean."""
        return compare_with_baseline(
            self._statistic("arithmetic"),
            lambda _: BASELINE_ACCURACY,
            len(self.person_counts),
            self.options.seed,
            "balanced accuracy (arithmetic mean)",
            higher_is_better=True,
            limits=(0, 1),
        )

    @cached_property
    def intervals(self) -> dict[str, ConfidenceInterval]:
        return {
            measure: bootstrap_interval(
                self._statistic(measure), len(self.picked), self.options.seed, (0, 1)
            )
            for measure in METRICS
        }


def cross_validate_impairment(
    data: ImpairmentDataset, options: ImpairmentOptions, checkpoints: Path | None = None
) -> Job[ImpairmentResults]:
    rows, people, persons = data.rows, data.person_numbers, data.person_names
    labelling = data.label_tests(options)
    for name, marked in ("impaired", labelling.impaired), ("normal", ~labelling.impaired):
        if not marked.any():
            raise LidwatchError(f"{data.source}: no test is {name}, and a model needs both classes")
        require_drivers(
            (persons[person] for person in people[marked]), f"with a test that is {name}"
        )
    folds = [data.label_tests(options, without=person) for person in persons]

    nobody = np.zeros(len(rows), bool)
    # Each part: the labels, the tests that are held out, and whether it is scored as published.
    parts = [(labelling.impaired, nobody, True), (labelling.impaired, nobody, False)]
    for person, fold in enumerate(folds):
        if not has_both_classes(fold.impaired[people != person]):
            raise LidwatchError(f"{data.source}: without {persons[person]} there is only one class")
        parts.append((fold.impaired, people == person, False))
    classifiers, selections = options.tried_classifiers, options.tried_selections
    arguments = [
        (name, selections, rows[~out], impaired[~out], people[~out], rows[out], published)
        for impaired, out, published in parts
        for name in classifiers
    ]
    arguments = [(*each, options.budget, options.seed) for each in arguments]
    done = yield from run_parallel(
        "Fitting classifiers", evaluate_classifier, arguments, options.jobs, checkpoints
    )
    published, final, *left_out = (
        _stack(done[first : first + len(classifiers)])
        for first in range(0, len(done), len(classifiers))
    )

    nested, picked, of_people = np.zeros_like(published["counts"]), [], []
    for person, (fold, part) in enumerate(zip(folds, left_out, strict=True)):
        truth = fold.impaired[people == person]
        for cell in np.ndindex(len(classifiers), len(selections)):
            nested[cell] += count_confusion(truth, part["figures"][cell] > 0.5)
        picked.append(_choose_best_cell(part, len(rows) - len(truth)))
        # The five fits are averaged, as they are in the model that is kept.
        of_people.append(count_confusion(truth, part["figures"][picked[-1]].mean(axis=0) > 0.5))
    if np.isnan(DetectionRates.from_counts(np.sum(of_people, axis=0)).geometric):
        raise LidwatchError(f"{data.source}: under the others' thresholds there is only one class")
    cell = _choose_best_cell(final, len(rows))
    return ImpairmentResults(
        options,
        data,
        labelling,
        folds,
        as_published=published["counts"],
        nested=nested,
        picked=picked,
        person_counts=np.array(of_people),
        cell=cell,
        chosen=final["chosen"][cell],
    )


def _stack(of_classifiers: list[FittedArrays]) -> FittedArrays:
    return {name: np.stack([each[name] for each in of_classifiers]) for name in of_classifiers[0]}


def _choose_best_cell(part: FittedArrays, tests: int) -> Cell:
    """By the training people's own folds. Of equals, the one with the fewest indices.

    Using all the indices is the published control, and no candidate where they are too many.
    """
    merit = np.nan_to_num(DetectionRates.from_counts(part["counts"]).geometric)
    sizes = part["chosen"].sum(axis=2).ravel()
    best = np.lexsort((sizes, -merit.ravel(), sizes > max_indices(tests)))[0]
    return divmod(int(best), merit.shape[1])
