"""The options of the logistic regression's experiment."""

from dataclasses import dataclass

from ....utils import LidwatchError
from ..options import WINDOWS_S, SleepinessOptions


@dataclass(frozen=True, kw_only=True)
class LogisticOptions(SleepinessOptions):
    """How far the regression looks back."""

    window_s: int = 180
    """One of `WINDOWS_S`."""

    def __post_init__(self) -> None:
        if self.window_s not in WINDOWS_S:
            raise LidwatchError(f"the window must be one of {', '.join(map(str, WINDOWS_S))} s")

    @property
    def experiment(self) -> str:
        return "logistic"
