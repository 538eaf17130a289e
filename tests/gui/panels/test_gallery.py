"""Judging the queue's rows a page at a time, in the gallery."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from support.reviews import CURRENT, letters, model_of

from lidwatch.core.eyes import EventKind
from lidwatch.core.review.queue import QueueView, StripCutter, StripRequest
from lidwatch.core.signals.imaging import Tone
from lidwatch.core.utils import finish

BLINKS = ("." * 19 + "pCCCCp") * 11 + "." * 25


@pytest.fixture
def blinking(reviewing, monkeypatch):
    """Eleven blinks, on frames 19, 44 and so on."""
    monkeypatch.setattr("lidwatch.core.review.queue.strips.MAX_LOOP_S", 0.1)
    monkeypatch.setattr("lidwatch.core.review.queue.strips.MAX_IMAGES", 4)
    review = reviewing.review
    review.show_results(review.state.signals, model_of(BLINKS, provenance=CURRENT))
    reviewing.session.changed.emit()
    reviewing.workspace.queue.cursor.set_view(QueueView(kinds=frozenset({EventKind.BLINK})))
    return reviewing


def watch(analyst):
    gallery = analyst.workspace.queue.gallery
    analyst.wait(lambda: gallery.targets_seen)
    return gallery


def statuses(analyst):
    return "".join(status[0] for status in analyst.review.state.events.status)


def test_a_few_keys_judge_a_page_and_the_last_leads_back_to_the_video(blinking):
    blinking.press("E")
    gallery = watch(blinking)
    assert gallery.progress.text() == "Page 1 of 2 · 0 of 11 reviewed"
    blinking.press("2", "7", "C")
    assert statuses(blinking) == "cuccccuccuu"
    assert [tile.selected for tile in gallery.tiles] == [n in (2, 7) for n in range(1, 10)]
    blinking.press("H")
    assert gallery.progress.text() == "Page 2 of 2 · 9 of 11 reviewed"
    blinking.press("Ctrl+Z")
    assert gallery.progress.text() == "Page 1 of 2 · 7 of 11 reviewed"
    watch(blinking)
    blinking.press("X")
    watch(blinking)
    blinking.press("C")
    assert statuses(blinking) == "crccccrcccc"
    assert not gallery.isVisible()
    assert blinking.queue_panel.next_step.isVisible()


def test_a_page_is_not_judged_before_every_tile_has_played(blinking):
    blinking.press("E", "C", settle=False)
    assert blinking.review.undo_text is None
    assert blinking.window.toast.isVisible()
    gallery = watch(blinking)
    blinking.press("C", "C", settle=False)
    assert statuses(blinking) == "c" * 9 + "uu"
    assert not gallery.buttons.confirm.isEnabled()


def test_one_key_never_gives_verdicts_of_different_meanings(blinking):
    review = blinking.review
    model = model_of("." * 20 + "C" * 30 + "." * 100 + "?" * 120 + "." * 30, provenance=CURRENT)
    review.show_results(review.state.signals, model)
    blinking.session.changed.emit()
    blinking.workspace.queue.cursor.set_view(QueueView())
    blinking.press("E")
    gallery = watch(blinking)
    assert [tile.selected for tile in gallery.tiles[:2]] == [True, False]
    blinking.press("C")
    assert [tile.selected for tile in gallery.tiles[:2]] == [False, True]
    assert gallery.buttons.confirm.text().startswith("Cannot be seen")


def test_no_key_edits_the_video_that_it_hides(blinking):
    blinking.press("E", "0", "U", "B", "Right", "Space", "add_blink", "Esc")
    assert (letters(blinking.review), blinking.review.undo_text) == (BLINKS, None)
    assert (blinking.frame(), blinking.player.rate) == (0, 0)
    blinking.press("B")
    assert blinking.review.undo_text == "Add blink"


def test_the_mouse_leaves_out_judges_and_opens_a_tile(blinking):
    blinking.press("E")
    gallery, inside = watch(blinking), QPoint(30, 40)
    blinking.right_click(gallery.tiles[4], inside)["Reject"].trigger()
    blinking.click(gallery.tiles[1], inside)
    gallery.buttons.confirm.click()
    assert statuses(blinking) == "cuccrccccuu"
    QTest.mouseDClick(gallery.tiles[1], Qt.MouseButton.LeftButton, pos=inside)
    assert not gallery.isVisible()
    assert 44 <= blinking.frame() <= 49


@pytest.mark.parametrize(("last", "speed", "images"), [(99, 1, 35), (269, 1.7, 48)])
def test_a_strip_has_margins_and_a_long_one_plays_faster(reviewing, last, speed, images):
    cutter = StripCutter(reviewing.review.state, reviewing.session.recording)
    strip = finish(cutter.cut(StripRequest(90, last, False, 0.4), Tone()))
    assert (strip.frames[0], strip.frames[-1], len(strip.images)) == (78, last + 13, images)
    assert strip.speed == pytest.approx(speed, abs=0.02)
    assert strip.image_at(strip.time_at(strip.span_s / strip.speed + 0.001)) == 0
