"""What a report is made of, whichever form it takes. All text is plain, never markup."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

COLOURS = {
    "ink": "#1c2530",
    "dim": "#5a6673",
    "line": "#d5dbe1",
    "wash": "#f2f5f8",
    "accent": "#17598c",
    "warning": "#fff3d6",
    "unknown": "#aab2bb",
    "confirmed": "#b3300f",
    "edited": "#8a3f86",
    "unreviewed": "#96650a",
    "rejected": "#5a6673",
}
STRIP_COLUMNS = 4
TILE_SIZE = 270, 90


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str
    style: str = "body"
    """Or "lead", "aside" or "warning"."""


class Headline(NamedTuple):
    value: str
    label: str
    colour: str = "ink"


@dataclass(frozen=True)
class Headlines:
    items: Sequence[Headline]


@dataclass(frozen=True)
class ReportTable:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    widths: Sequence[int]
    """In percent."""


@dataclass(frozen=True)
class Chart:
    png: bytes
    description: str


class StripTile(NamedTuple):
    jpeg: bytes | None
    """None where the face was not found."""
    caption: str


@dataclass(frozen=True)
class Card:
    title: str
    verdict: str
    colour: str
    facts: str
    strip: Sequence[StripTile]
    remarks: Sequence[tuple[str, str]]
    """Each with its label."""


Block = Heading | Paragraph | Headlines | ReportTable | Chart | Card


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    marks: Sequence[str]
    """What no page may be read without."""
    blocks: Sequence[Block]
    footer: str
