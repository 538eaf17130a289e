"""Build the forest's examples, fit one forest to some drivers, and test it on others."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier

from ....review.prediction import truncate_blinks_at_window_ends
from ....signals import Mask
from ....sleepiness import BLINK_FEATURE_NAMES, DriveData
from ....sleepiness.models import MAX_PERCLOS, PERCLOS, ForestMember, build_forest_inputs
from ....utils import Job, Progress, TreeEnsemble
from ..cohort import Cohort, WindowsByLength
from ..windows import DriverSplit, RatedWindows, balance_levels

TREES_AT_ONCE = 25
"""How many trees are grown between chances to cancel."""
BlinkFeatures = dict[int, NDArray[np.float32]]
"""For each window length, an array of shape (windows, features)."""
Seed = tuple[int, ...]


def read_blink_features(drive: DriveData, windows: WindowsByLength) -> BlinkFeatures:
    """Measure the forest's features in a drive's windows. This is its cohort callback."""
    found = {}
    for length_s, each in windows.items():
        found[length_s] = table = np.empty((len(each), len(BLINK_FEATURE_NAMES)), np.float32)
        # As in predicting, a blink under way must not tell a window how long it is going to last.
        order = np.argsort(each.end_s, kind="stable")
        for view, part in truncate_blinks_at_window_ends(drive, each.end_s[order], length_s):
            rows = order[part]
            table[rows] = build_forest_inputs(view, each.start_s[rows], each.end_s[rows], length_s)
    return found


@dataclass(frozen=True, eq=False)
class ForestExamples:
    """Rated windows of one length, with a row of blink features for each."""

    window_s: int
    windows: RatedWindows
    inputs: NDArray[np.float32]
    higher_is_sleepier: bool = True
    """True for a rating scale. For a user's own labels, the direction is not known."""

    @classmethod
    def from_cohort(cls, cohort: Cohort[BlinkFeatures], length_s: int) -> Self:
        inputs = np.concatenate([each.features[length_s] for each in cohort.used])
        is_scale = cohort.target.labels is None
        return cls(length_s, cohort.concatenate_windows(length_s), inputs, is_scale)

    def select(self, rows: Mask) -> Self:
        return replace(self, windows=self.windows.select(rows), inputs=self.inputs[rows])

    def select_drivers(self, drivers: Sequence[str]) -> Self:
        return self.select(np.isin(self.windows.driver, drivers))


@dataclass(frozen=True)
class ForestSettings:
    """The window length and scikit-learn's arguments. The quick experiment uses the defaults."""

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
    examples: ForestExamples, settings: ForestSettings, seed: Seed
) -> Job[tuple[ForestMember, RandomForestClassifier]]:
    """Fit a forest to the training windows. Return its stored form and the fitted classifier.

    The trees are grown on balanced classes, whose votes lean to the middle of the scale. So each
    node of the stored form holds the mean rating of the real windows that reach it.
    """
    examples = examples.select(examples.windows.is_train)
    inputs, values = examples.inputs, examples.windows.value
    random = np.random.default_rng(seed)
    rows = balance_levels(values, random)
    arguments = {name: value for name, value in asdict(settings).items() if name != "window_s"}
    forest = RandomForestClassifier(
        **arguments, random_state=int(random.integers(2**32)), warm_start=True
    )
    for grown in range(0, settings.n_estimators, TREES_AT_ONCE):
        yield Progress("Growing trees", grown, settings.n_estimators)
        forest.set_params(n_estimators=min(grown + TREES_AT_ONCE, settings.n_estimators))
        forest.fit(inputs[rows], values[rows])

    # All drivers count equally, as they do in the score and in the baseline.
    _, driver, counts = np.unique(examples.windows.driver, return_inverse=True, return_counts=True)
    weighted = np.column_stack([values, np.ones(len(values))]) / counts[driver, None]
    trees: list[Any] = forest.estimators_
    sums = np.concatenate([t.decision_path(inputs, check_input=False).T @ weighted for t in trees])
    node_means = (sums[:, :1] / sums[:, 1:]).astype(np.float32)
    ensemble = replace(TreeEnsemble.from_sklearn(forest), value=node_means)

    perclos = inputs[:, PERCLOS]
    higher_is_sleepier = examples.higher_is_sleepier or perclos @ (values - values.mean()) >= 0
    max_perclos = min(float(perclos.max()), MAX_PERCLOS)
    sleepiest = float(values.max() if higher_is_sleepier else values.min())
    return ForestMember(float(settings.window_s), ensemble, max_perclos, sleepiest), forest


def fit_member(examples: ForestExamples, settings: ForestSettings, seed: Seed) -> Job[ForestMember]:
    """Fit a forest, and return only its stored form."""
    member, _ = yield from fit_forest(examples, settings, seed)
    return member


def score_split(
    examples: ForestExamples, split: DriverSplit, settings: ForestSettings, seed: Seed
) -> Job[dict[str, NDArray[Any]]]:
    """Fit a forest to a split's training drivers, and test it on the others.

    Returns "predicted" and "votes" for each test window, "mse" for each test driver, and
    "importance" for each feature.
    """
    member, forest = yield from fit_forest(examples.select_drivers(split.train), settings, seed)
    _, test_rows = split.select_rows(examples.windows)
    inputs, windows = examples.inputs[test_rows], examples.windows.select(test_rows)
    predicted = member.predict(inputs)
    errors = (predicted - windows.value) ** 2
    return {
        "predicted": predicted,
        "votes": np.asarray(forest.predict(inputs), np.float64),
        "mse": np.array([errors[windows.driver == driver].mean() for driver in split.test]),
        "importance": forest.feature_importances_,
    }


def compute_mean_mse(
    examples: ForestExamples,
    splits: Sequence[DriverSplit],
    settings: ForestSettings,
    seeds: Sequence[Seed],
) -> Job[dict[str, NDArray[Any]]]:
    """Return the "mse" of each split, averaged over its test drivers and over the seeds."""
    errors = np.empty((len(splits), len(seeds)))
    for row, split in enumerate(splits):
        for column, seed in enumerate(seeds):
            scored = yield from score_split(examples, split, settings, seed)
            errors[row, column] = scored["mse"].mean()
    return {"mse": errors.mean(axis=1)}
