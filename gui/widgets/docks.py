"""The panels round the video: moving, hiding and focusing them, and remembering where they are."""

from collections.abc import Callable

from PySide6.QtCore import QByteArray, QEvent, QObject, QRectF, QSize, Qt, Signal
from PySide6.QtWidgets import (
    QApplication,
    QDockWidget,
    QMainWindow,
    QScrollArea,
    QTabWidget,
    QWidget,
)

from .preferences import read_preference, write_preference

LAYOUT_KEY = "layout"
LAYOUT_VERSION = 1
"""Raised when the docks change, so that older layouts are passed over."""


class Docks(QObject):
    changed = Signal()

    def __init__(self, host: QMainWindow) -> None:
        super().__init__(host)
        self._host = host
        self._docks: dict[str, QDockWidget] = {}
        self._focus: dict[str, QWidget] = {}
        self.unlocked = False
        """They have title bars to be dragged by, which cost room."""
        host.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        host.setDockNestingEnabled(True)

    def __getitem__(self, name: str) -> QDockWidget:
        return self._docks[name]

    def add(self, name: str, panel: QWidget, focus: QWidget | None = None) -> None:
        self._docks[name] = dock = QDockWidget(name, self._host)
        self._focus[name] = focus or panel
        dock.setObjectName(name)
        dock.setWidget(panel)
        dock.topLevelChanged.connect(self._fit_title_bars)
        dock.toggleViewAction().toggled.connect(self.changed)
        self._fit_title_bars()

    def is_shown(self, name: str) -> bool:
        return not self[name].isHidden()

    def toggle(self, name: str) -> None:
        self[name].setVisible(not self.is_shown(name))
        self[name].raise_()

    def focus(self, name: str) -> None:
        reveal(self._focus[name])
        self[name].activateWindow()
        panel = self._focus[name]
        while isinstance(panel, QTabWidget):
            panel = panel.currentWidget()
        takers = (
            widget
            for widget in (panel, *panel.findChildren(QWidget))
            if widget.isVisible() and widget.focusPolicy() & Qt.FocusPolicy.TabFocus
        )
        (panel.focusProxy() or next(takers, panel)).setFocus()

    def toggle_lock(self) -> None:
        self.unlocked = not self.unlocked
        self._fit_title_bars()

    def save(self) -> None:
        write_preference(LAYOUT_KEY, to_base64(self._host.saveState(LAYOUT_VERSION)))

    def restore(self) -> None:
        self._host.restoreState(from_base64(read_preference(LAYOUT_KEY, "")), LAYOUT_VERSION)
        self._fit_title_bars()

    def _fit_title_bars(self) -> None:
        for dock in self._docks.values():
            blank = dock.titleBarWidget()
            if not (self.unlocked or dock.isFloating()):
                dock.setTitleBarWidget(blank or QWidget())
            elif blank:
                dock.setTitleBarWidget(None)  # pyright: ignore[reportArgumentType]
                blank.deleteLater()


class CappedScrollArea(QScrollArea):
    """Gives a panel the height it needs up to `most`, then scrolls: the window must not grow."""

    def __init__(self, panel: QWidget, most: int) -> None:
        super().__init__(widgetResizable=True)
        self._panel, self._most = panel, most
        self.setWidget(panel)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def minimumSizeHint(self) -> QSize:
        needed = self._panel.minimumSizeHint().expandedTo(self._panel.minimumSize())
        # A dock with a blank title bar gives one pixel less than it is asked for.
        return QSize(needed.width(), min(needed.height() + 1, self._most))

    def bring_into_view(self, place: Callable[[], QRectF]) -> None:
        """`place` is asked for only once the panel has taken its new size."""
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        rect = place().toRect()
        self.ensureVisible(0, rect.center().y(), 0, rect.height() // 2 + 2)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self.updateGeometry()
        return super().viewportEvent(event)


def reveal(panel: QWidget) -> None:
    """Bring it to the front of whichever tabs and docks hold it."""
    holder = panel.parentWidget()
    while holder:
        if isinstance(holder, QTabWidget):
            for page in filter(None, map(holder.widget, range(holder.count()))):
                if page.isAncestorOf(panel):
                    holder.setCurrentWidget(page)
        elif isinstance(holder, QDockWidget):
            holder.show()
            holder.raise_()
        holder = holder.parentWidget()


def to_base64(state: QByteArray) -> str:
    return bytes(state.toBase64().data()).decode()


def from_base64(text: str) -> QByteArray:
    return QByteArray.fromBase64(text.encode(errors="ignore"))
