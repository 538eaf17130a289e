"""How well a forest does on frames that it did not learn from.

The Optuna search over the window, the features and the hyperparameters of Table 3.3.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ...eyes.classification import classify
from ...eyes.classifiers.forest import (
    EYE_FOREST_FEATURES,
    MAX_WINDOW_LENGTH,
    EyeForest,
    FeatureWindow,
)
from ...utils.extras import require
from ...utils.jobs import Job, Progress, finish
from ..blink_set import BlinkScore, score_blinks
from ..forest_search import create_search, suggest_forest_parameters
from .fit import (
    BlinkDataset,
    EyeForestSettings,
    EyeStateExamples,
    Indices,
    fit_eye_forest,
    has_every_state,
)

if TYPE_CHECKING:
    from optuna import Trial

WITHIN_DRIVER_SHARE = 0.7


@dataclass(frozen=True, eq=False)
class EyeForestFold:
    forest: EyeForest
    confusion: NDArray[np.intp]
    """Labelled states against predicted ones."""

    @property
    def f1(self) -> float:
        """Weighted F1 on balanced classes, by weighting the frames instead of drawing them."""
        support = self.confusion.sum(axis=1)
        shares = self.confusion / np.maximum(support, 1)[:, None]
        present = support > 0
        return float(np.mean(2 * shares.diagonal()[present] / (1 + shares.sum(axis=0)[present])))


Folds = dict[str, EyeForestFold]
"""By the driver tested. One is missing if there was too little to learn from or to test on."""


def mean_f1(folds: Folds) -> float:
    return float(np.mean([fold.f1 for fold in folds.values()])) if folds else np.nan


def validate_across_drivers(
    labelled: BlinkDataset, setup: EyeForestSettings, seed: int, share: float = 1
) -> Job[Folds]:
    """Learn from a random `share` of each other driver's frames, and test on all of this one's."""
    examples, random = labelled.build_examples(setup.window), np.random.default_rng(seed)
    own = _group_by_driver(examples)
    kept = {
        person: np.sort(random.permutation(rows)[: max(round(share * len(rows)), 1)])
        for person, rows in own.items()
    }
    folds = {}
    for done, (person, tested) in enumerate(own.items()):
        yield Progress("Leaving out each driver", done, len(own))
        learned = np.concatenate([rows for other, rows in kept.items() if other != person])
        if has_every_state(examples.states[learned]):
            folds[person] = _fit_fold(examples, learned, tested, setup, seed)
    return folds


def validate_within_drivers(
    labelled: BlinkDataset, setup: EyeForestSettings, seed: int
) -> Job[Folds]:
    """Split by time: at random, a tested window would share frames with its learned neighbours."""
    examples, folds = labelled.build_examples(setup.window), {}
    for done, (person, rows) in enumerate(_group_by_driver(examples).items()):
        yield Progress("Fitting each driver", done, len(labelled.people))
        learned, tested = np.split(rows, [round(WITHIN_DRIVER_SHARE * len(rows))])
        if has_every_state(examples.states[learned]) and has_every_state(examples.states[tested]):
            folds[person] = _fit_fold(examples, learned, tested, setup, seed)
    return folds


def score_held_out_blinks(labelled: BlinkDataset, folds: Folds) -> BlinkScore:
    """Each clip goes the whole way to events, under the forest that never saw its driver."""
    # A driver has no fold if no eye was ever seen. Any forest then misses all their blinks.
    spare = next(iter(folds.values()))
    states = [
        classify(clip.signals, folds.get(clip.person, spare).forest).state
        for clip in labelled.clips
    ]
    return score_blinks(labelled.clips, states)


def _group_by_driver(examples: EyeStateExamples) -> dict[str, Indices]:
    people = examples.people
    return {str(person): np.flatnonzero(people == person) for person in np.unique(people)}


def _fit_fold(
    examples: EyeStateExamples,
    learned: Indices,
    tested: Indices,
    setup: EyeForestSettings,
    seed: int,
) -> EyeForestFold:
    forest = fit_eye_forest(examples, learned, setup, seed)
    predicted = forest.trees.predict(examples.windows[tested]).argmax(axis=1)
    confusion = np.bincount(3 * examples.states[tested] + predicted, minlength=9)
    return EyeForestFold(forest, confusion.reshape(3, 3))


@dataclass(frozen=True)
class SearchBudget:
    """The source ran 150 trials of up to 1,000 trees."""

    trials: int
    max_trees: int


def search_settings(
    labelled: BlinkDataset, budget: SearchBudget, seed: int
) -> Job[EyeForestSettings]:
    """The setup with the best leave-one-driver-out score, which therefore flatters it."""
    require("the search", "optuna")
    study = create_search("maximize", seed)
    setups = []
    for done in range(budget.trials):
        yield Progress("Searching", done, budget.trials)
        trial = study.ask()
        setups.append(_suggest(trial, budget.max_trees))
        study.tell(trial, mean_f1(finish(validate_across_drivers(labelled, setups[-1], seed))))
    return setups[study.best_trial.number]


def _suggest(trial: "Trial", most_trees: int) -> EyeForestSettings:
    length = trial.suggest_int("length", 1, MAX_WINDOW_LENGTH)
    # As a share, so that its range does not change with the length.
    ahead = round(trial.suggest_float("ahead", 0, 1) * (length - 1))
    features = tuple(
        name for name in EYE_FOREST_FEATURES if trial.suggest_categorical(name, [True, False])
    )
    return EyeForestSettings(
        FeatureWindow(length, ahead, features or EYE_FOREST_FEATURES),
        suggest_forest_parameters(trial, most_trees),
    )
