"""Read a column of times as seconds: in any unit, since an epoch, as timecodes or as dates."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta

import numpy as np
from numpy.typing import NDArray

from ..errors import LidwatchError
from . import cells, dates
from .blocks import Block
from .cells import MISSING, TIME_UNIT_WORDS, TIME_UNITS_S, NumberFormat
from .headers import find_column, split_time_unit
from .reader import InputRow, InputTable, describe_cell, looks_numeric

DAY_S, HOUR_S = 86_400, 3600
UNIX_EPOCH, SPREADSHEET_EPOCH = datetime(1970, 1, 1, tzinfo=UTC), datetime(1899, 12, 30)
EPOCHS = (
    *((unit, UNIX_EPOCH) for unit in ("s", "ms", "us", "ns")),
    ("ticks", datetime(1601, 1, 1, tzinfo=UTC)),  # Windows's FILETIME.
    ("ticks", datetime(1, 1, 1)),  # .NET's DateTime.
    ("days", SPREADSHEET_EPOCH),
)
DATED_YEARS = 2010, 2050
"""A number that falls in these years, counted from an epoch, is a date."""
MAX_STEP_DAYS = 2e-4
MIN_TICKS_STEP_S = 0.005
"""Ticks of 100 ns are rare, so they are not guessed for rates that are rare too."""
MAX_PLAIN_STEP_S = 0.6
FRAME_TIMECODE = re.compile(r"(\d\d:\d\d:\d\d)[:;](\d\d(?:\.\d+)?)")
"""Hours, minutes, seconds and frames, as video equipment writes them."""
TIMECODE_RATES = 24, 25, 30, 48, 50, 60
DATE_COLUMNS = "date", "datum", "day"
SECONDS_IN_TEXT = re.compile(r"(.*?\d:\d\d:)([0-5]\d(?:[.,]\d+|:\d{3,})?)(\D.*|)")
"""The text before the seconds, the seconds, and the text after them."""


class TimeReader:
    """Reads one column of times. Anything that could be read in two ways raises.

    The `unit` of numbers is the one given; else the one in the cells, the header or the row of
    units; else the one that makes them dates since an epoch; else the one that puts the step from
    row to row within `step_range_s`, trying the `usual_units` first; else seconds. The drive's
    `clock` settles whether the day or the month comes first, and gives times of day their date.
    Without `needs_date`, a date that stays in doubt is no error: the seconds are the same.
    """

    def __init__(
        self,
        table: InputTable,
        column: str,
        unit: str = "",
        clock: dates.Clock | None = None,
        step_range_s: tuple[float, float] | None = None,
        usual_units: Sequence[str] = (),
        needs_date: bool = True,
    ) -> None:
        self.table, self.column = table, column
        self.zero: datetime | None = None
        """The date and time at 0 s, or None if the times are elapsed."""
        self.unit, self.unit_is_guessed = "s", False
        self.may_be_time_of_day = False
        """Whether times such as 14:05:30 have no date, and so may be elapsed or times of day."""
        self.date_is_doubtful = False
        """Whether the day and the month of `zero` may be swapped."""
        self.numbers: list[str] = []
        self.texts: list[str] = []
        """With `numbers`, the columns that `read` needs in a block."""
        self._origin = 0.0
        self._date_column = ""
        self._day_first: bool | None = None
        self._is_clock, self._timecode_rate = False, 0
        self._wrap_s, self._wrapped_s, self._latest_s = 0, 0, math.nan
        self._minutes: dict[tuple[str, str], float] = {}
        sample = table.sample_column(column)
        if 2 * sum(map(looks_numeric, sample[:20])) >= len(sample[:20]):
            self.numbers = [column]
            self._inspect_numbers(unit, step_range_s, usual_units)
        else:
            self.texts = [column]
            self._inspect_texts(sample, clock, needs_date)

    def read(self, block: Block) -> NDArray[np.float64]:
        """Return a block's times in seconds, NaN where empty. Read the blocks in order."""
        if self.numbers:
            return self._scale(block.numbers[self.column])
        texts = block.texts[self.column]
        if self._date_column:
            texts = list(map(join_date, block.texts[self._date_column], texts))
        return self._unwrap(np.fromiter(map(self._parse, texts, block.lines.tolist()), float))

    def read_row(self, row: InputRow) -> float:
        """Return one row's time in seconds, NaN if empty. Read the rows in order."""
        if self.numbers:
            return self._scale(np.array([row.measurement(self.column)])).item()
        return self._unwrap(np.array([self._parse(self._text_of(row), row.line)])).item()

    def date_at(self, time_s: float) -> datetime | None:
        """Return the date and time of a time that was read, or None if the times are elapsed."""
        return self.zero and self.zero + timedelta(seconds=time_s)

    def since(self, clock_start: datetime) -> float | None:
        """Return the seconds from `clock_start` to `zero`, or None if the times are elapsed."""
        return self.zero and dates.seconds_between(clock_start, self.zero)

    def _scale(self, numbers: NDArray[np.float64]) -> NDArray[np.float64]:
        usable = np.where(np.abs(numbers) < cells.MAX_MAGNITUDE, numbers, np.nan)
        seconds = (usable - self._origin) * TIME_UNITS_S[self.unit]
        # A float holds a date only to about a microsecond.
        return seconds.round(5 if self.unit == "days" else 6) if self.zero else seconds

    def _inspect_numbers(
        self, unit: str, step_range_s: tuple[float, float] | None, usual_units: Sequence[str]
    ) -> None:
        values = []
        for row in self.table.sample:
            with suppress(LidwatchError):  # Reported when its row is read.
                values.append(row.number(self.column))
        unit = unit or find_stated_unit(self.table, self.column)
        steps = np.diff(values)
        step = float(np.median(steps[steps > 0])) if (steps > 0).any() else math.nan
        for epoch_unit, date in list_epoch_dates(values[0] if values else 0).items():
            # 1,700,000,000 is also 28 minutes in microseconds, and 45,355.5 a time in seconds.
            too_coarse = step_range_s and step * TIME_UNITS_S[epoch_unit] > step_range_s[1]
            fits = step < MAX_STEP_DAYS if epoch_unit == "days" else not too_coarse
            if unit == epoch_unit or (fits and not unit):
                self.unit, self.zero, self._origin = epoch_unit, date, values[0]
                return
        if unit:
            self.unit = unit
        else:
            self.unit_is_guessed = True
            if step_range_s and not math.isnan(step):
                self.unit = self._guess_unit(step, step_range_s, usual_units)

    def _guess_unit(
        self, step: float, step_range_s: tuple[float, float], usual_units: Sequence[str]
    ) -> str:
        low, high = step_range_s
        for unit in usual_units:
            if low <= step * TIME_UNITS_S[unit] <= high:
                return unit
        fitting = [u for u in ("s", "ms", "us", "ns") if low <= step * TIME_UNITS_S[u] <= high]
        if max(low, MIN_TICKS_STEP_S) <= step * TIME_UNITS_S["ticks"] <= high:
            fitting.append("ticks")
        # No other unit is written with steps this small.
        if low <= step < MAX_PLAIN_STEP_S:
            return "s"
        # Steps of 1 may as well count frames.
        if len(fitting) == 1 and step != 1:
            return fitting[0]
        units = f", which could be {' or '.join(fitting)}" if fitting[1:] else ""
        cause = f"{self.column} has no unit, and rises in steps of {step:g}{units}"
        raise UnknownUnitError(
            f"{self.table.path}: {cause}; give its unit in the header, as in time_ms, or choose it"
        )

    def _inspect_texts(
        self, sample: list[str], clock: dates.Clock | None, needs_date: bool
    ) -> None:
        if cells.DAYS_AND_TIME.fullmatch(sample[0]):
            return
        if FRAME_TIMECODE.fullmatch(sample[0]):
            self._timecode_rate, self._wrap_s = self._find_timecode_rate(sample), DAY_S
            return
        date_column = find_date_column(self.table)
        first_time = dates.CLOCK_TIME.fullmatch(sample[0])
        if date_column and first_time and not first_time["date"]:
            self._date_column = date_column
            self.texts.append(date_column)
        rows = [row for row in self.table.sample if not row.is_missing(self.column)]
        texts = [self._text_of(row) for row in rows]
        if any(map(dates.has_date, texts[:2])):
            self._day_first = dates.settle_day_first(texts, clock)
            self._is_clock = True
            first = next(n for n, text in enumerate(texts) if dates.has_date(text))
            if self._day_first is None and not needs_date:
                self._day_first = True
                self.date_is_doubtful = dates.reads_two_ways(texts[first])
            moment = self._parse_clock(texts[first], rows[first].line)
            self.zero = moment if isinstance(moment, datetime) else None
            return
        has_hours = any(text.count(":") > 1 for text in texts)
        self._is_clock = not cells.TIMECODE.fullmatch(texts[0])
        as_clock = []
        with suppress(ValueError):
            as_clock = [dates.seconds_of_day(dates.parse_clock_time(text)) for text in texts]
        # A spreadsheet shows a date with fractions of a second as mm:ss.0, which wraps each hour.
        self._wrap_s = DAY_S if has_hours or self._is_clock else HOUR_S
        self.may_be_time_of_day = bool(as_clock)
        if not (as_clock and clock):
            return
        start_s, length_s = dates.seconds_of_day(clock[0]), dates.seconds_between(*clock)
        days = round((start_s + length_s / 2 - as_clock[0]) / DAY_S)
        since_start = np.unwrap(as_clock, period=DAY_S) + days * DAY_S - start_s
        if since_start.max() < 0 or since_start.min() > length_s:
            return
        if not self._is_clock:
            elapsed = [cells.parse_seconds(text, NumberFormat()) for text in texts]
            differ = np.abs(since_start - elapsed).max() > 1
            if differ and max(elapsed) <= length_s:
                cause = "could be elapsed or a time of day; write it in seconds, or with its date"
                raise rows[0].error(describe_cell(self.column, texts[0], cause))
        self._is_clock, self._wrap_s, self.may_be_time_of_day = True, DAY_S, False
        self.zero = datetime.combine(clock[0], time(), clock[0].tzinfo) + timedelta(days)

    def _find_timecode_rate(self, sample: list[str]) -> int:
        """Return the frame rate of timecodes, from the highest frame within a second."""
        matches = list(filter(None, map(FRAME_TIMECODE.fullmatch, sample)))
        highest = max(int(float(match[2])) for match in matches)
        # A few rows may all miss the last frames of their seconds.
        rate = next((rate for rate in TIMECODE_RATES if 0 < rate - highest <= 2), None)
        if rate is None or len(matches) < rate:
            cause = (
                f"{self.column} counts frames, at a rate that cannot be told; write it in seconds"
            )
            raise UnknownUnitError(f"{self.table.path}: {cause}")
        return rate

    def _text_of(self, row: InputRow) -> str:
        text = row.text(self.column)
        return join_date(row.text(self._date_column), text) if self._date_column else text

    def _parse(self, text: str, line: int) -> float:
        """Parse a timecode or a date. All but the seconds is parsed once a minute, for speed."""
        if self._timecode_rate and (match := FRAME_TIMECODE.fullmatch(text)):
            return self._parse(match[1], line) + float(match[2]) / self._timecode_rate
        if not (match := SECONDS_IN_TEXT.fullmatch(text)):
            return math.nan if text.lower() in MISSING else self._parse_whole(text, text, line)
        before, seconds, after = match.groups()
        if (minute_s := self._minutes.get((before, after))) is None:
            minute_s = self._parse_whole(f"{before}00{after}", text, line)
            self._minutes[before, after] = minute_s
        return minute_s + float(seconds.replace(",", ".").replace(":", "."))

    def _parse_whole(self, text: str, written: str, line: int) -> float:
        try:
            if not self._is_clock:
                return cells.parse_seconds(text, self.table.number_format(self.column))
            if self.zero and not self._wrap_s and not dates.has_date(text):
                # A spreadsheet leaves out the time at midnight.
                with suppress(ValueError):
                    text = f"{dates.parse_date(text, self._day_first)} 00:00"
            moment = dates.parse_clock_time(text, self._day_first)
            if isinstance(moment, datetime) == bool(self._wrap_s):
                raise ValueError("is not written as the first time is: with a date, or without")
        except ValueError as error:
            raise self.table.error(line, describe_cell(self.column, written, error)) from None
        if isinstance(moment, datetime) and self.zero:
            return dates.seconds_between(self.zero, moment)
        return dates.seconds_of_day(moment)

    def _parse_clock(self, text: str, line: int) -> datetime | time:
        try:
            return dates.parse_clock_time(text, self._day_first)
        except ValueError as error:
            raise self.table.error(line, describe_cell(self.column, text, error)) from None

    def _unwrap(self, seconds: NDArray[np.float64]) -> NDArray[np.float64]:
        """Run on where times without a date pass midnight."""
        known = ~np.isnan(seconds)
        if self._wrap_s and known.any():
            steps = np.diff(seconds[known], prepend=self._latest_s)
            self._latest_s = seconds[known][-1]
            # Minutes and seconds wrap only from the very end of the hour.
            drop_s = DAY_S / 2 if self._wrap_s == DAY_S else HOUR_S - 60
            wrapped_s = self._wrapped_s + self._wrap_s * np.cumsum(steps < -drop_s)
            seconds[known] += wrapped_s
            self._wrapped_s = wrapped_s[-1]
        return seconds.round(6)


