"""What belongs to the whole process: the theme, and what happens to faults and to Ctrl+C."""

import gc
import signal
import sys

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from ..theme import apply_theme
from .faults import FaultCatcher

# Drawing takes the interpreter lock many times a frame; at the default 5 ms a turn, a busy
# analysis thread would make the window wait for most of them.
SWITCH_INTERVAL_S = 0.0005
INTERRUPT_CHECK_MS = 200


def application() -> QApplication:
    app = QApplication(["lidwatch"])
    app.setApplicationName("Lidwatch")
    app.setDesktopFileName("lidwatch")
    FaultCatcher(app)
    apply_theme(app)
    sys.setswitchinterval(SWITCH_INTERVAL_S)
    # A full collection stops every thread, and would spend 100 ms on what the imports made.
    gc.freeze()

    # Python sees a signal only while it runs, so a timer wakes it now and then.
    signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, app.closeAllWindows))
    waker = QTimer(app, interval=INTERRUPT_CHECK_MS)
    waker.timeout.connect(lambda: None)
    waker.start()
    return app
