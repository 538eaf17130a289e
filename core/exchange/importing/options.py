"""What the user says about a file, and which of its labels are eye states."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from ...eyes.states import EyeState
from ...utils.errors import LidwatchError
from ...utils.tables import cells
from .contents import STATES_TIER, FileContents
from .headers import folded, normalise_name

SKIP = "skip"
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
STATE_NUMBERS = {f"{state.value}{end}": state for state in EyeState for end in ("", ".0", ",0")}


class TimeFormat(StrEnum):
    TIMECODE = "timecode"
    CLOCK = "clock"


@dataclass(frozen=True)
class ImportOptions:
    mapping: Mapping[str, EyeState | None] = field(default_factory=dict)
    """None skips a label."""
    tiers: tuple[str, ...] | None = None
    """None takes the one tier that holds eye states."""
    fill_state: EyeState | None = None
    """The state of the frames that no label covers. None leaves them."""
    pin: bool = False
    """Frames that agree with the model become the reviewer's too, so no re-run changes them."""
    offset_s: float = 0.0
    """Added to the file's times."""
    frame_offset: int = 0
    offset_given: bool = False
    """The offset is meant even if it is 0, so a file of other footage is taken."""
    time_format: TimeFormat | None = None
    """What a time such as 00:10:00 is. None takes the one reading that fits."""
    clock_start: datetime | None = None
    """Of the first frame, in place of the review's."""
    crop: bool = False
    """What lies outside the recording is left out, and not refused."""


def map_labels(contents: FileContents, choices: ImportOptions) -> dict[str, EyeState | None]:
    """For each label that is mapped, or that is a word for a state."""
    mapped = {folded(text): state for text, state in choices.mapping.items()}
    found = {}
    for text in {label.text for label in contents.labels}:
        if folded(text) in mapped:
            found[text] = choices.mapping.get(text, mapped[folded(text)])
        elif contents.numeric_states and text in STATE_NUMBERS:
            found[text] = STATE_NUMBERS[text]
        elif normalise_name(text) in STATE_WORDS:
            found[text] = STATE_WORDS[normalise_name(text)]
    return found


def suggest_tiers(contents: FileContents, choices: ImportOptions) -> list[str]:
    tiers, known = contents.count_labels(), map_labels(contents, choices)
    if len(tiers) == 1:
        return list(tiers)
    if STATES_TIER in tiers:
        return [STATES_TIER]
    return [tier for tier, texts in tiers.items() if any(known.get(t) is not None for t in texts)]


def select_tiers(contents: FileContents, choices: ImportOptions) -> list[str]:
    """Refuses a choice that is missing, or that names what the file does not hold."""
    path, tiers = contents.path, contents.count_labels()
    texts = [text for held in tiers.values() for text in held]
    held = {folded(text) for text in texts}
    for text in choices.mapping:
        if folded(text) not in held:
            raise LidwatchError(
                f"{path}: has no label {text!r}; its labels are {format_names(texts)}"
            )
    for tier in choices.tiers or ():
        if tier not in tiers:
            raise LidwatchError(
                f"{path}: has no tier {tier!r}; its tiers are {format_names(tiers)}"
            )
    chosen = suggest_tiers(contents, choices) if choices.tiers is None else list(choices.tiers)
    if len(chosen) > 1 and choices.tiers is None:
        raise LidwatchError(f"{path}: the tiers {format_names(chosen)} all hold eye states; choose")
    if tiers and not chosen and not (contents.events or contents.ratings):
        if suggest_tiers(contents, choices):
            raise LidwatchError(f"{path}: choose the tier to import")
        raise LidwatchError(
            f"{path}: no label is an eye state; choose a tier and map its labels to states."
            f" It holds {format_names(texts)}"
        )
    return chosen


def parse_clock_start(text: str) -> datetime | None:
    """A date and time as it is typed. Nothing typed is None."""
    if not text.strip():
        return None
    with suppress(ValueError):
        if isinstance(start := cells.parse_clock_time(text.strip()), datetime):
            return start
    raise LidwatchError(f"{text!r} is not a date and time, as in 2024-03-31 23:40:00")


def format_names(names: Iterable[str]) -> str:
    names = sorted(set(names))
    more = f" and {len(names) - MAX_NAMES_SHOWN} more" if len(names) > MAX_NAMES_SHOWN else ""
    return (", ".join(repr(name[:40]) for name in names[:MAX_NAMES_SHOWN]) or "none") + more
