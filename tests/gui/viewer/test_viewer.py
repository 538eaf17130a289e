import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from support.numbered_video import number_in
from support.screenshots import to_logical_image

from lidwatch.core.eyes.states import EyeState
from lidwatch.core.review.blind import prepare_blind_review
from lidwatch.core.review.review import Review
from lidwatch.core.signals.face.square import Square
from lidwatch.core.signals.imaging.tone import Tone
from lidwatch.core.signals.store import StoredSignals
from lidwatch.gui.viewer.painting import qimage_to_array
from lidwatch.gui.viewer.readouts import describe_frame
from lidwatch.gui.widgets.theme import RAISED, STATE_COLOURS

LEFT = Qt.MouseButton.LeftButton


def settle(analyst, frame):
    analyst.go_to(frame)
    strip, size = analyst.filmstrip.frames, analyst.window.size() / 20
    analyst.wait(lambda: all(strip.tiles.render(each, size) for each in strip.shown))
    return strip


def seen(widget):
    image = to_logical_image(widget.grab())
    return qimage_to_array(image)[..., :3].copy()


def on_tile(strip, frame):
    return strip.tile_rect(frame).center().toPoint()


def bars(strip, frame):
    image = to_logical_image(strip.grab())
    return [image.pixelColor(bar.center().toPoint()) for bar in strip.bar_rects(frame)]


def corrected(analyst):
    return analyst.review.state.corrected.nonzero()[0].tolist()


def take_brush(analyst, state):
    states = analyst.filmstrip.states
    states.use_brush.setChecked(True)
    analyst.click(states.buttons[state])


def in_middle(video):
    return video.to_screen().inverted()[0].map(QPointF(video.width(), video.height()) / 2)


def test_a_drag_paints_as_one_step_and_the_model_stays_on_show(reviewing):
    strip = settle(reviewing, 32)
    take_brush(reviewing, EyeState.OPEN)
    reviewing.drag(strip, on_tile(strip, 34), on_tile(strip, 31))
    assert corrected(reviewing) == [31, 32, 33, 34]
    assert reviewing.frame() == 32
    assert bars(strip, 33) == [STATE_COLOURS[EyeState.CLOSED], STATE_COLOURS[EyeState.OPEN]]
    assert bars(strip, 35) == [STATE_COLOURS[EyeState.PARTIAL], RAISED]
    assert describe_frame(reviewing.review.state, 33).endswith(
        "closed, 90% confidence\nReviewer: open"
    )
    reviewing.press("Ctrl+Z")
    assert corrected(reviewing) == []


def test_without_the_brush_a_click_goes_to_a_frame_and_a_drag_marks_a_range(reviewing):
    strip, buttons = settle(reviewing, 50), reviewing.filmstrip.states.buttons
    reviewing.click(strip, on_tile(strip, 53))
    assert (reviewing.frame(), corrected(reviewing)) == (53, [])
    reviewing.drag(strip, on_tile(strip, 55), on_tile(strip, 52))
    reviewing.click(buttons[EyeState.PARTIAL])
    assert corrected(reviewing) == [52, 53, 54, 55]
    reviewing.right_click(strip, on_tile(strip, 50))["Set the eyes to closed"].trigger()
    assert reviewing.review.state.states[50] == EyeState.CLOSED


def test_nothing_is_painted_while_the_strip_moves(reviewing):
    strip = settle(reviewing, 50)
    take_brush(reviewing, EyeState.CLOSED)
    reviewing.press("Space")
    reviewing.drag(strip, on_tile(strip, 50), on_tile(strip, 53))
    assert reviewing.player.rate == 0
    here = reviewing.frame()
    QTest.mousePress(strip, LEFT, pos=on_tile(strip, here))
    reviewing.press("Right")
    QTest.mouseRelease(strip, LEFT, pos=on_tile(strip, here))
    assert corrected(reviewing) == []


def test_eyes_and_filmstrip_are_the_same_whichever_way_one_arrives(reviewing):
    def arriving_from(frame):
        settle(reviewing, frame)
        strip = settle(reviewing, 100)
        return seen(strip), seen(reviewing.eyes.views[0])

    for one, other in zip(arriving_from(99), arriving_from(250), strict=True):
        assert np.array_equal(one, other)


def test_a_lost_face_shows_its_last_place_and_says_so(analyst, analysed_video):
    folder = analysed_video.with_name("drive.mp4.lidwatch")
    table = StoredSignals.load(folder)
    for column in table.columns.values():
        column[140:190] = np.nan
    table.save(folder)
    analyst.open(analysed_video)
    settle(analyst, 154)
    assert analyst.eyes.views[0].caption == "face lost"
    assert analyst.display.locate_eyes(154).eyes[0][:2] == pytest.approx((40, 70))


def test_tone_changes_all_three_views_and_nothing_stored(reviewing):
    strip, look = settle(reviewing, 77), reviewing.display
    views = reviewing.video, reviewing.eyes.views[1], strip
    plain, logged = [seen(view) for view in views], reviewing.review.state.revision
    frame = reviewing.player.decoded.image.copy()
    for name in "brightness", "gamma", "contrast":
        reviewing.video.controls.sliders[name].setValue(1)
    assert look.tone == Tone(1, 1, 1)
    assert "On screen only" in reviewing.status()
    for view, before in zip(views, plain, strict=True):
        assert seen(view).mean() > before.mean() + 3
    assert (reviewing.player.decoded.image, reviewing.review.state.revision) == (frame, logged)
    reviewing.press("reset_tone")
    for view, before in zip(views, plain, strict=True):
        assert np.array_equal(seen(view), before)


