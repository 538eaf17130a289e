"""Find and read the table that gives the time of each image in a folder."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...utils import Job, LidwatchError, Progress
from ...utils.tables import InputRow, InputTable, NoHeaderError, read_table

TIME = re.compile(r"(?:frame[ _]?)?time(?:[ _]?stamps?)?(?:[ _]?[(\[]?(s|ms|us|ns)[)\]]?)?")
NAME = re.compile(r"(?:image|file)(?:[ _]?name)?|name")
NUMBER = re.compile(r"frame(?:[ _]?(?:number|no|nr|id|index))?")
UNITS_S = {None: 1, "s": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
DIGITS = re.compile(r"\d+", re.ASCII)
DATED = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d")
REPORT_EVERY = 2000


def find_timestamps(paths: list[Path]) -> InputTable | None:
    """Return the one table of frame times among some files, or None if there is none."""
    found: list[InputTable] = []
    for path in paths:
        with suppress(NoHeaderError):
            found.append(read_table(path, _is_timestamps_header))
    if len(found) > 1:
        one, other = (table.path for table in found[:2])
        raise LidwatchError(f"{one}: {other.name} has times too; keep one of them with the frames")
    return found[0] if found else None


def read_timestamps(
    table: InputTable, names: list[str]
) -> Job[tuple[NDArray[np.float64], datetime | None]]:
    """Return each image's time in seconds (NaN if missing), and the date at 0 s if given."""
    column = _find_column(table.header, TIME) or ""
    unit_s = UNITS_S[match[1] if (match := TIME.fullmatch(column)) else None]
    by_name, by_number = _find_column(table.header, NAME), _find_column(table.header, NUMBER)
    keys, seconds, lines, zero = [], [], [], None
    for count, row in enumerate(table):
        if not count % REPORT_EVERY:
            yield Progress("Reading the timestamps", round(100 * row.fraction_read), 100)
        keys.append(_stem(row.text(by_name)) if by_name else by_number and row.integer(by_number))
        lines.append(row.line)
        if row.is_missing(column):
            seconds.append(np.nan)
        elif zero or DATED.match(row.text(column)):
            zero = zero or _read_datetime(row, column)
            seconds.append((_read_datetime(row, column) - zero).total_seconds())
        else:
            seconds.append(row.seconds(column) * unit_s)

    if by_name:
        frame_of = {_stem(name): frame for frame, name in enumerate(names)}
        frames = [frame_of.get(key) for key in keys]
    elif by_number:
        frames = list(map(_match_frame_numbers(table, names, keys).get, keys))
    elif len(keys) == len(names):
        frames = range(len(names))
    else:
        raise LidwatchError(
            f"{table.path}: has {len(keys):,} times for {len(names):,} images;"
            " add a column of frame numbers or file names"
        )
    return _arrange_by_frame(table, names, zip(frames, seconds, lines, strict=True)), zero


def _arrange_by_frame(
    table: InputTable, names: list[str], rows: Iterable[tuple[int | None, float, int]]
) -> NDArray[np.float64]:
    """Arrange rows of (frame, seconds, line) by frame, skipping rows that match no image."""
    stamps, line_of = np.full(len(names), np.nan), np.zeros(len(names), np.int64)
    for frame, time_s, line in rows:
        if frame is not None:
            if line_of[frame]:
                raise table.error(line, f"{names[frame]} has a time in row {line_of[frame]} too")
            stamps[frame], line_of[frame] = time_s, line
    timed = np.flatnonzero(~np.isnan(stamps))
    if len(too_early := timed[1:][np.diff(stamps[timed]) <= 0]):
        frame = too_early.item(0)
        raise table.error(line_of.item(frame), f"{names[frame]} is no later than the frame before")
    return stamps


def _is_timestamps_header(header: list[str]) -> bool:
    """Return whether a header is that of frame times. A rating sheet has times but no frames."""
    keyed = _find_column(header, NAME) or _find_column(header, NUMBER)
    return bool(_find_column(header, TIME) and (keyed or len(header) == 1))


def _find_column(header: list[str], pattern: re.Pattern[str]) -> str | None:
    return next(filter(pattern.fullmatch, header), None)


def _read_datetime(row: InputRow, column: str) -> datetime:
    if not isinstance(clock := row.clock(column), datetime):
        raise row.error(f"{column} has no date, as the rows above have")
    return clock.replace(tzinfo=None)


def _stem(name: str) -> str:
    """Return an image's name without folder or suffix, since a table may have either."""
    name = name.replace("\\", "/").rpartition("/")[2].lower()
    return re.sub(r"\.(pgm|jpe?g|png|tiff?)$", "", name)


def _match_frame_numbers(table: InputTable, names: list[str], numbers: list[int]) -> dict[int, int]:
    """Map the table's frame numbers to frames: by the numbers in the names, or else by counting."""
    listed, count = set(numbers), len(names)
    counters = [
        {number: frame for frame, number in enumerate(each)} for each in _find_counters(names)
    ]
    best = max(counters, key=lambda frames: len(listed & frames.keys()), default={})
    if best and (listed <= best.keys() or listed >= best.keys()):
        return best
    lowest, highest = min(listed, default=0), max(listed, default=0)
    if lowest in (0, 1) and (highest == lowest + count - 1 or (lowest == 0 and highest < count)):
        return {lowest + frame: frame for frame in range(count)}
    if 2 * len(listed & best.keys()) > len(listed):
        return best
    raise LidwatchError(
        f"{table.path}: frame numbers {lowest} to {highest} do not match the {count:,} image files;"
        " use the numbers in the file names, or number the rows consecutively"
    )


def _find_counters(names: list[str]) -> list[list[int]]:
    """Return the numbers at each place in the file names where every image has its own."""
    first, last = DIGITS.findall(names[0]), DIGITS.findall(names[-1])
    counters = []
    for place in range(len(first)):
        with suppress(IndexError):
            if first[place] != last[place]:
                counters.append([int(DIGITS.findall(name)[place]) for name in names])
    return [counter for counter in counters if len(set(counter)) == len(names)]
