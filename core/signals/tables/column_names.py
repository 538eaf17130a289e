"""Tell from their names which columns hold the eyes, and which mark lost tracking."""

import re
from functools import lru_cache
from typing import NamedTuple

from ...utils.tables import split_words
from ..signals import LidMeasure

SIDES = {
    **dict.fromkeys(("right", "r", "od", "rechts", "höger", "droit"), "right"),
    **dict.fromkeys(("left", "l", "os", "links", "vänster", "gauche"), "left"),
}
EYE_WORDS = {"eye", "eyes", "eyelid", "eyelids", "lid", "lids", "palpebral"}
OPENING_WORDS = {"open", "opening", "openness", "aperture", "gap", "distance", "height", "fissure"}
CLOSURE_WORDS = {
    *("blink", "closure", "closed", "close", "closing", "closedness", "closeness", "shut"),
}
GOOD_WORDS = {
    *("q", "quality", "qual", "valid", "validity", "confidence", "conf", "success", "ok"),
    *("tracked", "tracking", "detected", "found", "present", "visible", "reliability"),
    "available",
}
BAD_WORDS = {"lost", "loss", "invalid", "missing", "occluded", "failed"}
OTHER_WORDS = {
    *("x", "y", "z", "angle", "state", "status", "threshold", "velocity", "speed", "id"),
    *("index", "count", "rate", "duration", "perclos", "frequency", "time", "timestamp"),
    *("pupil", "gaze", "mouth", "jaw"),
}
"""A column with one of these words is about something other than how open the eye is."""
TRACKED_WORDS = {
    *EYE_WORDS,
    *("face", "track", "data", "signal", "landmarks", "detection", "is", "has"),
    *("faces", "of"),
}
"""What a column of quality may be about, if it names anything but the eye's own column."""
COUNT_WORDS = {"n", "num", "number", "count"}
FILLER_WORDS = {"no", "not", "status", "state", "score", "flag", "code", "mm", "px", ""}
JOINED = re.compile(
    r"(left|right)?(eyelid|ear|eye|lid)(opening|openness|open|closure|closed|blink)?"
    r"(left|right|l|r)?(q|\d\w*)?"
)
"""A name that was typed with nothing between its words, or has lost its capitals."""
KNOWN_WORDS = sorted(
    {*SIDES, *OPENING_WORDS, *CLOSURE_WORDS, *GOOD_WORDS, *BAD_WORDS, *OTHER_WORDS}
    | {*TRACKED_WORDS, *COUNT_WORDS, *FILLER_WORDS, "ear", "aspect", "ratio", "probability"},
    key=lambda word: (-len(word), word),
)
MAX_JOINED_LENGTH = 40


class EyeColumns(NamedTuple):
    """The columns that seem to hold the eyes, the right one first."""

    columns: tuple[str, ...]
    measure: LidMeasure
    is_certain: bool


def find_eye_columns(header: list[str]) -> EyeColumns | None:
    """Return the columns whose names are most like those of eyes, or None if none is."""
    groups: dict[tuple[bool, LidMeasure], list[str]] = {}
    for column in header:
        if kind := _classify(column):
            groups.setdefault(kind, []).append(column)
    if not groups:
        return None
    preferred = LidMeasure.CLOSURE, LidMeasure.EAR, LidMeasure.EYELID
    is_certain, measure = max(groups, key=lambda kind: (kind[0], preferred.index(kind[1])))
    columns = groups[is_certain, measure]
    by_side = [[name for name in columns if _side(name) == side] for side in ("right", "left")]
    if all(by_side):
        is_certain &= all(len(names) == 1 for names in by_side)
        columns = [min(names, key=len) for names in by_side]
    elif len(columns) > 2:
        is_certain, columns = False, [min(columns, key=len)]
    columns.sort(key=lambda name: _side(name) == "left")
    return EyeColumns(tuple(columns), measure, is_certain)


def find_quality_columns(header: list[str], eye: str) -> list[str]:
    """Return the columns that say whether an eye's column was tracked."""
    own = _words(eye) - SIDES.keys()
    found = {}
    for column in filter(is_quality_column, header):
        about = _words(column) - GOOD_WORDS - BAD_WORDS - FILLER_WORDS - SIDES.keys()
        about -= COUNT_WORDS if _counts_faces(column) else set()
        is_relevant = column != eye and not _is_about_another_output(column)
        if is_relevant and about <= own | TRACKED_WORDS and _side(column) in ("", _side(eye)):
            found[column] = bool(_side(column)), bool(about & own)
    # The eye's own column outranks one for both eyes, which may be lost when only the other is.
    return [column for column, closeness in found.items() if closeness == max(found.values())]


def is_quality_column(column: str) -> bool:
    words = _words(column)
    is_of_face = words in ({"no", "face"}, {"has", "face"}) or _counts_faces(column)
    return bool(words & (GOOD_WORDS | BAD_WORDS)) or is_of_face


def marks_loss(column: str) -> bool:
    """Return whether a column of quality is true where tracking is lost, as "face_lost" is."""
    words = _words(column)
    return bool(words & BAD_WORDS) != bool(words & {"no", "not"})


def _is_about_another_output(column: str) -> bool:
    """Return whether a name is like blink_detected, or Smart Eye's LeftEyelidStateQ."""
    words = _words(column)
    is_event = words & CLOSURE_WORDS and words & {"detected", "found", "present"}
    return bool(is_event or ("q" in words and words & {"state", *BAD_WORDS}))


def _counts_faces(column: str) -> bool:
    words = _words(column)
    return words - COUNT_WORDS - {"of", "detected"} == {"faces"} or words == {"face", "count"}


def _classify(column: str) -> tuple[bool, LidMeasure] | None:
    """Return whether a name is certainly an eye's, and what it measures. None if it is no eye's."""
    words = _words(column)
    if is_quality_column(column) or words & OTHER_WORDS:
        return None
    names_eye = bool(words & EYE_WORDS)
    if "ear" in words or words >= {"eye", "aspect", "ratio"}:
        return True, LidMeasure.EAR
    if words & CLOSURE_WORDS:
        return names_eye and not words & OPENING_WORDS, LidMeasure.CLOSURE
    if words & {"eyelid", "eyelids"} or (names_eye and words & {"opening", "openness", "aperture"}):
        return True, LidMeasure.EYELID
    if words & (OPENING_WORDS - {"distance", "height"}) or names_eye:
        return False, LidMeasure.EYELID
    return None


def _side(column: str) -> str:
    return min((SIDES[word] for word in _words(column) & SIDES.keys()), default="")


@lru_cache(maxsize=4096)
def _words(column: str) -> frozenset[str]:
    words = []
    for word in split_words(column):
        match = JOINED.fullmatch(word)
        words += filter(None, match.groups()) if match else _split_joined(word) or [word]
    return frozenset(words)


def _split_joined(text: str) -> list[str]:
    """Split "facedetected" into known words, or return []. A lone letter may only end a name."""
    if text in KNOWN_WORDS:
        return [text]
    for word in KNOWN_WORDS if len(text) <= MAX_JOINED_LENGTH and text.isalpha() else ():
        rest = text[len(word) :] if len(word) > 1 and text.startswith(word) else ""
        if rest and (words := _split_joined(rest)):
            return [word, *words]
    return []
