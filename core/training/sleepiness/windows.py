"""Cut rated intervals into training and test windows, and split the windows by driver.

The windows are those of Table 3.6 of Lindberg and Claesson (2021).
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from itertools import combinations
from math import comb
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ...signals import IndexArray, Mask, Seconds
from ...video import FrameTimes
from .targets import RatedInterval, RatedMoment

PERIOD_S = 300.0
TRAINING_WINDOWS = 31
TEST_WINDOWS, TEST_STEP_S = 12, 5.0
RESAMPLED_FPS = 30
MAX_REPEATED_FRACTION, MAX_REPEATS_IN_A_ROW = 0.25, 3
SLACK_S = 0.2
"""A rating starts and ends on a frame, so it may fall a frame short of its five minutes."""


@dataclass(frozen=True, eq=False)
class RatedWindows:
    """A table with one row for each window. Times are in seconds from the start of its drive."""

    driver: NDArray[np.str_]
    start_s: Seconds
    end_s: Seconds
    value: NDArray[np.int64]
    is_train: Mask
    """Whether the window is trained on when its driver is in the training set."""
    is_test: Mask
    """Whether the window is scored when its driver is left out."""

    def __len__(self) -> int:
        return len(self.value)

    def select(self, rows: Mask | IndexArray) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        columns = ([getattr(part, field.name) for part in parts] for field in fields(cls))
        return cls(*map(np.concatenate, columns))

    @property
    def drivers(self) -> list[str]:
        """The drivers who have test windows, sorted."""
        return np.unique(self.driver[self.is_test]).tolist()


def slide_windows(
    driver: str,
    intervals: Sequence[RatedInterval],
    length_s: float,
    shortest_s: float | None = None,
) -> RatedWindows:
    """Cut each rated five minutes into 31 training windows and 12 test windows.

    The test windows end in the last minute. A longer interval is taken five minutes at a time from
    its end. One that is shorter than `length_s` gives no window or, if it lasts `shortest_s`, a
    single window of its own length. A moment gives the one window that ends there, for both uses.
    """
    step_s = (PERIOD_S - length_s) / (TRAINING_WINDOWS - 1)
    # Both are seconds before the end of the five minutes.
    train_ends = np.round(step_s * np.arange(TRAINING_WINDOWS), 3)
    test_ends = TEST_STEP_S * np.arange(TEST_WINDOWS)
    rows: list[tuple[Any, ...]] = []
    for interval in intervals:
        first_s, last_s, value = interval
        if isinstance(interval, RatedMoment):
            rows.append((max(last_s - length_s, first_s), last_s, value, True, True))
            continue
        if shortest_s and shortest_s - SLACK_S <= last_s - first_s < length_s - SLACK_S:
            rows.append((first_s, last_s, value, True, True))
        for period_end_s in np.arange(last_s, first_s, -PERIOD_S):
            for back_s in np.union1d(train_ends, test_ends):
                end_s = period_end_s - back_s
                if end_s - length_s >= first_s - SLACK_S:
                    start_s = max(end_s - length_s, first_s)
                    rows.append((start_s, end_s, value, back_s in train_ends, back_s in test_ends))
    start_s, end_s, value, is_train, is_test = np.array(sorted(rows), float).reshape(-1, 5).T
    drivers = np.full(len(rows), driver)
    return RatedWindows(drivers, start_s, end_s, value.astype(np.int64), is_train > 0, is_test > 0)


def has_too_many_dropped(times: FrameTimes, windows: RatedWindows) -> Mask:
    """Return which windows have too many dropped frames, by the published rule.

    The rule: resampled to 30 fps, over 25% of the frames are repeats, or one frame appears four
    times in a row. A slower camera is judged at its own rate.
    """
    slot_s = max(times.interval, 1 / RESAMPLED_FPS)
    # Rounded to whole frames, so that jitter in the timestamps does not count as a drop.
    gaps = np.rint(np.diff(times.starts, append=times.duration) / times.interval)
    appearances = gaps * times.interval / slot_s
    first = np.maximum(np.searchsorted(times.starts, windows.start_s + 1e-6) - 1, 0)
    stop = np.searchsorted(times.starts, windows.end_s - 1e-6)

    def sum_per_window(per_frame: NDArray[Any]) -> NDArray[Any]:
        cumulative = np.append(0, np.cumsum(per_frame))
        return cumulative[stop] - cumulative[first]

    slots = (windows.end_s - windows.start_s) / slot_s
    repeats = sum_per_window(np.maximum(appearances - 1, 0))
    long_gaps = sum_per_window(appearances > MAX_REPEATS_IN_A_ROW + 0.01)
    return (repeats > MAX_REPEATED_FRACTION * slots) | (long_gaps > 0)


class DriverSplit(NamedTuple):
    """The drivers to train on and the drivers to test on."""

    train: tuple[str, ...]
    test: tuple[str, ...]

    @classmethod
    def leaving_out(cls, test: Iterable[str], drivers: Sequence[str]) -> "DriverSplit":
        """Make the split that tests on `test`, and trains on the rest of `drivers`."""
        test = tuple(test)
        return cls(tuple(driver for driver in drivers if driver not in test), test)

    def select_rows(self, windows: RatedWindows) -> tuple[IndexArray, IndexArray]:
        """Return the rows of the training windows and of the test windows."""
        return (
            np.flatnonzero(windows.is_train & np.isin(windows.driver, self.train)),
            np.flatnonzero(windows.is_test & np.isin(windows.driver, self.test)),
        )


def leave_one_out(drivers: Sequence[str]) -> list[DriverSplit]:
    """Return one split for each driver, which tests on that driver."""
    return [DriverSplit.leaving_out([driver], drivers) for driver in drivers]


def leave_x_out(
    drivers: Sequence[str], left_out: int, max_splits: int, seed: int
) -> list[DriverSplit]:
    """Return every split that tests on `left_out` drivers, or `max_splits` of them at random."""
    if comb(len(drivers), left_out) <= max_splits:
        return [DriverSplit.leaving_out(test, drivers) for test in combinations(drivers, left_out)]
    random, drawn = np.random.default_rng([seed, left_out]), set()
    while len(drawn) < max_splits:
        drawn.add(tuple(sorted(random.choice(drivers, left_out, replace=False).tolist())))
    return [DriverSplit.leaving_out(test, drivers) for test in sorted(drawn)]


def balance_levels(values: NDArray[np.int64], random: np.random.Generator) -> IndexArray:
    """Return every row, plus random repeats that oversample each level up to the commonest.

    Call it after splitting, or a test window may be trained on.
    """
    by_level = [np.flatnonzero(values == level) for level in np.unique(values)]
    size = max(map(len, by_level))
    return np.concatenate([np.append(r, random.choice(r, size - len(r))) for r in by_level])
