"""Changes to a review, in plain words.

What a review's log adds up to. A change is written to the log first, and then counts.
"""

from datetime import datetime
from operator import index
from typing import Any, NamedTuple

from ..events.definitions import Definitions, MicrosleepRule
from ..eyes.states import Interval
from ..signals.face.driver_choice import DriverChoice
from ..sleepiness.predictor import ORS
from .corrections import Corrections, Edit
from .predictors import ModelRef
from .settings import AnalysisSettings
from .storage.edit_format import decode_definitions, decode_edit
from .storage.log import LogAction, LogEntry, ReviewLog, parse_clock

RULES = {MicrosleepRule.CLOSED: "fully closed", MicrosleepRule.DURATION: "from open to open"}


def describe_edit(edit: Edit) -> str:
    if len(edit.notes) == 1 and edit.notes[0].text:
        return f"{edit.text}: {edit.notes[0].text}"
    reasons = {verdict.reason for verdict in edit.verdicts}
    return f"{edit.text}: {reasons.pop()}" if len(reasons) == 1 and all(reasons) else edit.text


def describe_definitions(former: Definitions, now: Definitions) -> str:
    pairs = zip(_defined(former), _defined(now), strict=True)
    return f"Define {' and '.join(new for old, new in pairs if new != old)}"


def describe_settings(
    former: AnalysisSettings, now: AnalysisSettings
) -> tuple[str, Interval | None]:
    """With the frames concerned, where there are some."""
    parts, span = [], None
    if now.classifier != former.classifier:
        parts.append(f"use the classifier {now.classifier}")
    if now.driver != former.driver:
        parts.append("choose the driver" if now.driver else "choose the driver automatically")
        if now.driver and now.driver.frame is not None:
            span = now.driver.frame, now.driver.frame
    if added := set(now.fully_open) - set(former.fully_open):
        parts.append("mark frames as fully open")
        span = min(added)
    elif now.fully_open != former.fully_open:
        parts.append("clear fully open marks")
    text = " and ".join(parts) or "go back to before the re-run"
    return text[0].upper() + text[1:], span


def describe_predictor_choice(chosen: ModelRef, used: bool) -> str:
    target = chosen.target.name
    if used:
        return f"Predict {target} with {chosen.name} ({chosen.key})"
    return "Go back to the ORS estimate" if chosen.target == ORS else f"Stop predicting {target}"


def _defined(definitions: Definitions) -> tuple[str, str]:
    rule = RULES[definitions.microsleep_rule]
    blinks = "with" if definitions.perclos_counts_blinks else "without"
    return (
        f"a microsleep as over {definitions.microsleep_ms:g} ms {rule}",
        f"PERCLOS over {definitions.perclos_window_s:g} s, {blinks} normal blinks",
    )


class HistoryStep(NamedTuple):
    """An entry of the log in plain words."""

    time: str
    who: str
    text: str
    span: Interval | None


class LogReplay:
    def __init__(self, log: ReviewLog, frames: int) -> None:
        self._log, self._frames = log, frames
        self.corrections = Corrections(frames)
        self.definitions, self.settings = Definitions(), AnalysisSettings()
        self._drivers: list[set[DriverChoice | None]] = [set()]
        """At each depth of undo, the choices of driver that frames were edited under."""
        self._depth = 0
        self.steps: list[HistoryStep] = []
        self.last_edit: Interval | None = None
        self.trim_range: Interval = 0, frames - 1
        self.clock_start: datetime | None = None
        """As it was typed."""
        self.driver_id = ""
        self.driver_id_was_set = False
        """An id has been given at some time, even if it was cleared again."""
        self.predictors: dict[str, ModelRef] = {}
        """By column."""
        self.revision = 0
        with log.decoding():
            for entry in log.entries():
                self._count(entry)
            if not all(0 <= a <= b < frames for a, b in self.settings.fully_open):
                raise ValueError("fully open frames are not in the recording")

    @property
    def drivers_when_edited(self) -> set[DriverChoice | None]:
        return self._drivers[self._depth]

    def append(
        self, who: str, action: LogAction, details: dict[str, Any], edit: Edit | None
    ) -> None:
        """`edit` is what the details encode, if they are of one."""
        self._count(self._log.append(self.revision + 1, who, action, details), edit)

    def _count(self, entry: LogEntry, edit: Edit | None = None) -> None:
        span = None
        match entry.action:
            case LogAction.EDIT:
                edit = edit or decode_edit(entry.details, self._frames)
                self.corrections.do(edit)
                chosen = {self.settings.driver} if edit.changes_frames else set()
                self._drivers[self._depth + 1 :] = [self.drivers_when_edited | chosen]
                self._depth += 1
                text, span = describe_edit(edit), edit.extent
            case LogAction.UNDO:
                edit = self.corrections.undo()
                self._depth -= 1
                text, span = f"Undo: {describe_edit(edit)}", edit.extent
            case LogAction.REDO:
                edit = self.corrections.redo()
                self._depth += 1
                text, span = f"Redo: {describe_edit(edit)}", edit.extent
            case LogAction.DEFINE:
                former, self.definitions = self.definitions, decode_definitions(entry.details)
                text = describe_definitions(former, self.definitions)
            case LogAction.CONFIGURE:
                former, self.settings = self.settings, AnalysisSettings.from_json(entry.details)
                text, span = describe_settings(former, self.settings)
            case LogAction.TRIM:
                first, last = index(entry.details["first"]), index(entry.details["last"])
                if not 0 <= first <= last < self._frames:
                    raise ValueError("the trimmed drive is not in the recording")
                self.trim_range = first, last
                whole = last - first + 1 == self._frames
                text = "Restore the whole drive" if whole else f"Trim to frames {first} to {last}"
            case LogAction.CLOCK:
                typed = entry.details["start"]
                self.clock_start = parse_clock(typed) if typed else None
                text = f"Start the clock at {self.clock_start}" if typed else "Clear the clock time"
            case LogAction.IDENTIFY:
                self.driver_id = typed = str(entry.details["driver_id"])
                self.driver_id_was_set = True
                text = f"Set the driver id to {typed}" if typed else "Clear the driver id"
            case LogAction.PREDICT:
                chosen, used = ModelRef.from_json(entry.details["model"]), entry.details["used"]
                if used:
                    self.predictors[chosen.column] = chosen
                else:
                    del self.predictors[chosen.column]
                text = describe_predictor_choice(chosen, used)
            case LogAction.LOCATE:
                text = f"Find the recording at {entry.details['path']}"
        if span and not 0 <= span[0] <= span[1] < self._frames:
            span = None  # A driver may be chosen on a frame of a longer recording.
        self.steps.append(HistoryStep(str(entry.time), str(entry.who), text, span))
        if edit:
            self.last_edit = span
        self.revision = entry.number
