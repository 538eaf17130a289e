"""Above a study's table: its name, and what the listed drives add up to.

The study's page: the totals, the filter, and the drives or the queue across them.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QComboBox,
    QGridLayout,
    QHBoxLayout,
    QLineEdit,
    QSizePolicy,
    QStackedWidget,
    QTabBar,
    QVBoxLayout,
    QWidget,
)

from ....core.study.batch.backlog import Backlog
from ....core.study.drive import Drive, DriveStage
from ....core.study.drive_list import (
    BLIND_FILTERS,
    DriveFilter,
    DriveListOptions,
    StudyTotals,
    get_metric,
)
from ....core.study.queue import StudyQueue
from ....core.study.study import Study
from ....core.utils.text import format_count
from ...panels.notices import Banner
from ...widgets.tables import sort_on_click
from ...widgets.text import NO_VALUE, make_label
from .tables import DRIVE_COLUMNS, DriveList, StudyQueueList
from .watcher import StudyWatcher


class StudyHeading(QWidget):
    def __init__(self, study: Study) -> None:
        super().__init__()
        where = f"{study.folder}, with reviews in {study.out}" if study.out else str(study.folder)
        grid = QGridLayout(self)
        grid.setHorizontalSpacing(36)
        grid.setVerticalSpacing(1)
        grid.setContentsMargins(14, 10, 18, 8)
        grid.setColumnStretch(0, 1)
        for row, text in enumerate((make_label(study.name, "figure"), make_label(where, "dim"))):
            text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            grid.addWidget(text, row, 0)
        self.tiles = [(make_label(role="figure"), make_label(role="dim")) for _ in range(4)]
        for column, tile in enumerate(self.tiles, 1):
            for row, text in enumerate(tile):
                grid.addWidget(text, row, column)

    def show_totals(self, listed: Sequence[Drive], everything: int, blind: bool) -> None:
        totals = StudyTotals.from_drives(listed)
        recordings = format_count(everything, "recording")
        if len(listed) != everything:
            recordings = f"{len(listed):,} of {recordings}"
        drivers = (
            f" · {format_count(totals.drivers, 'driver')}" if totals.drivers and not blind else ""
        )
        unread = sum(drive.stage is DriveStage.PENDING for drive in listed)
        rest = f" · {unread:,} still being read" if unread else drivers
        texts = [(recordings, f"{totals.analysed:,} analysed{rest}")]
        if totals.analysed and not blind:
            share, count = totals.usable_s / totals.length_s, totals.microsleeps
            texts += [
                (f"{_hours(totals.usable_s)} usable", f"{share:.0%} of {_hours(totals.length_s)}"),
                (NO_VALUE, "too little time to count microsleeps")
                if count is None
                else (format_count(count, "microsleep"), "in the usable time"),
                (f"{totals.reviewed:,} of {totals.queued:,}", "in the queues reviewed"),
            ]
        for place, tile in enumerate(self.tiles):
            for row, text in enumerate(tile):
                text.setVisible(place < len(texts))
                text.setText(texts[place][row] if place < len(texts) else "")


def _hours(seconds: float) -> str:
    if seconds >= 3600:
        return f"{seconds / 3600:,.1f} h"
    return f"{seconds / 60:.0f} min" if seconds >= 120 else f"{seconds:.0f} s"


DRIVES_TAB, QUEUE_TAB = 0, 1
DRIVE_KEYS = "Enter opens · N reviews all drives in turn · Ctrl+F filters · a heading sorts"
QUEUE_KEYS = "N begins at the top · Enter begins at this row · then C confirms and X rejects"
BLIND_KEYS = "Enter opens the drive's blind labels · Ctrl+F filters"
FIND = "Find a recording or a driver"
BLIND = "Labelling blind: figures, drivers and the first reviewer's work are hidden."


class StudyPage(QWidget):
    changed = Signal()
    """Other drives are listed or selected."""
    drive_chosen = Signal(Drive)
    row_chosen = Signal(int)

    def __init__(
        self,
        study: Study,
        watcher: StudyWatcher,
        backlog: Backlog,
        stop_blind: Callable[[], object],
    ) -> None:
        super().__init__()
        self.view = DriveListOptions()
        self._watcher = watcher
        self.heading = StudyHeading(study)
        self.blind = Banner("prompt", "Stop…", stop_blind)
        self.failure = Banner("failure", "Dismiss", lambda: self.failure.set_message(""))
        self.tabs = QTabBar(drawBase=False, expanding=False)
        self.words = QLineEdit(placeholderText=FIND, clearButtonEnabled=True)
        self.kinds = QComboBox(frame=False)
        self.kinds.setAccessibleName("Which recordings to list")
        self.kinds.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.kinds.addItems(list(DriveFilter))
        self.drives, self.waiting = DriveList(backlog, self), StudyQueueList(self)
        self.remark, self.keys = make_label(), make_label(role="dim")
        self._lists = QStackedWidget()
        self._lay_out()

        sort_on_click(self.drives.table, self.sort_by)
        self.words.textChanged.connect(lambda words: self.arrange(words=words))
        self.words.returnPressed.connect(self.focus_list)
        self.kinds.textActivated.connect(lambda text: self.arrange(show=DriveFilter(text)))
        self.kinds.activated.connect(self.focus_list)
        self.tabs.currentChanged.connect(self._switch)
        self.drives.table.selectionModel().selectionChanged.connect(self._show_selection)
        for table in self.drives.table, self.waiting.table:
            table.doubleClicked.connect(self._choose)
            _key(table, ("Return", "Enter"), self._choose)
        _key(self.words, ("Esc",), lambda: (self.words.clear(), self.focus_list()))
        _key(self.words, ("Down",), self.focus_list)
        watcher.changed.connect(self.reload)
        self.reload()

    @property
    def listed(self) -> list[Drive]:
        return self.drives.model.drives

    @property
    def selected(self) -> list[Drive]:
        """None while the drives are out of sight."""
        return [] if self._on_queue else self.drives.selected

    @property
    def _on_queue(self) -> bool:
        return self.tabs.currentIndex() == QUEUE_TAB

    def arrange(self, **changes: object) -> None:
        self.view = replace(self.view, **changes)
        self.reload()

    def sort_by(self, section: int) -> None:
        """Figures go from the highest down at first, and words from A."""
        column, view = DRIVE_COLUMNS[section], self.view
        descending = not view.descending if column.field == view.sort else bool(column.words)
        self.arrange(sort=column.field, descending=descending)

    def set_blind(self, blind: bool) -> None:
        if blind == self.view.blind:
            return
        self.words.clear()
        self.kinds.clear()
        self.kinds.addItems(list(BLIND_FILTERS if blind else DriveFilter))
        self.words.setPlaceholderText("Find a recording" if blind else FIND)
        self.tabs.setCurrentIndex(DRIVES_TAB)
        self.tabs.setTabVisible(QUEUE_TAB, not blind)
        self.blind.set_message(BLIND if blind else "")
        self.failure.set_message("")
        self.drives.hide_secrets(blind)
        self.view = DriveListOptions(blind=blind)
        self.reload()

    def switch_list(self) -> None:
        self.tabs.setCurrentIndex(DRIVES_TAB if self._on_queue else QUEUE_TAB)

    def focus_list(self) -> None:
        (self.waiting if self._on_queue else self.drives).table.setFocus()

    def focus_filter(self) -> None:
        self.words.setFocus()
        self.words.selectAll()

    def reload(self) -> None:
        drives = self._watcher.drives
        self.drives.show(drives, self.view)
        self.heading.show_totals(self.listed, len(drives), self.view.blind)
        reachable = (drive for drive in self.listed if not drive.lacks_video)
        waiting = sum(get_metric(drive, "waiting") or 0 for drive in reachable)
        self.tabs.setTabText(QUEUE_TAB, f"Queue ({waiting:,})" if waiting else "Queue")
        if self._on_queue:
            self.waiting.show(StudyQueue(self.listed))
        self.drives.say_if_empty(self._why_empty(drives))
        self._show_selection()

    def _why_empty(self, drives: list[Drive]) -> str:
        if not self._watcher.listed:
            return "Looking for recordings…"
        if drives:
            return "No recording passes this filter."
        return "There is no recording or review in this folder, or in those under it."

    def _show_selection(self) -> None:
        selected, blind = self.selected, self.view.blind
        if self._on_queue:
            rounds = self.waiting.model.rounds
            remark = (
                f"{format_count(len(rounds), 'row')} in {format_count(rounds.drive_count, 'drive')}"
            )
        elif len(selected) == 1:
            remarks = selected[0].problems if blind else selected[0].notices
            remark = " ".join(remarks) or selected[0].name
        else:
            remark = f"{format_count(len(selected), 'drive')} selected"
        self.remark.setText(remark)
        keys = QUEUE_KEYS if self._on_queue else BLIND_KEYS if blind else DRIVE_KEYS
        self.keys.setText(keys)
        self.changed.emit()

    def _switch(self, tab: int) -> None:
        self._lists.setCurrentIndex(tab)
        self.reload()
        self.focus_list()

    def _choose(self) -> None:
        if self._on_queue:
            if (row := self.waiting.current_row) is not None:
                self.row_chosen.emit(row)
        elif (row := self.drives.current_row) is not None:
            self.drive_chosen.emit(self.listed[row])

    def _lay_out(self) -> None:
        for title, each in ("Drives", self.drives), ("Queue", self.waiting):
            self._lists.addWidget(each.table)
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
