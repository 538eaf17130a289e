"""What the panels of the record have in common."""

from collections.abc import Callable

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from ...core.eyes.states import Span
from ..docks import reveal
from ..session import Session
from ..text import short_time

MARGINS = 8, 6, 8, 6


class Panel(QWidget):
    """Follows the review only while it can be seen."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._review = session, session.review
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(0)
        session.settled.connect(self._follow)

    def refresh(self) -> None:
        raise NotImplementedError

    def reveal(self) -> None:
        reveal(self)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _follow(self) -> None:
        if self.isVisible():
            self.refresh()

    def _change(self, change: Callable[[], object], done: str) -> bool:
        if not self._session.attempt(change, "The change was not made."):
            return False
        self._session.announce(done)
        self.refresh()
        return True

    def _time_of(self, span: Span, decimals: int = 0) -> str:
        times = self._review.times
        start_s, end_s = float(times.starts[span[0]]), float(times.ends[span[1]])
        return f"{short_time(start_s, decimals)} to {short_time(end_s, decimals)}"
