"""Compare a review with its blind labels, and settle the disagreements one by one."""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ...events import SLEEP_KINDS, EventStatus, LabelSource
from ...eyes import EventKind, EyeState
from ...signals import IndexArray, Interval, Intervals, Mask
from ...sleepiness import Findings
from ...utils import LidwatchError
from .. import edits
from ..blind import BLIND_FOLDER
from ..corrections import Corrections, Edit
from ..review import Review
from ..storage.log import active_edits
from .metrics import LabelPairs
from .opinions import BEFORE_SETTLING_FILE, SecondLabels

KEEP_FIRST_TEXT = "Keep the first reviewer's labels"
"""Stored logs are searched for this text, so it must never change."""
TAKE_SECOND_TEXT = "Take the second reviewer's labels"


class ReviewerComparison:
    """Finds and settles the disagreements between a review and its blind labels.

    It follows edits of the review, but reads the blind labels only once.
    """

    def __init__(self, review: Review) -> None:
        if not (labels := SecondLabels.load(review.state)):
            raise LidwatchError(
                f"{review.folder}: no second reviewer has labelled it; label it blind first"
            )
        self._review, self.labels, self._stored = review, labels, labels.stored
        self._path = review.folder / BLIND_FOLDER / BEFORE_SETTLING_FILE
        self.second, self.covered = labels.states, labels.covered
        self._current: tuple[Findings, LabelPairs] | None = None
        self._kept: tuple[int, list[Interval]] | None = None

    @property
    def current(self) -> LabelPairs:
        """Both reviewers' labels as they are now."""
        state = self._review.state
        if self._current is None or self._current[0] is not state.findings:
            self._current = state.findings, self.labels.pair_with(state)
        return self._current[1]

    @property
    def settling_started(self) -> bool:
        return self._stored is not None

    @property
    def before_settling(self) -> LabelPairs:
        """Both reviewers' labels as they were while still independent."""
        return self._stored.overlay(self.current) if self._stored else self.current

    def find_unsettled(self) -> tuple[IndexArray, IndexArray]:
        """Return the first and last frames of the disagreements that are left.

        Those with the most differing frames come first.
        """
        disagreements = Intervals(*self.current.disagreements())
        left = disagreements[~disagreements.within(Intervals.from_pairs(self._kept_intervals()))]
        order = np.argsort(-self.current.count_differing(left), kind="stable")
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
        states, visible = self.second[first : last + 1], self._review.state.signals.visible
        return self._review.apply(partial(_relabel, first, states, visible))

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
        kept = [
            (min(label[0] for label in labels), max(label[1] for label in labels))
            for labels in label_lists
            if labels
        ]
        self._kept = revision, kept
        return kept


def _pin_states(first: int, last: int, findings: Findings) -> Edit:
    """Make the current states the reviewer's own, so that no re-run changes them."""
    codes, states = findings.codes[first : last + 1], findings.states[first : last + 1]
    pinned = np.where(codes != 0, codes, states + LabelSource.SET.value)
    # Pinned as unknown, a possible microsleep would vanish without a verdict.
    doubts = [
        edits.add_lowering(findings, *edits.event_key(event), "")
        for event in findings.events.overlapping(first, last).not_rejected
        if event.kind is EventKind.POSSIBLE_MICROSLEEP
    ]
    parts = [Edit("", tuple(edits.label_intervals(first, pinned))), *doubts]
    return _confirm_result(findings, edits.combine(KEEP_FIRST_TEXT, parts), first, last)


def _relabel(first: int, states: NDArray[np.int8], visible: Mask, findings: Findings) -> Edit:
    """Take the second reviewer's states, and leave one verdict on each event that they touch."""
    last, lids_down = first + len(states) - 1, np.isin(states, edits.LIDS_DOWN)
    closures = Intervals.from_mask(lids_down).shifted(first)
    near = findings.events.overlapping(first, last)
    spans = Intervals(near.start_frame, near.end_frame)
    rejected, lowered = near.status == EventStatus.REJECTED, spans.overlaps(closures)
    overruled = near.where(rejected & lowered & (near.is_blink | near.of_kinds(SLEEP_KINDS)))
    opened = ~rejected & ~lowered & spans.within(Intervals.from_pairs([(first, last)]))
    gone = list(near.where(opened & near.of_kinds(SLEEP_KINDS)))
    # `set_eye_state` keeps the rest of a confirmed blink that the labels cut.
    *kept, _ = edits.set_eye_state(findings, first, last, EyeState.OPEN, "").labels
    labels = (*kept, *edits.label_intervals(first, states, LabelSource.SET))
    parts = [
        edits.reject(findings, gone, "", visible),
        Edit("", labels, withdrawn=tuple(map(edits.event_key, overruled))),
    ]
    return _confirm_result(findings, edits.combine(TAKE_SECOND_TEXT, parts), first, last)


def _confirm_result(findings: Findings, edit: Edit, first: int, last: int) -> Edit:
    """Extend an edit so that it confirms the blinks that it leaves on or beside some frames."""
    after = Corrections(0)
    after.codes, after.verdicts = findings.codes.copy(), dict(findings.verdicts)
    after.do(edit)
    result = replace(findings, codes=after.codes, verdicts=after.verdicts)
    near = result.events.overlapping(first - 1, last + 1).not_rejected
    blinks = list(near.where(near.is_blink))
    return edits.combine(edit.text, [edit, edits.confirm(result, blinks)])
