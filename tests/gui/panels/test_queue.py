"""Working through one drive's queue by keyboard and mouse."""

from dataclasses import replace
from datetime import datetime

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu, QWidget
from support.reviews import letters, listed

from lidwatch.core.review.queue import QueueScope, QueueView
from lidwatch.core.review.review import Review
from lidwatch.gui.pages.recent import load_recent
from lidwatch.gui.panels.queue import sight

UNREVIEWED = "unreviewed"


@pytest.fixture
def finding(reviewing):
    """A microsleep on 90, unseen from 206, a doubtful blink on 30 and a suspected miss on 185."""
    signals, model = reviewing.review.state.signals, reviewing.review.state.model
    signals.ear_per_eye[185:190] = 0.05
    model.state[206:290], model.confidence[30:36] = 3, 0.55
    reviewing.review.show_results(replace(signals), replace(model))
    reviewing.session.changed.emit()
    reviewing.settle()
    return reviewing


@pytest.fixture
def queueing(finding):
    """The same with every row listed: those four, and then the blink on 200."""
    finding.queue_panel.filters.scope_buttons[QueueScope.EVERYTHING].click()
    return finding


def column(analyst, number, role=Qt.ItemDataRole.DisplayRole):
    model = analyst.queue_panel.table.model()
    return [model.index(row, number).data(role) for row in range(model.rowCount())]


def statuses(analyst):
    return column(analyst, 4, Qt.ItemDataRole.AccessibleDescriptionRole)


def highlighted(analyst):
    return [index.row() for index in analyst.queue_panel.table.selectionModel().selectedRows()]


def look(analyst):
    cursor = analyst.workspace.queue.cursor
    analyst.frame()
    analyst.wait(lambda: len(cursor.target_items) != 1 or cursor.targets_seen)


def work(analyst, *keys):
    for key in keys:
        analyst.press(key)
        look(analyst)


def test_the_findings_come_alone_and_the_blinks_are_one_key_away(finding):
    assert column(finding, 1) == ["microsleep", "unseen (unclear)"]
    finding.press("Q")
    assert column(finding, 1) == ["suspected miss", "blink", "blink"]
    finding.press("Q")
    assert finding.queue_panel.progress.text() == "0 of 2 reviewed"


def test_one_key_an_item_gets_through_the_queue(queueing):
    order = column(queueing, 0)
    work(queueing, "N")
    assert queueing.viewport.start_s < 3 < 4 < queueing.viewport.end_s < 10
    work(queueing, "X", "0", "C", "C", "X")
    assert column(queueing, 0) == order
    assert statuses(queueing) == ["rejected", "edited", "confirmed", "confirmed", "rejected"]
    assert queueing.queue_panel.progress.text() == "5 of 5 reviewed"
    assert ("blink", 185, 189, "confirmed") in listed(queueing.review)
    assert "?" not in letters(queueing.review)
    assert "Every row is reviewed" in queueing.status()


def test_the_next_row_is_decoded_while_this_one_is_looked_at(finding):
    worker = finding.player._worker
    work(finding, "N")
    finding.wait(lambda: worker._anticipated)
    frame, pixels = worker._anticipated
    pixels[:] = 7  # Only this copy is marked, so the screen tells which was used.
    work(finding, "C")
    assert finding.frame() == frame == 206
    assert finding.player.decoded.image.pixelColor(5, 5).red() == 7


def test_the_mouse_alone_gets_to_the_report(finding):
    panel, table = finding.queue_panel, finding.queue_panel.table
    finding.click_row(0)
    look(finding)
    row = table.visualRect(table.model().index(0, 1)).center()
    offered = finding.right_click(table.viewport(), row).values()
    reject = finding.window.commands["reject_looking_down"]
    assert reject in offered
    reject.trigger()
    look(finding)
    assert column(finding, 1)[0] == "microsleep (looking down)"
    assert not panel.next_step.isVisible()
    assert not panel.buttons.reject.isEnabled()
    assert panel.buttons.confirm.text().startswith("Cannot be seen")
    panel.buttons.confirm.click()
    finding.wait(panel.next_step.isVisible)
    offered = [id for id, button in panel.next_step.buttons.items() if button.isVisible()]
    assert offered == ["export_report", "open"]  # No microsleep is left to cut.
    panel.next_step.buttons["export_report"].click()
    assert "report" in finding.dialog().windowTitle().lower()
    finding.press("Esc", "Ctrl+Z")
    assert not panel.next_step.isVisible()


