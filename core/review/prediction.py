"""Compute a trained model's predictions for a drive on demand, and reuse them across edits."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ..events import DURATION_TOLERANCE_S, LabelSource
from ..eyes import EyeState
from ..signals import IndexArray, Intervals, Mask, Seconds
from ..sleepiness import WINDOW_S, DriveData, Findings, FloatArray
from ..utils import Job, LidwatchError, Progress, finish
from .predictors import LoadedModel

STEP_S = 5.0
"""The time between the ends of successive windows."""
BATCH_WINDOWS = 120
MARGIN_S = 0.5
"""Longer than any gap that is bridged inside a blink, or any edge that a verdict takes along."""
MODEL_MISSING = "it is not in this machine's model store; import it, or stop using it"


class Prediction:
    """A cache of one model's values for one state of a drive, in windows that end `STEP_S` apart.

    The value at a time is that of the last window to end by then. Times are seconds from frame 0.
    Methods take the drive that it was made for. Threads may share it: a value is written before it
    is marked as done, and never changes afterwards.
    """

    def __init__(self, model: LoadedModel, drive: DriveData) -> None:
        self.model, self.ref, self.target = model, model.ref, model.ref.target
        self.window_s = model.predictor.window_s if model.predictor else WINDOW_S
        self.error = "" if model.predictor else MODEL_MISSING
        """Why there are no values. Missing signals are only found once the model has run."""
        self._findings, self._signals = drive.findings, drive.signals
        first_s, last_s = drive.trim_range_s
        grid_s = np.arange(first_s + STEP_S, last_s - DURATION_TOLERANCE_S, STEP_S)
        self.end_s = np.append(grid_s, last_s)
        """When each window ends."""
        analysed = drive.signals.analysed
        reached_s = drive.times.ends[analysed - 1] + DURATION_TOLERANCE_S if analysed else 0
        self._values = np.full(len(self.end_s), np.nan)
        self._pending = self.end_s <= reached_s
        self._has_run = False

    def updated_for(self, drive: DriveData) -> "Prediction":
        """Return the prediction for a later state, with every value that no edit has affected."""
        old, new = self._findings, drive.findings
        same_signals = drive.signals is self._signals
        if same_signals and new is old:
            return self
        updated = Prediction(self.model, drive)
        if same_signals and new.model is old.model and new.definitions == old.definitions:
            updated._pending &= self._pending | find_stale_windows(
                old, new, self.end_s, self.window_s
            )
            updated._values = np.where(updated._pending, np.nan, self._values)
            updated.error, updated._has_run = self.error, self._has_run
        return updated

    @property
    def finished(self) -> bool:
        """Whether nothing is left to compute."""
        return bool(self.error) or not self._pending.any()

    @property
    def notice(self) -> str:
        """The `error` as a sentence for the user, or "" if there is none."""
        model = f"{self.ref.name} ({self.ref.key})"
        return self.error and f"No {self.target.name} is predicted by {model}: {self.error}."

    def rows_at(self, time_s: ArrayLike) -> IndexArray:
        """Return each time's index into `end_s`: -1 before the first window and after the drive."""
        time_s = np.asarray(time_s)
        rows = np.searchsorted(self.end_s, time_s + DURATION_TOLERANCE_S, side="right") - 1
        return np.where(time_s > self.end_s[-1] + DURATION_TOLERANCE_S, -1, rows)

    def pending(self, time_s: ArrayLike) -> Mask:
        """Return which times have a value that is still to be computed."""
        rows = self.rows_at(time_s)
        return (rows >= 0) & self._pending[rows] & (not self.error)

    def cached_at(self, time_s: ArrayLike) -> FloatArray:
        """Return the value at each time without computing any. A pending value is NaN."""
        rows = self.rows_at(time_s)
        return np.where((rows >= 0) & (not self.error), self._values[rows], np.nan)

    def compute_at(self, drive: DriveData, time_s: ArrayLike) -> FloatArray:
        """Return the value at each time, computing those that are pending. NaN is no value."""
        finish(self._compute_rows(drive, self.rows_at(time_s)[self.pending(time_s)]))
        return self.cached_at(time_s)

    def probe_for_error(self, drive: DriveData) -> None:
        """Run the model on one window, which sets `error` if the drive lacks a signal for it."""
        if not self._has_run:
            finish(self._compute_rows(drive, np.flatnonzero(self._pending)[-1:]))

    def compute(self, drive: DriveData, first_s: float = 0) -> Job[None]:
        """Compute every pending value, those near `first_s` first. Cancelling loses nothing."""
        rows = np.flatnonzero(self._pending)
        rows = rows[np.argsort(np.abs(self.end_s[rows] - first_s))]
        for part in rows[:BATCH_WINDOWS], rows[BATCH_WINDOWS:]:
            yield from self._compute_rows(drive, part)

    def _compute_rows(self, drive: DriveData, rows: IndexArray) -> Job[None]:
        predictor, rows = self.model.predictor, np.unique(rows)
        if self.error or not predictor or not len(rows):
            return
        try:
            for view, part in truncate_blinks_at_window_ends(
                drive, self.end_s[rows], self.window_s
            ):
                for batch in np.split(rows[part], range(BATCH_WINDOWS, len(part), BATCH_WINDOWS)):
                    done = len(self._pending) - int(self._pending.sum())
                    yield Progress(f"Predicting {self.target.name}", done, len(self._pending))
                    values = predictor.predict(view, self.end_s[batch])
                    self._values[batch] = np.clip(values, self.target.low, self.target.high)
                    self._pending[batch], self._has_run = False, True
        except LidwatchError as error:
            self.error = str(error).removeprefix(f"{drive.name}: ").rstrip(".")


