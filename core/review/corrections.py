"""The reviewer's layer, and the steps of undo and redo that lead to it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..events.listing import Entry, Key
from ..eyes.states import Span


class Stroke(NamedTuple):
    first: int
    last: int
    code: int
    """A `Mark` plus an `EyeState`."""


@dataclass(frozen=True)
class Edit:
    """One undo step. It holds its outcome, so it replays alike whatever the model says by then."""

    text: str
    strokes: tuple[Stroke, ...] = ()
    verdicts: tuple[Entry, ...] = ()
    withdrawn: tuple[Key, ...] = ()
    """Earlier verdicts that this edit overrules."""

    @property
    def spans(self) -> list[Span]:
        parts = (*self.strokes, *self.verdicts)
        return [(part.first, part.last) for part in parts] + [key[1:] for key in self.withdrawn]

    @property
    def span(self) -> Span:
        firsts, lasts = zip(*self.spans, strict=True)
        return min(firsts), max(lasts)


class _Applied(NamedTuple):
    edit: Edit
    former_codes: list[NDArray[np.int8]]
    former_verdicts: dict[Key, Entry | None]


class Corrections:
    def __init__(self, frames: int) -> None:
        self.codes = np.zeros(frames, np.int8)
        """0 wherever the model's state stands."""
        self.verdicts: dict[Key, Entry] = {}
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

    def redo(self) -> None:
        self._apply(self._undone.pop())

    def undo(self) -> None:
        edit, former_codes, former_verdicts = self._done.pop()
        for stroke, codes in zip(edit.strokes[::-1], former_codes[::-1], strict=True):
            self.codes[stroke.first : stroke.last + 1] = codes
        self._put(former_verdicts)
        self._undone.append(edit)

    def _apply(self, edit: Edit) -> None:
        former_codes = []
        for first, last, code in edit.strokes:
            former_codes.append(self.codes[first : last + 1].copy())
            self.codes[first : last + 1] = code
        changes = dict.fromkeys(edit.withdrawn) | {entry.key: entry for entry in edit.verdicts}
        former_verdicts = {key: self.verdicts.get(key) for key in changes}
        self._done.append(_Applied(edit, former_codes, former_verdicts))
        self._put(changes)

    def _put(self, changes: dict[Key, Entry | None]) -> None:
        for key, verdict in changes.items():
            if verdict is None:
                self.verdicts.pop(key, None)
            else:
                self.verdicts[key] = verdict
