"""Show how well two reviewers' eye states agree, and list their disagreements to settle."""

from collections.abc import Callable, Sequence
from itertools import groupby

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCheckBox, QGridLayout, QHBoxLayout, QVBoxLayout, QWidget

from ....core.eyes import EyeState
from ....core.review.agreement import (
    ReviewerComparison,
    format_coverage,
    format_headline,
    format_matrix,
)
from ....core.signals import Interval, Intervals
from ....core.utils import format_count
from ...session import Session, Viewport
from ...widgets import STATE_COLOURS, format_duration_ms, format_frames, make_label
from .intervals import IntervalPanel

WIDEST = {"Start": "00:00:00.0", "Differs": "000.00 s", "First": "unknown", "Second": "unknown"}
MAX_RUNS_SHOWN = 5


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
        self.details.hide()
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


class EyeStatesPanel(IntervalPanel):
    """The metrics, the list of disagreements, and the two buttons that settle one."""

    def __init__(
        self, session: Session, viewport: Viewport, comparison: ReviewerComparison
    ) -> None:
        super().__init__(session, viewport, "Disagreements on eye states", WIDEST)
        self._comparison, self._pairs = comparison, comparison.current
        self.metrics = AgreementMetricsView()
        self.metrics.before.toggled.connect(lambda: self.metrics.show_for(comparison))
        self._column.insertWidget(0, self.metrics)
        self.add_button("Keep the first's", self.keep_first)
        self.add_button("Take the second's", self.take_second)

    def keep_first(self) -> None:
        self._settle(self._comparison.keep_first, "Kept the first reviewer's")

    def take_second(self) -> None:
        self._settle(self._comparison.take_second, "Took the second reviewer's")

    def find_intervals(self) -> Sequence[Interval]:
        self._pairs = self._comparison.current
        self.metrics.show_for(self._comparison)
        return Intervals(*self._comparison.find_unsettled()).pairs

    def get_cells(self, row: int) -> Sequence[str]:
        differing_s = self._pairs.differing_s(*self.intervals[row], self._session.times)
        states = (state.label for state in self._pairs.main_difference(*self.intervals[row]))
        return self.format_start(row), format_duration_ms(1000 * differing_s), *states

    def get_colour(self, row: int, column: int) -> QColor | None:
        states = self._pairs.main_difference(*self.intervals[row])
        return STATE_COLOURS[states[column - 2]].lighter(125) if column >= 2 else None

    def describe(self, row: int | None) -> str:
        left = len(self.intervals)
        settled = f"{self._comparison.count_settled(left):,} settled"
        if row is not None:
            one, other = map(_describe_runs, self._pairs.states(*self.intervals[row]))
            place = f"{row + 1:,} of {left:,} left, {settled}: {format_frames(self.intervals[row])}"
            return f"{place}\nFirst: {one}\nSecond: {other}"
        if left:
            return f"{format_count(left, 'disagreement')} left, {settled}. Choose one to see it."
        if self._pairs.agreement().total:
            return f"{self.finished_text}; {settled}."
        return "The second reviewer has not labelled any frame yet."

    def _settle(self, settle: Callable[[int, int], Interval], done: str) -> None:
        def change(row: int) -> str:
            settle(*(interval := self.intervals[row]))
            return f"{done} labels on {format_frames(interval)}"

        self.decide(change)


def _describe_runs(states: np.ndarray) -> str:
    runs = [
        f"{len(list(run)):,} {EyeState(state).label}" for state, run in groupby(states.tolist())
    ]
    return ", ".join(runs[:MAX_RUNS_SHOWN]) + (", …" if len(runs) > MAX_RUNS_SHOWN else "")
