"""The values that a sleepiness model learns: the ratings on a scale, or a table's labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ...events import DURATION_TOLERANCE_S
from ...review import ReviewState
from ...sleepiness import LEVEL_DESCRIPTIONS, RatingScale, Target
from ...utils import LidwatchError
from ..experiment.drives import TrainingDrive
from .label_table import Label, read_label_table

MAX_LEVELS = 11


class RatedInterval(NamedTuple):
    """A part of a drive, in seconds, with the value to learn for it."""

    start_s: float
    end_s: float
    value: int


class RatedMoment(RatedInterval):
    """A value that holds at `end_s` alone. Its window may reach back as far as `start_s`."""

    __slots__ = ()


@dataclass(frozen=True)
class TrainingTarget:
    """The scale that a model predicts, and where its true values come from."""

    target: Target
    labels: dict[Path, list[Label]] | None = None
    """The labels of each drive, by review folder. None if the reviews' ratings are learned."""
    has_moments: bool = False

    @classmethod
    def load(cls, scale: str, table: Path | None, drives: Sequence[TrainingDrive]) -> Self:
        """Use the labels in `table` if one is given, and otherwise the ratings on `scale`.

        The table has a column `review` or `recording`, and one of whole numbers, whose name becomes
        the target's. A column named ORS or KSS gives that scale, if its values lie on it.
        """
        if table:
            read = read_label_table(table, drives)
            values = [label.value for labels in read.labels.values() for label in labels]
            name, low, high = read.name, min(values), max(values)
            if high - low >= MAX_LEVELS:
                raise LidwatchError(
                    f"{table}: {name:.80} runs from {low} to {high},"
                    f" which is over {MAX_LEVELS} levels"
                )
            target = Target(name, low, high)
            if name.upper() in list(RatingScale):
                known = _make_scale_target(name)
                target = known if known.low <= low and high <= known.high else target
            return cls(target, read.labels, read.has_moments)
        if scale.upper() not in list(RatingScale):
            raise LidwatchError(f"{scale}: is not a scale; choose {' or '.join(RatingScale)}")
        return cls(_make_scale_target(scale))

    @property
    def levels(self) -> NDArray[np.int64]:
        """The whole values of the scale, ascending."""
        return np.arange(int(self.target.low), int(self.target.high) + 1)

    def find_intervals(self, state: ReviewState) -> list[RatedInterval]:
        """Return a drive's rated intervals or moments, clipped to its trim range."""
        first_s, last_s = state.trim_range_s
        if self.labels is not None:
            return self._place_labels(self.labels.get(state.folder, []), state)
        return [
            RatedInterval(max(rating.start_s, first_s), min(rating.end_s, last_s), rating.value)
            for rating in state.ratings
            if rating.scale == self.target.name
        ]

    def _place_labels(self, labels: list[Label], state: ReviewState) -> list[RatedInterval]:
        (first_s, last_s), duration_s = state.trim_range_s, state.times.duration
        for label in labels:
            if label.end_s < 0 or label.start_s > duration_s + DURATION_TOLERANCE_S:
                raise label.row.error(
                    f"{label.start_s:g} s is outside {state.name}, which lasts {duration_s:.0f} s;"
                    " give seconds from its first frame"
                )
        if self.has_moments:
            inside = (each for each in labels if first_s < each.end_s <= last_s)
            return [RatedMoment(first_s, each.end_s, each.value) for each in inside]
        return [
            RatedInterval(max(start_s, first_s), min(end_s, last_s), value)
            for start_s, end_s, value, _ in labels
            if start_s < last_s and end_s > first_s
        ]


def _make_scale_target(scale: str) -> Target:
    levels = LEVEL_DESCRIPTIONS[RatingScale(scale.upper())]
    return Target(scale.upper(), min(levels), max(levels))
