"""The side panel: ratings, notes and the like, one at a time, and closed until wanted."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QComboBox,
    QHBoxLayout,
    QScrollArea,
    QTabWidget,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from ..widgets import Command, Commands, load_symbol, reveal

GROUP = "side_panels"


class SidePanels(QWidget):
    """Holds the panels under a chooser and a Close button. Each gets a command that toggles it."""

    close_requested = Signal()

    def __init__(self, commands: Commands) -> None:
        super().__init__()
        self._commands = commands
        self.chooser = QComboBox()
        self.chooser.setAccessibleName("Side panel")
        self.chooser.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.close_button = QToolButton()
        self.close_button.setIcon(load_symbol("cross"))
        self.close_button.setToolTip("Close this panel")
        self.close_button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.close_button.clicked.connect(self.close_requested)
        self._pages = QTabWidget(documentMode=True)
        self._pages.tabBar().hide()
        self.chooser.activated.connect(self._pages.setCurrentIndex)
        self._pages.currentChanged.connect(self._follow_page)

        header = QHBoxLayout()
        header.setContentsMargins(8, 4, 4, 0)
        header.addWidget(self.chooser)
        header.addStretch()
        header.addWidget(self.close_button)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addLayout(header)
        layout.addWidget(self._pages)

    def add(self, title: str, panel: QWidget) -> None:
        """Add a panel, with the command `side_` and its title's first word."""
        page = QScrollArea(widgetResizable=True)
        page.setFrameShape(QScrollArea.Shape.NoFrame)
        page.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        page.setWidget(panel)
        self.chooser.addItem(title)
        self._pages.addTab(page, title)
        command = Command(f"side_{title.split()[0].lower()}", title, caption=title, checkable=True)
        toggle = partial(self._toggle, panel)
        self._commands.add(command, toggle, group=GROUP, checked=partial(self._is_open, panel))

    def _is_open(self, panel: QWidget) -> bool:
        # The dock announces that it is hidden before the widgets in it are.
        dock = self.parentWidget()
        return dock is not None and dock.isVisible() and panel.isVisibleTo(self)

    def _toggle(self, panel: QWidget) -> None:
        if panel.isVisible():
            self.close_requested.emit()
        else:
            reveal(panel)

    def _follow_page(self, index: int) -> None:
        self.chooser.setCurrentIndex(index)
        if self.isVisible():
            self._commands.refresh()
