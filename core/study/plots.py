"""Describe a plot as lanes of marks over one axis, for the window and the report to draw alike."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import takewhile
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .groups import find_round_step
from .pool import EventSelection, Moment

Coordinates = Sequence[float] | NDArray[np.floating]
Ticks = Sequence[tuple[float, str]]
Finder = Callable[[], EventSelection | Moment | None]
TOO_LITTLE = "too little data"


class Ink(Enum):
    """A colour, on paper and on the window's dark background."""

    TEXT = "#1c2530", "#e2e6ea"
    DIM = "#5a6673", "#9aa3ad"
    GRID = "#d5dbe1", "#2b3037"
    CONFIRMED = "#b3300f", "#f0692a"
    UNREVIEWED = "#e6b04c", "#e8c170"
    POSSIBLE = "#6a3de8", "#b9a0ff"
    TIME = "#9fb3c4", "#56697c"
    GOOD = "#0f8a6a", "#2fbf95"
    LINE = "#17598c", "#8ab4f8"
    LEVEL_1 = "#cfe0ee", "#2f4868"
    LEVEL_2 = "#8db4d6", "#47729f"
    LEVEL_3 = "#3f7db3", "#79abe0"
    LEVEL_4 = "#123c5e", "#cfe4ff"

    def __init__(self, paper: str, screen: str) -> None:
        self.paper, self.screen = paper, screen


class Shape(Enum):
    BAR = auto()
    """A filled rectangle between two x and two y."""
    FRAME = auto()
    """The outline of one."""
    LINE = auto()
    """It breaks off at NaN."""
    DOT = auto()
    LABEL = auto()
    """The mark's `label`, centred on a point."""
    AREA = auto()
    """An invisible rectangle, which only describes what is in it and can be clicked."""


class Mark(NamedTuple):
    shape: Shape
    x: Coordinates
    y: Coordinates
    ink: Ink = Ink.TEXT
    text: str = ""
    """What it stands for, in full."""
    find: Finder | None = None
    """Returns what a click on it opens."""
    label: str = ""


class Lane(NamedTuple):
    """One row of a plot. Its y runs upwards over `y_range`, and later marks lie on top."""

    label: str
    marks: Sequence[Mark]
    value: str = ""
    """Written at its right."""
    y_range: tuple[float, float] = 0, 1
    y_ticks: Ticks = ()


class Axis(NamedTuple):
    low: float
    high: float
    ticks: Ticks
    title: str = ""


@dataclass(frozen=True)
class Plot:
    """Lanes are made on request, since only a few of a thousand are ever on screen."""

    title: str
    note: str
    """How to read it or, if it has no lanes, why not."""
    axis: Axis = Axis(0, 1, ())  # noqa: RUF009 (immutable)
    heights: Sequence[float] = ()
    """The height of each lane, in lines of text."""
    make_lane: Callable[[int], Lane] = lambda _: Lane("", ())
    legend: Sequence[tuple[Shape, Ink, str]] = ()


def make_ticks(high: float, most: float = 5, unit: str = "") -> Ticks:
    """Return round values from 0 up to `high`."""
    step = find_round_step(high / most)
    return [(tick, f"{tick:g}{unit}") for tick in np.arange(0, high * (1 + 1e-9), step).tolist()]


def make_whisker(low: float, high: float, at: float, *, upright: bool = False) -> Mark:
    """Return the line of a confidence interval."""
    span, level = (low, high), (at, at)
    return Mark(Shape.LINE, *((level, span) if upright else (span, level)))


def format_rate(value: float) -> str:
    if value >= 9.95 or not value:
        return f"{value:,.0f}"
    return f"{value:.{1 if value >= 0.095 else 2}f}"


def format_share(share: float) -> str:
    return f"{share:.0%}"


def format_estimate(
    estimate: tuple[float, float, float], format_value: Callable[[float], str] = format_rate
) -> str:
    """Format a value with its interval, as in "4.2 (1.9 to 8.0)"."""
    if np.isnan(estimate[0]):
        return TOO_LITTLE
    return "{} ({} to {})".format(*(format_value(each) if each else "0" for each in estimate))


def format_roughly(duration_s: float) -> str:
    """Format a duration in one unit: hours, minutes or seconds."""
    if duration_s >= 3600:
        return f"{duration_s / 3600:,.1f} h"
    return f"{duration_s / 60:.0f} min" if duration_s >= 120 else f"{duration_s:.0f} s"


def shorten_labels(labels: Sequence[str], length: int) -> list[str]:
    """Shorten names to about `length` characters, so that different names stay different.

    What they all begin or end with goes first, and then the middle of each.
    """
    if all(len(label) <= length for label in labels):
        return list(labels)
    if len(set(labels)) == 1:
        return [f"…{label[1 - length :]}" for label in labels]
    start = len(_find_shared_words(labels))
    end = len(_find_shared_words([label[start:][::-1] for label in labels]))

    def shorten(label: str) -> str:
        if len(label) > length and start > 1:
            label = f"…{label[start:]}"
        if len(label) > length and end > 1:
            label = f"{label[:-end]}…"
        return label

    distinct = {label: shorten(label) for label in labels}
    cut = {
        label: text if len(text) <= length else f"{text[: length // 2]}…{text[1 - length // 2 :]}"
        for label, text in distinct.items()
    }
    uses = Counter(cut.values())
    return [cut[label] if uses[cut[label]] == 1 else distinct[label] for label in labels]


def _find_shared_words(texts: Sequence[str]) -> str:
    """Return what all the texts begin with, up to the end of a word."""
    pairs = takewhile(lambda pair: pair[0] == pair[1], zip(min(texts), max(texts), strict=False))
    return re.sub(r"[^\W_]+$", "", "".join(first for first, _ in pairs))
