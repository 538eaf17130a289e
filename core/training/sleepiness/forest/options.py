"""The options of the sleepiness forest experiment."""

from dataclasses import dataclass

from ....utils import LidwatchError
from ..options import WINDOWS_S, SleepinessOptions


@dataclass(frozen=True, kw_only=True)
class ForestOptions(SleepinessOptions):
    """The window of the quick experiment, and the budget of the full, nested search."""

    window_s: int = 180
    """One of `WINDOWS_S`. The full experiment searches them all instead."""
    trials: int = 30
    """Trials in each search. The published experiment ran 250, and 1,000 for method D."""
    most_trees: int = 100
    """The largest forest that a search may try; 1,000 as published."""
    repeats: int = 3
    """Fits behind each score, each with the classes balanced afresh; 10 as published."""

    def __post_init__(self) -> None:
        if self.window_s not in WINDOWS_S:
            raise LidwatchError(f"the window must be one of {', '.join(map(str, WINDOWS_S))} s")
        if min(self.trials, self.most_trees, self.repeats) < 1:
            raise LidwatchError("an experiment needs at least one trial, one tree and one repeat")

    @property
    def experiment(self) -> str:
        return "ors-forest"

    @property
    def required_modules(self) -> tuple[str, ...]:
        return ("optuna",) if self.full else ()
