"""The table of reaction tests: a row for each reaction, or a row for each test."""

import math
import re
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from ...utils.errors import LidwatchError
from ...utils.tables.reader import InputRow, read_table
from ...utils.text import fold_text, normalise_id
from ...utils.untrusted import is_local_name
from .reaction_log import (
    ReactionLog,
    column,
    column_key,
    find_reaction_column,
    parse_flag,
    parse_reaction_rows,
    read_reaction_log,
    refuse_summary_row,
)

PERSON = "person", "subject", "driver", "participant"
PERSON += tuple(f"{name}_id" for name in PERSON)
TEST, REVIEW, SCORE = ("test", "session"), ("review", "recording"), ("score", "pvt_score")
OUTCOMES = "impaired", *SCORE, "log"
NON_INDEX_COLUMNS = {
    *PERSON,
    *TEST,
    *REVIEW,
    *OUTCOMES,
    "",
    "id",
    "index",
    "start_s",
    "end_s",
    "length_s",
}
PVT_RESULT_COLUMN = re.compile(
    r"(^|_)(pvt|rts?|lapses?|false_starts?|reaction|normali[sz]ed_score|unnamed)(_|$)"
)
"""A column that is part of the answer must not help to predict it."""
NUMBER = r"\(?[-+\N{MINUS SIGN}\d.,'\seE]*\d[-.,)]?"
UNIT = r"[^\d\s.,()+\-\N{MINUS SIGN}][^\d]{0,11}"
WITH_UNIT = re.compile(rf"{NUMBER}(?<=\d)\s*{UNIT}|-?[$€£]\s*{NUMBER}")


@dataclass(eq=False)
class ReactionTest:
    row: InputRow
    person: str
    label: str
    """Its number or name among the person's tests."""
    order: float = 0
    score: float = math.nan
    impaired: bool | None = None
    """Set only if the table says so."""
    review: str = ""
    fingerprint: str = ""
    """Its review's fingerprint, once it is measured."""
    start_s: float | None = None
    end_s: float | None = None
    length_s: float | None = None
    began: datetime | None = None
    indices: dict[str, float] = field(default_factory=dict)

    def __str__(self) -> str:
        return f"test {self.label} of driver {self.person}"


def read_reaction_tests(path: Path) -> list[ReactionTest]:
    """In order of person and test."""

    def wanted(header: list[str]) -> bool:
        names = set(map(column_key, header))
        return bool(names & set(PERSON) and (names & set(OUTCOMES) or find_reaction_column(header)))

    table = read_table(path, wanted, expected="person and one of rt_ms, log, score or impaired")
    person, label, review = (column(table, *names) for names in (PERSON, TEST, REVIEW))
    by_reaction = not column(table, *OUTCOMES)
    grouped: dict[str, dict[str, list[InputRow]]] = {}
    for row in table:
        refuse_summary_row(row, person, label)
        for name in filter(None, (person, label)):
            if not row.text(name):
                raise row.error(f"{name} is empty")
        own = grouped.setdefault(normalise_id(row.text(person)), {})
        unlabelled = (row.text(review) if review else "") if by_reaction else str(row.line)
        rows = own.setdefault(normalise_id(row.text(label)) if label else unlabelled, [])
        if rows and not by_reaction:
            raise row.error(f"this person and test are in row {rows[0].line} too")
        rows.append(row)
    if not grouped:
        raise LidwatchError(f"{path}: has no rows below its header")

    tests = []
    for _, own in sorted(grouped.items()):
        spelled = next(iter(own.values()))[0].text(person)
        for place, (key, rows) in enumerate(own.items(), 1):
            tests.append(_parse_test(rows, spelled, key if label else str(place), by_reaction))
    _assign_order(tests)
    return sorted(tests, key=lambda test: (normalise_id(test.person), test.order))


