"""An attached signal on the drive's clock: its value at a time, its integral and its plot."""

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
from numpy.typing import ArrayLike

from ..signals import Seconds
from .records import Alignment
from .store import RUN_SAMPLES, SignalStore, Values

ROUNDING_S = 1e-5
"""A sample that is meant to fall on a frame's start may come out just after it."""


@dataclass(frozen=True, eq=False)
class Channel:
    """One signal. A sample stands until the next; after a gap in the log there is no value.

    Nothing is interpolated, so every value is one that the file holds.
    """

    name: str
    """Unique in the review, and the name of its column in exports."""
    label: str
    unit: str
    limits: tuple[float, float]
    """Its lowest and highest value."""
    alignment: Alignment
    store: SignalStore
    number: int
    start_s: float = 0.0
    """Where its file starts on the drive."""
    sequels: tuple["Channel", ...] = ()
    """The same signal in other files, which cover other times."""

    def continued_by(self, other: "Channel") -> "Channel":
        """Return the signal with one more file of it."""
        limits = min(*self.limits, *other.limits), max(*self.limits, *other.limits)
        return replace(self, limits=limits, sequels=(*self.sequels, other))

    def values_at(self, times_s: ArrayLike) -> Values:
        """Return the value at each of the drive's times, or NaN."""
        return reduce(_fill, (each._values_at(times_s) for each in self._latest_first))

    def integral(self, start_s: Seconds, end_s: Seconds) -> Values:
        """Return the value times the seconds over each range, or NaN if no one file covers it."""
        return reduce(_fill, (each._integral(start_s, end_s) for each in self._latest_first))

    def extremes(self, edges_s: Seconds) -> Values:
        """Return the lowest and highest value between each two of a plot's column edges."""
        found = np.array([each._extremes(edges_s) for each in (self, *self.sequels)])
        return np.column_stack([np.fmin.reduce(found[..., 0]), np.fmax.reduce(found[..., 1])])

    @property
    def _latest_first(self) -> list["Channel"]:
        """Its files. A file's last sample stands for a while, but not against the next file's."""
        if not self.sequels:
            return [self]
        return sorted((self, *self.sequels), key=lambda each: -each.start_s)

    def _values_at(self, times_s: ArrayLike) -> Values:
        file_s = self.alignment.to_file(np.atleast_1d(np.asarray(times_s, np.float64)))
        return self._held(*self.store.samples(self.number, file_s, file_s), file_s)

    def _integral(self, start_s: Seconds, end_s: Seconds) -> Values:
        edges = self.alignment.to_file(np.array([start_s, end_s], np.float64))
        time_s, values = self.store.samples(self.number, *edges)
        if not len(time_s):
            return np.full(edges.shape[1], np.nan)
        steps_s = np.minimum(np.diff(time_s, append=np.inf), self._hold_s)
        rows = np.maximum(np.searchsorted(time_s, edges, "right") - 1, 0)
        into_s = np.clip(edges - time_s[rows], 0, steps_s[rows])

        def total(rates: Values) -> Values:
            before = np.cumsum(rates * steps_s) - rates * steps_s
            return np.diff(before[rows] + rates[rows] * into_s, axis=0)[0]

        covered = total(np.ones_like(values)) >= edges[1] - edges[0] - 1e-3
        return np.where(covered, total(values) * self.alignment.rate, np.nan)

    def _extremes(self, edges_s: Seconds) -> Values:
        edges = self.alignment.to_file(np.asarray(edges_s, np.float64))
        index = self.store.index(self.number)
        runs = np.searchsorted(index.run_start_s, edges)
        if runs[-1] - runs[0] >= len(edges):
            # Far enough out for whole runs. A column that none starts in may lie inside one.
            low, high = index.run_extremes.T
            reach_s = RUN_SAMPLES * index.interval_s + index.hold_s
            rows = np.maximum(runs[:-1] - 1, 0)
            inside = (runs[:-1] > 0) & (edges[:-1] - index.run_start_s[rows] <= reach_s)
            held = np.where(inside[:, None], index.run_extremes[rows], np.nan)
            within = _reduce(low, high, runs)
            return np.where(np.isnan(within), held, within)
        time_s, values = self.store.samples(self.number, edges[:1], edges[-1:])
        within = _reduce(values, values, np.searchsorted(time_s, edges))
        held = self._held(time_s, values, edges[:-1])
        return np.column_stack([np.fmin(within[:, 0], held), np.fmax(within[:, 1], held)])

    def format(self, value: float) -> str:
        """Return a value with its unit, to the precision that the signal's range calls for."""
        if np.isnan(value):
            return "no value"
        spread = self.limits[1] - self.limits[0] or abs(value) or 1
        decimals = 0 if value == round(value) else int(np.clip(2 - np.log10(spread) // 1, 0, 7))
        return f"{value:.{decimals}f} {self.unit}".strip()

    @property
    def _hold_s(self) -> float:
        return self.store.index(self.number).hold_s

    def _held(self, time_s: Seconds, values: Values, at_s: Seconds) -> Values:
        if not len(time_s):
            return np.full(len(at_s), np.nan)
        rows = np.searchsorted(time_s, at_s + ROUNDING_S, "right") - 1
        return np.where((rows >= 0) & (at_s - time_s[rows] <= self._hold_s), values[rows], np.nan)


def _fill(values: Values, others: Values) -> Values:
    return np.where(np.isnan(values), others, values)


def _reduce(low: np.ndarray, high: np.ndarray, bounds: np.ndarray) -> Values:
    """Return the extremes of the rows between each two bounds, or NaN where there are none."""
    extremes = np.full((len(bounds) - 1, 2), np.nan)
    if (filled := np.diff(bounds) > 0).any():
        firsts, stop = bounds[:-1][filled], bounds[-1]
        extremes[filled, 0] = np.minimum.reduceat(low[:stop], firsts)
        extremes[filled, 1] = np.maximum.reduceat(high[:stop], firsts)
    return extremes
