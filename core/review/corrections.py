"""What a reviewer writes about some frames.

The reviewer's layer, and the steps of undo and redo that lead to it.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..events.listing import EventKey, EventRecord
from ..events.runs import IndexArray
from ..eyes.states import Interval
from ..sleepiness.ratings import RatingRecord, RatingScale


class Note(NamedTuple):
    """It belongs to frames and not to an event, so no re-run can lose it."""

    first: int
    last: int
    text: str
    """Plain, and as typed. An edit removes a note by giving it none."""
    who: str
    number: int
    """Tells it from the other notes, also when its text changes."""


def join_overlapping_notes(notes: Iterable[Note], first: IndexArray, last: IndexArray) -> list[str]:
    """For each span, the notes that share a frame with it, each on a new line."""
    texts: list[list[str]] = [[] for _ in first]
    for note in notes:
        for row in np.flatnonzero((first <= note.last) & (last >= note.first)):
            texts[row].append(note.text)
    return ["\n".join(parts) for parts in texts]


K = TypeVar("K")
V = TypeVar("V")
SHORT_FRAMES = 256


class LabelInterval(NamedTuple):
    first: int
    last: int
    code: int
    """A `Mark` plus an `EyeState`."""


@dataclass(frozen=True)
class Edit:
    """One undo step. It holds its outcome, so it replays alike whatever the model says by then."""

    text: str
    labels: tuple[LabelInterval, ...] = ()
    verdicts: tuple[EventRecord, ...] = ()
    withdrawn: tuple[EventKey, ...] = ()
    """Earlier verdicts that this edit overrules."""
    scores: tuple[RatingRecord, ...] = ()
    notes: tuple[Note, ...] = ()

    @property
    def changes_frames(self) -> bool:
        """Whether it changes states or events, as ratings and notes do not."""
        return bool(self.labels or self.verdicts or self.withdrawn)

    @property
    def intervals(self) -> list[Interval]:
        parts = (*self.labels, *self.verdicts, *self.scores, *self.notes)
        return [(part.first, part.last) for part in parts] + [key[1:] for key in self.withdrawn]

    @property
    def extent(self) -> Interval:
        firsts, lasts = zip(*self.intervals, strict=True)
        return min(firsts), max(lasts)


class _Applied(NamedTuple):
    edit: Edit
    former_codes: list[tuple[NDArray[np.int8], NDArray[np.intp] | int]]
    former_verdicts: dict[EventKey, EventRecord | None]
    former_scores: dict[tuple[RatingScale, int], RatingRecord | None]
    former_notes: dict[int, Note | None]


class Corrections:
    def __init__(self, frames: int) -> None:
        self.codes = np.zeros(frames, np.int8)
        """0 wherever the model's state stands."""
        self.verdicts: dict[EventKey, EventRecord] = {}
        self.scores: dict[tuple[RatingScale, int], RatingRecord] = {}
        self.notes: dict[int, Note] = {}
        self._done: list[_Applied] = []
        self._undone: list[Edit] = []

    @property
    def next_undo(self) -> Edit | None:
        return self._done[-1].edit if self._done else None

    @property
    def next_redo(self) -> Edit | None:
        return self._undone[-1] if self._undone else None

    def do(self, edit: Edit) -> None:
        self._apply(edit)
        self._undone.clear()

    def redo(self) -> Edit:
        edit = self._undone.pop()
        self._apply(edit)
        return edit

    def undo(self) -> Edit:
        applied = self._done.pop()
        edit = applied.edit
        for stroke, codes in zip(edit.labels[::-1], applied.former_codes[::-1], strict=True):
            self.codes[stroke.first : stroke.last + 1] = np.repeat(*codes)
        _swap(self.verdicts, applied.former_verdicts)
        _swap(self.scores, applied.former_scores)
        _swap(self.notes, applied.former_notes)
        self._undone.append(edit)
        return edit

    def _apply(self, edit: Edit) -> None:
        former_codes = []
        for first, last, code in edit.labels:
            former_codes.append(_packed(self.codes[first : last + 1]))
            self.codes[first : last + 1] = code
        verdicts = dict.fromkeys(edit.withdrawn) | {entry.key: entry for entry in edit.verdicts}
        scores = {score.key: None if score.value is None else score for score in edit.scores}
        notes = {note.number: note if note.text else None for note in edit.notes}
        former = (
            _swap(self.verdicts, verdicts),
            _swap(self.scores, scores),
            _swap(self.notes, notes),
        )
        self._done.append(_Applied(edit, former_codes, *former))


def _packed(codes: NDArray[np.int8]) -> tuple[NDArray[np.int8], NDArray[np.intp] | int]:
    """Codes and their repeats, so that undo's memory goes by the strokes and not by the frames."""
    if len(codes) <= SHORT_FRAMES:
        return codes.copy(), 1
    firsts = np.append(0, np.flatnonzero(codes[1:] != codes[:-1]) + 1)
    return codes[firsts], np.diff(firsts, append=len(codes))


def _swap(held: dict[K, V], changes: dict[K, V | None]) -> dict[K, V | None]:
    """Make the changes, in which None removes, and return those that would take them back."""
    former = {key: held.pop(key, None) for key in changes}
    held.update({key: value for key, value in changes.items() if value is not None})
    return former
