"""Move one attachment on the drive's clock: by an offset, by marked moments, or as proposed."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QGridLayout, QPushButton, QSizePolicy, QWidget

from ....core.attachments import (
    AlignedBy,
    Alignment,
    Attachment,
    AttachmentKind,
    Certainty,
    Mark,
    Proposal,
    align_by_marks,
    find_marked_time,
)
from ....core.review import prepare_alignment, propose_alignment
from ....core.utils import Job, LidwatchError
from ...session import Session
from ...widgets import Tasks, make_label
from .dialogs import MAX_OFFSET_S, make_spin_box, name_fields
from .side_views import SideViews

FIRST_HINT = "To align by hand, go to a moment that you recognise in {name}, and mark it."
SECOND_HINT = "Now go to the same moment in the driver's view."
DRIFT_HINT = "Aligned. To correct for drift, mark a second moment, far from the first."


def make_button(text: str, pressed: Callable[[], object]) -> QPushButton:
    """Return a button that leaves the keys to the video."""
    button = QPushButton(text)
    button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    button.clicked.connect(lambda: pressed())
    return button


class AlignmentControls(QWidget):
    """The controls for the selected attachment. Each change is stored, and can be undone."""

    def __init__(
        self,
        session: Session,
        tasks: Tasks,
        side_views: SideViews,
        store: Callable[[str, Job], object],
    ) -> None:
        """`store` runs a job that returns a change, under a title, and then applies that."""
        super().__init__()
        self._session, self._tasks, self._side_views = session, tasks, side_views
        self._store = store
        self._attachment: Attachment | None = None
        self._marked_s: float | None = None
        """The file's time of a moment that awaits its match in the driver's view."""
        self._earlier: tuple[Mark, Alignment] | None = None
        """The last mark, and the alignment that it gave."""
        self._proposal: Proposal | None = None

        self.offset = make_spin_box(-MAX_OFFSET_S, MAX_OFFSET_S, 0, " s", 3)
        self.offset.setAccessibleName("Offset")
        self.offset.setToolTip("The time in the drive at the file's time 0. A step is one frame.")
        self.offset.setSingleStep(session.times.interval)
        self.offset.setMinimumWidth(100)
        self.offset.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.offset.valueChanged.connect(self._set_offset)
        self.offset.editingFinished.connect(self.offset.clearFocus)
        self.propose = make_button("Find the offset", self._propose)
        self.propose.setToolTip("Compare the sound or the blinks with those of the driver's view")
        self.mark = make_button("", self._mark)
        self.use = make_button("", self._use_or_cancel)
        self.hint = make_label(role="dim", wrap=True)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setColumnStretch(1, 1)
        grid.addWidget(make_label("Offset"), 0, 0)
        grid.addWidget(self.offset, 0, 1)
        grid.addWidget(self.propose, 0, 2)
        grid.addWidget(self.mark, 1, 0, 1, 2)
        grid.addWidget(self.use, 1, 2)
        grid.addWidget(self.hint, 2, 0, 1, 3)

    def show_attachment(self, attachment: Attachment | None) -> None:
        self.setVisible(bool(attachment and attachment.span_s))
        if attachment == self._attachment:
            return
        self._hold(None)
        if not (attachment and self._earlier and attachment.alignment == self._earlier[1]):
            self._earlier = None
        self._attachment, self._proposal = attachment, None
        if attachment:
            with QSignalBlocker(self.offset):
                self.offset.setValue(attachment.alignment.offset_s)
            self.propose.setEnabled(attachment.kind is not AttachmentKind.WARNINGS)
            self._say(DRIFT_HINT if self._earlier else FIRST_HINT.format(name=attachment.name))

    def _say(self, hint: str) -> None:
        marking = self._marked_s is not None
        self.hint.setText(hint)
        self.mark.setText("It is this frame" if marking else "Mark a moment")
        self.use.setText("Cancel" if marking else "Use this offset")
        self.use.setVisible(marking or self._proposal is not None)

    def _align(self, alignment: Alignment) -> None:
        if attachment := self._attachment:
            job = prepare_alignment(self._session.review.state, attachment, alignment)
            self._store(f"Aligning {attachment.name}", job)

    def _set_offset(self, offset_s: float) -> None:
        if self._attachment:
            self._align(Alignment(AlignedBy.OFFSET, offset_s, self._attachment.alignment.rate))

    def _hold(self, drive_s: float | None) -> None:
        """Remember the attachment's moment at a time of the drive, and stop its picture there."""
        attachment, self._marked_s = self._attachment, None
        view = attachment and self._side_views.views.get(attachment.id)
        if attachment and drive_s is not None:
            self._marked_s = find_marked_time(attachment, drive_s, view and view.camera.view)
        if view:
            view.camera.hold(drive_s)
            view.update()

    def _mark(self) -> None:
        player = self._session.player
        player.pause()
        now_s = self._session.times.starts.item(player.target)
        if self._marked_s is None:
            self._proposal = None
            self._hold(now_s)
            self._say(SECOND_HINT)
            return
        mark, earlier = Mark(self._marked_s, now_s), self._earlier
        self._hold(None)
        try:
            alignment = align_by_marks([earlier[0], mark] if earlier else [mark])
        except LidwatchError as error:
            self._earlier = None
            self._say(f"{error}. The next mark starts afresh.")
            return
        self._earlier = None if earlier else (mark, alignment)
        self._say("")
        self._align(alignment)

    def _use_or_cancel(self) -> None:
        proposal, self._proposal = self._proposal, None
        self._hold(None)
        self._say("")
        if proposal:
            self._align(proposal.alignment)

    def _propose(self) -> None:
        if attachment := self._attachment:
            self._hold(None)
            self._say("Comparing…")
            job = propose_alignment(self._session.review.state, attachment)
            task = self._tasks.start(f"Finding the offset of {attachment.name}", job)
            task.succeeded.connect(partial(self._offer, attachment))
            task.failed.connect(lambda error: self._say(f"{name_fields(error)}."))
            task.cancelled.connect(partial(self._say, ""))

    def _offer(self, attachment: Attachment, proposal: Proposal) -> None:
        if attachment == self._attachment:
            self._proposal = proposal
            doubt = " Check it by eye." * (proposal.certainty is not Certainty.SURE)
            self._say(proposal.text + doubt)
