"""Importing labels and edited event tables over possible microsleeps, look-downs and yawns."""

import csv

import pytest
from support.csv_exports import write_events, write_frames
from support.reviews import CURRENT, letters, listed, review_of, steady

from lidwatch.core.events.definitions import Definitions
from lidwatch.core.exchange.exporting.annotation_files import write_elan, write_openlabel
from lidwatch.core.exchange.exporting.workbook import write_workbook
from lidwatch.core.exchange.importing.options import ImportOptions
from lidwatch.core.exchange.importing.plan import plan_import
from lidwatch.core.exchange.importing.reading import read_contents
from lidwatch.core.utils.jobs import finish

POSSIBLE, LOOK_DOWN = "possible_microsleep", "look_down"
STATES = "." * 18 + "pC" + "?" * 7 + "." * 13 + "?" * 10 + "." * 20 + "C" * 20 + "." * 10
FOUND = {"possible": [(20, 26)], "look_downs": [(40, 49)], "yawns": [(65, 95)]}
WRITERS = {"csv": write_frames, "xlsx": write_workbook, "eaf": write_elan, "json": write_openlabel}


def fresh(folder):
    review = review_of(folder, STATES, steady(100, 10), provenance=CURRENT, **FOUND)
    review.set_definitions(Definitions(microsleep_ms=1000))
    return review


@pytest.fixture
def review(tmp_path):
    return fresh(tmp_path / "drive")


def plan_for(review, path, **options):
    return finish(plan_import(review.state, finish(read_contents(path)), ImportOptions(**options)))


def edited_table(review, path, start, **cells):
    """Export the events, and change some cells of the row that begins on a frame."""
    finish(write_events(review.state, path))
    with path.open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    next(row for row in rows if row["start_frame"] == str(start)).update(cells)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


CONFIRM = {"status": "confirmed"}
AS_SLEEP = {"kind": "microsleep", **CONFIRM}
SHORTER = {"start_frame": 21, "start_s": "", "end_s": ""}


@pytest.mark.parametrize(
    ("start", "cells", "expected"),
    [
        (20, CONFIRM, ("microsleep", 18, 26, "confirmed")),
        (20, AS_SLEEP, ("microsleep", 18, 26, "confirmed")),
        (20, {"status": "rejected", "reason": "glare"}, (POSSIBLE, 20, 26, "rejected")),
        (20, SHORTER, (POSSIBLE, 21, 26, "edited")),
        (20, {"kind": LOOK_DOWN, **CONFIRM}, (LOOK_DOWN, 20, 26, "confirmed")),
        (40, CONFIRM, (LOOK_DOWN, 40, 49, "confirmed")),
        (40, AS_SLEEP, ("microsleep", 40, 49, "confirmed")),
        (40, {"kind": POSSIBLE}, (POSSIBLE, 40, 49, "edited")),
        (70, CONFIRM, ("long_blink", 70, 89, "confirmed")),
        (70, AS_SLEEP, ("microsleep", 70, 89, "confirmed")),
    ],
)
def test_an_edited_row_takes_effect_once_and_in_one_step(review, tmp_path, start, cells, expected):
    before, path = listed(review), edited_table(review, tmp_path / "events.csv", start, **cells)
    plan = plan_for(review, path)
    assert plan.warnings == []
    plan.apply(review)
    untouched = [
        row for row in before if row[0] == "yawn" or not expected[1] - 1 <= row[1] <= start
    ]
    assert sorted(listed(review)) == sorted([*untouched, expected])
    assert plan_for(review, path).is_empty
    review.undo()
    assert listed(review) == before


def test_the_preview_gives_both_numbers(review, tmp_path):
    changes = plan_for(review, edited_table(review, tmp_path / "e.csv", 20, **CONFIRM)).changes
    assert {"1 microsleep in place of 0", "0 possible microsleeps in place of 1"} <= set(changes)


def test_an_older_table_does_not_undo_a_confirmation(review, tmp_path):
    finish(write_events(review.state, path := tmp_path / "events.csv"))
    review.confirm([review.state.events[1]])
    plan = plan_for(review, path)
    assert plan.is_empty
    assert "the frames are in a microsleep" in plan.warnings[0]


@pytest.mark.parametrize("suffix", WRITERS)
def test_an_export_comes_back_unchanged_and_pinning_it_silences_nothing(review, tmp_path, suffix):
    finish(WRITERS[suffix](review.state, path := tmp_path / f"labels.{suffix}"))
    assert plan_for(review, path).is_empty
    before = [row[:3] for row in listed(review)]
    plan_for(review, path, pin=True).apply(review)
    assert [row[:3] for row in listed(review)] == before


@pytest.mark.parametrize("verdict", ["confirm", "reject"])
@pytest.mark.parametrize("suffix", WRITERS)
def test_a_verdict_travels_to_another_review_of_the_drive(review, tmp_path, suffix, verdict):
    getattr(review, verdict)([review.state.events[1]])
    finish(WRITERS[suffix](review.state, path := tmp_path / f"labels.{suffix}"))
    assert plan_for(review, path).is_empty
    other = fresh(tmp_path / "copy")
    if not (plan := plan_for(other, path)).is_empty:
        plan.apply(other)
    assert letters(other) == letters(review)
    if suffix == "xlsx":  # The other formats bring back eye states, but no verdicts.
        assert listed(other) == listed(review)
