"""Read the reaction times of one psychomotor vigilance test (PVT), and compute its score."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from statistics import median

from ...utils import LidwatchError
from ...utils.tables import InputRow, InputTable, cells, find_column, normalise_name, read_table

LAPSE_MS, MAJOR_LAPSE_MS = 500, 1000
MIN_REACTION_MS = 100
"""A faster response is a false start: the press began before the stimulus."""
MAX_MEDIAN_S = 20
"""Reaction times with a lower median than this are in seconds, not milliseconds."""
NO_RESPONSE_MS = 30_000.0
MAX_FIRST_ONSET_S = 60
"""With a later first onset, the onsets count from the start of the recording."""

REACTION_COLUMN = re.compile(
    r"(?P<component>.+_)??(rt|(reaction|response)_?time)_?(?P<unit>ms|s|msec|sec|seconds)?"
)
"""PsychoPy puts the name of a component first, as in key_resp.rt."""
SUMMARY_WORDS = {"mean", "median", "avg", "average", "sd", "std", "min", "max", "total", "prev"}
FALSE_STARTS, MISSES = {"fs", "false start"}, {"miss", "timeout", "no response"}
YES, NO = {"1", "1.0", "1,0", "true", "yes", "y"}, {"0", "0.0", "0,0", "false", "no", "n"}
TIMESTAMP = re.compile(
    r"(\d{4}-\d\d-\d\d)[_t ](\d\d)[.:](\d\d)[.:](\d\d(?:[.,]\d+)?)", re.IGNORECASE
)


@dataclass
class ReactionLog:
    """The reaction times of one test, and when it took place, as far as the log says."""

    times_ms: list[float] = field(default_factory=list)
    """The reaction times; 0 for a false start."""
    length_s: float | None = None
    """From the start of the test to its last response."""
    began: datetime | None = None
    start_s: float | None = None

    @property
    def score(self) -> int:
        """The PVT score: lapses, plus major lapses (so these count twice), plus false starts."""
        return sum(
            (t > LAPSE_MS) + (t > MAJOR_LAPSE_MS) + (t < MIN_REACTION_MS) for t in self.times_ms
        )


def find_reaction_column(header: list[str]) -> str:
    """Return the header's column of reaction times, or "" if it has none."""
    return next(iter(_list_reaction_columns(header)), "")


def _list_reaction_columns(header: list[str]) -> list[str]:
    """Return the columns of reaction times: those named plainly, or else those of components."""
    matches = {name: REACTION_COLUMN.fullmatch(normalise_name(name)) for name in header}
    plain = [name for name, match in matches.items() if match and not match["component"]]
    return plain[:1] or [
        name
        for name, match in matches.items()
        if match and "." in name and not SUMMARY_WORDS & {*normalise_name(name).split("_")}
    ]


def parse_flag(row: InputRow, name: str, synonyms: tuple[str, str] = ("yes", "no")) -> bool:
    """Read a cell as true or false. `synonyms` are one more word for each."""
    text = row.text(name).lower()
    if text not in YES | NO | set(synonyms):
        raise row.error(f"{name} {row.text(name)[:40]!r} is neither 1 nor 0")
    return text in YES or text == synonyms[0]


def refuse_summary_row(row: InputRow, *names: str) -> None:
    """Refuse a row whose first cell, or one in the columns `names`, says "total" or "mean"."""
    first = next(filter(None, map(str.strip, row.cells)))
    for text in (first, *(row.text(name) for name in names if name)):
        if cells.SUMMARY_LABEL.fullmatch(text):
            raise row.error(f"{text[:40]!r} sums up other rows; delete this row")


def read_reaction_log(path: Path) -> ReactionLog:
    """Read a table with a column of reaction times, or lines of `stimulus;response` clock times."""
    table = read_table(
        path,
        lambda names: bool(
            find_reaction_column(names) or (names[1:] and TIMESTAMP.fullmatch(names[1]))
        ),
        expected="rt_ms (nor a line of stimulus;response times)",
    )
    if not find_reaction_column(table.header):
        return _parse_timestamped_log(table)
    if not (rows := list(table)):
        raise LidwatchError(f"{path}: has no reactions below its header")
    return parse_reaction_rows(rows)


