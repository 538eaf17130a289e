"""The user's options for an import, and the mapping of a file's labels to eye states."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from ...eyes import EyeState
from ...utils import LidwatchError, fold_text
from ...utils.tables import dates, normalise_name
from ..exporting.annotation_files import STATES_TIER
from .contents import FileContents

SKIP = "skip"
"""The word with which the user maps a label to no state."""
MAX_NAMES_SHOWN = 24
STATE_WORDS = {
    word: state
    for state, words in {
        EyeState.OPEN: "open opened eyes_open",
        EyeState.PARTIAL: "partial half half_open half_closed partially_closed opening closing",
        EyeState.CLOSED: "closed close shut eyes_closed",
        EyeState.UNKNOWN: "unknown undefined not_visible",
    }.items()
    for word in words.split()
}
EYE_BEHAVIOUR_WORDS = {
    "eye",
    "eyes",
    "eyelid",
    "eyelids",
    "lid",
    "lids",
    "blink",
    "blinks",
    "eyestate",
}
"""A modifier is an eye state only of a behaviour with one of these words, not of "mouth"."""
STATE_NUMBERS = {f"{state.value}{end}": state for state in EyeState for end in ("", ".0", ",0")}


class TimeFormat(StrEnum):
    """Whether a time such as 00:10:00 counts from the first frame or is a time of day."""

    TIMECODE = "timecode"
    CLOCK = "clock"


@dataclass(frozen=True)
class ImportOptions:
    """How the user wants a file to be imported."""

    mapping: Mapping[str, EyeState | None] = field(default_factory=dict)
    """The eye state of each label. None skips the label."""
    tiers: tuple[str, ...] | None = None
    """The tiers to import. None takes the one tier that holds eye states."""
    fill_state: EyeState | None = None
    """The state of frames that no label covers. None leaves them unchanged."""
    pin: bool = False
    """Also store frames that agree with the model as corrections, so no re-run changes them."""
    offset_s: float = 0.0
    """Added to the file's times."""
    frame_offset: int = 0
    """Added to the file's frame numbers."""
    offset_given: bool = False
    """The user gave an offset, even if 0, so a file from another recording is accepted."""
    time_format: TimeFormat | None = None
    """How to read a time such as 00:10:00. None takes the one format that fits the recording."""
    clock_start: datetime | None = None
    """The clock time of the first frame, in place of the review's."""
    crop: bool = False
    """Leave out what lies outside the recording, instead of raising an error."""


def map_labels(contents: FileContents, options: ImportOptions) -> dict[str, EyeState | None]:
    """Return the state of each label that the user mapped or that names a state (None: skip)."""
    mapped = {fold_text(text): state for text, state in options.mapping.items()}
    states = {}
    for text in {label.text for label in contents.labels}:
        if fold_text(text) in mapped:
            states[text] = options.mapping.get(text, mapped[fold_text(text)])
        elif contents.numeric_states and text in STATE_NUMBERS:
            states[text] = STATE_NUMBERS[text]
        elif normalise_name(text) in STATE_WORDS:
            states[text] = STATE_WORDS[normalise_name(text)]
        elif len(meanings := _list_meanings(contents.label_parts.get(text, (text,)), mapped)) == 1:
            states[text] = meanings.pop()
    return states


def _list_meanings(
    parts: tuple[str, ...], mapped: Mapping[str, EyeState | None]
) -> set[EyeState | None]:
    """Return the states that a behaviour and its modifiers stand for. The user's mapping wins."""
    behaviour = normalise_name(parts[0])
    for texts in parts[1:], parts[:1]:
        if chosen := {mapped[key] for key in map(fold_text, texts) if key in mapped}:
            return chosen
    is_of_eyes = behaviour in (*STATE_WORDS, "state") or EYE_BEHAVIOUR_WORDS & {
        *behaviour.split("_")
    }
    words = map(normalise_name, parts if is_of_eyes else ())
    return {STATE_WORDS[word] for word in words if word in STATE_WORDS}


def suggest_tiers(contents: FileContents, options: ImportOptions) -> list[str]:
    """Return the tiers that seem to hold eye states."""
    tiers, known = contents.count_labels(), map_labels(contents, options)
    if len(tiers) == 1:
        return list(tiers)
    if STATES_TIER in tiers:
        return [STATES_TIER]
    return [tier for tier, texts in tiers.items() if any(known.get(t) is not None for t in texts)]


def select_tiers(contents: FileContents, options: ImportOptions) -> list[str]:
    """Return the tiers to import. Raise if the user must choose, or named what is not there."""
    path, tiers = contents.path, contents.count_labels()
    texts = [text for present in tiers.values() for text in present]
    parts = [part for parts in contents.label_parts.values() for part in parts]
    present = {fold_text(text) for text in (*texts, *parts)}
    for text in options.mapping:
        if fold_text(text) not in present:
            raise LidwatchError(
                f"{path}: has no label {text!r}; its labels are {format_names(texts)}"
            )
    spellings = {fold_text(tier): tier for tier in (*tiers, *contents.tier_errors)}
    asked = [t if t in tiers else spellings.get(fold_text(t), t) for t in options.tiers or ()]
    selected = suggest_tiers(contents, options) if options.tiers is None else asked
    for tier in selected:
        if tier in contents.tier_errors:
            raise contents.make_error(*contents.tier_errors[tier])
        if tier not in tiers:
            raise LidwatchError(
                f"{path}: has no tier {tier!r}; its tiers are {format_names(tiers)}"
            )
    if len(selected) > 1 and options.tiers is None:
        raise LidwatchError(
            f"{path}: the tiers {format_names(selected)} all hold eye states; choose one"
        )
    if tiers and not selected and not (contents.events or contents.ratings):
        if suggest_tiers(contents, options):
            raise LidwatchError(f"{path}: choose the tier to import")
        raise LidwatchError(
            f"{path}: no label is an eye state; choose a tier and map its labels to states."
            f" Its labels are {format_names(texts)}"
        )
    return selected


def parse_clock_start(text: str) -> datetime | None:
    """Parse a typed date and time. Blank text gives None."""
    if not text.strip():
        return None
    with suppress(ValueError):
        if isinstance(start := dates.parse_clock_time(text.strip()), datetime):
            return start
    raise LidwatchError(f"{text!r} is not a date and time; write it as in 2024-03-31 23:40:00")


def format_names(names: Iterable[str]) -> str:
    """List names for a message: sorted, quoted, and cut short if there are many."""
    names = sorted(set(names))
    more = f" and {len(names) - MAX_NAMES_SHOWN} more" if len(names) > MAX_NAMES_SHOWN else ""
    return (", ".join(repr(name[:40]) for name in names[:MAX_NAMES_SHOWN]) or "none") + more
