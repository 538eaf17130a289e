"""Recognise and read tables of frames, ranges, events and notes.

Each `is_...` function tests a header. Each `read_...` function adds a table to a `FileContents`,
and yields its rows so that progress can be reported.
"""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import TypeVar

from ...events import EventStatus
from ...eyes import EventKind
from ...utils.tables import (
    FRAME_COLUMNS,
    InputRow,
    InputTable,
    cells,
    find_column,
    has_columns,
    normalise_name,
)
from .contents import (
    FileContents,
    FileFrames,
    FileSeconds,
    ImportedEvent,
    ImportedLabel,
    ImportedNote,
)
from .rating_logs import is_rating_log
from .rows import describe_rows, read_user_text

STATE_COLUMNS = "eye_state", "eyes_state", "eyestate", "state", "label", "class", "eyes", "eye"
TRIMMED = " trimmed"
"""Stands for the state of a trimmed row. No cell can equal it, since cells are stripped."""

Member = TypeVar("Member", bound=StrEnum)


def is_frames_table(header: list[str]) -> bool:
    return bool(find_column(header, FRAME_COLUMNS) and find_column(header, STATE_COLUMNS))


def is_events_table(header: list[str]) -> bool:
    has_frames = has_columns(header, "start_frame", "end_frame")
    return has_columns(header, "kind") and (has_frames or has_columns(header, "start_s", "end_s"))


def is_notes_table(header: list[str]) -> bool:
    has_text = has_columns(header, "note") or (
        has_columns(header, "text") and not has_columns(header, "time")
    )
    has_ratings = has_columns(header, "scale") or is_rating_log(header)
    return has_text and has_columns(header, "start_frame", "end_frame") and not has_ratings


def is_ranges_table(header: list[str]) -> bool:
    has_range = has_columns(header, "start_frame", "end_frame") or has_columns(
        header, "start_s", "end_s"
    )
    return has_range and bool(find_column(header, STATE_COLUMNS))


def read_frames_table(table: InputTable, contents: FileContents) -> Iterator[InputRow]:
    """Read a row for each frame, merging each run of one state into a label to save memory."""
    frame_column = find_column(table.header, FRAME_COLUMNS)
    state_column = find_column(table.header, STATE_COLUMNS)
    # Our workbook continues "frames" on "frames 2" when a sheet is full.
    tier = re.sub(r"^frames \d+$", "frames", table.source.sheet) or state_column
    contents.numeric_states = True
    text, first, last, first_line, latest = "", 0, 0, 0, None

    def close_run() -> None:
        if not latest:
            return
        if text == TRIMMED:
            contents.trimmed.append(FileFrames(first, last))
        else:
            where = describe_rows(table, first_line, latest.line)
            contents.labels.append(ImportedLabel(where, tier, text, FileFrames(first, last)))
        if not latest.is_missing("time_s"):
            contents.frame_times.append((last, latest.seconds("time_s")))

    for row in table:
        is_trimmed = row.text("trimmed").lower() in cells.TRUE_WORDS
        if state := TRIMMED if is_trimmed else row.text(state_column):
            frame = row.integer(frame_column)
            if not (latest and state == text and frame == last + 1):
                close_run()
                text, first, first_line = state, frame, row.line
            last, latest = frame, row
        yield row
    close_run()


def read_ranges_table(table: InputTable, contents: FileContents) -> Iterator[InputRow]:
    """Read a row for each label, located by its frames or else by its seconds."""
    column = find_column(table.header, STATE_COLUMNS)
    contents.numeric_states = True
    for row in table:
        if label := row.text(column):
            if not (extent := _read_frame_range(row) or _read_time_range(row)):
                raise row.error("a label needs start_frame and end_frame, or start_s and end_s")
            where = describe_rows(table, row.line)
            contents.labels.append(ImportedLabel(where, column, label, extent))
        yield row


def read_events_table(table: InputTable, contents: FileContents) -> Iterator[InputRow]:
    """Read a row for each event, located by its frames or else by its seconds."""
    for row in table:
        frames, seconds = _read_frame_range(row), _read_time_range(row)
        if not (extent := frames or seconds):
            raise row.error("an event needs start_frame and end_frame, or start_s and end_s")
        event = ImportedEvent(
            describe_rows(table, row.line),
            _read_enum(row, "kind", EventKind),
            extent,
            seconds,
            _read_enum(row, "status", EventStatus)
            if row.text("status")
            else EventStatus.UNREVIEWED,
            read_user_text(row, "reason") if "reason" in table.header else None,
            read_user_text(row, "note"),
        )
        contents.events.append(event)
        yield row


def read_notes_table(table: InputTable, contents: FileContents) -> Iterator[InputRow]:
    """Read a row for each note."""
    column = find_column(table.header, ["note", "text"])
    for row in table:
        if not (frames := _read_frame_range(row)):
            raise row.error("a note needs start_frame and end_frame")
        if text := read_user_text(row, column):
            where, who = describe_rows(table, row.line), read_user_text(row, "who")
            contents.notes.append(ImportedNote(where, text, frames, who))
        yield row


def _read_frame_range(row: InputRow) -> FileFrames | None:
    columns = _find_filled_columns(row, "start_frame", "end_frame")
    return FileFrames(*map(row.integer, columns)) if columns else None


def _read_time_range(row: InputRow) -> FileSeconds | None:
    columns = _find_filled_columns(row, "start_s", "end_s")
    return FileSeconds(*map(row.seconds, columns)) if columns else None


def _find_filled_columns(row: InputRow, *names: str) -> list[str]:
    """Return the columns called `names`, or [] if all are empty in this row."""
    columns = [find_column(row.table.header, [name]) or name for name in names]
    return columns if any(map(row.text, columns)) else []


def _read_enum(row: InputRow, column: str, enum_type: type[Member]) -> Member:
    try:
        return enum_type(normalise_name(row.text(column)))
    except ValueError:
        cause = f"{column} {row.text(column)!r} is not one of {', '.join(enum_type)}"
        raise row.error(cause) from None
