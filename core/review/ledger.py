"""What a review's log adds up to. A change is written to the log first, and then counts."""

from datetime import datetime
from operator import index
from typing import Any, NamedTuple

from ..events.definitions import Definitions
from ..eyes.states import Span
from ..face.choice import DriverChoice
from . import wording
from .corrections import Corrections, Edit
from .predicting.chosen import Chosen
from .settings import Settings
from .storage.history import decode, decode_definitions
from .storage.log import Action, Log, LogEntry, clock_from


class Step(NamedTuple):
    """An entry of the log in plain words."""

    time: str
    who: str
    text: str
    span: Span | None


class Ledger:
    def __init__(self, log: Log, frames: int) -> None:
        self._log, self._frames = log, frames
        self.corrections = Corrections(frames)
        self.definitions, self.settings = Definitions(), Settings()
        self._drivers: list[set[DriverChoice | None]] = [set()]
        """At each depth of undo, the choices of driver that frames were edited under."""
        self._depth = 0
        self.steps: list[Step] = []
        self.last_edit: Span | None = None
        self.kept: Span = 0, frames - 1
        self.clock_start: datetime | None = None
        """As it was typed."""
        self.driver_id = ""
        self.identified = False
        """An id has been given at some time, even if it was cleared again."""
        self.chosen: dict[str, Chosen] = {}
        """By column."""
        self.logged = 0
        with log.decoding():
            for entry in log.entries():
                self._count(entry)
            if not all(0 <= a <= b < frames for a, b in self.settings.fully_open):
                raise ValueError("fully open frames are not in the recording")

    @property
    def drivers_at_edits(self) -> set[DriverChoice | None]:
        return self._drivers[self._depth]

    def enter(self, who: str, action: Action, details: dict[str, Any], edit: Edit | None) -> None:
        """`edit` is what the details encode, if they are of one."""
        self._count(self._log.append(self.logged + 1, who, action, details), edit)

    def _count(self, entry: LogEntry, edit: Edit | None = None) -> None:
        span = None
        match entry.action:
            case Action.EDIT:
                edit = edit or decode(entry.details, self._frames)
                self.corrections.do(edit)
                chosen = {self.settings.driver} if edit.of_frames else set()
                self._drivers[self._depth + 1 :] = [self.drivers_at_edits | chosen]
                self._depth += 1
                text, span = wording.of_edit(edit), edit.span
            case Action.UNDO:
                edit = self.corrections.undo()
                self._depth -= 1
                text, span = f"Undo: {wording.of_edit(edit)}", edit.span
            case Action.REDO:
                edit = self.corrections.redo()
                self._depth += 1
                text, span = f"Redo: {wording.of_edit(edit)}", edit.span
            case Action.DEFINE:
                former, self.definitions = self.definitions, decode_definitions(entry.details)
                text = wording.of_definitions(former, self.definitions)
            case Action.CONFIGURE:
                former, self.settings = self.settings, Settings.from_json(entry.details)
                text, span = wording.of_settings(former, self.settings)
            case Action.TRIM:
                first, last = index(entry.details["first"]), index(entry.details["last"])
                if not 0 <= first <= last < self._frames:
                    raise ValueError("the trimmed drive is not in the recording")
                self.kept = first, last
                whole = last - first + 1 == self._frames
                text = "Restore the whole drive" if whole else f"Trim to frames {first} to {last}"
            case Action.CLOCK:
                typed = entry.details["start"]
                self.clock_start = clock_from(typed) if typed else None
                text = f"Start the clock at {self.clock_start}" if typed else "Clear the clock time"
            case Action.IDENTIFY:
                self.driver_id = typed = str(entry.details["driver_id"])
                self.identified = True
                text = f"Set the driver id to {typed}" if typed else "Clear the driver id"
            case Action.PREDICT:
                chosen, used = Chosen.from_json(entry.details["model"]), entry.details["used"]
                if used:
                    self.chosen[chosen.column] = chosen
                else:
                    del self.chosen[chosen.column]
                text = wording.of_prediction(chosen, used)
            case Action.LOCATE:
                text = f"Find the recording at {entry.details['path']}"
        if span and not 0 <= span[0] <= span[1] < self._frames:
            span = None  # A driver may be chosen on a frame of a longer recording.
        self.steps.append(Step(str(entry.time), str(entry.who), text, span))
        if edit:
            self.last_edit = span
        self.logged = entry.number
