"""The main window: recent reviews, file drops, moved recordings and the saved layout."""

import shutil
import threading
import time
from datetime import datetime

import pytest
from PySide6.QtCore import QEvent, QMimeData, QObject, QPointF, QSize, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton, QToolButton, QWidget
from support.numbered_video import numbered_video

from lidwatch.core.review.review import Review
from lidwatch.core.review.storage import stored_reviewer_name
from lidwatch.core.signals.face.driver_choice import DriverChoice
from lidwatch.core.signals.footage import ChangeKind, FootageChange
from lidwatch.core.study.recent import RecentItem
from lidwatch.core.utils.jobs import Progress
from lidwatch.gui.app.command_table import ANALYSIS_MENU
from lidwatch.gui.app.window import MainWindow
from lidwatch.gui.pages.recent import load_recent
from lidwatch.gui.panels.reviewer_name import NamePrompt
from lidwatch.gui.panels.side_panels import SidePanels
from lidwatch.gui.widgets.commands import Command
from lidwatch.gui.widgets.preferences import read_preference, write_preference


def drop(analyst, *urls):
    """Drop files on the window, and return whether it accepted them."""
    data = QMimeData()
    data.setUrls([url if isinstance(url, QUrl) else QUrl.fromLocalFile(url) for url in urls])
    either = Qt.DropAction.MoveAction | Qt.DropAction.CopyAction
    how = QPointF(9, 90), either, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier
    for event in (QDragEnterEvent(*how), QDropEvent(*how)):
        QApplication.sendEvent(analyst.window, event)
        if not event.isAccepted():
            return False
        assert event.dropAction() is Qt.DropAction.CopyAction
    return True


def answer(analyst, path):
    analyst.dialog().selectFile(str(path))
    analyst.dialog().accept()
    analyst.wait_for_jobs()


@pytest.fixture
def moved(reviewing, analysed_video):
    """Move the recording of a closed review that has one correction, and return its new path."""
    reviewing.press("2", "Ctrl+W")
    (analysed_video.parent / "archive").mkdir()
    return analysed_video.rename(analysed_video.parent / "archive" / "renamed.mp4")


def test_enter_reopens_the_latest_review(reviewing):
    folder = reviewing.review.folder
    reviewing.press("Ctrl+W")
    (recent,) = reviewing.navigator.start_page.recent.reviews
    assert recent.name == "drive.mp4"
    assert recent.summary.startswith("0:10 · 3 events · 1 microsleep · 0 of ")
    reviewing.press("Return")
    reviewing.wait_for_jobs()
    assert reviewing.review.folder == folder
    assert len(load_recent()) == 1


def test_a_missing_review_is_marked_off_the_interface_thread_and_can_be_forgotten(
    reviewing, monkeypatch
):
    threads, look = [], RecentItem.find_problem
    monkeypatch.setattr(
        RecentItem,
        "find_problem",
        lambda it: threads.append(threading.current_thread()) or look(it),
    )
    folder, recent = reviewing.review.folder, reviewing.navigator.start_page.recent
    reviewing.navigator.close_review()
    shutil.rmtree(folder)
    reviewing.wait(lambda: recent.problems.get(str(folder)) == "Review not found")
    assert threading.main_thread() not in threads
    reviewing.click(recent.viewport(), recent.visualItemRect(recent.item(0)).center())
    reviewing.wait_for_jobs()
    assert folder.name in reviewing.navigator.start_page.failure.text()
    reviewing.press("Del")
    assert not load_recent()
    assert not recent.isVisible()


def test_damaged_preferences_are_ignored(analyst, analysed_video):
    write_preference("recent", [3, {"folder": "x"}])
    write_preference("layouts/side by side", "not a layout")
    write_preference("playheads", [])
    analyst.open(analysed_video)
    assert [recent.name for recent in load_recent()] == ["drive.mp4"]
    assert read_preference("layouts/side by side", 0) == 0


def test_one_local_file_can_be_dropped(analyst, analysed_video):
    assert not drop(analyst, QUrl("unknown:drive.mp4"))
    assert not drop(analyst, analysed_video, analysed_video)
    for path in (analysed_video, analysed_video.parent / "drive.mp4.lidwatch" / "review.sqlite"):
        assert drop(analyst, path)
        analyst.wait_for_jobs()
        assert analyst.review.state.name == "drive.mp4"


