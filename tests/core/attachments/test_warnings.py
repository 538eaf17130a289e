from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support.attachments import CLOCK, attached, sleepy_review, write_rows

from lidwatch.core.attachments import AttachmentRules, Placement, match_warnings
from lidwatch.core.attachments.alignment import FileClock
from lidwatch.core.review import attaching
from lidwatch.core.utils import LidwatchError

NONE = np.nan


@pytest.fixture
def review(tmp_path):
    with sleepy_review(tmp_path, CLOCK) as review:
        yield review


def score(review):
    return review.state.attachments.score(review.state.events, review.state.trim_range_s)


def test_each_microsleep_is_warned_in_time_late_or_missed(review, tmp_path):
    rows = [(10.8, "drowsy"), (11.5, "drowsy"), (20, "belt"), (33.4, "drowsy"), (55.5, "drowsy")]
    attached(review, write_rows(tmp_path / "dms.csv", "time_s,type", rows))
    assert score(review).outcome.tolist() == ["in_time", "late", "missed"]
    assert_allclose(score(review).warned_after_s, [0.8, 3.4, NONE])
    assert score(review).unexplained.start_s.tolist() == [20, 55.5]

    attaching.set_attachment_rules(review, late_s=3, in_time_s=0.5, warning_types=("Drowsy",))
    assert score(review).outcome.tolist() == ["late"] * 3
    assert not len(score(review).unexplained)
    review.reject([review.state.events[0]])
    assert score(review).outcome.tolist() == ["", "late", "late"]
    assert score(review).unexplained.start_s.tolist() == [10.8, 11.5]


@pytest.mark.parametrize(
    ("warnings", "early_s", "delays"),
    [
        ([(10, 10), (16, 16)], 0, [0, 3]),
        ([(9.9, 9.9), (16.1, 16.1)], 0, [NONE, NONE]),
        ([(9.9, 9.9)], 1, [-0.1, NONE]),
        ([(13.5, 13.5)], 0, [NONE, 0.5]),  # One warning answers one closure,
        ([(11, 13.5)], 0, [1, -2]),  # unless it is still sounding.
    ],
)
def test_the_edges_of_the_tolerance(warnings, early_s, delays):
    closures = np.array([10.0, 13]), np.array([12.0, 14])
    match = match_warnings(*closures, *np.array(warnings, float).T, AttachmentRules(early_s))
    assert_allclose(match.delay_s, delays)


@pytest.mark.parametrize(
    ("header", "rows", "expected"),
    [
        ("time_s", [[11], [5]], [(5, 5, ""), (11, 11, "")]),
        ("start_s,end_s,type", [(11, 13, "a"), (20, "", "")], [(11, 13, "a"), (20, 20, "")]),
        ("Time (ms),Duration (ms),Alert", [(11000, 500, "a")], [(11, 11.5, "a")]),
        ("start,end", [("23:59:41", "23:59:43")], [(11, 13, "")]),
        ("time_s,type,speed", [(11, "a", 80), (25, "b", 90)], [(11, 11, "a"), (25, 25, "b")]),
        ("time_s,warning", [(s, int(10 < s < 14)) for s in range(60)], [(11, 14, "warning")]),
        (
            "time_s,type,state",
            [(11, "a", "on"), (12, "b", "on"), (13, "a", "off"), (15, "b", "off")],
            [(11, 13, "a"), (12, 15, "b")],
        ),
        (
            "recording,time_s,type",
            [("other.mp4", 5, "a"), (r"C:\in\drive.mp4", 11, "b")],
            [(11, 11, "b")],
        ),
        (
            "timestamp,type",
            [(CLOCK + timedelta(seconds=s), "a") for s in (-90_000, 11, 90_000)],
            [(11, 11, "a")],
        ),
        ("timestamp,type", [(CLOCK + timedelta(days=d), "a") for d in (-1, 1)], []),
        ("time_s,type", [], []),
        ("time_s,type,event", [(11, "a", "Raised"), (13, "a", "Cleared")], [(11, 13, "a")]),
        ("time_s,duration_s,type,status", [(11, 2, "a", "Cleared")], [(11, 13, "a")]),
        ("Start;Ende;Typ", ["11,5;13,0;Müde"], [(11.5, 13, "Müde")]),
        (
            "time_s,warning_type",
            [(s, 2 * (10 < s < 14)) for s in range(60)],
            [(11, 14, "2")],
        ),
    ],
)
def test_logs_as_systems_write_them(review, tmp_path, header, rows, expected):
    attached(review, write_rows(tmp_path / "dms.csv", header, rows))
    attachments = review.state.attachments
    found = attachments.warnings
    assert attachments.has_warnings
    assert list(zip(found.start_s, found.end_s, found.type, strict=True)) == expected


