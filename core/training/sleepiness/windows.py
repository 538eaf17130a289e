"""The windows that are slid inside each rating, after Table 3.6 of Lindberg and Claesson."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ...errors import LidwatchError
from ...events.runs import Mask, Rows
from ...events.tally import Seconds
from ...video.times import FrameTimes
from ..study.cohort import need_drivers
from .targets import Stretch, Targets

PERIOD_S = 300.0
TRAINING_WINDOWS = 31
TEST_WINDOWS, TEST_STEP_S = 12, 5.0
RESAMPLED_FPS = 30
MOST_REPEATED, MOST_IN_A_ROW = 0.25, 3
SLACK_S = 0.2
"""A rating is cut at frames, so it may fall a frame short of its five minutes."""


@dataclass(frozen=True, eq=False)
class Windows:
    """A row for each window. Drivers are split, never windows: see `splits`."""

    driver: NDArray[np.str_]
    start_s: Seconds
    end_s: Seconds
    value: NDArray[np.int64]
    trains: Mask
    """Whether it is learned from when its driver is."""
    tests: Mask
    """Whether it is scored when its driver is left out."""

    def __len__(self) -> int:
        return len(self.value)

    def where(self, chosen: Mask | Rows) -> Self:
        return type(self)(*(getattr(self, field.name)[chosen] for field in fields(self)))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        columns = ([getattr(part, field.name) for part in parts] for field in fields(cls))
        return cls(*map(np.concatenate, columns))

    @property
    def drivers(self) -> list[str]:
        """Those who can be scored, in order."""
        return np.unique(self.driver[self.tests]).tolist()


def slide(
    driver: str, stretches: Sequence[Stretch], length_s: float, shortest_s: float | None = None
) -> Windows:
    """In each five minutes, 31 windows to learn from, and 12 that end in the last minute to test.

    A longer stretch is taken five minutes at a time from its end. One that is shorter than a
    window gives none or, if it lasts `shortest_s`, a single window of its own length.
    """
    step_s = (PERIOD_S - length_s) / (TRAINING_WINDOWS - 1)
    training = np.round(step_s * np.arange(TRAINING_WINDOWS), 3)
    testing = TEST_STEP_S * np.arange(TEST_WINDOWS)
    rows: list[tuple[Any, ...]] = []
    for first_s, last_s, value in stretches:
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
    return Windows(drivers, start_s, end_s, value.astype(np.int64), trains > 0, tests > 0)


def too_many_dropped(times: FrameTimes, windows: Windows) -> Mask:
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
    return (repeated > MOST_REPEATED * slots) | (total(stands > MOST_IN_A_ROW + 0.01) > 0)


def need_enough(windows: Windows, targets: Targets, why_fewer: str = "") -> None:
    """Refuse windows from which no model can be both learned and tested."""
    name = targets.target.name
    if not len(windows) and not why_fewer:
        raise LidwatchError(f"no drive has any {name} rating that is long enough to learn from")
    need_drivers(windows.drivers, f"with usable {name} ratings{why_fewer and f' ({why_fewer})'}")
    values = np.unique(windows.value[windows.tests])
    if len(values) < 2:
        raise LidwatchError(
            f"every usable {name} rating is {values[0]}: a model needs at least two levels"
        )
