"""What the user can do while a page is being built in steps."""

import gc
import subprocess
import sys
import threading
import weakref

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from lidwatch.core.review.review import Review
from lidwatch.core.study import Study
from lidwatch.core.utils import LidwatchError
from lidwatch.core.video.sources.video_file import load_video
from lidwatch.gui.app.window import KEY_IGNORED
from lidwatch.gui.pages.study.page import StudyPage
from lidwatch.gui.pages.workspace import Workspace
from lidwatch.gui.widgets.tasks import SteppedTask


def take_steps(task, count):
    """Take a task's first steps. Return whether it still has more."""
    ended = []
    task.ended.connect(lambda: ended.append(True))
    while count and not ended:
        SteppedTask._step(task)
        for thread in threading.enumerate():  # A step may wait for a job that reads ahead.
            if thread.name == "Opening":
                thread.join()
        QApplication.sendPostedEvents(None, QEvent.Type.MetaCall)
        count -= 1
    return not ended


def assert_gone(analyst, page_class):
    analyst.wait(lambda: not analyst.navigator.jobs)
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert analyst.navigator.currentWidget() is analyst.navigator.start_page
    assert not analyst.window.findChildren(page_class)


def test_a_review_is_released_wherever_its_building_is_cancelled(analyst, analysed_video):
    recording, commands = load_video(analysed_video), set(analyst.window.commands)
    for count in range(0, 100, 3):
        review = Review.for_recording(recording)
        assert not review.read_only
        task = analyst.navigator.show_review(review, recording)
        if not take_steps(task, count):
            break
        assert not analyst.window.commands["confirm"].isEnabled()
        task.cancel()
        assert_gone(analyst, Workspace)
        assert set(analyst.window.commands) == commands
    assert count > 10 and analyst.navigator.has_review


def test_a_study_is_released_wherever_its_building_is_stopped(analyst, tmp_path):
    for count in range(20):
        if not take_steps(analyst.navigator.show_study(Study(tmp_path)), count):
            break
        analyst.navigator.close_review()
        assert_gone(analyst, StudyPage)
    assert count > 2 and analyst.navigator.on_study


def test_a_review_is_released_if_its_page_cannot_be_built(analyst, analysed_video, monkeypatch):
    def fail(*_):
        raise LidwatchError("no room")

    shown = []
    monkeypatch.setattr("lidwatch.gui.pages.workspace.TagController", fail)
    monkeypatch.setattr("lidwatch.gui.app.navigator.show_unexpected_error", shown.append)
    analyst.window.open(analysed_video)
    analyst.wait(lambda: shown and not analyst.navigator.on_review)
    assert_gone(analyst, Workspace)
    with Review.for_recording(load_video(analysed_video)) as review:
        assert not review.read_only


def test_a_key_between_two_reviews_does_nothing_and_says_so(reviewing):
    reviewing.go_to(100)
    reviewing.press("Right")
    other = Review.open(reviewing.review.folder, read_only=True)
    reviewing.navigator.show_review(other, reviewing.session.recording)
    reviewing.press("C", settle=False)
    assert reviewing.status() == KEY_IGNORED
    reviewing.wait(lambda: reviewing.navigator.has_review)
    assert reviewing.review.state.events.at(100).status == "unreviewed"


def test_a_closed_review_is_freed_as_the_next_one_opens(analyst, analysed_video):
    gc.disable()  # A collection by chance would move the first page to an older generation.
    try:
        analyst.open(analysed_video)
        signals = weakref.ref(analyst.review.state.signals)
        analyst.open(analysed_video)
        analyst.overview.grab()
    finally:
        gc.enable()
    assert signals() is None


STOPPED_IMPORT = """
import pathlib, sys
from PySide6.QtCore import QTimer
from lidwatch.gui.app.application import create_application

app = create_application()
from lidwatch.gui.app.window import MainWindow
from lidwatch.gui.widgets import imports

imports.HANDLE_EVENTS_EVERY_S = 0
sys.excepthook = sys.__excepthook__
window, path = MainWindow(), pathlib.Path(sys.argv[1])

def open_again_mid_import():
    if "pyqtgraph" in sys.modules:
        timer.stop()
        print("half imported:", not hasattr(sys.modules["pyqtgraph"], "ViewBox"))
        window.open(path)

timer = QTimer(interval=0, timeout=open_again_mid_import)
timer.start()
window.open(path)
while not window.navigator.has_review:
    app.processEvents()
print("read-only:", window.navigator.review.read_only)
window.close()
"""


@pytest.mark.slow
def test_events_are_handled_while_pyqtgraph_is_imported(analysed_video):
    command = [sys.executable, "-c", STOPPED_IMPORT, analysed_video]
    ran = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert ran.stdout.splitlines() == ["half imported: True", "read-only: False"], ran.stderr
    assert "Traceback" not in ran.stderr
