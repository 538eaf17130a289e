"""What a reviewer writes about some frames."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..events.runs import Rows


class Note(NamedTuple):
    """It belongs to frames and not to an event, so no re-run can lose it."""

    first: int
    last: int
    text: str
    """Plain, and as typed. An edit removes a note by giving it none."""
    who: str
    number: int
    """Tells it from the other notes, also when its text changes."""


def texts_over(notes: Iterable[Note], first: Rows, last: Rows) -> list[str]:
    """For each span, the notes that share a frame with it, each on a new line."""
    texts: list[list[str]] = [[] for _ in first]
    for note in notes:
        for row in np.flatnonzero((first <= note.last) & (last >= note.first)):
            texts[row].append(note.text)
    return ["\n".join(parts) for parts in texts]
