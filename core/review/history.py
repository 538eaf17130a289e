"""Edits and definitions as the log holds them, and the replay that rebuilds a review from it."""

from operator import index
from typing import Any

from ..events.definitions import Definitions, MicrosleepRule
from ..events.events import Kind, Status
from ..events.listing import Entry
from ..events.runs import STATE_BITS, Mark
from ..eyes.states import EyeState
from .corrections import Corrections, Edit, Stroke
from .log import Action, LogEntry

_NAMES = {
    mark + state: (state.label, mark.name.lower())
    for mark in Mark
    for state in EyeState
    if mark is not Mark.MODEL
}
_CODES = {names: code for code, names in _NAMES.items()}


def replay(entries: list[LogEntry], frames: int) -> tuple[Corrections, Definitions]:
    corrections, definitions = Corrections(frames), Definitions()
    for entry in entries:
        match entry.action:
            case Action.EDIT:
                corrections.do(_decode(entry.details, frames))
            case Action.UNDO:
                corrections.undo()
            case Action.REDO:
                corrections.redo()
            case Action.DEFINE:
                rule = MicrosleepRule(entry.details["microsleep_rule"])
                definitions = Definitions(**{**entry.details, "microsleep_rule": rule})
    return corrections, definitions


def encode(edit: Edit) -> dict[str, Any]:
    return {
        "text": edit.text,
        "strokes": [(first, last, *_NAMES[code]) for first, last, code in edit.strokes],
        "verdicts": [verdict._asdict() for verdict in edit.verdicts],
        "withdrawn": edit.withdrawn,
    }


def _decode(details: dict[str, Any], frames: int) -> Edit:
    def span(first: int, last: int) -> tuple[int, int]:
        if not 0 <= index(first) <= index(last) < frames:
            raise ValueError(f"frames {first} to {last} are not in the recording")
        return first, last

    def verdict(fields: dict[str, Any]) -> Entry:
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

    return Edit(
        str(details["text"]),
        tuple(Stroke(*span(a, b), _CODES[state, mark]) for a, b, state, mark in details["strokes"]),
        tuple(verdict(fields) for fields in details["verdicts"]),
        tuple((Kind(kind), *span(a, b)) for kind, a, b in details["withdrawn"]),
    )
