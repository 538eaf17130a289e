from . import cells
from .cells import MAX_MAGNITUDE, NUMBER, TIMECODE
from .reader import (
    MAX_ROWS,
    TABLE_SUFFIXES,
    InputRow,
    InputTable,
    NoHeaderError,
    normalise_header,
    read_table,
)
from .sheets import list_row_sources

__all__ = [
    "MAX_MAGNITUDE",
    "MAX_ROWS",
    "NUMBER",
    "TABLE_SUFFIXES",
    "TIMECODE",
    "InputRow",
    "InputTable",
    "NoHeaderError",
    "cells",
    "list_row_sources",
    "normalise_header",
    "read_table",
]
