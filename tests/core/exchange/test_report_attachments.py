"""Attached signals and warnings, and second opinions, in the table of events and the report."""

import csv
import re
from dataclasses import replace

import pytest
from support.attachments import CLOCK, attached, sleepy_review, write_rows
from support.reviews import review_of, steady

from lidwatch.core.exchange.exporting.formats import FORMATS
from lidwatch.core.exchange.masking import is_driving_signal, open_masked
from lidwatch.core.exchange.report.drive_report import build_drive_report
from lidwatch.core.exchange.report.rendering import render_markdown
from lidwatch.core.review import Review, list_rating_periods, prepare_blind_review
from lidwatch.core.utils.jobs import finish


@pytest.fixture
def review(tmp_path):
    with sleepy_review(tmp_path) as review:
        rows = [(second, 72, second / 100) for second in range(61)]
        signals = write_rows(tmp_path / "can.csv", "time_s,speed_kmh,timecode", rows)
        attached(review, signals, kind="signals", offset_s=0.0)
        warnings = write_rows(
            tmp_path / "dms.csv", "time_s,type", ["11,drowsy", "20,lane", "32.5,drowsy"]
        )
        attached(review, warnings, kind="warnings", offset_s=0.0)
        yield review


def read_table(state, name, folder):
    finish(FORMATS[name].plan(state, path := folder / f"{name}.csv").job)
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def read_report(state):
    return render_markdown(finish(build_drive_report(state)))


def test_events_have_the_signals_the_distance_and_the_warnings_delay(review, tmp_path):
    rows = read_table(review.state, "events", tmp_path)

    def numbers(name):
        return [row[name] and float(row[name]) for row in rows]

    assert numbers("speed_kmh") == [72] * 3 and numbers("distance_closed_m") == [40, 30, 60]
    assert numbers("warned_after_s") == [1, 2.5, ""]
    assert [row["warning"] for row in rows] == ["in_time", "late", "missed"]
    assert rows[0]["timecode"] == "00:00:10.000" and numbers("signal_timecode")[0] == 0.1


def test_the_report_says_what_the_vehicle_and_its_system_did(review):
    text = read_report(review.state)
    assert "covered 130 m with the driver's eyes closed, and 60 m at most" in text
    assert "answered 1 in time and 1 late, and missed 1. It gave 1 warning with no" in text
    assert "Vehicle: 72 km/h, and 40 m with the eyes closed" in text
    assert "Warning: late, 2.50 s after the start" in text and "Warning: missed" in text
    assert "| 00:00:20 | lane | Unreviewed |" in text


@pytest.mark.parametrize("name", ["frames", "events", "windows", "notes", "history"])
def test_each_table_says_whether_its_clock_is_confirmed(tmp_path, name):
    with sleepy_review(tmp_path, CLOCK) as review:
        review.add_note(0, 5, "depot")
        states = review.state, replace(review.state, clock_confirmed=False)
        statuses = [read_table(state, name, tmp_path)[-1]["clock_status"] for state in states]
    assert statuses == ["confirmed", "unconfirmed"]


def test_only_signals_named_like_driving_are_fit_to_pass_on():
    positions = "lat", "GPS_Lon", "gpsLat", "GPSLatitude", "Longitud (°)", "utm_e", "posnorthing"
    unknown = "Breitengrad", "Position Y", "employee no", "lane_id", "odometer"
    driving = "lat_acc", "accelLong", "longitudinal_g", "GPS speed", "SteeringAngle", "lane_pos"
    assert tuple(filter(is_driving_signal, (*positions, *unknown, *driving))) == driving


def test_the_report_states_the_raters_agreement_and_masks_their_names(tmp_path):
    with review_of(tmp_path, "." * 1800, steady(1800, 10)) as review:
        review.set_rating_interval(60)
        for rater, levels in ("Marchetti", (0, 2, 4)), ("Wojciech", (0, 2, 3)):
            with Review.open(prepare_blind_review(review.state, rater=rater)) as blind:
                for period, level in zip(list_rating_periods(blind.state), levels, strict=True):
                    blind.rate("ORS", *period, level)
        plain, masked = read_report(review.state), read_report(open_masked(review.state, []))
    assert "Weighted kappa 0.92" in plain and "Weighted kappa 0.92" in masked
    assert "Kappa with Wojciech" in plain and not re.search("Marchetti|Wojciech", masked)
