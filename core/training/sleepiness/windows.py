"""The windows that are slid inside each rating, after Table 3.6 of Lindberg and Claesson.

Parting drivers into those learned from and those tested, and balancing the former.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from itertools import combinations
from math import comb
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ...events.runs import IndexArray, Mask
from ...signals.intervals import Seconds
from ...utils.errors import LidwatchError
from ...video.times import FrameTimes
from ..experiment.drives import require_drivers
from .targets import RatedInterval, TrainingTarget

PERIOD_S = 300.0
TRAINING_WINDOWS = 31
TEST_WINDOWS, TEST_STEP_S = 12, 5.0
RESAMPLED_FPS = 30
MAX_REPEATED_FRACTION, MAX_REPEATS_IN_A_ROW = 0.25, 3
SLACK_S = 0.2
"""A rating is cut at frames, so it may fall a frame short of its five minutes."""


@dataclass(frozen=True, eq=False)
class RatedWindows:
    """A row for each window. Drivers are split, never windows: see `splits`."""

    driver: NDArray[np.str_]
    start_s: Seconds
    end_s: Seconds
    value: NDArray[np.int64]
    is_train: Mask
    """Whether it is learned from when its driver is."""
    is_test: Mask
    """Whether it is scored when its driver is left out."""

    def __len__(self) -> int:
        return len(self.value)

    def select(self, chosen: Mask | IndexArray) -> Self:
        return type(self)(*(getattr(self, field.name)[chosen] for field in fields(self)))

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        columns = ([getattr(part, field.name) for part in parts] for field in fields(cls))
        return cls(*map(np.concatenate, columns))

    @property
    def drivers(self) -> list[str]:
        """Those who can be scored, in order."""
        return np.unique(self.driver[self.is_test]).tolist()


def slide_windows(
    driver: str,
    intervals: Sequence[RatedInterval],
    length_s: float,
    shortest_s: float | None = None,
) -> RatedWindows:
    """In each five minutes, 31 windows to learn from, and 12 that end in the last minute to test.

    A longer stretch is taken five minutes at a time from its end. One that is shorter than a
    window gives none or, if it lasts `shortest_s`, a single window of its own length.
    """
    step_s = (PERIOD_S - length_s) / (TRAINING_WINDOWS - 1)
    training = np.round(step_s * np.arange(TRAINING_WINDOWS), 3)
    testing = TEST_STEP_S * np.arange(TEST_WINDOWS)
    rows: list[tuple[Any, ...]] = []
    for first_s, last_s, value in intervals:
        if shortest_s and shortest_s - SLACK_S <= last_s - first_s < length_s - SLACK_S:
            rows.append((first_s, last_s, value, True, True))
        for period_end_s in np.arange(last_s, first_s, -PERIOD_S):
            for back_s in np.union1d(training, testing):
                end_s = period_end_s - back_s
                if end_s - length_s >= first_s - SLACK_S:
                    start_s = max(end_s - length_s, first_s)
                    rows.append((start_s, end_s, value, back_s in training, back_s in testing))
    start_s, end_s, value, trains, tests = np.array(sorted(rows), float).reshape(-1, 5).T
    drivers = np.full(len(rows), driver)
    return RatedWindows(drivers, start_s, end_s, value.astype(np.int64), trains > 0, tests > 0)


def has_too_many_dropped(times: FrameTimes, windows: RatedWindows) -> Mask:
    """The source's rule: resampled, over 25% of the frames repeat or one stands 4 times in a row.

    It resampled to 30 fps. A slower camera is held to its own rate, at which it drops nothing.
    """
    slot_s = max(times.interval, 1 / RESAMPLED_FPS)
    # In whole frames, so that jitter in the timestamps is not taken for a loss.
    gaps = np.rint(np.diff(times.starts, append=times.duration) / times.interval)
    stands = gaps * times.interval / slot_s
    first = np.maximum(np.searchsorted(times.starts, windows.start_s + 1e-6) - 1, 0)
    stop = np.searchsorted(times.starts, windows.end_s - 1e-6)

    def total(per_frame: NDArray[Any]) -> NDArray[Any]:
        so_far = np.append(0, np.cumsum(per_frame))
        return so_far[stop] - so_far[first]

    slots = (windows.end_s - windows.start_s) / slot_s
    repeated = total(np.maximum(stands - 1, 0))
    return (repeated > MAX_REPEATED_FRACTION * slots) | (
        total(stands > MAX_REPEATS_IN_A_ROW + 0.01) > 0
    )


def need_enough(windows: RatedWindows, targets: TrainingTarget, why_fewer: str = "") -> None:
    """Refuse windows from which no model can be both learned and tested."""
    name = targets.target.name
    if not len(windows) and not why_fewer:
        raise LidwatchError(f"no drive has any {name} rating that is long enough to learn from")
    require_drivers(windows.drivers, f"with usable {name} ratings{why_fewer and f' ({why_fewer})'}")
    values = np.unique(windows.value[windows.is_test])
    if len(values) < 2:
        raise LidwatchError(
            f"every usable {name} rating is {values[0]}: a model needs at least two levels"
        )


class DriverSplit(NamedTuple):
    train: tuple[str, ...]
    test: tuple[str, ...]

    @classmethod
    def leaving_out(cls, tested: Iterable[str], drivers: Sequence[str]) -> "DriverSplit":
        tested = tuple(tested)
        return cls(tuple(driver for driver in drivers if driver not in tested), tested)

    def select_rows(self, windows: RatedWindows) -> tuple[IndexArray, IndexArray]:
        """The windows to learn from, and those to test."""
        return (
            np.flatnonzero(windows.is_train & np.isin(windows.driver, self.train)),
            np.flatnonzero(windows.is_test & np.isin(windows.driver, self.test)),
        )


def leave_one_out(drivers: Sequence[str]) -> list[DriverSplit]:
    return [DriverSplit.leaving_out([driver], drivers) for driver in drivers]


def leave_x_out(
    drivers: Sequence[str], left_out: int, max_splits: int, seed: int
) -> list[DriverSplit]:
    """Every way to leave so many out or, if there are over `most`, that many drawn at random."""
    if comb(len(drivers), left_out) <= max_splits:
        return [
            DriverSplit.leaving_out(tested, drivers) for tested in combinations(drivers, left_out)
        ]
    random, drawn = np.random.default_rng([seed, left_out]), set()
    while len(drawn) < max_splits:
        drawn.add(tuple(sorted(random.choice(drivers, left_out, replace=False).tolist())))
    return [DriverSplit.leaving_out(tested, drivers) for tested in sorted(drawn)]


def balance_levels(values: NDArray[np.int64], random: np.random.Generator) -> IndexArray:
    """Every row, and random copies that top each level up to the commonest. Split first."""
    of_level = [np.flatnonzero(values == level) for level in np.unique(values)]
    size = max(map(len, of_level))
    return np.concatenate([np.append(r, random.choice(r, size - len(r))) for r in of_level])
