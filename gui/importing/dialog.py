"""How to read a file, with what that would change shown as it is chosen."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QLineEdit,
    QPlainTextEdit,
    QSpinBox,
    QWidget,
)

from ...core.errors import LidwatchError
from ...core.exchange.importing.choices import Choices, Times, clock_start_of
from ...core.exchange.importing.contents import Contents
from ...core.exchange.importing.plan import Plan, plan_import
from ...core.eyes.states import EyeState
from ...core.review.review import Review
from ..dialogs.form import FormDialog
from ..tasks import Task, Tasks
from ..text import label
from .mapping import MappingTable

SETTLING_MS = 150
LARGEST_OFFSET = 2 * 10**9
RESTS = {"Stay as they are": None, **{f"Become {state.label}": state for state in EyeState}}
TIMES = {"Whichever fits": None, "Timecodes": Times.TIMECODE, "Clock times": Times.CLOCK}


class ImportDialog(FormDialog):
    agreed = Signal(object)

    def __init__(self, review: Review, contents: Contents, tasks: Tasks, parent: QWidget) -> None:
        super().__init__(parent, "Import ratings or labels")
        self._review, self._contents, self._tasks = review, contents, tasks
        self._task: Task | None = None
        self._plan: Plan | None = None
        self._settling = QTimer(self, singleShot=True, interval=SETTLING_MS)
        self._settling.timeout.connect(self._compare)

        self.table = MappingTable(contents)
        self.rest, self.times = QComboBox(), QComboBox()
        self.rest.addItems(list(RESTS))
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
        self.accepted.connect(lambda: self.agreed.emit(self._plan))
        self.finished.connect(self._forget)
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
            signal.connect(self._choose)
        self._compare()

    def _lay_out(self) -> None:
        contents = self._contents
        labelled = bool(contents.labels)
        foreign = contents.fingerprint not in (None, self._review.about.fingerprint)
        form, layout = self.form, self.column
        layout.setSpacing(10)
        layout.addWidget(label(contents.path.name, wrap=True))
        layout.addWidget(self.table, 1)
        self.table.setVisible(labelled)
        layout.addLayout(form)
        for text, widget, relevant in (
            ("Frames with no label", self.rest, labelled),
            ("Add to its frame numbers", self.frame_offset, contents.in_frames),
            ("Add to its times", self.offset, contents.in_time),
            ("", self.lined_up, foreign or bool(contents.frame_times)),
            ("Its times are", self.times, contents.by_clock),
            ("Clock at the first frame", self.clock_start, contents.by_clock),
            ("", self.pin, labelled),
            ("", self.crop, True),
        ):
            form.addRow(text, widget)
            form.setRowVisible(widget, relevant)
        layout.addWidget(label("What will change"))
        layout.addWidget(self.preview)

    def _choose(self) -> None:
        self._forget()
        self._settling.start()

    def _forget(self) -> None:
        """What was worked out for earlier choices must not be shown or imported."""
        self._settling.stop()
        self.import_button.setEnabled(False)
        if self._task and self._task in self._tasks.running:
            self._task.cancel()
        self._task = None

    def _compare(self) -> None:
        self._forget()
        try:
            choices = Choices(
                mapping=dict(self.table.mapping),
                tiers=self.table.tiers,
                rest=RESTS[self.rest.currentText()],
                pin=self.pin.isChecked(),
                offset_s=self.offset.value(),
                frame_offset=self.frame_offset.value(),
                lined_up=self.lined_up.isChecked(),
                times=TIMES[self.times.currentText()],
                clock_start=clock_start_of(self.clock_start.text()),
                crop=self.crop.isChecked(),
            )
        except LidwatchError as error:
            self.preview.setPlainText(str(error))
            return
        self._task = self._tasks.start(
            "Comparing", plan_import(self._review, self._contents, choices)
        )
        self._task.succeeded.connect(self._show_plan)
        self._task.failed.connect(self._show_refusal)

    def _show_plan(self, plan: Plan) -> None:
        if self.sender() is self._task:
            self._plan = plan
            self.preview.setPlainText("\n".join([*plan.changes, *plan.warnings]))
            self.import_button.setEnabled(not plan.empty)

    def _show_refusal(self, error: LidwatchError) -> None:
        if self.sender() is self._task:
            cause = str(error).removeprefix(f"{self._contents.path}: ")
            self.preview.setPlainText(f"Cannot import yet: {cause}")
