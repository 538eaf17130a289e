"""The side panel that lists a review's attachments, and says what they show of an event."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QListWidget, QVBoxLayout, QWidget

from ....core.attachments import Attachment, describe_event
from ...session import Session
from ...widgets import follow_when_shown, make_label
from .aligning import AlignmentControls, make_button
from .side_views import SideViews

EMPTY_TEXT = (
    "Drop a file on the window to attach it: another camera, a table or MDF file of the vehicle's"
    " signals, a GPX track, or a log of warnings."
)
LISTED_ROWS = 4


class AttachmentsPanel(QWidget):
    attach_requested = Signal()
    rules_requested = Signal()
    remove_requested = Signal(Attachment)

    def __init__(
        self, session: Session, side_views: SideViews, aligning: AlignmentControls
    ) -> None:
        super().__init__()
        self._session, self._side_views, self.aligning = session, side_views, aligning
        self._items: tuple[Attachment, ...] = ()
        self._described: object = None
        self.list = QListWidget()
        self.list.setAccessibleName("Attachments")
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.currentRowChanged.connect(self._show_selected)
        self.details = make_label(role="dim", wrap=True)
        self.summary = make_label(wrap=True)
        self.at_event = make_label(wrap=True)
        self.add = make_button("Attach…", self.attach_requested.emit)
        self.remove = make_button("Remove", lambda: self.remove_requested.emit(self.selected))
        self.rules = make_button("Speed and warnings…", self.rules_requested.emit)

        buttons = QHBoxLayout()
        buttons.addWidget(self.add)
        buttons.addWidget(self.remove)
        column = QVBoxLayout(self)
        column.addWidget(self.at_event)
        column.addWidget(self.summary)
        column.addWidget(self.rules)
        column.addWidget(self.list)
        column.addLayout(buttons)
        column.addWidget(self.details)
        column.addWidget(aligning)
        column.addStretch()
        follow_when_shown(self, self.refresh, session.settled, side_views.changed)
        follow_when_shown(self, self._show_event, session.settled, session.player.shown)

    @property
    def selected(self) -> Attachment | None:
        row = self.list.currentRow()
        return self._items[row] if 0 <= row < len(self._items) else None

    def refresh(self) -> None:
        state = self._session.review.state
        attached, known = state.attachments, [each.id for each in self._items]
        if attached.items != self._items:
            new = [row for row, each in enumerate(attached.items) if each.id not in known]
            row = new[-1] if new else min(self.list.currentRow(), len(attached.items) - 1)
            self._items = attached.items
            with QSignalBlocker(self.list):
                self.list.clear()
                self.list.addItems([each.name for each in self._items])
                self.list.setCurrentRow(row)
            self.list.ensurePolished()
            height = min(len(self._items), LISTED_ROWS) * max(self.list.sizeHintForRow(0), 0)
            margins = self.list.contentsMargins()
            self.list.setFixedHeight(height + margins.top() + margins.bottom())
        self.list.setVisible(bool(self._items))
        editable = self._session.is_editable() and not state.blind
        self.add.setEnabled(editable)
        self.aligning.setEnabled(editable)
        self.remove.setEnabled(editable and bool(self._items))
        has_rules = attached.channels or attached.has_warnings or attached.rules.min_speed_kmh
        self.rules.setVisible(bool(has_rules))
        self.rules.setEnabled(editable)
        self.summary.setVisible(attached.has_warnings)
        if attached.has_warnings:
            self.summary.setText(attached.score(state.events, state.trim_range_s).text)
        self._show_selected()

    def _show_selected(self) -> None:
        selected, text = self.selected, EMPTY_TEXT
        if selected:
            holds = self._session.review.state.attachments.describe(selected)
            problem = self._side_views.problems.get(selected.id)
            sentences = f"{holds[0].upper()}{holds[1:]}.", *selected.remarks
            text = f"{problem}." if problem else " ".join(sentences)
        self.details.setText(text)
        self.aligning.show_attachment(selected)

    def _show_event(self) -> None:
        state = self._session.review.state
        event = state.events.at(self._session.player.frame)
        key = event and (event.start_frame, event.end_frame), state.revision
        if key != self._described:
            self._described = key
            text = event and describe_event(event, state.findings, state.attachments)
            self.at_event.setText(text or "")
            self.at_event.setVisible(bool(text))
