"""Open a table of signals that another tool measured, by mapping its columns."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QBrush, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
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
from ...core.signals.tables import (
    NO_QUALITY,
    ColumnMapping,
    MappingNeededError,
    TablePreview,
    read_preview,
    read_preview_signals,
)
from ...core.utils import LidwatchError
from ...core.utils.tables import TABLE_SUFFIXES
from ...core.video import MAX_DURATION_S
from ...core.video.sources import FPS_RANGE
from ..widgets import (
    ACCENT,
    BACKGROUND,
    DIM,
    TEXT,
    PathCallback,
    Task,
    Tasks,
    choose_file,
    choose_recording,
    find_dialog_room,
    read_preference,
    write_preference,
)

MARGIN = 8
MAPPINGS_KEY = "table_mappings"
MAX_REMEMBERED = 100
NEEDS_RATE = "The table has no times. Give its frame rate, or choose its video."
BY_FRAME = "Each row is one frame of the video."
UNITS = {
    "": "Unit from the table",
    "s": "seconds or timecode",
    "ms": "milliseconds",
    "us": "microseconds",
    "ns": "nanoseconds",
    "ticks": "ticks of 100 ns",
}
MEASURES = {
    LidMeasure.EYELID: "Distance between the lids, in any unit: 0 when closed",
    LidMeasure.EAR: "Eye aspect ratio from landmarks: above 0 when closed",
    LidMeasure.CLOSURE: "Closure or blink score: high when closed",
}
LOST_BRUSH = QBrush(DIM, Qt.BrushStyle.BDiagPattern)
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
        for first, last in Intervals.from_mask(np.isnan(np.fmax(*ys.T)), times).pairs:
            width = area.width() * times.ends[last] / times.duration - xs[first]
            painter.fillRect(QRectF(xs[first], 0, width, self.height()), LOST_BRUSH)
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
        self.resize(find_dialog_room(self).boundedTo(QSize(760, 680)))

        guess = recall_mapping(preview) or preview.suggested_mapping
        names = {name: name for name in preview.header if name}
        right, left, *_ = (*guess.eyes, "", "")
        self.time = self._make_combo_box({"": "(none: give the frame rate)", **names}, guess.time)
        self.unit = self._make_combo_box(UNITS, guess.unit)
        self.rate = QDoubleSpinBox(decimals=3, maximum=FPS_RANGE[1], suffix=" frames a second")
        self.rate.setSpecialValueText("Frame rate…")
        self.rate.setAccessibleName("Frame rate")
        self.rate.valueChanged.connect(self._update_trace)
        self.quality = self._make_combo_box(
            {"": "Find from the columns' names", NO_QUALITY: "(no column)", **names},
            guess.quality[0] if guess.quality else "",
        )
        self.start = QDoubleSpinBox(decimals=3, suffix=" s")
        self.start.setEnabled(False)
        self.start.setRange(-MAX_DURATION_S, MAX_DURATION_S)
        self.start.setAccessibleName("The first row's time in the video")
        self.has_start = QCheckBox("The first row is at")
        self.has_start.setEnabled(False)
        self.has_start.toggled.connect(self.start.setEnabled)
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
        self.refusal = QLabel(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        buttons = QDialogButtonBox(Button.Open | Button.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.open_button = buttons.button(Button.Open)
        self.accepted.connect(self._choose)

        layout = QVBoxLayout(self)
        layout.addWidget(self._make_table(), stretch=1)
        layout.addLayout(self._make_form())
        for widget in (self.trace, self.verdict, self.refusal, buttons):
            layout.addWidget(widget)
        self.refusal.hide()
        self._update_trace()

    @property
    def mapping(self) -> ColumnMapping:
        """The mapping as chosen, without the columns if their names imply them."""
        start = self.start.value() if self.has_start.isChecked() else None
        if self._preview.is_openface:
            face = self.face.value()
            return ColumnMapping(face=face if face >= 0 else None, start=start)
        time = self.time.currentData()
        mapping = ColumnMapping(
            time,
            self.unit.currentData() if time else "",
            tuple(filter(None, (self.right.currentData(), self.left.currentData()))),
            LidMeasure(self.measure.currentData()),
            quality=tuple(filter(None, [self.quality.currentData()])),
        )
        # A mapping that only repeats the column names must not create a second review.
        if mapping == self._preview.implied_mapping:
            mapping = ColumnMapping()
        return replace(mapping, fps=None if time else self.rate.value() or None, start=start)

    def set_video(self, path: Path) -> None:
        self._video = path
        self.video.setText(path.name.replace("&", "&&"))
        self.has_start.setEnabled(True)
        if not (self._preview.is_openface or self.time.currentData()):
            self._update_trace()

    def show_refusal(self, error: LidwatchError, video: Path | None) -> None:
        """Say why the whole table could not be opened as it was last mapped."""
        self.refusal.setText(f"Not opened: {str(error).removeprefix(f'{self._path}: ')}")
        self.refusal.show()
        if video:
            self.set_video(video)

    def _choose(self) -> None:
        if not self._preview.is_openface:
            remember_mapping(self._preview, self.mapping)
        self.chosen.emit(str(self.mapping), self._video)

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
            time.addWidget(self.rate)
            form.addRow("Time", time)
            form.addRow("Right or only eye", self.right)
            form.addRow("Left eye", self.left)
            form.addRow("The values are", self.measure)
            form.addRow("Lost tracking", self.quality)
        video = QHBoxLayout()
        video.addWidget(self.video, stretch=1)
        video.addWidget(self.has_start)
        video.addWidget(self.start)
        form.addRow("Video", video)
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
        if self._task and self._task in self._tasks.running:
            self._task.cancel()
        self._task, mapping = None, self.mapping
        if not self._preview.is_openface:
            is_timed = bool(self.time.currentData())
            self.unit.setVisible(is_timed)
            self.rate.setVisible(not is_timed)
            if not is_timed and self.rate.value() < FPS_RANGE[0]:
                self.trace.show_signals(None)
                self.verdict.setText(BY_FRAME if self._video else NEEDS_RATE)
                self.open_button.setEnabled(bool(self._video) and not self.rate.value())
                return
        self._task = self._tasks.start("Previewing", read_preview_signals(self._path, mapping))
        self._task.succeeded.connect(self._show)
        self._task.failed.connect(self._show_error)

    def _show(self, result: tuple[Signals, list[str]]) -> None:
        if self.sender() is self._task:
            signals, warnings = result
            times, tool = signals.times, self._preview.tool
            self.trace.show_signals(signals)
            summary = (
                f"The first {times.duration:.1f} s, at {1 / times.interval:.4g} rows per second."
                " Blinks should show as narrow dips; lost tracking is hatched."
            )
            known = [f"Recognised as {tool}."] if tool else []
            self.verdict.setText(" ".join([*known, summary, *warnings]))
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

    def ask_for_mapping(self, path: Path, out: Path | None = None, recall: bool = False) -> None:
        """Start on the table at `path`. Its review goes under `out`, or else beside it.

        With `recall`, the answer that was given for these columns before is used without asking.
        """
        task = self._tasks.start("Opening", read_preview(path))
        task.succeeded.connect(lambda preview: self._recall_or_ask(path, out, preview, recall))
        task.failed.connect(self._fail)

    def _recall_or_ask(
        self, path: Path, out: Path | None, preview: TablePreview, recall: bool
    ) -> None:
        # A frame rate is the file's own, so a table without times is always asked about.
        if recall and (mapping := recall_mapping(preview)) and mapping.time:
            self._create(path, out, preview, str(mapping), None)
        else:
            self._make_dialog(path, out, preview).open()

    def _make_dialog(self, path: Path, out: Path | None, preview: TablePreview) -> MappingDialog:
        dialog = MappingDialog(path, preview, self._tasks, self._parent)
        dialog.chosen.connect(partial(self._create, path, out, preview))
        return dialog

    def _create(
        self, path: Path, out: Path | None, preview: TablePreview, mapping: str, video: Path | None
    ) -> None:
        def ask_again(error: LidwatchError) -> None:
            self._fail(error)
            if isinstance(error, MappingNeededError):
                dialog = self._make_dialog(path, out, preview)
                dialog.show_refusal(error, video)
                dialog.open()

        self.opening.emit(f"Opening {path.name}…")
        task = self._tasks.start("Opening", analyse_table(path, out, video, mapping))
        task.succeeded.connect(self.created.emit)
        task.failed.connect(ask_again)
        task.cancelled.connect(self.cancelled)

    def _fail(self, error: LidwatchError) -> None:
        self.failed.emit(str(error))


def recall_mapping(preview: TablePreview) -> ColumnMapping | None:
    """Return the mapping that the user last chose for a table with these columns."""
    with suppress(LidwatchError):
        text = read_preference(MAPPINGS_KEY, {}).get(preview.layout_key, "")
        return ColumnMapping.parse(str(text)) if text else None
    return None


def remember_mapping(preview: TablePreview, mapping: ColumnMapping) -> None:
    """Keep the choice of columns for other tables like this one, without its rate or its start."""
    saved = read_preference(MAPPINGS_KEY, {})
    saved.pop(preview.layout_key, None)
    saved[preview.layout_key] = str(replace(mapping, fps=None, start=None))
    write_preference(MAPPINGS_KEY, dict(list(saved.items())[-MAX_REMEMBERED:]))


def choose_table(parent: QWidget, chosen: PathCallback) -> None:
    """Ask for a table of signals."""
    choose_file(parent, "Open a table of signals", TABLE_FILTER, chosen)
