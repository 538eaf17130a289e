"""The study's page: totals, a filter, and tabs for the drives and for their combined queue."""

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

from ....core.events import MicrosleepCounts
from ....core.study import (
    BLIND_FILTERS,
    Drive,
    DriveFilter,
    DriveListOptions,
    DriveStage,
    Study,
    StudyQueue,
    StudyTotals,
    get_metric,
)
from ....core.study.batch import Backlog
from ....core.utils import format_count
from ...widgets import NO_VALUE, Banner, make_label, sort_on_click
from .tables import DRIVE_COLUMNS, DriveList, StudyQueueList
from .upgrade_banner import UpgradeBanner
from .watcher import StudyWatcher

DRIVES_TAB, QUEUE_TAB = 0, 1
TILE_COUNT = 4
MAX_FAILURES_SHOWN = 3
DRIVES_HINT = "Enter opens · N reviews all drives in turn · Ctrl+F filters · a heading sorts"
QUEUE_HINT = "N begins at the top · Enter begins at this row · then C confirms and X rejects"
BLIND_HINT = "Enter opens the drive's blind labels · Ctrl+F filters"
SEARCH_PLACEHOLDER = "Find a recording or a driver"
BLIND_NOTICE = "Labelling blind: results, drivers and the first reviewer's work are hidden."


