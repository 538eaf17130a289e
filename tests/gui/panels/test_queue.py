"""Working through one drive's queue by keyboard and mouse."""

from dataclasses import replace
from datetime import datetime

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu, QWidget
from support.reviews import letters, listed

from lidwatch.core.review.queue.queue import QueueView
from lidwatch.core.review.review import Review
from lidwatch.gui.pages.recent import load_recent


@pytest.fixture
def queueing(reviewing):
    """A microsleep on 90, unknown from 206, a doubtful blink on 30 and a suspected miss on 185."""
    signals, model = reviewing.review.state.signals, reviewing.review.state.model
    signals.ear_per_eye[185:190] = 0.05
    model.state[206:290], model.confidence[30:36] = 3, 0.55
    reviewing.review.show_results(replace(signals), replace(model))
    reviewing.session.changed.emit()
    reviewing.settle()
    return reviewing


def column(analyst, number):
    model = analyst.queue_panel.table.model()
    return [model.index(row, number).data() for row in range(model.rowCount())]


def work(analyst, *keys):
    for key in keys:
        analyst.press(key)
        analyst.frame()


def test_one_key_an_item_gets_through_the_queue(queueing):
    order = column(queueing, 0)
    assert column(queueing, 1) == ["microsleep", "unknown interval", "blink", "suspected miss"]
    work(queueing, "N")
    assert queueing.viewport.start_s < 3 < 4 < queueing.viewport.end_s < 10
    work(queueing, "X", "0", "C", "C")
    assert column(queueing, 0) == order
    assert column(queueing, 4) == ["rejected", "edited", "confirmed", "confirmed"]
    assert queueing.queue_panel.progress.text() == "4 of 4 reviewed"
    assert ("blink", 185, 189, "confirmed") in listed(queueing.review)
    assert "?" not in letters(queueing.review)
    assert "Everything in this view is reviewed" in queueing.status()


def test_a_reason_goes_to_the_rejection_just_made_or_else_rejects(queueing):
    work(queueing, "N", "X", "H", "X")
    assert column(queueing, 4) == ["rejected", *["unreviewed"] * 3]
    assert column(queueing, 1)[0] == "microsleep (looking down)"
    work(queueing, "C", "G", "X", "P", "V")
    assert column(queueing, 4) == ["rejected", "confirmed", "rejected", "dismissed"]
    assert column(queueing, 1)[2] == "blink (not visible)"


def test_stepping_through_the_next_item_turns_the_reason_keys_to_it(queueing):
    work(queueing, "N", "N", "N", "N", "X", "Right", "G")
    assert column(queueing, 4) == ["rejected", "unreviewed", "unreviewed", "dismissed"]
    assert column(queueing, 1)[0] == "microsleep (glare)"


def test_a_verdict_never_falls_on_a_choice_that_was_left_behind(queueing):
    work(queueing, "Ctrl+A", "Home", "X")
    assert queueing.review.undo_text is None
    queueing.go_to(202)
    work(queueing, "X")
    assert list(queueing.review.state.events.status) == ["unreviewed", "unreviewed", "rejected"]
    assert queueing.frame() == 202


def test_a_verdict_never_falls_on_a_selection_out_of_sight(queueing):
    work(queueing, "Ctrl+A")
    queueing.lists.add_tab("Other", other := QWidget())
    queueing.lists.setCurrentWidget(other)
    work(queueing, "C")
    assert queueing.review.undo_text == "Confirm microsleep"


def test_confirming_the_rest_spares_the_rejected(queueing):
    work(queueing, "N", "X", "Ctrl+A", "C")
    assert column(queueing, 4) == ["rejected", *["confirmed"] * 3]


@pytest.mark.parametrize("keys", [["N"], ["R", "N"]])
def test_a_double_press_does_not_judge_an_item_before_it_is_shown(queueing, keys):
    queueing.press(*keys)
    queueing.wait(lambda: queueing.player.frame >= 90)
    toast = queueing.window.toast
    for name in "confirm", "reject":
        assert not toast.isVisible()
        queueing.window.commands[name].trigger()
    assert queueing.review.undo_text == "Confirm microsleep"
    assert queueing.queue_panel.progress.text() == "1 of 4 reviewed"
    queueing.wait(lambda: queueing.player.frame >= 190)
    queueing.press("C")
    assert queueing.queue_panel.progress.text() == "2 of 4 reviewed"
    assert toast.isVisible()
    assert toast.text().startswith("Key ignored")
    assert toast.mapToGlobal(QPoint()) == queueing.video.mapToGlobal(QPoint())


