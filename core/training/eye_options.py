"""The options of the experiments that train an eye classifier on reviewed drives."""

from dataclasses import dataclass
from enum import StrEnum

from ..utils import MAX_TREES
from .experiment.base import ExperimentOptions

EYE_FOREST, SVM, ADABOOST = "eye-forest", "svm", "adaboost"
PUBLISHED_TRIALS = 150


class EyeLabels(StrEnum):
    """Which frames of a review count as labelled."""

    CHECKED = "checked"
    """The labelled frames, the events that were reviewed, and the open eyes beside either."""
    LABELLED = "labelled"
    """Only those whose state the reviewer set, confirmed or imported."""
    ALL = "all"
    """Every frame, since the drive was reviewed in full."""


@dataclass(frozen=True, kw_only=True)
class EyeOptions(ExperimentOptions):
    """What an eye classifier learns from."""

    frames: EyeLabels = EyeLabels.CHECKED


@dataclass(frozen=True, kw_only=True)
class EyeForestOptions(EyeOptions):
    """The size of the eye-state forest's search."""

    trials: int | None = None
    """0 keeps the published settings. None is `PUBLISHED_TRIALS` if `full`, and otherwise 0."""
    most_trees: int = MAX_TREES

    @property
    def search_trials(self) -> int:
        if self.trials is None:
            return PUBLISHED_TRIALS if self.full else 0
        return self.trials

    @property
    def experiment(self) -> str:
        return EYE_FOREST

    @property
    def required_modules(self) -> tuple[str, ...]:
        return ("optuna",) if self.search_trials else ()


@dataclass(frozen=True)
class PatchOptions(EyeOptions):
    """Which patch classifier to train. If `full`, each driver is left out alone."""

    kind: str
    """`SVM` or `ADABOOST`."""
    patches: int = 2000
    """The most that are cut from the recordings."""
    rounds: int = 2000
    """Of AdaBoost."""

    @property
    def experiment(self) -> str:
        return self.kind
