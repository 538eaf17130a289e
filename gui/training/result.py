"""How the last study ended: its headline, its report, and the way to its model."""

from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QVBoxLayout

from ...core.training.study.outcome import Outcome
from ..text import label

BETTER = "beats the baseline"
NO_BETTER = "does not beat the baseline, so do not rely on it"


class ResultPanel(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self._report = Path()
        self.verdict = label(role="figure")
        self.headline = label(wrap=True)
        self.note = label(role="dim", wrap=True)
        for text in self.headline, self.note:
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.report_button = QPushButton("Open the &report", autoDefault=False)
        self.folder_button = QPushButton("Show its folder", autoDefault=False)
        self.folder_button.setToolTip("With its tables as CSV. Earlier studies are beside it.")
        self.use_button = QPushButton(autoDefault=False)
        self.report_button.clicked.connect(lambda: self._open(self._report))
        self.folder_button.clicked.connect(lambda: self._open(self._report.parent))

        buttons = QHBoxLayout()
        buttons.addWidget(self.note, stretch=1)
        for button in self.folder_button, self.report_button, self.use_button:
            buttons.addWidget(button)
        column = QVBoxLayout(self)
        column.setContentsMargins(12, 8, 12, 10)
        column.addWidget(self.verdict)
        column.addWidget(self.headline)
        column.addLayout(buttons)

    def show_outcome(self, title: str, outcome: Outcome) -> None:
        if outcome.report == self._report:
            return
        self._report = outcome.report
        self.setObjectName("prompt" if outcome.beats_baseline else "notice")
        self.style().unpolish(self)
        self.style().polish(self)
        self.verdict.setText(f"{title}: {BETTER if outcome.beats_baseline else NO_BETTER}")
        self.headline.setText(outcome.headline)
        self.use_button.setText(
            f"&Use it in the plots{'' if outcome.beats_baseline else ' anyway'}"
        )
        self.use_button.setVisible(bool(outcome.key))

    def _open(self, path: Path) -> None:
        if not (path.exists() and QDesktopServices.openUrl(QUrl.fromLocalFile(path))):
            self.note.setText(f"It could not be opened: {path}")
