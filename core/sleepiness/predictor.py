"""The interface of every trained model of a driver's state, and the explanation of a prediction."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from ..signals import Seconds

if TYPE_CHECKING:  # Start-up needs `Target`, but not what these two import.
    from ..utils import ModelFile
    from .drive_data import DriveData

MAX_SCALE_END, MIN_SCALE_WIDTH = 1e6, 1e-3
"""How far a scale's ends may be from 0, and how near to each other."""


@dataclass(frozen=True)
class Target:
    """What a model predicts, and the ends of its scale."""

    name: str
    low: float
    high: float

    @property
    def decimals(self) -> int:
        """The decimals needed to tell about 40 steps of the scale apart; at least one."""
        return max(math.ceil(math.log10(40 / (self.high - self.low))), 1)

    def format_value(self, value: float) -> str:
        return f"{value:.{self.decimals}f}"

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        """Read a stored target. Raises `ValueError` if it is not a usable scale."""
        target = msgspec.convert(stored, cls)
        low, high = target.low, target.high
        ends = -MAX_SCALE_END <= low <= high - MIN_SCALE_WIDTH and high <= MAX_SCALE_END
        if not (target.name.strip() and target.name.isprintable() and ends):
            raise ValueError(f"{target} is not a scale")
        return target


ORS = Target("ORS", 0, 4)
KSS = Target("KSS", 1, 10)
IMPAIRMENT = Target("Impairment", 0, 1)


@dataclass(frozen=True)
class Contribution:
    """How one input affected a prediction."""

    name: str
    value: str
    """The input's value as text, with its unit."""
    effect: float
    """How far it moved the prediction from the baseline, on the target's scale."""


@dataclass(frozen=True)
class Attribution:
    """A prediction explained as a baseline plus contributions, with its likely range."""

    baseline: float
    """The prediction before any contribution is added."""
    contributions: list[Contribution]
    low: float
    high: float
    range_description: str
    """A sentence that says what `low` and `high` are."""

    def __post_init__(self) -> None:
        """Sort the contributions, largest first."""
        self.contributions.sort(key=lambda each: -abs(each.effect))


class Predictor(Protocol):
    """A trained model that predicts a value for each window of a drive.

    Its file's settings hold "target", "window_s", and a "verdict" against the baseline. A
    prediction is cached until an edit touches its window or a blink that reaches into it. So it
    must depend on no other eye states, nor on which other windows are asked for with it.
    """

    @property
    def target(self) -> Target: ...

    @property
    def window_s(self) -> float: ...

    @classmethod
    def from_file(cls, model: "ModelFile") -> Self:
        """Build the model from its file. Raises `ValueError` if the contents are unusable."""
        ...

    def predict(self, drive: "DriveData", end_s: Seconds) -> NDArray[np.float64]:
        """Predict the windows that end at these times; NaN where too little is usable.

        Raises `LidwatchError` if the drive lacks a signal that the model needs.
        """
        ...

    def attribute(self, drive: "DriveData", end_s: float) -> Attribution:
        """Explain the prediction for one window, which must have a value."""
        ...
