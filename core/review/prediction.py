"""Blinks cross the edges of windows: what a window may see, and which windows an edit reaches.

A trained model's figures for one moment of a review, worked out on a grid as they are needed.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..events.definitions import DURATION_TOLERANCE_S
from ..events.runs import IndexArray, LabelSource, Mask, rows_between
from ..eyes.states import EyeState
from ..signals.intervals import Seconds
from ..sleepiness.findings import Findings
from ..sleepiness.ors import WINDOW_S
from ..utils.errors import LidwatchError
from ..utils.jobs import Job, Progress, finish
from .predictors import LoadedModel, describe_training_overlap

if TYPE_CHECKING:
    from .state import ReviewState

MARGIN_S = 0.5
"""More than any gap that is bridged inside a blink, or any sliver that a verdict takes along."""


def causal_views(
    review: "ReviewState", end_s: Seconds, window_s: float
) -> Iterator[tuple["ReviewState", IndexArray]]:
    """Views of the review in which no blink goes on past a window's end, each with its windows.

    A blink's duration would otherwise tell a window how long the eyes are going to stay shut.
    Windows that lie far enough apart share a view. `end_s` rises.
    """
    found, times = review.findings, review.times
    begun = np.searchsorted(found.blinks.start_s, end_s - DURATION_TOLERANCE_S)
    until_s = np.append(-np.inf, found.blinks.end_s)[begun]
    crossed = until_s > end_s + DURATION_TOLERANCE_S
    if not crossed.all():
        yield review, np.flatnonzero(~crossed)
    under_way = np.searchsorted(found.blinks.end_s, end_s - window_s)
    from_s = np.minimum(end_s - window_s, np.append(found.blinks.start_s, np.inf)[under_way])
    groups: list[list[int]] = []
    for row in np.flatnonzero(crossed).tolist():
        group = next((g for g in groups if until_s[g[-1]] + 2 * MARGIN_S < from_s[row]), None)
        if group is None:
            groups.append(group := [])
        group.append(row)
    for rows in map(np.array, groups):
        edges_s = np.stack([end_s[rows] - DURATION_TOLERANCE_S, until_s[rows] + MARGIN_S])
        first, stop = np.searchsorted(times.starts, edges_s)
        codes = found.codes.copy()
        codes[rows_between(first, stop - 1)] = LabelSource.SET + EyeState.UNKNOWN
        yield review.supposing(replace(found, codes=codes)), rows


def stale_windows(old: Findings, new: Findings, end_s: Seconds, window_s: float) -> Mask:
    """The windows whose figures may differ between two sets of corrections."""
    frames = np.flatnonzero(old.codes != new.codes)
    apart = np.diff(frames, prepend=-2, append=len(new.codes) + 1) > 1
    verdicts = [
        (entry.first, entry.last)
        for one, other in ((old.verdicts, new.verdicts), (new.verdicts, old.verdicts))
        for key, entry in one.items()
        if other.get(key) is not entry
    ]
    spans = np.column_stack([frames[apart[:-1]], frames[apart[1:]]])
    first, last = np.concatenate([spans, np.array(verdicts, np.intp).reshape(-1, 2)]).T
    from_s, edge_s = new.times.starts[first] - MARGIN_S, new.times.ends[last] + MARGIN_S
    until_s = edge_s
    for blinks in old.blinks, new.blinks:
        begun = np.searchsorted(blinks.start_s, edge_s)
        until_s = np.maximum(until_s, np.append(0, blinks.end_s)[begun])
    begun = np.searchsorted(np.sort(from_s), end_s)
    return begun > np.searchsorted(np.sort(until_s), end_s - window_s)


STEP_S = 5.0
BATCH = 120
MISSING = "it is not in this machine's model store; import it, or stop using it"


class Prediction:
    """A time has the figure of the last window that ended by then.

    Methods take the review that it is of, or a snapshot of that moment. Threads may share it:
    a figure is written before it is marked as done, and never changes afterwards.
    """

    def __init__(self, model: LoadedModel, review: "ReviewState") -> None:
        self.model, self.ref, self.target = model, model.ref, model.ref.target
        self.window_s = model.predictor.window_s if model.predictor else WINDOW_S
        self.error = "" if model.predictor else MISSING
        """Why there are no figures. A lack of signals shows once the model has been tried."""
        self._findings, self._signals = review.findings, review.signals
        first_s, last_s = review.trim_range_s
        self.end_s = np.append(
            np.arange(first_s + STEP_S, last_s - DURATION_TOLERANCE_S, STEP_S), last_s
        )
        analysed = review.signals.analysed
        reached_s = review.times.ends[analysed - 1] + DURATION_TOLERANCE_S if analysed else 0
        self._values = np.full(len(self.end_s), np.nan)
        self._due = self.end_s <= reached_s
        self._tried = False

    def updated_for(self, review: "ReviewState") -> "Prediction":
        """For the review as it is now, with every figure that its edits have left alone."""
        old, new = self._findings, review.findings
        if new is old and review.signals is self._signals:
            return self
        later = Prediction(self.model, review)
        same = new.model is old.model and new.definitions == old.definitions
        if same and review.signals is self._signals:
            later._due &= self._due | stale_windows(old, new, self.end_s, self.window_s)
            later._values = np.where(later._due, np.nan, self._values)
            later.error, later._tried = self.error, self._tried
        return later

    @property
    def finished(self) -> bool:
        return bool(self.error) or not self._due.any()

    @property
    def notice(self) -> str:
        named = f"{self.ref.name} ({self.ref.key})"
        return self.error and f"No {self.target.name} is predicted by {named}: {self.error}."

    def caveat(self, review: "ReviewState") -> str:
        """Why its figures for this drive may be no fair test of it. Empty if they are one."""
        if self.error:
            return ""
        return describe_training_overlap(
            self.model.training_drivers, review.driver_id, review.recording_info.fingerprint
        )

    def rows_at(self, time_s: ArrayLike) -> IndexArray:
        """Into `end_s`; -1 before the first window ends, and after the drive."""
        time_s = np.asarray(time_s)
        rows = np.searchsorted(self.end_s, time_s + DURATION_TOLERANCE_S, side="right") - 1
        return np.where(time_s > self.end_s[-1] + DURATION_TOLERANCE_S, -1, rows)

    def pending(self, time_s: ArrayLike) -> Mask:
        """Which times have a figure still to be worked out."""
        rows = self.rows_at(time_s)
        return (rows >= 0) & self._due[rows] & (not self.error)

    def cached_at(self, time_s: ArrayLike) -> NDArray[np.float64]:
        """Never waits: a figure that is due is NaN."""
        rows = self.rows_at(time_s)
        return np.where((rows >= 0) & (not self.error), self._values[rows], np.nan)

    def at(self, review: "ReviewState", time_s: ArrayLike) -> NDArray[np.float64]:
        finish(self._working_out(review, self.rows_at(time_s)[self.pending(time_s)]))
        return self.cached_at(time_s)

    def check(self, review: "ReviewState") -> None:
        """Find out whether the review has the signals that the model needs."""
        if not self._tried:
            finish(self._working_out(review, np.flatnonzero(self._due)[-1:]))

    def compute(self, review: "ReviewState", first_s: float = 0) -> Job[None]:
        """Work out all that is due, beginning around one time. Cancelling loses nothing."""
        rows = np.flatnonzero(self._due)
        rows = rows[np.argsort(np.abs(self.end_s[rows] - first_s))]
        for part in rows[:BATCH], rows[BATCH:]:
            yield from self._working_out(review, part)

    def _working_out(self, review: "ReviewState", rows: IndexArray) -> Job[None]:
        predictor, rows = self.model.predictor, np.unique(rows)
        if self.error or not predictor or not len(rows):
            return
        try:
            for seen, part in causal_views(review, self.end_s[rows], self.window_s):
                for batch in np.split(rows[part], range(BATCH, len(part), BATCH)):
                    done = len(self._due) - int(self._due.sum())
                    yield Progress(f"Predicting {self.target.name}", done, len(self._due))
                    figures = predictor.predict(seen, self.end_s[batch])
                    self._values[batch] = np.clip(figures, self.target.low, self.target.high)
                    self._due[batch], self._tried = False, True
        except LidwatchError as error:
            self.error = str(error).removeprefix(f"{review.name}: ").rstrip(".")
