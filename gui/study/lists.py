"""The two lists of a study's page. Each keeps the analyst's place when it is filled again."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QWidget

from ...core.fleet.backlog import Backlog
from ...core.study.drive import Drive
from ...core.study.rounds import Rounds
from ...core.study.view import View
from ..panels.table import (
    TableModel,
    keeping_scroll,
    list_view,
    placeholder_in,
    select_rows,
    selected_rows,
)
from .drives import COLUMNS, PROGRESS, DriveTable, ProgressCell
from .waiting import WIDEST, WaitingTable

NOTHING_WAITING = "Nothing in the listed drives is waiting for a verdict"


class StudyList:
    def __init__(self, name: str, model: TableModel, widest: Iterable[str], several: bool) -> None:
        self.table = table = list_view(name, model, widest, several=several)
        table.setObjectName("study")
        table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        table.horizontalHeader().setHighlightSections(False)
        table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() + 10)
        self._placeholder = placeholder_in(table)

    @property
    def current_row(self) -> int | None:
        row = self.table.currentIndex().row()
        return row if row >= 0 else None

    def say_if_empty(self, text: str) -> None:
        self._placeholder.setText(text)
        self._placeholder.setVisible(not self.table.model().rowCount())


class DriveList(StudyList):
    def __init__(self, backlog: Backlog, parent: QWidget) -> None:
        self.model = DriveTable(backlog, parent)
        super().__init__("Drives", self.model, (column.widest for column in COLUMNS), several=True)
        header = self.table.horizontalHeader()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.table.setItemDelegateForColumn(PROGRESS, ProgressCell(self.model, parent))
        self.table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)

    @property
    def selected(self) -> list[Drive]:
        return [self.model.drives[row] for row in np.flatnonzero(selected_rows(self.table))]

    def select(self, paths: set[Path], lead: Path | None) -> None:
        """A drive that was chosen before it had a review is still known by its recording."""
        known_by = [(drive.path, drive.recording) for drive in self.model.drives]
        current = next((row for row, names in enumerate(known_by) if lead in names), 0)
        selected = np.array([not paths.isdisjoint(names) for names in known_by], bool)
        if known_by and not selected.any():
            selected[current] = True
        select_rows(self.table, selected, current)

    def show(self, drives: list[Drive], view: View) -> None:
        row, paths = self.current_row, {drive.path for drive in self.selected}
        lead = None if row is None else self.model.drives[row].path
        with keeping_scroll(self.table):
            self.model.show(view.arranged(drives), view)
            self.table.setAutoScroll(False)
            self.select(paths, lead)
            self.table.setAutoScroll(True)

    def hide_secrets(self, blind: bool) -> None:
        for section, column in enumerate(COLUMNS):
            self.table.setColumnHidden(section, blind and column.secret)


class WaitingList(StudyList):
    def __init__(self, parent: QWidget) -> None:
        self.model = WaitingTable(parent)
        super().__init__("Queue of all drives", self.model, WIDEST.values(), several=False)

    def show(self, rounds: Rounds) -> None:
        row = self.current_row or 0
        with keeping_scroll(self.table):
            self.model.show(rounds)
            self.table.selectRow(min(row, len(rounds) - 1))
        self.say_if_empty(f"{NOTHING_WAITING}.")
