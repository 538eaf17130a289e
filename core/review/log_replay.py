"""Replay a review's log into its corrections, its settings and a readable history."""

from datetime import datetime
from functools import reduce
from typing import Any, NamedTuple, TypeVar

from msgspec import convert

from ..attachments import AttachmentList
from ..events import Definitions, MicrosleepRule
from ..signals import Interval
from ..signals.face import DriverChoice
from ..sleepiness import ORS
from .corrections import Corrections, Edit
from .predictors import ModelRef
from .records import AttachmentStep, Clock, Conclusion, Record
from .settings import AnalysisSettings
from .storage.edit_format import decode_definitions, decode_edit
from .storage.log import LogAction, LogEntry, ReviewLog, parse_clock

R = TypeVar("R", bound=Record)
RULE_DESCRIPTIONS = {
    MicrosleepRule.CLOSED: "fully closed",
    MicrosleepRule.DURATION: "from open to open",
}
MEASURED_AGAIN = "measured_again"
"""A stored key that marks the settings with which a drive was measured again."""


class HistoryStep(NamedTuple):
    """An entry of the log in plain words."""

    time: str
    """ISO 8601, with the UTC offset."""
    who: str
    text: str
    interval: Interval | None
    """The frames concerned, if any."""


class LogReplay:
    """What all the entries of a log add up to. `append` writes a new entry, then applies it."""

    def __init__(self, log: ReviewLog, frames: int) -> None:
        self._log, self._frames = log, frames
        self.revision = 0
        """The number of the last entry."""
        self.corrections = Corrections(frames)
        self.definitions, self.settings = Definitions(), AnalysisSettings()
        self.trim_range: Interval = 0, frames - 1
        self._typed_clock: datetime | None = None
        """The clock time that was typed in format 1, if any. A `Clock` record overrides it."""
        self.driver_id = ""
        self.driver_id_was_set = False
        """Whether an id was ever given, even if it was cleared again."""
        self.predictors: dict[str, ModelRef] = {}
        """The trained models in use, by export column."""
        self.steps: list[HistoryStep] = []
        self.last_edit: Interval | None = None
        self._undo_depth = 0
        self._drivers_by_depth: list[set[DriverChoice | None]] = [set()]
        with log.decoding():
            for entry in log.entries():
                self._apply(entry)
            if not all(map(self._is_in_recording, self.settings.fully_open)):
                raise ValueError("fully open frames are not in the recording")

    @property
    def drivers_when_edited(self) -> set[DriverChoice | None]:
        """The choices of driver under which the current corrections of frames were made."""
        return self._drivers_by_depth[self._undo_depth]

    def find_record(self, kind: type[R]) -> R | None:
        """Return the record of a kind of which a review has at most one."""
        found = self.corrections.records.get((str(kind.__struct_config__.tag),))
        return found if isinstance(found, kind) else None

    @property
    def confirmed_clock(self) -> datetime | None:
        """The date and time of frame 0 as a reviewer gave or confirmed it, if one did."""
        clock = self.find_record(Clock)
        return clock.start if clock else self._typed_clock

    @property
    def attachment_list(self) -> AttachmentList:
        """What the changes to the attachments add up to, without those that are undone."""
        records = self.corrections.records.values()
        steps = (each for each in records if isinstance(each, AttachmentStep))
        changes = (step.change for step in sorted(steps, key=lambda step: step.number))
        return reduce(AttachmentList.apply, changes, AttachmentList())

    def append(
        self, who: str, action: LogAction, details: dict[str, Any], edit: Edit | None
    ) -> None:
        """Write an entry and apply it. Passing the `edit` that it concerns saves decoding it."""
        self._apply(self._log.append(self.revision + 1, who, action, details), edit)

    def _apply(self, entry: LogEntry, edit: Edit | None = None) -> None:
        details, interval = entry.details, None
        match entry.action:
            case LogAction.EDIT:
                edit = edit or decode_edit(details, self._frames)
                self.corrections.do(edit)
                driver = {self.settings.driver} if edit.changes_frames else set()
                self._drivers_by_depth[self._undo_depth + 1 :] = [self.drivers_when_edited | driver]
                self._undo_depth += 1
                text = describe_edit(edit)
            case LogAction.UNDO:
                edit = self.corrections.undo()
                self._undo_depth -= 1
                text = f"Undo: {describe_edit(edit)}"
            case LogAction.REDO:
                edit = self.corrections.redo()
                self._undo_depth += 1
                text = f"Redo: {describe_edit(edit)}"
            case LogAction.DEFINE:
                old, self.definitions = self.definitions, decode_definitions(details)
                text = describe_definitions(old, self.definitions)
            case LogAction.CONFIGURE:
                old, self.settings = self.settings, AnalysisSettings.from_json(details)
                text, interval = describe_settings(old, self.settings, MEASURED_AGAIN in details)
            case LogAction.TRIM:
                first, last = convert((details["first"], details["last"]), Interval)
                if not self._is_in_recording((first, last)):
                    raise ValueError("the trimmed drive is not in the recording")
                self.trim_range = first, last
                whole = last - first + 1 == self._frames
                text = "Restore the whole drive" if whole else f"Trim to frames {first} to {last}"
            case LogAction.CLOCK:
                typed = details["start"]
                self._typed_clock = start = parse_clock(typed) if typed else None
                text = f"Start the clock at {start}" if typed else "Clear the clock time"
            case LogAction.IDENTIFY:
                self.driver_id = typed = convert(details["driver_id"], str)
                self.driver_id_was_set = True
                text = f"Set the driver id to {typed}" if typed else "Clear the driver id"
            case LogAction.PREDICT:
                ref, used = ModelRef.from_json(details["model"]), convert(details["used"], bool)
                if used:
                    self.predictors[ref.column] = ref
                else:
                    del self.predictors[ref.column]
                text = describe_predictor_choice(ref, used)
            case LogAction.LOCATE:
                text = f"Find the recording at {details['path']}"
        if edit:
            interval = edit.extent
            self.last_edit = interval or self.last_edit
        elif interval and not self._is_in_recording(interval):
            interval = None  # A driver may be chosen on a frame of a longer recording.
        self.steps.append(HistoryStep(entry.time, entry.who, text, interval))
        self.revision = entry.number

    def _is_in_recording(self, interval: Interval) -> bool:
        return 0 <= interval[0] <= interval[1] < self._frames


