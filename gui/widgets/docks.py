"""Dockable panels: showing, focusing and moving them, and saving their layout."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QByteArray, QEvent, QObject, QRectF, QSize, Qt, Signal, SignalInstance
from PySide6.QtWidgets import (
    QApplication,
    QDockWidget,
    QMainWindow,
    QScrollArea,
    QTabWidget,
    QWidget,
)

from .commands import Commands
from .preferences import read_preference, write_preference
from .stage import Stage

LAYOUT_KEY = "layouts"
LAYOUT_VERSION = 3
"""Raise this when the set of docks changes, so that older saved layouts are ignored."""


class Docks(QObject):
    """The dock widgets of one window, by title."""

    changed = Signal()
    """A dock was shown or hidden."""

    def __init__(self, host: QMainWindow) -> None:
        super().__init__(host)
        self._host = host
        self._docks: dict[str, QDockWidget] = {}
        self.unlocked = False
        """Whether the docks have title bars to drag them by. These take room, so start off."""
        host.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        host.setDockNestingEnabled(True)

    def __getitem__(self, title: str) -> QDockWidget:
        return self._docks[title]

    def add(self, title: str, panel: QWidget) -> None:
        """Put a panel in a new dock."""
        self._docks[title] = dock = QDockWidget(title, self._host)
        dock.setObjectName(title)
        dock.setWidget(panel)
        dock.topLevelChanged.connect(self._update_title_bars)
        dock.toggleViewAction().toggled.connect(self.changed)
        self._update_title_bars()

    def bind_commands(self, commands: Commands) -> None:
        """Bind `unlock_panels`, and `show_TITLE_panel` for each dock that has that command."""
        commands.bind("unlock_panels", self.toggle_lock, checked=lambda: self.unlocked)
        for title in self._docks:
            if (id := f"show_{title.lower()}_panel") in commands:
                toggle, is_shown = partial(self.toggle, title), partial(self.is_shown, title)
                commands.bind(id, toggle, checked=is_shown)

    def is_shown(self, title: str) -> bool:
        return not self[title].isHidden()

    def toggle(self, title: str) -> None:
        """Show a hidden dock, or hide a shown one."""
        self[title].setVisible(not self.is_shown(title))
        self[title].raise_()

    def toggle_lock(self) -> None:
        self.unlocked = not self.unlocked
        self._update_title_bars()

    def save(self, name: str) -> None:
        """Save the layout under a name in the user's preferences."""
        write_preference(f"{LAYOUT_KEY}/{name}", to_base64(self._host.saveState(LAYOUT_VERSION)))

    def restore(self, name: str) -> None:
        """Apply the layout that was saved under a name, if there is a valid one."""
        saved = read_preference(f"{LAYOUT_KEY}/{name}", "")
        self._host.restoreState(from_base64(saved), LAYOUT_VERSION)
        self._update_title_bars()

    def _update_title_bars(self) -> None:
        # An empty widget in place of the title bar is how Qt hides one.
        for dock in self._docks.values():
            blank = dock.titleBarWidget()
            if not (self.unlocked or dock.isFloating()):
                dock.setTitleBarWidget(blank or QWidget())
            elif blank:
                dock.setTitleBarWidget(None)  # pyright: ignore[reportArgumentType]
                blank.deleteLater()


class CappedScrollArea(QScrollArea):
    """Gives a panel the height it needs up to a limit, then scrolls rather than grow the window."""

    def __init__(self, panel: QWidget, max_height: int) -> None:
        super().__init__(widgetResizable=True)
        self._panel, self._max_height = panel, max_height
        self.setWidget(panel)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def minimumSizeHint(self) -> QSize:
        needed = self._panel.minimumSizeHint().expandedTo(self._panel.minimumSize())
        # A dock with a blank title bar gives one pixel less than it is asked for.
        return QSize(needed.width(), min(needed.height() + 1, self._max_height))

    def bring_into_view(self, get_rect: Callable[[], QRectF]) -> None:
        """Scroll to a part of the panel. `get_rect` is called after any pending resize."""
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        rect = get_rect().toRect()
        self.ensureVisible(0, rect.center().y(), 0, rect.height() // 2 + 2)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self.updateGeometry()
        return super().viewportEvent(event)


class _Follower(QObject):
    def __init__(self, widget: QWidget, update: Callable[[], object]) -> None:
        super().__init__(widget)
        self._widget, self._update, self._stale = widget, update, True
        widget.installEventFilter(self)

    def follow(self) -> None:
        self._stale = not self._widget.isVisible()
        if not self._stale:
            self._update()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show and self._stale:
            self.follow()
        return False


def follow_when_shown(
    widget: QWidget, update: Callable[[], object], *signals: SignalInstance
) -> None:
    """Call `update` after each signal while a widget is visible, or else when it next appears."""
    follower = _Follower(widget, update)
    for signal in signals:
        signal.connect(follower.follow)


def reveal(panel: QWidget) -> None:
    """Bring a panel to the front of all the tabs and docks that contain it."""
    ancestor = panel.parentWidget()
    while ancestor:
        if isinstance(ancestor, QTabWidget):
            for page in filter(None, map(ancestor.widget, range(ancestor.count()))):
                if page.isAncestorOf(panel):
                    ancestor.setCurrentWidget(page)
        elif isinstance(ancestor, QDockWidget):
            ancestor.show()
            ancestor.raise_()
        elif isinstance(ancestor, Stage):
            front = ancestor.currentWidget()
            if front and not front.isAncestorOf(panel):
                ancestor.uncover()
        ancestor = ancestor.parentWidget()


def to_base64(state: QByteArray) -> str:
    """Encode a window's saved state or geometry as text, for the preferences."""
    return bytes(state.toBase64().data()).decode()


def from_base64(text: str) -> QByteArray:
    """Reverse `to_base64`."""
    return QByteArray.fromBase64(text.encode(errors="ignore"))