def test_a_reason_acts_on_the_highlighted_row_even_straight_after_a_rejection(finding):
    work(finding, "Q", "N", "X")
    assert highlighted(finding) == [1]
    work(finding, "G")
    assert statuses(finding) == ["dismissed", "rejected", UNREVIEWED]
    assert column(finding, 1)[1] == "blink (glare)"


def test_the_highlight_leaves_a_row_with_the_playhead_and_so_do_verdicts(queueing):
    work(queueing, "Ctrl+A", "Home")
    assert highlighted(queueing) == []
    work(queueing, "X")
    assert queueing.review.undo_text is None
    queueing.go_to(202)
    look(queueing)
    assert highlighted(queueing) == [4]
    work(queueing, "X")
    assert statuses(queueing) == [*[UNREVIEWED] * 4, "rejected"]
    assert queueing.frame() == 202


def test_a_verdict_never_falls_on_a_selection_out_of_sight(queueing):
    work(queueing, "N", "Ctrl+A")
    queueing.lists.add_tab("Other", other := QWidget())
    queueing.lists.setCurrentWidget(other)
    look(queueing)
    work(queueing, "C")
    assert queueing.review.undo_text == "Confirm microsleep"


def test_several_rows_take_a_verdict_only_once_each_has_been_seen(queueing):
    work(queueing, "N", "X", "Ctrl+A", "C")
    assert "have not been on screen" in queueing.status()
    assert statuses(queueing) == ["rejected", *[UNREVIEWED] * 4]
    work(queueing, "N", "N", "N", "Ctrl+A", "C")
    assert statuses(queueing) == ["rejected", *["confirmed"] * 4]
    work(queueing, "Ctrl+Z")
    assert statuses(queueing) == ["rejected", *[UNREVIEWED] * 4]


@pytest.mark.parametrize("keys", [["N"], ["R", "N"], ["Down"]])
def test_a_key_that_comes_before_anyone_could_see_its_item_is_ignored(queueing, keys, monkeypatch):
    monkeypatch.setattr(sight, "REACTION_S", 3600)
    queueing.press(*keys)
    queueing.wait(lambda: queueing.player.frame >= 30)
    queueing.press("C")
    assert queueing.review.undo_text is None
    toast = queueing.window.toast
    assert toast.isVisible()
    assert toast.text().startswith("Key ignored")
    monkeypatch.setattr(sight, "REACTION_S", 0)
    look(queueing)
    for name in "confirm", "reject":  # The next row has yet to be drawn when the second comes.
        queueing.window.commands[name].trigger()
    assert queueing.review.state.revision == 1 + (keys == ["Down"])


def test_looping_follows_the_choice(queueing):
    work(queueing, "R")
    queueing.press("N")
    assert queueing.player.looped[0] < 90 < 119 < queueing.player.looped[1]
    look(queueing)
    queueing.press("C")
    assert queueing.player.looped[0] < 206 < 289 < queueing.player.looped[1]
    assert queueing.review.undo_text == "Confirm microsleep"
    queueing.press("R")
    assert not queueing.player.rate


def test_sorting_and_filtering_by_heading_and_by_keyboard(queueing):
    for _ in range(2):
        queueing.click(queueing.queue_panel.table.horizontalHeader().viewport(), QPoint(20, 8))
    assert column(queueing, 0) == ["0:07", "0:07", "0:06", "0:03", "0:01"]
    queueing.press("Ctrl+F")
    for key in Qt.Key.Key_L, Qt.Key.Key_Down, Qt.Key.Key_Return:
        QTest.keyClick(QApplication.activePopupWidget(), key)
    assert column(queueing, 1) == ["unseen (unclear)", "microsleep"]
    assert queueing.queue_panel.filters.description.text() == "All, over 300 ms, by start reversed"


