"""Edits and definitions as the log holds them."""

from operator import index
from typing import Any

from ...errors import LidwatchError
from ...events.definitions import Definitions, MicrosleepRule
from ...events.events import Kind, Status
from ...events.listing import Entry
from ...events.runs import STATE_BITS, Mark
from ...eyes.states import EyeState
from ...signals.stored_times import LONGEST_DAYS
from ..corrections import Edit, Stroke
from ..notes import Note
from ..ratings import WORDING, Scale, Score

_NAMES = {
    mark + state: (state.label, mark.name.lower())
    for mark in Mark
    for state in EyeState
    if mark is not Mark.MODEL
}
_CODES = {names: code for code, names in _NAMES.items()}


def encode(edit: Edit) -> dict[str, Any]:
    return {
        "text": edit.text,
        "strokes": [(first, last, *_NAMES[code]) for first, last, code in edit.strokes],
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


def decode(details: dict[str, Any], frames: int) -> Edit:
    def span(first: int, last: int) -> tuple[int, int]:
        if not 0 <= index(first) <= index(last) < frames:
            raise ValueError(f"frames {first} to {last} are not in the recording")
        return int(first), int(last)

    def verdict(fields: dict[str, Any]) -> Entry:
        if not 0 <= fields["closed_s"] <= LONGEST_DAYS * 86_400:
            raise ValueError(f"no blink is closed for {fields['closed_s']} s")
        return Entry(
            Kind(fields["kind"]),
            *span(fields["first"], fields["last"]),
            Status(fields["status"]),
            str(fields["reason"]),
            float(fields["closed_s"]),
            bool(fields["cut_off"]),
            tuple((*span(a, b), state & STATE_BITS) for a, b, state in fields["former"]),
            span(*fields["replaces"]) if fields["replaces"] else None,
        )

    def score(fields: dict[str, Any]) -> Score:
        scale, value = Scale(fields["scale"]), fields["value"]
        if value is not None and value not in WORDING[scale]:
            raise ValueError(f"{value} is not on the {scale} scale")
        return Score(
            scale, *span(fields["first"], fields["last"]), value if value is None else int(value)
        )

    def note(fields: dict[str, Any]) -> Note:
        first, last = span(fields["first"], fields["last"])
        return Note(first, last, str(fields["text"]), str(fields["who"]), index(fields["number"]))

    return Edit(
        str(details["text"]),
        tuple(Stroke(*span(a, b), _CODES[state, mark]) for a, b, state, mark in details["strokes"]),
        tuple(verdict(fields) for fields in details["verdicts"]),
        tuple((Kind(kind), *span(a, b)) for kind, a, b in details["withdrawn"]),
        tuple(map(score, details.get("ratings", ()))),
        tuple(map(note, details.get("notes", ()))),
    )
