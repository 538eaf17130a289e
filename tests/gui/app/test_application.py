"""What the user sees, and what is logged, when an exception is not caught."""

import subprocess
import sys
import threading

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from lidwatch.core.review.review import Review
from lidwatch.core.utils import error_log
from lidwatch.gui.app.application import UncaughtErrorHandler
from lidwatch.gui.widgets import messages

pytestmark = pytest.mark.qt_no_exception_capture


@pytest.fixture
def logged(qapp, tmp_path, monkeypatch):
    """Catch exceptions as the program does, and return a function that reads the log."""
    monkeypatch.setattr(error_log, "log_folder", lambda: tmp_path / "logs")
    monkeypatch.setattr(error_log, "_logged", {})
    monkeypatch.setattr(messages, "_silenced", set())
    for module in sys, threading:
        monkeypatch.setattr(module, "excepthook", module.excepthook)
    catcher = UncaughtErrorHandler(qapp)
    yield lambda: "".join(log.read_text("utf-8") for log in tmp_path.glob("logs/faults-*"))
    for box in boxes():
        box.close()
    catcher.deleteLater()


def boxes():
    shown = [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()]
    return [widget for widget in shown if isinstance(widget, QMessageBox)]


def fail():
    raise ValueError("no <b>such</b> luck")


def in_a_slot(_window):
    QTimer.singleShot(0, fail)


def on_a_thread(_window):
    thread = threading.Thread(target=fail)
    thread.start()
    thread.join()


def in_a_job(window):
    window.tasks.start("Failing", (fail() for _ in range(1)))


@pytest.mark.parametrize("raise_error", [in_a_slot, on_a_thread, in_a_job])
def test_a_repeated_error_is_one_dialog_and_one_entry_and_editing_goes_on(
    reviewing, logged, raise_error
):
    reviewing.press("2")
    for _ in range(3):
        raise_error(reviewing.window)
    reviewing.wait_for_jobs()
    reviewing.wait(boxes)
    QApplication.processEvents()
    (box,) = boxes()
    assert "no <b>such</b> luck" in box.text() and "faults-" in box.text()
    assert logged().count("Traceback") == 1
    assert "in fail" in logged() and "PySide6-Essentials 6." in logged()

    box.close()
    reviewing.press("Right", "2")
    with Review.open(reviewing.review.folder, read_only=True) as review:
        assert review.state.corrected[:3].tolist() == [True, True, False]


def test_an_error_comes_back_until_it_is_silenced_even_with_no_window(qtbot, logged):
    for silence in False, True:
        on_a_thread(None)
        qtbot.waitUntil(lambda: bool(boxes()))
        (box,) = boxes()
        box.checkBox().setChecked(silence)
        box.close()
    on_a_thread(None)
    QApplication.processEvents()
    assert not boxes()


BROKEN_START = """
import pathlib, sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMessageBox
import lidwatch.core.utils.error_log
from lidwatch.cli.main import main

def read_and_close(box, _event):
    print(box.text())
    QTimer.singleShot(0, box.close)

QMessageBox.showEvent = read_and_close
lidwatch.core.utils.error_log.log_folder = lambda: pathlib.Path(sys.argv[1])
sys.modules["lidwatch.gui.app.window"] = None
main([])
"""


def test_an_error_before_there_is_a_window_is_shown_and_ends_the_program(tmp_path):
    command = [sys.executable, "-c", BROKEN_START, tmp_path]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=60)
    (log,) = tmp_path.glob("faults-*")
    assert ended.returncode == 1
    assert "ModuleNotFoundError" in ended.stdout and str(log) in ended.stdout


OPENING = """
import pathlib, sys, threading
from lidwatch.gui.app.application import create_application

class ImportWatcher:
    def find_spec(self, name, *_):
        if name.startswith(("PySide6", "pyqtgraph", "lidwatch.gui")):
            print(threading.current_thread().name, name)

app = create_application()
from lidwatch.gui.app.window import MainWindow

window = MainWindow()
sys.meta_path.insert(0, ImportWatcher())
window.open(pathlib.Path(sys.argv[1]))
while not window.navigator.has_review:
    app.processEvents()
window.close()
"""


def test_opening_a_review_imports_qt_only_on_the_interface_thread(analysed_video):
    command = [sys.executable, "-c", OPENING, analysed_video]
    imports = subprocess.run(command, capture_output=True, text=True, timeout=60).stdout
    assert "MainThread pyqtgraph" in imports
    assert {line.split()[0] for line in imports.splitlines()} == {"MainThread"}
