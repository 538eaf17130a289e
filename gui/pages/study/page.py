"""The study's page: totals and a filter, over tabs of its drives, queue, results and attributes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from enum import IntEnum

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QComboBox,
    QHBoxLayout,
    QLineEdit,
    QSizePolicy,
    QStackedWidget,
    QTabBar,
    QVBoxLayout,
    QWidget,
)

from ....core.study import (
    BLIND_FILTERS,
    Drive,
    DriveAttributes,
    DriveFilter,
    DriveListOptions,
    Study,
    StudyQueue,
    get_metric,
)
from ....core.study.batch import Backlog
from ....core.utils import format_count
from ...widgets import Banner, Steps, make_label, sort_on_click
from .attribute_filter import AttributeFilterButton, GroupByBox
from .attributes_tab import AttributesTab
from .heading import StudyHeading
from .queue_tab import StudyQueueTab
from .results_tabs import OverviewTab, ResultsTab, ValidationTab
from .tables import DRIVE_COLUMNS, DriveList
from .upgrade_banner import UpgradeBanner
from .watcher import StudyWatcher


class Tab(IntEnum):
    DRIVES = 0
    QUEUE = 1
    OVERVIEW = 2
    VALIDATION = 3
    ATTRIBUTES = 4


TAB_TITLES = "Drives", "Queue", "Overview", "Warning system", "Attributes"
PLOTS_HINT = "A click on a mark opens its events · Tab, the arrows and Enter do the same"
HINTS = (
    "Enter opens · N reviews all drives in turn · Ctrl+F filters · a heading sorts",
    "N begins at the top · Enter begins at this row · then C confirms and X rejects",
    PLOTS_HINT,
    PLOTS_HINT,
    "Enter edits a cell, and fills the selected cells of its column · Delete empties them",
)
MAX_FAILURES_SHOWN = 3
BLIND_HINT = "Enter opens the drive's blind labels · Ctrl+F filters"
SEARCH_PLACEHOLDER = "Find a drive or a driver"
BLIND_NOTICE = "Labelling blind: results, drivers and the first reviewer's work are hidden."


class StudyPage(QWidget):
    """Lists the watcher's drives, filtered and sorted by `options`, once `build` has run."""

    changed = Signal()
    """The listed or the selected drives changed."""
    drive_chosen = Signal(Drive)
    row_chosen = Signal(object, int)
    """The user chose to start reviewing this `StudyQueue` at this row."""
    mark_chosen = Signal(object)
    """The user chose a mark of a plot, which leads to this `EventSelection` or `Moment`."""

    def __init__(self, watcher: StudyWatcher, parent: QWidget) -> None:
        super().__init__(parent)
        self.options = DriveListOptions()
        self._watcher = watcher

    def build(
        self, study: Study, backlog: Backlog, stop_blind: Callable[[], object]
    ) -> Steps[None]:
        """Create the heading, the filter and the tabs."""
        watcher = self._watcher
        self._heading = StudyHeading(study)
        self._blind_banner = Banner("prompt", "Stop…", stop_blind)
        self.failure = Banner("failure", "Dismiss", lambda: self.failure.set_message(""))
        self.upgrade = UpgradeBanner(backlog)
        self.tabs = QTabBar(drawBase=False, expanding=False)
        self.search = QLineEdit(placeholderText=SEARCH_PLACEHOLDER, clearButtonEnabled=True)
        self._filter_box = QComboBox(frame=False)
        self._filter_box.setAccessibleName("Which drives to list")
        self._filter_box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._filter_box.addItems(list(DriveFilter))
        self.attribute_filter, self.group_by = AttributeFilterButton(self), GroupByBox(self)
        self.attributes = DriveAttributes(watcher.attribute_table, [])
        """All the study's drives, with their attributes."""
        yield
        self.drives, self.queue_tab = DriveList(backlog, self), StudyQueueTab(study.folder, self)
        yield
        self.overview, self.validation = OverviewTab(study, self), ValidationTab(study, self)
        self.attributes_tab = AttributesTab(watcher.change_attributes, self)
        self._selection_label, self._key_hint = make_label(), make_label(role="dim")
        self._stack = QStackedWidget()
        yield
        self._lay_out()
        yield

        sort_on_click(self.drives.table, self.sort_by)
        self.search.textChanged.connect(lambda text: self._change_options(search=text))
        self.search.returnPressed.connect(self.focus_list)
        self._filter_box.textActivated.connect(
            lambda text: self._change_options(show=DriveFilter(text))
        )
        self._filter_box.activated.connect(self.focus_list)
        self.tabs.currentChanged.connect(self._show_tab)
        self.drives.table.selectionModel().selectionChanged.connect(self._show_selection)
        self.attribute_filter.changed.connect(self._apply_filter)
        self.group_by.activated.connect(self._apply_filter)
        self.queue_tab.changed.connect(self._show_selection)
        for results in self.overview, self.validation:
            results.pointed.connect(self._selection_label.setText)
            results.chosen.connect(self.mark_chosen)
        for table in self.drives.table, self.queue_tab.table:
            table.doubleClicked.connect(self._choose_current)
            _add_shortcut(table, ("Return", "Enter"), self._choose_current)
        _add_shortcut(self.search, ("Esc",), lambda: (self.search.clear(), self.focus_list()))
        _add_shortcut(self.search, ("Down",), self.focus_list)
        watcher.changed.connect(self._follow_watcher)
        self.reload()

    @property
    def drive_count(self) -> int:
        """The number of drives in the study, whatever the filter."""
        return len(self.attributes.drives)

    @property
    def listed(self) -> list[Drive]:
        """The drives that match the filter, in the table's order."""
        return self.drives.model.drives

    @property
    def selected(self) -> list[Drive]:
        """The selected drives. There are none while another tab is in front."""
        return self.drives.selected if self.tab is Tab.DRIVES else []

    @property
    def is_filtered(self) -> bool:
        return self.options.is_filtered or bool(self.attribute_filter.wanted)

    @property
    def conditions(self) -> list[str]:
        """The filter by attributes in words, for an export of the listed drives."""
        return self.attribute_filter.conditions

    @property
    def tab(self) -> Tab:
        return Tab(self.tabs.currentIndex())

    @property
    def queue(self) -> StudyQueue:
        """The queue of the listed drives, with the filter of its tab if that is in front."""
        return self.queue_tab.queue if self.tab is Tab.QUEUE else StudyQueue(self.listed)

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
        self.search.setPlaceholderText("Find a drive" if blind else SEARCH_PLACEHOLDER)
        self._filter_box.clear()
        self._filter_box.addItems(list(BLIND_FILTERS if blind else DriveFilter))
        self.attribute_filter.clear()
        self.show_tab(Tab.DRIVES)
        for tab in list(Tab)[1:]:
            self.tabs.setTabVisible(tab, not blind)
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

    def show_tab(self, tab: Tab) -> None:
        self.tabs.setCurrentIndex(tab)

    def switch_tab(self) -> None:
        self.show_tab(Tab((self.tab + 1) % len(Tab)))

    def focus_list(self) -> None:
        if front := self._stack.currentWidget():
            getattr(front, "table", front).setFocus()

    def focus_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def reload(self) -> None:
        """Fill the page again from the watcher and the backlog."""
        self._follow_watcher()
        self.drives.table.viewport().update()

    def stop(self) -> None:
        """Stop the background work of the tabs."""
        self.queue_tab.hide()
        self.overview.stop()
        self.validation.stop()

    def _follow_watcher(self) -> None:
        self.attributes = DriveAttributes(self._watcher.attribute_table, self._watcher.drives)
        self.attribute_filter.set_groupings(self.attributes.groupings)
        self.group_by.set_names(self.attributes.table.names)
        self.drives.fit_columns(self.attributes.drives)
        self._apply_filter()

    def _apply_filter(self) -> None:
        attributes, blind, tab = self.attributes, self.options.blind, self.tab
        self.drives.set_drives(attributes.filter(self.attribute_filter.wanted), self.options)
        self.upgrade.show_drives([] if blind else self.listed)
        self._heading.show_totals(self.listed, self.drive_count, blind)
        openable = (drive for drive in self.listed if not drive.lacks_video)
        waiting = sum(get_metric(drive, "waiting") or 0 for drive in openable)
        self.tabs.setTabText(Tab.QUEUE, f"Queue ({waiting:,})" if waiting else "Queue")
        front = self._stack.currentWidget()
        self.attribute_filter.setVisible(bool(attributes.values) and not blind)
        self.group_by.setVisible(bool(attributes.values) and isinstance(front, ResultsTab))
        if tab is Tab.QUEUE:
            self.queue_tab.set_drives(self.listed)
        elif tab is Tab.ATTRIBUTES:
            self.attributes_tab.set_drives(attributes, self.listed)
        elif isinstance(front, ResultsTab) and self._watcher.has_listed:
            front.set_drives(attributes, self.listed, self.group_by.attribute)
        self.drives.set_placeholder(self._explain_empty())
        self._show_selection()

    def _change_options(self, **changes: object) -> None:
        self.options = replace(self.options, **changes)
        self._apply_filter()

    def _explain_empty(self) -> str:
        if not self._watcher.has_listed:
            return "Looking for recordings…"
        if self.drive_count:
            return "No drive matches this filter."
        return "There is no recording or review in this folder, or in those under it."

    def _show_selection(self) -> None:
        selected, blind = self.selected, self.options.blind
        if self.tab is Tab.QUEUE:
            queue = self.queue_tab.queue
            text = (
                f"{format_count(len(queue), 'row')} in {format_count(queue.drive_count, 'drive')}"
            )
        elif self.tab is not Tab.DRIVES:
            text = ""
        elif len(selected) == 1:
            (drive,) = selected
            text = " ".join(drive.problems if blind else drive.notices) or drive.name
        else:
            text = f"{format_count(len(selected), 'drive')} selected"
        self._selection_label.setText(text)
        # Wrapping would move the plots under the mouse, whose marks it describes on their tabs.
        self._selection_label.setWordWrap(self.tab is Tab.DRIVES)
        self._key_hint.setText(BLIND_HINT if blind else HINTS[self.tab])
        self.changed.emit()

    def _show_tab(self, tab: int) -> None:
        self._stack.setCurrentIndex(tab)
        self._apply_filter()
        self.focus_list()

    def _choose_current(self) -> None:
        if self.tab is Tab.QUEUE:
            if (row := self.queue_tab.current_row) is not None:
                self.row_chosen.emit(self.queue_tab.queue, row)
        elif (row := self.drives.current_row) is not None:
            self.drive_chosen.emit(self.listed[row])

    def _lay_out(self) -> None:
        tabs = (
            self.drives.table,
            self.queue_tab,
            self.overview,
            self.validation,
            self.attributes_tab,
        )
        for title, each in zip(TAB_TITLES, tabs, strict=True):
            self._stack.addWidget(each)
            self.tabs.addTab(title)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.search.setMaximumWidth(280)
        filter_row = QHBoxLayout()
        filter_row.setSpacing(8)
        filter_row.setContentsMargins(0, 0, 14, 2)
        filter_row.addWidget(self.tabs)
        filter_row.addStretch(1)
        filter_row.addWidget(self.search, stretch=1)
        for control in self._filter_box, self.attribute_filter, self.group_by:
            filter_row.addWidget(control)
        footer = QVBoxLayout()
        footer.setSpacing(2)
        footer.setContentsMargins(14, 6, 14, 6)
        for line in self._selection_label, self._key_hint:
            line.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            footer.addWidget(line)
        layout = QVBoxLayout(self)
        layout.setSpacing(0)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in self._blind_banner, self.upgrade, self.failure, self._heading:
            layout.addWidget(widget)
        layout.addLayout(filter_row)
        layout.addWidget(self._stack, stretch=1)
        layout.addLayout(footer)


def _add_shortcut(widget: QWidget, keys: tuple[str, ...], handler: Callable[[], object]) -> None:
    """Handle keys only while `widget` has the focus."""
    shortcut = QShortcut(widget)
    shortcut.setKeys([QKeySequence(key) for key in keys])
    shortcut.setContext(Qt.ShortcutContext.WidgetShortcut)
    shortcut.activated.connect(handler)