def read_indices(tests: list[ReactionTest]) -> list[str]:
    """Fill in the indices from a ready table. Returns the columns that hold no index."""
    table, others = tests[0].row.table, []
    for name in table.header:
        if column_key(name) in NON_INDEX_COLUMNS:
            continue
        if PVT_RESULT_COLUMN.search(column_key(name)) or not _is_numeric(name, tests):
            others.append(name)
            continue
        for test in tests:
            test.indices[column_key(name)] = _read_index(test.row, name)
    if not tests[0].indices or not column(table, *OUTCOMES):
        raise LidwatchError(f"{table.path}: has no indices; name the reviews to measure them in")
    return others


def _read_index(row: InputRow, name: str) -> float:
    """A unit is not just dropped: it may differ from row to row, or from the one in the name."""
    if WITH_UNIT.fullmatch(text := row.text(name)):
        raise row.error(f"{name} {text!r} has a unit; leave only the number in each cell")
    return math.nan if row.is_missing(name) else row.number(name)


def _is_numeric(name: str, tests: list[ReactionTest]) -> bool:
    """Mostly, so that a slip in one cell is reported and does not lose the column."""
    texts = [test.row.text(name) for test in tests if not test.row.is_missing(name)]
    numbers = sum(bool(re.fullmatch(NUMBER, text) or WITH_UNIT.fullmatch(text)) for text in texts)
    return 2 * numbers > len(texts) and not any(re.match(r"\d+[-.]\d+[-.]\d", t) for t in texts)


def _parse_test(rows: list[InputRow], person: str, label: str, by_reaction: bool) -> ReactionTest:
    row, table = rows[0], rows[0].table

    def given(*names: str) -> str:
        name = column(table, *names)
        return name if name and not row.is_missing(name) else ""

    test = ReactionTest(row, person, label)
    review = column(table, *REVIEW)
    for each in (each for each in rows if review and not each.is_missing(review)):
        test.review = test.review or each.text(review)
        if fold_text(each.text(review)) != fold_text(test.review):
            raise each.error(f"{test} is in {test.review} in an earlier row")
    test.start_s, test.end_s = (
        row.seconds(given(name)) if given(name) else None for name in ("start_s", "end_s")
    )
    if given("length_s"):
        test.length_s = row.seconds(given("length_s"))
    reactions: ReactionLog | None = None
    if by_reaction:
        reactions = parse_reaction_rows(rows)
    elif column(table, "impaired"):
        if given("impaired"):
            test.impaired = parse_flag(row, given("impaired"), also=("impaired", "normal"))
    elif given(*SCORE):
        test.score = row.number(given(*SCORE))
        if test.score < 0:
            raise row.error("a PVT score is a count, and cannot be below 0")
    elif given("log"):
        if not is_local_name(log := row.text(given("log"))):
            raise row.error(f"{log[:80]!r} is not a local path; give it from this table's folder")
        reactions = read_reaction_log(table.path.parent / log.replace("\\", "/"))
    if reactions:
        test.score, test.began = reactions.score, reactions.began
        test.length_s = test.length_s or reactions.length_s
        test.start_s = reactions.start_s if test.start_s is None else test.start_s
    return test


def _assign_order(tests: list[ReactionTest]) -> None:
    """By the one number in each label, as in "2" or "PVT 2"; else as the names first appear."""
    numbers = [re.findall(r"\d+(?:[.,]\d+)?", test.label) for test in tests]
    stems = {re.sub(r"[\d.,\s]", "", test.label) for test in tests}
    if len(stems) == 1 and all(len(found) == 1 for found in numbers):
        for test, (number,) in zip(tests, numbers, strict=True):
            test.order = float(number.replace(",", "."))
        return
    # Whoever sat most tests shows their order best.
    by_person: dict[str, list[str]] = {}
    for test in tests:
        by_person.setdefault(test.person, []).append(test.label)
    fullest = sorted(by_person.values(), key=len, reverse=True)
    labels = list(dict.fromkeys(label for own in fullest for label in own))
    for test in tests:
        test.order = labels.index(test.label) + 1
