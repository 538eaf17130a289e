"""Ratings and notes as edits, in the history and in exports."""

import csv
import json

import numpy as np
import pytest
from support.csv_exports import write_events, write_windows
from support.reviews import letters, rerun, review_of, steady

from lidwatch.core.events.definitions import Definitions
from lidwatch.core.events.runs import LabelSource
from lidwatch.core.eyes.states import EyeState
from lidwatch.core.review.corrections import Edit, LabelInterval, Note
from lidwatch.core.review.rating_sheet import (
    build_rating_sheet,
    mean_absolute_error,
    rating_period_at,
)
from lidwatch.core.review.review import Review
from lidwatch.core.sleepiness.ratings import (
    RatingRecord,
    RatingScale,
    period_before,
    split_into_rating_periods,
)
from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.video.times import FrameTimes

AWAKE, ASLEEP = "." * 3000, ("." * 70 + "C" * 30) * 30


@pytest.fixture
def drive(tmp_path):
    """Five minutes each awake, falling asleep and unseen, at 10 frames a second."""
    with review_of(tmp_path, AWAKE + ASLEEP + "?" * 3000, steady(9000, 10)) as review:
        yield review


def exported(write, review, path):
    list(write(review.state, path))
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return rows, json.loads(path.with_name(f"{path.name}.origin.json").read_text("utf-8"))


@pytest.mark.parametrize(
    ("times", "expected"),
    [
        (steady(1), [(0, 0)]),
        (steady(6200, 10), [(0, 2999), (3000, 6199)]),
        (steady(6400, 10), [(0, 2999), (3000, 5999), (6000, 6399)]),
        (FrameTimes(np.array([0.0, 1, 2, 1000, 1001])), [(0, 2), (3, 4)]),
    ],
)
def test_rating_periods_cover_every_frame_once(times, expected):
    assert split_into_rating_periods(times) == expected


def test_a_kss_looks_back_ten_minutes_or_to_the_one_before(drive):
    drive.rate(RatingScale.KSS, *period_before(RatingScale.KSS, 8999, drive.state.times), 9)
    assert [(r.start_s, r.end_s) for r in drive.state.ratings] == [(300, 900)]
    drive.rate(RatingScale.KSS, *period_before(RatingScale.KSS, 3999, drive.state.times), 4)
    assert [(r.start_s, r.end_s, r.value) for r in drive.state.ratings] == [
        (0, 400, 4),
        (400, 900, 9),
    ]
    drive.undo()
    assert drive.state.ratings[0].start_s == 300


def test_each_rating_stands_beside_the_estimate_of_its_own_time(drive):
    for frame, value in (10, 1), (4000, 4), (7000, 2):
        drive.rate(RatingScale.ORS, *rating_period_at(drive.state, frame), value)
    lines = build_rating_sheet(drive.state)
    assert [line.estimate for line in lines] == pytest.approx([0, 4, np.nan], nan_ok=True)
    assert mean_absolute_error(lines) == 0.5


@pytest.mark.parametrize(("scale", "value"), [("ORS", 5), ("ORS", 1.5), ("KSS", 0), ("KSS", 11)])
def test_a_value_off_the_scale_is_refused(drive, scale, value):
    with pytest.raises(LidwatchError, match=f"{scale} is a whole number from"):
        drive.rate(scale, 0, 10, value)
    assert drive.history() == []


def test_one_edit_carries_states_ratings_and_notes(drive):
    edit = Edit(
        "Import",
        labels=(LabelInterval(2, 3, LabelSource.SET + EyeState.CLOSED),),
        ratings=(RatingRecord(RatingScale.ORS, 0, 2999, 0),),
        notes=(Note(5, 6, "glare", "Åsa", 1),),
    )
    assert drive.apply(lambda _: edit) == drive.last_edit == (0, 2999)
    drive.close()
    with rerun(Review.open(drive.folder), "." * 9000) as review:
        assert (letters(review)[:5], review.state.notes) == ("..CC.", edit.notes)
        assert [rating.value for rating in review.state.ratings] == [0]
        review.undo()
        assert (letters(review)[:5], review.state.ratings, review.state.notes) == (".....", (), ())


def test_the_history_says_who_did_what_and_where(drive):
    drive.reviewer = "Åsa"
    drive.reject([next(iter(drive.state.events))], "glare")
    drive.undo()
    drive.reviewer = "Bo"
    drive.add_note(1, 2, "sun")
    drive.set_definitions(Definitions(microsleep_ms=800))
    assert [step[1:] for step in drive.history_steps] == [
        ("Åsa", "Reject microsleep: glare", (3070, 3099)),
        ("Åsa", "Undo: Reject microsleep: glare", (3070, 3099)),
        ("Bo", "Add note: sun", (1, 2)),
        ("Bo", "Define a microsleep as over 800 ms fully closed", None),
    ]
    with Review.open(drive.folder, read_only=True) as again:
        assert (again.history_steps, again.last_edit) == (drive.history_steps, (1, 2))


def test_notes_go_out_with_the_events_and_ratings_with_the_windows(drive, tmp_path):
    drive.add_note(3070, 3070, "=1+1")
    drive.add_note(3099, 3170, '<b>"é",\nmore')
    drive.add_note(0, 5, "on no event")
    drive.rate(RatingScale.ORS, 0, 2999, 0)
    drive.rate(RatingScale.KSS, 3000, 8999, 10)
    rows, provenance = exported(write_events, drive, tmp_path / "events.csv")
    assert [row["note"] for row in rows[:3]] == ['\'=1+1\n<b>"é",\nmore', '<b>"é",\nmore', ""]
    assert [note["text"] for note in provenance["notes"][:2]] == ["on no event", "=1+1"]
    rows, provenance = exported(write_windows, drive, tmp_path / "windows.csv")
    assert [(row["ors_rated"], row["kss"]) for row in rows] == [("0", "")] * 2 + [("", "10")] * 3
    assert provenance["ratings"][0] == {"scale": "ORS", "start_s": 0, "end_s": 300, "value": 0}


def test_rating_a_range_rates_exactly_that_range(drive):
    def rated():
        return [(each.first, each.last, each.value) for each in drive.state.ratings]

    drive.rate("ORS", 0, 2999, 1)
    drive.rate("ORS", 1000, 1199, 3)
    assert rated() == [(0, 999, 1), (1000, 1199, 3), (1200, 2999, 1)]
    drive.rate("ORS", 1100, 3499, 2)
    assert rated() == [(0, 999, 1), (1000, 1099, 3), (1100, 3499, 2)]
    assert rating_period_at(drive.state, 4000) == (3500, 5999)
    drive.undo()
    drive.undo()
    assert rated() == [(0, 2999, 1)]