def test_a_moved_recording_is_asked_for_and_other_footage_refused(reviewing, moved, tmp_path):
    page, folder = reviewing.navigator.start_page, tmp_path / "drive.mp4.lidwatch"
    reviewing.window.open(folder)
    reviewing.wait_for_jobs()
    assert page.locate_button.isVisible()
    assert load_recent()[0].find_problem() == "Recording has moved"
    reviewing.press("Return")
    answer(reviewing, numbered_video(tmp_path / "other.mp4", 5))
    assert "other.mp4: not the footage" in page.failure.text()
    drop(reviewing, moved)
    reviewing.wait_for_jobs()
    assert reviewing.review.state.corrected[0]
    assert Review.open(folder, read_only=True).state.recording_path == moved


def test_a_moved_recording_finds_its_recent_review(reviewing, moved):
    reviewing.open(moved)
    assert reviewing.review.state.corrected[0]
    assert not list(moved.parent.glob("*.lidwatch"))


def test_the_recent_list_takes_no_keys_while_something_is_being_opened(reviewing):
    page = reviewing.navigator.start_page
    reviewing.press("Ctrl+W")
    reviewing.wait(page.recent.count)
    page.show_choices()
    assert page.recent.hasFocus()
    page.show_waiting("Opening…")
    assert not page.recent.hasFocus()
    page.show_choices()
    assert page.recent.hasFocus()


def test_the_place_chosen_for_a_review_is_remembered(analyst, tmp_path):
    (place := tmp_path / "elsewhere").mkdir()
    first, second = (numbered_video(tmp_path / f"{n}.mp4", n) for n in (5, 6))
    for path in (first, second):
        path.with_name(f"{path.name}.lidwatch").write_text("a file in the way")
    analyst.window.open(first)
    analyst.wait_for_jobs()
    analyst.press("Return")
    analyst.dialog().setDirectory(str(place))
    analyst.dialog().accept()
    analyst.wait(lambda: analyst.navigator.has_review)
    for path in (first, second):
        analyst.open(path)
        assert analyst.review.folder == place / f"{path.name}.lidwatch"


def test_a_review_open_elsewhere_is_read_only_until_it_is_free(analyst, analysed_video):
    with Review.open(analysed_video.with_name("drive.mp4.lidwatch")):
        analyst.open(analysed_video)
        assert "open for editing somewhere else" in analyst.notices.read_only.message.text()
        assert "read-only" in analyst.window.windowTitle()
        analyst.go_to(50)
        analyst.press("2", "try_editing")
        analyst.wait_for_jobs()
        assert "Still read-only" in analyst.status()
        assert not analyst.review.state.corrected.any()
    analyst.click(analyst.notices.read_only.button)
    analyst.wait_for_jobs()
    assert not analyst.notices.read_only.isVisible()
    analyst.press("2")
    assert analyst.review.state.corrected[50]


def test_panels_are_hidden_and_focused_by_key(reviewing):
    queue = reviewing.docks["Queue"]
    reviewing.press("show_queue_panel")
    assert queue.isHidden()
    assert not reviewing.window.commands["show_queue_panel"].isChecked()
    reviewing.press("F2")
    assert queue.isAncestorOf(QApplication.focusWidget())


def test_f2_brings_the_queue_back_from_behind_the_changes_of_a_rerun(reviewing):
    reviewing.press("Ctrl+R")
    reviewing.wait_for_jobs()
    assert not reviewing.queue_panel.isVisible()
    reviewing.press("F2")
    assert reviewing.queue_panel.table.isVisible() and reviewing.queue_panel.table.hasFocus()


def test_the_layout_is_remembered_and_can_be_reset(reviewing, analysed_video):
    def area_of_queue():
        return reviewing.docks["Queue"].parent().dockWidgetArea(reviewing.docks["Queue"])

    left, right = Qt.DockWidgetArea.LeftDockWidgetArea, Qt.DockWidgetArea.RightDockWidgetArea
    reviewing.press("unlock_panels", "show_timeline_panel")
    assert reviewing.docks["Queue"].titleBarWidget() is None
    reviewing.docks["Queue"].parent().addDockWidget(right, reviewing.docks["Queue"])
    reviewing.open(analysed_video)
    assert area_of_queue() is right
    assert reviewing.docks["Timeline"].isHidden()
    reviewing.press("reset_layout")
    assert area_of_queue() is left
    assert reviewing.timeline.isVisible()


def test_a_side_panel_narrows_both_time_scales_and_gives_the_room_back(reviewing, analysed_video):
    def widths():
        reviewing.qtbot.wait(20)
        return [reviewing.docks[title].width() for title in ("Drive", "Timeline")]

    before = widths()
    reviewing.press("side_notes")
    drive, timeline = widths()
    assert drive / timeline == pytest.approx(before[0] / before[1], abs=0.05)
    reviewing.press("gallery", "gallery", "side_notes")
    assert widths() == pytest.approx(before, abs=2)
    reviewing.press("side_notes")
    reviewing.open(analysed_video)
    assert widths() == pytest.approx(before, abs=2)


