import math
from datetime import datetime, time

import openpyxl
import pytest

from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.utils.tables import dates, reader, sheets
from lidwatch.core.utils.tables.reader import find_tables, read_table


def rows_of(path):
    table = read_table(path, lambda header: "time_s" in header)
    return [(row.seconds("time_s"), row.number("ear")) for row in table]


def saved(tmp_path, text):
    path = tmp_path / "résumé 眼.csv"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


@pytest.mark.parametrize(
    "text",
    [
        "time_s,ear\n1.234,0.3\n62.5,0.25\n",
        "\ufeffTime_S;EAR\r\n1,234;0,3\r\n62,5;0,25",
        "time_s;ear\n1.234;0.3\n62.5;0.25\n",
        "Drive 7; Åsa, night\n\n time_s \t ear \t\t\n\t\n 1.234\t0.3 \n00:01:02.5\t0.25\n",
        'sep=,\n"time_s","ear"\n"1,234","0,3"\ntime_s,ear\n"62,5","0,25"\n,\n',
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(tmp_path, text):
    assert rows_of(saved(tmp_path, text)) == [(1.234, 0.3), (62.5, 0.25)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("time_s;ear\n0,5;0,3\n1.234;0,3", "row 3: time_s '1.234' could be a decimal or thousands"),
        ("time_s,ear\n\n0,5,0,3", "row 3: has 4 cells"),
        ("time_s,ear\n1,open", "row 2: ear 'open' is not a number"),
        ("time_s,ear\n1,1e999", "row 2: ear '1e999' is too large"),
        ("time_s,ear\n1", "row 2: ear is empty"),
        ("time_s,ear,EAR\n1,2,3", "row 1: 2 columns are named ear"),
        ("", "has no header"),
        pytest.param("x" * 2_000_000, "has a line of over", id="one long line"),
    ],
)
def test_what_is_doubtful_is_refused_with_file_row_and_cause(tmp_path, text, cause):
    with pytest.raises(LidwatchError, match=f"résumé 眼.csv: {cause}"):
        rows_of(saved(tmp_path, text))


@pytest.mark.parametrize(("module", "limit"), [(reader, "MAX_ROWS"), (sheets, "MAX_TEXT_BYTES")])
def test_a_table_beyond_a_limit_is_refused(tmp_path, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(LidwatchError, match="may have"):
        rows_of(saved(tmp_path, "time_s,ear\n1,1\n2,1\n3,1"))


def test_a_workbook_is_searched_sheet_by_sheet(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "eyes.xlsx"
    for name, ear in (("First", 0.3), ("Second", "0,2")):
        sheet = book.create_sheet(name)
        for row in (["A title"], [], ["Time_s", "EAR"], [time(0, 1, 2, 500_000), ear]):
            sheet.append(row)
    book.save(path)
    assert rows_of(path) == [(62.5, 0.3)]
    tables = find_tables(path, sheets.list_row_sources(path), lambda header: "ear" in header)
    assert [row.number("ear") for table in tables for row in table] == [0.3, 0.2]
    path.write_bytes(path.read_bytes()[:900])
    with pytest.raises(LidwatchError, match="damaged"):
        rows_of(path)


def test_a_measurement_may_be_missing(tmp_path):
    (row,) = read_table(saved(tmp_path, "a,b,c\n1,,N/A"), lambda header: "c" in header)
    first, *others = map(row.measurement, "abc")
    assert first == 1 and all(map(math.isnan, others))


def test_clock_times_and_dates_beyond_doubt():
    assert dates.parse_clock_time("2:05 pm") == time(14, 5)
    assert dates.parse_clock_time("2024-03-31 00:05:30,25") == datetime(
        2024, 3, 31, 0, 5, 30, 250_000
    )
    with pytest.raises(ValueError, match="day or the month first"):
        dates.parse_clock_time("01/02/2024 10:00")
