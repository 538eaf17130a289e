"""The study's page: the totals, the filter, and the drives or the queue across them."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QComboBox,
    QHBoxLayout,
    QHeaderView,
    QLineEdit,
    QSizePolicy,
    QStackedWidget,
    QTabBar,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from ...core.fleet.backlog import Backlog
from ...core.queue.spans import spans_of
from ...core.study.drive import Drive
from ...core.study.rounds import Rounds
from ...core.study.study import Study
from ...core.study.view import OPEN_TO_THE_BLIND, Show, View, figure
from ...core.wording import counted
from ..panels.notices import Strip
from ..panels.table import list_view
from ..text import label
from .drives import COLUMNS, PROGRESS, DriveTable, ProgressCell
from .heading import Heading
from .survey import Survey
from .waiting import WIDEST, WaitingTable

DRIVE_KEYS = "Enter opens · N reviews all drives in turn · Ctrl+F filters · a heading sorts"
QUEUE_KEYS = "N begins at the top · Enter begins at this row · then C confirms and X rejects"
BLIND_KEYS = "Enter opens the drive's blind labels · Ctrl+F filters"
BLIND = "Labelling blind: figures, drivers and the first reviewer's work are hidden."
Flag = QItemSelectionModel.SelectionFlag


class StudyPage(QWidget):
    changed = Signal()
    """Other drives are listed or selected."""
    drive_chosen = Signal(Drive)
    row_chosen = Signal(int)

    def __init__(
        self, study: Study, survey: Survey, backlog: Backlog, stop_blind: Callable[[], object]
    ) -> None:
        super().__init__()
        self.view = View()
        self._survey = survey
        self.heading = Heading(study)
        self.blind = Strip("prompt", "Stop…", stop_blind)
        self.failure = Strip("failure", "Dismiss", lambda: self.failure.say(""))
        self.tabs = QTabBar(drawBase=False, expanding=False)
        self.words = QLineEdit(
            placeholderText="Find a recording or a driver", clearButtonEnabled=True
        )
        self.kinds = QComboBox(frame=False)
        self.kinds.setAccessibleName("Which recordings to list")
        self.kinds.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.kinds.addItems(list(Show))
        self.model, self.waiting = DriveTable(backlog, self), WaitingTable(self)
        self.table = list_view("Drives", self.model, (column.widest for column in COLUMNS))
        self.queue = list_view("Queue of all drives", self.waiting, WIDEST.values())
        self.empty = {table: label(role="dim", wrap=True) for table in (self.table, self.queue)}
        self.remark, self.keys = label(), label(role="dim")
        self._lists = QStackedWidget()
        self._lay_out()

        header = self.table.horizontalHeader()
        header.sectionClicked.connect(self.sort_by)
        self.words.textChanged.connect(lambda words: self.arrange(words=words))
        self.words.returnPressed.connect(self.focus_list)
        self.kinds.textActivated.connect(lambda text: self.arrange(show=Show(text)))
        self.kinds.activated.connect(self.focus_list)
        self.tabs.currentChanged.connect(self._switch)
        self.table.selectionModel().selectionChanged.connect(self._show_selection)
        for table in self.empty:
            table.doubleClicked.connect(self._choose)
            _key(table, ("Return", "Enter"), self._choose)
        _key(self.words, ("Esc",), lambda: (self.words.clear(), self.focus_list()))
        _key(self.words, ("Down",), self.focus_list)
        survey.changed.connect(self.reload)
        self.reload()

    @property
    def listed(self) -> list[Drive]:
        return self.model.drives

    @property
    def selected(self) -> list[Drive]:
        """None while the drives are out of sight."""
        return [] if self.tabs.currentIndex() else self._marked()

    def arrange(self, **changes: object) -> None:
        self.view = replace(self.view, **changes)
        self.reload()

    def sort_by(self, section: int) -> None:
        """Figures go from the highest down at first, and words from A."""
        column, view = COLUMNS[section], self.view
        descending = not view.descending if column.field == view.sort else bool(column.words)
        self.arrange(sort=column.field, descending=descending)

    def set_blind(self, blind: bool) -> None:
        if blind == self.view.blind:
            return
        self.words.clear()
        self.kinds.clear()
        self.kinds.addItems(list(OPEN_TO_THE_BLIND if blind else Show))
        self.words.setPlaceholderText("Find a recording" + " or a driver" * (not blind))
        self.tabs.setCurrentIndex(0)
        self.tabs.setTabVisible(1, not blind)
        self.blind.say(BLIND * blind)
        self.failure.say("")
        for section, column in enumerate(COLUMNS):
            self.table.setColumnHidden(section, blind and column.secret)
        self.view = View(blind=blind)
        self.reload()

    def switch_list(self) -> None:
        self.tabs.setCurrentIndex(1 - self.tabs.currentIndex())

    def focus_list(self) -> None:
        (self.queue if self.tabs.currentIndex() else self.table).setFocus()

    def focus_filter(self) -> None:
        self.words.setFocus()
        self.words.selectAll()

    def select(self, paths: set[Path], lead: Path | None) -> None:
        """A drive that was chosen before it had a review is still known by its recording."""
        known = [(drive.path, drive.recording) for drive in self.listed]
        current = next((row for row, both in enumerate(known) if lead in both), 0)
        chosen = np.array([not paths.isdisjoint(both) for both in known], bool)
        chosen[current : current + 1] |= not chosen.any()
        selection = QItemSelection()
        for top, bottom in spans_of(chosen).tolist():
            selection.select(self.model.index(top, 0), self.model.index(bottom, 0))
        self.table.selectionModel().setCurrentIndex(self.model.index(current, 0), Flag.NoUpdate)
        self.table.selectionModel().select(selection, Flag.ClearAndSelect | Flag.Rows)

    def reload(self) -> None:
        drives, row = self._survey.drives, self.table.currentIndex().row()
        marked, lead = {d.path for d in self._marked()}, self.listed[row].path if row >= 0 else None
        scrolled = self.table.verticalScrollBar().value()
        self.model.show(self.view.arranged(drives), self.view)
        self.table.setAutoScroll(False)
        self.select(marked, lead)
        self.table.setAutoScroll(True)
        self.table.verticalScrollBar().setValue(scrolled)
        self.heading.show_totals(self.listed, len(drives), self.view.blind)
        reachable = (drive for drive in self.listed if not drive.lacks_video)
        waiting = sum(figure(drive, "waiting") or 0 for drive in reachable)
        self.tabs.setTabText(1, f"Queue ({waiting:,})" if waiting else "Queue")
        if self.tabs.currentIndex():
            self._reload_queue()
        self._say_empty(self.table, self._why_empty(drives))
        self._show_selection()

    def _reload_queue(self) -> None:
        row, scrolled = self.queue.currentIndex().row(), self.queue.verticalScrollBar().value()
        self.waiting.show(Rounds(self.listed))
        self.queue.selectRow(min(max(row, 0), len(self.waiting.rounds) - 1))
        self.queue.verticalScrollBar().setValue(scrolled)
        self._say_empty(self.queue, "Nothing in the listed drives is waiting for a verdict.")

    def _why_empty(self, drives: list[Drive]) -> str:
        if not self._survey.listed:
            return "Looking for recordings…"
        if drives:
            return "No recording passes this filter."
        return "There is no recording or review in this folder, or in those under it."

    def _say_empty(self, table: QTableView, text: str) -> None:
        self.empty[table].setText(text)
        self.empty[table].setVisible(not table.model().rowCount())

    def _marked(self) -> list[Drive]:
        selection = self.table.selectionModel().selection()
        parts = map(selection.at, range(selection.count()))
        rows = {row for part in parts for row in range(part.top(), part.bottom() + 1)}
        return [self.listed[row] for row in sorted(rows)]

    def _show_selection(self) -> None:
        selected, blind = self.selected, self.view.blind
        if self.tabs.currentIndex():
            rounds = self.waiting.rounds
            remark = f"{counted(len(rounds), 'row')} in {counted(rounds.drive_count, 'drive')}"
        elif len(selected) == 1:
            remarks = selected[0].troubles if blind else selected[0].remarks
            remark = " ".join(remarks) or selected[0].name
        else:
            remark = f"{counted(len(selected), 'drive')} selected"
        self.remark.setText(remark)
        keys = QUEUE_KEYS if self.tabs.currentIndex() else BLIND_KEYS if blind else DRIVE_KEYS
        self.keys.setText(keys)
        self.changed.emit()

    def _switch(self, tab: int) -> None:
        self._lists.setCurrentIndex(tab)
        self.reload()
        self.focus_list()

    def _choose(self) -> None:
        if self.tabs.currentIndex():
            if (row := self.queue.currentIndex().row()) >= 0:
                self.row_chosen.emit(row)
        elif (row := self.table.currentIndex().row()) >= 0:
            self.drive_chosen.emit(self.listed[row])

    def _lay_out(self) -> None:
        header = self.table.horizontalHeader()
        header.setSectionsClickable(True)
        header.sectionPressed.disconnect()
        header.sectionEntered.disconnect()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.table.setItemDelegateForColumn(PROGRESS, ProgressCell(self.model, self))
        self.table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.queue.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        for title, (table, empty) in zip(("Drives", "Queue"), self.empty.items(), strict=True):
            table.setObjectName("study")
            table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
            table.horizontalHeader().setHighlightSections(False)
            table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() + 10)
            empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
            QVBoxLayout(table.viewport()).addWidget(empty)
            self._lists.addWidget(table)
            self.tabs.addTab(title)
        above, below = QHBoxLayout(), QVBoxLayout()
        above.setSpacing(8)
        below.setSpacing(2)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.words.setMaximumWidth(280)
        above.setContentsMargins(0, 0, 14, 2)
        above.addWidget(self.tabs)
        above.addStretch(1)
        above.addWidget(self.words, stretch=1)
        above.addWidget(self.kinds)
        below.setContentsMargins(14, 6, 14, 6)
        for line in self.remark, self.keys:
            line.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            below.addWidget(line)
        layout = QVBoxLayout(self)
        layout.setSpacing(0)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in self.blind, self.failure, self.heading:
            layout.addWidget(widget)
        layout.addLayout(above)
        layout.addWidget(self._lists, stretch=1)
        layout.addLayout(below)


def _key(widget: QWidget, keys: tuple[str, ...], pressed: Callable[[], object]) -> None:
    shortcut = QShortcut(widget)
    shortcut.setKeys([QKeySequence(key) for key in keys])
    shortcut.setContext(Qt.ShortcutContext.WidgetShortcut)
    shortcut.activated.connect(pressed)
