"""Measure how the eyelids moved in any window: closed time, slow blinks, and the lids' speed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..events import DURATION_TOLERANCE_S
from ..eyes import EyeState
from ..signals import CumulativeDuration, Intervals, Mask, Seconds
from .drive_data import DriveData, FloatArray

SPEED_SPAN_S = 1 / 15
"""Speeds are taken over this long, so that they read alike from 15 fps up."""
MIN_SPEED = 0.35
SLOW_S, LONG_S = 0.4, 1.0
"""How far into a blink its time starts to count as slow, and as long."""
LONGEST_UNDER_WAY_S = 1.5
LOWERED_OPENNESS = 0.7
RISES, EITHER, FALLS = 1, 0, -1
PHASE_OFFSET_MS = 1000 / 30
"""Added before the logarithm, since a lid can close between one frame and the next."""


@dataclass(frozen=True)
class WindowMeasure:
    """One measure of a window. It is either a mean over time or a geometric mean over blinks."""

    label: str
    unit: str
    direction: int = EITHER
    """Which way it is known to go as a driver gets sleepier."""
    typical: float | None = None
    """For a mean over blinks: the value of one more, typical blink, to steady a mean of few."""
    offset: float = 0

    def to_input(self, values: FloatArray) -> FloatArray:
        """Even out the measure's skew, for a linear model."""
        return np.log(values + self.offset) if self.typical else np.sqrt(values)


# A blink's closed time is not here: trackers differ in it by a factor of two or more.
LID_MEASURES = {
    "closed": WindowMeasure("time closed", "%", RISES),
    "partial": WindowMeasure("time partly closed", "%"),
    "slow": WindowMeasure("time in slow blinks", "%", RISES),
    "long": WindowMeasure("time in closures beyond 1 s", "%", RISES),
    "under_way": WindowMeasure("the blink under way", " ms", RISES),
    "openness": WindowMeasure("lid opening", "%", FALLS),
    "rate": WindowMeasure("blinks", " a minute"),
    "closing_speed": WindowMeasure("closing speed", " eye heights/s", FALLS, 8.5),
    "reopening_speed": WindowMeasure("reopening speed", " eye heights/s", FALLS, 5.7),
    "closing_time": WindowMeasure("closing time", " ms", RISES, 65, PHASE_OFFSET_MS),
    "opening_time": WindowMeasure("opening time", " ms", EITHER, 120, PHASE_OFFSET_MS),
    "lowered_time": WindowMeasure("lowered time of a blink", " ms", RISES, 200, PHASE_OFFSET_MS),
}


