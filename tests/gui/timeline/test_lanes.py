from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest

from lidwatch.core.eyes.kinds import DETECTED_KINDS
from lidwatch.core.eyes.states import Detection, EyeState
from lidwatch.core.signals.imaging.pixel_columns import PixelColumns
from lidwatch.core.signals.specs import PLOTTED_SIGNALS
from lidwatch.gui.timeline import lane_set
from lidwatch.gui.timeline.bands import render_model_band, render_overview_band
from lidwatch.gui.timeline.lane_table import LANE_TOGGLES, LaneToggle
from lidwatch.gui.widgets.preferences import write_preference
from lidwatch.gui.widgets.theme import CORRECTED, SECOND_ACCENT


def lanes(analyst):
    return {lane.key: lane for lane in analyst.timeline.plots.lanes}


def texts_at(analyst, time_s, lane=None):
    # Qt sends no event if the pointer is still there from an earlier test.
    for each in time_s + 1, time_s:
        QTest.mouseMove(analyst.timeline, analyst.on_timeline(each, lane))
    return analyst.timeline.describe_pointer()


def count_of(colour, image):
    pixels = np.frombuffer(image.constBits(), np.uint32)
    return int((pixels == colour.rgb()).sum())


def test_lanes_are_switched_by_key_and_tell_their_values(reviewing, analysed_video):
    reviewing.press("Ctrl+1", "Ctrl+2", "Ctrl+3", "Ctrl+4", "lane_gaze", "lane_mouth")
    reviewing.press("lane_gestures", "lane_perclos", "lane_ors")
    reviewing.qtbot.wait(20)
    reviewing.timeline.grab()
    assert texts_at(reviewing, 3.985) == {
        "ruler": "00:00:03.967 · frame 119",
        "ear": "0.060",
        "eyes": "right 0.060  left 0.060",
        "state": "closed · microsleep, 1.00 s, unreviewed",
        "model": "closed, 90% confidence",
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
    columns = PixelColumns.across(review.state.times, 0, 10, 100)
    before = render_model_band(review.state, columns)
    reviewing.go_to(100)
    reviewing.press("X")
    reviewing.press("zoom_all")
    assert review.state.states[100] == EyeState.OPEN
    assert (render_model_band(review.state, columns) == before).all()
    texts = texts_at(reviewing, 3.5)
    assert texts["state"].startswith("open, by the reviewer")
    assert texts["model"].startswith("closed")
    reviewed = (render_overview_band(review.state, columns)[0] == SECOND_ACCENT.getRgb()).all(
        axis=1
    )
    assert reviewed[30:40].all()
    assert reviewed.sum() <= 12


def test_ratings_and_notes_are_drawn_and_read_under_the_pointer(reviewing):
    review, timeline = reviewing.review, reviewing.timeline
    for add, colour in (
        (lambda: review.add_note(60, 70, "<b>sun</b>\nlow"), CORRECTED),
        (lambda: review.rate("ORS", 0, 299, 3), CORRECTED),
        (lambda: review.rate("KSS", 0, 299, 7), SECOND_ACCENT),
    ):
        before = count_of(colour, timeline.grab().toImage())
        add()
        reviewing.session.changed.emit()
        assert count_of(colour, timeline.grab().toImage()) > before
    texts = texts_at(reviewing, 2.1)
    assert texts["ruler"].endswith("<b>sun</b> low")
    assert texts["ors"].endswith("rated KSS 7 · rated ORS 3")


def test_zooming_to_an_event_panning_and_single_frames(reviewing):
    viewport = reviewing.viewport
    reviewing.go_to(100)
    reviewing.press("zoom_here")
    assert (viewport.start_s, viewport.end_s) == pytest.approx((2, 5))
    reviewing.press("PgDown", "PgDown", "PgUp")
    assert viewport.start_s == pytest.approx(4.4)
    reviewing.press(*"+++++")
    assert viewport.span_s == pytest.approx(12 / 30)


def test_a_lane_that_is_switched_on_comes_into_view(reviewing):
    reviewing.press("Ctrl+1", "Ctrl+4", "lane_gaze", "lane_mouth", "Ctrl+2", "Ctrl+3")
    reviewing.qtbot.wait(20)
    seen = reviewing.timeline.visibleRegion().boundingRect()
    assert seen.height() < reviewing.timeline.height()
    assert seen.contains(reviewing.timeline.plots.rect_of(lanes(reviewing)["duration"]).toRect())


def test_redrawing_only_what_an_edit_changed_gives_the_same_image(reviewing):
    plots = reviewing.timeline.plots
    before = plots.pixmap().toImage()
    reviewing.go_to(100)
    reviewing.press("X")
    patched = plots.pixmap().toImage()
    plots.invalidate(scales=True)
    assert before != patched == plots.pixmap().toImage()


def show_lane(analyst, key):
    if key not in lanes(analyst):
        analyst.window.commands[f"lane_{key}"].trigger()
    analyst.qtbot.wait(20)
    return lanes(analyst)[key]


@pytest.mark.parametrize("signal", PLOTTED_SIGNALS, ids=lambda signal: signal.name)
def test_every_plotted_signal_has_a_lane_of_its_values(reviewing, signal):
    review = reviewing.review
    ramps = {
        spec.name: np.linspace(0.1, 0.4, 300 * max(len(spec.parts), 1), dtype=np.float32).reshape(
            300, *spec.shape
        )
        for spec in PLOTTED_SIGNALS
        if spec.name in review.state.signals.columns
    }
    review.show_results(review.state.signals.with_columns(**ramps), review.state.model)
    reviewing.session.changed.emit()
    lane = show_lane(reviewing, signal.lane.key)
    reviewing.timeline.grab()
    values = review.state.signals[signal.name].reshape(300, -1)
    assert np.ptp(values) > 0.2
    assert np.array([curve.getData()[1] for curve in lane.curves]) == pytest.approx(values.T)
    text = texts_at(reviewing, 5.015, lane)[lane.key]
    assert signal.lane.value_format.format(values[150, 0]) in text


@pytest.mark.parametrize("kind", DETECTED_KINDS)
def test_every_detected_kind_is_drawn_in_its_lane_and_its_colour(reviewing, kind):
    review, plots = reviewing.review, reviewing.timeline.plots
    lane = show_lane(reviewing, kind.spec.lane.key) if kind.spec.lane else lanes(reviewing)["state"]

    def count_pixels():
        image = plots.pixmap().toImage().copy(plots.rect_of(lane).toRect())
        return count_of(QColor(kind.spec.colour), image)

    assert count_pixels() == 0
    model = replace(review.state.model, detections={kind: [Detection(150, 179)]})
    review.show_results(review.state.signals, model)
    reviewing.session.changed.emit()
    assert count_pixels() >= plots.x_of(6) - plots.x_of(5)
    state = "" if kind.spec.lane else "open · "
    assert texts_at(reviewing, 5.5, lane)[lane.key] == f"{state}{kind.label}, 1.00 s, unreviewed"


def test_a_new_default_lane_appears_despite_older_preferences(analyst, analysed_video, monkeypatch):
    write_preference("timeline/lanes", ["head", "ors"])
    toggles = [lane for lane in LANE_TOGGLES if lane.key != "mouth"]
    monkeypatch.setattr(lane_set, "LANE_TOGGLES", [*toggles, LaneToggle("mouth", "mouth", True)])
    optional = {"head", "ors", "mouth", "perclos", "gestures"}
    analyst.open(analysed_video)
    assert optional & set(lanes(analyst)) == {"head", "ors", "mouth"}
    analyst.press("lane_mouth")
    analyst.open(analysed_video)
    assert optional & set(lanes(analyst)) == {"head", "ors"}
