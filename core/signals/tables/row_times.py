"""Give each row of a table of signals a time that rises strictly."""

import math
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from ...utils import LidwatchError, format_count
from ...utils.tables import MAX_ROWS, InputTable, TimeReader, UnknownUnitError, list_epoch_dates
from ..intervals import Mask
from .lost_tracking import find_runs
from .mapping import ColumnMapping, MappingNeededError
from .profiles import TrackerProfile, find_named

STEP_RANGE_S = 4e-4, 0.5
"""From the fastest eye trackers to the slowest rate that shows closures."""
MAX_REPEATED_SHARE = 0.2
ROUNDED_STEPS_S, MIN_ROUNDED_ROWS = (1, 0.1), 3
"""Clocks are logged to the second, and a spreadsheet saves them to the tenth. Two rows at each
time could be the two eyes."""
MAX_STEP_SHARE = 1.5
"""Two samples this close, in usual steps, have no lost sample between them."""

Times = NDArray[np.float64]
Lines = NDArray[np.int64]


def open_times(table: InputTable, mapping: ColumnMapping, profile: TrackerProfile) -> TimeReader:
    """Return the reader of a mapping's column of times."""
    try:
        return TimeReader(
            table, mapping.time, mapping.unit, None, STEP_RANGE_S, profile.units, needs_date=False
        )
    except UnknownUnitError as error:
        raise MappingNeededError(str(error)) from None


def read_clock(
    times: TimeReader, first_s: float, profile: TrackerProfile, warnings: list[str]
) -> datetime | None:
    """Return the date and time of the first sample, if the table tells it."""
    table, clock = times.table, times.date_at(first_s)
    if times.date_is_doubtful:
        warnings.append("The dates could have the day or the month first, so they set no clock.")
        return None
    if not clock and (column := find_named(table.header, (profile.clock,))):
        rows = (row for row in table.sample if not row.is_missing(column))
        if table.is_numeric(column):
            clock = next(iter(list_epoch_dates(next(rows).measurement(column)).values()), None)
    if clock and clock.tzinfo and not clock.utcoffset():
        warnings.append("The table's clock is in UTC. Set the clock if you want local time.")
    return clock and clock.replace(tzinfo=None)


def find_samples(time_s: Times, has_value: Mask) -> Mask:
    """Mark the tracker's samples. A row without a value is one only if it fills a gap in them."""
    measured = time_s[has_value]
    steps = np.diff(measured)
    if has_value.all() or not (steps > 0).any():
        return has_value | ~np.isnan(time_s)
    usual = np.median(steps[steps > 0])
    empty, count_above = np.flatnonzero(~has_value), np.cumsum(has_value)[~has_value]
    bounds = np.concatenate([[-np.inf], measured, [np.inf]])
    before, after, at = bounds[count_above], bounds[count_above + 1], time_s[empty]
    fills_gap = (after - before > MAX_STEP_SHARE * usual) & (before < at) & (at < after)
    empty, at = empty[fills_gap], at[fills_gap]
    samples = has_value.copy()
    samples[empty[at > np.maximum.accumulate(np.append(-np.inf, at))[:-1]]] = True
    return samples


def spread_rounded(column: str, time_s: Times, warnings: list[str]) -> None:
    """Where times were rounded so that several rows share each, spread the rows in place."""
    steps = np.diff(time_s)
    if not (steps >= 0).all() or (steps > 0).mean() > 1 / 2 or (steps > 0).sum() < 3:
        return
    first = np.append(0, np.flatnonzero(steps) + 1)
    counts = np.diff(first, append=len(time_s))
    step, usual = round(steps[steps > 0].min().item(), 4), np.median(counts[1:-1])
    if step not in ROUNDED_STEPS_S or usual < MIN_ROUNDED_ROWS:
        return
    place = np.arange(len(time_s)) - np.repeat(first, counts)
    place[: counts[0]] += max(int(usual) - counts[0], 0)
    # Too few rows leave a gap: stretched, a blink could pass for a long closure.
    time_s += step * place / np.repeat(np.maximum(counts, usual), counts)
    warnings.append(
        f"{column} is rounded to {step:g} s, so the rows that share a time are spread evenly."
    )


def make_rising(
    table: InputTable, column: str, time_s: Times, lines: Lines, warnings: list[str]
) -> Mask:
    """Settle repeated times in place, and return the rows to keep. Raise if a time goes back.

    A repeat takes the free time after it or before it, if there is one, and is otherwise left out.
    """
    if (missing := np.isnan(time_s)).any():
        raise table.error(lines[missing.argmax()], f"{column} is empty")
    steps, keep = np.diff(time_s), np.ones(len(time_s), bool)
    if (steps < 0).any():
        cause = f"{column} is before the row above; a table holds one recording, in order of time"
        raise table.error(lines[int((steps < 0).argmax()) + 1], cause)
    if not (repeated := steps == 0).any():
        return keep
    line = lines[int(repeated.argmax()) + 1]
    if repeated.mean() > MAX_REPEATED_SHARE:
        cause = (
            f"{column} repeats in {repeated.mean():.0%} of the rows; a sample needs one row, with a"
            " column for each eye. If the times were rounded, save them with all their digits or"
            " give the frame rate, as in fps=30"
        )
        raise MappingNeededError(str(table.error(line, cause)))
    usual = np.median(steps[~repeated])
    for first, last in zip(*find_runs(repeated), strict=True):
        count = last - first
        for shift, side in (0, last), (-count, first - 1):
            if 0 <= side < len(steps) and steps[side] > (count + 0.5) * usual:
                time_s[first : last + 1] += usual * (np.arange(count + 1) + shift)
                steps[side] -= count * usual
                break
        else:
            keep[first + 1 : last + 1] = False
    outcome = "spread between their neighbours" if keep.all() else "spread out or left out"
    rows = format_count(int(repeated.sum()), "row")
    warnings.append(f"A time is repeated in {rows} (first: row {line:,}). Such rows are {outcome}.")
    return keep


def check_frames(table: InputTable, column: str, frames: Times, lines: Lines) -> NDArray[np.int64]:
    """Return a column of frame numbers as integers. Raise if one is not a frame, or goes back."""
    with np.errstate(invalid="ignore"):
        wrong = ~((frames >= 0) & (frames <= MAX_ROWS) & (frames % 1 == 0))
    if wrong.any():
        cause = f"{column} must be a whole number from 0 to {MAX_ROWS:,}"
        raise table.error(lines[int(wrong.argmax())], cause)
    if (back := np.diff(frames) < 0).any():
        cause = f"{column} is before the row above; sort the rows by frame"
        raise table.error(lines[int(back.argmax()) + 1], cause)
    return frames.astype(np.int64)


def extend_to_first_frame(time_s: Times, missing: int) -> Times:
    """Put the times of `missing` earlier frames before those of consecutive frames."""
    if not missing or len(time_s) < 2:
        return time_s
    interval = (time_s[-1] - time_s[0]) / (len(time_s) - 1)
    counts_from_zero = math.isclose(time_s[0], missing * interval, rel_tol=0.05)
    start_s = 0 if counts_from_zero else time_s[0] - missing * interval
    return np.append(np.linspace(start_s, time_s[0], missing, endpoint=False), time_s)


def no_rows_error(table: InputTable) -> LidwatchError:
    return LidwatchError(f"{table.path}: has no rows below its header")
