import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

from lidwatch.core.eyes.states import EyeState
from lidwatch.gui.widgets.theme import CORRECTED, STATE_COLOURS


def turn_wheel(widget, point, notches, modifier=Qt.KeyboardModifier.NoModifier):
    at, turn = QPointF(point), QPoint(0, 120 * notches)
    buttons, phase = Qt.MouseButton.NoButton, Qt.ScrollPhase.NoScrollPhase
    QApplication.sendEvent(
        widget, QWheelEvent(at, at, QPoint(), turn, buttons, modifier, phase, False)
    )


def colours_at(analyst, time_s):
    image, plots = analyst.timeline.grab().toImage(), analyst.timeline.plots
    rect = plots.rect_of(analyst.timeline.state_lane).toRect()
    x = round(plots.x_of(time_s))
    return {image.pixelColor(x, y).name() for y in range(rect.top(), rect.bottom())}


def test_the_lane_shows_states_and_corrections_in_their_colours(reviewing):
    closed, open_ = (STATE_COLOURS[state].name() for state in (EyeState.CLOSED, EyeState.OPEN))
    assert colours_at(reviewing, 3.5) & {closed, open_, CORRECTED.name()} == {closed}
    reviewing.press("Down", "Down", "X")
    assert colours_at(reviewing, 3.5) & {closed, open_, CORRECTED.name()} == {
        open_,
        CORRECTED.name(),
    }


def test_the_wheel_zooms_about_the_pointer_and_pans_with_shift(reviewing):
    point, viewport, plots = reviewing.on_timeline(7), reviewing.viewport, reviewing.timeline.plots
    under_pointer = plots.time_at(point.x())
    turn_wheel(reviewing.timeline, point, 5)
    assert viewport.span_s < 4
    assert plots.time_at(point.x()) == pytest.approx(under_pointer)
    turn_wheel(reviewing.timeline, point, 1, Qt.KeyboardModifier.ShiftModifier)
    assert plots.time_at(point.x()) < under_pointer
    reviewing.press("zoom_all")
    assert (viewport.start_s, viewport.span_s) == (0, pytest.approx(10))


def test_the_view_follows_the_playhead(reviewing):
    reviewing.press(*"+++++++-")
    for key in ("Down", "End", "Up", "Home"):
        reviewing.press(key)
        time_s = reviewing.frame() / 30
        assert reviewing.viewport.start_s <= time_s + 1e-6 < reviewing.viewport.end_s
        assert reviewing.viewport.span_s < 1
