"""Sheets of frames, events and notes, our own exports among them."""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import TypeVar

from ...events.events import Kind, Status
from ...tables.reader import Row, Table
from .columns import has, named, place, plain, typed
from .contents import Contents, EventRow, Frames, Label, Remark, Seconds
from .logs import is_log

FRAME = "frame", "frame_number", "frame_no", "frame_nr", "frame_index", "frame_id"
STATE = "eye_state", "eyes_state", "eyestate", "state", "label", "class", "eyes", "eye"
TRIMMED = " trimmed"
"""In place of a row's state. No cell reads so, since cells lose their padding."""
TRUE = "true", "1", "yes", "sant", "wahr", "vrai"
"""A spreadsheet saves a flag in its own language."""

Word = TypeVar("Word", bound=StrEnum)


def is_frames(header: list[str]) -> bool:
    return bool(named(header, FRAME) and named(header, STATE))


def is_events(header: list[str]) -> bool:
    spanned = has(header, "start_frame", "end_frame") or has(header, "start_s", "end_s")
    return spanned and has(header, "kind")


def is_notes(header: list[str]) -> bool:
    worded = has(header, "note") or (has(header, "text") and not has(header, "time"))
    rated = has(header, "scale") or is_log(header)
    return worded and has(header, "start_frame", "end_frame") and not rated


def read_frames(table: Table, contents: Contents) -> Iterator[Row]:
    """Like rows become one label as they are read, so that hours of frames take little memory."""
    frame_column, state_column = named(table.header, FRAME), named(table.header, STATE)
    # Our workbook runs on from "frames" to "frames 2" where a sheet is full.
    tier = re.sub(r"^frames \d+$", "frames", table.reading.sheet) or state_column
    contents.numbered = True
    text, first, last, first_line, latest = "", 0, 0, 0, None

    def close_run() -> None:
        if not latest:
            return
        if text == TRIMMED:
            contents.trimmed.append(Frames(first, last))
        else:
            where = place(table, first_line, latest.line)
            contents.labels.append(Label(where, tier, text, Frames(first, last)))
        if not latest.missing("time_s"):
            contents.frame_times.append((last, latest.seconds("time_s")))

    for row in table:
        if state := TRIMMED if row.text("trimmed").lower() in TRUE else row.text(state_column):
            frame = row.whole(frame_column)
            if not (latest and state == text and frame == last + 1):
                close_run()
                text, first, first_line = state, frame, row.line
            last, latest = frame, row
        yield row
    close_run()


def read_events(table: Table, contents: Contents) -> Iterator[Row]:
    for row in table:
        frames, seconds = _frames(row), _seconds(row)
        if not (extent := frames or seconds):
            raise row.error("an event needs start_frame and end_frame, or start_s and end_s")
        event = EventRow(
            place(table, row.line),
            _word(row, "kind", Kind),
            extent,
            seconds,
            _word(row, "status", Status) if row.text("status") else Status.UNREVIEWED,
            typed(row, "reason") if "reason" in table.header else None,
            typed(row, "note"),
        )
        contents.events.append(event)
        yield row


def read_notes(table: Table, contents: Contents) -> Iterator[Row]:
    column = named(table.header, ["note", "text"])
    for row in table:
        if not (frames := _frames(row)):
            raise row.error("a note needs start_frame and end_frame")
        if text := typed(row, column):
            contents.notes.append(Remark(place(table, row.line), text, frames, typed(row, "who")))
        yield row


def _frames(row: Row) -> Frames | None:
    columns = _filled(row, "start_frame", "end_frame")
    return Frames(*map(row.whole, columns)) if columns else None


def _seconds(row: Row) -> Seconds | None:
    columns = _filled(row, "start_s", "end_s")
    return Seconds(*map(row.seconds, columns)) if columns else None


def _filled(row: Row, *names: str) -> list[str]:
    columns = [named(row.table.header, [name]) or name for name in names]
    return columns if any(map(row.text, columns)) else []


def _word(row: Row, column: str, words: type[Word]) -> Word:
    try:
        return words(plain(row.text(column)))
    except ValueError:
        cause = f"{column} {row.text(column)!r} is not one of {', '.join(words)}"
        raise row.error(cause) from None
