"""The kinds of event, and how the rest of the program treats each.

Storage, trimming, the queue, the comparison of re-runs, the timeline and the reports all follow
these definitions. They are in this package because a classifier's output is keyed by them.
"""

import re
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

EVENT_RULES = 2
"""The version of the rules that turn eye states into events, which is stored with the states.

Under version 1 there were no possible microsleeps, and a closure in a yawn could be a microsleep.
"""
TAG_PREFIX = "tag:"
MAX_TAG_LENGTH = 30


@dataclass(frozen=True)
class EventLaneSpec:
    """A lane of the timeline, in which each of its kinds has a row."""

    key: str
    """Names the lane in the user's preferences, so it must not change."""
    title: str
    menu_text: str
    weight: int
    """Its share of the timeline's height."""
    shown_at_first: bool = True

    @property
    def kinds(self) -> tuple["EventKind", ...]:
        """The kinds that it shows, from the top."""
        return tuple(kind for kind in EventKind if kind.spec.lane == self)


@dataclass(frozen=True, kw_only=True)
class KindSpec:
    """The definition of one kind of event."""

    is_blink: bool = False
    """Whether it is read from the eye states and counts as a blink.

    Any other kind is an interval that the classifier reports as a `Detection`.
    """
    lowers_lids: bool = False
    """Whether it is one reading of lowered lids. Such kinds share no frame with one another.

    It explains a dip in EAR, and is best shown by its most closed frame.
    """
    in_summary: bool = True
    """Whether a report's summary counts it among the other signs of sleepiness."""
    colour: str | None = None
    """As "#rrggbb". None draws a dim tick."""
    prominent: bool = False
    """Whether the eye-state lane and the overview of the drive highlight it in its colour."""
    lane: EventLaneSpec | None = None
    """None for a kind that lowers the lids, which the eye-state lane shows."""

    def __post_init__(self) -> None:
        if not (self.lowers_lids or (self.lane and self.colour)):
            raise ValueError("an event kind that does not lower the lids needs a lane and a colour")


_GESTURE_LANE = EventLaneSpec("gestures", "Yawns, nods", "yawns and nods", weight=4)
_GESTURE_COLOUR = "#2fbf95"
_BLINK = KindSpec(is_blink=True, lowers_lids=True, in_summary=False)
_TAG = KindSpec(
    in_summary=False,
    colour="#a8a8a8",
    lane=EventLaneSpec("tags", "Tags", "tags", weight=4),
)


class EventKind(StrEnum):
    """A kind of event. Its value names it in exports and stored files, so it must not change.

    A team's own kinds are tags, such as "tag:phone". They are made on demand, and never listed.
    """

    spec: KindSpec

    def __new__(cls, value: str, spec: KindSpec) -> Self:
        kind = str.__new__(cls, value)
        kind._value_, kind.spec = value, spec
        return kind

    BLINK = "blink", _BLINK
    LONG_BLINK = "long_blink", replace(_BLINK, in_summary=True)
    MICROSLEEP = (
        "microsleep",
        replace(_BLINK, colour="#f0692a", prominent=True),
    )
    HALF_BLINK = "half_blink", _BLINK
    HALF_LONG_BLINK = "half_long_blink", _BLINK
    HALF_MICROSLEEP = "half_microsleep", replace(_BLINK, in_summary=True)
    YAWN = "yawn", KindSpec(colour=_GESTURE_COLOUR, lane=_GESTURE_LANE)
    NOD = "nod", KindSpec(colour=_GESTURE_COLOUR, lane=_GESTURE_LANE)
    POSSIBLE_MICROSLEEP = (
        "possible_microsleep",
        KindSpec(
            lowers_lids=True,
            in_summary=False,
            colour="#b45cff",
            prominent=True,
        ),
    )
    LOOK_DOWN = (
        "look_down",
        KindSpec(lowers_lids=True, in_summary=False, colour=_GESTURE_COLOUR),
    )

    @classmethod
    def _missing_(cls, value: object) -> "EventKind | None":
        name = str(value).removeprefix(TAG_PREFIX)
        if name == str(value) or not cls.is_tag_name(name):
            return None
        kind = str.__new__(cls, value)
        kind._name_ = kind._value_ = TAG_PREFIX + name
        kind.spec = _TAG
        cls._value2member_map_.setdefault(kind._value_, kind)  # So that `is` compares tags too.
        return cls(kind._value_)

    @classmethod
    def tag(cls, name: str) -> "EventKind":
        """Return the kind of the tag with this name."""
        return cls(TAG_PREFIX + name)

    @staticmethod
    def is_tag_name(name: str) -> bool:
        """Return whether a tag may have this name, which also goes into the names of clips."""
        unfit = re.search(r'^[\W_]|\s$|[<>:"/\\|?*,;=&]', name)
        return 0 < len(name) <= MAX_TAG_LENGTH and name.isprintable() and not unfit

    @property
    def is_tag(self) -> bool:
        return self.spec is _TAG

    @property
    def label(self) -> str:
        """The name to show, such as "long blink"."""
        return self.removeprefix(TAG_PREFIX) if self.is_tag else self.replace("_", " ")

    @property
    def is_blink(self) -> bool:
        return self.spec.is_blink

    @property
    def family(self) -> "EventKind":
        """`BLINK` for every kind of blink, and otherwise the kind itself.

        Resizing an event or a new definition can change its kind, but never its family.
        """
        return EventKind.BLINK if self.is_blink else self

    @property
    def group(self) -> "EventKind":
        """`BLINK` for every kind that lowers the lids, and otherwise the kind itself.

        A verdict or a re-run can turn an event into another kind of its group.
        """
        return EventKind.BLINK if self.spec.lowers_lids else self


BLINK_KINDS = tuple(kind for kind in EventKind if kind.is_blink)
DETECTED_KINDS = tuple(kind for kind in EventKind if not kind.is_blink)
"""The kinds whose intervals the classifier reports."""
LOWERING_KINDS = tuple(kind for kind in DETECTED_KINDS if kind.spec.lowers_lids)
"""The long lowerings of the lids that are not counted as closures."""
GESTURE_KINDS = tuple(kind for kind in DETECTED_KINDS if not kind.spec.lowers_lids)
"""The kinds that are independent of the eye states, and may overlap any other."""
FAMILIES = {EventKind.BLINK: BLINK_KINDS, **{kind: (kind,) for kind in DETECTED_KINDS}}
"""The kinds in each family."""
GROUPS = {EventKind.BLINK: BLINK_KINDS + LOWERING_KINDS, **{k: (k,) for k in GESTURE_KINDS}}
"""The kinds in each group."""
EVENT_LANES = tuple(dict.fromkeys(kind.spec.lane for kind in EventKind if kind.spec.lane))
