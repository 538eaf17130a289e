"""The Optuna search over the window, the features and the hyperparameters of Table 3.3."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...eyes.classifiers.forest import FEATURES, LONGEST_WINDOW, Window
from ...jobs import Job, Progress, finish
from ...model_store.trees import MAX_DEPTH
from ...system.extras import require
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
    import optuna

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed))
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
    forest = {
        "n_estimators": trial.suggest_int("n_estimators", 1, most_trees),
        "max_depth": trial.suggest_int("max_depth", 1, MAX_DEPTH),
        "min_samples_split": trial.suggest_int("min_samples_split", 2, 20),
        "min_samples_leaf": trial.suggest_int("min_samples_leaf", 1, 10),
        # The table's "auto" was scikit-learn's other name for "sqrt".
        "max_features": trial.suggest_categorical("max_features", ["sqrt", "log2"]),
        "bootstrap": trial.suggest_categorical("bootstrap", [True, False]),
    }
    return Setup(Window(length, ahead, features or FEATURES), forest)
