"""Possible microsleeps in a study's metrics, queue, summary table and clips."""

import csv

import pytest
from click.testing import CliRunner
from support.reviews import CURRENT
from support.studies import analysed_drive, closures

from lidwatch.cli.main import main
from lidwatch.core.review.queue.items import ITEM_KINDS
from lidwatch.core.study.drive_list import DriveFilter, DriveListOptions, StudyTotals
from lidwatch.core.study.queue import StudyQueue
from lidwatch.core.study.study import Study
from lidwatch.core.utils.jobs import finish


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, awake = tmp_path_factory.mktemp("study"), closures(frames=60)
    states = closures((10, 8), frames=30) + "?" * 10 + "." * 20
    found = {"possible": [(30, 39, 0.5)], "look_downs": [(45, 55, 0.9)]}
    analysed_drive(folder / "both.mp4", states, provenance=CURRENT, **found)
    analysed_drive(folder / "calm.mp4", awake + ".", provenance=CURRENT)
    analysed_drive(folder / "lost.mp4", "?" * 20, possible=[(0, 19, 0.7)], provenance=CURRENT)
    analysed_drive(folder / "older.mp4", closures((10, 6), frames=62))
    return folder


def lidwatch(*arguments):
    return CliRunner().invoke(main, [str(each) for each in arguments], catch_exceptions=False)


def test_the_summary_counts_them_and_makes_up_no_zero(folder, tmp_path):
    lidwatch("export", folder, "--summary", tmp_path / "summary.csv")
    with (tmp_path / "summary.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert list(rows[0])[18:20] == ["notices", "possible_microsleeps"]
    counts = [(row["microsleeps"], row["possible_microsleeps"]) for row in rows]
    assert counts == [("1", "1"), ("0", "0"), ("", "1"), ("1", "")]


def test_totals_filter_and_queue(folder):
    drives = finish(Study(folder).read_drives())
    totals = StudyTotals.from_drives(drives)
    assert (totals.microsleeps, totals.possible_microsleeps) == (2, 2)
    listed = DriveListOptions(show=DriveFilter.POSSIBLY_SLEEPY).filter_and_sort(drives)
    assert [drive.name for drive in listed] == ["both.mp4", "lost.mp4"]
    kinds = [ITEM_KINDS[code] for code in StudyQueue(drives).items.kind]
    assert kinds == ["microsleep"] * 2 + ["possible_microsleep"] * 2


@pytest.mark.parametrize(("name", "clips", "left_out"), [("both.mp4", 1, 1), ("", 2, 2)])
def test_clips_leave_them_out_and_say_so_unless_asked_for(folder, tmp_path, name, clips, left_out):
    result = lidwatch("export", folder / name, "--clips", tmp_path / "default")
    assert len(list((tmp_path / "default").glob("*.mp4"))) == clips
    assert f"{left_out} possible microsleep" in result.stderr
    options = "--kind", "possible_microsleep"
    result = lidwatch("export", folder / name, "--clips", tmp_path / "asked", *options)
    assert len(list((tmp_path / "asked").glob("*_possible_microsleep.mp4"))) == left_out
    assert "left out" not in result.stderr
