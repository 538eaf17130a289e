"""One classifier's part of the table: chosen and scored as published, or for a person left out."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ...impairment.classifiers import FIGURES, Arrays, Rows, standardised
from ...impairment.model import Fit
from ...jobs import Job
from .fitting import fit_each
from .selection import Subset, select
from .statistics import Labels, Rates, tallied

People = NDArray[np.intp]
REPEATS, INNER_FOLDS = 5, 5


@dataclass(frozen=True, eq=False)
class Split:
    """Balanced and scaled by the training people alone."""

    mean: Rows
    scale: Rows
    examples: Rows
    """By class, example and index."""
    held_out: Rows

    @classmethod
    def of(
        cls, rows: Rows, impaired: Labels, held_out: Rows, random: np.random.Generator
    ) -> "Split":
        classes = rows[~impaired], rows[impaired]
        fewer = min(map(len, classes))
        examples = np.stack([random.permutation(each)[:fewer] for each in classes])
        mean, scale = examples.mean(axis=(0, 1)), examples.std(axis=(0, 1))
        scale = np.where(np.ptp(examples, axis=(0, 1)) > 0, scale, 1)
        scaled = (standardised(each, mean, scale) for each in (examples, held_out))
        return cls(mean, scale, *scaled)


def both_classes(impaired: Labels) -> bool:
    return 0 < impaired.sum() < len(impaired)


def fitted(classifier: str, splits: list[Split], subset: Subset, seed: int) -> list[Fit]:
    columns = list(subset)
    each = fit_each(classifier, [split.examples[..., columns] for split in splits], seed)
    return [
        Fit(split.mean[columns], split.scale[columns], arrays)
        for split, arrays in zip(splits, each, strict=True)
    ]


def repeated(rows: Rows, impaired: Labels, held_out: Rows, seed: int) -> list[Split]:
    random = np.random.default_rng(seed)
    return [Split.of(rows, impaired, held_out, random) for _ in range(REPEATS)]


def _figures(classifier: str, splits: list[Split], subset: Subset, seed: int) -> list[Rows]:
    return [
        FIGURES[classifier](fit.arrays, split.held_out[:, list(subset)])
        for split, fit in zip(splits, fitted(classifier, splits, subset, seed), strict=True)
    ]


def _inner_folds(people: People, impaired: Labels) -> People:
    """People are dealt out by how often they are impaired, so that the folds are alike."""
    place = np.unique(people, return_inverse=True)[1]
    turn = np.bincount(place, impaired).argsort(kind="stable").argsort()
    return turn[place] % INNER_FOLDS


def cells(
    classifier: str,
    selections: list[str],
    rows: Rows,
    impaired: Labels,
    people: People,
    held_out: Rows,
    as_published: bool,
    budget: int,
    seed: int,
) -> Job[Arrays]:
    """For each selection: its indices, its counts on these people, and figures for `held_out`.

    The counts are what the wrappers maximise. As published they come from leaving each person out
    five times, and otherwise from five folds of people.
    """
    folds = people if as_published else _inner_folds(people, impaired)
    random = np.random.default_rng(seed)
    tested = [folds == fold for fold in np.unique(folds)] * (REPEATS if as_published else 1)
    tested = [out for out in tested if both_classes(impaired[~out])]
    splits = [Split.of(rows[~out], impaired[~out], rows[out], random) for out in tested]
    final = repeated(rows, impaired, held_out, seed)

    @cache
    def counts(subset: Subset) -> NDArray[np.int64]:
        if not splits:
            return np.zeros(4, np.int64)
        called = np.concatenate(_figures(classifier, splits, subset, seed)) > 0.5
        return tallied(np.concatenate([impaired[out] for out in tested]), called)

    @cache
    def figures(subset: Subset) -> Rows:
        if not len(held_out):
            return np.empty((REPEATS, 0))
        return np.array(_figures(classifier, final, subset, seed))

    def merit(subset: Subset) -> float:
        return float(np.nan_to_num(Rates.of(counts(subset)).geometric))

    subsets = []
    for name in selections:
        subset = yield from select(name, rows, impaired, merit, budget, seed)
        subsets.append(subset)
    return {
        "chosen": np.array([np.isin(np.arange(rows.shape[1]), subset) for subset in subsets]),
        "counts": np.array([counts(subset) for subset in subsets]),
        "figures": np.array([figures(subset) for subset in subsets]),
    }
