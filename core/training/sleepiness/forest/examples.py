"""The rated windows of a cohort with their features, and a record of what was left out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....events.runs import Mask
from ....review.state import ReviewState
from ....sleepiness.models.forest import MIN_USABLE_S, build_forest_inputs, is_usable_window
from ....utils.errors import LidwatchError
from ....utils.jobs import Job, Progress
from ...experiment.drives import TrainingDrive
from ..targets import RatedInterval, TrainingTarget
from ..windows import RatedWindows, has_too_many_dropped, need_enough, slide_windows


@dataclass(frozen=True, eq=False)
class ForestExamples:
    window_s: int
    windows: RatedWindows
    inputs: NDArray[np.float32]
    higher_is_sleepier: bool = True
    """Whether a higher value is known to mean sleepier, which of a team's own labels it is not."""

    def select(self, chosen: Mask) -> "ForestExamples":
        return replace(self, windows=self.windows.select(chosen), inputs=self.inputs[chosen])

    def select_drivers(self, drivers: Sequence[str]) -> "ForestExamples":
        return self.select(np.isin(self.windows.driver, drivers))


class WindowCounts(NamedTuple):
    """What became of one drive's windows, of all lengths together."""

    drive: TrainingDrive
    ratings: int
    used: int
    dropped: int
    hidden: int


@dataclass(frozen=True, eq=False)
class Cohort:
    targets: TrainingTarget
    examples: dict[int, ForestExamples]
    """By length. Their test windows end at the same moments, so their scores can be compared."""
    yields: list[WindowCounts]

    @property
    def windows(self) -> RatedWindows:
        return self.examples[max(self.examples)].windows

    @property
    def drivers(self) -> list[str]:
        return self.windows.drivers

    @property
    def drives(self) -> list[TrainingDrive]:
        """Those that are learned from."""
        return [e.drive for e in self.yields if e.used and e.drive.driver in self.drivers]


def read_cohort(
    drives: Sequence[TrainingDrive], targets: TrainingTarget, lengths_s: Sequence[int]
) -> Job[Cohort]:
    parts, yields = [], []
    for done, drive in enumerate(drives):
        yield Progress("Reading the drives", done, len(drives))
        with drive.open() as review:
            stretches = targets.find_intervals(review)
            examples, dropped, hidden = examples_of(review, drive.driver, stretches, lengths_s)
        parts.append(examples)
        used = sum(len(each.windows) for each in examples)
        yields.append(WindowCounts(drive, len(stretches), used, dropped, hidden))
    if not any(each.ratings for each in yields):
        raise LidwatchError(
            f"none of the drives has {targets.target.name} ratings; rate them in the window first"
        )
    joined = [
        ForestExamples(
            length_s,
            RatedWindows.concatenate([each.windows for each in of_length]),
            np.concatenate([each.inputs for each in of_length]),
            targets.labels is None,
        )
        for length_s, *of_length in zip(lengths_s, *parts, strict=True)
    ]
    teaching = (each.windows.driver[each.windows.is_train] for each in joined)
    drivers = reduce(np.intersect1d, teaching, np.array(joined[0].windows.drivers, str)).tolist()
    cohort = Cohort(
        targets, {each.window_s: each.select_drivers(drivers) for each in joined}, yields
    )
    need_enough(cohort.windows, targets, _losses(yields))
    return cohort


def examples_of(
    review: ReviewState, driver: str, stretches: list[RatedInterval], lengths_s: Sequence[int]
) -> tuple[list[ForestExamples], int, int]:
    """Of each length; and how many were left out for dropped frames, and for hidden eyes."""
    read = [_read(review, driver, stretches, length_s) for length_s in lengths_s]
    examples, dropped, hidden = zip(*read, strict=True)
    return _tested_alike(examples), sum(dropped), sum(hidden)


def _read(
    review: ReviewState, driver: str, stretches: list[RatedInterval], length_s: int
) -> tuple[ForestExamples, int, int]:
    windows = slide_windows(driver, stretches, length_s, shortest_s=MIN_USABLE_S)
    inputs = build_forest_inputs(review, windows.start_s, windows.end_s, length_s)
    dropped = has_too_many_dropped(review.times, windows)
    hidden = ~is_usable_window(inputs) & ~dropped
    examples = ForestExamples(length_s, windows, inputs).select(~dropped & ~hidden)
    return examples, int(dropped.sum()), int(hidden.sum())


def _tested_alike(examples: Sequence[ForestExamples]) -> list[ForestExamples]:
    shared = reduce(np.intersect1d, (each.windows.end_s[each.windows.is_test] for each in examples))
    return [
        replace(each, windows=replace(each.windows, tests=np.isin(each.windows.end_s, shared)))
        for each in examples
    ]


def _losses(yields: list[WindowCounts]) -> str:
    counts = {
        "have too many dropped frames": sum(each.dropped for each in yields),
        "show too little of the eyes": sum(each.hidden for each in yields),
    }
    return ", ".join(f"{count:,} windows {cause}" for cause, count in counts.items() if count)
