"""The menu of filters and orders. A menu, because it takes the arrow keys from the playhead.

The queue: its filter, its progress, its rows, and what the keys would do.
"""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import (
    QHBoxLayout,
    QMenu,
    QProgressBar,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from ....core.events.events import EventStatus
from ....core.review.queue.items import REJECTED, ItemKind
from ....core.review.queue.queue import QueueSort, QueueView
from ....core.utils.text import format_count
from ...session.session import Session
from ...widgets.commands import Commands
from ...widgets.tables import (
    CELL_PADDING,
    add_placeholder,
    get_selected_rows,
    make_table_view,
    preserve_scroll,
    select_rows,
    sort_on_click,
)
from ...widgets.text import format_duration_ms, make_label, short_time
from ...widgets.theme import SELECTION
from .cursor import QueueCursor
from .table import COLUMNS, QueueTableModel, describe_item
from .verdicts import VerdictController

LENGTHS_MS = 300, 500, 1000, 2000
CONFIDENCES = 0.9, 0.75, 0.6


def describe_view(view: QueueView) -> str:
    kinds = ", ".join(topic.label for topic in sorted(view.kinds))
    parts = [
        kinds or ("everything" if view.show_all else "what matters"),
        view.status,
        view.longer_than_ms and f"over {format_duration_ms(view.longer_than_ms)}",
        view.confidence_below and f"under {view.confidence_below:.0%} sure",
        f"by {view.sort}" + (" reversed" if view.reverse else ""),
    ]
    return ", ".join(part for part in parts if part).capitalize()


class FilterMenu(QMenu):
    def __init__(self, cursor: QueueCursor, parent: QWidget) -> None:
        super().__init__(parent)
        self._cursor = cursor
        self._choices(self, "everything", {"What &matters": False, "&Everything": True})
        self.addSeparator()
        kinds = self.addMenu("&Kind")
        self._choices(kinds, "topics", {"Any": frozenset()})
        for topic in ItemKind:
            self._entry(
                kinds,
                topic.label.capitalize(),
                lambda view, topic=topic: topic in view.kinds,
                lambda topic=topic: cursor.change_view(kinds=cursor.queue.view.kinds ^ {topic}),
            )
        for title, field, unset, choices in (
            ("&Length", "over_ms", 0, {f"Over {format_duration_ms(ms)}": ms for ms in LENGTHS_MS}),
            ("&Status", "status", None, {status.capitalize(): status for status in EventStatus}),
            ("&Confidence", "less_sure_than", None, {f"Under {c:.0%}": c for c in CONFIDENCES}),
        ):
            self._choices(self.addMenu(title), field, {"Any": unset, **choices})
        self.addSeparator()
        self._choices(
            self.addMenu("&Order"), "sort", {sort.capitalize(): sort for sort in QueueSort}
        )
        self.addAction("&Reset", cursor.reset_view)

    def _choices(self, menu: QMenu, field: str, choices: dict[str, object]) -> None:
        for text, value in choices.items():
            self._entry(
                menu,
                text,
                lambda view, value=value: getattr(view, field) == value,
                partial(self._cursor.change_view, **{field: value}),
            )

    def _entry(
        self, menu: QMenu, text: str, holds: Callable[[QueueView], bool], choose: Callable[[], None]
    ) -> None:
        action = menu.addAction(text)
        action.setCheckable(True)
        action.triggered.connect(lambda: choose())
        menu.aboutToShow.connect(lambda: action.setChecked(holds(self._cursor.queue.view)))


VERDICT_KEYS = "C confirm · X reject · H G V reject with a reason"
KEYS = {
    ItemKind.SUSPECTED_MISS: "C add the blink · X dismiss",
    ItemKind.UNKNOWN_STRETCH: "C cannot be seen · 0 open · 1 partial · 2 closed",
}
MOVING_KEYS = "N next row · P previous row"
REASON_KEYS = "Last rejection: H looking down · G glare · V not visible"


class QueuePanel(QWidget):
    def __init__(
        self,
        session: Session,
        cursor: QueueCursor,
        verdict_keys: VerdictController,
        commands: Commands,
    ) -> None:
        super().__init__()
        self._session = session
        self._cursor = cursor
        self._verdict_keys = verdict_keys
        self._queue = cursor.queue
        self._commands = commands
        self._mirroring = False
        latest = short_time(session.times.duration, 1)
        self._widest = [max(latest, COLUMNS[0].widest, key=len), *(c.widest for c in COLUMNS[1:])]
        self._model = QueueTableModel(session.review, cursor.queue, self)
        self.menu = FilterMenu(cursor, self)
        self.summary, self.progress = make_label(role="dim"), make_label()
        self.showing = make_label(role="dim", wrap=True)
        self.subject, self.keys = make_label(), make_label(role="dim")
        self._bar = QProgressBar(textVisible=False)
        self._filter = _button(commands, "filter_queue")
        self.table = table = make_table_view("Queue", self._model, self._widest, multi_select=True)
        self.empty = add_placeholder(table)
        self._lay_out()

        sort_on_click(table, lambda section: cursor.sort_by(COLUMNS[section].sort))
        table.pressed.connect(self._take_selection)
        table.selectionModel().selectionChanged.connect(self._take_selection)
        cursor.rows_changed.connect(self._reload)
        cursor.moved.connect(self._show_cursor)
        verdict_keys.offer_changed.connect(self._show_aim)
        session.player.shown.connect(self._show_aim)
        self._reload()

    def sizeHint(self) -> QSize:
        widths = (
            self.fontMetrics().horizontalAdvance(text) + CELL_PADDING for text in self._widest
        )
        return QSize(sum(widths) + self.table.verticalScrollBar().sizeHint().width(), 200)

    def open_menu(self) -> None:
        self.menu.popup(self._filter.mapToGlobal(self._filter.rect().bottomLeft()))

    def showEvent(self, event: QShowEvent) -> None:
        self._cursor.visible = True
        self._show_aim()

    def hideEvent(self, event: QHideEvent) -> None:
        self._cursor.visible = False

    def _lay_out(self) -> None:
        for line in self.summary, self.subject, self.keys:
            line.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        view, done, above, below = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(), QVBoxLayout()
        view.addWidget(self.showing, stretch=1)
        view.addWidget(self._filter)
        view.addWidget(_button(self._commands, "loop_items"))
        done.setSpacing(10)
        done.addWidget(self.progress)
        done.addWidget(self._bar, stretch=1)
        above.addWidget(self.summary)
        above.addLayout(view)
        above.addLayout(done)
        below.addWidget(self.subject)
        below.addWidget(self.keys)
        for part in above, below:
            part.setContentsMargins(10, 6, 8, 6)
            part.setSpacing(2)
        layout = QVBoxLayout(self)
        layout.setSpacing(0)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(above)
        layout.addWidget(self.table)
        layout.addLayout(below)

    def _take_selection(self) -> None:
        if self._mirroring:
            return
        self._cursor.refresh()
        selected = get_selected_rows(self.table)
        row = self.table.currentIndex().row()
        self._mirroring = True
        self._cursor.select_many(selected, row if row >= 0 else None)
        self._mirroring = False

    def _mirror_selection(self) -> None:
        if self._mirroring:
            return
        self._mirroring = True
        select_rows(self.table, self._queue.selected, self._queue.current_row)
        self._mirroring = False

    def _reload(self) -> None:
        queue = self._queue
        with preserve_scroll(self.table):
            self._model.reload()
            self.table.viewport().update()
            self.table.horizontalHeader().viewport().update()
            self._mirror_selection()
        self._commands["show_everything"].setChecked(queue.view.show_all)
        self.showing.setText(describe_view(queue.view))
        self.progress.setText(f"{queue.reviewed:,} of {len(queue):,} reviewed")
        self._bar.setRange(0, max(len(queue), 1))
        self._bar.setValue(queue.reviewed)
        self.summary.setText(self._totals())
        self.empty.setText(self._why_empty())
        self.empty.setVisible(not len(queue))
        self._show_aim()

    def _totals(self) -> str:
        review, items = self._session.review, self._queue.items
        standing = items.kind[items.status != REJECTED]
        events = format_count(items.unrejected_event_count, "event")
        microsleeps = format_count(int((standing == ItemKind.MICROSLEEP.value).sum()), "microsleep")
        usable = f"· {review.usable_share:.0%} usable" if review.signals.is_complete else "so far"
        return f"{events} · {microsleeps} {usable}"

    def _why_empty(self) -> str:
        if not len(self._queue.items):
            if not self._session.review.signals.is_complete:
                return "Events appear here as the analysis finds them."
            hint = "" if self._session.review.read_only else " B adds a blink at the playhead."
            return f"No events.{hint}"
        if self._queue.view.filtered:
            return "Nothing passes this filter. Change or reset it under Filter."
        return "Nothing long or doubtful. Q shows the ordinary blinks."

    def _show_cursor(self) -> None:
        self._mirror_selection()
        if (lead := self._queue.current_row) is not None and not self._mirroring:
            # The rows that come next stay in sight too.
            for row in min(lead + 2, len(self._queue) - 1), lead:
                self.table.scrollTo(self._model.index(row, 0))
        self._show_aim()

    def _show_aim(self) -> None:
        if self._cursor.stale or not self._cursor.visible:
            return
        items, aimed = self._queue.items, self._cursor.target_items
        self._model.highlight(self._queue.row_of(aimed.item()) if len(aimed) == 1 else None)
        if len(aimed) == 1:
            subject = describe_item(items, aimed.item())
            keys = KEYS.get(items.kind_of(aimed.item()), VERDICT_KEYS)
            if aimed.item() != self._cursor.active_item and keys != VERDICT_KEYS:
                keys = keys.partition(" · 0")[0]
        elif len(aimed):
            subject, keys = f"{len(aimed):,} rows selected", VERDICT_KEYS
        else:
            subject, keys = "Nothing at the playhead", MOVING_KEYS
        if self._session.review.read_only:
            keys = MOVING_KEYS
        self.subject.setText(subject)
        self.keys.setText(REASON_KEYS if self._verdict_keys.offers_reason else keys)


def _button(commands: Commands, name: str) -> QToolButton:
    button = QToolButton()
    button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    button.setStyleSheet(f":checked {{ background: {SELECTION.name()}; }}")
    button.setDefaultAction(commands[name])
    return button
