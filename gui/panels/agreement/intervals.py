"""The base of the panels that list intervals to judge or to settle, one after another."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from ....core.signals import Interval
from ...session import Session, Viewport
from ...widgets import (
    Commands,
    Index,
    Role,
    SingleClickButton,
    TableModel,
    follow_when_shown,
    make_label,
    make_table_view,
    preserve_scroll,
)

LOOP_MARGIN_S = 0.5
TEXT_MARGINS = 10, 4, 10, 4


class _Rows(TableModel):
    def __init__(self, titles: Mapping[str, str], panel: "IntervalPanel") -> None:
        super().__init__(titles, panel)
        self._panel = panel

    def data(self, index: Index, role: int = 0) -> Any:
        if role == Role.DisplayRole:
            return self._panel.get_cells(index.row())[index.column()]
        if role == Role.ForegroundRole:
            return self._panel.get_colour(index.row(), index.column())
        return None


class IntervalPanel(QWidget):
    """A header, a table of intervals, a summary of the selected one, and a row of buttons.

    Selecting a row takes the video there. No row is decided before its frames have been shown.
    """

    loops = False
    """Whether a selected row plays in a loop."""
    finished_text = "No disagreement is left"

    def __init__(
        self, session: Session, viewport: Viewport, name: str, widest: Mapping[str, str]
    ) -> None:
        """`widest` holds each column's title, and a text as wide as its widest cell."""
        super().__init__()
        self._session, self._review, self._viewport = session, session.review, viewport
        self.intervals: Sequence[Interval] = ()
        self._shown_for: object = None
        self._seen: Interval | None = None
        self._model = _Rows(widest, self)
        self.table = make_table_view(name, self._model, widest.values())
        self.table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.summary = make_label(wrap=True)
        self.summary.setContentsMargins(*TEXT_MARGINS)
        self._buttons = QHBoxLayout()
        self._buttons.setContentsMargins(8, 4, 8, 4)
        self._buttons.setSpacing(6)
        self._column = QVBoxLayout(self)
        self._column.setSpacing(0)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.addWidget(self.table, stretch=1)
        self._column.addWidget(self.summary)
        self._column.addLayout(self._buttons)

        self.table.clicked.connect(lambda index: self.go_to(index.row()))
        follow_when_shown(self, self.refresh, session.changed, session.time_display_changed)
        session.player.shown.connect(self._follow_playhead)

    # For subclasses to fill in

    def find_intervals(self) -> Sequence[Interval]:
        """Read the review again, update the header, and return the rows' frames."""
        raise NotImplementedError

    def get_cells(self, row: int) -> Sequence[str]:
        raise NotImplementedError

    def get_colour(self, row: int, column: int) -> QColor | None:
        return None

    def describe(self, row: int | None) -> str:
        """Return the summary of the selected row, or of the list if none is selected."""
        raise NotImplementedError

    def is_waiting(self, row: int) -> bool:
        """Return whether a row still needs a decision."""
        return True

    # Moving

    @property
    def row(self) -> int | None:
        """The selected row."""
        row = self.table.currentIndex().row()
        return None if row < 0 else row

    @property
    def is_at_row(self) -> bool:
        """Whether the panel is on screen, with the playhead on or beside the selected row."""
        if not self.isVisible() or self.row is None:
            return False
        first, last = self._add_margins(self.intervals[self.row])
        return first <= self._session.player.target <= last

    def bind_commands(self, commands: Commands) -> None:
        """Take over the queue's keys for moving, while the panel is on screen."""
        scope = commands.new_scope(active=self.isVisible)
        scope.bind("next_row", partial(self.step, 1))
        scope.bind("previous_row", partial(self.step, -1))

    def refresh(self) -> None:
        """List the intervals again if the review has changed, and keep the selection."""
        if self._shown_for is not self._review.state:
            self._shown_for = self._review.state
            selected = None if self.row is None else self.intervals[self.row]
            self.intervals = self.find_intervals()
            with preserve_scroll(self.table):
                self._model.reset_rows(len(self.intervals))
            kept = selected in self.intervals
            self._select(self.intervals.index(selected) if kept else self._find_row_at_playhead())

    def step(self, direction: int = 1) -> None:
        """Go to the next (1) or previous (-1) row, wrapping round, or first to one that waits."""
        self.refresh()
        if not self.intervals:
            self._session.message.emit(self.finished_text)
        elif self.row is None:
            self.go_to(self._find_waiting_row(0) or 0)
        else:
            self.go_to((self.row + direction) % len(self.intervals))

    def go_to(self, row: int) -> None:
        """Select a row, and show its frames."""
        player, (first, last) = self._session.player, self.intervals[row]
        self._select(row)
        self._viewport.show_frames(first, last)
        player.loop(None)
        if self.loops:
            player.loop(self._add_margins((first, last)))
        else:
            player.seek(first)
        self._note_frame()

    # Deciding

    def add_button(self, text: str, pressed: Callable[[], object]) -> QPushButton:
        """Add a button that changes the review."""
        button = SingleClickButton(text)
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.setEnabled(self._session.is_editable())
        button.clicked.connect(lambda: pressed())
        self._buttons.addWidget(button)
        return button

    def decide(self, change: Callable[[int], str]) -> None:
        """Call `change` with the selected row and go on, or else show a row first.

        `change` returns the message that says what it did.
        """
        self.refresh()
        session, row, done = self._session, self.row, []
        if row is None:
            self.step()
        elif not self.is_at_row:
            self.go_to(row)
        elif self._seen != self.intervals[row]:
            session.key_too_early.emit()
        elif session.try_change(lambda: done.append(change(row))):
            self.refresh()
            following = self._find_waiting_row(row)
            session.announce_change(done[0] + (f". {self.finished_text}" * (following is None)))
            if following is None:
                session.player.loop(None)
            else:
                self.go_to(following)

    def format_start(self, row: int, decimals: int = 1) -> str:
        start_s = self._session.times.starts.item(self.intervals[row][0])
        return self._session.format_time(start_s, decimals)

    def _find_waiting_row(self, start: int) -> int | None:
        rows = *range(start, len(self.intervals)), *range(min(start, len(self.intervals)))
        return next(filter(self.is_waiting, rows), None)

    def _find_row_at_playhead(self) -> int | None:
        frame, rows = self._session.player.target, enumerate(self.intervals)
        return next((row for row, (first, last) in rows if first <= frame <= last), None)

    def _add_margins(self, interval: Interval) -> Interval:
        times, (first, last) = self._session.times, interval
        start_s, end_s = times.starts[first] - LOOP_MARGIN_S, times.ends[last] + LOOP_MARGIN_S
        return times.frame_at(start_s), times.frame_at(end_s)

    def _select(self, row: int | None) -> None:
        if row is not None:
            self.table.selectRow(row)
            self.table.scrollTo(self._model.index(row, 0))
        self.summary.setText(self.describe(row))

    def _follow_playhead(self) -> None:
        """Select the row at a paused playhead, such as one that undo restored."""
        if self.isVisible():
            row = None if self._session.player.rate else self._find_row_at_playhead()
            if row not in (None, self.row):
                self._select(row)
            self._note_frame()

    def _note_frame(self) -> None:
        if self.row is not None:
            first, last = interval = self.intervals[self.row]
            if first <= self._session.player.frame <= last:
                self._seen = interval
