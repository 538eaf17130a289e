from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QMouseEvent
from PySide6.QtWidgets import QApplication
from support.cohorts import simulate_drive
from support.screenshots import to_logical_image

from lidwatch.core.eyes.kinds import DETECTED_KINDS
from lidwatch.core.eyes.states import Detection, EyeState
from lidwatch.core.review.review import Review
from lidwatch.core.signals.footage import UNSEEN_COLOURS, ChangeKind, FootageChange, Unseen
from lidwatch.core.signals.imaging.pixel_columns import PixelColumns
from lidwatch.core.signals.specs import PLOTTED_SIGNALS
from lidwatch.core.video.recording import Seam
from lidwatch.gui.timeline import CurveLane, Mark, MarkerLane
from lidwatch.gui.timeline.bands import render_model_band, render_overview_band
from lidwatch.gui.timeline.metric_lanes import OrsLane, PerclosLane
from lidwatch.gui.widgets.theme import ACCENT, CORRECTED, SECOND_ACCENT


def lanes(analyst, view=None):
    return {lane.key: lane for lane in (view or analyst.timeline).plots.lanes}


def texts_at(analyst, time_s, lane=None, view=None):
    view = view or analyst.timeline
    view.plots.pixmap()
    at, none = QPointF(analyst.on_timeline(time_s, lane, view)), Qt.MouseButton.NoButton
    keys = Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(view, QMouseEvent(QEvent.Type.MouseMove, at, at, none, none, keys))
    return view.describe_pointer()


def count_of(colour, image):
    pixels = np.frombuffer(image.constBits(), np.uint32)
    return int((pixels == colour.rgb()).sum())


