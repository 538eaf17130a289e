"""Read the rated windows of a set of drives, with whatever features a model needs.

Every sleepiness model reads its drives here, so all are trained and scored on the same windows.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from ...sleepiness import DriveData
from ...sleepiness.models import MIN_USABLE_S, build_forest_inputs, is_usable_window
from ...utils import Job, LidwatchError, Progress
from ..experiment.drives import TrainingDrive, collect_drives, require_drivers
from .options import SleepinessOptions
from .targets import RatedInterval, TrainingTarget
from .windows import RatedWindows, has_too_many_dropped, slide_windows

Features = TypeVar("Features")
WindowsByLength = dict[int, RatedWindows]
"""The windows of each length in seconds. Their test windows end at the same times."""


class WindowCounts(NamedTuple):
    """How many ratings a drive has, and what became of its windows, of all lengths together."""

    ratings: int
    used: int
    dropped: int
    """Windows left out for dropped frames."""
    hidden: int
    """Windows left out because the eyes are seen too little."""


@dataclass(frozen=True, eq=False)
class CohortDrive(Generic[Features]):
    """One drive's usable windows, and the features that a model read from it."""

    drive: TrainingDrive
    windows: WindowsByLength
    features: Features
    counts: WindowCounts


@dataclass(frozen=True, eq=False)
class Cohort(Generic[Features]):
    """The drives of a sleepiness experiment, in order of driver and name."""

    target: TrainingTarget
    lengths_s: Sequence[int]
    used: list[CohortDrive[Features]]
    """The drives that are trained and tested on."""
    given: list[CohortDrive[Features]]
    """All the drives, including those that were left out."""

    def concatenate_windows(self, length_s: int) -> RatedWindows:
        """Return the windows of one length of all the used drives, in the order of `used`."""
        empty = slide_windows("", [], length_s)
        return RatedWindows.concatenate([empty, *(each.windows[length_s] for each in self.used)])

    @cached_property
    def windows(self) -> RatedWindows:
        """The longest windows. Their test rows match those of every other length."""
        return self.concatenate_windows(max(self.lengths_s))

    @property
    def drivers(self) -> list[str]:
        return self.windows.drivers

    @property
    def drives(self) -> list[TrainingDrive]:
        return [each.drive for each in self.used]

    @property
    def unused_drives(self) -> list[TrainingDrive]:
        return [each.drive for each in self.given if each not in self.used]

    @property
    def exclusions(self) -> str:
        """How many windows were left out and why, in words; empty if none was."""
        counts = {
            "have too many dropped frames": sum(each.counts.dropped for each in self.given),
            "show too little of the eyes": sum(each.counts.hidden for each in self.given),
        }
        return ", ".join(f"{count:,} windows {cause}" for cause, count in counts.items() if count)


def read_cohort(
    paths: Iterable[Path],
    options: SleepinessOptions,
    lengths_s: Sequence[int],
    read_features: Callable[[DriveData, WindowsByLength], Features],
    *,
    same_drives: bool = False,
) -> Job[Cohort[Features]]:
    """Read the reviews in or under `paths`, and cut their ratings into windows of each length.

    `read_features` is called once for each drive, with its usable windows (there may be none).
    A driver is used only if there are test windows, and training windows of every length. With
    `same_drives`, each drive must itself have training windows of every length, for a model whose
    lengths share one table of features. Raises `LidwatchError` if too little is left.
    """
    drives = yield from collect_drives(paths)
    target = TrainingTarget.load(options.target, options.labels, drives)
    given = []
    for done, drive in enumerate(drives):
        yield Progress("Reading the drives", done, len(drives))
        with drive.open() as state:
            intervals = target.find_intervals(state)
            windows, counts = _find_usable_windows(state, drive.driver, intervals, lengths_s)
            given.append(CohortDrive(drive, windows, read_features(state, windows), counts))

    used = [each for each in given if each.counts.used]
    if same_drives:
        used = [each for each in used if all(w.is_train.any() for w in each.windows.values())]
    drivers = {each.drive.driver for each in used if each.windows[lengths_s[0]].is_test.any()}
    for length_s in lengths_s:
        drivers &= {each.drive.driver for each in used if each.windows[length_s].is_train.any()}
    used = [each for each in used if each.drive.driver in drivers]
    cohort = Cohort(target, lengths_s, used, given)
    _require_enough(cohort)
    return cohort


def _find_usable_windows(
    drive: DriveData, driver: str, intervals: list[RatedInterval], lengths_s: Sequence[int]
) -> tuple[WindowsByLength, WindowCounts]:
    usable: WindowsByLength = {}
    dropped_count = hidden_count = 0
    for length_s in lengths_s:
        windows = slide_windows(driver, intervals, length_s, shortest_s=MIN_USABLE_S)
        dropped = has_too_many_dropped(drive.times, windows)
        # The forest's rule for enough usable time holds for every model, to keep them comparable.
        blink_features = build_forest_inputs(drive, windows.start_s, windows.end_s, length_s)
        hidden = ~is_usable_window(blink_features) & ~dropped
        usable[length_s] = windows.select(~dropped & ~hidden)
        dropped_count += int(dropped.sum())
        hidden_count += int(hidden.sum())
    # Test only at the times that every length has, so that their scores can be compared.
    test_ends = reduce(np.intersect1d, (each.end_s[each.is_test] for each in usable.values()))
    usable = {n: replace(w, is_test=np.isin(w.end_s, test_ends)) for n, w in usable.items()}
    used_count = sum(map(len, usable.values()))
    return usable, WindowCounts(len(intervals), used_count, dropped_count, hidden_count)


def _require_enough(cohort: Cohort[Features]) -> None:
    """Raise `LidwatchError` unless a model can be both trained and tested on the cohort."""
    name, windows, exclusions = cohort.target.target.name, cohort.windows, cohort.exclusions
    if not any(each.counts.ratings for each in cohort.given):
        raise LidwatchError(f"none of the drives has {name} ratings; rate them in the window first")
    if not len(windows) and not exclusions:
        raise LidwatchError(
            f"no drive has any {name} rating that is long enough to learn from;"
            f" rate intervals of at least {MIN_USABLE_S:g} s"
        )
    note = f" ({exclusions})" if exclusions else ""
    require_drivers(windows.drivers, f"with usable {name} ratings{note}")
    values = np.unique(windows.value[windows.is_test])
    if len(values) < 2:
        raise LidwatchError(
            f"every usable {name} rating is {values[0]}: a model needs at least two levels"
        )