class UnknownUnitError(LidwatchError):
    """A column of times has no unit, and its steps do not tell it."""


def find_stated_unit(table: InputTable, column: str) -> str:
    """Return the unit of time in a column's cells, its name or the row of units, or ""."""
    stated = {
        TIME_UNIT_WORDS.get(table.number_format(column).unit),
        TIME_UNIT_WORDS.get(table.units.get(column, "").lower()),
        split_time_unit(column)[1],
    }
    if len(units := sorted(filter(None, stated))) > 1:
        raise table.error(table.header_row, f"{column} is said to be in {' and in '.join(units)}")
    return units[0] if units else ""


def list_epoch_dates(value: float) -> dict[str, datetime]:
    """Return the date that a number stands for if it counts from a usual epoch, by its unit."""
    found = {}
    for unit, epoch in EPOCHS:
        seconds = value * TIME_UNITS_S[unit]
        low, high = (datetime(year, 1, 1, tzinfo=epoch.tzinfo) - epoch for year in DATED_YEARS)
        if low.total_seconds() <= seconds < high.total_seconds():
            found[unit] = epoch + timedelta(seconds=seconds)
    return found


def find_date_column(table: InputTable) -> str:
    """Return the column of dates that goes with a column of times of day, or ""."""
    column = find_column(table.header, DATE_COLUMNS)
    for text in table.sample_column(column)[:1] if column else ():
        for day_first in True, False:
            with suppress(ValueError):
                dates.parse_clock_time(join_date(text, "00:00"), day_first)
                return column
    return ""


def join_date(date: str, of_day: str) -> str:
    """Put a date before a time of day. A workbook gives a date with the time 00:00:00."""
    return of_day and f"{date.removesuffix(' 00:00:00')} {of_day}".strip()
