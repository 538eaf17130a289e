"""A running job in the status bar: how far it is, how long it still needs, and Cancel."""

import math

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QPushButton, QSizePolicy, QWidget

from ..tasks import Task
from ..text import label


class TaskRow(QWidget):
    def __init__(self, task: Task) -> None:
        super().__init__()
        self._task = task
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
        self.text = label(task.title)
        self.bar = QProgressBar(textVisible=False, maximum=0)
        self.bar.setFixedWidth(140)
        self.cancel = QPushButton("Cancel")
        self.cancel.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        layout = QHBoxLayout(self)
        layout.setSpacing(8)
        layout.setContentsMargins(10, 0, 4, 0)
        for widget in (self.text, self.bar, self.cancel):
            layout.addWidget(widget)

        self.cancel.clicked.connect(task.cancel)
        task.progressed.connect(self._refresh)
        task.ended.connect(self.hide)
        task.ended.connect(self.deleteLater)

    def _refresh(self) -> None:
        progress, left = self._task.progress, self._task.seconds_left
        self.bar.setMaximum(progress.total)
        self.bar.setValue(progress.done)
        parts = [self._task.title]
        # The share and the time left are of this stage alone.
        if progress.task.split()[0] != self._task.title.split()[0]:
            parts.append(_mid_sentence(progress.task))
        if progress.total:
            parts.append(f"{100 * progress.done // progress.total}%")
        if left is not None:
            parts.append(f"{left / 60:.0f} min left" if left > 90 else f"{math.ceil(left)} s left")
        self.text.setText(" · ".join(parts))


def _mid_sentence(stage: str) -> str:
    """Names such as TCN, PyTorch and those of files keep their capitals."""
    first, space, rest = stage.partition(" ")
    return f"{first.lower() if first[1:].islower() else first}{space}{rest}"
