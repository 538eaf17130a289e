"""Fixtures for the window's tests: an `Analyst` who works it, and a small analysed drive."""

import shutil
import threading

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, QSettings, Qt
from PySide6.QtGui import QContextMenuEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu
from support.numbered_video import numbered_video
from support.reviews import model_of

from lidwatch.core.eyes.store import save_states
from lidwatch.core.review.review import Review
from lidwatch.core.signals.store import StoredSignals
from lidwatch.core.video.sources.video_file import load_video
from lidwatch.gui.app.window import MainWindow
from lidwatch.gui.pages.recent import CHECK_THREAD_NAME
from lidwatch.gui.panels.agreement.second_reviewer import SecondReviewer
from lidwatch.gui.panels.annotations.panels import AnnotationPanels
from lidwatch.gui.panels.list_tabs import ListTabs
from lidwatch.gui.panels.notices import NoticeBar
from lidwatch.gui.session.analyser import Analyser
from lidwatch.gui.session.viewport import Viewport
from lidwatch.gui.timeline.overview import Overview
from lidwatch.gui.timeline.view import TimelineView
from lidwatch.gui.viewer.display import DisplaySettings
from lidwatch.gui.viewer.driver_picker import DriverPicker
from lidwatch.gui.viewer.eye_view import EyesPanel
from lidwatch.gui.viewer.filmstrip import Filmstrip
from lidwatch.gui.viewer.transport import TransportBar
from lidwatch.gui.viewer.video_view import VideoView
from lidwatch.gui.widgets.docks import Docks
from lidwatch.gui.widgets.theme import apply_theme

PATIENCE_MS = 40_000
VERDICT_KEYS = "C", "Shift+C", "X", "Del", "Backspace", "H", "G", "V"
# Ten seconds: a blink on frames 30 to 35, a microsleep on 90 to 119, a blink on 200 to 205.
STATES = "." * 30 + "pCCCCp" + "." * 54 + "C" * 30 + "." * 80 + "pCCCCp" + "." * 94


def part_property(kind):
    return property(lambda analyst: analyst.part(kind))


class Analyst:
    """Works a window with real key and mouse events, and looks at the open review's parts."""

    analyser = part_property(Analyser)
    annotations = part_property(AnnotationPanels)
    display = part_property(DisplaySettings)
    docks = part_property(Docks)
    eyes = part_property(EyesPanel)
    filmstrip = part_property(Filmstrip)
    lists = part_property(ListTabs)
    notices = part_property(NoticeBar)
    overview = part_property(Overview)
    picker = part_property(DriverPicker)
    second_reviewer = part_property(SecondReviewer)
    timeline = part_property(TimelineView)
    transport = part_property(TransportBar)
    video = part_property(VideoView)
    viewport = part_property(Viewport)

    def __init__(self, qtbot):
        self.qtbot = qtbot
        self.window = MainWindow()
        self.navigator = self.window.navigator
        self.window.resize(1366, 700)
        self.window.show()

    @property
    def workspace(self):
        assert self.navigator.workspace, "no review is open"
        return self.navigator.workspace

    @property
    def session(self):
        return self.workspace.session

    @property
    def review(self):
        return self.session.review

    @property
    def player(self):
        return self.session.player

    @property
    def predictions(self):
        return self.workspace.predictions

    @property
    def queue_panel(self):
        return self.workspace.queue.panel

    def part(self, kind):
        """Return the open review's one widget or controller of a class."""
        (found,) = self.workspace.findChildren(kind)
        return found

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def wait_for_jobs(self):
        self.wait(lambda: not self.window.tasks.running)
        self.settle()

    def open(self, path):
        self.window.open(path)
        self.wait(lambda: self.navigator.has_review and not self.player.decoded.image.isNull())

    def show_review(self, review, recording):
        self.navigator.show_review(review, recording)
        self.wait(lambda: self.navigator.has_review)

    def press(self, *keys, settle=True):
        """Send keys to whatever has the focus. Without `settle`, no events run between them.

        A command's id stands for its menu item.
        """
        for key in keys:
            top = self.dialog() or self.window
            top.activateWindow()
            self.wait(lambda top=top: QApplication.activeWindow() is top)
            if settle and key in VERDICT_KEYS and self.navigator.has_review:
                self.frame()  # A verdict is taken only on what has been drawn.
                self.qtbot.wait(2)
            if key in self.window.commands:
                self.window.commands[key].trigger()
            else:
                combination = QKeySequence(key)[0]
                target = top.focusWidget() or top
                QTest.keyClick(target, combination.key(), combination.keyboardModifiers())
            if settle:
                self.settle()

    def settle(self):
        """Wait for the refresh of the summaries that follows an edit, if one is due."""
        self.wait(lambda: not (self.navigator.has_review and self.session.settle_timer.isActive()))

    def click(self, widget, point=None, modifier=Qt.KeyboardModifier.NoModifier):
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton, modifier, point or QPoint())

    def drag(self, widget, start, end):
        QTest.mousePress(widget, Qt.MouseButton.LeftButton, pos=start)
        QTest.mouseMove(widget, (start + end) / 2)
        QTest.mouseMove(widget, end)
        QTest.mouseRelease(widget, Qt.MouseButton.LeftButton, pos=end)

    def dialog(self):
        return QApplication.activeModalWidget()

    def frame(self):
        """The frame on screen, once the decoder has caught up."""
        self.wait(lambda: self.player.frame == self.player.target)
        return self.player.frame

    def go_to(self, frame):
        self.player.seek(frame)
        assert self.frame() == frame

    def right_click(self, widget, point):
        """Open a context menu, and return its items by their text, with those of its submenus."""
        event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, widget.mapToGlobal(point))
        QApplication.sendEvent(widget, event)
        menu = QApplication.activePopupWidget()
        menus = menu, *menu.findChildren(QMenu)
        items = {action.text(): action for each in menus for action in each.actions()}
        menu.close()
        return items

    def on_timeline(self, time_s, lane=None, view=None):
        plots = (view or self.timeline).plots
        rect = plots.rect_of(lane or plots.lanes[0])
        return QPoint(round(plots.x_of(time_s)), round(rect.center().y()))

    def click_row(self, row, **options):
        table = self.queue_panel.table
        self.click(
            table.viewport(), table.visualRect(table.model().index(row, 1)).center(), **options
        )

    def status(self):
        return self.window.statusBar().currentMessage()