def truncate_blinks_at_window_ends(
    drive: DriveData, end_s: Seconds, window_s: float
) -> Iterator[tuple[DriveData, IndexArray]]:
    """Yield views of the drive in which no blink outlasts a window, each with its rows of `end_s`.

    A blink's duration would otherwise tell a window how long the eyes are going to stay closed.
    Windows that lie far enough apart share a view. `end_s` must be in rising order.
    """
    findings, blinks = drive.findings, drive.findings.blinks
    begun = np.searchsorted(blinks.start_s, end_s - DURATION_TOLERANCE_S)
    until_s = np.append(-np.inf, blinks.end_s)[begun]
    crossed = until_s > end_s + DURATION_TOLERANCE_S
    if not crossed.all():
        yield drive, np.flatnonzero(~crossed)
    under_way = np.searchsorted(blinks.end_s, end_s - window_s)
    from_s = np.minimum(end_s - window_s, np.append(blinks.start_s, np.inf)[under_way])
    groups: list[list[int]] = []
    for row in np.flatnonzero(crossed).tolist():
        group = next((g for g in groups if until_s[g[-1]] + 2 * MARGIN_S < from_s[row]), None)
        if group is None:
            groups.append(group := [])
        group.append(row)
    for rows in map(np.array, groups):
        edges_s = np.stack([end_s[rows] - DURATION_TOLERANCE_S, until_s[rows] + MARGIN_S])
        first, stop = np.searchsorted(drive.times.starts, edges_s)
        codes = findings.codes.copy()
        codes[Intervals(first, stop - 1).indices] = LabelSource.SET + EyeState.UNKNOWN
        yield replace(drive, findings=replace(findings, codes=codes)), rows


def find_stale_windows(old: Findings, new: Findings, end_s: Seconds, window_s: float) -> Mask:
    """Return which windows may have different values under two sets of corrections."""
    verdicts = [
        (record.first, record.last)
        for one, other in ((old.verdicts, new.verdicts), (new.verdicts, old.verdicts))
        for key, record in one.items()
        if other.get(key) is not record
    ]
    changed = Intervals.concatenate(
        Intervals.from_mask(old.codes != new.codes), Intervals.from_pairs(verdicts)
    )
    from_s = new.times.starts[changed.first] - MARGIN_S
    until_s = edge_s = new.times.ends[changed.last] + MARGIN_S
    # A change reaches on to the end of any blink that is under way at its edge.
    for blinks in old.blinks, new.blinks:
        begun = np.searchsorted(blinks.start_s, edge_s)
        until_s = np.maximum(until_s, np.append(0, blinks.end_s)[begun])
    begun = np.searchsorted(np.sort(from_s), end_s)
    return begun > np.searchsorted(np.sort(until_s), end_s - window_s)
