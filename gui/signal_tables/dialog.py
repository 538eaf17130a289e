"""Choosing a table's columns, its face and its video, with a preview."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QSpinBox,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from ...core.errors import LidwatchError
from ...core.signal_tables.mapping import Mapping
from ...core.signal_tables.preview import Top, read_trace
from ...core.signals.signals import Measure, Signals
from ..dialogs.choosers import choose_recording
from ..tasks import Task, Tasks
from .trace import Trace

UNITS = {"s": "seconds or timecode", "ms": "milliseconds", "us": "microseconds"}
MEASURES = {
    Measure.EYELID: "Distance between the lids, in any unit: 0 when shut",
    Measure.EAR: "Eye aspect ratio from landmarks: above 0 when shut",
}
SHOWN_COLUMNS = 60
Button = QDialogButtonBox.StandardButton


class MappingDialog(QDialog):
    chosen = Signal(str, object)
    """The mapping, and the video's path or None."""

    def __init__(self, path: Path, top: Top, tasks: Tasks, parent: QWidget) -> None:
        super().__init__(parent)
        self._path, self._top, self._tasks = path, top, tasks
        self._task: Task | None = None
        self._video: Path | None = None
        self.setWindowTitle(f"Signals in {path.name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(720, 560)

        guess, names = top.guess, {name: name for name in top.header if name}
        right, left, *_ = (*guess.eyes, "", "")
        self.time, self.unit = self._choice(names, guess.time), self._choice(UNITS, guess.unit)
        self.right = self._choice(names, right)
        self.left = self._choice({"": "(none)", **names}, left)
        self.measure = self._choice({str(m): text for m, text in MEASURES.items()}, guess.measure)
        self.face = QSpinBox(minimum=-1, value=-1)
        self.face.setSpecialValueText("The nearest, longest in view")
        self.face.valueChanged.connect(self._preview)
        self.video = QPushButton("None: choose…", autoDefault=False)
        self.video.clicked.connect(lambda: choose_recording(self, self.take_video))
        self.trace = Trace()
        self.verdict = QLabel(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        buttons = QDialogButtonBox(Button.Open | Button.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.open_button = buttons.button(Button.Open)
        self.accepted.connect(lambda: self.chosen.emit(str(self.mapping), self._video))

        layout = QVBoxLayout(self)
        layout.addWidget(self._rows(), stretch=1)
        layout.addLayout(self._form())
        for widget in (self.trace, self.verdict, buttons):
            layout.addWidget(widget)
        self._preview()

    @property
    def mapping(self) -> Mapping:
        if self._top.openface:
            return Mapping(face=self.face.value() if self.face.value() >= 0 else None)
        eyes = tuple(filter(None, (self.right.currentData(), self.left.currentData())))
        measure = Measure(self.measure.currentData())
        mapping = Mapping(self.time.currentData(), self.unit.currentData(), eyes, measure)
        # Saying what the names say anyway must not make a second review.
        return Mapping() if mapping == Mapping().completed(self._top.header) else mapping

    def take_video(self, path: Path) -> None:
        self._video = path
        self.video.setText(path.name.replace("&", "&&"))

    def _choice(self, texts: dict[str, str], current: str) -> QComboBox:
        box = QComboBox()
        for key, text in texts.items():
            box.addItem(text, key)
        box.setCurrentIndex(max(box.findData(str(current)), 0))
        box.currentIndexChanged.connect(self._preview)
        return box

    def _form(self) -> QFormLayout:
        form = QFormLayout()
        if self._top.openface:
            form.addRow("OpenFace face", self.face)
        else:
            time = QHBoxLayout()
            time.addWidget(self.time, stretch=1)
            time.addWidget(self.unit)
            form.addRow("Time", time)
            form.addRow("Right or only eye", self.right)
            form.addRow("Left eye", self.left)
            form.addRow("The values are", self.measure)
        form.addRow("Its video", self.video)
        return form

    def _rows(self) -> QTableWidget:
        header = self._top.header[:SHOWN_COLUMNS]
        table = QTableWidget(len(self._top.rows), len(header))
        table.setAccessibleName("The first rows")
        table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        table.setHorizontalHeaderLabels(header)
        table.verticalHeader().hide()
        for row, cells in enumerate(self._top.rows):
            for column, cell in enumerate(cells[: len(header)]):
                table.setItem(row, column, QTableWidgetItem(cell))
        table.resizeColumnsToContents()
        return table

    def _preview(self) -> None:
        self.open_button.setEnabled(False)
        self._task = self._tasks.start("Previewing", read_trace(self._path, self.mapping))
        self._task.succeeded.connect(self._show)
        self._task.failed.connect(self._refuse)

    def _show(self, signals: Signals) -> None:
        if self.sender() is self._task:
            times = signals.times
            self.trace.show_signals(signals)
            self.verdict.setText(
                f"The first {times.duration:.1f} s, at {1 / times.interval:.4g} rows a second."
                " Blinks should show as narrow dips."
            )
            self.open_button.setEnabled(True)

    def _refuse(self, error: LidwatchError) -> None:
        if self.sender() is self._task:
            self.trace.show_signals(None)
            self.verdict.setText(str(error).removeprefix(f"{self._path}: "))
            # A face may come into view only after the rows that are previewed.
            self.open_button.setEnabled(self.mapping.face is not None)
