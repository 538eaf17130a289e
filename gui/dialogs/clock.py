"""The dialog that confirms or corrects a drive's clock time against the camera's own picture."""

from datetime import datetime, timedelta
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QLabel, QWidget

from ...core.study import ClockCorrection, correct_clocks, find_same_camera, summarise_failures
from ...core.utils import LidwatchError, format_count, format_timecode
from ...core.video import parse_start_clock
from ..session import Session
from ..widgets import InputDialog, Tasks, find_dialog_room, make_label

PICTURE_SIZE = 800, 400
FORM_HEIGHT = 200
"""The pixels that the picture leaves for the rest of the dialog."""
CANCEL = QDialogButtonBox.StandardButton.Cancel


def ask_for_clock(parent: QWidget, session: Session) -> None:
    """Show the frame at the playhead, and ask for its date and time."""
    session.player.pause()
    ClockDialog(parent, session).open()


class ClockDialog(InputDialog):
    """Sets the open drive's clock, and can correct those of its camera's other drives alike."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        self._session, state = session, session.review.state
        super().__init__(parent, "Clock time", _introduce(session), "Confirm", self._confirm)
        self._tasks, self._others = Tasks(self), list[Path]()
        shown = session.player.decoded
        self._elapsed = timedelta(seconds=round(session.times.starts.item(shown.frame), 3))
        if state.has_video and not shown.image.isNull():
            self.column.insertWidget(1, self._make_picture(QPixmap.fromImage(shown.image)))
            # Any less would crop the corners, where cameras write their time.
            self.setMinimumWidth(max(self.minimumWidth(), self.column.minimumSize().width()))
        where = format_timecode(self._elapsed.total_seconds(), short=True)
        self.add_field(f"Time of this frame ({where})", hint="YYYY-MM-DD hh:mm:ss")
        self._show_start(state.clock_start)
        self.from_end = QCheckBox("The file gives the time at which it ends")
        self.from_end.toggled.connect(self._show_from_end)
        self.form.addRow("", self.from_end)
        self.form.setRowVisible(self.from_end, session.recording.clock_start is not None)
        self.status = make_label(role="dim", wrap=True)
        self.form.addRow(self.status)
        self.form.setRowVisible(self.status, False)
        self.confirm_all = self.buttons.addButton("", QDialogButtonBox.ButtonRole.ActionRole)
        self.confirm_all.clicked.connect(self._confirm_all)
        self.confirm_all.hide()
        if session.recording.clock_start:
            task = self._tasks.start("Looking for this camera's drives", find_same_camera(state))
            task.succeeded.connect(self._offer_others)

    def done(self, result: int) -> None:
        self._tasks.abandon_all()
        super().done(result)

    def _make_picture(self, pixmap: QPixmap) -> QLabel:
        ratio, (width, height) = self.devicePixelRatioF(), PICTURE_SIZE
        height = min(height, find_dialog_room(self).height() - FORM_HEIGHT)
        keep, smooth = (
            Qt.AspectRatioMode.KeepAspectRatio,
            Qt.TransformationMode.SmoothTransformation,
        )
        pixmap = pixmap.scaled(round(width * ratio), round(height * ratio), keep, smooth)
        pixmap.setDevicePixelRatio(ratio)
        self.picture = QLabel(pixmap=pixmap, alignment=Qt.AlignmentFlag.AlignCenter)
        self.picture.setAccessibleName("The camera's picture")
        return self.picture

    def _show_start(self, start: datetime | None) -> None:
        clock = start and start + self._elapsed
        precision = "milliseconds" if clock and clock.microsecond else "seconds"
        self._offered = start, clock.isoformat(" ", precision) if clock else ""
        self.fields[0].setText(self._offered[1])

    def _show_from_end(self, from_end: bool) -> None:
        self._show_start(ClockCorrection(from_end=from_end).find_start(self._session.recording))

    def _parse_start(self, typed: str) -> datetime | None:
        start, offered = self._offered
        if typed == offered:
            return start  # It may be finer than what is shown.
        return parse_start_clock(typed) - self._elapsed if typed else None

    def _confirm(self, typed: str) -> None:
        review = self._session.review
        review.set_clock(self._parse_start(typed))
        start, unconfirmed = review.state.clock_start, not review.state.clock_confirmed
        done = f"The recording starts at {start}{' (unconfirmed)' if unconfirmed else ''}"
        self._session.announce_change(done if start else "There is no clock time")

    def _offer_others(self, others: list[Path]) -> None:
        self._others = others
        self.confirm_all.setText(f"Confirm for all {len(others) + 1:,} from this camera")
        self.confirm_all.setToolTip("The other drives' times are corrected by as much as this one")
        self.confirm_all.setVisible(bool(others))

    def _confirm_all(self) -> None:
        review, recording = self._session.review, self._session.recording
        typed, before = self.fields[0].text().strip(), review.state.confirmed_clock_start
        try:
            start = self._parse_start(typed) or parse_start_clock(typed)
            self._confirm(typed)
        except LidwatchError as error:
            self._report([str(error)])
            return
        correction = ClockCorrection.leading_to(start, recording, self.from_end.isChecked())
        assert correction
        earlier = (
            before and ClockCorrection.leading_to(before, recording, e) for e in (False, True)
        )
        replaces = [each for each in earlier if each]
        job = correct_clocks(review.state, self._others, review.reviewer, correction, replaces)
        for button in self.buttons.buttons():
            button.setEnabled(button is self.buttons.button(CANCEL))
        self.status.setText(f"Correcting {format_count(len(self._others), 'other drive')}…")
        self.form.setRowVisible(self.status, True)
        task = self._tasks.start("Correcting the clocks", job)
        task.succeeded.connect(self._finish)
        task.failed.connect(lambda error: self._finish([str(error)]))

    def _finish(self, failures: list[str]) -> None:
        drives = format_count(len(self._others) + 1 - len(failures), "drive")
        self._session.message.emit(done := f"Confirmed the clock of {drives}")
        if not failures:
            self.done(InputDialog.DialogCode.Accepted)
            return
        self.status.setText(f"{done}. Left as they were:")
        self.buttons.button(CANCEL).setText("Close")
        self._report(failures)

    def _report(self, failures: list[str]) -> None:
        self.failure.setText(summarise_failures(failures))
        self.failure.show()


def _introduce(session: Session) -> str:
    state, recording = session.review.state, session.recording
    if state.clock_confirmed:
        return "This time is confirmed. Type another, or leave it empty to go back to the file's."
    if not state.clock_start:
        return "The file gives no time. Type this frame's date and time, for clips and reports."
    named = recording.clock_from_name and recording.clock_start == state.clock_start
    return (
        f"This time comes from the file's {'name' if named else 'metadata'}, and is unconfirmed: it"
        " can be UTC, the end of the recording or the time of an edit. Compare it with the time in"
        " the picture, and correct it if they differ."
    )
