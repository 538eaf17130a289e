"""The block model that every report is built from, whether it becomes HTML, PDF or Markdown.

A `Document` is a flat list of blocks. All its text is plain, never markup: each renderer
escapes it.
"""

from __future__ import annotations

import math
import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, Self
from urllib.parse import quote

if TYPE_CHECKING:
    from matplotlib.figure import Figure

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
    "possible": "#6a3de8",
}
STRIP_COLUMNS = 4
TILE_SIZE = 270, 90
"""The width and height of a filmstrip's tile, in pixels."""
FIGURE_WIDTH_IN = 8.5


@dataclass(frozen=True)
class Heading:
    """The title of a section."""

    text: str


@dataclass(frozen=True)
class Paragraph:
    """A paragraph. A "conclusion" is large and boxed; "negative" is one in the warning colour."""

    text: str
    style: Literal["body", "lead", "aside", "warning", "conclusion", "negative"] = "body"


@dataclass(frozen=True)
class PageBreak:
    """Starts a new page, where there are pages."""


class Link(NamedTuple):
    """A link to a file, in a card or as a table's cell. Make it with `link_to`."""

    text: str
    target: str
    """A relative URL, or "" if none leads to the file."""

    def __str__(self) -> str:
        return self.text


class Headline(NamedTuple):
    """A key value in large type. `colour` is a key of `COLOURS`."""

    value: str
    label: str
    colour: str = "ink"


@dataclass(frozen=True)
class Headlines:
    """A row of key values."""

    items: Sequence[Headline]


@dataclass(frozen=True)
class ReportTable:
    """A table of text and numbers, in which None and NaN are empty cells."""

    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    title: str = ""
    decimals: int = 2
    """How many decimals of a float are shown."""
    bold_rows: Collection[int] = ()
    widths: Sequence[int] = ()
    """The width of each column, in percent. By default the columns fit their contents."""

    @property
    def values(self) -> list[list[object]]:
        """The rows, not rounded, with None for NaN."""
        return [
            [None if isinstance(value, float) and math.isnan(value) else value for value in row]
            for row in self.rows
        ]

    @property
    def cells(self) -> list[list[str]]:
        """The rows as the text that is shown."""
        return [[self._format(value) for value in row] for row in self.values]

    @property
    def targets(self) -> list[list[str]]:
        """The target of each cell that is a link, and "" for the others."""
        return [
            [each.target if isinstance(each, Link) else "" for each in row] for row in self.rows
        ]

    def _format(self, value: object) -> str:
        if value is None:
            return ""
        return f"{value:.{self.decimals}f}" if isinstance(value, float) else str(value)


@dataclass(frozen=True)
class Chart:
    """An image as wide as the page. `description` is its alternative text, and its caption."""

    png: bytes
    description: str
    show_caption: bool = False

    @classmethod
    def from_figure(cls, figure: Figure, caption: str) -> Self:
        """Make a chart of a Matplotlib figure, with a caption under it."""
        return cls(figure_to_png(figure), caption, show_caption=True)


class StripTile(NamedTuple):
    """One frame of a filmstrip. `jpeg` is None if no face was found in it."""

    jpeg: bytes | None
    caption: str


@dataclass(frozen=True)
class Card:
    """One event with its evidence. `colour` is the verdict's key in `COLOURS`."""

    title: str
    verdict: str
    colour: str
    facts: str
    strip: Sequence[StripTile]
    remarks: Sequence[tuple[str, str]]
    """Pairs of a label and a text."""
    clip: Link | None = None


Block = Heading | Paragraph | Headlines | ReportTable | Chart | Card | PageBreak


@dataclass(frozen=True)
class Document:
    """A whole report, ready to be rendered."""

    title: str
    blocks: Sequence[Block]
    kind: str = ""
    """The running head, such as "Drive report"."""
    subtitle: str = ""
    marks: Sequence[str] = ()
    """Warnings that are stamped on every page, such as "SYNTHETIC"."""
    footer: str = ""

    @property
    def full_title(self) -> str:
        """The title for a browser's tab or a PDF's properties."""
        return f"{self.kind}: {self.title}" if self.kind else self.title

    @property
    def tables(self) -> list[ReportTable]:
        """The tables among the blocks, in order."""
        return [block for block in self.blocks if isinstance(block, ReportTable)]


def link_to(file: Path, report: Path, text: str = "", start_s: float = 0) -> Link:
    """Link from a report to a file, by default under its name. `start_s` is a time in a video.

    The link is relative, so the two can be passed on together. If they are far apart it would spell
    out this computer's folders, so then the file is only named.
    """
    file, folder = file.resolve(), report.parent.resolve()
    target = ""
    if file.is_relative_to(folder.parent) and (folder.parent.name or file.is_relative_to(folder)):
        target = quote(Path(os.path.relpath(file, folder)).as_posix(), errors="surrogateescape")
        target += f"#t={start_s:.2f}" if start_s else ""
    return Link(text or file.name + (f", from {start_s:.1f} s" if start_s else ""), target)


def new_figure(height_in: float = 3.4) -> Figure:
    """Create a Matplotlib figure as wide as the page."""
    from matplotlib.figure import Figure  # Slow to import.

    return Figure(figsize=(FIGURE_WIDTH_IN, height_in), dpi=150, layout="constrained")


def escape_mathtext(text: str) -> str:
    """Escape a user's text, so that Matplotlib does not read it as a formula."""
    return text.replace("$", r"\$")


def figure_to_png(figure: Figure) -> bytes:
    """Render a Matplotlib figure as a PNG, at the figure's own resolution."""
    png = BytesIO()
    figure.savefig(png, format="png")
    return png.getvalue()
