"""The note that ends an export, and offers to open its folder."""

from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from ..widgets import Banner

SHOWN_MS, WIDTH, MARGIN = 30_000, 560, 12


class ExportedNote(Banner):
    """Lies over the bottom right of a page for a while, so that no panel moves."""

    def __init__(self, page: QWidget, text: str, folder: Path) -> None:
        super().__init__("prompt", "Close", self.close)
        self.setParent(page)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._page, self._folder = page, folder
        self.open_button = self.add_button("Open folder", self._open_folder)
        self.set_message(text)
        self._place()
        page.installEventFilter(self)
        timer = QTimer(self, interval=SHOWN_MS)
        timer.timeout.connect(self._close_unless_in_use)
        timer.start()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _place(self) -> None:
        width = min(WIDTH, self._page.width() - 2 * MARGIN)
        height = self.heightForWidth(width) + MARGIN
        left, top = self._page.width() - width - MARGIN, self._page.height() - height - MARGIN
        self.setGeometry(left, top, width, height)
        self.raise_()

    def _close_unless_in_use(self) -> None:
        # The analyst may be in another program while a long export ends.
        if self.isActiveWindow() and not self.underMouse():
            self.close()

    def _open_folder(self) -> None:
        if QDesktopServices.openUrl(QUrl.fromLocalFile(self._folder.resolve())):
            self.close()
        else:
            self.set_message(f"No program could open the folder. It is {self._folder.resolve()}")
            self._place()


def show_exported(page: QWidget, text: str, folder: Path) -> None:
    """Say what was exported, with an Open folder button, in place of any earlier note."""
    for earlier in page.findChildren(ExportedNote):
        earlier.close()
    ExportedNote(page, text, folder)
