"""Who did what, as the log stood when the review was read."""

from datetime import datetime

import numpy as np

from ..events.events import Event
from ..review.snapshot import Snapshot
from ..review.storage.history import decode
from ..review.storage.log import Action, Log, LogEntry
from .phrases import date_and_time


class Authors:
    def __init__(self, review: Snapshot) -> None:
        log = Log(review.folder)
        self.entries = [entry for entry in log.entries() if entry.number <= review.logged]
        self.edits: list[LogEntry] = []
        """Those in force: not the undone ones."""
        undone = []
        for entry in self.entries:
            if entry.action is Action.EDIT:
                self.edits.append(entry)
            elif entry.action is Action.UNDO:
                undone.append(self.edits.pop())
            elif entry.action is Action.REDO:
                self.edits.append(undone.pop())
        self._last_edit = np.full(len(review.times), -1, np.int32)
        for number, entry in enumerate(self.edits):
            edit = decode(entry.details, len(review.times))
            rejected = [(v.first, v.last) for v in edit.verdicts if v.kind.of_eyelids]
            for first, last, *_ in (*edit.strokes, *rejected):
                self._last_edit[first : last + 1] = number

    def of(self, event: Event) -> str:
        """Who last changed or judged its frames, and when; empty if nobody has."""
        number = self._last_edit[event.start_frame : event.end_frame + 1].max()
        return f"{self.edits[number].who}, {when(self.edits[number])}" if number >= 0 else ""


def when(entry: LogEntry) -> str:
    return date_and_time(datetime.fromisoformat(entry.time))
