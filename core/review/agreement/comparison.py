"""Compare a review with its blind labels, and settle the disagreements one by one."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from ...events import LabelSource
from ...eyes import EyeState
from ...signals import IndexArray, Interval, Intervals
from ...sleepiness import Findings
from ...utils import LidwatchError
from .. import edits
from ..blind import BLIND_FOLDER, has_blind_review
from ..corrections import Edit
from ..review import Review
from ..storage.log import active_edits
from .metrics import LabelPairs

BEFORE_SETTLING_FILE = "before-settling.h5"
KEEP_FIRST_TEXT = "Keep the first reviewer's labels"
"""Stored logs are searched for this text, so it must never change."""
TAKE_SECOND_TEXT = "Take the second reviewer's labels"


class ReviewerComparison:
    """Finds and settles the disagreements between a review and its blind labels.

    It follows edits of the review, but reads the blind labels only once.
    """

    def __init__(self, review: Review) -> None:
        if not has_blind_review(review.folder):
            raise LidwatchError(
                f"{review.folder}: no second reviewer has labelled it; label it blind first"
            )
        self._review = review
        self._path = review.folder / BLIND_FOLDER / BEFORE_SETTLING_FILE
        with Review.open(self._path.parent, read_only=True) as blind:
            self.second = blind.state.states
            """The second reviewer's eye state for each frame."""
            self.covered = blind.state.labelled
            """Which frames the second reviewer has labelled."""
        frames = len(review.state.times)
        self._stored = LabelPairs.load(self._path, frames) if self._path.exists() else None
        self._current: tuple[Findings, LabelPairs] | None = None
        self._kept: tuple[int, list[Interval]] | None = None

    @property
    def current(self) -> LabelPairs:
        """Both reviewers' labels as they are now."""
        state = self._review.state
        if self._current is None or self._current[0] is not state.findings:
            pairs = LabelPairs.from_states(state.states, state.corrected, self.second, self.covered)
            self._current = state.findings, pairs
        return self._current[1]

    @property
    def settling_started(self) -> bool:
        return self._stored is not None

    @property
    def before_settling(self) -> LabelPairs:
        """Both reviewers' labels as they were while still independent."""
        return self._stored.overlay(self.current) if self._stored else self.current

    def find_unsettled(self) -> tuple[IndexArray, IndexArray]:
        """Return the first and last frames of the disagreements that are left, longest first."""
        disagreements = Intervals(*self.current.disagreements())
        left = disagreements[~disagreements.within(Intervals.from_pairs(self._kept_intervals()))]
        order = np.argsort(left.first - left.last, kind="stable")
        return left.first[order], left.last[order]

    def count_settled(self, left: int) -> int:
        """Return how many disagreements have been settled, given how many are `left`."""
        return max(len(self.before_settling.disagreements()[0]) - left, 0)

    def keep_first(self, first: int, last: int) -> Interval:
        """Settle a disagreement in favour of the first reviewer."""
        kept = self._kept_intervals()
        self._store_independent_labels()
        interval = self._review.apply(partial(_pin_states, first, last))
        self._kept = self._review.state.revision, [*kept, interval]
        return interval

    def take_second(self, first: int, last: int) -> Interval:
        """Settle a disagreement by copying the second reviewer's labels into the main review."""
        self._store_independent_labels()
        return self._review.apply(partial(_relabel, first, self.second[first : last + 1]))

    def _store_independent_labels(self) -> None:
        """Store any pairs that are not stored yet, before an edit makes them agree."""
        self._review.require_editable()
        pairs = self.before_settling
        if not (self._stored and np.array_equal(pairs.codes, self._stored.codes)):
            pairs.save(self._path)
            self._stored = pairs

    def _kept_intervals(self) -> list[Interval]:
        """Return the ranges settled by `keep_first`. No state changes, so only the log shows it."""
        review, revision = self._review, self._review.state.revision
        if self._kept:
            steps, kept = revision - self._kept[0], self._kept[1]
            # After one step, such an edit can only have changed if it is next to undo or redo.
            if steps == 0 or (
                steps == 1 and KEEP_FIRST_TEXT not in (review.undo_text, review.redo_text)
            ):
                self._kept = revision, kept
                return kept
        details = (entry.details for entry in active_edits(review.history()))
        label_lists = (each["strokes"] for each in details if each["text"] == KEEP_FIRST_TEXT)
        kept = [(int(labels[0][0]), int(labels[-1][1])) for labels in label_lists if labels]
        self._kept = revision, kept
        return kept


def _pin_states(first: int, last: int, findings: Findings) -> Edit:
    """Make the current states the reviewer's own, so that no re-run changes them."""
    codes, states = findings.codes[first : last + 1], findings.states[first : last + 1]
    pinned = np.where(codes != 0, codes, states + LabelSource.SET.value)
    return Edit(KEEP_FIRST_TEXT, tuple(edits.label_intervals(first, pinned)))


def _relabel(first: int, states: NDArray[np.int8], findings: Findings) -> Edit:
    # `set_eye_state` knows what becomes of the verdicts on the events that a label cuts or covers.
    last = first + len(states) - 1
    *unconfirmed, _ = edits.set_eye_state(findings, first, last, EyeState.OPEN, "").labels
    overruled = dict.fromkeys(
        key
        for start, end in Intervals.from_mask(np.isin(states, edits.LIDS_DOWN)).shifted(first)
        for key in edits.set_eye_state(findings, start, end, EyeState.CLOSED, "").withdrawn
    )
    labels = (*unconfirmed, *edits.label_intervals(first, states, LabelSource.SET))
    return Edit(TAKE_SECOND_TEXT, labels, withdrawn=tuple(overruled))
