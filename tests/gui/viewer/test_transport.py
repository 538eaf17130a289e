import random
from datetime import datetime

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QObject, QPoint
from PySide6.QtTest import QTest
from support.numbered_video import number_in, numbered_video
from support.screenshots import to_logical_image

from lidwatch.core.utils.text import format_timecode


def number_on_screen(video):
    image = video.grab(video.image_rect().toRect()).toImage()
    pixels = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4)
    return number_in(pixels[..., :3])


def playhead_on_screen(analyst):
    """The frame under the line that is drawn through the timeline."""
    image, plots = to_logical_image(analyst.timeline.grab()), analyst.timeline.plots
    y = image.height() - 1
    (x,) = (x for x in range(image.width()) if image.pixelColor(x, y).lightness() > 200)
    return analyst.review.state.times.frame_at(plots.time_at(x + 0.5))


def test_image_overlay_playhead_and_readouts_show_one_frame_whatever_is_done(reviewing):
    rng, timeline, seen = random.Random(1), reviewing.timeline, set()
    keys = ["Left", "Right", "Shift+Left", "Shift+Right", "Up", "Down", "Space", "J", "L", "End"]
    for _ in range(50):
        here, there = (reviewing.on_timeline(rng.uniform(0.1, 9.9)) for _ in range(2))
        if (luck := rng.random()) < 0.2:
            reviewing.click(timeline, here)
        elif luck < 0.4:
            reviewing.drag(timeline, here, there)
        else:
            reviewing.press(*rng.choices(keys, k=rng.randint(1, 3)))
        # Too short for the decoder to be sure to catch up: all must agree meanwhile as well.
        reviewing.qtbot.wait(rng.randrange(6))
        seen.add(frame := number_on_screen(reviewing.video))
        assert reviewing.player.decoded.geometry.face[0] == frame
        assert playhead_on_screen(reviewing) == frame
        assert reviewing.transport.frame.text().split()[1] == str(frame)
        assert reviewing.transport.timecode.text() == format_timecode(frame / 30, short=True)
        ear = reviewing.eyes.readouts.read_values()["EAR"].value
        assert ear == f"{reviewing.review.state.signals.ear[frame]:.3f}"
    assert len(seen) > 15


def test_every_view_of_the_frame_is_painted_again_when_it_changes(reviewing):
    painted = {}

    class Watch(QObject):
        def eventFilter(self, widget, event):
            if event.type() == QEvent.Type.Paint:
                painted[widget] = reviewing.player.frame
            return False

    watch = Watch()
    views = reviewing.video, reviewing.timeline, reviewing.overview, reviewing.eyes.readouts
    for view in views:
        view.installEventFilter(watch)
    for key in ("Down", "Shift+Right", "End", "Shift+Left"):
        reviewing.press(key)
        frame = reviewing.frame()
        reviewing.wait(lambda frame=frame: painted.get(reviewing.video) == frame)
        assert painted == dict.fromkeys(views, frame)


def test_speeds_run_from_a_tenth_to_sixteen_and_keep_their_direction(reviewing):
    player = reviewing.player
    reviewing.press(*"<<<<", "Space")
    assert player.rate == 0.1
    reviewing.press("K", *">" * 9)
    assert (player.rate, reviewing.transport.speed.text()) == (0, "16\N{MULTIPLICATION SIGN}")
    reviewing.press("normal_speed", "End", "J", "<")
    assert player.rate == -0.5


@pytest.mark.parametrize(("rate", "frame"), [(0.1, 151), (4, 211), (-2, 120)])
def test_playing_goes_by_the_clock(reviewing, monkeypatch, rate, frame):
    clock = type("Clock", (), {"now": 0.0, "monotonic": lambda self: self.now})()
    monkeypatch.setattr("lidwatch.gui.session.player.time", clock)
    reviewing.go_to(150)
    with reviewing.qtbot.waitSignal(reviewing.player.shown):
        reviewing.player.play(rate)
    clock.now = 0.51
    reviewing.wait(lambda: reviewing.player.frame != 150)
    assert reviewing.player.frame == frame


