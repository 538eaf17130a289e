"""Create the `QApplication`, and set up the process: theme, uncaught exceptions and Ctrl+C."""

import gc
import signal
import sys
import threading
from pathlib import Path

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication

from ...core.utils import LidwatchError, explain_low_memory, log_error
from ..widgets import apply_theme, show_unexpected_error

# Drawing takes the interpreter lock many times a frame. At the default 5 ms a turn, a busy
# analysis thread would make the window wait for most of them.
SWITCH_INTERVAL_S = 0.0005
INTERRUPT_CHECK_MS = 200
# At Python's 10, the middle generation would take 70 ms to collect after a job imports a library.
OLDER_GC_THRESHOLDS = 1, 40


class UncaughtErrorHandler(QObject):
    """Logs an exception that nothing caught, on any thread, and shows it in a dialog."""

    _caught = Signal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        # Queued even on the interface thread, which may be in the middle of painting.
        self._caught.connect(self._show, Qt.ConnectionType.QueuedConnection)
        sys.excepthook = lambda _kind, error, _trace: self.catch(error)
        threading.excepthook = lambda args: self.catch(args.exc_value or args.exc_type())

    def catch(self, error: BaseException) -> None:
        """Show an error. It is also logged, unless it is a `LidwatchError`, which is no bug."""
        error = explain_low_memory(error)
        self._caught.emit(error, None if isinstance(error, LidwatchError) else log_error(error))

    def _show(self, error: BaseException, log: Path | None) -> None:
        show_unexpected_error(error, log)


def create_application() -> QApplication:
    """Create the one application object of this process."""
    app = QApplication(["lidwatch"])
    app.setApplicationName("Lidwatch")
    app.setDesktopFileName("lidwatch")
    UncaughtErrorHandler(app)
    apply_theme(app)
    sys.setswitchinterval(SWITCH_INTERVAL_S)
    # A full garbage collection stops every thread, and would spend 100 ms on imported modules.
    gc.freeze()
    gc.set_threshold(gc.get_threshold()[0], *OLDER_GC_THRESHOLDS)

    # Python handles a signal only while it runs Python code, so a timer wakes it regularly.
    signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, app.closeAllWindows))
    waker = QTimer(app, interval=INTERRUPT_CHECK_MS)
    waker.timeout.connect(lambda: None)
    waker.start()
    return app
