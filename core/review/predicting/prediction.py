"""A trained model's figures for one moment of a review, worked out on a grid as they are needed."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...errors import LidwatchError
from ...events.definitions import TOLERANCE_S
from ...events.runs import Mask, Rows
from ...jobs import Job, Progress, finish
from ...sleepiness.ors import WINDOW_S
from .chosen import Trained
from .learned import caveat
from .reach import as_seen_at, touched

if TYPE_CHECKING:
    from ..snapshot import Snapshot

STEP_S = 5.0
BATCH = 120
MISSING = "it is not in this machine's model store; import it, or stop using it"


class Prediction:
    """A time has the figure of the last window that ended by then.

    Methods take the review that it is of, or a snapshot of that moment. Threads may share it:
    a figure is written before it is marked as done, and never changes afterwards.
    """

    def __init__(self, model: Trained, review: "Snapshot") -> None:
        self.model, self.chosen, self.target = model, model.chosen, model.chosen.target
        self.window_s = model.predictor.window_s if model.predictor else WINDOW_S
        self.fault = "" if model.predictor else MISSING
        """Why there are no figures. A lack of signals shows once the model has been tried."""
        self._findings, self._signals = review.findings, review.signals
        first_s, last_s = review.kept_s
        self.end_s = np.append(np.arange(first_s + STEP_S, last_s - TOLERANCE_S, STEP_S), last_s)
        analysed = review.signals.analysed
        reached_s = review.times.ends[analysed - 1] + TOLERANCE_S if analysed else 0
        self._values = np.full(len(self.end_s), np.nan)
        self._due = self.end_s <= reached_s
        self._tried = False

    def following(self, review: "Snapshot") -> "Prediction":
        """For the review as it is now, with every figure that its edits have left alone."""
        old, new = self._findings, review.findings
        if new is old and review.signals is self._signals:
            return self
        later = Prediction(self.model, review)
        same = new.model is old.model and new.definitions == old.definitions
        if same and review.signals is self._signals:
            later._due &= self._due | touched(old, new, self.end_s, self.window_s)
            later._values = np.where(later._due, np.nan, self._values)
            later.fault, later._tried = self.fault, self._tried
        return later

    @property
    def finished(self) -> bool:
        return bool(self.fault) or not self._due.any()

    @property
    def notice(self) -> str:
        named = f"{self.chosen.name} ({self.chosen.key})"
        return self.fault and f"No {self.target.name} is predicted by {named}: {self.fault}."

    def caveat(self, review: "Snapshot") -> str:
        """Why its figures for this drive may be no fair test of it. Empty if they are one."""
        if self.fault:
            return ""
        return caveat(self.model.learned_from, review.driver_id, review.about.fingerprint)

    def rows_at(self, time_s: ArrayLike) -> Rows:
        """Into `end_s`; -1 before the first window ends, and after the drive."""
        time_s = np.asarray(time_s)
        rows = np.searchsorted(self.end_s, time_s + TOLERANCE_S, side="right") - 1
        return np.where(time_s > self.end_s[-1] + TOLERANCE_S, -1, rows)

    def due(self, time_s: ArrayLike) -> Mask:
        """Which times have a figure still to be worked out."""
        rows = self.rows_at(time_s)
        return (rows >= 0) & self._due[rows] & (not self.fault)

    def ready(self, time_s: ArrayLike) -> NDArray[np.float64]:
        """Never waits: a figure that is due is NaN."""
        rows = self.rows_at(time_s)
        return np.where((rows >= 0) & (not self.fault), self._values[rows], np.nan)

    def at(self, review: "Snapshot", time_s: ArrayLike) -> NDArray[np.float64]:
        finish(self._working_out(review, self.rows_at(time_s)[self.due(time_s)]))
        return self.ready(time_s)

    def try_out(self, review: "Snapshot") -> None:
        """Find out whether the review has the signals that the model needs."""
        if not self._tried:
            finish(self._working_out(review, np.flatnonzero(self._due)[-1:]))

    def working(self, review: "Snapshot", first_s: float = 0) -> Job[None]:
        """Work out all that is due, beginning around one time. Cancelling loses nothing."""
        rows = np.flatnonzero(self._due)
        rows = rows[np.argsort(np.abs(self.end_s[rows] - first_s))]
        for part in rows[:BATCH], rows[BATCH:]:
            yield from self._working_out(review, part)

    def _working_out(self, review: "Snapshot", rows: Rows) -> Job[None]:
        predictor, rows = self.model.predictor, np.unique(rows)
        if self.fault or not predictor or not len(rows):
            return
        try:
            for seen, part in as_seen_at(review, self.end_s[rows], self.window_s):
                for batch in np.split(rows[part], range(BATCH, len(part), BATCH)):
                    done = len(self._due) - int(self._due.sum())
                    yield Progress(f"Predicting {self.target.name}", done, len(self._due))
                    figures = predictor.predict(seen, self.end_s[batch])
                    self._values[batch] = np.clip(figures, self.target.low, self.target.high)
                    self._due[batch], self._tried = False, True
        except LidwatchError as error:
            self.fault = str(error).removeprefix(f"{review.name}: ").rstrip(".")