class StudyPage(QWidget):
    """Lists the watcher's drives, filtered and sorted by `options`."""

    changed = Signal()
    """The listed or the selected drives changed."""
    drive_chosen = Signal(Drive)
    row_chosen = Signal(object, int)
    """The user chose to start reviewing this `StudyQueue` at this row."""

    def __init__(
        self,
        study: Study,
        watcher: StudyWatcher,
        backlog: Backlog,
        stop_blind: Callable[[], object],
    ) -> None:
        super().__init__()
        self.options = DriveListOptions()
        self._watcher = watcher
        self._heading = StudyHeading(study)
        self._blind_banner = Banner("prompt", "Stop…", stop_blind)
        self.failure = Banner("failure", "Dismiss", lambda: self.failure.set_message(""))
        self.upgrade = UpgradeBanner(backlog)
        self.tabs = QTabBar(drawBase=False, expanding=False)
        self.search = QLineEdit(placeholderText=SEARCH_PLACEHOLDER, clearButtonEnabled=True)
        self._filter_box = QComboBox(frame=False)
        self._filter_box.setAccessibleName("Which recordings to list")
        self._filter_box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._filter_box.addItems(list(DriveFilter))
        self.drives, self._queue_list = DriveList(backlog, self), StudyQueueList(self)
        self._selection_label, self._key_hint = make_label(), make_label(role="dim")
        self._stack = QStackedWidget()
        self._lay_out()

        sort_on_click(self.drives.table, self.sort_by)
        self.search.textChanged.connect(lambda text: self._change_options(search=text))
        self.search.returnPressed.connect(self.focus_list)
        self._filter_box.textActivated.connect(
            lambda text: self._change_options(show=DriveFilter(text))
        )
        self._filter_box.activated.connect(self.focus_list)
        self.tabs.currentChanged.connect(self._show_tab)
        self.drives.table.selectionModel().selectionChanged.connect(self._show_selection)
        for table in self.drives.table, self._queue_list.table:
            table.doubleClicked.connect(self._choose_current)
            _add_shortcut(table, ("Return", "Enter"), self._choose_current)
        _add_shortcut(self.search, ("Esc",), lambda: (self.search.clear(), self.focus_list()))
        _add_shortcut(self.search, ("Down",), self.focus_list)
        watcher.changed.connect(self.reload)
        self.reload()

    @property
    def drive_count(self) -> int:
        """The number of drives in the study, whatever the filter."""
        return len(self._watcher.drives)

    @property
    def listed(self) -> list[Drive]:
        """The drives that match the filter, in the table's order."""
        return self.drives.model.drives

    @property
    def selected(self) -> list[Drive]:
        """The selected drives. There are none while the queue's tab is in front."""
        return [] if self._on_queue_tab else self.drives.selected

    def sort_by(self, section: int) -> None:
        """Sort by a column, or reverse the order. Numbers start from the highest, text from A."""
        column, options = DRIVE_COLUMNS[section], self.options
        descending = not options.descending if column.field == options.sort else column.numeric
        self._change_options(sort=column.field, descending=descending)

    def set_blind(self, blind: bool) -> None:
        """Hide or show everything that a second reviewer must not see, and reset the filter."""
        if blind == self.options.blind:
            return
        self.search.clear()
        self.search.setPlaceholderText("Find a recording" if blind else SEARCH_PLACEHOLDER)
        self._filter_box.clear()
        self._filter_box.addItems(list(BLIND_FILTERS if blind else DriveFilter))
        self.tabs.setCurrentIndex(DRIVES_TAB)
        self.tabs.setTabVisible(QUEUE_TAB, not blind)
        self._blind_banner.set_message(BLIND_NOTICE if blind else "")
        self.failure.set_message("")
        self.drives.set_blind(blind)
        self.options = DriveListOptions(blind=blind)
        self.reload()

    def show_failures(self, outcome: str, failures: Sequence[str]) -> None:
        """List the first few drives' errors under "OUTCOME for N drives". None clears the list."""
        heading = f"{outcome} for {format_count(len(failures), 'drive')}:"
        lines = [heading, *failures[:MAX_FAILURES_SHOWN]]
        if more := failures[MAX_FAILURES_SHOWN:]:
            lines.append(f"and {len(more):,} more")
        self.failure.set_message("\n".join(lines) if failures else "")

    def switch_tab(self) -> None:
        self.tabs.setCurrentIndex(DRIVES_TAB if self._on_queue_tab else QUEUE_TAB)

    def focus_list(self) -> None:
        (self._queue_list if self._on_queue_tab else self.drives).table.setFocus()

    def focus_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def reload(self) -> None:
        """Fill the page again from the watcher's drives."""
        drives = self._watcher.drives
        self.drives.set_drives(drives, self.options)
        self.upgrade.show_drives([] if self.options.blind else self.listed)
        self._heading.show_totals(self.listed, len(drives), self.options.blind)
        openable = (drive for drive in self.listed if not drive.lacks_video)
        waiting = sum(get_metric(drive, "waiting") or 0 for drive in openable)
        self.tabs.setTabText(QUEUE_TAB, f"Queue ({waiting:,})" if waiting else "Queue")
        if self._on_queue_tab:
            self._queue_list.set_queue(StudyQueue(self.listed))
        self.drives.set_placeholder(self._explain_empty(drives))
        self._show_selection()

    @property
    def _on_queue_tab(self) -> bool:
        return self.tabs.currentIndex() == QUEUE_TAB

    def _change_options(self, **changes: object) -> None:
        self.options = replace(self.options, **changes)
        self.reload()

    def _explain_empty(self, drives: list[Drive]) -> str:
        if not self._watcher.has_listed:
            return "Looking for recordings…"
        if drives:
            return "No recording matches this filter."
        return "There is no recording or review in this folder, or in those under it."

    def _show_selection(self) -> None:
        selected, blind = self.selected, self.options.blind
        if self._on_queue_tab:
            queue = self._queue_list.model.queue
            text = (
                f"{format_count(len(queue), 'row')} in {format_count(queue.drive_count, 'drive')}"
            )
        elif len(selected) == 1:
            (drive,) = selected
            text = " ".join(drive.problems if blind else drive.notices) or drive.name
        else:
            text = f"{format_count(len(selected), 'drive')} selected"
        self._selection_label.setText(text)
        drives_hint = BLIND_HINT if blind else DRIVES_HINT
        self._key_hint.setText(QUEUE_HINT if self._on_queue_tab else drives_hint)
        self.changed.emit()

    def _show_tab(self, tab: int) -> None:
        self._stack.setCurrentIndex(tab)
        self.reload()
        self.focus_list()

    def _choose_current(self) -> None:
        if self._on_queue_tab:
            if (row := self._queue_list.current_row) is not None:
                self.row_chosen.emit(self._queue_list.model.queue, row)
        elif (row := self.drives.current_row) is not None:
            self.drive_chosen.emit(self.listed[row])

    def _lay_out(self) -> None:
        for title, each in ("Drives", self.drives), ("Queue", self._queue_list):
            self._stack.addWidget(each.table)
            self.tabs.addTab(title)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.search.setMaximumWidth(280)
        filter_row = QHBoxLayout()
        filter_row.setSpacing(8)
        filter_row.setContentsMargins(0, 0, 14, 2)
        filter_row.addWidget(self.tabs)
        filter_row.addStretch(1)
        filter_row.addWidget(self.search, stretch=1)
        filter_row.addWidget(self._filter_box)
        footer = QVBoxLayout()
        footer.setSpacing(2)
        footer.setContentsMargins(14, 6, 14, 6)
        for line in self._selection_label, self._key_hint:
            line.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            footer.addWidget(line)
        layout = QVBoxLayout(self)
        layout.setSpacing(0)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in self._blind_banner, self.upgrade, self.failure, self._heading:
            layout.addWidget(widget)
        layout.addLayout(filter_row)
        layout.addWidget(self._stack, stretch=1)
        layout.addLayout(footer)


