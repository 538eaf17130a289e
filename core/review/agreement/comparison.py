"""A review beside its blind labels: what they agree on, and settling what they do not."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from ...events.runs import LabelSource
from ...eyes.states import EyeState, Interval
from ...sleepiness.findings import Findings
from ...utils.errors import LidwatchError
from .. import edits
from ..blind import BLIND_FOLDER, BlindReview, has_blind_review
from ..corrections import Edit
from ..queue.spans import spans_of
from ..review import Review
from ..storage.log import active_edits
from .metrics import Frames, LabelPairs

BEFORE_SETTLING_FILE = "before-settling.h5"
KEEP = "Keep the first reviewer's labels"
TAKE = "Take the second reviewer's labels"


class ReviewerComparison:
    """The blind labels are read once; the first reviewer's are followed as they change."""

    def __init__(self, review: Review) -> None:
        if not has_blind_review(review.folder):
            raise LidwatchError(f"{review.folder}: no second reviewer has labelled it")
        self._review = review
        self._path = review.folder / BLIND_FOLDER / BEFORE_SETTLING_FILE
        with BlindReview.open(self._path.parent, read_only=True) as blind:
            self.second, self.covered = blind.states, blind.labelled
        frames = len(review.times)
        self._frozen = LabelPairs.load(self._path, frames) if self._path.exists() else None
        self._pairs: tuple[object, LabelPairs] | None = None
        self._kept: tuple[int, list[Interval]] | None = None

    @property
    def current(self) -> LabelPairs:
        review = self._review
        if self._pairs is None or self._pairs[0] is not review.states:
            pairs = LabelPairs.from_states(
                review.states, review.corrected, self.second, self.covered
            )
            self._pairs = review.states, pairs
        return self._pairs[1]

    @property
    def settling_started(self) -> bool:
        return self._frozen is not None

    @property
    def before_settling(self) -> LabelPairs:
        """Each frame as both had it while their labels were still independent."""
        return self._frozen.overlay(self.current) if self._frozen else self.current

    def unsettled(self) -> tuple[Frames, Frames]:
        """The first and last frames of the disagreements that are left, longest first."""
        first, last = self.current.disagreements()
        if kept := sorted(self._kept_spans()):
            starts, ends = np.array(kept).T
            before = np.searchsorted(starts, first, "right") - 1
            left = (before < 0) | (np.maximum.accumulate(ends)[before] < last)
            first, last = first[left], last[left]
        order = np.argsort(first - last, kind="stable")
        return first[order], last[order]

    def count_settled(self, left: int) -> int:
        """How many fewer disagreements there are than before settling began."""
        return max(len(self.before_settling.disagreements()[0]) - left, 0)

    def keep_first(self, first: int, last: int) -> Interval:
        kept = self._kept_spans()
        self._freeze()
        span = self._review.apply(partial(_pinned, first, last))
        self._kept = self._review.logged, [*kept, span]
        return span

    def take_second(self, first: int, last: int) -> Interval:
        self._freeze()
        return self._review.apply(partial(_relabelled, first, self.second[first : last + 1]))

    def _freeze(self) -> None:
        """Store the pairs before an edit pulls them together, if any are not stored yet."""
        self._review.require_editable()
        pairs = self.before_settling
        if not (self._frozen and np.array_equal(pairs.codes, self._frozen.codes)):
            pairs.save(self._path)
            self._frozen = pairs

    def _kept_spans(self) -> list[Interval]:
        """Keeping changes no state, so it is the log that tells which have been settled so."""
        review = self._review
        if self._kept:
            steps, kept = review.logged - self._kept[0], self._kept[1]
            # One step that leaves no keeping next to undo or redo has not touched any.
            if steps == 0 or (steps == 1 and KEEP not in (review.undo_text, review.redo_text)):
                self._kept = review.logged, kept
                return kept
        done = (entry.details for entry in active_edits(review.history()))
        keepings = (edit["strokes"] for edit in done if edit["text"] == KEEP)
        kept = [(strokes[0][0], strokes[-1][1]) for strokes in keepings if strokes]
        self._kept = review.logged, kept
        return kept


def _pinned(first: int, last: int, found: Findings) -> Edit:
    """The states as they are, made the reviewer's own so that no re-run changes them."""
    codes, states = found.codes[first : last + 1], found.states[first : last + 1]
    pinned = np.where(codes != 0, codes, states + LabelSource.SET.value)
    return Edit(KEEP, tuple(edits.label_intervals(first, pinned)))


def _relabelled(first: int, states: NDArray[np.int8], found: Findings) -> Edit:
    # Setting a state knows what becomes of the verdicts on the events that it cuts or covers.
    *loosened, _ = edits.set_eye_state(
        found, first, first + len(states) - 1, EyeState.OPEN, ""
    ).labels
    overruled = dict.fromkeys(
        key
        for a, b in spans_of(np.isin(states, edits.LIDS_DOWN)).tolist()
        for key in edits.set_eye_state(found, first + a, first + b, EyeState.CLOSED, "").withdrawn
    )
    strokes = (*loosened, *edits.label_intervals(first, states, LabelSource.SET))
    return Edit(TAKE, strokes, withdrawn=tuple(overruled))
