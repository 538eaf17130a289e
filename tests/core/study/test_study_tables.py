"""The tables that a user brings to a study: its attributes, and one ratings log for all drives."""

from datetime import datetime

import openpyxl
import pytest
from support.simulated_studies import make_drive
from support.studies import analysed_drive, closures

from lidwatch.core.exchange.importing import ImportOptions
from lidwatch.core.review import Review
from lidwatch.core.study import AttributeTable, DriveAttributes, Study
from lidwatch.core.study.ratings_log import plan_ratings_import
from lidwatch.core.utils import LidwatchError, finish

DRIVES = [make_drive("mon/a.mp4", "P1"), make_drive("tue/a.mp4", "P1"), make_drive("b.mp4", "P2")]


def write(folder, *lines):
    (path := folder / "table.csv").write_text("\n".join(lines), "utf-8")
    return path


def test_a_drives_value_beats_its_drivers_and_rows_that_fit_nothing_are_named(tmp_path):
    rows = "Driver;File;Shift", "p1;;day", ";tue\\A;night", ";a.mp4;late", "P9;;day"
    applied = DriveAttributes(AttributeTable.read(write(tmp_path, *rows)), DRIVES)
    assert applied.values == {"Shift": ["day", "night", ""]}
    assert ["P9" in applied.notices[0], "a.mp4" in applied.notices[1]] == [True, True]
    assert applied.select({"shift": ["NIGHT"]}) == [DRIVES[1]]
    with pytest.raises(LidwatchError, match="choose from day, night"):
        applied.select({"shift": ["nihgt"]})


def test_attributes_are_stored_as_text_and_merged(tmp_path):
    table = AttributeTable.read(write(tmp_path, "driver_id,route", "007,=A1", "P2,M4"))
    table.save(tmp_path)
    assert AttributeTable.load(tmp_path) == table
    assert ",=A1" not in (tmp_path / "lidwatch-attributes.csv").read_text("utf-8")
    more = AttributeTable.read(write(tmp_path, "driver_id,Route,glasses", "p2,M5,yes"))
    assert list(table.merged(more).rows.values()) == [
        {"route": "=A1"},
        {"route": "M5", "glasses": "yes"},
    ]
    assert "replaces: 1" in DriveAttributes(more, DRIVES).describe_import(table)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (("driver_id,shift", "P1,day", "P1,night"), "row 3: shift of P1 is night here"),
        (("driver_id,shift", ",day"), "row 2: has neither"),
        (("shift", "day"), "a driver_id or a recording column"),
        (("driver_id", "P1"), "holds no attribute"),
    ],
)
def test_a_bad_table_of_attributes_is_refused(tmp_path, rows, cause):
    with pytest.raises(LidwatchError, match=cause):
        AttributeTable.read_to_import(write(tmp_path, *rows))


@pytest.fixture
def study(tmp_path):
    for name, driver_id, day, hour in ("a", "P1", 3, 8), ("b", "P1", 4, 22), ("c", "P2", 3, 8):
        folder = analysed_drive(
            tmp_path / "study" / f"{name}.mp4", closures(frames=100), driver_id=driver_id
        )
        with Review.open(folder) as review:
            review.set_clock(datetime(2025, 3, day, hour))
    return Study(tmp_path / "study")


def plan(study, path, **options):
    return finish(plan_ratings_import(path, finish(study.read_drives()), ImportOptions(**options)))


def ratings(study):
    timelines = (drive.cached.summary.timeline for drive in finish(study.read_drives()))
    return [each.ratings[["end_s", "value"]].tolist() for each in timelines]


def test_one_log_reaches_each_drive_by_name_driver_or_clock(study, tmp_path):
    log = write(
        tmp_path,
        "participant,recording,time,KSS",
        "P1,,2025-03-04 22:00:05,8",
        ",A,2025-03-03 08:00:04,3",
        "p2,,2025-03-03 08:00:06,5",
        "P7,,2025-03-03 08:00:06,5",
    )
    planned = plan(study, log)
    assert planned.warnings == ["Left out, since no drive with a review fits: 'P7'."]
    assert ratings(study) == [[], [], []]
    with Review.open(study.folder / "c.mp4.lidwatch"):
        (failure,) = finish(planned.apply("Kim"))
    assert "c.mp4" in failure
    assert finish(plan(study, log).apply()) == []
    assert ratings(study) == [[(4, 3)], [(5, 8)], [(6, 5)]]
    assert not plan(study, log).parts


def test_a_workbook_may_have_a_sheet_for_each_drive(study, tmp_path):
    book = openpyxl.Workbook()
    for name, value in ("b", 7), ("P2", 4):
        sheet = book.create_sheet(name)
        sheet.append(["time_s", "KSS"])
        sheet.append([5, value])
    book.save(tmp_path / "log.xlsx")
    finish(plan(study, tmp_path / "log.xlsx").apply())
    assert ratings(study) == [[], [(5, 7)], [(5, 4)]]


def test_a_log_that_is_ambiguous_or_does_not_fit_is_refused(study, tmp_path):
    outside = "driver,clock,kss", "P1,22:00:05,7", "P1,12:00:00,7"
    for rows, cause in (
        (("driver,time_s,kss", "P1,5,7"), "row 2: P1 fits 2 drives"),
        (("time_s,kss", "5,7"), "needs a driver_id or a recording column"),
        (("driver,recording,time_s,kss", "P2,a.mp4,5,7"), "the driver of a.mp4 is P1, not P2"),
        (("driver,time_s,kss", "P2,5,12"), r"row 2: KSS 12 .* \(in c.mp4\)"),
        (("driver,time_s,kss", "P8,5,7"), "no drive with a review fits 'P8'"),
        (outside, "row 3: no drive of P1 was under way at 12:00:00"),
    ):
        with pytest.raises(LidwatchError, match=cause):
            plan(study, write(tmp_path, *rows))
    assert [drive.name for drive in plan(study, write(tmp_path, *outside), crop=True).parts] == [
        "b.mp4"
    ]
