"""The agreement, and under it the disagreements as a queue to settle."""

from collections.abc import Callable
from itertools import groupby

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from ...core.agreement.comparison import Comparison
from ...core.eyes.states import EyeState, Span
from ...core.wording import counted
from ..bars import Commands
from ..panels.table import list_view
from ..session import Session
from ..text import label, span_name
from ..timeline.viewport import Viewport
from .figures import FiguresView
from .table import WIDEST, DisagreementTable

RUNS_TOLD = 5
FEWEST_ROWS = 8


class AgreementPanel(QWidget):
    def __init__(
        self, session: Session, comparison: Comparison, viewport: Viewport, commands: Commands
    ) -> None:
        super().__init__()
        self._session, self._comparison, self._viewport = session, comparison, viewport
        self._model = DisagreementTable(session, comparison, self)
        self._stale, self._begun, self._settled = True, False, 0
        self.figures = FiguresView()
        self.summary = label(wrap=True)
        self.summary.setContentsMargins(10, 2, 10, 2)
        self.table = list_view("Disagreements", self._model, WIDEST.values())
        self.table.setFocusPolicy(Qt.FocusPolicy.NoFocus)

        buttons = QHBoxLayout()
        buttons.setContentsMargins(8, 4, 8, 4)
        buttons.setSpacing(6)
        for name in ("keep_first", "take_second"):
            command = commands[name]
            keys = command.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            button = QPushButton(f"{command.iconText()}\n{keys}")
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            button.clicked.connect(command.trigger)
            buttons.addWidget(button)
            if session.review.read_only:
                button.hide()
        layout = QVBoxLayout(self)
        layout.setSpacing(0)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.figures)
        layout.addWidget(self.table, stretch=1)
        layout.addWidget(self.summary)
        layout.addLayout(buttons)

        self.table.clicked.connect(lambda index: self._go_to(index.row()))
        self.figures.before.toggled.connect(lambda: self.figures.show_for(comparison))
        session.changed.connect(self._outdate)
        session.player.shown.connect(self._follow)

    def next(self) -> None:
        self._refresh()
        self._go_to(self.table.currentIndex().row() + 1)

    def keep_first(self) -> None:
        self._settle(self._comparison.keep_first, "Kept the first reviewer's")

    def take_second(self) -> None:
        self._settle(self._comparison.take_second, "Took the second reviewer's")

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _settle(self, settle: Callable[[int, int], Span], done: str) -> None:
        self._refresh()
        session, row = self._session, self.table.currentIndex().row()
        if row < 0 or not self._in_view(self._model.frames(row)):
            self._go_to(max(row, 0))  # Nothing is settled unseen.
            return
        span = self._model.frames(row)
        if session.attempt(lambda: settle(*span)):
            session.announce(f"{done} labels on {span_name(span)}")
            if self._model.rowCount():
                self._go_to(row)

    def _in_view(self, span: Span) -> bool:
        times, viewport = self._session.times, self._viewport
        return times.starts[span[0]] < viewport.end_s and times.ends[span[1]] > viewport.start_s

    def _go_to(self, row: int) -> None:
        if not self._model.rowCount():
            self._session.told.emit("No disagreement is left")
            return
        self._make_room()
        self._choose(row % self._model.rowCount())
        first, last = self._model.frames(self.table.currentIndex().row())
        self._viewport.show_span(first, last)
        self._session.player.seek(first)

    def _make_room(self) -> None:
        """As settling begins, the matrix gives way to the list if that is cramped."""
        rows = self.table.viewport().height() // self.table.rowHeight(0)
        if not self._begun and rows < min(FEWEST_ROWS, self._model.rowCount()):
            self.figures.detailed.setChecked(False)
        self._begun = True

    def _choose(self, row: int) -> None:
        self.table.selectRow(row)
        self.table.scrollTo(self._model.index(row, 0))
        span = self._model.frames(row)
        one, other = map(_spelled_out, self._model.pairs.states(*span))
        self.summary.setText(
            f"{row + 1:,} of {self._model.rowCount():,} left, {self._settled:,} settled:"
            f" {span_name(span)}"
            f"\nFirst: {one}\nSecond: {other}"
        )

    def _row_at_playhead(self) -> int | None:
        frame, model = self._session.player.target, self._model
        rows = np.flatnonzero((model.first <= frame) & (frame <= model.last))
        return int(rows[0]) if len(rows) else None

    def _follow(self) -> None:
        """So undo brings back what it unsettled. Playing on past the choice leaves it alone."""
        if self.isVisible() and not self._session.player.rate:
            row = self._row_at_playhead()
            if row is not None and row != self.table.currentIndex().row():
                self._choose(row)

    def _outdate(self) -> None:
        self._stale = True
        if self.isVisible():
            self._refresh()

    def _refresh(self) -> None:
        if not self._stale:
            return
        self._stale, model = False, self._model
        model.refresh()
        self._settled = self._comparison.settled(model.rowCount())
        self.figures.show_for(self._comparison)
        if (row := self._row_at_playhead()) is not None:
            self._choose(row)
        elif model.rowCount():
            left = counted(model.rowCount(), "disagreement")
            self.summary.setText(f"{left} left, {self._settled:,} settled. Choose one to see it.")
        elif self._comparison.now.agreement().frames:
            self.summary.setText(f"No disagreement is left; {self._settled:,} settled.")
        else:
            self.summary.setText("Nothing to compare yet. Choose Label blind in the Review menu.")


def _spelled_out(states: np.ndarray) -> str:
    runs = [
        f"{len(list(run)):,} {EyeState(state).label}" for state, run in groupby(states.tolist())
    ]
    return ", ".join(runs[:RUNS_TOLD]) + (", …" if len(runs) > RUNS_TOLD else "")
