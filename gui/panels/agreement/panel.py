"""Show how well two reviewers agree, and list their disagreements to settle."""

from collections.abc import Callable
from itertools import groupby
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShowEvent
from PySide6.QtWidgets import QCheckBox, QGridLayout, QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from ....core.eyes import EyeState
from ....core.review.agreement import (
    ReviewerComparison,
    format_coverage,
    format_headline,
    format_matrix,
)
from ....core.signals import Interval
from ....core.utils import format_count, format_timecode
from ...session import Session, Viewport
from ...widgets import (
    STATE_COLOURS,
    Commands,
    Index,
    Role,
    TableModel,
    format_duration_ms,
    format_frames,
    make_label,
    make_table_view,
)

WIDEST = {"Start": "0:00:00.0", "Differs": "000.00 s", "First": "unknown", "Second": "unknown"}
MAX_RUNS_SHOWN = 5
MIN_VISIBLE_ROWS = 8


class AgreementMetricsView(QWidget):
    """Kappa, the confusion matrix and each state's F1, before settling or now."""

    def __init__(self) -> None:
        super().__init__()
        self.headline = make_label(role="heading", wrap=True)
        self.coverage = make_label(role="dim", wrap=True)
        self.before = QCheckBox("Before settling")
        self.before.setChecked(True)
        self.before.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.before.setToolTip("Settling raises agreement, so report the values from before it.")

        grid, size = QGridLayout(), len(EyeState) + 1
        grid.setSpacing(2)
        self.cells = [
            [make_label(role="" if row and column else "dim") for column in range(size + 1)]
            for row in range(size)
        ]
        for row, cells in enumerate(self.cells):
            for column, cell in enumerate(cells):
                side = Qt.AlignmentFlag.AlignRight if column else Qt.AlignmentFlag.AlignLeft
                cell.setAlignment(side)
                grid.addWidget(cell, row, column)
        self.details = QWidget()
        inner = QVBoxLayout(self.details)
        inner.setContentsMargins(0, 0, 0, 0)
        inner.addLayout(grid)
        inner.addWidget(self.coverage)
        self.detailed = QCheckBox("Matrix")
        self.detailed.setChecked(True)
        self.detailed.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.detailed.toggled.connect(self.details.setVisible)
        switches = QHBoxLayout()
        switches.addWidget(self.before)
        switches.addStretch()
        switches.addWidget(self.detailed)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 6, 10, 6)
        layout.addWidget(self.headline)
        layout.addLayout(switches)
        layout.addWidget(self.details)

    def show_for(self, comparison: ReviewerComparison) -> None:
        pairs = comparison.before_settling if self.before.isChecked() else comparison.current
        agreement = pairs.agreement()
        self.before.setVisible(comparison.settling_started)
        self.headline.setText(format_headline(agreement))
        self.coverage.setText(format_coverage(pairs))
        for cells, texts in zip(self.cells, format_matrix(agreement), strict=True):
            for cell, text in zip(cells, texts, strict=True):
                cell.setText(text)


class DisagreementTable(TableModel):
    """The table model of the disagreements that are not settled yet."""

    def __init__(self, session: Session, comparison: ReviewerComparison, parent: QWidget) -> None:
        super().__init__(WIDEST, parent)
        self._times, self._comparison = session.times, comparison
        self.pairs = comparison.current
        self.first = self.last = np.zeros(0, np.intp)

    def refresh(self) -> None:
        self.pairs = self._comparison.current
        self.first, self.last = self._comparison.find_unsettled()
        self.reset_rows(len(self.first))

    def frames(self, row: int) -> Interval:
        return int(self.first[row]), int(self.last[row])

    def data(self, index: Index, role: int = 0) -> Any:
        if role not in (Role.DisplayRole, Role.ForegroundRole):
            return None
        (first, last), column = self.frames(index.row()), index.column()
        if column >= 2:
            state = self.pairs.main_difference(first, last)[column - 2]
            return state.label if role == Role.DisplayRole else STATE_COLOURS[state].lighter(125)
        start_s = self._times.starts[first]
        text = (
            format_duration_ms(1000 * self.pairs.differing_s(first, last, self._times))
            if column
            else format_timecode(start_s, 1, short=True)
        )
        return text if role == Role.DisplayRole else None