def describe_edit(edit: Edit) -> str:
    """Return an edit's name, followed by its note, conclusion or reason if it has just one."""
    if len(edit.notes) == 1 and edit.notes[0].text:
        return f"{edit.text}: {edit.notes[0].text}"
    if len(edit.records) == 1 and isinstance(edit.records[0], Conclusion):
        return f"{edit.text}: {edit.records[0].text}"
    reasons = {verdict.reason for verdict in edit.verdicts}
    return f"{edit.text}: {reasons.pop()}" if len(reasons) == 1 and all(reasons) else edit.text


def describe_definitions(old: Definitions, new: Definitions) -> str:
    """Describe the definitions that differ."""
    pairs = zip(_phrase_definitions(old), _phrase_definitions(new), strict=True)
    return f"Define {' and '.join(after for before, after in pairs if after != before)}"


def describe_settings(
    old: AnalysisSettings, new: AnalysisSettings, measured_again: bool = False
) -> tuple[str, Interval | None]:
    """Describe the settings that differ, and return the frames concerned, if any."""
    parts, interval = ["measure again"] if measured_again else [], None
    if new.classifier != old.classifier:
        parts.append(f"use the classifier {new.classifier}")
    if new.driver != old.driver:
        parts.append("choose the driver" if new.driver else "choose the driver automatically")
        if new.driver and new.driver.frame is not None:
            interval = new.driver.frame, new.driver.frame
    if new.rotation != old.rotation:
        turned = f"turn the picture by {new.rotation}°"
        parts.append(turned if new.rotation else "show the picture as recorded")
    if added := set(new.fully_open) - set(old.fully_open):
        parts.append("mark frames as fully open")
        interval = min(added)
    elif new.fully_open != old.fully_open:
        parts.append("clear fully open marks")
    text = " and ".join(parts) or "go back to before the re-run"
    return text[0].upper() + text[1:], interval


def describe_predictor_choice(ref: ModelRef, used: bool) -> str:
    """Describe starting to use a trained model, or stopping."""
    target = ref.target.name
    if used:
        return f"Predict {target} with {ref.name} ({ref.key})"
    return "Go back to the ORS estimate" if ref.target == ORS else f"Stop predicting {target}"


def _phrase_definitions(definitions: Definitions) -> tuple[str, str]:
    rule = RULE_DESCRIPTIONS[definitions.microsleep_rule]
    blinks = "with" if definitions.perclos_counts_blinks else "without"
    return (
        f"a microsleep as over {definitions.microsleep_ms:g} ms {rule}",
        f"PERCLOS over {definitions.perclos_window_s:g} s, {blinks} normal blinks",
    )
