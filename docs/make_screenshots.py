"""Make docs/images/review.png from the demo: python docs/make_screenshots.py [FOLDER].

FOLDER keeps the demo and its analysis between runs; by default both are temporary.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QEventLoop, QTimer

from lidwatch.core.events.events import Kind
from lidwatch.gui.application import application
from lidwatch.gui.window import MainWindow

TARGET = Path(__file__).parent / "images" / "review.png"
SIZE = 1500, 900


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
        microsleeps = [event for event in workspace.review.events if event.kind is Kind.MICROSLEEP]
        event = microsleeps[len(microsleeps) // 2]
        frame = (event.start_frame + event.end_frame) // 2
        workspace.player.seek(frame)
        wait_until(lambda: workspace.player.frame == frame)
        workspace.viewport.show(event.start_s - 55, 80)
        window.statusBar().clearMessage()
        TARGET.parent.mkdir(exist_ok=True)
        if not window.grab().save(str(TARGET)):
            sys.exit(f"{TARGET}: cannot write")
    finally:
        window.close()


if __name__ == "__main__":
    app = application()
    with TemporaryDirectory() as temporary:
        photograph(Path(sys.argv[1] if len(sys.argv) > 1 else temporary))