class AgreementPanel(QWidget):
    """The metrics, the list of disagreements, and the two buttons that settle one."""

    def __init__(
        self,
        session: Session,
        comparison: ReviewerComparison,
        viewport: Viewport,
        commands: Commands,
    ) -> None:
        super().__init__()
        self._session, self._comparison, self._viewport = session, comparison, viewport
        self._model = DisagreementTable(session, comparison, self)
        self._stale, self._settling, self._settled = True, False, 0
        self.metrics = AgreementMetricsView()
        self.summary = make_label(wrap=True)
        self.summary.setContentsMargins(10, 2, 10, 2)
        self.table = make_table_view("Disagreements", self._model, WIDEST.values())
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
        layout.addWidget(self.metrics)
        layout.addWidget(self.table, stretch=1)
        layout.addWidget(self.summary)
        layout.addLayout(buttons)

        self.table.clicked.connect(lambda index: self._go_to(index.row()))
        self.metrics.before.toggled.connect(lambda: self.metrics.show_for(comparison))
        session.changed.connect(self._invalidate)
        session.player.shown.connect(self._follow)

    def next(self) -> None:
        """Go to the next disagreement, wrapping round."""
        self._refresh()
        self._go_to(self.table.currentIndex().row() + 1)

    def keep_first(self) -> None:
        self._settle(self._comparison.keep_first, "Kept the first reviewer's")

    def take_second(self) -> None:
        self._settle(self._comparison.take_second, "Took the second reviewer's")

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _settle(self, settle: Callable[[int, int], Interval], done: str) -> None:
        self._refresh()
        session, row = self._session, self.table.currentIndex().row()
        if row < 0 or not self._is_in_view(self._model.frames(row)):
            self._go_to(max(row, 0))  # Show it first: nothing is settled out of view.
            return
        interval = self._model.frames(row)
        if session.try_change(lambda: settle(*interval)):
            session.announce_change(f"{done} labels on {format_frames(interval)}")
            if self._model.rowCount():
                self._go_to(row)

    def _is_in_view(self, interval: Interval) -> bool:
        times, viewport = self._session.times, self._viewport
        return (
            times.starts[interval[0]] < viewport.end_s
            and times.ends[interval[1]] > viewport.start_s
        )

    def _go_to(self, row: int) -> None:
        if not self._model.rowCount():
            self._session.message.emit("No disagreement is left")
            return
        self._make_room()
        self._select(row % self._model.rowCount())
        first, last = self._model.frames(self.table.currentIndex().row())
        self._viewport.show_frames(first, last)
        self._session.player.seek(first)

    def _make_room(self) -> None:
        """Hide the matrix when settling begins, if the list is cramped."""
        rows = self.table.viewport().height() // self.table.rowHeight(0)
        if not self._settling and rows < min(MIN_VISIBLE_ROWS, self._model.rowCount()):
            self.metrics.detailed.setChecked(False)
        self._settling = True

    def _select(self, row: int) -> None:
        self.table.selectRow(row)
        self.table.scrollTo(self._model.index(row, 0))
        interval = self._model.frames(row)
        one, other = map(_describe_runs, self._model.pairs.states(*interval))
        self.summary.setText(
            f"{row + 1:,} of {self._model.rowCount():,} left, {self._settled:,} settled:"
            f" {format_frames(interval)}"
            f"\nFirst: {one}\nSecond: {other}"
        )

    def _row_at_playhead(self) -> int | None:
        frame, model = self._session.player.target, self._model
        rows = np.flatnonzero((model.first <= frame) & (frame <= model.last))
        return int(rows[0]) if len(rows) else None

    def _follow(self) -> None:
        """Select the disagreement at a paused playhead, such as one that undo restored."""
        if self.isVisible() and not self._session.player.rate:
            row = self._row_at_playhead()
            if row is not None and row != self.table.currentIndex().row():
                self._select(row)

    def _invalidate(self) -> None:
        self._stale = True
        if self.isVisible():
            self._refresh()

    def _refresh(self) -> None:
        if not self._stale:
            return
        self._stale, model = False, self._model
        model.refresh()
        self._settled = self._comparison.count_settled(model.rowCount())
        self.metrics.show_for(self._comparison)
        if (row := self._row_at_playhead()) is not None:
            self._select(row)
        elif model.rowCount():
            left = format_count(model.rowCount(), "disagreement")
            self.summary.setText(f"{left} left, {self._settled:,} settled. Choose one to see it.")
        elif self._comparison.current.agreement().total:
            self.summary.setText(f"No disagreement is left; {self._settled:,} settled.")
        else:
            self.summary.setText("Nothing to compare yet. Choose Label blind in the Review menu.")


def _describe_runs(states: np.ndarray) -> str:
    runs = [
        f"{len(list(run)):,} {EyeState(state).label}" for state, run in groupby(states.tolist())
    ]
    return ", ".join(runs[:MAX_RUNS_SHOWN]) + (", …" if len(runs) > MAX_RUNS_SHOWN else "")