def test_a_large_monitors_layout_does_not_squeeze_a_laptops_video(analyst, analysed_video):
    for size in (1920, 1010), (1366, 700):
        analyst.navigator.close_study()
        analyst.window.resize(*size)
        analyst.open(analysed_video)
    analyst.qtbot.wait(20)
    assert analyst.video.height() >= 360


def test_on_a_small_screen_the_video_gets_the_room_and_side_panels_take_none_of_it(reviewing):
    panels, lanes = reviewing.part(SidePanels), reviewing.overview.plots
    reviewing.wait(lambda: reviewing.video.height() >= 360)
    assert min(lanes.rect_of(lane).height() for lane in lanes.lanes[:2]) >= 65
    assert not panels.isVisible()
    size = reviewing.video.size()
    reviewing.press("T")
    reviewing.qtbot.wait(20)
    assert (panels.chooser.currentText(), reviewing.video.size()) == ("Notes", size)
    assert reviewing.window.commands["side_notes"].isChecked()
    reviewing.click(panels.close_button)
    assert not panels.isVisible() and not reviewing.window.commands["side_notes"].isChecked()
    buttons = [it.text() for it in reviewing.window.findChildren(QToolButton) if it.isVisible()]
    assert [buttons.count(text) for text in ("Closed", "Unknown", "Report", "Notes")] == [1] * 4


def test_the_panels_keep_their_sizes_however_often_a_review_is_reopened(reviewing, analysed_video):
    def measure():
        reviewing.qtbot.wait(20)
        return [reviewing.docks[title].size() for title in ("Queue", "Eyes", "Drive", "Timeline")]

    first = measure()
    assert first[2].width() == pytest.approx(0.42 * 1366, abs=10)
    for _ in range(2):
        reviewing.press("Ctrl+W")
        reviewing.open(analysed_video)
    assert measure() == first


def test_the_progress_of_jobs_never_widens_the_window(reviewing):
    def waiting():
        while True:
            time.sleep(0.005)
            yield Progress("Waiting", 0, 0)

    for _ in range(3):
        reviewing.window.tasks.start("Waiting with a long title " * 3, waiting())
    reviewing.qtbot.wait(30)
    assert reviewing.window.width() == 1366


def test_notices_offer_the_choice_of_driver_and_follow_the_clock(reviewing):
    review, notices = reviewing.review, reviewing.notices
    footage = vars(review.state.signals.footage)
    footage.pop("notices", None)
    footage.update(face_count=2, changes=(FootageChange(180, ChangeKind.DRIVER),))
    review.set_clock(datetime(2026, 3, 1, 23, 59, 55))
    reviewing.session.changed.emit()
    reviewing.settle()
    assert "2 faces" in notices.faces.message.text()
    assert notices.notice.message.text().endswith("at 0:06.0.")
    reviewing.press("clock_time")
    assert notices.notice.message.text().endswith("at 00:00:01.0.")
    reviewing.click(notices.dismiss)
    reviewing.press("clock_time")
    assert not notices.notice.isVisible()
    buttons = notices.faces.findChildren(QPushButton)
    reviewing.click(next(it for it in buttons if it.text() == "Choose the driver"))
    assert reviewing.picker.isVisible()


def test_a_review_reopens_at_its_playhead_and_view(reviewing, analysed_video):
    reviewing.go_to(250)
    reviewing.viewport.show(2, 3)
    reviewing.press("Ctrl+W")
    reviewing.open(analysed_video)
    assert reviewing.frame() == 250
    assert (reviewing.viewport.start_s, reviewing.viewport.span_s) == (2, 3)
    reviewing.press("blind")
    reviewing.wait_for_jobs()
    assert reviewing.frame() == 0


def test_the_name_is_asked_for_once_while_the_keys_stay_live(
    analyst, analysed_video, monkeypatch, tmp_path
):
    monkeypatch.delenv("LIDWATCH_REVIEWER")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    analyst.open(analysed_video)
    prompt = analyst.part(NamePrompt)
    analyst.press("Right")
    analyst.click(prompt.button)
    assert (analyst.frame(), prompt.isVisible(), stored_reviewer_name()) == (1, True, "")
    prompt.field.setFocus()
    QTest.keyClicks(prompt.field, "Ana B 2")
    analyst.press("Return", "2")
    assert [step.who for step in analyst.review.history_steps][-1:] == ["Ana B 2"]
    analyst.open(analysed_video)
    assert not analyst.part(NamePrompt).isVisible()
    assert analyst.review.reviewer == "Ana B 2"


