"""Read the user's table of reaction tests, which has a row for each reaction or for each test."""

import math
import re
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from ...utils import LidwatchError, fold_text, is_local_name, normalise_id
from ...utils.tables import InputRow, find_column, normalise_name, read_table
from .reaction_log import (
    ReactionLog,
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
NON_INDEX_COLUMNS = {*PERSON, *TEST, *REVIEW, *OUTCOMES}
NON_INDEX_COLUMNS |= {"", "id", "index", "start_s", "end_s", "length_s"}
PVT_RESULT_COLUMN = re.compile(
    r"(^|_)(pvt|rts?|lapses?|false_starts?|reaction|normali[sz]ed_score|unnamed)(_|$)"
)
"""Columns that come from the PVT itself. As indices they would leak the label."""
NUMBER = r"\(?[-+\N{MINUS SIGN}\d.,'\seE]*\d[-.,)]?"
UNIT = r"[^\d\s.,()+\-\N{MINUS SIGN}][^\d]{0,11}"
WITH_UNIT = re.compile(rf"{NUMBER}(?<=\d)\s*{UNIT}|-?[$€£]\s*{NUMBER}")


@dataclass(eq=False)
class ReactionTest:
    """One reaction test of one person. Matching it to a drive fills in its interval and indices."""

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
    """The fingerprint of its recording, once the test is matched to a drive."""
    start_s: float | None = None
    end_s: float | None = None
    length_s: float | None = None
    began: datetime | None = None
    indices: dict[str, float] = field(default_factory=dict)

    def __str__(self) -> str:
        return f"test {self.label} of driver {self.person}"


def read_reaction_tests(path: Path) -> list[ReactionTest]:
    """Read a table of reaction tests, and return them in order of person and test."""

    def is_header(header: list[str]) -> bool:
        names = set(map(normalise_name, header))
        return bool(names & set(PERSON) and (names & set(OUTCOMES) or find_reaction_column(header)))

    table = read_table(path, is_header, expected="person and one of rt_ms, log, score or impaired")
    person, label, review = (find_column(table.header, names) for names in (PERSON, TEST, REVIEW))
    by_reaction = not find_column(table.header, OUTCOMES)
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
        spelling = next(iter(own.values()))[0].text(person)
        for position, (key, rows) in enumerate(own.items(), 1):
            tests.append(_parse_test(rows, spelling, key if label else str(position), by_reaction))
    _assign_order(tests)
    return sorted(tests, key=lambda test: (normalise_id(test.person), test.order))


def read_indices(tests: list[ReactionTest]) -> list[str]:
    """Fill in the tests' indices from their own table. Return the columns that were ignored."""
    table, ignored = tests[0].row.table, []
    for name in table.header:
        if normalise_name(name) in NON_INDEX_COLUMNS:
            continue
        if PVT_RESULT_COLUMN.search(normalise_name(name)) or not _is_numeric(name, tests):
            ignored.append(name)
            continue
        for test in tests:
            test.indices[normalise_name(name)] = _read_index(test.row, name)
    if not tests[0].indices or not find_column(table.header, OUTCOMES):
        raise LidwatchError(f"{table.path}: has no indices; name the reviews to measure them in")
    return ignored


def _read_index(row: InputRow, name: str) -> float:
    """Read one index. A unit is refused and not dropped, as it may differ between rows."""
    if WITH_UNIT.fullmatch(text := row.text(name)):
        raise row.error(f"{name} {text!r} has a unit; leave only the number in each cell")
    return math.nan if row.is_missing(name) else row.number(name)


def _is_numeric(name: str, tests: list[ReactionTest]) -> bool:
    """Return whether most of a column is numbers, so that one typo is reported and not ignored."""
    texts = [test.row.text(name) for test in tests if not test.row.is_missing(name)]
    numbers = sum(bool(re.fullmatch(NUMBER, text) or WITH_UNIT.fullmatch(text)) for text in texts)
    return 2 * numbers > len(texts) and not any(re.match(r"\d+[-.]\d+[-.]\d", t) for t in texts)


def _parse_test(rows: list[InputRow], person: str, label: str, by_reaction: bool) -> ReactionTest:
    row, table = rows[0], rows[0].table

    def find_filled(*names: str) -> str:
        name = find_column(table.header, names)
        return name if name and not row.is_missing(name) else ""

    test = ReactionTest(row, person, label)
    review = find_column(table.header, REVIEW)
    for each in (each for each in rows if review and not each.is_missing(review)):
        test.review = test.review or each.text(review)
        if fold_text(each.text(review)) != fold_text(test.review):
            raise each.error(f"{test} is in {test.review} in an earlier row")
    test.start_s, test.end_s = (
        row.seconds(find_filled(name)) if find_filled(name) else None
        for name in ("start_s", "end_s")
    )
    if find_filled("length_s"):
        test.length_s = row.seconds(find_filled("length_s"))
    reactions: ReactionLog | None = None
    if by_reaction:
        reactions = parse_reaction_rows(rows)
    elif find_column(table.header, ["impaired"]):
        if find_filled("impaired"):
            test.impaired = parse_flag(
                row, find_filled("impaired"), synonyms=("impaired", "normal")
            )
    elif find_filled(*SCORE):
        test.score = row.number(find_filled(*SCORE))
        if test.score < 0:
            raise row.error("a PVT score is a count, and cannot be below 0")
    elif find_filled("log"):
        if not is_local_name(log := row.text(find_filled("log"))):
            raise row.error(f"{log[:80]!r} is not a local path; give it from this table's folder")
        reactions = read_reaction_log(table.path.parent / log.replace("\\", "/"))
    if reactions:
        test.score, test.began = reactions.score, reactions.began
        test.length_s = test.length_s or reactions.length_s
        test.start_s = reactions.start_s if test.start_s is None else test.start_s
    return test


def _assign_order(tests: list[ReactionTest]) -> None:
    """Order the tests by the number in each label ("PVT 2"), or else as they first appear."""
    numbers = [re.findall(r"\d+(?:[.,]\d+)?", test.label) for test in tests]
    stems = {re.sub(r"[\d.,\s]", "", test.label) for test in tests}
    if len(stems) == 1 and all(len(found) == 1 for found in numbers):
        for test, (number,) in zip(tests, numbers, strict=True):
            test.order = float(number.replace(",", "."))
        return
    # The person who took the most tests shows their order best.
    by_person: dict[str, list[str]] = {}
    for test in tests:
        by_person.setdefault(test.person, []).append(test.label)
    longest_first = sorted(by_person.values(), key=len, reverse=True)
    labels = list(dict.fromkeys(label for own in longest_first for label in own))
    for test in tests:
        test.order = labels.index(test.label) + 1
