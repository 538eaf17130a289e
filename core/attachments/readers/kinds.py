"""Tell what an attached file holds, and open signals with the reader for their format."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from ...utils import Job, LidwatchError
from ...utils.tables import TABLE_SUFFIXES, find_column, read_table
from ..records import AttachmentKind, ReadOptions
from ..units import ABOUT_EYES
from .gpx import open_gpx
from .mdf import open_mdf
from .signal_tables import has_named_values, open_signal_table
from .source import SignalSource
from .table_rows import TargetDrive, open_table, read_times
from .warning_logs import (
    ABOUT_WARNINGS,
    DURATION_COLUMNS,
    END_COLUMNS,
    find_type_column,
    is_blank,
    is_steady,
)

MDF_SUFFIXES, GPX_SUFFIX = (".mf4", ".mdf", ".mf4z"), ".gpx"
LOG_SUFFIXES = *TABLE_SUFFIXES, *MDF_SUFFIXES, GPX_SUFFIX
LABEL_COLUMNS = "eye_state", "behavior", "start_frame", "kss", "ors"


def detect_kind(path: Path, options: ReadOptions, drive: TargetDrive) -> AttachmentKind:
    """Return what a file holds. A table that may hold either signals or warnings is refused."""
    if path.suffix.lower() not in LOG_SUFFIXES:
        return AttachmentKind.CAMERA
    if path.suffix.lower() not in TABLE_SUFFIXES:
        return AttachmentKind.SIGNALS
    named = bool(ABOUT_WARNINGS.search(path.stem))
    if is_blank(path):
        if named:
            return AttachmentKind.WARNINGS
        raise LidwatchError(f"{path}: is empty; if it is a log of no warnings, give --as warnings")
    table, column = open_table(path, options)
    if not named and has_named_values(table):
        return AttachmentKind.SIGNALS
    type_column = find_type_column(table, column)
    has_ends = find_column(table.header, [*END_COLUMNS, *DURATION_COLUMNS])
    numeric = [each for each in table.numeric_columns if each != column]
    if has_ends and not named and find_column(table.header, LABEL_COLUMNS):
        raise LidwatchError(
            f"{path}: seems to hold labels or ratings, which are imported, not attached; if it"
            " holds warnings, say so with --as"
        )
    if not table.sample:
        return AttachmentKind.WARNINGS if named or type_column else AttachmentKind.SIGNALS
    if has_ends or (not numeric and (named or type_column or len(table.header) == 1)):
        return AttachmentKind.WARNINGS
    if not (named or type_column):
        return AttachmentKind.SIGNALS
    times, _, _ = read_times(table, column, options, drive)
    if is_steady(np.array([times.read_row(row) for row in table.sample])):
        is_flag_alone = numeric == [type_column] and ABOUT_WARNINGS.search(type_column)
        return AttachmentKind.WARNINGS if named or is_flag_alone else AttachmentKind.SIGNALS
    if named or ABOUT_WARNINGS.search(type_column) or type_column not in numeric:
        return AttachmentKind.WARNINGS
    raise LidwatchError(f"{path}: may hold signals or warnings; say which with --as")


def may_be_drive(path: Path) -> bool:
    """Return whether a file might be reviewed on its own: a video, or an eye tracker's table."""
    if path.suffix.lower() not in LOG_SUFFIXES:
        return True
    with suppress(LidwatchError):
        if path.suffix.lower() in TABLE_SUFFIXES:
            read_table(path, _names_the_eyes)
            return True
    return False


def open_signals(path: Path, options: ReadOptions, drive: TargetDrive) -> Job[SignalSource]:
    """Open a table, an MDF file or a GPX track."""
    if path.suffix.lower() in MDF_SUFFIXES:
        return open_mdf(path, options)
    if path.suffix.lower() == GPX_SUFFIX:
        return (yield from open_gpx(path, options))
    return open_signal_table(path, options, drive)


def _names_the_eyes(header: list[str]) -> bool:
    # A row of a warning log may say "eyes closed", but then it has a time too.
    has_number = any(each[:1].isdigit() for each in header)
    return not has_number and bool(ABOUT_EYES.search(" ".join(header).replace("_", " ")))
