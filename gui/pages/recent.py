"""Recently opened reviews and studies: saved in the preferences, and listed on the start page."""

import threading
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import QFont, QKeyEvent, QPainter, QShowEvent
from PySide6.QtWidgets import QListWidget, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from ...core.review import ReviewState
from ...core.review.queue import ReviewQueue
from ...core.study import RecentItem
from ...core.utils import format_count, format_timecode
from ..widgets import (
    DIM,
    FAILURE,
    RAISED,
    SELECTION,
    TEXT,
    Index,
    read_preference,
    write_preference,
)

RECENT_KEY = "recent"
MAX_RECENT = 12
MAX_ROWS_SHOWN = 6
MARGIN = 8
CHECK_THREAD_NAME = "Checking a recent review"


def load_recent() -> list[RecentItem]:
    """Return the recent items, latest first. Damaged entries are skipped."""
    items = []
    for stored in read_preference(RECENT_KEY, []):
        with suppress(TypeError, AttributeError):
            items.append(RecentItem(**{name: str(value) for name, value in stored.items()}))
    return items


def remember_review(state: ReviewState, queue: ReviewQueue) -> None:
    """Put a review at the top of the list, with a summary of its progress."""
    fingerprint = state.recording_info.fingerprint
    _add_recent(state.folder.absolute(), state.name, fingerprint, _summarise(state, queue))


def remember_study(folder: Path, recording_count: int) -> None:
    """Put a study at the top of the list."""
    _add_recent(folder, folder.name, "", f"study of {format_count(recording_count, 'recording')}")


def _add_recent(folder: Path, name: str, fingerprint: str, summary: str) -> None:
    item = RecentItem(str(folder), name, fingerprint, summary, f"{datetime.now():%Y-%m-%d %H:%M}")
    _save_recent([item, *_load_recent_except(item.folder)])


def _load_recent_except(folder: str) -> list[RecentItem]:
    return [item for item in load_recent() if item.folder != folder]


def _save_recent(items: list[RecentItem]) -> None:
    write_preference(RECENT_KEY, [asdict(item) for item in items[:MAX_RECENT]])


def _summarise(state: ReviewState, queue: ReviewQueue) -> str:
    parts = [format_timecode(state.times.duration, 0, short=True)]
    if state.synthetic:
        parts.append("synthetic")
    if state.blind:
        parts.append("blind labels")
    elif not state.signals.is_complete:
        parts.append(f"{100 * state.signals.analysed // len(state.times)}% analysed")
    parts.append(format_count(queue.items.unrejected_event_count, "event"))
    if not state.blind and (any(counts := state.microsleep_counts) or state.has_enough_usable_time):
        parts.append(str(counts))
    if len(queue) and not state.blind:
        parts.append(f"{queue.reviewed:,} of {len(queue):,} reviewed")
    return " · ".join(parts)


class RecentList(QListWidget):
    """Lists the recent items, and checks in the background that each would still open."""

    chosen = Signal(Path)
    reloaded = Signal()
    _checked = Signal(str, str)

    def __init__(self) -> None:
        super().__init__()
        self.reviews: list[RecentItem] = []
        self.problems: dict[str, str] = {}
        """By folder, why it would not open. Empty text if it would; absent until checked."""
        self._checking: set[str] = set()
        self.setAccessibleName("Recent reviews")
        self.setItemDelegate(_RowDelegate(self))
        self.setMouseTracking(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.clicked.connect(lambda index: self._choose(index.row()))
        self._checked.connect(self._show_problem, Qt.ConnectionType.QueuedConnection)

    def reload(self) -> None:
        self.reviews = load_recent()
        self.clear()
        self.addItems([f"{review.name}, {review.summary}" for review in self.reviews])
        self.setCurrentRow(0)
        self.setMaximumHeight(min(self.count(), MAX_ROWS_SHOWN) * self.sizeHintForRow(0) + MARGIN)
        self.reloaded.emit()

    def sizeHint(self) -> QSize:
        return QSize(super().sizeHint().width(), self.maximumHeight())

    def showEvent(self, event: QShowEvent) -> None:
        QTimer.singleShot(0, self, self._check_all)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        row = self.currentRow()
        if row >= 0 and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._choose(row)
        elif row >= 0 and event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            _save_recent(_load_recent_except(self.reviews[row].folder))
            self.reload()
            self.setCurrentRow(min(row, self.count() - 1))
        else:
            super().keyPressEvent(event)

    def _choose(self, row: int) -> None:
        self.chosen.emit(Path(self.reviews[row].folder))

    def _check_all(self) -> None:
        # One thread each, never joined, so that an unreachable share delays only its own row.
        for item in self.reviews:
            if self.isVisible() and item.folder not in self._checking:
                self._checking.add(item.folder)
                threading.Thread(None, self._check, CHECK_THREAD_NAME, [item], daemon=True).start()

    def _check(self, item: RecentItem) -> None:
        problem = item.find_problem()
        with suppress(RuntimeError):  # The window may have been deleted meanwhile.
            self._checked.emit(item.folder, problem)

    def _show_problem(self, folder: str, problem: str) -> None:
        self._checking.discard(folder)
        self.problems[folder] = problem
        self.viewport().update()


class _RowDelegate(QStyledItemDelegate):
    """Paints two lines: the name and summary, then the folder and when it was last open."""

    def __init__(self, view: RecentList) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, 2 * (self._view.fontMetrics().height() + MARGIN))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        item = self._view.reviews[index.row()]
        problem = self._view.problems.get(item.folder)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, SELECTION)
        elif option.state & QStyle.StateFlag.State_MouseOver:
            painter.fillRect(option.rect, RAISED)
        inside = option.rect.adjusted(MARGIN, MARGIN - 1, -MARGIN, 1 - MARGIN)
        plain, bold = self._view.font(), QFont(self._view.font())
        bold.setWeight(QFont.Weight.DemiBold)
        align = Qt.AlignmentFlag
        for edge, font, colour, left, right in (
            (align.AlignTop, bold, DIM if problem else TEXT, item.name, item.summary),
            (align.AlignBottom, plain, DIM, item.folder, problem or item.last_open),
        ):
            painter.setFont(plain)
            painter.setPen(FAILURE if right == problem else colour)
            painter.drawText(inside, edge | align.AlignRight, right)
            room = inside.width() - painter.fontMetrics().horizontalAdvance(right) - 3 * MARGIN
            painter.setFont(font)
            painter.setPen(colour)
            shortened = painter.fontMetrics().elidedText(left, Qt.TextElideMode.ElideMiddle, room)
            painter.drawText(inside, edge | align.AlignLeft, shortened)
