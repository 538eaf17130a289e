"""What every trained model of a driver's state offers, whatever its method and its target."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from ..signals.intervals import Seconds

if TYPE_CHECKING:
    from ..utils.model_file import ModelFile
    from .drive_data import DriveData

MAX_SCALE_END, MIN_SCALE_WIDTH = 1e6, 1e-3
"""Of a scale's ends from 0, and from each other."""


@dataclass(frozen=True)
class Target:
    """What is predicted, and the ends of its scale."""

    name: str
    low: float
    high: float

    @property
    def decimals(self) -> int:
        """As many as tell some 40 steps of the scale apart, and at least one."""
        return max(math.ceil(math.log10(40 / (self.high - self.low))), 1)

    def format_value(self, value: float) -> str:
        return f"{value:.{self.decimals}f}"

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        """The reverse of `dataclasses.asdict`."""
        target = cls(str(stored["name"]), float(stored["low"]), float(stored["high"]))
        ends = (
            -MAX_SCALE_END <= target.low <= target.high - MIN_SCALE_WIDTH
            and target.high <= MAX_SCALE_END
        )
        if not (target.name.strip() and target.name.isprintable() and ends):
            raise ValueError(f"{target} is not a scale")
        return target


ORS = Target("ORS", 0, 4)
KSS = Target("KSS", 1, 10)
IMPAIRMENT = Target("Impairment", 0, 1)


@dataclass(frozen=True)
class Contribution:
    """One input of a prediction."""

    name: str
    value: str
    """As words, with its unit."""
    effect: float
    """How far it moved the figure from the baseline, on the target's scale."""


@dataclass(frozen=True)
class Attribution:
    baseline: float
    """The figure before any reason counts."""
    contributions: list[Contribution]
    low: float
    high: float
    range_description: str
    """A sentence that says what `low` and `high` are."""

    def __post_init__(self) -> None:
        """The weightiest reason comes first."""
        self.contributions.sort(key=lambda reason: -abs(reason.effect))


class Predictor(Protocol):
    """Its file's settings hold "target", "window_s", and a "verdict" against the baseline.

    A figure is kept until an edit touches its window or a blink that reaches into it, so it must
    rest on no other eye states, and not on which other windows are asked for with it.
    """

    @property
    def target(self) -> Target: ...

    @property
    def window_s(self) -> float: ...

    @classmethod
    def from_file(cls, model: "ModelFile") -> Self:
        """Raises `ValueError` if the settings and the arrays make no model."""
        ...

    def predict(self, drive: "DriveData", end_s: Seconds) -> NDArray[np.float64]:
        """For the windows that end at these times; NaN where too little is usable.

        Raises `LidwatchError` if the review lacks a signal that it needs.
        """
        ...

    def attribute(self, drive: "DriveData", end_s: float) -> Attribution:
        """Of a window that has a figure."""
        ...
