"""The confusion matrix, F1 for each state and kappa, before settling or as they are now."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QGridLayout, QHBoxLayout, QVBoxLayout, QWidget

from ...core.agreement.comparison import Comparison
from ...core.agreement.report import coverage, headline, matrix
from ...core.eyes.states import EyeState
from ..text import label


class FiguresView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.headline = label(role="heading", wrap=True)
        self.coverage = label(role="dim", wrap=True)
        self.before = QCheckBox("As it stood before settling")
        self.before.setChecked(True)
        self.before.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.before.setToolTip("Settling raises agreement, so report the figures from before it.")

        grid, size = QGridLayout(), len(EyeState) + 1
        grid.setSpacing(2)
        self.cells = [
            [label(role="" if row and column else "dim") for column in range(size + 1)]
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

    def show_for(self, comparison: Comparison) -> None:
        pairs = comparison.before_settling if self.before.isChecked() else comparison.now
        agreement = pairs.agreement()
        self.before.setVisible(comparison.settling_has_begun)
        self.headline.setText(headline(agreement))
        self.coverage.setText(coverage(pairs))
        for cells, texts in zip(self.cells, matrix(agreement), strict=True):
            for cell, text in zip(cells, texts, strict=True):
                cell.setText(text)
