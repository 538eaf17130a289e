"""Open a table of signals that another tool measured, by mapping its columns."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QPolygonF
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

from ...core.review import analyse_table
from ...core.signals import Intervals, LidMeasure, Signals
from ...core.signals.tables import ColumnMapping, TablePreview, read_preview, read_preview_signals
from ...core.utils import LidwatchError
from ...core.utils.tables import TABLE_SUFFIXES
from ..widgets import (
    ACCENT,
    BACKGROUND,
    TEXT,
    PathCallback,
    Task,
    Tasks,
    choose_file,
    choose_recording,
)

MARGIN = 8
UNITS = {"s": "seconds or timecode", "ms": "milliseconds", "us": "microseconds"}
MEASURES = {
    LidMeasure.EYELID: "Distance between the lids, in any unit: 0 when closed",
    LidMeasure.EAR: "Eye aspect ratio from landmarks: above 0 when closed",
}
MAX_COLUMNS = 60
Button = QDialogButtonBox.StandardButton
TABLE_FILTER = f"Tables ({' '.join(f'*{suffix}' for suffix in TABLE_SUFFIXES)})"


class TracePreview(QWidget):
    """A small plot of both eyes over a table's first rows."""

    def __init__(self) -> None:
        super().__init__()
        self.signals: Signals | None = None
        self.setAccessibleName("Preview of the eyes")
        self.setMinimumHeight(110)

    def show_signals(self, signals: Signals | None) -> None:
        self.signals = signals
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), BACKGROUND)
            if self.signals and self.signals.face_found.any():
                self._draw(painter, self.signals)

    def _draw(self, painter: QPainter, signals: Signals) -> None:
        times, area = signals.times, QRectF(self.rect()).adjusted(0, MARGIN, 0, -MARGIN)
        eyes = (
            -signals.closed_score
            if signals.table_measure == LidMeasure.AU45
            else signals.ear_per_eye
        )
        heights = eyes - min(np.nanmin(eyes), 0)
        xs = area.width() * times.starts / times.duration
        ys = area.bottom() - area.height() * heights / (np.nanmax(heights) or 1)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for eye, colour in zip(ys.T, (ACCENT, TEXT), strict=True):
            painter.setPen(QPen(colour, 1, Qt.PenStyle.SolidLine))
            for first, last in Intervals.from_mask(np.isfinite(eye), times).pairs:
                points = zip(xs[first : last + 1], eye[first : last + 1].tolist(), strict=True)
                painter.drawPolyline(QPolygonF([QPointF(x, y) for x, y in points]))


