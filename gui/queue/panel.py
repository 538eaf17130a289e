"""The queue: its filter, its progress, its rows, and what the keys would do."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import (
    QHBoxLayout,
    QProgressBar,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from ...core.queue.items import REJECTED, Topic
from ...core.wording import counted
from ..bars import Commands
from ..panels.table import (
    CELL_PADDING,
    keeping_scroll,
    list_view,
    placeholder_in,
    select_rows,
    selected_rows,
    sort_on_click,
)
from ..session import Session
from ..text import label, short_time
from ..theme import SELECTION
from .cursor import QueueCursor
from .menu import ViewMenu, summarised
from .table import COLUMNS, QueueTable, described
from .verdict_keys import VerdictKeys

VERDICT_KEYS = "C confirm · X reject · H G V reject with a reason"
KEYS = {
    Topic.SUSPECTED_MISS: "C add the blink · X dismiss",
    Topic.UNKNOWN_STRETCH: "C cannot be seen · 0 open · 1 partial · 2 closed",
}
MOVING_KEYS = "N next row · P previous row"
REASON_KEYS = "Last rejection: H looking down · G glare · V not visible"


class QueuePanel(QWidget):
    def __init__(
        self, session: Session, cursor: QueueCursor, verdict_keys: VerdictKeys, commands: Commands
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
        self._model = QueueTable(session.review, cursor.queue, self)
        self.menu = ViewMenu(cursor, self)
        self.summary, self.progress = label(role="dim"), label()
        self.showing = label(role="dim", wrap=True)
        self.subject, self.keys = label(), label(role="dim")
        self._bar = QProgressBar(textVisible=False)
        self._filter = _button(commands, "filter_queue")
        self.table = table = list_view("Queue", self._model, self._widest, several=True)
        self.empty = placeholder_in(table)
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
        self._cursor.on_show = True
        self._show_aim()

    def hideEvent(self, event: QHideEvent) -> None:
        self._cursor.on_show = False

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
        self._cursor.catch_up()
        selected = selected_rows(self.table)
        row = self.table.currentIndex().row()
        self._mirroring = True
        self._cursor.choose_many(selected, row if row >= 0 else None)
        self._mirroring = False

    def _mirror_selection(self) -> None:
        if self._mirroring:
            return
        self._mirroring = True
        select_rows(self.table, self._queue.selected, self._queue.lead)
        self._mirroring = False

    def _reload(self) -> None:
        queue = self._queue
        with keeping_scroll(self.table):
            self._model.reload()
            self.table.viewport().update()
            self.table.horizontalHeader().viewport().update()
            self._mirror_selection()
        self._commands["show_everything"].setChecked(queue.view.everything)
        self.showing.setText(summarised(queue.view))
        self.progress.setText(f"{queue.reviewed:,} of {len(queue):,} reviewed")
        self._bar.setRange(0, max(len(queue), 1))
        self._bar.setValue(queue.reviewed)
        self.summary.setText(self._totals())
        self.empty.setText(self._why_empty())
        self.empty.setVisible(not len(queue))
        self._show_aim()

    def _totals(self) -> str:
        review, items = self._session.review, self._queue.items
        standing = items.topic[items.status != REJECTED]
        events = counted(items.standing_events, "event")
        microsleeps = counted(int((standing == Topic.MICROSLEEP.value).sum()), "microsleep")
        usable = f"· {review.usable_share:.0%} usable" if review.signals.complete else "so far"
        return f"{events} · {microsleeps} {usable}"

    def _why_empty(self) -> str:
        if not len(self._queue.items):
            if not self._session.review.signals.complete:
                return "Events appear here as the analysis finds them."
            hint = "" if self._session.review.read_only else " B adds a blink at the playhead."
            return f"No events.{hint}"
        if self._queue.view.filtered:
            return "Nothing passes this filter. Change or reset it under Filter."
        return "Nothing long or doubtful. Q shows the ordinary blinks."

    def _show_cursor(self) -> None:
        self._mirror_selection()
        if (lead := self._queue.lead) is not None and not self._mirroring:
            # The rows that come next stay in sight too.
            for row in min(lead + 2, len(self._queue) - 1), lead:
                self.table.scrollTo(self._model.index(row, 0))
        self._show_aim()

    def _show_aim(self) -> None:
        if self._cursor.behind or not self._cursor.on_show:
            return
        items, aimed = self._queue.items, self._cursor.aimed_at
        self._model.mark(self._queue.row_of(aimed.item()) if len(aimed) == 1 else None)
        if len(aimed) == 1:
            subject = described(items, aimed.item())
            keys = KEYS.get(items.topic_of(aimed.item()), VERDICT_KEYS)
            if aimed.item() != self._cursor.in_hand and keys != VERDICT_KEYS:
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