@pytest.fixture(scope="session")
def themed(qapp):
    apply_theme(qapp)


@pytest.fixture(autouse=True)
def no_real_preferences(tmp_path_factory):
    folder = str(tmp_path_factory.mktemp("preferences"))
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)


@pytest.fixture(autouse=True)
def instant_reactions(monkeypatch):
    monkeypatch.setattr("lidwatch.gui.panels.queue.sight.REACTION_S", 0)


@pytest.fixture
def no_leaked_threads():
    before = set(threading.enumerate())
    yield
    for thread in threading.enumerate():
        if thread.name == CHECK_THREAD_NAME:
            thread.join()
    assert set(threading.enumerate()) <= before


@pytest.fixture
def analyst(qtbot, themed, no_leaked_threads, tmp_path, monkeypatch):
    monkeypatch.setattr(
        "lidwatch.core.video.demo.drowsy_drive.user_cache_path", lambda *_, **__: tmp_path
    )
    monkeypatch.setenv("LIDWATCH_REVIEWER", "Test analyst")
    analyst = Analyst(qtbot)
    yield analyst
    analyst.navigator.close_study()
    analyst.window.close()
    analyst.window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture(scope="session")
def analysed_folder(tmp_path_factory):
    """A numbered video whose review already holds made-up signals and states."""
    path = numbered_video(tmp_path_factory.mktemp("analysed") / "drive.mp4", len(STATES))
    recording, model = (
        load_video(path),
        model_of(STATES, provenance={"classifier": {"name": "made up"}}),
    )
    table = StoredSignals.empty(recording.times, {})
    table.analysed = len(STATES)
    table.columns["ear_per_eye"][:] = (0.3 - 0.12 * model.state)[:, None]
    table.columns["visibility"][:] = 1
    table.columns["head_pose"][:] = 0
    table.columns["face"][:] = np.arange(len(STATES))[:, None]
    table.columns["eyes"][:] = [[40, 70, 20, 0], [88, 70, 20, 0]]
    turn = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    table.columns["lids"][:] = np.stack([10 * np.cos(turn), 4 * np.sin(turn)], axis=1)
    with Review.for_recording(recording) as review:
        table.save(review.folder)
        save_states(review.folder, model)
    return path.parent


@pytest.fixture
def analysed_video(analysed_folder, tmp_path):
    shutil.copytree(analysed_folder, tmp_path, dirs_exist_ok=True)
    return tmp_path / "drive.mp4"


@pytest.fixture
def reviewing(analyst, analysed_video):
    analyst.open(analysed_video)
    return analyst
