from . import cells, dates
from .blocks import Block, read_blocks
from .cells import MAX_MAGNITUDE, NUMBER, TIME_UNITS_S, TIMECODE
from .headers import (
    DRIVER_COLUMNS,
    RECORDING_COLUMNS,
    find_column,
    find_time_column,
    has_columns,
    normalise_header,
    normalise_name,
    split_time_unit,
    split_words,
)
from .reader import MAX_ROWS, TABLE_SUFFIXES, InputRow, InputTable, NoHeaderError, read_table
from .sheets import list_row_sources
from .times import (
    TimeReader,
    UnknownUnitError,
    find_date_column,
    find_stated_unit,
    join_date,
    list_epoch_dates,
)

__all__ = [
    "DRIVER_COLUMNS",
    "MAX_MAGNITUDE",
    "MAX_ROWS",
    "NUMBER",
    "RECORDING_COLUMNS",
    "TABLE_SUFFIXES",
    "TIMECODE",
    "TIME_UNITS_S",
    "Block",
    "InputRow",
    "InputTable",
    "NoHeaderError",
    "TimeReader",
    "UnknownUnitError",
    "cells",
    "dates",
    "find_column",
    "find_date_column",
    "find_stated_unit",
    "find_time_column",
    "has_columns",
    "join_date",
    "list_epoch_dates",
    "list_row_sources",
    "normalise_header",
    "normalise_name",
    "read_blocks",
    "read_table",
    "split_time_unit",
    "split_words",
]
