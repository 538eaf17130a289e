"""The reviewer's corrections (labels, verdicts, ratings, notes and records), with undo and redo."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..events import EventKey, EventRecord
from ..signals import IndexArray, Interval
from ..sleepiness import RatingRecord, RatingScale
from .records import FramesRecord, Record, RecordKey

K = TypeVar("K")
V = TypeVar("V")
MAX_UNCOMPRESSED_FRAMES = 256

_RunLengths = tuple[NDArray[np.int8], IndexArray | int]


class LabelInterval(NamedTuple):
    """One label for the frames from `first` to `last`, both included."""

    first: int
    last: int
    code: int
    """A `LabelSource` plus an `EyeState`."""


class Note(NamedTuple):
    """A reviewer's note. It belongs to frames and not to an event, so no re-run can lose it."""

    first: int
    last: int
    text: str
    """Plain text, as typed. An edit removes a note by giving it empty text."""
    who: str
    number: int
    """Identifies the note, also when its text changes."""


@dataclass(frozen=True)
class Edit:
    """One undo step. It stores its outcome, so it replays the same under any later model."""

    text: str
    """Its name in the history and the Undo menu."""
    labels: tuple[LabelInterval, ...] = ()
    """Later ones overwrite earlier ones."""
    verdicts: tuple[EventRecord, ...] = ()
    withdrawn: tuple[EventKey, ...] = ()
    """Earlier verdicts that this edit overrules."""
    ratings: tuple[RatingRecord, ...] = ()
    notes: tuple[Note, ...] = ()
    records: tuple[Record, ...] = ()
    removed: tuple[RecordKey, ...] = ()
    """Earlier records that this edit removes."""

    @property
    def changes_frames(self) -> bool:
        """Whether it changes eye states or events, and not only ratings, notes or records."""
        return bool(self.labels or self.verdicts or self.withdrawn)

    @property
    def intervals(self) -> list[Interval]:
        """The frames of each of its parts."""
        parts = (*self.labels, *self.verdicts, *self.ratings, *self.notes)
        parts += tuple(each for each in self.records if isinstance(each, FramesRecord))
        return [(part.first, part.last) for part in parts] + [key[1:] for key in self.withdrawn]

    @property
    def is_empty(self) -> bool:
        return not (self.intervals or self.records or self.removed)

    @property
    def extent(self) -> Interval | None:
        """The first and last frame that it touches, or None if it concerns the whole drive."""
        if not (intervals := self.intervals):
            return None
        firsts, lasts = zip(*intervals, strict=True)
        return min(firsts), max(lasts)


class _UndoRecord(NamedTuple):
    """An edit, with the values that it overwrote."""

    edit: Edit
    codes: list[_RunLengths]
    verdicts: dict[EventKey, EventRecord | None]
    ratings: dict[tuple[RatingScale, int], RatingRecord | None]
    notes: dict[int, Note | None]
    records: dict[RecordKey, Record | None]


class Corrections:
    """The combined effect of a sequence of edits, with the undo and redo stacks."""

    def __init__(self, frames: int) -> None:
        self.codes = np.zeros(frames, np.int8)
        """Each frame's label code, or 0 where the model's state applies."""
        self.verdicts: dict[EventKey, EventRecord] = {}
        self.ratings: dict[tuple[RatingScale, int], RatingRecord] = {}
        self.notes: dict[int, Note] = {}
        self.records: dict[RecordKey, Record] = {}
        self._done: list[_UndoRecord] = []
        self._undone: list[Edit] = []

    @property
    def next_undo(self) -> Edit | None:
        return self._done[-1].edit if self._done else None

    @property
    def next_redo(self) -> Edit | None:
        return self._undone[-1] if self._undone else None

    def do(self, edit: Edit) -> None:
        """Apply a new edit, which empties the redo stack."""
        self._apply(edit)
        self._undone.clear()

    def redo(self) -> Edit:
        edit = self._undone.pop()
        self._apply(edit)
        return edit

    def undo(self) -> Edit:
        record = self._done.pop()
        edit = record.edit
        for label, codes in zip(edit.labels[::-1], record.codes[::-1], strict=True):
            self.codes[label.first : label.last + 1] = np.repeat(*codes)
        _swap(self.verdicts, record.verdicts)
        _swap(self.ratings, record.ratings)
        _swap(self.notes, record.notes)
        _swap(self.records, record.records)
        self._undone.append(edit)
        return edit

    def _apply(self, edit: Edit) -> None:
        old_codes = []
        for first, last, code in edit.labels:
            old_codes.append(_run_length_encode(self.codes[first : last + 1]))
            self.codes[first : last + 1] = code
        verdicts = dict.fromkeys(edit.withdrawn) | {each.key: each for each in edit.verdicts}
        ratings = {each.key: None if each.value is None else each for each in edit.ratings}
        notes = {note.number: note if note.text else None for note in edit.notes}
        records = dict.fromkeys(edit.removed) | {each.key: each for each in edit.records}
        self._done.append(
            _UndoRecord(
                edit,
                old_codes,
                _swap(self.verdicts, verdicts),
                _swap(self.ratings, ratings),
                _swap(self.notes, notes),
                _swap(self.records, records),
            )
        )


def join_overlapping_notes(notes: Iterable[Note], first: IndexArray, last: IndexArray) -> list[str]:
    """For each interval, join the texts of the notes that overlap it, one to a line."""
    texts: list[list[str]] = [[] for _ in first]
    for note in notes:
        for row in np.flatnonzero((first <= note.last) & (last >= note.first)):
            texts[row].append(note.text)
    return ["\n".join(parts) for parts in texts]


def _run_length_encode(codes: NDArray[np.int8]) -> _RunLengths:
    """Return codes and their repeats, so that undoing a long label takes little memory."""
    if len(codes) <= MAX_UNCOMPRESSED_FRAMES:
        return codes.copy(), 1
    firsts = np.append(0, np.flatnonzero(codes[1:] != codes[:-1]) + 1)
    return codes[firsts], np.diff(firsts, append=len(codes))


def _swap(target: dict[K, V], changes: dict[K, V | None]) -> dict[K, V | None]:
    """Apply changes, in which None removes a key, and return the changes that would undo them."""
    old = {key: target.pop(key, None) for key in changes}
    target.update({key: value for key, value in changes.items() if value is not None})
    return old
