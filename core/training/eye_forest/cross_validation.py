"""Cross-validate the eye-state forest across and within drivers, and search for its settings."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ...eyes import classify
from ...eyes.classifiers import EYE_FOREST_FEATURES, MAX_WINDOW_LENGTH, EyeForest, FeatureWindow
from ...signals import IndexArray
from ...utils import Job, Progress, finish, require
from ..blink_set import BlinkScore, score_blinks
from ..forest_search import create_search, suggest_forest_parameters
from .fit import BlinkDataset, EyeForestSettings, EyeStateExamples, fit_eye_forest, has_every_state

if TYPE_CHECKING:
    from optuna import Trial

WITHIN_DRIVER_FRACTION = 0.7


@dataclass(frozen=True, eq=False)
class EyeForestFold:
    """One forest, and its confusion matrix on the frames that it was not trained on."""

    forest: EyeForest
    confusion: NDArray[np.intp]
    """Frames by label (rows) and by prediction."""

    @property
    def f1(self) -> float:
        return balanced_f1(self.confusion)


def balanced_f1(confusion: NDArray[np.intp]) -> float:
    """Return the weighted F1 on balanced classes, found by weighting frames and not by sampling.

    Rows are labels. A fourth column, of frames called unknown, counts as wrong.
    """
    support = confusion.sum(axis=1)
    fractions = confusion[:, :3] / np.maximum(support, 1)[:, None]
    f1 = 2 * fractions.diagonal() / (1 + fractions.sum(axis=0))
    return float(f1[support > 0].mean())


Folds = dict[str, EyeForestFold]
"""The folds by test driver. One is missing if it had too little to train or test on."""


def mean_f1(folds: Folds) -> float:
    """Return the mean F1 of the folds, or NaN if there are none."""
    return float(np.mean([fold.f1 for fold in folds.values()])) if folds else np.nan


def validate_across_drivers(
    dataset: BlinkDataset, settings: EyeForestSettings, seed: int, fraction: float = 1
) -> Job[Folds]:
    """Test on each driver in turn, training on a random `fraction` of the others' frames."""
    examples, random = dataset.build_examples(settings.window), np.random.default_rng(seed)
    by_driver = _group_by_driver(examples)
    sampled = {
        person: np.sort(random.permutation(rows)[: max(round(fraction * len(rows)), 1)])
        for person, rows in by_driver.items()
    }
    folds = {}
    for done, (person, test_rows) in enumerate(by_driver.items()):
        yield Progress("Leaving out each driver", done, len(by_driver))
        train_rows = np.concatenate([rows for other, rows in sampled.items() if other != person])
        if has_every_state(examples.states[train_rows]):
            folds[person] = _fit_fold(examples, train_rows, test_rows, settings, seed)
    return folds


def validate_within_drivers(
    dataset: BlinkDataset, settings: EyeForestSettings, seed: int
) -> Job[Folds]:
    """Train on the start of each driver's frames, and test on the rest.

    A random split would leak, since neighbouring windows share frames.
    """
    examples, folds = dataset.build_examples(settings.window), {}
    for done, (person, rows) in enumerate(_group_by_driver(examples).items()):
        yield Progress("Fitting each driver", done, len(dataset.people))
        train_rows, test_rows = np.split(rows, [round(WITHIN_DRIVER_FRACTION * len(rows))])
        if has_every_state(examples.states[train_rows]) and has_every_state(
            examples.states[test_rows]
        ):
            folds[person] = _fit_fold(examples, train_rows, test_rows, settings, seed)
    return folds


def score_held_out_blinks(dataset: BlinkDataset, folds: Folds) -> BlinkScore:
    """Score the blinks found in each clip by the forest that was not trained on its driver."""
    # A driver has no fold if no eye was ever seen. Any forest then misses all their blinks.
    fallback = next(iter(folds.values()))
    states = [
        classify(clip.signals, folds.get(clip.person, fallback).forest).state
        for clip in dataset.clips
    ]
    return score_blinks(dataset.clips, states)


def _group_by_driver(examples: EyeStateExamples) -> dict[str, IndexArray]:
    people = examples.people
    return {str(person): np.flatnonzero(people == person) for person in np.unique(people)}


def _fit_fold(
    examples: EyeStateExamples,
    train_rows: IndexArray,
    test_rows: IndexArray,
    settings: EyeForestSettings,
    seed: int,
) -> EyeForestFold:
    forest = fit_eye_forest(examples, train_rows, settings, seed)
    predicted = forest.trees.predict(examples.windows[test_rows]).argmax(axis=1)
    confusion = np.bincount(3 * examples.states[test_rows] + predicted, minlength=9)
    return EyeForestFold(forest, confusion.reshape(3, 3))


@dataclass(frozen=True)
class SearchBudget:
    """The size of the search. The published one ran 150 trials of up to 1,000 trees."""

    trials: int
    max_trees: int


def search_settings(
    dataset: BlinkDataset, budget: SearchBudget, seed: int
) -> Job[EyeForestSettings]:
    """Search with Optuna for the best leave-one-driver-out score, which is therefore optimistic."""
    require("the search", "optuna")
    search = create_search("maximize", seed)
    tried = []
    for done in range(budget.trials):
        yield Progress("Searching", done, budget.trials)
        trial = search.ask()
        tried.append(_suggest(trial, budget.max_trees))
        search.tell(trial, mean_f1(finish(validate_across_drivers(dataset, tried[-1], seed))))
    return tried[search.best_trial.number]


def _suggest(trial: "Trial", max_trees: int) -> EyeForestSettings:
    length = trial.suggest_int("length", 1, MAX_WINDOW_LENGTH)
    # As a fraction, so that its range does not change with the length.
    ahead = round(trial.suggest_float("ahead", 0, 1) * (length - 1))
    features = tuple(
        name for name in EYE_FOREST_FEATURES if trial.suggest_categorical(name, [True, False])
    )
    return EyeForestSettings(
        FeatureWindow(length, ahead, features or EYE_FOREST_FEATURES),
        suggest_forest_parameters(trial, max_trees),
    )
