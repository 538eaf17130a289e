"""Fitting one forest to some drivers, and testing it on others."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier

from ....sleepiness.models.forest import MAX_PERCLOS, PERCLOS, ForestMember
from ....utils.jobs import Job, Progress
from ....utils.trees import TreeEnsemble
from ..windows import DriverSplit, balance_levels
from .examples import ForestExamples

TREES_AT_ONCE = 25
Arrays = dict[str, NDArray[Any]]
Seed = tuple[int, ...]


@dataclass(frozen=True)
class ForestSettings:
    """The window and scikit-learn's arguments. The defaults are those of the quick study."""

    window_s: int
    n_estimators: int = 100
    max_depth: int = 16
    min_samples_split: int = 20
    min_samples_leaf: int = 10
    max_features: str = "sqrt"
    bootstrap: bool = True

    def __str__(self) -> str:
        return ", ".join(f"{name} {value}" for name, value in asdict(self).items())


def fit_forest(
    examples: ForestExamples, setup: ForestSettings, seed: Seed
) -> Job[tuple[ForestMember, RandomForestClassifier]]:
    """The trees are grown on balanced classes, and then given the means of the real windows.

    Votes from balanced classes lean to the middle of the scale, whatever the drivers were like.
    """
    examples = examples.select(examples.windows.is_train)
    inputs, values = examples.inputs, examples.windows.value
    random = np.random.default_rng(seed)
    rows = balance_levels(values, random)
    settings = {name: value for name, value in asdict(setup).items() if name != "window_s"}
    forest = RandomForestClassifier(
        **settings, random_state=int(random.integers(2**32)), warm_start=True
    )
    for grown in range(0, setup.n_estimators, TREES_AT_ONCE):
        yield Progress("Growing trees", grown, setup.n_estimators)
        forest.set_params(n_estimators=min(grown + TREES_AT_ONCE, setup.n_estimators))
        forest.fit(inputs[rows], values[rows])
    # Each driver counts alike, as in the score and in the baseline.
    _, whose, counts = np.unique(examples.windows.driver, return_inverse=True, return_counts=True)
    weighted = np.column_stack([values, np.ones(len(values))]) / counts[whose, None]
    trees: list[Any] = forest.estimators_
    sums = np.concatenate([t.decision_path(inputs, check_input=False).T @ weighted for t in trees])
    means = (sums[:, :1] / sums[:, 1:]).astype(np.float32)
    perclos = inputs[:, PERCLOS]
    rises = examples.higher_is_sleepier or perclos @ (values - values.mean()) >= 0
    most_perclos = min(float(perclos.max()), MAX_PERCLOS)
    sleepiest = float(values.max() if rises else values.min())
    averaging = replace(TreeEnsemble.from_sklearn(forest), value=means)
    return ForestMember(float(setup.window_s), averaging, most_perclos, sleepiest), forest


def fit_member(examples: ForestExamples, setup: ForestSettings, seed: Seed) -> Job[ForestMember]:
    member, _ = yield from fit_forest(examples, setup, seed)
    return member


def score_split(
    examples: ForestExamples, split: DriverSplit, setup: ForestSettings, seed: Seed
) -> Job[Arrays]:
    """For the tested drivers' windows: the figure, the classifier's vote, and the drivers' MSE."""
    member, forest = yield from fit_forest(examples.select_drivers(split.train), setup, seed)
    tested = split.select_rows(examples.windows)[1]
    inputs, windows = examples.inputs[tested], examples.windows.select(tested)
    figures = member.predict(inputs)
    errors = (figures - windows.value) ** 2
    return {
        "figures": figures,
        "votes": np.asarray(forest.predict(inputs), np.float64),
        "mse": np.array([errors[windows.driver == driver].mean() for driver in split.test]),
        "importance": forest.feature_importances_,
    }


def compute_mean_mse(
    examples: ForestExamples,
    splits: Sequence[DriverSplit],
    setup: ForestSettings,
    seeds: Sequence[Seed],
) -> Job[Arrays]:
    """One figure for each split, over its tested drivers and the seeds."""
    errors = np.empty((len(splits), len(seeds)))
    for row, split in enumerate(splits):
        for column, seed in enumerate(seeds):
            errors[row, column] = (yield from score_split(examples, split, setup, seed))[
                "mse"
            ].mean()
    return {"mse": errors.mean(axis=1)}
