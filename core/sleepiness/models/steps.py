"""A drive as evenly spaced steps, and the windows of steps that a temporal model reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ...events.tally import Seconds
from ...review.snapshot import Snapshot
from .channels import Pooling, channel, per_frame

Values = NDArray[np.float32]
Rows = NDArray[np.intp]
TOLERANCE_S = 1e-6
FARTHEST = 10.0
"""Standard deviations. A wild value from a tracker counts as no more."""


@dataclass(frozen=True, eq=False)
class Steps:
    """Only the steps with usable time: unknown time is cut out, so no net can read it as open."""

    names: tuple[str, ...]
    rate_hz: int
    numbers: Rows
    """Each step's place on the drive's clock."""
    values: Values
    """A row for each step and a column for each name; NaN where a signal was not measured."""

    @classmethod
    def of(
        cls, review: Snapshot, names: Sequence[str], rate_hz: int, start_s: float, end_s: float
    ) -> Self:
        """Pools by time and drops no frame, so a blink of one frame is there at any rate."""
        start_s, end_s = np.clip([start_s, end_s], 0, review.times.duration)
        clock = np.arange(int(start_s) * rate_hz, int(np.ceil(end_s)) * rate_hz + 1)
        edges, times = clock / rate_hz, review.times
        span = slice(times.frame_at(edges[0]), times.frame_at(edges[-1]) + 1)
        starts, durations = times.starts[span], times.durations[span]
        # At each edge: the frame on screen, how long it has been, and how many began before.
        frames = np.searchsorted(starts, edges + TOLERANCE_S, side="right") - 1
        into_s = np.clip(edges - starts[frames], 0, durations[frames])
        begun = np.searchsorted(starts, edges - TOLERANCE_S)
        usable_s = review.findings.runs.usable.between(edges[:-1], edges[1:])
        numbers = np.flatnonzero(usable_s > 10 * TOLERANCE_S)

        def integral(values: NDArray[np.floating]) -> Seconds:
            before = np.append(0, np.cumsum(values * durations))
            return np.diff(before[frames] + into_s * values[frames])[numbers]

        pooled = np.empty((len(numbers), len(names)), np.float32)
        for column, name in zip(pooled.T, names, strict=True):
            values = per_frame(review, name, span)
            # Clipped, or one absurd value would swamp the running total for the rest of the drive.
            zeroed = np.nan_to_num(values).clip(-1e4, 1e4)
            match channel(name).pooling:
                case Pooling.SHARE:
                    column[:] = integral(zeroed) * rate_hz
                case Pooling.COUNT:
                    column[:] = np.diff(np.append(0, np.cumsum(zeroed))[begun])[numbers]
                case Pooling.LEAST:
                    last_begun = values[np.maximum(begun[1:] - 1, 0)]
                    least = np.fmin.reduceat(values, frames)[:-1]
                    column[:] = np.fmin(least, last_begun)[numbers]
                case Pooling.MEAN:
                    known_s = integral(np.isfinite(values).astype(float))
                    column[:] = integral(zeroed) / np.where(known_s > TOLERANCE_S, known_s, np.nan)
        return cls(tuple(names), rate_hz, clock[numbers], pooled)

    def windows(self, start_s: Seconds, end_s: Seconds) -> Rows:
        """The first row, and the row after the last, of each window.

        It is the whole seconds inside, so a figure for every frame costs no more than one a second.
        """
        edges = np.ceil(start_s - TOLERANCE_S), np.floor(end_s + TOLERANCE_S)
        return np.searchsorted(self.numbers, np.column_stack(edges) * self.rate_hz)


@dataclass(frozen=True, eq=False)
class Scaling:
    usual: Values
    gain: Values
    """0 for a channel that never varied in training, since the net cannot know what it means."""

    @classmethod
    def of(cls, values: Values, names: Sequence[str]) -> Self:
        measured = np.ma.masked_invalid(values)
        usual = np.ma.filled(measured.mean(axis=0, dtype=float), 0)
        spread = np.ma.filled(measured.std(axis=0, dtype=float), 0)
        least = np.array([channel(name).least_spread for name in names])
        gain = (spread > 1e-4 * least) / np.maximum(spread, least)
        return cls(usual.astype(np.float32), gain.astype(np.float32))

    def __call__(self, values: Values) -> Values:
        """What was not measured takes the usual value, which is 0."""
        return np.nan_to_num((values - self.usual) * self.gain).clip(-FARTHEST, FARTHEST)


def batch(values: Values, windows: Rows, length: int) -> Values:
    """Window x step x channel.

    One with too few steps is filled by repeating them, or hidden time would read as fewer blinks.
    """
    first, stop = windows.T[:, :, None]
    return values[stop - 1 - np.arange(length)[::-1] % (stop - first)]
