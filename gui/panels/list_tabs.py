"""Show the queue, the changes of a re-run and the agreement as tabs."""

from functools import partial

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtWidgets import QTabWidget, QWidget

from ..session import Session
from ..widgets import Commands
from .changes import ChangesPanel
from .queue.panel import QueuePanel


class ListTabs(QTabWidget):
    """The tabs. Their bar is hidden while only the queue has anything to show."""

    def __init__(self, session: Session, commands: Commands, queue: QueuePanel) -> None:
        super().__init__(documentMode=True)
        self._review = session.review
        self._laid_out_for: tuple[QSize, QSize] | None = None
        self.queue = queue
        self.changes = ChangesPanel(session, commands)
        self.addTab(self.queue, "Queue")
        self.addTab(self.changes, "Changes")
        self.tabBar().setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tabBar().setDrawBase(False)
        session.changed.connect(self._refresh)
        self._refresh()

    def bind_commands(self, commands: Commands) -> None:
        for name, direction in ("previous_change", -1), ("next_change", 1):
            commands.bind(
                name, partial(self._step_through_changes, direction), enabled=self._has_changes
            )

    def sizeHint(self) -> QSize:
        return self.queue.sizeHint()

    def event(self, event: QEvent) -> bool:
        # Any label's new text asks for a layout, for which Qt would repaint the whole list.
        if event.type() == QEvent.Type.LayoutRequest:
            hints = self.minimumSizeHint(), self.tabBar().sizeHint()
            if hints == self._laid_out_for:
                return True
            self._laid_out_for = hints
        return super().event(event)

    def add_tab(self, title: str, widget: QWidget) -> None:
        self.addTab(widget, title)
        self._refresh()

    def show_changes(self) -> None:
        self.setCurrentWidget(self.changes)

    def _step_through_changes(self, direction: int) -> None:
        self.show_changes()
        self.changes.step(direction)

    def _has_changes(self) -> bool:
        return self._review.previous_settings is not None

    def _refresh(self) -> None:
        comparable = self._has_changes()
        if not comparable and self.currentWidget() is self.changes:
            self.setCurrentWidget(self.queue)
        # Setting it repaints the whole list, even if nothing changes.
        if self.isTabVisible(self.indexOf(self.changes)) != comparable:
            self.setTabVisible(self.indexOf(self.changes), comparable)
        self.tabBar().setVisible(sum(map(self.isTabVisible, range(self.count()))) > 1)
