import csv
import tempfile
from datetime import datetime

import numpy as np
import openpyxl
import pytest
from support.reviews import review_of

from lidwatch.api import Review
from lidwatch.core.exchange.exporting import workbook
from lidwatch.core.exchange.exporting.formats import FORMATS
from lidwatch.core.exchange.exporting.tables import TABLES
from lidwatch.core.exchange.exporting.workbook import write_workbook
from lidwatch.core.exchange.importing import ImportOptions, plan_import, read_contents
from lidwatch.core.sleepiness.ratings import RatingScale
from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.utils.jobs import finish

STATES = "??" + "." * 98 + "C" * 30 + "." * 120


@pytest.fixture
def review(tmp_path):
    with review_of(tmp_path, STATES) as review:
        yield review


def book_of(review, path):
    finish(write_workbook(review.state, path))
    return openpyxl.load_workbook(path)


def records(sheet):
    header, *rows = sheet.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def test_csv_workbook_and_python_hold_the_same_tables(review, tmp_path):
    review.set_clock(datetime(2025, 12, 31, 23, 59, 58))
    review.add_note(100, 101, "seen")
    review.rate(RatingScale.KSS, 0, 200, 7)
    book = book_of(review, tmp_path / "a.xlsx")
    assert book.sheetnames == [*TABLES, "origin"]
    for name in TABLES:
        finish(FORMATS[name].plan(review.state, tmp_path / "a.csv").job)
        with (tmp_path / "a.csv").open(encoding="utf-8", newline="") as file:
            written = list(csv.DictReader(file))
        columns, cells = Review(review.state).table(name), records(book[name])
        assert list(columns) == list(written[0]) == list(cells[0])
        assert {"timecode", "clock_time"} < set(columns)
        assert book[name].freeze_panes == "A2"
        for title, values in columns.items():
            for value, text, cell in zip(values, written, cells, strict=True):
                text, cell = text[title], cell[title]
                if cell is None:
                    assert text == "" and (value != value or value == "")
                elif isinstance(cell, bool):
                    assert (cell, text) == (value, str(cell).lower())
                elif isinstance(cell, datetime):
                    assert np.datetime64(cell) == value == np.datetime64(text)
                elif isinstance(cell, str):
                    assert cell == text == value
                else:
                    assert cell == float(text) == pytest.approx(value, abs=0.05)
    assert records(book["events"])[0]["clock_time"] == datetime(2026, 1, 1, 0, 0, 1, 333000)
    assert dict(book["origin"].values)["recording.frames"] == len(STATES)


def test_text_stays_text(review, tmp_path):
    texts = ["=1+1", "{=1+1}", "007", "<r>a&b</r>", " två\n行 ", "'=1", "mailto:a"]
    for frame, text in enumerate([*texts, "x" * 40_000]):
        review.add_note(frame, frame, text)
    _, *cells, long = book_of(review, tmp_path / "a.xlsx")["notes"]["H"]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in texts]
    assert long.value.endswith(workbook.TRUNCATION_MARK)


def imported(review, path):
    plan = finish(plan_import(review.state, finish(read_contents(path)), ImportOptions()))
    if not plan.is_empty:
        plan.apply(review)
    return plan


def test_an_untouched_workbook_imports_with_no_change_and_no_warning(review, tmp_path):
    review.rate(RatingScale.KSS, 0, 200, 7)
    for frame, text in enumerate(["cam_x0041_left", "a\x07b"]):
        review.add_note(frame, frame, text)
    finish(write_workbook(review.state, path := tmp_path / "a.xlsx"))
    plan = imported(review, path)
    assert (plan.is_empty, plan.warnings) == (True, [])


def test_importing_a_rejection_twice_does_not_bring_the_event_back(review, tmp_path):
    book = book_of(review, path := tmp_path / "a.xlsx")
    rows = records(sheet := book["events"])
    row = 2 + [each["kind"] for each in rows].index("microsleep")
    sheet.cell(row, 1 + list(rows[0]).index("status"), "rejected")
    book.save(path)
    count = review.state.microsleep_counts.microsleeps
    assert [imported(review, path).is_empty for _ in range(2)] == [False, True]
    assert review.state.microsleep_counts.microsleeps == count - 1


def test_a_long_drive_continues_on_further_sheets(review, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_SHEET_ROWS", 100)
    monkeypatch.setattr(workbook, "BLOCK_ROWS", 30)
    book = book_of(review, tmp_path / "a.xlsx")
    assert book.sheetnames[:4] == ["frames", "frames 2", "frames 3", "events"]
    frames = [row["frame"] for sheet in book.worksheets[:3] for row in records(sheet)]
    assert frames == list(range(len(STATES)))


def test_cancelling_leaves_nothing(review, tmp_path, monkeypatch):
    out = tmp_path / "out"
    out.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(out))
    job = write_workbook(review.state, out / "a.xlsx")
    next(job), next(job), job.close()
    assert list(out.iterdir()) == []


def test_a_folder_that_goes_away_is_explained(review, tmp_path):
    job = write_workbook(review.state, tmp_path / "out" / "a.xlsx")
    next(job)
    (tmp_path / "out").rmdir()
    with pytest.raises(LidwatchError, match=r"a\.xlsx: cannot write: no such"):
        finish(job)


def test_the_history_is_that_of_the_exported_state(review):
    review.add_blink(10, 12)
    review.undo()
    earlier = Review(review.state)
    review.redo()
    history = earlier.table("history")
    assert history["change"].tolist() == ["Add blink", "Undo: Add blink"]
    assert history["end_frame"].tolist() == [12, 12]
    assert np.isnat(history["clock_time"]).all()


def test_windows_cover_the_drive_as_trimmed(review):
    review.trim(30, 209)
    windows = Review(review.state).table("windows")
    names = "start_frame", "end_frame", "start_s", "end_s", "usable_s"
    assert [windows[name].item() for name in names] == pytest.approx([30, 209, 1, 7, 6])
