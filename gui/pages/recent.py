"""The reviews that were opened last, with what was known of each when it was closed.

The recent reviews on the start page.
"""

import threading
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import QFont, QKeyEvent, QPainter, QShowEvent
from PySide6.QtWidgets import QListWidget, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from ...core.review.blind import is_blind
from ...core.review.queue.queue import ReviewQueue
from ...core.review.review import Review
from ...core.study.recent import RecentItem
from ...core.utils.text import format_count
from ..widgets.preferences import read_preference, write_preference
from ..widgets.tables import Index
from ..widgets.text import short_time
from ..widgets.theme import DIM, FAILURE, RAISED, SELECTION, TEXT

RECENT_KEY = "recent"
MAX_RECENT = 12


def load_recent() -> list[RecentItem]:
    """The latest first."""
    reviews = []
    for stored in read_preference(RECENT_KEY, []):
        with suppress(TypeError, AttributeError):
            reviews.append(RecentItem(**{name: str(value) for name, value in stored.items()}))
    return reviews


def remember_review(review: Review, queue: ReviewQueue) -> None:
    folder, summary = str(review.folder.absolute()), _summary(review, queue)
    _note(RecentItem(folder, review.name, review.about.fingerprint, summary, _now()))


def remember_study(folder: Path, recordings: int) -> None:
    summary = f"study of {format_count(recordings, 'recording')}"
    _note(RecentItem(str(folder), folder.name, "", summary, _now()))


def _now() -> str:
    return f"{datetime.now():%Y-%m-%d %H:%M}"


def _note(latest: RecentItem) -> None:
    _keep([latest, *(it for it in load_recent() if it.folder != latest.folder)])


def forget_review(folder: str) -> None:
    _keep([it for it in load_recent() if it.folder != folder])


def _keep(reviews: list[RecentItem]) -> None:
    write_preference(RECENT_KEY, [asdict(review) for review in reviews[:MAX_RECENT]])


def _summary(review: Review, queue: ReviewQueue) -> str:
    parts = [short_time(review.times.duration)]
    if review.synthetic:
        parts.append("synthetic")
    if is_blind(review):
        parts.append("blind labels")
    elif not review.signals.is_complete:
        parts.append(f"{100 * review.signals.analysed // len(review.times)}% analysed")
    parts.append(format_count(queue.items.unrejected_event_count, "event"))
    if len(queue) and not is_blind(review):
        parts.append(f"{queue.reviewed:,} of {len(queue):,} in the queue reviewed")
    return " · ".join(parts)


CHECK_THREAD_NAME = "Looking for a recent review"
MARGIN = 8
ROWS_SHOWN = 6


class RecentList(QListWidget):
    chosen = Signal(Path)
    reloaded = Signal()
    _checked = Signal(str, str)

    def __init__(self) -> None:
        super().__init__()
        self.reviews: list[RecentItem] = []
        self.problems: dict[str, str] = {}
        """By folder, for those that have been looked for."""
        self._checking: set[str] = set()
        self.setAccessibleName("Recent reviews")
        self.setItemDelegate(_Row(self))
        self.setMouseTracking(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.clicked.connect(lambda index: self._choose(index.row()))
        self._checked.connect(self._note, Qt.ConnectionType.QueuedConnection)

    def reload(self) -> None:
        self.reviews = load_recent()
        self.clear()
        self.addItems([f"{review.name}, {review.summary}" for review in self.reviews])
        self.setCurrentRow(0)
        self.setMaximumHeight(min(self.count(), ROWS_SHOWN) * self.sizeHintForRow(0) + MARGIN)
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
            forget_review(self.reviews[row].folder)
            self.reload()
            self.setCurrentRow(min(row, self.count() - 1))
        else:
            super().keyPressEvent(event)

    def _choose(self, row: int) -> None:
        self.chosen.emit(Path(self.reviews[row].folder))

    def _check_all(self) -> None:
        # A thread each, and none waited for: a lost share holds up only its own row.
        for review in self.reviews:
            if self.isVisible() and review.folder not in self._checking:
                self._checking.add(review.folder)
                threading.Thread(
                    None, self._check, CHECK_THREAD_NAME, [review], daemon=True
                ).start()

    def _check(self, review: RecentItem) -> None:
        trouble = review.find_problem()
        with suppress(RuntimeError):  # The window has gone.
            self._checked.emit(review.folder, trouble)

    def _note(self, folder: str, trouble: str) -> None:
        self._checking.discard(folder)
        self.problems[folder] = trouble
        self.viewport().update()


class _Row(QStyledItemDelegate):
    """The name and the summary, and under them the folder and when it was last open."""

    def __init__(self, view: RecentList) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, 2 * (self._view.fontMetrics().height() + MARGIN))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        review = self._view.reviews[index.row()]
        trouble = self._view.problems.get(review.folder)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, SELECTION)
        elif option.state & QStyle.StateFlag.State_MouseOver:
            painter.fillRect(option.rect, RAISED)
        inside = option.rect.adjusted(MARGIN, MARGIN - 1, -MARGIN, 1 - MARGIN)
        plain, bold = self._view.font(), QFont(self._view.font())
        bold.setWeight(QFont.Weight.DemiBold)
        align = Qt.AlignmentFlag
        for edge, font, colour, left, right in (
            (align.AlignTop, bold, DIM if trouble else TEXT, review.name, review.summary),
            (align.AlignBottom, plain, DIM, review.folder, trouble or review.last_open),
        ):
            painter.setFont(plain)
            painter.setPen(FAILURE if right == trouble else colour)
            painter.drawText(inside, edge | align.AlignRight, right)
            room = inside.width() - painter.fontMetrics().horizontalAdvance(right) - 3 * MARGIN
            painter.setFont(font)
            painter.setPen(colour)
            shortened = painter.fontMetrics().elidedText(left, Qt.TextElideMode.ElideMiddle, room)
            painter.drawText(inside, edge | align.AlignLeft, shortened)