def test_every_entry_of_the_filter_menu_changes_the_view(finding):
    menu, cursor = finding.queue_panel.filters.menu, finding.workspace.queue.cursor
    menu.aboutToShow.emit()
    entries = [entry for each in menu.findChildren(QMenu) for entry in each.actions()]
    views = []
    for entry in (entry for entry in entries if entry.isCheckable()):
        is_default = entry.isChecked()
        entry.trigger()
        assert (cursor.view == QueueView()) == is_default, entry.text()
        views += [] if is_default else [cursor.view]
    assert len(set(views)) == len(views) > 20


def test_split_and_merge(reviewing):
    reviewing.go_to(100)
    reviewing.press("S")
    assert [event[1:3] for event in listed(reviewing.review)[1:3]] == [(90, 99), (101, 119)]
    reviewing.press("M")
    assert listed(reviewing.review)[1] == ("microsleep", 90, 119, "edited")
    reviewing.press("M")
    assert "Nothing to merge" in reviewing.status()


def test_a_closure_is_shown_by_a_frame_with_the_eyes_closed(queueing):
    work(queueing, "N", "N", "N", "N")
    assert letters(queueing.review)[30] + letters(queueing.review)[queueing.frame()] == "pC"


def test_the_start_page_counts_as_the_queue_does(finding):
    work(finding, "N", "X")
    assert finding.queue_panel.summary.text().startswith("0 microsleeps")
    finding.navigator.close_review()
    assert "1 of 2 reviewed" in load_recent()[0].summary


def test_read_only_offers_no_edit_and_answers_the_edit_keys(reviewing, analysed_video):
    folder = reviewing.review.folder
    reviewing.navigator.close_review()
    with Review.open(folder):
        reviewing.open(analysed_video)
        work(reviewing, "N")
        assert not reviewing.queue_panel.buttons.confirm.isEnabled()
        for key in "C", "2", "Ctrl+3":
            reviewing.session.message.emit("")
            reviewing.press(key)
            assert "read-only" in reviewing.status()
    reviewing.open(analysed_video)
    work(reviewing, "N", "C")
    assert reviewing.review.undo_text == "Confirm microsleep"


def test_a_key_that_comes_before_the_edit_is_drawn_finds_the_queue_up_to_date(reviewing):
    reviewing.go_to(150)
    reviewing.qtbot.wait(10)
    for name in "add_blink", "reject":
        reviewing.window.commands[name].trigger()
    assert listed(reviewing.review)[2] == ("blink", 150, 150, "rejected")
    reviewing.wait(lambda: not reviewing.workspace.queue.cursor.stale)


def test_the_rows_follow_the_switch_to_clock_time(reviewing):
    reviewing.review.set_clock(datetime(2024, 5, 1, 23, 59, 58))
    reviewing.session.changed.emit()
    shown = column(reviewing, 0)
    reviewing.press("clock_time")
    assert {*shown, *column(reviewing, 0)} == {"00:00:01", "0:03"}


def test_a_double_click_gives_one_verdict(finding):
    work(finding, "N")
    confirm = finding.queue_panel.buttons.confirm
    finding.click(confirm)
    look(finding)
    QTest.mouseDClick(confirm, Qt.MouseButton.LeftButton)
    QTest.mouseRelease(confirm, Qt.MouseButton.LeftButton)
    finding.settle()
    assert statuses(finding) == ["confirmed", UNREVIEWED]
    assert finding.queue_panel.buttons.reject.isVisible()


@pytest.mark.parametrize(("driver", "asks"), [(None, True), ([0.1, 0.1, 0.4, 0.9], False)])
def test_the_all_clear_asks_for_the_driver_if_that_was_a_guess(reviewing, driver, asks):
    state, step = reviewing.review.state, reviewing.queue_panel.next_step
    signals = replace(state.signals, provenance={"faces": 2, "driver": driver})
    step.offer(replace(state, signals=signals), had_rows=False)
    assert step.message.text().startswith("Check the driver") is asks
    assert step.buttons["choose_driver"].isVisible() is asks
    reviewing.qtbot.wait(20)
    assert reviewing.window.minimumSizeHint().height() <= 480