def test_many_rows_are_one_step_and_undo_returns_to_them(queueing):
    work(queueing, "N", "Shift+N", "Shift+N", "Shift+N", "Shift+P", "C")
    assert column(queueing, 4) == [*["confirmed"] * 3, "unreviewed"]
    work(queueing, "Ctrl+Z")
    assert queueing.review.undo_text is None
    assert queueing.frame() == 31


def test_looping_follows_the_choice(queueing):
    queueing.press("R", "N")
    assert queueing.player.looped[0] < 90 < 119 < queueing.player.looped[1]
    queueing.wait(lambda: queueing.player.frame > 70)
    queueing.press("C")
    assert queueing.player.looped[0] < 206 < 289 < queueing.player.looped[1]
    assert queueing.review.undo_text == "Confirm microsleep"
    queueing.press("R")
    assert not queueing.player.rate


def test_sorting_and_filtering_by_keyboard_and_by_heading(queueing):
    queueing.press("Q", "next_order", "reverse_order")
    assert column(queueing, 0) == ["0:06.9", "0:06.7", "0:06.2", "0:03.0", "0:01.0"]
    queueing.press("Ctrl+F")
    for key in Qt.Key.Key_L, Qt.Key.Key_Down, Qt.Key.Key_Return:
        QTest.keyClick(QApplication.activePopupWidget(), key)
    assert column(queueing, 1) == ["unknown interval", "microsleep"]
    queueing.click(queueing.queue_panel.table.horizontalHeader().viewport(), QPoint(20, 8))
    assert column(queueing, 1) == ["microsleep", "unknown interval"]
    assert queueing.queue_panel.view_label.text() == "Everything, over 300 ms, by start"


def test_every_entry_of_the_filter_menu_changes_the_view(queueing):
    menu, cursor = queueing.queue_panel.menu, queueing.workspace.queue.cursor
    for submenu in menu, *menu.findChildren(QMenu):
        for entry in (entry for entry in submenu.actions() if entry.isCheckable()):
            cursor.reset_view()
            submenu.aboutToShow.emit()
            is_default = entry.isChecked()
            entry.trigger()
            submenu.aboutToShow.emit()
            assert entry.isChecked(), entry.text()
            assert (cursor.view == QueueView()) == is_default, entry.text()


def test_split_and_merge(reviewing):
    reviewing.go_to(100)
    reviewing.press("S")
    assert [event[1:3] for event in listed(reviewing.review)[1:3]] == [(90, 99), (101, 119)]
    reviewing.press("M")
    assert listed(reviewing.review)[1] == ("microsleep", 90, 119, "edited")
    reviewing.press("M")
    assert "Nothing to merge" in reviewing.status()


def test_a_closure_is_shown_by_a_frame_with_the_eyes_closed(queueing):
    work(queueing, "N", "N", "N")
    assert letters(queueing.review)[30] + letters(queueing.review)[queueing.frame()] == "pC"


def test_the_start_page_counts_events_as_the_queue_does(queueing):
    work(queueing, "N", "X")
    assert queueing.queue_panel.summary.text().startswith("2 events")
    queueing.navigator.close_review()
    assert "2 events" in load_recent()[0].summary


def test_read_only_offers_no_edit_and_answers_the_edit_keys(reviewing, analysed_video):
    folder = reviewing.review.folder
    reviewing.navigator.close_review()
    with Review.open(folder):
        reviewing.open(analysed_video)
        work(reviewing, "N")
        assert "confirm" not in reviewing.queue_panel.key_hint.text()
        for key in "C", "2", "Ctrl+3":
            reviewing.session.message.emit("")
            reviewing.press(key)
            assert "read-only" in reviewing.status()
    reviewing.open(analysed_video)
    work(reviewing, "N", "C")
    assert reviewing.review.undo_text == "Confirm microsleep"


def test_a_key_that_comes_before_the_edit_is_drawn_finds_the_queue_up_to_date(reviewing):
    reviewing.go_to(150)
    for name in "add_blink", "reject":
        reviewing.window.commands[name].trigger()
    assert listed(reviewing.review)[2] == ("blink", 150, 150, "rejected")
    reviewing.wait(lambda: not reviewing.workspace.queue.cursor.stale)


def test_the_time_of_day_is_shown_once_it_is_known(reviewing):
    reviewing.review.set_clock(datetime(2024, 5, 1, 23, 59, 58))
    reviewing.session.changed.emit()
    reviewing.settle()
    work(reviewing, "N")
    assert column(reviewing, 0) == ["00:00:01"]
    assert reviewing.transport.frame.text().endswith("at 00:00:01")
