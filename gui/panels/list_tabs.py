"""The queue and, as tabs beside it, the lists that a review comes to have."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QTabWidget, QWidget

from ..session.session import Session
from ..widgets.commands import Commands
from .changes import ChangesPanel
from .queue.panel import QueuePanel


class ListTabs(QTabWidget):
    def __init__(self, session: Session, commands: Commands, queue: QueuePanel) -> None:
        super().__init__(documentMode=True)
        self._review = session.review
        self.queue = queue
        self.changes = ChangesPanel(session, commands)
        self.addTab(self.queue, "Queue")
        self.addTab(self.changes, "Changes")
        self.tabBar().setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tabBar().setDrawBase(False)
        session.changed.connect(self._refresh)
        self._refresh()

    def sizeHint(self) -> QSize:
        return self.queue.sizeHint()

    def add_tab(self, title: str, widget: QWidget) -> None:
        self.addTab(widget, title)
        self._refresh()

    def show_changes(self) -> None:
        self.setCurrentWidget(self.changes)

    def step_through_changes(self, direction: int) -> None:
        self.show_changes()
        self.changes.step(direction)

    def _refresh(self) -> None:
        comparable = self._review.previous_settings is not None
        if not comparable and self.currentWidget() is self.changes:
            self.setCurrentWidget(self.queue)
        # Even when it changes nothing, this paints the whole list again.
        if self.isTabVisible(self.indexOf(self.changes)) != comparable:
            self.setTabVisible(self.indexOf(self.changes), comparable)
        self.tabBar().setVisible(sum(map(self.isTabVisible, range(self.count()))) > 1)
