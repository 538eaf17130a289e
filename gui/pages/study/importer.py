"""Import attributes, a ratings log or a table of blinks into a study's drives, after a preview."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QComboBox, QPlainTextEdit, QWidget

from ....core.exchange.importing import ImportOptions
from ....core.study import AttributeTable, Drive, DriveAttributes
from ....core.study.blink_labels import plan_study_import
from ....core.study.ratings_log import RatingsImport
from ....core.utils import Job, LidwatchError, format_count
from ...dialogs import MessageCallback
from ...dialogs.importing import TIME_FORMATS
from ...widgets import (
    FormDialog,
    Task,
    TaskProgress,
    Tasks,
    ask_to_confirm,
    choose_file,
    make_label,
    read_reviewer_name,
)
from .page import StudyPage, Tab
from .watcher import StudyWatcher

TABLE_FILTER = "Tables (*.csv *.tsv *.txt *.xlsx *.xlsm);;All files (*)"
EditDrives = Callable[[str, Sequence[Drive], Job[list[str]]], Task]


class RatingsLogDialog(FormDialog):
    """Shows what a log would change in each drive. `plan` is set whenever it can be accepted."""

    def __init__(self, path: Path, drives: Sequence[Drive], parent: QWidget) -> None:
        super().__init__(parent, "Import ratings or blinks")
        self._path, self._drives, self._tasks = path, drives, Tasks(self)
        self.plan: RatingsImport | None = None
        self.times, self.crop = QComboBox(), QCheckBox("Leave out what lies outside the drives")
        self.times.addItems(list(TIME_FORMATS))
        self.preview = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.preview.setAccessibleName("What will change")
        self.preview.setMinimumSize(620, 14 * self.fontMetrics().lineSpacing())
        self.form.addRow("Time format", self.times)
        self.form.addRow("", self.crop)
        self.column.addWidget(make_label(path.name, wrap=True))
        self.column.addLayout(self.form)
        self.column.addWidget(make_label("What will change"))
        self.column.addWidget(self.preview)
        self.import_button = self.add_buttons("Import")
        self.times.currentIndexChanged.connect(self._compare)
        self.crop.toggled.connect(self._compare)
        self.finished.connect(self._tasks.abandon_all)
        self._compare()

    def _compare(self) -> None:
        self._tasks.abandon_all()
        self._show(None, "Comparing…")
        times, crop = TIME_FORMATS[self.times.currentText()], self.crop.isChecked()
        job = plan_study_import(
            self._path, self._drives, ImportOptions(time_format=times, crop=crop)
        )
        task = self._tasks.start("Comparing", job)
        self.column.insertWidget(self.column.indexOf(self.preview) + 1, TaskProgress(task))
        task.cancelled.connect(self.reject)
        task.succeeded.connect(lambda plan: self._show(plan, *plan.warnings, *plan.changes))
        task.failed.connect(lambda error: self._show(None, f"Cannot import yet. {error}"))

    def _show(self, plan: RatingsImport | None, *lines: str) -> None:
        self.plan = plan
        self.preview.setPlainText("\n".join(lines))
        self.import_button.setEnabled(bool(plan and plan.parts))


class StudyImporter:
    def __init__(
        self,
        page: StudyPage,
        watcher: StudyWatcher,
        tasks: Tasks,
        edit_drives: EditDrives,
        show_message: MessageCallback,
    ) -> None:
        self._page, self._watcher, self._tasks = page, watcher, tasks
        self._edit_drives, self._show_message = edit_drives, show_message

    def choose_attributes(self) -> None:
        choose_file(
            self._page, "Import a table of attributes", TABLE_FILTER, self.import_attributes
        )

    def choose_ratings(self) -> None:
        choose_file(
            self._page,
            "Import a ratings log or a table of blinks",
            TABLE_FILTER,
            self.import_ratings,
        )

    def import_attributes(self, path: Path) -> None:
        def ask(table: AttributeTable) -> None:
            applied = DriveAttributes(table, self._watcher.drives)
            text = [applied.describe_import(self._watcher.attribute_table), *applied.notices]
            title = f"Import {path.name}?"
            ask_to_confirm(self._page, title, "\n\n".join(text), "Import", lambda: merge(table))

        def merge(table: AttributeTable) -> None:
            try:
                self._watcher.change_attributes(lambda stored: stored.merged(table))
            except LidwatchError as error:
                self._fail(error)
            else:
                self._page.show_tab(Tab.ATTRIBUTES)
                self._show_message(f"Imported {path.name}")

        task = self._tasks.call(f"Reading {path.name}", lambda: AttributeTable.read_to_import(path))
        task.succeeded.connect(ask)
        task.failed.connect(lambda error: self._fail(error))

    def import_ratings(self, path: Path) -> None:
        def apply() -> None:
            if plan := dialog.plan:
                job = plan.apply(read_reviewer_name())
                task = self._edit_drives(f"Importing {path.name}", list(plan.parts), job)
                task.succeeded.connect(lambda failures: announce(len(plan.parts), failures))

        def announce(count: int, failures: list[str]) -> None:
            drives = format_count(count - len(failures), "drive")
            self._show_message(f"Imported {path.name} into {drives}")
            self._page.show_failures("Not imported", failures)

        if any(drive.pending for drive in self._watcher.drives):
            self._show_message("Some drives are still being read. Import the log once they are")
            return
        dialog = RatingsLogDialog(path, self._watcher.drives, self._page)
        dialog.accepted.connect(apply)
        dialog.open()

    def _fail(self, error: LidwatchError) -> None:
        self._page.failure.set_message(f"Nothing was imported. {error}")