def test_a_loop_keeps_to_its_frames_until_the_playhead_is_taken_out(reviewing):
    player, shown = reviewing.player, []
    reviewing.press("Down", "I", "Right", "Right", "O")
    reviewing.frame()
    player.shown.connect(lambda: shown.append(player.frame))
    reviewing.press("loop")
    reviewing.wait(lambda: shown.count(30) >= 3)
    assert set(shown) <= {30, 31, 32}
    reviewing.press("loop")
    assert (player.looped, player.rate) == (None, 0)
    reviewing.press("Esc", "Down", "loop")
    assert player.looped == (75, 134)
    reviewing.press("Home")
    assert (player.looped, player.rate, reviewing.frame()) == (None, 0, 0)


def test_neighbours_are_cropped_from_their_own_frames(reviewing):
    player, got = reviewing.player, []
    player.neighbours.disconnect()
    player.neighbours.connect(got.append)
    player.request_neighbours(3, lambda _, geometry: int(geometry.face[0]))
    for frame, near in ((251, range(248, 255)), (1, range(5))):
        player.seek(frame)
        reviewing.wait(lambda near=near: got and got[-1] == {n: n for n in near})


def test_a_typed_place_is_gone_to_and_its_keys_edit_nothing(reviewing):
    field = reviewing.transport.go_to_field
    for text, frame in (("120", 120), ("0:02.5", 75), ("201 x", 75)):
        reviewing.press("Ctrl+G")
        QTest.keyClicks(field, text)
        reviewing.press("Return")
        assert reviewing.frame() == frame
    assert reviewing.status().startswith("Type a frame")
    reviewing.press("Esc", "Right")
    assert (field.isVisible(), reviewing.frame(), reviewing.review.undo_text) == (False, 76, None)
    reviewing.click(reviewing.transport.timecode, QPoint(9, 5))
    assert field.hasFocus()


def test_back_to_the_last_edit(reviewing):
    reviewing.press("last_edit")
    assert reviewing.status() == "Nothing has been edited yet"
    reviewing.press("Shift+Right", "Shift+Right", "U", "End", "last_edit")
    assert reviewing.frame() == 60


def test_one_switch_shows_clock_time_everywhere_and_go_to_takes_both(reviewing, analysed_video):
    def go_to(text):
        reviewing.press("Ctrl+G")
        QTest.keyClicks(transport.go_to_field, text)
        reviewing.press("Return")
        return reviewing.frame()

    transport, session = reviewing.transport, reviewing.session
    reviewing.click(transport.time_switch)
    assert "no clock time" in reviewing.status() and not session.shows_clock
    reviewing.review.set_clock(datetime(2026, 3, 1, 23, 59, 58))
    session.announce_change("")
    assert (go_to("00:00:03"), go_to("23:59:59")) == (90, 30)
    rulers = [view.plots.pixmap().toImage() for view in (reviewing.timeline, reviewing.overview)]

    reviewing.click(transport.time_switch)
    assert (go_to("00:00:03"), transport.timecode.text()) == (150, "00:00:03.000")
    assert (go_to("2.5"), go_to("7")) == (75, 7)
    assert not transport.unconfirmed.isVisible()
    for view, before in zip((reviewing.timeline, reviewing.overview), rulers, strict=True):
        assert view.plots.pixmap().toImage() != before
    assert session.format_time(1.9996, 3) == "00:00:00.000"
    reviewing.press("2", "history")
    history = reviewing.annotations.history.table.model()
    assert history.index(0, 3).data() == "23:59:58.2"
    reviewing.open(analysed_video)
    assert reviewing.session.shows_clock


def test_a_clock_from_the_file_is_marked_until_it_is_confirmed(analyst, tmp_path):
    analyst.open(numbered_video(tmp_path / "20260301_235958.mp4", 5))
    analyst.wait_for_jobs()
    analyst.press("clock_time")
    analyst.wait(analyst.transport.unconfirmed.isVisible)
    analyst.review.set_clock(analyst.review.state.clock_start)
    analyst.session.announce_change("")
    analyst.settle()
    analyst.wait(lambda: not analyst.transport.unconfirmed.isVisible())
