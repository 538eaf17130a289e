"""Convert edits and definitions to and from the JSON that the log stores.

The structs below are the stored format: their field names are its keys.
"""

from typing import Annotated, Any

from msgspec import Meta, Struct, convert, to_builtins
from msgspec.structs import asdict

from ...events import Definitions, EventRecord, EventStatus, LabelSource, MicrosleepRule
from ...eyes import EventKind, EyeState
from ...signals import MAX_RECORDING_DAYS, Interval
from ...sleepiness import LEVEL_DESCRIPTIONS, RatingRecord, RatingScale
from ...utils import LidwatchError
from ..corrections import Edit, LabelInterval, Note
from ..records import Record, RecordKey

_LABEL_NAMES = {
    source + state: (state.label, source.name.lower())
    for source in LabelSource
    for state in EyeState
    if source is not LabelSource.MODEL
}
_LABEL_CODES = {names: code for code, names in _LABEL_NAMES.items()}


class _Verdict(Struct):
    """An `EventRecord`, as stored."""

    kind: EventKind
    first: int
    last: int
    status: EventStatus
    reason: str
    closed_s: Annotated[float, Meta(ge=0, le=MAX_RECORDING_DAYS * 86_400)]
    cut_off: bool
    former: tuple[tuple[int, int, Annotated[int, Meta(ge=0, lt=len(EyeState))]], ...]
    replaces: Interval | None
    fixed_kind: EventKind | None = None
    """Stored only if there is one."""


class _Rating(Struct):
    """A `RatingRecord`, as stored."""

    scale: RatingScale
    first: int
    last: int
    value: int | None

    def __post_init__(self) -> None:
        if self.value is not None and self.value not in LEVEL_DESCRIPTIONS[self.scale]:
            raise ValueError(f"{self.value} is not on the {self.scale} scale")


class _Note(Struct):
    """A `Note`, as stored."""

    first: int
    last: int
    text: str
    who: str
    number: int


class _Edit(Struct):
    """An `Edit`, as stored."""

    text: str
    strokes: tuple[tuple[int, int, str, str], ...]
    """The labels: first frame, last frame, eye state and source."""
    verdicts: tuple[_Verdict, ...]
    withdrawn: tuple[tuple[EventKind, int, int], ...]
    ratings: tuple[_Rating, ...] = ()
    notes: tuple[_Note, ...] = ()
    records: tuple[Record, ...] = ()
    removed: tuple[RecordKey, ...] = ()


class _Definitions(Struct):
    """The `Definitions`, as stored."""

    microsleep_rule: MicrosleepRule
    microsleep_ms: int | float  # A whole number stays one, since exports repeat it.
    perclos_window_s: int | float
    perclos_counts_blinks: bool


def encode_edit(edit: Edit) -> dict[str, Any]:
    """Return the details of an edit's log entry."""
    details = {
        "text": edit.text,
        "strokes": [(first, last, *_LABEL_NAMES[code]) for first, last, code in edit.labels],
        "verdicts": [_encode_verdict(verdict) for verdict in edit.verdicts],
        "withdrawn": edit.withdrawn,
        "ratings": [_pick_fields(rating, _Rating) for rating in edit.ratings],
        "notes": [_pick_fields(note, _Note) for note in edit.notes],
    }
    if edit.records or edit.removed:
        details |= {"records": to_builtins(edit.records), "removed": edit.removed}
    return details


def decode_edit(details: dict[str, Any], frames: int) -> Edit:
    """Read what `encode_edit` wrote. Raise one of `MALFORMED` for anything else."""
    stored = convert(details, _Edit, strict=False)  # A rating of 2 may be stored as 2.0.
    edit = Edit(
        stored.text,
        tuple(
            LabelInterval(first, last, _LABEL_CODES[state, source])
            for first, last, state, source in stored.strokes
        ),
        tuple(EventRecord(**asdict(verdict)) for verdict in stored.verdicts),
        stored.withdrawn,
        tuple(RatingRecord(**asdict(rating)) for rating in stored.ratings),
        tuple(Note(**asdict(note)) for note in stored.notes),
        stored.records,
        stored.removed,
    )
    if edit.is_empty:
        raise ValueError("an edit is empty")
    intervals = edit.intervals
    for verdict in edit.verdicts:
        intervals += [(first, last) for first, last, _ in verdict.former]
        if verdict.replaces:
            intervals.append(verdict.replaces)
    for first, last in intervals:
        if not 0 <= first <= last < frames:
            raise ValueError(f"frames {first} to {last} are not in the recording")
    return edit


def decode_definitions(details: dict[str, Any]) -> Definitions:
    """Read stored definitions. Raise `ValueError` if they are malformed or out of range."""
    try:
        return Definitions(**asdict(convert(details, _Definitions)))
    except LidwatchError as error:
        raise ValueError(error) from error


def _encode_verdict(verdict: EventRecord) -> dict[str, Any]:
    stored = _pick_fields(verdict, _Verdict)
    if verdict.fixed_kind is None:
        del stored["fixed_kind"]
    return stored


def _pick_fields(record: object, stored_type: type[Struct]) -> dict[str, Any]:
    return {name: getattr(record, name) for name in stored_type.__struct_fields__}
