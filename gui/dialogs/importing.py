"""A file's tiers to tick, and the state that each of their labels stands for.

How to read a file, with what that would change shown as it is chosen.

From choosing a file to the one edit that imports it.
"""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer, Signal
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

from ...core.exchange.importing.contents import FileContents
from ...core.exchange.importing.options import (
    SKIP,
    ImportOptions,
    TimeFormat,
    map_labels,
    parse_clock_start,
    suggest_tiers,
)
from ...core.exchange.importing.plan import ImportPlan, plan_import
from ...core.exchange.importing.reading import read_contents
from ...core.eyes.states import EyeState
from ...core.review.review import Review
from ...core.utils.errors import LidwatchError
from ..widgets.file_choosers import choose_file
from ..widgets.forms import FormDialog
from ..widgets.tasks import Task, Tasks
from ..widgets.text import make_label
from ..widgets.theme import DIM

if TYPE_CHECKING:
    from ..app.window import MainWindow

LABELS_SHOWN = 50
"""Of each tier. One with more holds free text, and a box for each would hold the window up."""
UNTICKED_STYLE = f"QTreeView::indicator:unchecked {{ border: 1px solid {DIM.name()}; }}"
OFFERED = {**{state.label: state for state in EyeState}, SKIP: None}


class LabelMappingTree(QTreeWidget):
    changed = Signal()

    def __init__(self, contents: FileContents) -> None:
        super().__init__()
        self.setHeaderLabels(["Tier and label", "Count", "Eye state"])
        self.setAccessibleName("Tiers and labels")
        self.setStyleSheet(UNTICKED_STYLE)
        self.setColumnWidth(2, 130)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.mapping: dict[str, EyeState | None] = {}
        """Only what the user has chosen."""
        self.rows: dict[str, QTreeWidgetItem] = {}
        self.boxes: dict[str, list[QComboBox]] = {}
        known, likely = (
            map_labels(contents, ImportOptions()),
            suggest_tiers(contents, ImportOptions()),
        )
        for tier, texts in contents.count_labels().items():
            self.rows[tier] = row = QTreeWidgetItem(self, [tier, f"{texts.total():,}"])
            ticked = likely == [tier]
            row.setCheckState(0, Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
            row.setExpanded(ticked)
            for text, count in texts.most_common(LABELS_SHOWN):
                box = QComboBox(placeholderText="choose…")
                box.addItems(list(OFFERED))
                box.setCurrentIndex(
                    list(OFFERED.values()).index(known[text]) if text in known else -1
                )
                box.currentTextChanged.connect(lambda word, text=text: self._map(text, word))
                self.boxes.setdefault(text, []).append(box)
                self.setItemWidget(QTreeWidgetItem(row, [text, f"{count:,}"]), 2, box)
        self.itemChanged.connect(self._tick)

    @property
    def tiers(self) -> tuple[str, ...]:
        return tuple(tier for tier, row in self.rows.items() if _is_checked(row))

    def _tick(self, row: QTreeWidgetItem) -> None:
        row.setExpanded(_is_checked(row))
        self.changed.emit()

    def _map(self, text: str, word: str) -> None:
        self.mapping[text] = OFFERED[word]
        for box in self.boxes[text]:
            box.setCurrentText(word)
        self.changed.emit()


def _is_checked(row: QTreeWidgetItem) -> bool:
    return row.checkState(0) is Qt.CheckState.Checked


DEBOUNCE_MS = 150
LARGEST_OFFSET = 2 * 10**9
UNLABELLED_OPTIONS = {
    "Stay as they are": None,
    **{f"Become {state.label}": state for state in EyeState},
}
TIMES = {"Whichever fits": None, "Timecodes": TimeFormat.TIMECODE, "Clock times": TimeFormat.CLOCK}


class ImportDialog(FormDialog):
    confirmed = Signal(object)

    def __init__(
        self, review: Review, contents: FileContents, tasks: Tasks, parent: QWidget
    ) -> None:
        super().__init__(parent, "Import ratings or labels")
        self._review, self._contents, self._tasks = review, contents, tasks
        self._task: Task | None = None
        self._plan: ImportPlan | None = None
        self._debounce = QTimer(self, singleShot=True, interval=DEBOUNCE_MS)
        self._debounce.timeout.connect(self._preview)

        self.table = LabelMappingTree(contents)
        self.rest, self.times = QComboBox(), QComboBox()
        self.rest.addItems(list(UNLABELLED_OPTIONS))
        self.times.addItems(list(TIMES))
        self.offset = QDoubleSpinBox(decimals=3, suffix=" s")
        self.frame_offset = QSpinBox()
        for box in self.offset, self.frame_offset:
            box.setRange(-LARGEST_OFFSET, LARGEST_OFFSET)
        known = review.clock_start
        example = f"{known:%Y-%m-%d %H:%M:%S}" if known else "as in 2024-03-31 23:40:00"
        self.clock_start = QLineEdit(placeholderText=example)
        self.pin = QCheckBox("Pin the frames that agree too, so that no re-run changes them")
        self.crop = QCheckBox("Leave out what lies outside the recording")
        self.lined_up = QCheckBox("Use this offset even if the file is of other footage")
        self.preview = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.preview.setAccessibleName("What will change")
        self.preview.setFixedHeight(8 * self.fontMetrics().lineSpacing())
        self._lay_out()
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
            self.lined_up.toggled,
            self.pin.toggled,
            self.crop.toggled,
        ):
            signal.connect(self._schedule_preview)
        self._preview()

    def _lay_out(self) -> None:
        contents = self._contents
        labelled = bool(contents.labels)
        foreign = contents.fingerprint not in (None, self._review.about.fingerprint)
        form, layout = self.form, self.column
        layout.setSpacing(10)
        layout.addWidget(make_label(contents.path.name, wrap=True))
        layout.addWidget(self.table, 1)
        self.table.setVisible(labelled)
        layout.addLayout(form)
        for text, widget, relevant in (
            ("Frames with no label", self.rest, labelled),
            ("Add to its frame numbers", self.frame_offset, contents.uses_frames),
            ("Add to its times", self.offset, contents.uses_times),
            ("", self.lined_up, foreign or bool(contents.frame_times)),
            ("Its times are", self.times, contents.may_use_clock),
            ("Clock at the first frame", self.clock_start, contents.may_use_clock),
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
        """What was worked out for earlier choices must not be shown or imported."""
        self._debounce.stop()
        self.import_button.setEnabled(False)
        if self._task and self._task in self._tasks.running:
            self._task.cancel()
        self._task = None

    def _preview(self) -> None:
        self._discard_plan()
        try:
            choices = ImportOptions(
                mapping=dict(self.table.mapping),
                tiers=self.table.tiers,
                fill_state=UNLABELLED_OPTIONS[self.rest.currentText()],
                pin=self.pin.isChecked(),
                offset_s=self.offset.value(),
                frame_offset=self.frame_offset.value(),
                offset_given=self.lined_up.isChecked(),
                time_format=TIMES[self.times.currentText()],
                clock_start=parse_clock_start(self.clock_start.text()),
                crop=self.crop.isChecked(),
            )
        except LidwatchError as error:
            self.preview.setPlainText(str(error))
            return
        self._task = self._tasks.start(
            "Comparing", plan_import(self._review, self._contents, choices)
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


IMPORT_FILTER = "Ratings and labels (*.csv *.tsv *.txt *.xlsx *.xlsm *.eaf *.json);;All files (*)"


def choose_import(window: "MainWindow") -> None:
    choose_file(
        window, "Import ratings or labels", IMPORT_FILTER, lambda path: import_file(window, path)
    )


def import_file(window: "MainWindow", path: Path) -> None:
    workspace = window.workspace

    def ask(contents: FileContents) -> None:
        dialog = ImportDialog(workspace.review, contents, window.tasks, workspace)
        dialog.confirmed.connect(apply)
        dialog.open()

    def apply(plan: ImportPlan) -> None:
        workspace.editor.edit(lambda: plan.apply(workspace.review), f"Imported {path.name}")

    task = window.tasks.start(f"Reading {path.name}", read_contents(path))
    task.succeeded.connect(ask)
    task.failed.connect(lambda why: workspace.session.failed.emit(f"Nothing was imported. {why}"))
