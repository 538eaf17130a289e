"""Make docs/images/review.png from the demo: python docs/make_screenshots.py [FOLDER].

FOLDER keeps the demo and its analysis between runs; by default both are temporary.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QEventLoop, QSettings, QTimer

from lidwatch.gui.startup.application import application
from lidwatch.gui.window import MainWindow

TARGET = Path(__file__).parent / "images" / "review.png"
SIZE = 1500, 830
CLOSING_FRAMES = 4
FILMSTRIP_S = 2


def wait_until(condition: Callable[[], bool]) -> None:
    loop = QEventLoop()
    while not condition():
        QTimer.singleShot(50, loop.quit)
        loop.exec()


def photograph(folder: Path) -> None:
    window = MainWindow()
    window.resize(*SIZE)
    window.show()
    try:
        window.open_demo(folder)
        wait_until(lambda: not window.tasks.running)
        workspace = window.workspace
        for name in ("next_row", "confirm"):
            window.commands[name].trigger()
            wait_until(lambda: workspace.player.frame == workspace.player.target)
        event = workspace.review.events.at(workspace.player.target)
        assert event, "the demo has more than one event in its queue"
        frame = event.start_frame + CLOSING_FRAMES
        workspace.player.seek(frame)
        wait_until(lambda: workspace.player.frame == frame)
        workspace.viewport.show(event.start_s - 30, 60)
        drawn = time.monotonic() + FILMSTRIP_S
        wait_until(lambda: time.monotonic() > drawn)
        window.statusBar().clearMessage()
        TARGET.parent.mkdir(exist_ok=True)
        if not window.grab().save(str(TARGET)):
            sys.exit(f"{TARGET}: cannot write")
    finally:
        window.close()


if __name__ == "__main__":
    app = application()
    with TemporaryDirectory() as temporary:
        # The first layout, whatever has been made of it on this computer.
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, temporary)
        photograph(Path(sys.argv[1] if len(sys.argv) > 1 else temporary))
