"""BORIS's two exports of events. Each subject is a tier, and each behaviour a label."""

from collections.abc import Iterator

from ...tables.reader import Row, Table
from .columns import folded, has, named, place
from .contents import Contents, Label, Remark, Seconds

NO_SUBJECT = "No focal subject"


def is_aggregated(header: list[str]) -> bool:
    return has(header, "behavior", "start_s", "stop_s")


def is_tabular(header: list[str]) -> bool:
    return has(header, "behavior", "time") and bool(_status(header))


def read_aggregated(table: Table, contents: Contents) -> Iterator[Row]:
    start, stop = (named(table.header, [name]) for name in ("start_s", "stop_s"))
    for row in _of_one_observation(table):
        extent = Seconds(row.seconds(start), row.seconds(stop))
        _add(contents, row, place(table, row.line), extent, "comment start", "comment stop")
        yield row


def read_tabular(table: Table, contents: Contents) -> Iterator[Row]:
    status = _status(table.header)
    started: dict[tuple[str, str], Row] = {}
    for row in _of_one_observation(table):
        behaviour, time_s = row.text("behavior"), row.seconds("time")
        key = folded(row.text("subject")), folded(behaviour)
        match row.text(status).upper():
            case "START" if key in started:
                raise row.error(f"{behaviour} has not stopped since row {started[key].line}")
            case "START":
                started[key] = row
            case "STOP" if key in started:
                start = started.pop(key)
                extent = Seconds(start.seconds("time"), time_s)
                _add(contents, start, place(table, start.line, row.line), extent, "comment")
                _comment(contents, row, extent, "comment")
            case "STOP":
                raise row.error(f"{behaviour} stops, but has not started")
            case "POINT":
                _add(contents, row, place(table, row.line), Seconds(time_s, time_s), "comment")
            case other:
                raise row.error(f"{status} {other!r} is not START, STOP or POINT")
        yield row
    for row in started.values():
        raise row.error(f"{row.text('behavior')} starts, but never stops")


def _status(header: list[str]) -> str:
    """BORIS 8 renamed the column."""
    return named(header, ["status", "behavior_type"])


def _of_one_observation(table: Table) -> Iterator[Row]:
    first = None
    for row in table:
        observation = row.text("observation id")
        if first not in (None, observation):
            raise row.error(f"{observation!r} is a second observation; export one at a time")
        first = observation
        yield row


def _add(contents: Contents, row: Row, where: str, extent: Seconds, *comments: str) -> None:
    if not (behaviour := row.text("behavior")):
        raise row.error("behavior is empty")
    contents.labels.append(Label(where, row.text("subject") or NO_SUBJECT, behaviour, extent))
    for column in comments:
        _comment(contents, row, extent, column)


def _comment(contents: Contents, row: Row, extent: Seconds, column: str) -> None:
    if not row.missing(column):
        where, tier = place(row.table, row.line), row.text("subject") or NO_SUBJECT
        contents.notes.append(Remark(where, row.text(column), extent, tier=tier))
