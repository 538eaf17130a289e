"""Read BORIS's exports of events. Each subject is a tier, and each behaviour a label."""

import re
from collections.abc import Iterator
from itertools import accumulate

from ...utils import fold_text
from ...utils.tables import (
    InputRow,
    InputTable,
    cells,
    find_column,
    has_columns,
    normalise_name,
)
from .contents import FileContents, FileSeconds, ImportedLabel, ImportedNote, LinkedMedium
from .rows import describe_rows

NO_SUBJECT = "No focal subject"
"""What BORIS calls the subject of an event that has none."""
MODIFIER_COLUMN = re.compile(r"modifiers?(_\d+)?")
OFFSET = "time_offset_s"
PLAYER = re.compile(r"player #\d+:\s*", re.IGNORECASE)


def is_aggregated(header: list[str]) -> bool:
    return has_columns(header, "behavior", "start_s", "stop_s")


def is_tabular(header: list[str]) -> bool:
    return has_columns(header, "behavior", "time") and bool(_find_status_column(header))


def read_aggregated(table: InputTable, contents: FileContents) -> Iterator[InputRow]:
    """Read "aggregated events", which have a row for each event."""
    start, stop = (find_column(table.header, [name]) for name in ("start_s", "stop_s"))
    observation = _Observation(table, contents)
    for row in observation:
        extent = FileSeconds(observation.time_s(row, start), observation.time_s(row, stop))
        observation.add_label(row, row, extent)
        for column in "comment start", "comment stop":
            observation.add_comment(row, extent, column)
        yield row


def read_tabular(table: InputTable, contents: FileContents) -> Iterator[InputRow]:
    """Read "tabular events", pairing each START row with its STOP row."""
    status, observation = _find_status_column(table.header), _Observation(table, contents)
    started: dict[tuple[str, ...], InputRow] = {}
    for row in observation:
        behaviour, time_s = row.text("behavior"), observation.time_s(row, "time")
        key = tuple(map(fold_text, (row.text("subject"), *observation.read_parts(row))))
        # A STOP row may lack the modifiers of its START.
        alike = [key] if key in started else [each for each in started if each[:2] == key[:2]]
        match row.text(status).upper():
            case "START" if key in started:
                raise row.error(f"{behaviour} has not stopped since row {started[key].line}")
            case "START":
                started[key] = row
            case "STOP" if len(alike) == 1:
                start = started.pop(alike[0])
                extent = FileSeconds(observation.time_s(start, "time"), time_s)
                observation.add_label(start, row, extent)
                for each in start, row:
                    observation.add_comment(each, extent, "comment")
            case "STOP":
                raise row.error(f"{behaviour} stops, but has not started")
            case "POINT":
                observation.add_label(row, row, FileSeconds(time_s, time_s))
                observation.add_comment(row, FileSeconds(time_s, time_s), "comment")
            case other:
                raise row.error(f"{status} {other!r} is not START, STOP or POINT")
        yield row
    for row in started.values():
        raise row.error(f"{row.text('behavior')} starts, but never stops")


class _Observation:
    """The rows of one observation, which it adds to a file's contents."""

    def __init__(self, table: InputTable, contents: FileContents) -> None:
        self._table, self._contents = table, contents
        self._modifiers = [c for c in table.header if MODIFIER_COLUMN.fullmatch(normalise_name(c))]
        self._subjects: dict[str, str] = {}
        self._offset_s = 0.0

    def __iter__(self) -> Iterator[InputRow]:
        first = None
        for row in self._table:
            name = row.text("observation id")
            if first is None:
                first = name
                self._read_settings(row)
            elif name and fold_text(name) != fold_text(first):
                raise row.error(f"{name!r} is a second observation; export one at a time")
            yield row

    def time_s(self, row: InputRow, column: str) -> float:
        """Read a time as the player showed it. BORIS adds the observation's offset to each."""
        return row.seconds(column) - self._offset_s

    def read_parts(self, row: InputRow) -> tuple[str, ...]:
        """Return a row's behaviour, and then its modifiers."""
        texts = (text.strip() for name in self._modifiers for text in row.text(name).split("|"))
        return row.text("behavior"), *(text for text in texts if text.lower() not in cells.MISSING)

    def add_label(self, start: InputRow, stop: InputRow, extent: FileSeconds) -> None:
        text, *modifiers = parts = self.read_parts(start)
        if not text:
            raise start.error("behavior is empty")
        if modifiers:
            text = f"{text}: {' | '.join(modifiers)}"
            self._contents.label_parts[text] = parts
        where = describe_rows(self._table, start.line, stop.line)
        self._contents.labels.append(ImportedLabel(where, self._subject(start), text, extent))

    def add_comment(self, row: InputRow, extent: FileSeconds, column: str) -> None:
        if not row.is_missing(column):
            where, tier = describe_rows(self._table, row.line), self._subject(row)
            self._contents.notes.append(ImportedNote(where, row.text(column), extent, tier=tier))

    def _subject(self, row: InputRow) -> str:
        """Return a row's subject as it was first spelled."""
        name = row.text("subject") or NO_SUBJECT
        return self._subjects.setdefault(fold_text(name), name)

    def _read_settings(self, row: InputRow) -> None:
        """Read the offset and the media: from a row or, before BORIS 8, from above the header."""
        table, column = self._table, find_column(self._table.header, [OFFSET])
        if column:
            self._offset_s = row.seconds(column)
        for name, *values in table.preamble:
            if normalise_name(name) == OFFSET and any(values):
                try:
                    self._offset_s = cells.parse_seconds(values[0], table.number_format("time"))
                except ValueError as error:
                    cause = f"the time offset above the header, {values[0][:40]!r}, {error}"
                    raise table.error(table.header_row, cause) from None
        is_live = row.text("observation type").lower().startswith("live")
        self._contents.counts_from_container = not is_live
        players = PLAYER.sub("", row.text("source")).split("|")
        for files, lengths in zip(players, row.text("media duration (s)").split("|"), strict=False):
            names, texts = files.split(";"), lengths.split(";")
            # A player's files follow one another, and its times run on through them.
            if len(names) == len(texts) and all(map(cells.NUMBER.fullmatch, texts[:-1])):
                starts = accumulate((float(t.replace(",", ".")) for t in texts[:-1]), initial=0.0)
                self._contents.media += [
                    LinkedMedium(name, -start_s, follows_on=start_s > 0)
                    for name, start_s in zip(names, starts, strict=True)
                ]


def _find_status_column(header: list[str]) -> str:
    """Return the column that says START, STOP or POINT, which BORIS 8 renamed."""
    return find_column(header, ["status", "behavior_type"])