def test_a_name_that_was_typed_but_not_saved_signs_the_verdicts(
    analyst, analysed_video, monkeypatch, tmp_path
):
    monkeypatch.delenv("LIDWATCH_REVIEWER")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    analyst.open(analysed_video)
    analyst.part(NamePrompt).field.setFocus()
    analyst.press("A", "B")
    analyst.click_row(0)
    analyst.press("C")
    assert analyst.review.history_steps[-1].who == "ab"


def test_the_name_from_the_first_release_is_kept(analyst, analysed_video, monkeypatch, tmp_path):
    monkeypatch.delenv("LIDWATCH_REVIEWER")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    write_preference("reviewer", "Kim")
    analyst.open(analysed_video)
    assert (analyst.review.reviewer, analyst.part(NamePrompt).isVisible()) == ("Kim", False)


def test_the_size_of_the_window_is_remembered(analyst, qtbot):
    if analyst.window.screen().availableSize().width() < 700:
        pytest.skip("Qt restores no size that is larger than the screen")
    analyst.window.resize(700, 560)
    analyst.press("Ctrl+Q")
    qtbot.addWidget(next_run := MainWindow())
    assert next_run.size().toTuple() == (700, 560)


def test_going_back_stops_a_measuring_that_is_under_way(reviewing, monkeypatch):
    def endless(recording, table, *_):
        while True:
            time.sleep(0.005)
            if not table.analysed:
                table.extend({name: column[:1] for name, column in table.columns.items()})
            yield 1

    monkeypatch.setattr("lidwatch.core.review.analysis.measure_frames", endless)
    monkeypatch.setattr("lidwatch.core.review.analysis.STORE_EVERY_S", 0)
    reviewing.analyser.choose_driver(DriverChoice(0, 0, 50, 50, None))
    reviewing.wait(lambda: not reviewing.review.state.signals.is_complete)
    reviewing.press("go_back")
    box = reviewing.dialog()
    reviewing.click(next(button for button in box.buttons() if button.text() == "Go back"))
    reviewing.wait_for_jobs()
    assert reviewing.review.state.settings.driver is None
    assert reviewing.review.state.up_to_date
    assert len(reviewing.review.state.events) == 3


def test_nothing_steers_the_analysis_while_labelling_blind(reviewing):
    reviewing.press("blind")
    reviewing.wait_for_jobs()
    assert "(blind)" in reviewing.window.windowTitle()
    commands = reviewing.window.commands
    ids = [item.id for _, item in ANALYSIS_MENU.walk() if isinstance(item, Command)]
    assert [id for id in ids if commands[id].isEnabled()] == []
    reviewing.press("Ctrl+W", "Return")
    reviewing.wait_for_jobs()
    assert "(blind)" in reviewing.window.windowTitle()
    assert not list(reviewing.review.folder.glob("*.h5"))


def test_the_window_fits_a_small_screen_with_every_lane_on(reviewing):
    commands = reviewing.window.commands
    reviewing.press(*(id for id in commands.list_group("lanes") if not commands[id].isChecked()))
    for id in commands.list_group("side_panels"):
        reviewing.press(id)
    reviewing.qtbot.wait(20)
    assert reviewing.window.size().toTuple() == (1366, 700)


def test_the_window_and_the_keys_fit_a_full_hd_screen_at_double_scale(reviewing):
    reviewing.window.resize(960, 480)
    reviewing.press("reset_layout", "side_ratings", "side_ratings", "?")
    reviewing.qtbot.wait(20)
    assert reviewing.window.size().toTuple() == (960, 480)
    assert reviewing.transport.widgetForAction(reviewing.window.commands["play"]).isVisible()
    assert reviewing.dialog().area.horizontalScrollBar().maximum() == 0


@pytest.mark.parametrize("command", ["export_clips", "clock"])
def test_a_tall_dialog_fits_a_small_screen(reviewing, monkeypatch, command):
    frame = reviewing.window.screen().availableSize() - QSize(960, 456)
    monkeypatch.setattr("lidwatch.gui.widgets.forms.WINDOW_FRAME", frame)
    reviewing.press(command)
    assert reviewing.dialog().height() <= 456
    reviewing.press("Esc")


def test_opening_a_review_flashes_no_other_window(analyst, analysed_video, qapp):
    class Watcher(QObject):
        def eventFilter(self, watched, event):
            if (
                event.type() == QEvent.Type.Show
                and isinstance(watched, QWidget)
                and watched.isWindow()
            ):
                shown.append(watched)
            return False

    shown, watcher = [], Watcher()
    qapp.installEventFilter(watcher)
    analyst.open(analysed_video)
    qapp.removeEventFilter(watcher)
    assert shown == []