class MappingDialog(QDialog):
    """Asks for a table's time and eye columns, its face and its video, with a preview."""

    chosen = Signal(str, object)
    """The mapping, and the video's path or None."""

    def __init__(self, path: Path, preview: TablePreview, tasks: Tasks, parent: QWidget) -> None:
        super().__init__(parent)
        self._path, self._preview, self._tasks = path, preview, tasks
        self._task: Task | None = None
        self._video: Path | None = None
        self.setWindowTitle(f"Signals in {path.name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(720, 560)

        guess, names = preview.suggested_mapping, {name: name for name in preview.header if name}
        right, left, *_ = (*guess.eyes, "", "")
        self.time = self._make_combo_box(names, guess.time)
        self.unit = self._make_combo_box(UNITS, guess.unit)
        self.right = self._make_combo_box(names, right)
        self.left = self._make_combo_box({"": "(none)", **names}, left)
        self.measure = self._make_combo_box(
            {str(m): text for m, text in MEASURES.items()}, guess.measure
        )
        self.face = QSpinBox(minimum=-1, value=-1)
        self.face.setSpecialValueText("Automatic: nearest and longest in view")
        self.face.valueChanged.connect(self._update_trace)
        self.video = QPushButton("None: choose…", autoDefault=False)
        self.video.clicked.connect(lambda: choose_recording(self, self.set_video))
        self.trace = TracePreview()
        self.verdict = QLabel(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        buttons = QDialogButtonBox(Button.Open | Button.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.open_button = buttons.button(Button.Open)
        self.accepted.connect(lambda: self.chosen.emit(str(self.mapping), self._video))

        layout = QVBoxLayout(self)
        layout.addWidget(self._make_table(), stretch=1)
        layout.addLayout(self._make_form())
        for widget in (self.trace, self.verdict, buttons):
            layout.addWidget(widget)
        self._update_trace()

    @property
    def mapping(self) -> ColumnMapping:
        """The mapping as chosen, which is empty if the column names imply it."""
        if self._preview.is_openface:
            return ColumnMapping(face=self.face.value() if self.face.value() >= 0 else None)
        eyes = tuple(filter(None, (self.right.currentData(), self.left.currentData())))
        measure = LidMeasure(self.measure.currentData())
        mapping = ColumnMapping(self.time.currentData(), self.unit.currentData(), eyes, measure)
        # A mapping that only repeats the column names must not create a second review.
        return (
            ColumnMapping()
            if mapping == ColumnMapping().complete_from(self._preview.header)
            else mapping
        )

    def set_video(self, path: Path) -> None:
        self._video = path
        self.video.setText(path.name.replace("&", "&&"))

    def _make_combo_box(self, texts: dict[str, str], current: str) -> QComboBox:
        box = QComboBox()
        for key, text in texts.items():
            box.addItem(text, key)
        box.setCurrentIndex(max(box.findData(str(current)), 0))
        box.currentIndexChanged.connect(self._update_trace)
        return box

    def _make_form(self) -> QFormLayout:
        form = QFormLayout()
        if self._preview.is_openface:
            form.addRow("OpenFace face", self.face)
        else:
            time = QHBoxLayout()
            time.addWidget(self.time, stretch=1)
            time.addWidget(self.unit)
            form.addRow("Time", time)
            form.addRow("Right or only eye", self.right)
            form.addRow("Left eye", self.left)
            form.addRow("The values are", self.measure)
        form.addRow("Video", self.video)
        return form

    def _make_table(self) -> QTableWidget:
        header = self._preview.header[:MAX_COLUMNS]
        table = QTableWidget(len(self._preview.rows), len(header))
        table.setAccessibleName("The first rows")
        table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        table.setHorizontalHeaderLabels(header)
        table.verticalHeader().hide()
        for row, cells in enumerate(self._preview.rows):
            for column, cell in enumerate(cells[: len(header)]):
                table.setItem(row, column, QTableWidgetItem(cell))
        table.resizeColumnsToContents()
        return table

    def _update_trace(self) -> None:
        self.open_button.setEnabled(False)
        self._task = self._tasks.start("Previewing", read_preview_signals(self._path, self.mapping))
        self._task.succeeded.connect(self._show)
        self._task.failed.connect(self._show_error)

    def _show(self, signals: Signals) -> None:
        if self.sender() is self._task:
            times = signals.times
            self.trace.show_signals(signals)
            self.verdict.setText(
                f"The first {times.duration:.1f} s, at {1 / times.interval:.4g} rows per second."
                " Blinks should show as narrow dips."
            )
            self.open_button.setEnabled(True)

    def _show_error(self, error: LidwatchError) -> None:
        if self.sender() is self._task:
            self.trace.show_signals(None)
            self.verdict.setText(str(error).removeprefix(f"{self._path}: "))
            # A face may come into view only after the rows that are previewed.
            self.open_button.setEnabled(self.mapping.face is not None)


class SignalTableOpener(QObject):
    """Reads a table's first rows, shows the mapping dialog, and creates the table's review."""

    opening = Signal(str)
    """The mapping was accepted. The text says what is being opened."""
    created = Signal(Path)
    """The review in this folder is ready to open."""
    failed = Signal(str)
    cancelled = Signal()

    def __init__(self, parent: QWidget, tasks: Tasks) -> None:
        super().__init__(parent)
        self._parent, self._tasks = parent, tasks

    def ask_for_mapping(self, path: Path, out: Path | None = None) -> None:
        """Start on the table at `path`. Its review goes under `out`, or else beside it."""
        task = self._tasks.start("Opening", read_preview(path))
        task.succeeded.connect(lambda preview: self._show_dialog(path, out, preview))
        task.failed.connect(self._fail)

    def _show_dialog(self, path: Path, out: Path | None, preview: TablePreview) -> None:
        dialog = MappingDialog(path, preview, self._tasks, self._parent)
        dialog.chosen.connect(lambda mapping, video: self._create(path, out, mapping, video))
        dialog.open()

    def _create(self, path: Path, out: Path | None, mapping: str, video: Path | None) -> None:
        self.opening.emit(f"Opening {path.name}…")
        task = self._tasks.start("Opening", analyse_table(path, out, video, mapping))
        task.succeeded.connect(self.created.emit)
        task.failed.connect(self._fail)
        task.cancelled.connect(self.cancelled)

    def _fail(self, error: LidwatchError) -> None:
        self.failed.emit(str(error))


def choose_table(parent: QWidget, chosen: PathCallback) -> None:
    """Ask for a table of signals."""
    choose_file(parent, "Open a table of signals", TABLE_FILTER, chosen)
