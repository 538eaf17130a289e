"""Import ratings and labels: choose a file, map its labels, preview the changes, and apply them."""

import gc
from collections import Counter
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QHeaderView,
    QLineEdit,
    QPlainTextEdit,
    QSpinBox,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from ...core.exchange.importing import (
    SKIP,
    FileContents,
    ImportOptions,
    ImportPlan,
    TimeFormat,
    map_labels,
    parse_clock_start,
    plan_import,
    read_contents,
    suggest_tiers,
)
from ...core.eyes import EyeState
from ...core.review import Review
from ...core.utils import Job, LidwatchError
from ..session import Editor, Session
from ..widgets import DIM, NEXT_TURN_MS, FormDialog, Task, Tasks, choose_file, make_label

ROW_PADDING = 8
LABELS_SHOWN = 50
"""The most labels listed for a tier. More means free text, and a box each would be slow."""
UNTICKED_STYLE = f"QTreeView::indicator:unchecked {{ border: 1px solid {DIM.name()}; }}"
STATE_OPTIONS = {**{state.label: state for state in EyeState}, SKIP: None}
DEBOUNCE_MS = 150
MAX_OFFSET = 2 * 10**9
UNLABELLED_OPTIONS = {
    "Stay as they are": None,
    **{f"Become {state.label}": state for state in EyeState},
}
TIME_FORMATS = {
    "Detect automatically": None,
    "Timecodes": TimeFormat.TIMECODE,
    "Clock times": TimeFormat.CLOCK,
}
IMPORT_FILTER = "Ratings and labels (*.csv *.tsv *.txt *.xlsx *.xlsm *.eaf *.json);;All files (*)"


class FileOutline(NamedTuple):
    """A file's contents, with all that the dialog shows of them and that takes a pass over them."""

    contents: FileContents
    label_counts: dict[str, Counter[str]]
    known_states: dict[str, EyeState | None]
    likely_tiers: list[str]
    uses_frames: bool
    uses_times: bool
    may_use_clock: bool


def read_outline(path: Path) -> Job[FileOutline]:
    # Each collection would stop the window to look through a document's many live objects.
    gc.disable()
    try:
        contents = yield from read_contents(path)
    finally:
        gc.enable()
    return FileOutline(
        contents,
        contents.count_labels(),
        map_labels(contents, ImportOptions()),
        suggest_tiers(contents, ImportOptions()),
        contents.uses_frames,
        contents.uses_times,
        contents.may_use_clock,
    )


