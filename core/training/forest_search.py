"""The Optuna search over a random forest's hyperparameters, for eye states and for sleepiness."""

from typing import TYPE_CHECKING, Any, Literal

from ..utils import MAX_DEPTH

if TYPE_CHECKING:
    from optuna import Study, Trial


def create_search(direction: Literal["minimize", "maximize"], seed: int) -> "Study":
    """Create a seeded Optuna search that does not log its trials."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    return optuna.create_study(direction=direction, sampler=optuna.samplers.TPESampler(seed=seed))


def suggest_forest_parameters(trial: "Trial", max_trees: int) -> dict[str, Any]:
    """Draw arguments for scikit-learn's forest from Table 3.3 of Lindberg and Claesson (2021)."""
    return {
        "n_estimators": trial.suggest_int("n_estimators", 1, max_trees),
        "max_depth": trial.suggest_int("max_depth", 1, MAX_DEPTH),
        "min_samples_split": trial.suggest_int("min_samples_split", 2, 20),
        "min_samples_leaf": trial.suggest_int("min_samples_leaf", 1, 10),
        # The table's "auto" was scikit-learn's other name for "sqrt".
        "max_features": trial.suggest_categorical("max_features", ["sqrt", "log2"]),
        "bootstrap": trial.suggest_categorical("bootstrap", [True, False]),
    }
