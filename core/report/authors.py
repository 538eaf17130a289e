"""Who did what, as the log stood when the review was read."""

from datetime import datetime

import numpy as np

from ..events.events import Event
from ..review.snapshot import Snapshot
from ..review.storage.history import decode
from ..review.storage.log import Log, LogEntry, edits_in_force
from .phrases import date_and_time


class Authors:
    def __init__(self, review: Snapshot) -> None:
        log = Log(review.folder)
        self.entries = [entry for entry in log.entries() if entry.number <= review.logged]
        self._edits = edits_in_force(self.entries)
        self._last_edit = np.full(len(review.times), -1, np.int32)
        for number, entry in enumerate(self._edits):
            edit = decode(entry.details, len(review.times))
            rejected = [(v.first, v.last) for v in edit.verdicts if v.kind.of_eyelids]
            for first, last, *_ in (*edit.strokes, *rejected):
                self._last_edit[first : last + 1] = number

    def of(self, event: Event) -> str:
        """Who last changed or judged its frames, and when; empty if nobody has."""
        number = self._last_edit[event.start_frame : event.end_frame + 1].max()
        return f"{self._edits[number].who}, {when(self._edits[number])}" if number >= 0 else ""


def when(entry: LogEntry) -> str:
    return date_and_time(datetime.fromisoformat(entry.time))
