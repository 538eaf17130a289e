"""The queue's panel: totals, the filter menu, progress, the rows, and a hint of what keys do."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QHideEvent, QShowEvent
from PySide6.QtWidgets import (
    QHBoxLayout,
    QMenu,
    QProgressBar,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from ....core.events import EventStatus
from ....core.eyes import EventKind
from ....core.review.queue import ITEM_KINDS, GapKind, QueueItems, QueueSort, QueueView
from ....core.utils import format_count, format_timecode
from ...session import Session
from ...widgets import (
    CELL_PADDING,
    SELECTION,
    Commands,
    add_placeholder,
    format_duration_ms,
    get_selected_rows,
    make_label,
    make_table_view,
    preserve_scroll,
    select_rows,
    sort_on_click,
)
from .cursor import QueueCursor
from .table import COLUMNS, QueueTableModel, describe_item
from .verdicts import VerdictController

LENGTH_FILTERS_MS = 300, 500, 1000, 2000
CONFIDENCE_FILTERS = 0.9, 0.75, 0.6
ROWS_KEPT_IN_VIEW = 2
"""How many rows after the current one are scrolled into view with it."""

VERDICT_HINT = "C confirm · X reject · H G V reject with a reason"
POSSIBLE_HINT = "C it is a microsleep · X it is not · H G V with a reason"
NOT_SLEEP_HINT = "C confirm · X reject · Shift+C it is a microsleep"
MISS_HINT = "C add the blink · X dismiss"
UNKNOWN_HINT = "C cannot be seen"
LABEL_HINT = "0 open · 1 partial · 2 closed"
NAVIGATION_HINT = "N next row · P previous row"
REASON_HINT = "Last rejection: H looking down · G glare · V not visible"


class QueuePanel(QWidget):
    """Shows the queue, and keeps the table's selection and the cursor's in step."""

    def __init__(
        self, session: Session, cursor: QueueCursor, verdicts: VerdictController, commands: Commands
    ) -> None:
        super().__init__()
        self._session = session
        self._cursor = cursor
        self._verdicts = verdicts
        self._queue = cursor.queue
        self._show_all = commands["show_everything"]
        self._syncing = False
        """Set while the selection is copied one way, so that it is not copied back."""
        self._widest = [column.widest for column in COLUMNS]
        latest_start = format_timecode(session.times.duration, 1, short=True)
        self._widest[0] = max(latest_start, self._widest[0], key=len)
        self._model = QueueTableModel(session.review, cursor.queue, self)
        self.menu = FilterMenu(cursor, self)
        self.summary, self.progress = make_label(role="dim"), make_label()
        self.view_label = make_label(role="dim", wrap=True)
        self.target_label, self.key_hint = make_label(), make_label(role="dim")
        self._progress_bar = QProgressBar(textVisible=False)
        self._filter_button = _make_button(commands["filter_queue"])
        self._loop_button = _make_button(commands["loop_items"])
        self.table = table = make_table_view("Queue", self._model, self._widest, multi_select=True)
        self.empty = add_placeholder(table)
        self._lay_out()

        sort_on_click(table, lambda section: cursor.sort_by(COLUMNS[section].sort))
        table.pressed.connect(self._copy_selection_to_cursor)
        table.selectionModel().selectionChanged.connect(self._copy_selection_to_cursor)
        cursor.rows_changed.connect(self._reload)
        cursor.moved.connect(self._follow_cursor)
        verdicts.offer_changed.connect(self._show_target)
        session.player.shown.connect(self._show_target)
        self._reload()

    def sizeHint(self) -> QSize:
        measure = self.fontMetrics().horizontalAdvance
        width = sum(measure(text) + CELL_PADDING for text in self._widest)
        return QSize(width + self.table.verticalScrollBar().sizeHint().width(), 200)

    def open_filter_menu(self) -> None:
        button = self._filter_button
        self.menu.popup(button.mapToGlobal(button.rect().bottomLeft()))

    def showEvent(self, event: QShowEvent) -> None:
        self._cursor.visible = True
        self._show_target()

    def hideEvent(self, event: QHideEvent) -> None:
        self._cursor.visible = False

    def _lay_out(self) -> None:
        for line in self.summary, self.target_label, self.key_hint:
            line.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        view_row, progress_row = QHBoxLayout(), QHBoxLayout()
        view_row.addWidget(self.view_label, stretch=1)
        view_row.addWidget(self._filter_button)
        view_row.addWidget(self._loop_button)
        progress_row.setSpacing(10)
        progress_row.addWidget(self.progress)
        progress_row.addWidget(self._progress_bar, stretch=1)
        header, footer = QVBoxLayout(), QVBoxLayout()
        header.addWidget(self.summary)
        header.addLayout(view_row)
        header.addLayout(progress_row)
        footer.addWidget(self.target_label)
        footer.addWidget(self.key_hint)
        for part in header, footer:
            part.setContentsMargins(10, 6, 8, 6)
            part.setSpacing(2)
        layout = QVBoxLayout(self)
        layout.setSpacing(0)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(header)
        layout.addWidget(self.table)
        layout.addLayout(footer)

    def _copy_selection_to_cursor(self) -> None:
        if self._syncing:
            return
        self._cursor.refresh()
        selected, row = get_selected_rows(self.table), self.table.currentIndex().row()
        self._syncing = True
        self._cursor.select_many(selected, row if row >= 0 else None)
        self._syncing = False

    def _copy_selection_to_table(self) -> None:
        if self._syncing:
            return
        self._syncing = True
        select_rows(self.table, self._queue.selected, self._queue.current_row)
        self._syncing = False

    def _reload(self) -> None:
        queue = self._queue
        with preserve_scroll(self.table):
            self._model.reload()
            self.table.viewport().update()
            self.table.horizontalHeader().viewport().update()
            self._copy_selection_to_table()
        self._show_all.setChecked(queue.view.show_all)  # The filter menu can change it too.
        self.view_label.setText(describe_view(queue.view))
        self.progress.setText(f"{queue.reviewed:,} of {len(queue):,} reviewed")
        self._progress_bar.setRange(0, max(len(queue), 1))
        self._progress_bar.setValue(queue.reviewed)
        self.summary.setText(self._describe_totals())
        self.empty.setText(self._explain_empty())
        self.empty.setVisible(not len(queue))
        self._show_target()

    def _describe_totals(self) -> str:
        state, items = self._session.review.state, self._queue.items
        events = format_count(items.unrejected_event_count, "event")
        usable = f"· {state.usable_share:.0%} usable" if state.signals.is_complete else "so far"
        return f"{events} · {state.microsleep_counts} {usable}"

    def _explain_empty(self) -> str:
        if len(self._queue.items):
            if self._queue.view.filtered:
                return "Nothing matches this filter. Change or reset it under Filter."
            return "Nothing needs review. Q shows the ordinary blinks and the look-downs."
        if not self._session.review.state.signals.is_complete:
            return "Events appear here as the analysis finds them."
        hint = " B adds a blink at the playhead." if self._session.is_editable() else ""
        return f"No events.{hint}"

    def _follow_cursor(self) -> None:
        self._copy_selection_to_table()
        if (current := self._queue.current_row) is not None and not self._syncing:
            for row in min(current + ROWS_KEPT_IN_VIEW, len(self._queue) - 1), current:
                self.table.scrollTo(self._model.index(row, 0))
        self._show_target()

    def _show_target(self) -> None:
        """Show which items a verdict would apply to, and the keys that apply to them."""
        if self._cursor.stale or not self._cursor.visible:
            return
        items, targets = self._queue.items, self._cursor.target_items
        self._model.highlight(self._queue.row_of(targets.item()) if len(targets) == 1 else None)
        if len(targets) == 1:
            item = targets.item()
            text = describe_item(items, item)
            hint = _choose_hint(items, item, active=item == self._cursor.active_item)
        elif len(targets):
            text, hint = f"{len(targets):,} rows selected", VERDICT_HINT
        else:
            text, hint = "Nothing at the playhead", NAVIGATION_HINT
        if not self._session.is_editable():
            hint = NAVIGATION_HINT
        self.target_label.setText(text)
        self.key_hint.setText(REASON_HINT if self._verdicts.offers_reason else hint)


class FilterMenu(QMenu):
    """The queue's filters and orders. A menu takes the arrow keys from the playhead while open."""

    def __init__(self, cursor: QueueCursor, parent: QWidget) -> None:
        super().__init__(parent)
        self._cursor = cursor
        self._add_choices(self, "show_all", {"Ite&ms that need review": False, "&Everything": True})
        self.addSeparator()
        kinds = self.addMenu("&Kind")
        self._add_choices(kinds, "kinds", {"Any": frozenset()})
        for kind in ITEM_KINDS:
            self._add_toggle(
                kinds,
                kind.label.capitalize(),
                lambda kind=kind: kind in cursor.view.kinds,
                lambda kind=kind: cursor.change_view(kinds=cursor.view.kinds ^ {kind}),
            )
        lengths = {f"Over {format_duration_ms(ms)}": ms for ms in LENGTH_FILTERS_MS}
        statuses = {status.capitalize(): status for status in EventStatus}
        limits = {f"Under {limit:.0%}": limit for limit in CONFIDENCE_FILTERS}
        orders = {sort.capitalize(): sort for sort in QueueSort}
        self._add_choices(self.addMenu("&Length"), "longer_than_ms", {"Any": 0, **lengths})
        self._add_choices(self.addMenu("&Status"), "status", {"Any": None, **statuses})
        self._add_choices(self.addMenu("&Confidence"), "confidence_below", {"Any": None, **limits})
        self.addSeparator()
        self._add_choices(self.addMenu("&Order"), "sort", orders)
        self.addAction("&Reset", cursor.reset_view)

    def _add_choices(self, menu: QMenu, field: str, choices: Mapping[str, object]) -> None:
        """Add an item for each value of one field of `QueueView`."""
        for text, value in choices.items():
            self._add_toggle(
                menu,
                text,
                lambda value=value: getattr(self._cursor.view, field) == value,
                partial(self._cursor.change_view, **{field: value}),
            )

    def _add_toggle(
        self, menu: QMenu, text: str, checked: Callable[[], bool], choose: Callable[[], None]
    ) -> None:
        action = menu.addAction(text)
        action.setCheckable(True)
        action.triggered.connect(lambda: choose())
        menu.aboutToShow.connect(lambda: action.setChecked(checked()))