class LabelMappingTree(QTreeWidget):
    """A file's tiers to tick, with a choice of eye state for each of their labels."""

    changed = Signal()

    def __init__(self, outline: FileOutline, parent: QWidget) -> None:
        super().__init__(parent)
        self.setHeaderLabels(["Tier and label", "Count", "Eye state"])
        self.setAccessibleName("Tiers and labels")
        self.setStyleSheet(UNTICKED_STYLE)
        self.setColumnWidth(2, 130)
        self.setMinimumHeight(110)  # On a small screen, Qt would leave room for no label.
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.mapping: dict[str, EyeState | None] = {}
        """The states that the user has chosen, by label. Suggestions are not included."""
        self.rows: dict[str, QTreeWidgetItem] = {}
        self.boxes: dict[str, list[QComboBox]] = {}
        known = outline.known_states
        for tier, texts in outline.label_counts.items():
            self.rows[tier] = row = QTreeWidgetItem(self, [tier, f"{texts.total():,}"])
            ticked = outline.likely_tiers == [tier]
            row.setCheckState(0, Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
            row.setExpanded(ticked)
            for text, count in texts.most_common(LABELS_SHOWN):
                box = QComboBox(placeholderText="choose…")
                box.addItems(list(STATE_OPTIONS))
                box.setCurrentIndex(
                    list(STATE_OPTIONS.values()).index(known[text]) if text in known else -1
                )
                box.currentTextChanged.connect(lambda word, text=text: self._map(text, word))
                self.boxes.setdefault(text, []).append(box)
                item = QTreeWidgetItem(row, [text, f"{count:,}"])
                item.setSizeHint(2, box.sizeHint() + QSize(0, ROW_PADDING))
                self.setItemWidget(item, 2, box)
        self.itemChanged.connect(self._tick)

    @property
    def tiers(self) -> tuple[str, ...]:
        """The names of the ticked tiers."""
        return tuple(tier for tier, row in self.rows.items() if _is_checked(row))

    def _tick(self, row: QTreeWidgetItem) -> None:
        row.setExpanded(_is_checked(row))
        self.changed.emit()

    def _map(self, text: str, word: str) -> None:
        self.mapping[text] = STATE_OPTIONS[word]
        for box in self.boxes[text]:
            box.setCurrentText(word)
        self.changed.emit()


def _is_checked(row: QTreeWidgetItem) -> bool:
    return row.checkState(0) is Qt.CheckState.Checked


class ImportDialog(FormDialog):
    """The options for reading a file, with a live preview of what it would change."""

    confirmed = Signal(object)

    def __init__(self, review: Review, outline: FileOutline, tasks: Tasks, parent: QWidget) -> None:
        super().__init__(parent, "Import ratings or labels")
        self._review, self._contents, self._tasks = review, outline.contents, tasks
        self._task: Task | None = None
        self._plan: ImportPlan | None = None
        self._debounce = QTimer(self, singleShot=True, interval=DEBOUNCE_MS)
        self._debounce.timeout.connect(self._preview)

        self.table = LabelMappingTree(outline, self)
        self.rest, self.times = QComboBox(), QComboBox()
        self.rest.addItems(list(UNLABELLED_OPTIONS))
        self.times.addItems(list(TIME_FORMATS))
        self.offset = QDoubleSpinBox(decimals=3, suffix=" s")
        self.frame_offset = QSpinBox()
        for box in self.offset, self.frame_offset:
            box.setRange(-MAX_OFFSET, MAX_OFFSET)
        known = review.state.clock_start
        example = f"{known:%Y-%m-%d %H:%M:%S}" if known else "as in 2024-03-31 23:40:00"
        self.clock_start = QLineEdit(placeholderText=example)
        self.pin = QCheckBox("Pin the frames that agree too, so that no re-run changes them")
        self.crop = QCheckBox("Leave out what lies outside the recording")
        self.force_offset = QCheckBox("Use this offset even if the file is from another recording")
        self.preview = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.preview.setAccessibleName("What will change")
        self.preview.setFixedHeight(8 * self.fontMetrics().lineSpacing())
        self._lay_out(outline)
        self.import_button = self.add_buttons("Import")
        self.accepted.connect(lambda: self.confirmed.emit(self._plan))
        self.finished.connect(self._discard_plan)
        for signal in (
            self.table.changed,
            self.rest.currentIndexChanged,
            self.times.currentIndexChanged,
            self.offset.valueChanged,
            self.frame_offset.valueChanged,
            self.clock_start.textChanged,
            self.force_offset.toggled,
            self.pin.toggled,
            self.crop.toggled,
        ):
            signal.connect(self._schedule_preview)
        self._schedule_preview()  # Not at once, since its job would slow the first paint.

    def _lay_out(self, outline: FileOutline) -> None:
        contents = self._contents
        labelled = bool(contents.labels)
        foreign = contents.fingerprint not in (None, self._review.state.recording_info.fingerprint)
        form, layout = self.form, self.column
        layout.setSpacing(10)
        layout.addWidget(make_label(contents.path.name, wrap=True))
        layout.addWidget(self.table, 1)
        self.table.setVisible(labelled)
        layout.addLayout(form)
        for text, widget, relevant in (
            ("Frames with no label", self.rest, labelled),
            ("Frame offset", self.frame_offset, outline.uses_frames),
            ("Time offset", self.offset, outline.uses_times),
            ("", self.force_offset, foreign or bool(contents.frame_times or contents.media[1:])),
            ("Time format", self.times, outline.may_use_clock),
            ("Clock at the first frame", self.clock_start, outline.may_use_clock),
            ("", self.pin, labelled),
            ("", self.crop, True),
        ):
            form.addRow(text, widget)
            form.setRowVisible(widget, relevant)
        layout.addWidget(make_label("What will change"))
        layout.addWidget(self.preview)

    def _schedule_preview(self) -> None:
        self._discard_plan()
        self._debounce.start()

    def _discard_plan(self) -> None:
        """Cancel the preview, so that a plan for older options is never imported."""
        self._debounce.stop()
        self.import_button.setEnabled(False)
        if self._task and self._task in self._tasks.running:
            self._task.cancel()
        self._task = None

    def _preview(self) -> None:
        self._discard_plan()
        try:
            options = ImportOptions(
                mapping=dict(self.table.mapping),
                tiers=self.table.tiers,
                fill_state=UNLABELLED_OPTIONS[self.rest.currentText()],
                pin=self.pin.isChecked(),
                offset_s=self.offset.value(),
                frame_offset=self.frame_offset.value(),
                offset_given=self.force_offset.isChecked(),
                time_format=TIME_FORMATS[self.times.currentText()],
                clock_start=parse_clock_start(self.clock_start.text()),
                crop=self.crop.isChecked(),
            )
        except LidwatchError as error:
            self.preview.setPlainText(str(error))
            return
        self._task = self._tasks.start(
            "Comparing", plan_import(self._review.state, self._contents, options)
        )
        self._task.succeeded.connect(self._show_plan)
        self._task.failed.connect(self._show_error)

    def _show_plan(self, plan: ImportPlan) -> None:
        if self.sender() is self._task:
            self._plan = plan
            self.preview.setPlainText("\n".join([*plan.changes, *plan.warnings]))
            self.import_button.setEnabled(not plan.is_empty)

    def _show_error(self, error: LidwatchError) -> None:
        if self.sender() is self._task:
            cause = str(error).removeprefix(f"{self._contents.path}: ")
            self.preview.setPlainText(f"Cannot import yet: {cause}")


def choose_import(parent: QWidget, session: Session, editor: Editor, tasks: Tasks) -> None:
    """Ask for a file, then import it."""
    chosen = partial(import_file, parent, session, editor, tasks)
    choose_file(parent, "Import ratings or labels", IMPORT_FILTER, chosen)


def import_file(
    parent: QWidget, session: Session, editor: Editor, tasks: Tasks, path: Path
) -> None:
    """Read a file in the background, show the dialog, and apply the result as one edit."""

    def show_dialog(outline: FileOutline) -> None:
        dialog = ImportDialog(session.review, outline, tasks, parent)
        dialog.confirmed.connect(apply)
        QTimer.singleShot(NEXT_TURN_MS, dialog, dialog.open)

    def apply(plan: ImportPlan) -> None:
        editor.edit(lambda: plan.apply(session.review), f"Imported {path.name}")

    task = tasks.start(f"Reading {path.name}", read_outline(path))
    task.succeeded.connect(show_dialog)
    task.failed.connect(lambda error: session.failed.emit(f"Nothing was imported. {error}"))
