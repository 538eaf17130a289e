"""Recognise and read tables of frames, events and notes, and BORIS's exports of events.

Each `is_...` function tests a header. Each `read_...` function adds a table to a `FileContents`,
and yields its rows so that progress can be reported.
"""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import TypeVar

from ...events import EventStatus
from ...eyes import EventKind
from ...utils import fold_text
from ...utils.tables import InputRow, InputTable
from .contents import (
    FileContents,
    FileFrames,
    FileSeconds,
    ImportedEvent,
    ImportedLabel,
    ImportedNote,
)
from .headers import describe_rows, find_column, has_columns, normalise_name, read_user_text
from .rating_logs import is_rating_log

FRAME_COLUMNS = "frame", "frame_number", "frame_no", "frame_nr", "frame_index", "frame_id"
STATE_COLUMNS = "eye_state", "eyes_state", "eyestate", "state", "label", "class", "eyes", "eye"
TRIMMED = " trimmed"
"""Stands for the state of a trimmed row. No cell can equal it, since cells are stripped."""
TRUE_WORDS = "true", "1", "yes", "sant", "wahr", "vrai"
"""A spreadsheet saves a boolean in its own language."""
NO_SUBJECT = "No focal subject"
"""What BORIS calls the subject of an event that has none."""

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
        is_trimmed = row.text("trimmed").lower() in TRUE_WORDS
        if state := TRIMMED if is_trimmed else row.text(state_column):
            frame = row.integer(frame_column)
            if not (latest and state == text and frame == last + 1):
                close_run()
                text, first, first_line = state, frame, row.line
            last, latest = frame, row
        yield row
    close_run()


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


def is_boris_aggregated(header: list[str]) -> bool:
    return has_columns(header, "behavior", "start_s", "stop_s")


def is_boris_tabular(header: list[str]) -> bool:
    return has_columns(header, "behavior", "time") and bool(_find_status_column(header))


def read_boris_aggregated(table: InputTable, contents: FileContents) -> Iterator[InputRow]:
    """Read BORIS's "aggregated events". Each subject is a tier, and each behaviour a label."""
    start, stop = (find_column(table.header, [name]) for name in ("start_s", "stop_s"))
    for row in _iter_single_observation(table):
        extent = FileSeconds(row.seconds(start), row.seconds(stop))
        _add_behaviour(
            contents, row, describe_rows(table, row.line), extent, "comment start", "comment stop"
        )
        yield row


def read_boris_tabular(table: InputTable, contents: FileContents) -> Iterator[InputRow]:
    """Read BORIS's "tabular events", pairing each START row with its STOP row."""
    status = _find_status_column(table.header)
    started: dict[tuple[str, str], InputRow] = {}
    for row in _iter_single_observation(table):
        behaviour, time_s = row.text("behavior"), row.seconds("time")
        key = fold_text(row.text("subject")), fold_text(behaviour)
        match row.text(status).upper():
            case "START" if key in started:
                raise row.error(f"{behaviour} has not stopped since row {started[key].line}")
            case "START":
                started[key] = row
            case "STOP" if key in started:
                start = started.pop(key)
                extent = FileSeconds(start.seconds("time"), time_s)
                _add_behaviour(
                    contents, start, describe_rows(table, start.line, row.line), extent, "comment"
                )
                _add_comment(contents, row, extent, "comment")
            case "STOP":
                raise row.error(f"{behaviour} stops, but has not started")
            case "POINT":
                extent = FileSeconds(time_s, time_s)
                _add_behaviour(contents, row, describe_rows(table, row.line), extent, "comment")
            case other:
                raise row.error(f"{status} {other!r} is not START, STOP or POINT")
        yield row
    for row in started.values():
        raise row.error(f"{row.text('behavior')} starts, but never stops")


def _find_status_column(header: list[str]) -> str:
    """Return the column that says START, STOP or POINT, which BORIS 8 renamed."""
    return find_column(header, ["status", "behavior_type"])


def _iter_single_observation(table: InputTable) -> Iterator[InputRow]:
    first = None
    for row in table:
        observation = row.text("observation id")
        if first not in (None, observation):
            raise row.error(f"{observation!r} is a second observation; export one at a time")
        first = observation
        yield row


def _add_behaviour(
    contents: FileContents, row: InputRow, where: str, extent: FileSeconds, *comments: str
) -> None:
    if not (behaviour := row.text("behavior")):
        raise row.error("behavior is empty")
    contents.labels.append(
        ImportedLabel(where, row.text("subject") or NO_SUBJECT, behaviour, extent)
    )
    for column in comments:
        _add_comment(contents, row, extent, column)


def _add_comment(contents: FileContents, row: InputRow, extent: FileSeconds, column: str) -> None:
    if not row.is_missing(column):
        where, tier = describe_rows(row.table, row.line), row.text("subject") or NO_SUBJECT
        contents.notes.append(ImportedNote(where, row.text(column), extent, tier=tier))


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