class StudyHeading(QWidget):
    """The study's name and folder, beside tiles with the totals of the listed drives."""

    def __init__(self, study: Study) -> None:
        super().__init__()
        where = f"{study.folder}, with reviews in {study.out}" if study.out else str(study.folder)
        grid = QGridLayout(self)
        grid.setHorizontalSpacing(36)
        grid.setVerticalSpacing(1)
        grid.setContentsMargins(14, 10, 18, 8)
        grid.setColumnStretch(0, 1)
        for row, label in enumerate((make_label(study.name, "large"), make_label(where, "dim"))):
            label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            grid.addWidget(label, row, 0)
        self._tiles = [
            (make_label(role="large"), make_label(role="dim")) for _ in range(TILE_COUNT)
        ]
        for column, tile in enumerate(self._tiles, 1):
            for row, label in enumerate(tile):
                grid.addWidget(label, row, column)

    def show_totals(self, listed: Sequence[Drive], drive_count: int, blind: bool) -> None:
        texts = _describe_totals(listed, drive_count, blind)
        for index, tile in enumerate(self._tiles):
            for row, label in enumerate(tile):
                label.setVisible(index < len(texts))
                label.setText(texts[index][row] if index < len(texts) else "")


def _describe_totals(
    listed: Sequence[Drive], drive_count: int, blind: bool
) -> list[tuple[str, str]]:
    """Return the value and the caption of each tile."""
    totals = StudyTotals.from_drives(listed)
    recordings = format_count(drive_count, "recording")
    if len(listed) != drive_count:
        recordings = f"{len(listed):,} of {recordings}"
    caption = f"{totals.analysed:,} analysed"
    if unread := sum(drive.stage is DriveStage.PENDING for drive in listed):
        caption += f" · {unread:,} still being read"
    elif totals.drivers and not blind:
        caption += f" · {format_count(totals.drivers, 'driver')}"
    if blind or not totals.analysed:
        return [(recordings, caption)]
    usable, length = _format_roughly(totals.usable_s), _format_roughly(totals.length_s)
    possible = totals.possible_microsleeps
    if totals.microsleeps is None:
        value = format_count(possible, "possible microsleep") if possible else NO_VALUE
        microsleeps = value, "too little time to count microsleeps"
    else:
        microsleeps = str(MicrosleepCounts(totals.microsleeps, possible)), "in the usable time"
    return [
        (recordings, caption),
        (f"{usable} usable", f"{totals.usable_s / totals.length_s:.0%} of {length}"),
        microsleeps,
        (f"{totals.reviewed:,} of {totals.queued:,}", "in the queues reviewed"),
    ]


def _format_roughly(duration_s: float) -> str:
    """Format a duration in one unit: hours, minutes or seconds."""
    if duration_s >= 3600:
        return f"{duration_s / 3600:,.1f} h"
    return f"{duration_s / 60:.0f} min" if duration_s >= 120 else f"{duration_s:.0f} s"


def _add_shortcut(widget: QWidget, keys: tuple[str, ...], handler: Callable[[], object]) -> None:
    """Handle keys only while `widget` has the focus."""
    shortcut = QShortcut(widget)
    shortcut.setKeys([QKeySequence(key) for key in keys])
    shortcut.setContext(Qt.ShortcutContext.WidgetShortcut)
    shortcut.activated.connect(handler)
