"""Make the manual's screenshots of the demo: python docs/make_screenshots.py.

It does with the mouse what docs/getting-started.md says, in a new review with the first layout.
"""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import av
from PIL import Image, ImageQt
from PySide6.QtCore import QEventLoop, QPoint, QSettings, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from lidwatch.gui.app.application import create_application
from lidwatch.gui.app.window import MainWindow
from lidwatch.gui.dialogs.exported import ExportedNote
from lidwatch.gui.dialogs.report import ReportDialog
from lidwatch.gui.timeline import TimelineView
from lidwatch.gui.widgets.docks import Docks

IMAGES = Path(__file__).parent / "images"
SIZE = 1600, 940
DRAWN_S = 1
INTO_CLIP_S = 2.6
CONCLUSION = "Five microsleeps in 70 s. The car warned late of one, and missed the longest."


def wait_until(condition: Callable[[], bool]) -> None:
    loop = QEventLoop()
    while not condition():
        QTimer.singleShot(50, loop.quit)
        loop.exec()


def let_it_draw() -> None:
    drawn = time.monotonic() + DRAWN_S
    wait_until(lambda: time.monotonic() > drawn)


def click(widget: QWidget, point: QPoint | None = None) -> None:
    assert widget.isVisible() and widget.isEnabled()
    QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=point or widget.rect().center())
    let_it_draw()


def await_frame(window: MainWindow) -> None:
    """A verdict that comes before its image is ignored."""
    player = window.navigator.workspace.session.player
    wait_until(lambda: player.frame == player.target)
    let_it_draw()


def click_row(window: MainWindow, row: int) -> None:
    table = window.navigator.workspace.queue.panel.table
    click(table.viewport(), table.visualRect(table.model().index(row, 1)).center())
    await_frame(window)


def drag_start_of_event(window: MainWindow, by_s: float) -> None:
    workspace = window.navigator.workspace
    timeline, session = workspace.findChild(TimelineView), workspace.session
    start_s = session.review.state.events.at(session.player.frame).start_s
    y = round(timeline.plots.rect_of(timeline.state_lane).center().y())
    start, end = (QPoint(round(timeline.plots.x_of(at)), y) for at in (start_s, start_s + by_s))
    QTest.mousePress(timeline, Qt.MouseButton.LeftButton, pos=start)
    QTest.mouseMove(timeline, end)
    QTest.mouseRelease(timeline, Qt.MouseButton.LeftButton, pos=end)
    QTest.mouseMove(timeline, QPoint(1, 1))
    await_frame(window)


def save(name: str, image: Image.Image) -> None:
    """With a palette, which makes the file far smaller."""
    small = image.convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=1)
    small.save(IMAGES / f"{name}.png", optimize=True)


def photograph(name: str, widget: QWidget) -> None:
    let_it_draw()
    save(name, ImageQt.fromqpixmap(widget.grab()))


def review(window: MainWindow, folder: Path) -> None:
    window.opener.open_demo(folder)
    wait_until(lambda: not window.tasks.running and "lane_warnings" in window.commands)
    workspace = window.navigator.workspace
    docks, queue = workspace.findChild(Docks), workspace.queue.panel

    click_row(window, 0)
    window.statusBar().clearMessage()
    photograph("review", window)

    all_but_the_warning = [queue.buttons.confirm] * (len(workspace.queue.cursor.queue) - 1)
    for button in *all_but_the_warning, queue.buttons.reject:
        click(button)
        await_frame(window)
    assert not workspace.queue.cursor.queue.waiting, "the queue is as the manual says"
    photograph("queue", docks["Queue"])

    click_row(window, 4)
    drag_start_of_event(window, -0.12)
    photograph("correction", docks["Timeline"])

    click(queue.buttons.confirm)
    click(queue.next_step.buttons["export_report"])
    dialog = window.findChild(ReportDialog)
    dialog.conclusion.setPlainText(CONCLUSION)
    dialog.folder_field.setText("report")
    photograph("export", dialog)
    click(dialog.export_button)
    wait_until(lambda: not window.tasks.running)
    assert window.findChild(ExportedNote).open_button.isVisible()

    with av.open(max((folder / "report" / "clips").glob("*.mp4"))) as clip:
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
        os.environ["LIDWATCH_REVIEWER"] = "Analyst"
        main = MainWindow()
        main.resize(*SIZE)
        main.show()
        try:
            review(main, Path(temporary))
        finally:
            main.close()