def parse_reaction_rows(rows: list[InputRow]) -> ReactionLog:
    """Read one test from a table's rows, each of which is one reaction."""
    table = rows[0].table
    name, onset = _choose_reaction_column(rows), find_column(table.header, ["onset_s"])
    # PsychoPy also writes a row for each screen outside the loop of trials.
    loops = [column for column in table.header if column.replace(" ", "").endswith(".thisn")]
    if loop := max(loops, key=lambda column: _count_filled(rows, column, name), default=""):
        rows = [row for row in rows if not row.is_missing(loop)] or rows
    flag = find_column(table.header, ["false_start"])
    trial = find_column(table.header, ["trial"])
    for row in rows:
        refuse_summary_row(row, trial)
    parsed = [_parse_reaction(row, name, flag, bool(loop)) for row in rows]
    measured_times = [value for value, measured in parsed if measured]
    in_seconds = bool(measured_times) and median(measured_times) < MAX_MEDIAN_S
    match = REACTION_COLUMN.fullmatch(normalise_name(name))
    unit = (match and match["unit"]) or ""
    if measured_times and unit.startswith("ms" if in_seconds else "s"):
        raise rows[0].error(
            f"{name} is about {median(measured_times):g}, which cannot be in that unit"
        )
    times_ms = [value * (1000 if measured and in_seconds else 1) for value, measured in parsed]
    intervals_s = [
        (onset_s := _parse_onset_s(row, onset), onset_s + measured * time_ms / 1000)
        for row, time_ms, (_, measured) in zip(rows, times_ms, parsed, strict=True)
        if onset and not row.is_missing(onset)
    ]
    if not intervals_s:
        return ReactionLog(times_ms)
    first_s, last_s = min(intervals_s)[0], max(end_s for _, end_s in intervals_s)
    if first_s > MAX_FIRST_ONSET_S:
        return ReactionLog(times_ms, last_s - first_s, start_s=first_s)
    return ReactionLog(times_ms, last_s)


def _choose_reaction_column(rows: list[InputRow]) -> str:
    """Of several components' reaction times, return the one that most rows have."""
    table = rows[0].table
    counts = {name: _count_filled(rows, name) for name in _list_reaction_columns(table.header)}
    name, *others = sorted(counts, key=counts.__getitem__, reverse=True)
    if others and counts[others[0]] == counts[name]:
        cause = f"{name} and {others[0]} both hold reaction times; rename the test's own to rt"
        raise table.error(table.header_row, cause)
    return name


def _count_filled(rows: list[InputRow], *columns: str) -> int:
    return sum(not any(map(row.is_missing, columns)) for row in rows)


def _parse_onset_s(row: InputRow, name: str) -> float:
    """Read an onset. Both 7.949 and 7,949 are decimals, as a test is under 1,000 s long."""
    found = cells.MAYBE_THOUSANDS.fullmatch(row.text(name))
    return float(found[0].replace(",", ".")) if found else row.seconds(name)


def _parse_reaction(row: InputRow, name: str, flag: str, is_psychopy: bool) -> tuple[float, bool]:
    """Return a row's reaction time, and whether it was measured (and so is in the table's unit)."""
    text = row.text(name).lower()
    if text in FALSE_STARTS or (flag and not row.is_missing(flag) and parse_flag(row, flag)):
        return 0, False
    if is_psychopy and row.is_missing(name):
        # A key of another component, pressed while waiting for the stimulus, is a false start.
        keys = (column for column in row.table.header if column.endswith(".keys"))
        return (NO_RESPONSE_MS if all(map(row.is_missing, keys)) else 0), False
    if text in MISSES:
        return NO_RESPONSE_MS, False
    if row.is_missing(name) or row.number(name) == -1:
        raise row.error(f"{name} has no time; write FS for a false start, or miss for no response")
    return row.number(name), True


def _parse_timestamped_log(table: InputTable) -> ReactionLog:
    """Read a log of clock times. The table reader took its first response for the header."""

    def parse_time(text: str, line: int) -> datetime | None:
        if not (text := text.strip()):
            return None
        try:
            parsed = cells.parse_clock_time(TIMESTAMP.sub(r"\1 \2:\3:\4", text))
        except ValueError:
            parsed = None
        if not isinstance(parsed, datetime):
            raise table.error(line, f"{text[:40]!r} is not a time like 2015-02-10_03.46.27.170")
        return parsed

    lines = [(table.header_row, each) for each in table.preamble if TIMESTAMP.fullmatch(each[0])]
    began = parse_time(lines.pop(0)[1][0], 1) if lines else None
    lines += [(table.header_row, table.header), *((row.line, row.cells) for row in table)]
    times_ms, moments = [], [began] if began else []
    for line, texts in lines:
        stimulus, response = (parse_time(text, line) for text in [*texts, ""][:2])
        moments += filter(None, (stimulus, response))
        if stimulus and response:
            times_ms.append(round(1000 * (response - stimulus).total_seconds(), 3))
        else:
            times_ms.append(NO_RESPONSE_MS if stimulus else 0)
    return ReactionLog(times_ms, (max(moments) - min(moments)).total_seconds(), min(moments))
