import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication
from support.numbered_video import uneven_times
from support.reviews import steady

from lidwatch.core.eyes.states import EyeState
from lidwatch.core.signals.imaging.pixel_columns import PixelColumns
from lidwatch.core.video.times import FrameTimes
from lidwatch.gui.widgets.text import short_time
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


def test_one_closed_frame_in_eight_hours_is_never_lost():
    times = steady(1_728_000, fps=60)
    columns = PixelColumns.across(times, 0, times.duration, 1000)
    for frame in (0, 1727, 1728, 900_001, len(times) - 1):
        ear = np.full(len(times), 0.3, np.float32)
        ear[frame] = 0.05
        ear[1:100] = np.nan
        (column,) = np.flatnonzero(columns.min_and_max(ear)[:, 0] < 0.1)
        assert abs(column - frame / 1728) <= 1
        assert np.flatnonzero(columns.any_marked(ear < 0.1)).tolist() == [column]


@pytest.mark.parametrize("count", [7, 100, 3000])
def test_every_frame_is_drawn_at_any_zoom_and_a_hole_is_not(count):
    starts = uneven_times(60)
    starts[30:] += 3
    times = FrameTimes(starts)
    columns = PixelColumns.across(times, 0, times.duration, count)
    assert all(columns.any_marked(np.arange(60) == frame).any() for frame in range(60))
    in_hole = np.searchsorted(columns.edges, starts[30] - 1) - 1
    assert columns.empty[in_hole]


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
    reviewing.press("F")
    assert (viewport.start_s, viewport.span_s) == (0, pytest.approx(10))


def test_the_view_follows_the_playhead(reviewing):
    reviewing.press(*"+++++++-")
    for key in ("Down", "End", "Up", "Home"):
        reviewing.press(key)
        time_s = reviewing.frame() / 30
        assert reviewing.viewport.start_s <= time_s + 1e-6 < reviewing.viewport.end_s
        assert reviewing.viewport.span_s < 1


def test_short_times_carry_when_rounded():
    assert [short_time(59.97, 1), short_time(3600), short_time(5.25, 2)] == [
        "1:00.0",
        "1:00:00",
        "0:05.25",
    ]
