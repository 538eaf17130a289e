"""Read a table's signals: one for each numeric column, or for each name beside a value."""

from collections.abc import Callable, Generator, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...signals import IndexArray, Seconds
from ...utils import LidwatchError, format_timecode, sanitise_message
from ...utils.tables import NUMBER, InputTable, cells, find_column, read_blocks
from ...utils.tables import Block as TableBlock
from ..records import ReadOptions
from ..store import Values
from .source import Block, ChannelName, SignalSource, choose_channels
from .table_rows import RowOwners, TargetDrive, open_table, read_times, require_seconds

SORTED_VALUES = 1 << 20
"""A table with up to this many values may have its rows in any order."""
JITTER_S = 1.0
"""A logger may write a row this much out of turn."""
CLOCK_CHANGE_S = 3600
NAME_COLUMNS = [
    f"{name}{ending}"
    for name in ("signal", "channel", "pid", "parameter", "variable", "metric", "sensor", "name")
    for ending in ("", "_name", "name")
]
VALUE_COLUMNS, UNIT_COLUMNS = ("value", "physical_value", "signal_value"), ("unit", "units")


class _Layout(NamedTuple):
    """A table's signals, the columns that hold them, and how to take them out of a block."""

    channels: list[ChannelName]
    numbers: list[str]
    texts: list[str]
    split: Callable[[TableBlock], list[Values]]
    remarks: list[str]


def has_named_values(table: InputTable) -> bool:
    """Return whether a table plainly has a signal's name, value and unit in each row."""
    return all(
        find_column(table.header, each) for each in (NAME_COLUMNS, VALUE_COLUMNS, UNIT_COLUMNS)
    )


def open_signal_table(path: Path, options: ReadOptions, drive: TargetDrive) -> SignalSource:
    table, time_column = open_table(path, options)
    if not table.sample:
        raise LidwatchError(f"{path}: has no rows")
    times, clock, first_s = read_times(table, time_column, options, drive)
    owners = RowOwners(table, table.sample, drive, clock, first_s)
    not_signals = {"", *times.numbers, *times.texts, *owners.columns}
    others = [each for each in dict.fromkeys(table.header) if each not in not_signals]
    layout = _find_named_rows(table, others, options) or _find_columns(table, others, options)
    if len(table.sample) > 2 * len(set(table.sample_column(time_column))):
        require_seconds(table, times)

    def read() -> Generator[Block, None, None]:
        for block in read_blocks(
            table,
            numbers=[*times.numbers, *layout.numbers],
            texts=[*times.texts, *owners.columns, *layout.texts],
            max_rows=None,
            notices=layout.remarks,
        ):
            time_s = times.read(block)
            chosen = owners.select(time_s, block.texts)
            whole = Block(time_s, dict(enumerate(layout.split(block))), block.fraction_read)
            yield whole if chosen.all() else _take(whole, np.flatnonzero(chosen))
        if absence := owners.describe_absence():
            raise LidwatchError(f"{path}: {absence}")

    blocks = _put_in_order(path, _gather(read()), dated=clock is not None)
    return SignalSource(layout.channels, clock, first_s, blocks, layout.remarks)


def _find_columns(table: InputTable, others: list[str], options: ReadOptions) -> _Layout:
    """Take each numeric column as a signal."""
    # A column may be empty in every sampled row, and still have values.
    blank = [each for each in others if all(row.is_missing(each) for row in table.sample)]
    found = {*table.numeric_columns, *_find_numeric(table, blank)}
    numeric = [each for each in others if each in found]
    names = [table.name_of(column) for column in numeric]
    columns = [numeric[each] for each in choose_channels(table.path, names, options.columns)]
    remarks = []
    if texts := [table.name_of(each) for each in others if each not in {*numeric, *blank}]:
        remarks.append(f"Passed over, as not signals: {sanitise_message(', '.join(texts))}.")
    channels = [ChannelName.of(table.name_of(each), table.units.get(each, "")) for each in columns]
    return _Layout(channels, columns, [], lambda it: [it.numbers[c] for c in columns], remarks)


