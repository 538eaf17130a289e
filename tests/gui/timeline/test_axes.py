import numpy as np
import pytest
from PySide6.QtCore import QRectF
from PySide6.QtGui import QFont, QTransform

from lidwatch.gui.timeline.axes import TimeAxis
from lidwatch.gui.widgets.theme import BACKGROUND


@pytest.mark.parametrize(
    ("start_s", "end_s", "labels"),
    [
        (59.85, 60.25, ["0:59.9", "1:00.0", "1:00.1", "1:00.2"]),
        (0, 60, ["0:00", "0:15", "0:30", "0:45", "1:00"]),
        (0, 8 * 3600, ["0:00", "2:00:00", "4:00:00", "6:00:00", "8:00:00"]),
    ],
)
def test_the_ruler_is_labelled_at_round_times(qapp, start_s, end_s, labels):
    axis = TimeAxis(QFont())
    ((spacing, times),) = axis.tickValues(start_s, end_s, 400)
    assert axis.tickStrings(times, 1, spacing) == labels


@pytest.mark.parametrize(
    ("end_s", "labels"),
    [(3600, ["23:45", "00:00", "00:15", "00:30"]), (4, ["23:40:00", "23:40:01"])],
)
def test_in_clock_time_the_ruler_has_round_times_of_day_across_midnight(qapp, end_s, labels):
    axis = TimeAxis(QFont())
    axis.place(QRectF(0, 20, 400, 50), 0, end_s, 23 * 3600 + 40 * 60)
    ((spacing, times),) = axis.tickValues(*axis.range, 400)
    assert axis.tickStrings(times, 1, spacing)[: len(labels)] == labels


def test_the_grid_lines_lie_at_their_times_and_values(reviewing):
    plots = reviewing.timeline.plots
    reviewing.viewport.show(0, 7)
    image, lanes = plots.pixmap().toImage(), {lane.key: lane for lane in plots.lanes}
    ratio = image.devicePixelRatio()  # A grid line is one of the screen's pixels at any scale.

    def locate(lane):
        return QTransform.fromScale(ratio, ratio).mapRect(plots.rect_of(lane)).toRect()

    def find_lines(pixels):
        return [place for place, pixel in pixels.items() if pixel != BACKGROUND]

    rect = locate(lanes["gestures"])
    across = {x: image.pixelColor(x, rect.top()) for x in range(rect.left() + 2, rect.right() - 2)}
    times = [plots.time_at(x / ratio) for x in find_lines(across)]
    assert times == pytest.approx(np.arange(1, 7), abs=0.015)

    ear = lanes["ear"]
    rect, x = locate(ear), round(ratio * plots.x_of(2.5))
    down = {y: image.pixelColor(x, y) for y in range(rect.top(), rect.bottom() + 1)}
    grid = find_lines({y: pixel for y, pixel in down.items() if pixel.lightness() < 42})
    low, high = ear.viewRange()[1]
    values = np.interp(np.add(grid, 0.5), (rect.top(), rect.top() + rect.height()), (high, low))
    for tick in ear.ticks:
        assert np.abs(values - tick).min() <= (high - low) / rect.height()
