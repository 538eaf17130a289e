"""Make the manual's screenshots of the demo: python docs/make_screenshots.py.

It presses the keys that docs/getting-started.md gives, in a new review with the first layout.
"""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import av
from PIL import Image, ImageQt
from PySide6.QtCore import QEventLoop, QSettings, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from lidwatch.gui.app.application import create_application
from lidwatch.gui.app.window import MainWindow
from lidwatch.gui.dialogs.clips import ClipsDialog
from lidwatch.gui.widgets.docks import Docks

IMAGES = Path(__file__).parent / "images"
SIZE = 1440, 820
DRAWN_S = 1
INTO_CLIP_S = 2.6


def wait_until(condition: Callable[[], bool]) -> None:
    loop = QEventLoop()
    while not condition():
        QTimer.singleShot(50, loop.quit)
        loop.exec()


def let_it_draw() -> None:
    drawn = time.monotonic() + DRAWN_S
    wait_until(lambda: time.monotonic() > drawn)


def press(window: MainWindow, keys: str) -> None:
    player = window.navigator.workspace.session.player
    for key in keys.split():
        combination = QKeySequence(key)[0]  # pyright: ignore[reportIndexIssue]
        target = QApplication.focusWidget() or QApplication.activeWindow()
        assert target, "the window has the keyboard"
        QTest.keyClick(target, combination.key(), combination.keyboardModifiers())
        # A verdict that comes before its image is ignored.
        wait_until(lambda: player.frame == player.target)
        let_it_draw()


def save(name: str, image: Image.Image) -> None:
    """With a palette, which makes the file far smaller."""
    small = image.convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=1)
    small.save(IMAGES / f"{name}.png", optimize=True)


def photograph(name: str, widget: QWidget) -> None:
    let_it_draw()
    save(name, ImageQt.fromqpixmap(widget.grab()))


def review(window: MainWindow, folder: Path) -> None:
    window.opener.open_demo(folder)
    wait_until(lambda: not window.tasks.running)
    docks = window.navigator.workspace.findChild(Docks)

    press(window, "N Shift+F")
    window.statusBar().clearMessage()
    photograph("review", window)

    press(window, "C C C C C X")
    photograph("queue", docks["Queue"])

    press(window, "Ctrl+G 2 6 0 0 Return I Right O 1 Shift+F")
    photograph("correction", docks["Timeline"])

    press(window, "C Ctrl+E")
    dialog = window.findChild(ClipsDialog)
    assert dialog, "Ctrl+E asks which clips to export"
    dialog.burned.setChecked(True)
    dialog.folder_field.setText("clips")
    photograph("export", dialog)
    press(window, "Return")
    wait_until(lambda: not window.tasks.running)

    with av.open(max((folder / "clips").glob("*.mp4"))) as clip:
        frame = next(frame for frame in clip.decode(video=0) if frame.time >= INTO_CLIP_S)
        save("clip", frame.to_image())


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    app = create_application()
    sys.excepthook = sys.__excepthook__
    with TemporaryDirectory() as temporary:
        # Neither the layout nor the models of this computer belong in the screenshots.
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, temporary)
        os.environ["LIDWATCH_MODELS"] = temporary
        main = MainWindow()
        main.resize(*SIZE)
        main.show()
        try:
            review(main, Path(temporary))
        finally:
            main.close()
