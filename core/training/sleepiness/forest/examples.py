"""The rated windows of a cohort with their features, and a record of what was left out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....errors import LidwatchError
from ....events.runs import Mask
from ....jobs import Job, Progress
from ....review.snapshot import Snapshot
from ....sleepiness.models.forest_inputs import MIN_USABLE_S, forest_inputs, has_figure
from ...study.cohort import Drive
from ..targets import Stretch, Targets
from ..windows import Windows, need_enough, slide, too_many_dropped


@dataclass(frozen=True, eq=False)
class Examples:
    window_s: int
    windows: Windows
    inputs: NDArray[np.float32]
    rises: bool = True
    """Whether a higher value is known to mean sleepier, which of a team's own labels it is not."""

    def where(self, chosen: Mask) -> "Examples":
        return replace(self, windows=self.windows.where(chosen), inputs=self.inputs[chosen])

    def of(self, drivers: Sequence[str]) -> "Examples":
        return self.where(np.isin(self.windows.driver, drivers))


class Yield(NamedTuple):
    """What became of one drive's windows, of all lengths together."""

    drive: Drive
    ratings: int
    used: int
    dropped: int
    hidden: int


@dataclass(frozen=True, eq=False)
class Cohort:
    targets: Targets
    examples: dict[int, Examples]
    """By length. Their test windows end at the same moments, so their scores can be compared."""
    yields: list[Yield]

    @property
    def windows(self) -> Windows:
        return self.examples[max(self.examples)].windows

    @property
    def drivers(self) -> list[str]:
        return self.windows.drivers

    @property
    def drives(self) -> list[Drive]:
        """Those that are learned from."""
        return [e.drive for e in self.yields if e.used and e.drive.driver in self.drivers]


def read_cohort(drives: Sequence[Drive], targets: Targets, lengths_s: Sequence[int]) -> Job[Cohort]:
    parts, yields = [], []
    for done, drive in enumerate(drives):
        yield Progress("Reading the drives", done, len(drives))
        with drive.open() as review:
            stretches = targets.stretches(review)
            examples, dropped, hidden = examples_of(review, drive.driver, stretches, lengths_s)
        parts.append(examples)
        used = sum(len(each.windows) for each in examples)
        yields.append(Yield(drive, len(stretches), used, dropped, hidden))
    if not any(each.ratings for each in yields):
        raise LidwatchError(
            f"none of the drives has {targets.target.name} ratings; rate them in the window first"
        )
    joined = [
        Examples(
            length_s,
            Windows.joined([each.windows for each in of_length]),
            np.concatenate([each.inputs for each in of_length]),
            targets.labels is None,
        )
        for length_s, *of_length in zip(lengths_s, *parts, strict=True)
    ]
    teaching = (each.windows.driver[each.windows.trains] for each in joined)
    drivers = reduce(np.intersect1d, teaching, np.array(joined[0].windows.drivers, str)).tolist()
    cohort = Cohort(targets, {each.window_s: each.of(drivers) for each in joined}, yields)
    need_enough(cohort.windows, targets, _losses(yields))
    return cohort


def examples_of(
    review: Snapshot, driver: str, stretches: list[Stretch], lengths_s: Sequence[int]
) -> tuple[list[Examples], int, int]:
    """Of each length; and how many were left out for dropped frames, and for hidden eyes."""
    read = [_read(review, driver, stretches, length_s) for length_s in lengths_s]
    examples, dropped, hidden = zip(*read, strict=True)
    return _tested_alike(examples), sum(dropped), sum(hidden)


def _read(
    review: Snapshot, driver: str, stretches: list[Stretch], length_s: int
) -> tuple[Examples, int, int]:
    windows = slide(driver, stretches, length_s, shortest_s=MIN_USABLE_S)
    inputs = forest_inputs(review, windows.start_s, windows.end_s, length_s)
    dropped = too_many_dropped(review.times, windows)
    hidden = ~has_figure(inputs) & ~dropped
    examples = Examples(length_s, windows, inputs).where(~dropped & ~hidden)
    return examples, int(dropped.sum()), int(hidden.sum())


def _tested_alike(examples: Sequence[Examples]) -> list[Examples]:
    shared = reduce(np.intersect1d, (each.windows.end_s[each.windows.tests] for each in examples))
    return [
        replace(each, windows=replace(each.windows, tests=np.isin(each.windows.end_s, shared)))
        for each in examples
    ]


def _losses(yields: list[Yield]) -> str:
    counts = {
        "have too many dropped frames": sum(each.dropped for each in yields),
        "show too little of the eyes": sum(each.hidden for each in yields),
    }
    return ", ".join(f"{count:,} windows {cause}" for cause, count in counts.items() if count)