def test_an_empty_log_misses_every_microsleep_and_no_log_misses_none(review, tmp_path):
    assert score(review).missed == 0
    (tmp_path / "dms.csv").touch()
    attached(review, tmp_path / "dms.csv", kind="warnings")
    assert score(review).missed == 3
    attaching.detach(review, "dms.csv")
    assert score(review).missed == 0


@pytest.mark.parametrize(
    ("header", "rows", "cause"),
    [
        ("time_s,type", [(500, "a")], "does not overlap the drive"),
        ("start_s,end_s", [(12, 11)], "row 2: the warning ends before it starts"),
        ("time,type", [(11_000, "a"), (30_500, "a")], "could be read two ways"),
        ("time_s,type", [(11, "a"), ("", "b")], "row 3: time_s is empty"),
        ("time,type", [("2024-03-05 00:00", "a")], "have no seconds"),
        (
            "time,type",
            [(f"2024-03-0{day}T22:59:41Z", "a") for day in (3, 4, 5)],
            "in more than one time zone",
        ),
    ],
)
def test_a_bad_log_is_refused(review, tmp_path, header, rows, cause):
    with pytest.raises(LidwatchError, match=cause):
        attached(review, write_rows(tmp_path / "dms.csv", header, rows))
    assert not review.state.attachments.items


def test_a_sampled_state_warns_only_while_it_is_not_neutral(review, tmp_path):
    def log(neutral):
        rows = [(s, "Drowsy" if 10 < s < 14 else neutral) for s in range(60)]
        return write_rows(tmp_path / "dms.csv", "time_s,dms_state", rows)

    assert attached(review, log("Attentive"), kind="warnings").warnings == ((11, 14, "Drowsy"),)
    with pytest.raises(LidwatchError, match=r"no value of dms_state \(Drowsy, Pigg\) says"):
        attached(review, log("Pigg"), kind="warnings")


def test_a_video_s_tag_may_be_utc_or_local_so_a_zoned_log_that_fits_both_is_refused():
    placement = Placement(60, datetime(2024, 3, 4, 12), clock_from_file=True)
    clock = FileClock(datetime(2024, 3, 4, 11), timedelta(hours=1))
    readings = placement.list_readings(Path("log"), clock, 0)
    assert placement.choose(Path("log"), readings, (0, 4000)).offset_s == -3600
    assert placement.choose(Path("log"), readings, (7000, 8000)).offset_s == -7200
    with pytest.raises(LidwatchError, match=r"two ways.*--utc-offset 1 or 0"):
        placement.choose(Path("log"), readings, (0, 8000))


def test_a_flag_in_a_long_sampled_log_gives_one_warning_for_each_spell(review, tmp_path):
    rows = ((n / 500, 80, int(5250 <= n < 6000 or n == 25_500)) for n in range(30_000))
    log = write_rows(tmp_path / "can.csv", "time_s,speed,dms_warning", rows)
    assert attached(review, log, kind="warnings").warnings == (
        (10.5, 12, "dms_warning"),
        (51, 51.002, "dms_warning"),
    )