class LidFeatures:
    """Computes the `LID_MEASURES` of one drive. None of them looks beyond its window's end.

    Blinks inside a yawn count for nothing.
    """

    def __init__(self, drive: DriveData) -> None:
        self._drive, self._blinks = drive, drive.findings.blinks
        self._counted = ~drive.findings.overrides.ignored_by_ors

    def between(self, start_s: Seconds, end_s: Seconds) -> dict[str, FloatArray]:
        """Return each measure for each window. One with no usable time has NaN means over time."""
        usable_s = self._blinks.runs.usable.between(start_s, end_s)
        usable_s = np.where(usable_s > DURATION_TOLERANCE_S, usable_s, np.nan)
        found = {
            name: 100 * duration.between(start_s, end_s) / usable_s
            for name, duration in self._durations.items()
        }
        bounds_s = np.stack([start_s, end_s])
        frames = np.searchsorted(self._drive.times.ends, bounds_s + DURATION_TOLERANCE_S)
        open_s, seen_s = (np.diff(total[frames], axis=0)[0] for total in self._openness_totals)
        found["openness"] = 100 * open_s / np.where(seen_s > DURATION_TOLERANCE_S, seen_s, np.nan)

        blinks = self._blinks
        next_over = np.searchsorted(blinks.end_s, end_s - DURATION_TOLERANCE_S)
        began_s = np.append(np.where(self._counted, blinks.start_s, np.inf), np.inf)[next_over]
        found["under_way"] = 1000 * np.clip(end_s - began_s, 0, LONGEST_UNDER_WAY_S)

        # A blink belongs to the window in which it is seen to be over.
        over_s = blinks.end_s + SPEED_SPAN_S
        rows = np.searchsorted(over_s, bounds_s + DURATION_TOLERANCE_S)

        def total(values: FloatArray | Mask) -> FloatArray:
            return np.diff(np.append(0, np.cumsum(values))[rows], axis=0)[0]

        found["rate"] = 60 * total(self._counted) / usable_s
        for name, values in self._per_blink.items():
            measure = LID_MEASURES[name]
            known = self._counted & (self._blinks.closed_s > 0) & np.isfinite(values)
            typical = measure.to_input(np.array(measure.typical))
            logs = measure.to_input(np.where(known, values, 1))
            mean = (total(logs * known) + typical) / (total(known) + 1)
            found[name] = np.exp(mean) - measure.offset
        return found

    @cached_property
    def _durations(self) -> dict[str, CumulativeDuration]:
        blinks, runs, counted = self._blinks, self._blinks.runs, self._counted
        in_yawn = np.zeros(len(runs.code), bool)
        in_yawn[Intervals(blinks.first_run[~counted], blinks.last_run[~counted]).indices] = True

        def at_depth(low_s: float, high_s: float) -> CumulativeDuration:
            start_s = blinks.start_s + low_s
            end_s = np.minimum(blinks.end_s, blinks.start_s + high_s)
            kept = counted & (end_s > start_s)
            return CumulativeDuration(start_s[kept], end_s[kept])

        return {
            "closed": runs.cumulative_duration(runs.has_state(EyeState.CLOSED) & ~in_yawn),
            "partial": runs.cumulative_duration(runs.has_state(EyeState.PARTIAL) & ~in_yawn),
            "slow": at_depth(SLOW_S, LONG_S),
            "long": at_depth(LONG_S, np.inf),
        }

    @cached_property
    def _openness_totals(self) -> tuple[FloatArray, FloatArray]:
        """The running totals, frame by frame, of the lid opening and of the time that it covers."""
        openness = self._drive.openness(slice(None))
        seen_s = self._drive.times.durations * np.isfinite(openness)
        open_s = np.nan_to_num(openness) * seen_s
        return np.append(0, np.cumsum(open_s)), np.append(0, np.cumsum(seen_s))

    @cached_property
    def _per_blink(self) -> dict[str, FloatArray]:
        """The measures of each blink; NaN where the part that one needs was not seen."""
        blinks = self._blinks
        closing, reopening, lowered_s = self._measure_lids()
        is_cut_off = blinks.start_hidden | blinks.end_hidden
        return {
            "closing_speed": np.where(blinks.start_hidden, np.nan, closing),
            "reopening_speed": np.where(blinks.end_hidden, np.nan, reopening),
            "closing_time": 1000 * blinks.closing_s,
            "opening_time": 1000 * blinks.opening_s,
            "lowered_time": np.where(is_cut_off, np.nan, 1000 * lowered_s),
        }

    def _measure_lids(self) -> FloatArray:
        """Return each blink's fastest fall and rise of the lids, and the time that they are low."""
        blinks, times = self._blinks, self._drive.times
        if not len(blinks.start_s):
            return np.empty((3, 0))
        edges_s = np.stack([blinks.start_s, blinks.end_s]) - DURATION_TOLERANCE_S
        first, after = np.searchsorted(times.starts, edges_s)
        last = np.minimum(after, len(times) - 1)
        frames, openness = Intervals(first, last).indices, self._drive.model.openness
        before = np.interp(times.starts[frames] - SPEED_SPAN_S, times.starts, openness)
        speed = (openness[frames] - before) / SPEED_SPAN_S
        lowered_s = (openness[frames] < LOWERED_OPENNESS) * times.durations[frames]
        offsets = np.append(0, np.cumsum(last - first + 1)[:-1])
        speeds = np.maximum(np.fmax.reduceat([-speed, speed], offsets, axis=1), MIN_SPEED)
        return np.vstack([speeds, np.add.reduceat(lowered_s, offsets)])
