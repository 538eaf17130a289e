import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication
from support.screenshots import to_logical_image

from lidwatch.core.eyes.states import EyeState
from lidwatch.gui.widgets.theme import CORRECTED, STATE_COLOURS


def turn_wheel(widget, point, notches, modifier=Qt.KeyboardModifier.NoModifier):
    at, turn = QPointF(point), QPoint(0, 120 * notches)
    buttons, phase = Qt.MouseButton.NoButton, Qt.ScrollPhase.NoScrollPhase
    QApplication.sendEvent(
        widget, QWheelEvent(at, at, QPoint(), turn, buttons, modifier, phase, False)
    )


def colours_at(analyst, time_s):
    image, plots = to_logical_image(analyst.timeline.grab()), analyst.timeline.plots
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


@pytest.mark.parametrize("name", ["timeline", "overview"])
def test_a_drag_marks_a_range_whose_ends_can_be_moved_and_a_click_outside_clears(reviewing, name):
    view, session = getattr(reviewing, name), reviewing.session

    def at(frame):
        return reviewing.on_timeline((frame + 0.5) / 30, view=view)

    reviewing.drag(view, at(180), at(150))
    assert session.range == pytest.approx((150, 180), abs=1)
    assert reviewing.frame() == session.range[0]
    reviewing.drag(view, at(session.range[1]), at(240))
    reviewing.click(view, at(170))
    assert session.range == pytest.approx((150, 240), abs=1)
    reviewing.click(view, at(60))
    assert session.range is None
    reviewing.press("I")
    reviewing.drag(view, QPoint(at(130).x(), 5), QPoint(at(270).x(), 5))
    assert (*session.range, reviewing.frame()) == pytest.approx((60, 60, 270), abs=1)


def test_the_whole_drive_stays_put_and_a_click_near_a_microsleep_goes_to_it(reviewing):
    overview, viewport = reviewing.overview, reviewing.viewport
    viewport.show(8, 1)
    assert overview.plots.time_at(overview.plots.area.right()) == pytest.approx(10)
    reviewing.click(overview, reviewing.on_timeline(3, view=overview) - QPoint(3, 0))
    assert reviewing.frame() == 104
    assert (viewport.start_s, viewport.span_s) == pytest.approx((104 / 30 - 0.5, 1))


def test_the_right_click_menu_judges_the_event_there_or_acts_on_the_range(reviewing):
    timeline = reviewing.timeline
    assert "Confirm" not in reviewing.right_click(timeline, reviewing.on_timeline(5))
    items = reviewing.right_click(timeline, reviewing.on_timeline(3.5))
    reviewing.frame()
    reviewing.qtbot.wait(20)
    items["Reject: glare"].trigger()
    assert reviewing.review.state.events[1].reason == "glare"
    reviewing.viewport.show_all()
    reviewing.drag(timeline, reviewing.on_timeline(5), reviewing.on_timeline(8))
    first, last = reviewing.session.range
    items = reviewing.right_click(timeline, reviewing.on_timeline(6))
    next(action for text, action in items.items() if text.startswith("Rate ORS 3")).trigger()
    (rating,) = reviewing.review.state.ratings
    assert (rating.start_s, rating.end_s) == pytest.approx((first / 30, (last + 1) / 30))
    assert "Head pose" in reviewing.right_click(timeline, QPoint(9, 40))
