"""Edits and definitions as the log holds them."""

from operator import index
from typing import Any

from ...events.definitions import Definitions, MicrosleepRule
from ...events.events import EventKind, EventStatus
from ...events.listing import EventRecord
from ...events.runs import STATE_BITS, LabelSource
from ...eyes.states import EyeState
from ...signals.store import MAX_RECORDING_DAYS
from ...sleepiness.ratings import LEVEL_DESCRIPTIONS, RatingRecord, RatingScale
from ...utils.errors import LidwatchError
from ..corrections import Edit, LabelInterval, Note

_NAMES = {
    mark + state: (state.label, mark.name.lower())
    for mark in LabelSource
    for state in EyeState
    if mark is not LabelSource.MODEL
}
_CODES = {names: code for code, names in _NAMES.items()}


def encode_edit(edit: Edit) -> dict[str, Any]:
    return {
        "text": edit.text,
        "strokes": [(first, last, *_NAMES[code]) for first, last, code in edit.labels],
        "verdicts": [verdict._asdict() for verdict in edit.verdicts],
        "withdrawn": edit.withdrawn,
        "ratings": [score._asdict() for score in edit.scores],
        "notes": [note._asdict() for note in edit.notes],
    }


def decode_definitions(details: dict[str, Any]) -> Definitions:
    rule = MicrosleepRule(details["microsleep_rule"])
    counts = bool(details["perclos_counts_blinks"])
    try:
        return Definitions(rule, details["microsleep_ms"], details["perclos_window_s"], counts)
    except LidwatchError as error:
        raise ValueError(error) from error


def decode_edit(details: dict[str, Any], frames: int) -> Edit:
    def span(first: int, last: int) -> tuple[int, int]:
        if not 0 <= index(first) <= index(last) < frames:
            raise ValueError(f"frames {first} to {last} are not in the recording")
        return int(first), int(last)

    def verdict(fields: dict[str, Any]) -> EventRecord:
        if not 0 <= fields["closed_s"] <= MAX_RECORDING_DAYS * 86_400:
            raise ValueError(f"no blink is closed for {fields['closed_s']} s")
        return EventRecord(
            EventKind(fields["kind"]),
            *span(fields["first"], fields["last"]),
            EventStatus(fields["status"]),
            str(fields["reason"]),
            float(fields["closed_s"]),
            bool(fields["cut_off"]),
            tuple((*span(a, b), state & STATE_BITS) for a, b, state in fields["former"]),
            span(*fields["replaces"]) if fields["replaces"] else None,
        )

    def score(fields: dict[str, Any]) -> RatingRecord:
        scale, value = RatingScale(fields["scale"]), fields["value"]
        if value is not None and value not in LEVEL_DESCRIPTIONS[scale]:
            raise ValueError(f"{value} is not on the {scale} scale")
        return RatingRecord(
            scale, *span(fields["first"], fields["last"]), value if value is None else int(value)
        )

    def note(fields: dict[str, Any]) -> Note:
        first, last = span(fields["first"], fields["last"])
        return Note(first, last, str(fields["text"]), str(fields["who"]), index(fields["number"]))

    return Edit(
        str(details["text"]),
        tuple(
            LabelInterval(*span(a, b), _CODES[state, mark])
            for a, b, state, mark in details["strokes"]
        ),
        tuple(verdict(fields) for fields in details["verdicts"]),
        tuple((EventKind(kind), *span(a, b)) for kind, a, b in details["withdrawn"]),
        tuple(map(score, details.get("ratings", ()))),
        tuple(map(note, details.get("notes", ()))),
    )