def _find_named_rows(table: InputTable, others: list[str], options: ReadOptions) -> _Layout | None:
    """Take a signal for each name, if a row holds a name and a value, as OBD and CAN logs do."""
    name, value, unit = (
        find_column(others, each) for each in (NAME_COLUMNS, VALUE_COLUMNS, UNIT_COLUMNS)
    )
    if not (name and value):
        return None
    units: dict[str, str] = {}
    for block in read_blocks(table, [], [name, unit] if unit else [name], max_rows=None):
        names = block.texts[name]
        units |= zip(names, block.texts[unit] if unit else [""] * len(names), strict=True)
    names = [each for each in units if each.strip()]
    names = [names[each] for each in choose_channels(table.path, names, options.columns)]

    def split(block: TableBlock) -> list[Values]:
        number_of = {each: number for number, each in enumerate(names)}
        numbers = np.array([number_of.get(each, -1) for each in block.texts[name]])
        return [np.where(numbers == n, block.numbers[value], np.nan) for n in range(len(names))]

    channels = [ChannelName.of(each.strip(), units[each]) for each in names]
    return _Layout(channels, [value], [name], split, [])


def _find_numeric(table: InputTable, columns: list[str]) -> list[str]:
    """Read whole columns, and return those that hold numbers and nothing else."""
    is_numeric: dict[str, bool] = {}
    for block in read_blocks(table, [], columns, max_rows=None) if columns else ():
        for column in columns:
            for text in {each.strip().lower() for each in set(block.texts[column])} - cells.MISSING:
                is_numeric[column] = is_numeric.get(column, True) and bool(NUMBER.fullmatch(text))
    return [column for column in columns if is_numeric.get(column)]


def _gather(blocks: Iterable[Block]) -> Iterator[Block]:
    """Join blocks until they are large enough to sort and to store well."""
    waiting: list[Block] = []
    for block in chain(blocks, [None]):
        waiting += [block] if block and len(block.time_s) else []
        values = sum(len(each.time_s) * len(each.columns) for each in waiting)
        if waiting and (block is None or values >= SORTED_VALUES):
            columns = {
                number: np.concatenate([each.columns[number] for each in waiting])
                for number in waiting[0].columns
            }
            time_s = np.concatenate([each.time_s for each in waiting])
            fraction_read, waiting = waiting[-1].fraction_read, []
            yield Block(time_s, columns, fraction_read)


def _put_in_order(path: Path, blocks: Iterable[Block], dated: bool) -> Generator[Block, None, None]:
    """Sort rows that are newest first or out of turn. Refuse a clock that passes a time twice."""
    last_s = -np.inf
    for block in blocks:
        if (np.diff(block.time_s) < 0).any():
            if (np.diff(block.time_s) <= 0).all():
                block = _take(block, np.arange(len(block.time_s))[::-1])
            else:
                _check_steps_back(path, block.time_s, dated)
                block = _take(block, np.argsort(block.time_s, kind="stable"))
        _check_steps_back(path, np.array([last_s, block.time_s[0]]), dated=False)
        block = block._replace(time_s=np.maximum(block.time_s, last_s))
        last_s = block.time_s[-1]
        yield block


def _check_steps_back(path: Path, time_s: Seconds, dated: bool) -> None:
    back_s = -np.diff(time_s)
    twice = back_s > JITTER_S
    if dated:  # Dates say where each row belongs, unless the clocks were put back an hour.
        twice &= (twice.sum() == 1) & (back_s <= CLOCK_CHANGE_S)
    if twice.any():
        raise LidwatchError(
            f"{path}: its times could be read two ways: they go back by"
            f" {format_timecode(back_s[twice][0], 1, short=True)}, as when a clock restarts or"
            " summer time ends; split the file there, or sort it by time"
        )


def _take(block: Block, rows: IndexArray) -> Block:
    columns = {number: values[rows] for number, values in block.columns.items()}
    return Block(block.time_s[rows], columns, block.fraction_read)