def test_lanes_are_switched_and_remembered_and_tell_their_values(reviewing, analysed_video):
    reviewing.press("lane_eyes", "lane_head", "lane_gaze", "lane_mouth", "lane_gestures")
    reviewing.press("drive_lane_rate", "drive_lane_duration")
    reviewing.qtbot.wait(20)
    whole = texts_at(reviewing, 6, view=reviewing.overview)
    assert (whole["rate"], whole["duration"]) == ("20 a minute", "mean 600 ms")
    assert texts_at(reviewing, 3.985) == {
        "ruler": "0:03.967 · frame 119",
        "ear": "0.060",
        "eyes": "right 0.060  left 0.060",
        "state": "closed · microsleep, 1.00 s, unreviewed",
        "model": "closed, 90% confidence",
        "head": "pitch 0°  yaw 0°  roll 0°",
        "gaze": "right \N{EN DASH}  up \N{EN DASH}",
        "mouth": "\N{EN DASH}",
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
    review, timeline = reviewing.review, reviewing.overview
    for add, colour in (
        (lambda: review.add_note(60, 70, "<b>sun</b>\nlow"), CORRECTED),
        (lambda: review.rate("ORS", 0, 299, 3), CORRECTED),
        (lambda: review.rate("KSS", 0, 299, 7), SECOND_ACCENT),
    ):
        before = count_of(colour, timeline.plots.pixmap().toImage())
        add()
        reviewing.session.changed.emit()
        reviewing.settle()
        assert count_of(colour, timeline.plots.pixmap().toImage()) > before
    texts = texts_at(reviewing, 2.1, view=timeline)
    assert texts["ruler"].endswith("<b>sun</b> low")
    assert texts["ors"].endswith("rated KSS 7 · rated ORS 3")


@pytest.mark.parametrize("height", [600, 768, 1000])
def test_no_rating_is_written_over_the_name_of_a_band(reviewing, monkeypatch, height):
    monkeypatch.setattr(OrsLane, "_compute", lambda _lane, _review, frames: np.ones(len(frames)))
    reviewing.window.resize(1366, height)
    reviewing.press("reset_layout")
    lane = lanes(reviewing, reviewing.overview)["ors"]
    reviewing.overview.redraw()
    reviewing.overview.plots.pixmap()
    band_names = len(lane.labels)
    for value in range(1, 10):
        for first in range(0, 300, 60):
            reviewing.review.rate("KSS", first, first + 59, value)
        reviewing.overview.redraw()
        reviewing.overview.plots.pixmap()
        assert len(lane.labels) > band_names
        assert not any(a.intersects(b) for a, b in combinations(lane.labels, 2))


def test_the_whole_drive_is_drawn_again_after_a_resize(reviewing):
    overview = reviewing.overview
    overview.grab()
    width = overview.width()
    reviewing.window.resize(1700, 700)
    reviewing.press("reset_layout")
    reviewing.wait(lambda: overview.width() > width)
    reviewing.wait(lambda: not overview.plots.outdated)


def test_zooming_to_an_event_and_to_single_frames(reviewing):
    viewport = reviewing.viewport
    reviewing.go_to(100)
    reviewing.press("zoom_here")
    assert (viewport.start_s, viewport.end_s) == pytest.approx((2, 5))
    reviewing.press(*"+++++")
    assert viewport.span_s == pytest.approx(12 / 30)


def test_a_lane_that_is_switched_on_comes_into_view(reviewing):
    reviewing.press("lane_eyes", "lane_head", "lane_gaze", "lane_mouth")
    reviewing.qtbot.wait(20)
    seen = reviewing.timeline.visibleRegion().boundingRect()
    assert seen.height() < reviewing.timeline.height()
    assert seen.contains(reviewing.timeline.plots.rect_of(lanes(reviewing)["mouth"]).toRect())


def test_redrawing_only_what_an_edit_changed_gives_the_same_image(reviewing):
    plots = reviewing.timeline.plots
    before = plots.pixmap().toImage()
    reviewing.go_to(100)
    reviewing.press("X")
    patched = plots.pixmap().toImage()
    plots.invalidate(scales=True)
    assert before != patched == plots.pixmap().toImage()


def test_among_many_events_the_states_are_drawn_first_and_the_rest_follows(reviewing, monkeypatch):
    monkeypatch.setattr("lidwatch.gui.timeline.view.MANY_EVENTS", 0)
    plots = reviewing.timeline.plots
    reviewing.go_to(100)
    before = plots.pixmap().toImage()
    reviewing.workspace.editor.paint(90, 119, EyeState.OPEN)
    first = plots.pixmap().toImage()
    assert count_of(CORRECTED, first) > count_of(CORRECTED, before)
    reviewing.settle()
    second = plots.pixmap().toImage()
    plots.invalidate(scales=True)
    assert first != second == plots.pixmap().toImage()


def test_the_whole_drive_follows_an_edit_without_waiting_for_it_to_settle(reviewing):
    plots, timer = reviewing.timeline.overview.plots, reviewing.session.settle_timer
    reviewing.go_to(100)
    before = plots.pixmap().toImage()
    timer.setInterval(600_000)
    reviewing.workspace.editor.paint(90, 119, EyeState.OPEN)
    reviewing.wait(lambda: plots.pixmap().toImage() != before)
    assert timer.isActive()
    timer.stop()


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
        image = to_logical_image(plots.pixmap()).copy(plots.rect_of(lane).toRect())
        return count_of(QColor(kind.spec.colour), image)

    assert count_pixels() == 0
    model = replace(review.state.model, detections={kind: [Detection(150, 179)]})
    review.show_results(review.state.signals, model)
    reviewing.session.changed.emit()
    assert count_pixels() >= plots.x_of(6) - plots.x_of(5)
    state = "" if kind.spec.lane else "open · "
    assert texts_at(reviewing, 5.5, lane)[lane.key] == f"{state}{kind.label}, 1.00 s, unreviewed"


def test_perclos_over_a_long_drive_keeps_its_peak_and_has_its_windows_bands(qapp, tmp_path):
    with Review.open(simulate_drive(tmp_path, "d", [0] * 6, fps=5)) as review:
        review.set_eye_state(4000, 4100, EyeState.CLOSED)
        state, lane = review.state, PerclosLane()
        lane.rescale(state)
        lane.draw(state, PixelColumns.across(state.times, 0, state.times.duration, 10))
        peak = np.nanmax(state.perclos(np.arange(len(state.times))))
        assert np.nanmax(lane.curve.getData()[1]) == pytest.approx(peak, abs=1.5)
        assert list(lane.bands) == [7.5, 15] and lane.ticks[-1] >= peak > 30
        review.set_definitions(replace(state.definitions, perclos_window_s=180))
        lane.rescale(review.state)
        assert list(lane.bands) == [12]


def test_the_unseen_lane_gives_each_reason_in_both_views_but_not_for_trimmed_time(reviewing):
    review, signals = reviewing.review, reviewing.review.state.signals
    columns = {name: signals[name].copy() for name in ("ear_per_eye", "visibility")}
    for column in columns.values():
        column[150:180] = np.nan
    review.show_results(signals.with_columns(**columns), review.state.model)
    for first, last in (150, 179), (240, 269), (0, 14):
        review.set_eye_state(first, last, EyeState.UNKNOWN)
    review.trim(15, 299)
    reviewing.session.changed.emit()
    reviewing.settle()
    for view in reviewing.timeline, reviewing.overview:
        reasons = [texts_at(reviewing, at, view=view).get("unseen") for at in (0.2, 2, 5.5, 8.5)]
        assert reasons == [None, None, "hidden", "unclear"]
        image = to_logical_image(view.plots.pixmap())
        at = reviewing.on_timeline(5.07, lanes(reviewing, view)["unseen"], view) - QPoint(0, 4)
        assert image.pixelColor(at) == QColor(UNSEEN_COLOURS[Unseen.HIDDEN])


def test_changes_of_driver_and_seams_are_marked_in_both_views(reviewing):
    views, seam = (reviewing.timeline, reviewing.overview), Seam(240, "b.mp4", 0, 0)
    before = [to_logical_image(view.plots.pixmap()) for view in views]
    vars(reviewing.review.state.signals.footage)["changes"] = (
        FootageChange(150, ChangeKind.DRIVER),
    )
    vars(reviewing.session.recording)["seams"] = (seam,)
    reviewing.timeline.redraw()
    for view, old in zip(views, before, strict=True):
        image, x, y = (
            to_logical_image(view.plots.pixmap()),
            int(view.plots.x_of(8)),
            view.plots.area.top(),
        )
        assert count_of(ACCENT, image) > count_of(ACCENT, old) + 50
        assert image.pixelColor(x, int(y)) != old.pixelColor(x, int(y))
        assert texts_at(reviewing, 5, view=view)["ruler"].endswith(ChangeKind.DRIVER.label)
        assert texts_at(reviewing, 8, view=view)["ruler"].endswith(seam.text)


def test_added_lanes_are_drawn_have_a_toggle_and_can_be_removed(reviewing):
    timeline, commands, red = reviewing.timeline, reviewing.window.commands, QColor("red")
    speed = CurveLane(
        "speed",
        "Speed",
        reduce=lambda _, columns: 10 * columns.centres,
        limits=(0, 100),
        describe=lambda _, frame: f"{frame / 3:.0f} km/h",
    )
    warnings = MarkerLane("warned", "Warnings", marks=lambda _: [Mark(5, 5, red, "drowsy")])
    timeline.add_lane(speed)
    timeline.add_lane(warnings)
    texts = texts_at(reviewing, 5.015)
    assert (texts["speed"], texts["warned"]) == ("50 km/h", "drowsy")
    assert "warned" not in texts_at(reviewing, 6)
    assert count_of(red, timeline.plots.pixmap().toImage())
    reviewing.press("lane_warned")
    assert not count_of(red, timeline.plots.pixmap().toImage())
    timeline.remove_lane(speed)
    assert "lane_speed" not in commands and "speed" not in lanes(reviewing)
