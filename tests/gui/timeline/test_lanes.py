import numpy as np
import pytest
from PySide6.QtTest import QTest
from support.reviews import findings_of, steady

from lidwatch.core.eyes.states import EyeState
from lidwatch.core.signals.imaging.pixel_columns import Envelope, PixelColumns
from lidwatch.core.sleepiness.blink_features import BlinkTrend
from lidwatch.gui.timeline.bands import render_model_band, render_overview_band
from lidwatch.gui.widgets.theme import CORRECTED, GESTURE


def lanes(analyst):
    return {lane.key: lane for lane in analyst.timeline.plots.lanes}


def words_at(analyst, time_s):
    QTest.mouseMove(analyst.timeline, analyst.on_timeline(time_s))
    return analyst.timeline.describe_pointer()


def count_of(colour, image):
    pixels = np.frombuffer(image.constBits(), np.uint32)
    return int((pixels == colour.rgb()).sum())


def test_lanes_are_switched_by_key_and_tell_their_values(reviewing, analysed_video):
    reviewing.press("Ctrl+1", "Ctrl+2", "Ctrl+3", "Ctrl+4", "Ctrl+5", "Ctrl+6")
    reviewing.press("Ctrl+7", "Ctrl+8", "Ctrl+9")
    reviewing.qtbot.wait(20)
    reviewing.timeline.grab()
    assert words_at(reviewing, 3.985) == {
        "ruler": "00:00:03.967 · frame 119",
        "ear": "0.060",
        "eyes": "right 0.060  left 0.060",
        "state": "closed · microsleep, 1.00 s, unreviewed",
        "model": "closed, 90% sure",
        "head": "pitch 0°  yaw 0°  roll 0°",
        "gaze": "right \N{EN DASH}  up \N{EN DASH}",
        "mouth": "\N{EN DASH}",
        "rate": "30 a minute",
        "duration": "mean 600 ms",
    }
    shown = list(lanes(reviewing))
    reviewing.open(analysed_video)
    assert list(lanes(reviewing)) == shown


def test_the_model_is_shown_apart_and_the_overview_shows_what_is_reviewed(reviewing):
    review = reviewing.review
    columns = PixelColumns.across(review.times, 0, 10, 100)
    before = render_model_band(review, columns)
    reviewing.go_to(100)
    reviewing.press("X")
    reviewing.press("F")
    assert review.states[100] == EyeState.OPEN
    assert (render_model_band(review, columns) == before).all()
    words = words_at(reviewing, 3.5)
    assert words["state"].startswith("open, by the reviewer")
    assert words["model"].startswith("closed")
    reviewed = (render_overview_band(review, columns)[0] == GESTURE.getRgb()).all(axis=1)
    assert reviewed[30:40].all()
    assert reviewed.sum() <= 12


def test_ratings_and_notes_are_drawn_and_read_under_the_pointer(reviewing):
    review, timeline = reviewing.review, reviewing.timeline
    for add, colour in (
        (lambda: review.add_note(60, 70, "<b>sun</b>\nlow"), CORRECTED),
        (lambda: review.rate("ORS", 0, 299, 3), CORRECTED),
        (lambda: review.rate("KSS", 0, 299, 7), GESTURE),
    ):
        before = count_of(colour, timeline.grab().toImage())
        add()
        reviewing.session.changed.emit()
        assert count_of(colour, timeline.grab().toImage()) > before
    words = words_at(reviewing, 2.1)
    assert words["ruler"].endswith("<b>sun</b> low")
    assert words["ors"].endswith("rated KSS 7 · rated ORS 3")


def test_zooming_to_an_event_panning_and_single_frames(reviewing):
    viewport = reviewing.viewport
    reviewing.go_to(100)
    reviewing.press("Shift+F")
    assert (viewport.start_s, viewport.end_s) == pytest.approx((2, 5))
    reviewing.press("PgDown", "PgDown", "PgUp")
    assert viewport.start_s == pytest.approx(4.4)
    reviewing.press(*"+++++")
    assert viewport.span_s == pytest.approx(12 / 30)


def test_blocks_lose_no_dip_in_eight_hours():
    times, chance = steady(1_728_000, fps=60), np.random.default_rng(0)
    for start_s, end_s in ((0, times.duration), (1000.3, 3000.7)):
        columns = PixelColumns.across(times, start_s, end_s, 1000)
        for frame in (columns.first[0], columns.stop - 1, *chance.choice(columns.first, 3)):
            ear = np.full(len(times), 0.3, np.float32)
            ear[frame] = 0.05
            (column,) = np.flatnonzero(Envelope(ear).across(columns)[:, 0] < 0.1)
            assert abs(column - np.searchsorted(columns.edges, times.starts[frame])) <= 2


def test_the_blink_rate_is_per_usable_minute_and_leaves_out_yawns():
    findings = findings_of(("." * 27 + "CCC") * 10 + "?" * 300, yawns=[(0, 20)])
    trend, window = BlinkTrend(findings.events), (np.array([0.0, 12]), np.array([20.0, 20]))
    assert trend.per_minute(*window, np.array([0.5, 0])) == pytest.approx([60, np.nan], nan_ok=True)
    assert trend.mean_ms(*window) == pytest.approx([100, np.nan], nan_ok=True)


def test_a_lane_that_is_switched_on_comes_into_view(reviewing):
    reviewing.press("Ctrl+1", "Ctrl+4", "Ctrl+5", "Ctrl+6", "Ctrl+2", "Ctrl+3")
    reviewing.qtbot.wait(20)
    seen = reviewing.timeline.visibleRegion().boundingRect()
    assert seen.height() < reviewing.timeline.height()
    assert seen.contains(reviewing.timeline.plots.rect_of(lanes(reviewing)["duration"]).toRect())


def test_redrawing_only_what_an_edit_changed_gives_the_same_picture(reviewing):
    plots = reviewing.timeline.plots
    before = plots.pixmap().toImage()
    reviewing.go_to(100)
    reviewing.press("X")
    patched = plots.pixmap().toImage()
    plots.forget(scales=True)
    assert before != patched == plots.pixmap().toImage()
