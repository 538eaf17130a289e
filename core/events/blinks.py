"""Find the blinks in runs of eye states. A blink is any interval in which the eyes are not open."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..eyes import EyeState
from ..signals import IndexArray, Intervals, Mask, Seconds
from .definitions import DURATION_TOLERANCE_S, NORMAL_BLINK_S
from .runs import LabelSource, Runs

BRIDGED_S = {EyeState.OPEN: 0.07, EyeState.UNKNOWN: 0.3}
"""The longest time in each state that two closures may have between them and be one blink."""
HALF_BLINK_MIN_S = 0.1


@dataclass(frozen=True, eq=False)
class Blinks:
    """The blinks of every kind that are not rejected, in order, with a row for each."""

    runs: Runs
    first_run: IndexArray
    last_run: IndexArray

    @cached_property
    def start_s(self) -> Seconds:
        return self.runs.start_s[self.first_run]

    @cached_property
    def end_s(self) -> Seconds:
        return self.runs.end_s[self.last_run]

    @cached_property
    def duration_s(self) -> Seconds:
        return self.end_s - self.start_s

    @cached_property
    def closed_runs(self) -> IndexArray:
        """The indices of the runs in which the eyes are closed."""
        return np.flatnonzero(self.runs.has_state(EyeState.CLOSED))

    @cached_property
    def blink_of_closed_run(self) -> IndexArray:
        """The blink that each of the closed runs belongs to."""
        return np.searchsorted(self.last_run, self.closed_runs)

    @cached_property
    def closed_s(self) -> Seconds:
        """The time that each blink spends fully closed."""
        lengths = self.runs.duration_s[self.closed_runs]
        totals = np.bincount(self.blink_of_closed_run, lengths, len(self.first_run))
        return totals.astype(np.float64)

    @cached_property
    def seen_s(self) -> Seconds:
        """Each blink's duration, without the stalls and unknown frames inside it."""
        runs = self.runs
        so_far = np.append(0, np.cumsum(runs.duration_s * ~runs.has_state(EyeState.UNKNOWN)))
        return so_far[self.last_run + 1] - so_far[self.first_run]

    @cached_property
    def start_hidden(self) -> Mask:
        """The blinks that begin straight after unknown time, a hole or the recording's start."""
        runs = self.runs
        return (runs.after_hole | runs.follows(runs.has_state(EyeState.UNKNOWN)))[self.first_run]

    @cached_property
    def end_hidden(self) -> Mask:
        """The blinks that end in unknown time, a hole or the recording's end."""
        runs = self.runs
        return (runs.before_hole | runs.precedes(runs.has_state(EyeState.UNKNOWN)))[self.last_run]

    @cached_property
    def closing_s(self) -> Seconds:
        """The time from open to the first closed frame; NaN if either was not seen."""
        closed_at = np.full(len(self.first_run), np.nan)
        np.fmin.at(closed_at, self.blink_of_closed_run, self.runs.start_s[self.closed_runs])
        return np.where(self.start_hidden, np.nan, closed_at - self.start_s)

    @cached_property
    def opening_s(self) -> Seconds:
        """The time from the last closed frame to open; NaN if either was not seen."""
        closed_until = np.full(len(self.first_run), np.nan)
        np.fmax.at(closed_until, self.blink_of_closed_run, self.runs.end_s[self.closed_runs])
        return np.where(self.end_hidden, np.nan, self.end_s - closed_until)

    @cached_property
    def in_normal_blink(self) -> Mask:
        """The runs that are part of a normal blink or a normal half blink."""
        normal = self.duration_s <= NORMAL_BLINK_S + DURATION_TOLERANCE_S
        inside = np.zeros(len(self.runs.code), bool)
        inside[Intervals(self.first_run[normal], self.last_run[normal]).indices] = True
        return inside

    def contain(self, chosen: Mask) -> Mask:
        """Mark the blinks that contain any of the chosen runs."""
        count = np.cumsum(chosen, dtype=np.int32)
        return (count[self.last_run] > count[self.first_run]) | chosen[self.first_run]


def find_blinks(runs: Runs) -> Blinks:
    """Group runs into blinks, bridging brief gaps and dropping the model's briefest half blinks."""
    model, pinned = runs.has_source(LabelSource.MODEL), runs.source >= LabelSource.RESHAPED.value
    # A confirmed or resized blink keeps its edges, whatever a later model sees beside it.
    boundaries = runs.after_hole | (pinned & runs.follows(model)) | (model & runs.follows(pinned))
    # The gaps inside a pinned blink were bridged when the reviewer approved of it.
    set_not_lowered = ~runs.lids_down & ~model & ~pinned
    in_blink = runs.lids_down | _find_bridged_runs(runs, boundaries | set_not_lowered)
    rows = Intervals.from_mask(in_blink, split_before=boundaries)
    found = Blinks(runs, rows.first, rows.last)
    counted = found.duration_s >= HALF_BLINK_MIN_S - DURATION_TOLERANCE_S
    counted |= found.contain(runs.has_state(EyeState.CLOSED) | ~model)
    return Blinks(runs, found.first_run[counted], found.last_run[counted])


def _find_bridged_runs(runs: Runs, barriers: Mask) -> Mask:
    """Mark the runs between two closed ones that are too brief to separate them."""
    closed = np.flatnonzero(runs.has_state(EyeState.CLOSED))
    spanned = np.diff(np.cumsum(barriers, dtype=np.int32)[closed]) == 0
    for state, limit_s in BRIDGED_S.items():
        so_far = np.cumsum(runs.duration_s * runs.has_state(state))
        spanned &= np.diff(so_far[closed]) <= limit_s + DURATION_TOLERANCE_S
    bridged = np.zeros(len(runs.code), bool)
    bridged[Intervals(closed[:-1][spanned], closed[1:][spanned]).indices] = True
    return bridged
