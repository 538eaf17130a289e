"""The queue's panel: its filters and progress, the rows, and the buttons that judge them."""

import numpy as np
from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import (
    QHBoxLayout,
    QHeaderView,
    QProgressBar,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from ....core.review.queue import QueueScope
from ...session import Session
from ...widgets import (
    CELL_PADDING,
    Commands,
    add_placeholder,
    get_selected_rows,
    make_label,
    make_table_view,
    preserve_scroll,
    select_rows,
    set_progress,
    sort_on_click,
)
from .buttons import NextStep, VerdictButtons
from .cursor import QueueCursor
from .filters import FilterBar, make_button
from .table import COLUMNS, KIND_COLUMN, QueueTableModel, describe_item
from .verdicts import list_verdict_commands

ROWS_KEPT_IN_VIEW = 2
"""How many rows after the current one are scrolled into view with it."""
ROW_COMMANDS = "loop_items", "gallery", None, "write_note", "export_clips"
"""What a row's menu offers after the verdicts."""


class QueuePanel(QWidget):
    """Shows the queue. The rows that it highlights are always those that a verdict would act on."""

    def __init__(self, session: Session, cursor: QueueCursor, commands: Commands) -> None:
        super().__init__()
        self._session = session
        self._cursor = cursor
        self._commands = commands
        self._queue = cursor.queue
        self._syncing = False
        """Set while the selection is copied one way, so that it is not copied back."""
        self._shown_targets: list[int] | None = None
        self._model = QueueTableModel(session, cursor.queue, self)
        loop_button, gallery_button = make_button(), make_button()
        loop_button.setDefaultAction(commands["loop_items"])
        gallery_button.setDefaultAction(commands["gallery"])
        for button in loop_button, gallery_button:
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)
        self.filters = FilterBar(lambda: self._queue.items.kinds, loop_button, gallery_button)
        self.summary, self.progress = make_label(role="dim"), make_label()
        self._progress_bar = QProgressBar(textVisible=False)
        widest = [column.widest for column in COLUMNS]
        self.table = table = make_table_view("Queue", self._model, widest, multi_select=True)
        table.setMinimumHeight(1)  # On a small screen it gives way to the next step.
        self.empty = add_placeholder(table)
        self.target_label = make_label()
        self.buttons = VerdictButtons(commands, self._show_menu)
        self.next_step = NextStep(commands)
        self._lay_out()

        self.filters.chosen.connect(cursor.set_view)
        sort_on_click(table, lambda section: cursor.sort_by(COLUMNS[section].sort))
        table.pressed.connect(self._copy_selection_to_cursor)
        table.selectionModel().selectionChanged.connect(self._copy_selection_to_cursor)
        table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        table.customContextMenuRequested.connect(
            lambda position: self._show_menu(table.viewport().mapToGlobal(position))
        )
        cursor.rows_changed.connect(self._reload)
        cursor.moved.connect(self._follow_cursor)
        session.time_display_changed.connect(self._reload)
        session.player.shown.connect(self._show_targets)
        self._reload()

    def sizeHint(self) -> QSize:
        measure = self.fontMetrics().horizontalAdvance
        width = sum(measure(column.widest) + CELL_PADDING for column in COLUMNS)
        return QSize(width + self.table.verticalScrollBar().sizeHint().width(), 200)

    def showEvent(self, event: QShowEvent) -> None:
        self._cursor.visible = True
        self._show_targets()

    def hideEvent(self, event: QHideEvent) -> None:
        self._cursor.visible = False

    def _lay_out(self) -> None:
        columns = self.table.horizontalHeader()
        columns.setStretchLastSection(False)
        columns.setSectionResizeMode(KIND_COLUMN, QHeaderView.ResizeMode.Stretch)
        for line in self.summary, self.target_label, self.buttons:
            line.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        progress_row = QHBoxLayout()
        progress_row.setSpacing(10)
        progress_row.addWidget(self.progress)
        progress_row.addWidget(self._progress_bar, stretch=1)
        header, footer = QVBoxLayout(), QVBoxLayout()
        header.addWidget(self.filters)
        header.addLayout(progress_row)
        header.addWidget(self.summary)
        footer.addWidget(self.target_label)
        footer.addWidget(self.buttons)
        for part in header, footer:
            part.setContentsMargins(8, 4, 8, 6)
            part.setSpacing(3)
        layout = QVBoxLayout(self)
        layout.setSpacing(0)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(header)
        layout.addWidget(self.table)
        layout.addWidget(self.next_step)
        layout.addLayout(footer)

    def _copy_selection_to_cursor(self) -> None:
        if self._syncing:
            return
        selected, row = get_selected_rows(self.table), self.table.currentIndex().row()
        if len(self._cursor.queue) != len(selected):
            return  # An edit has moved the rows since they were drawn.
        self._syncing = True
        self._cursor.select_many(selected, row if row >= 0 else None)
        self._syncing = False
        self._shown_targets = None
        self._show_targets()

    def _show_menu(self, position: QPoint) -> None:
        if len(targets := self._cursor.target_items):
            ids = list_verdict_commands(self._queue.items, targets)
            self._commands.show_menu([*ids, None, *ROW_COMMANDS], position, self)

    def _reload(self) -> None:
        queue, state = self._queue, self._session.review.state
        syncing, self._syncing = self._syncing, True
        top, bottom = (self.table.rowAt(y) for y in (0, self.table.viewport().height()))
        with preserve_scroll(self.table):
            self._model.reload(range(max(top, 0), len(queue) if bottom < 0 else bottom + 1))
            self.table.horizontalHeader().viewport().update()
        self._syncing = syncing
        self.filters.show_view(queue.view)
        self._commands["fix_blinks"].setChecked(self._cursor.shows_blinks)
        self.progress.setText(queue.progress_text)
        set_progress(self._progress_bar, queue.reviewed, max(len(queue), 1))
        self.summary.setText(self._describe_totals())
        self.empty.setText(self._explain_empty())
        self.empty.setVisible(not len(queue))
        items, analysed = queue.items, state.signals.is_complete and not state.blind
        if analysed and not (items.decisive & items.waiting).any():
            self.next_step.offer(state, had_rows=bool(items.decisive.any()))
        else:
            self.next_step.hide()
        self._shown_targets = None
        self._show_targets()

    def _describe_totals(self) -> str:
        state = self._session.review.state
        usable = f"· {state.usable_share:.0%} usable" if state.signals.is_complete else "so far"
        return f"{state.microsleep_counts} {usable}"

    def _explain_empty(self) -> str:
        view = self._queue.view
        if not self._session.review.state.signals.is_complete:
            return "Rows appear here as the analysis finds them."
        if view.filtered:
            return "Nothing matches this filter. Change or reset it under Filter."
        if view.scope is QueueScope.FINDINGS:
            return "No microsleep, possible one or long unseen stretch."
        return "No events."

    def _follow_cursor(self) -> None:
        self._show_targets()
        if (current := self._queue.current_row) is not None and not self._syncing:
            for row in min(current + ROWS_KEPT_IN_VIEW, len(self._queue) - 1), current:
                self.table.scrollTo(self._model.index(row, 0))

    def _show_targets(self) -> None:
        """Highlight and name the items that a verdict would apply to."""
        if self._syncing or self._cursor.stale or not self._cursor.visible:
            return
        queue, targets = self._queue, self._cursor.target_items
        if targets.tolist() == self._shown_targets:
            return
        self._shown_targets = targets.tolist()
        highlighted = np.isin(queue.rows, targets)
        self._syncing = True
        with preserve_scroll(self.table):
            select_rows(self.table, highlighted, queue.current_row)
        self._syncing = False
        if len(targets) == 1:
            if highlighted.any():
                self.table.scrollTo(self._model.index(int(highlighted.argmax()), 0))
            text = describe_item(queue.items, targets.item())
        elif len(targets):
            text = f"{len(targets):,} rows selected"
        elif len(queue):
            text = f"Click a row, or press {self._commands.key_of('next_row')}"
        else:
            text = "Nothing at the playhead"
        self.target_label.setText(text)
        self.buttons.show_targets(queue.items, targets, self._session.is_editable())
