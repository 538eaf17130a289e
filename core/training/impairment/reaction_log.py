"""Logs of single reaction tests, and the PVT score."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from statistics import median

from ...utils.errors import LidwatchError
from ...utils.tables import cells
from ...utils.tables.reader import InputRow, InputTable, read_table

LAPSE_MS, MAJOR_LAPSE_MS = 500, 1000
MIN_REACTION_MS = 100
"""Nobody reacts sooner, so the press had begun before the stimulus."""
MAX_MEDIAN_S = 20
NO_RESPONSE_MS = 30_000.0
MAX_FIRST_ONSET_S = 60
"""With a later first onset, the onsets count from the start of the recording."""

REACTION = re.compile(r"(rt|(reaction|response)_?time)(_(?P<unit>ms|s|msec|sec|seconds))?")
FALSE_STARTS, MISSES = {"fs", "false start"}, {"miss", "timeout", "no response"}
YES, NO = {"1", "1.0", "1,0", "true", "yes", "y"}, {"0", "0.0", "0,0", "false", "no", "n"}
SUMMARY = re.compile(
    r"(.+ )?(sub)?totals?( \(.+\))?|sum|mean|average|avg|median|overall", re.IGNORECASE
)
"""Not SD, Max or Min, which may be a test without sleep or a person."""
STAMP = re.compile(r"(\d{4}-\d\d-\d\d)[_t ](\d\d)[.:](\d\d)[.:](\d\d(?:[.,]\d+)?)", re.IGNORECASE)


@dataclass
class ReactionLog:
    times_ms: list[float] = field(default_factory=list)
    """0 for a response to no stimulus."""
    length_s: float | None = None
    """From the start of the test to its last response."""
    began: datetime | None = None
    start_s: float | None = None

    @property
    def score(self) -> int:
        """Lapses, major lapses (which so count twice) and false starts."""
        return sum(
            (t > LAPSE_MS) + (t > MAJOR_LAPSE_MS) + (t < MIN_REACTION_MS) for t in self.times_ms
        )


def column_key(name: str) -> str:
    """A column's name without its spaces and brackets: "rt (ms)" is rt_ms."""
    return "_".join(re.findall(r"[^\W_]+", name))


def column(table: InputTable, *names: str) -> str:
    """The table's spelling of the first of these that it has. Empty if it has none."""
    spelled = {column_key(name): name for name in table.header}
    return next((spelled[name] for name in names if name in spelled), "")


def find_reaction_column(header: list[str]) -> str:
    return next((name for name in header if REACTION.fullmatch(column_key(name))), "")


def parse_flag(row: InputRow, name: str, also: tuple[str, str] = ("yes", "no")) -> bool:
    text = row.text(name).lower()
    if text not in YES | NO | set(also):
        raise row.error(f"{name} {row.text(name)[:40]!r} is neither 1 nor 0")
    return text in YES or text == also[0]


def refuse_summary_row(row: InputRow, *names: str) -> None:
    """A row of totals or means, labelled so in its first cell or one of these, is no data."""
    first = next(filter(None, map(str.strip, row.cells)))
    for text in (first, *(row.text(name) for name in names if name)):
        if SUMMARY.fullmatch(text.rstrip(":. ")):
            raise row.error(f"{text[:40]!r} sums up other rows; delete this row")


def read_reaction_log(path: Path) -> ReactionLog:
    """Lines of stimulus;response clock times, or a table with a column of reaction times."""
    table = read_table(
        path,
        lambda names: bool(
            find_reaction_column(names) or (names[1:] and STAMP.fullmatch(names[1]))
        ),
        expected="rt_ms (nor a line of stimulus;response times)",
    )
    if not find_reaction_column(table.header):
        return _parse_timestamped_log(table)
    if not (rows := list(table)):
        raise LidwatchError(f"{path}: has no reactions below its header")
    return parse_reaction_rows(rows)


def parse_reaction_rows(rows: list[InputRow]) -> ReactionLog:
    """One test's reactions, from a row for each."""
    table = rows[0].table
    name, onset = find_reaction_column(table.header), column(table, "onset_s")
    flag = column(table, "false_start")
    trial = column(table, "trial")
    for row in rows:
        refuse_summary_row(row, trial)
    read = [_parse_reaction(row, name, flag) for row in rows]
    timed = [value for value, measured in read if measured]
    in_seconds = bool(timed) and median(timed) < MAX_MEDIAN_S
    unit = column_key(name).rpartition("_")[2]
    if timed and unit.startswith("ms" if in_seconds else "s"):
        raise rows[0].error(f"{name} is about {median(timed):g}, which cannot be in that unit")
    times_ms = [value * (1000 if measured and in_seconds else 1) for value, measured in read]
    spans_s = [
        (onset_s := _parse_onset_s(row, onset), onset_s + measured * time_ms / 1000)
        for row, time_ms, (_, measured) in zip(rows, times_ms, read, strict=True)
        if onset and not row.is_missing(onset)
    ]
    if not spans_s:
        return ReactionLog(times_ms)
    first_s, last_s = min(spans_s)[0], max(end_s for _, end_s in spans_s)
    if first_s > MAX_FIRST_ONSET_S:
        return ReactionLog(times_ms, last_s - first_s, start_s=first_s)
    return ReactionLog(times_ms, last_s)


def _parse_onset_s(row: InputRow, name: str) -> float:
    """7.949 and 7,949 are both decimals here: a test has stimuli at under a thousand seconds."""
    found = cells.MAYBE_THOUSANDS.fullmatch(row.text(name))
    return float(found[0].replace(",", ".")) if found else row.seconds(name)


def _parse_reaction(row: InputRow, name: str, flag: str) -> tuple[float, bool]:
    """And whether it is a measured time, in the table's unit."""
    text = row.text(name).lower()
    if text in FALSE_STARTS or (flag and not row.is_missing(flag) and parse_flag(row, flag)):
        return 0, False
    if text in MISSES:
        return NO_RESPONSE_MS, False
    if row.is_missing(name) or row.number(name) == -1:
        raise row.error(f"{name} has no time; write FS for a false start, or miss for no response")
    return row.number(name), True


def _parse_timestamped_log(table: InputTable) -> ReactionLog:
    """The first response was taken for the header, so the test's start lies above it."""

    def clock(text: str, line: int) -> datetime | None:
        if not (text := text.strip()):
            return None
        try:
            read = cells.parse_clock_time(STAMP.sub(r"\1 \2:\3:\4", text))
        except ValueError:
            read = None
        if not isinstance(read, datetime):
            raise table.error(line, f"{text[:40]!r} is not a time as 2015-02-10_03.46.27.170")
        return read

    lines = [(table.header_row, each) for each in table.preamble if STAMP.fullmatch(each[0])]
    began = clock(lines.pop(0)[1][0], 1) if lines else None
    lines += [(table.header_row, table.header), *((row.line, row.cells) for row in table)]
    times_ms, moments = [], [began] if began else []
    for line, texts in lines:
        stimulus, response = (clock(text, line) for text in [*texts, ""][:2])
        moments += filter(None, (stimulus, response))
        if stimulus and response:
            times_ms.append(round(1000 * (response - stimulus).total_seconds(), 3))
        else:
            times_ms.append(NO_RESPONSE_MS if stimulus else 0)
    return ReactionLog(times_ms, (max(moments) - min(moments)).total_seconds(), min(moments))
