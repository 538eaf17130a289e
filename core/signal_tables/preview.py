"""The top of a table, and what a mapping makes of it, for choosing its columns."""

from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from ..jobs import Job, Progress
from ..signals.signals import Measure, Signals
from ..tables.cells import NUMBER, TIMECODE
from ..tables.reader import names_of, read_table
from .mapping import Mapping, eye_columns
from .openface import is_openface
from .reading import read_track
from .track import TASK

SHOWN_ROWS = 20
TRACED_ROWS = 1000
EYE_WORDS = "lid", "open", "aperture", "ear"


@dataclass(frozen=True)
class Top:
    header: list[str]
    rows: list[list[str]]

    @property
    def openface(self) -> bool:
        return is_openface(self.header)

    @property
    def guess(self) -> Mapping:
        """A start for the user, who sees the trace before anything rests on it."""
        if usual := Mapping().completed(self.header):
            return usual
        time = next((name for name in self.header if "time" in name), self.header[0])
        others = [name for name in self.header if name and name != time]
        eyes = eye_columns([name for name in others if any(word in name for word in EYE_WORDS)])
        guess = Mapping(time, eyes=eyes or tuple(others[:1]), measure=Measure.EYELID)
        return replace(guess, unit="ms") if time.rstrip(")]").endswith("ms") else guess


def read_top(path: Path) -> Job[Top]:
    """With no names to go by, the header is the row above the first row of numbers."""
    yield Progress(TASK, 0, 0)
    numbers = read_table(path, _holds_numbers, expected="two columns of numbers below it")
    header = names_of(numbers.above[-1]) if numbers.above else None
    table = read_table(path, lambda names: names == header, expected="names above the numbers")
    return Top(table.header, [row.cells for row in islice(table, SHOWN_ROWS)])


def read_trace(path: Path, mapping: Mapping) -> Job[Signals]:
    track = yield from read_track(path, mapping, TRACED_ROWS)
    return track.signals().signals


def _holds_numbers(cells: list[str]) -> bool:
    wrongly_split = any(";" in cell for cell in cells)
    numbers = [cell for cell in cells if NUMBER.fullmatch(cell) or TIMECODE.fullmatch(cell)]
    return len(numbers) >= 2 and not wrongly_split
