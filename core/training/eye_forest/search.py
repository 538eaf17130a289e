"""The Optuna search over the window, the features and the hyperparameters of Table 3.3."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...eyes.classifiers.forest import FEATURES, LONGEST_WINDOW, Window
from ...jobs import Job, Progress, finish
from ...system.extras import require
from ..forest_search import new_search, suggest_forest
from .fit import Labelled, Setup
from .scores import leave_one_out, mean_f1

if TYPE_CHECKING:
    from optuna import Trial


@dataclass(frozen=True)
class Budget:
    """The source ran 150 trials of up to 1,000 trees."""

    trials: int
    most_trees: int


def search(labelled: Labelled, budget: Budget, seed: int) -> Job[Setup]:
    """The setup with the best leave-one-driver-out score, which therefore flatters it."""
    require("the search", "optuna")
    study = new_search("maximize", seed)
    setups = []
    for done in range(budget.trials):
        yield Progress("Searching", done, budget.trials)
        trial = study.ask()
        setups.append(_suggest(trial, budget.most_trees))
        study.tell(trial, mean_f1(finish(leave_one_out(labelled, setups[-1], seed))))
    return setups[study.best_trial.number]


def _suggest(trial: "Trial", most_trees: int) -> Setup:
    length = trial.suggest_int("length", 1, LONGEST_WINDOW)
    # As a share, so that its range does not change with the length.
    ahead = round(trial.suggest_float("ahead", 0, 1) * (length - 1))
    features = tuple(name for name in FEATURES if trial.suggest_categorical(name, [True, False]))
    return Setup(Window(length, ahead, features or FEATURES), suggest_forest(trial, most_trees))