def test_dark_footage_is_brightened_until_the_user_sets_a_tone(reviewing):
    look, light = reviewing.display, reviewing.review.state.signals["brightness"]
    light[:256], light[256:] = 120, 27
    reviewing.go_to(280)
    assert look.tone == Tone(brightness=4)
    reviewing.go_to(10)
    assert look.tone.is_neutral and look.tone_at(280) == Tone(brightness=4)
    reviewing.press("reset_tone")
    reviewing.go_to(280)
    assert look.tone.is_neutral


def test_the_sliders_change_the_tone(reviewing):
    controls, look = reviewing.video.controls, reviewing.display
    reviewing.click(controls.adjust_button)
    gamma = controls.sliders["gamma"]
    reviewing.click(gamma, QPoint(gamma.width() - 3, gamma.height() // 2))
    assert look.tone.gamma > 0
    assert reviewing.video.rect().contains(controls.geometry())
    reviewing.click(controls.reset)
    assert look.tone.is_neutral


def test_overlays_can_be_switched_off(reviewing):
    def coloured():
        pixels = seen(reviewing.video)[: -reviewing.video.height() // 7].astype(int)
        return np.count_nonzero(np.ptp(pixels, axis=2) > 80)

    assert coloured()
    reviewing.press("overlays")
    assert not coloured()


def test_commands_zoom_the_video(reviewing):
    settle(reviewing, 5)
    video = reviewing.video
    reviewing.press(*["zoom_video_in"] * 5, "zoom_video_out")
    assert video.framing.zoom == pytest.approx(4, abs=1e-3)
    reviewing.press("Z")
    assert video.follows_face
    assert video.framing.focus == reviewing.display.locate_eyes(5).face[:2]
    reviewing.right_click(video, QPoint(9, 9))["Show the whole frame"].trigger()
    assert not video.follows_face
    rect = video.image_rect().toRect()
    assert number_in(seen(video)[rect.top() : rect.bottom(), rect.left() : rect.right()]) == 5


def test_the_wheel_zooms_about_the_pointer_and_a_drag_pans(reviewing):
    video = reviewing.video
    pointer = QPointF(video.width() / 2 + 20, video.height() / 2 - 20)
    held = video.to_screen().inverted()[0].map(pointer)
    plain = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
    QApplication.sendEvent(
        video, QWheelEvent(pointer, pointer, QPoint(), QPoint(0, 720), *plain, False)
    )
    assert video.framing.zoom == pytest.approx(4)
    reviewing.drag(video, QPoint(100, 100), QPoint(130, 80))
    moved = video.to_screen().map(held) - pointer
    assert moved.toTuple() == pytest.approx((30, -20))


def test_the_driver_picker_works_under_zoom_and_pan(reviewing, monkeypatch):
    def faces_at(*_):
        yield from ()
        return [Square(64, 48, 12), Square(6, 6, 12)]

    chosen, video, picker = [], reviewing.video, reviewing.picker
    monkeypatch.setattr("lidwatch.gui.viewer.driver_picker.find_faces_in_frame", faces_at)
    monkeypatch.setattr(reviewing.analyser, "choose_driver", chosen.append)
    reviewing.press(*["zoom_video_in"] * 4, "choose_driver")
    reviewing.wait(lambda: picker.faces)
    start = in_middle(video)
    QTest.mousePress(picker, Qt.MouseButton.MiddleButton, pos=QPoint(100, 100))
    QTest.mouseMove(picker, QPoint(120, 110))
    QTest.mouseRelease(picker, Qt.MouseButton.MiddleButton, pos=QPoint(120, 110))
    assert in_middle(video).x() < start.x()
    reviewing.click(picker, video.to_screen().map(QPoint(64, 48)))
    reviewing.press("choose_driver")
    reviewing.wait(lambda: picker.faces)
    reviewing.press("Tab")
    assert video.rect().contains(video.to_screen().map(QPoint(6, 6)))
    reviewing.press("Return", "choose_driver")
    reviewing.drag(picker, *(video.to_screen().map(QPoint(at, at)) for at in (4, 14)))
    assert [choice[:2] for choice in chosen[:2]] == [(64, 48), (6, 6)]
    assert chosen[2][:4] == pytest.approx((4, 4, 10, 10), abs=2)


def test_a_blind_reviewer_sees_the_eyes_and_nothing_of_the_model(reviewing):
    folder, recording = prepare_blind_review(reviewing.review.state), reviewing.session.recording
    reviewing.show_review(Review.open(folder), recording)
    strip = settle(reviewing, 100)
    readings = reviewing.eyes.readouts.read_values()
    assert readings["Eye state"].note == "not labelled yet"
    assert all("blind" in readings[name].note for name in ("PERCLOS", "ORS estimate"))
    assert not any(colour in STATE_COLOURS.values() for colour in bars(strip, 100))
    take_brush(reviewing, EyeState.CLOSED)
    reviewing.click(strip, on_tile(strip, 100))
    assert bars(strip, 100)[1] == STATE_COLOURS[EyeState.CLOSED]
    assert reviewing.eyes.readouts.read_values()["Eye state"].note == "by you"
    assert describe_frame(reviewing.review.state, 100) == "Frame 100\nReviewer: closed"