def describe_view(view: QueueView) -> str:
    """Describe a filter and order in words, as in "Everything, over 300 ms, by start"."""
    kinds = ", ".join(kind.label for kind in ITEM_KINDS if kind in view.kinds)
    parts = [
        kinds or ("everything" if view.show_all else "needs review"),
        view.status,
        view.longer_than_ms and f"over {format_duration_ms(view.longer_than_ms)}",
        view.confidence_below and f"confidence under {view.confidence_below:.0%}",
        f"by {view.sort}" + (" reversed" if view.reverse else ""),
    ]
    return ", ".join(part for part in parts if part).capitalize()


def _choose_hint(items: QueueItems, item: int, *, active: bool) -> str:
    kind = items.kind_of(item)
    if kind is EventKind.POSSIBLE_MICROSLEEP:
        return POSSIBLE_HINT
    in_yawn = kind is EventKind.LONG_BLINK and items.events.in_yawn[item]
    if in_yawn or kind is EventKind.LOOK_DOWN:
        return NOT_SLEEP_HINT
    if kind is GapKind.UNKNOWN_INTERVAL:
        # The digits label the whole interval only while it is the queue's active item.
        return f"{UNKNOWN_HINT} · {LABEL_HINT}" if active else UNKNOWN_HINT
    return MISS_HINT if kind is GapKind.SUSPECTED_MISS else VERDICT_HINT


def _make_button(action: QAction) -> QToolButton:
    button = QToolButton()
    button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    button.setStyleSheet(f":checked {{ background: {SELECTION.name()}; }}")
    button.setDefaultAction(action)
    return button
