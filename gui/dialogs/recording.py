"""Dialogs about a whole recording: frame rate, trim, clock, driver id, joining and conversion."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialogButtonBox, QHBoxLayout, QListWidget, QPushButton, QWidget

from ...core.exchange.exporting import convert_recording, plan_conversion
from ...core.utils import LidwatchError, format_timecode
from ...core.video import parse_frame_range, parse_start_clock
from ...core.video.sources import (
    DRIVE_SUFFIX,
    NoFrameRateError,
    natural_key,
    parse_frame_rate,
    write_drive,
)
from ..session import Session
from ..widgets import (
    VIDEO_FILTER,
    InputDialog,
    Tasks,
    ask_to_replace,
    choose_files,
    choose_folder,
    choose_new_file,
    read_preference,
    write_preference,
)

DRIVER_IDS_KEY, MAX_DRIVER_IDS = "driver_ids", 8


def ask_for_rate(
    parent: QWidget, error: NoFrameRateError, answered: Callable[[float], object]
) -> None:
    """Ask for the frame rate of a recording whose frames have no times."""
    text = (
        f"{error.path.name} {error.cause}. Every duration depends on the rate at which"
        " its frames were taken, so it is not guessed. The review remembers your answer."
    )
    dialog = InputDialog(
        parent, "Frame rate", text, "Open", lambda typed: answered(parse_frame_rate(typed))
    )
    dialog.add_field("Frames per second")
    dialog.open()


def ask_for_trim(parent: QWidget, session: Session) -> None:
    """Ask for the first and last frame of the drive, and trim the review to them."""
    review, times = session.review, session.times

    def trim(start: str, end: str) -> None:
        review.trim(*parse_frame_range(start, end, times))
        session.clear_range()
        remaining = " to ".join(map(format_timecode, review.state.trim_range_s))
        session.announce_change(
            f"Trimmed to {remaining}" if review.state.is_trimmed else "The drive is not trimmed"
        )

    def restore() -> None:
        for field in dialog.fields:
            field.clear()
        dialog.accept()

    text = (
        "Time outside the drive is left out of all events and metrics. Nothing is deleted."
        " Type a frame, such as 1500, or a time, such as 1:15."
    )
    dialog = InputDialog(parent, "Trim the drive", text, "Trim", trim)
    marked = session.range if session.range and len(set(session.range)) == 2 else None
    first, last = marked or review.state.trim_range
    dialog.add_field(
        "First frame", format_timecode(times.starts[first]), "The start of the recording"
    )
    dialog.add_field("Last frame", format_timecode(times.starts[last]), "The end of the recording")
    button = dialog.buttons.addButton("Restore all", QDialogButtonBox.ButtonRole.ResetRole)
    button.setEnabled(review.state.is_trimmed)
    button.clicked.connect(restore)
    dialog.open()


def ask_for_clock(parent: QWidget, session: Session) -> None:
    """Ask for the date and time of the first frame."""
    review = session.review

    def set_clock(typed: str) -> None:
        review.set_clock(parse_start_clock(typed) if typed else None)
        start = review.state.clock_start
        session.announce_change(
            f"The recording starts at {start}" if start else "There is no clock time"
        )

    text = (
        "The date and time of the recording's first frame, for events, clips and reports."
        " Leave it empty to use the file's own time, if it has one."
    )
    dialog = InputDialog(parent, "Clock time", text, "Set", set_clock)
    dialog.add_field("First frame", str(review.state.clock_start or ""), "YYYY-MM-DD hh:mm:ss")
    dialog.open()


def ask_for_driver_id(parent: QWidget, session: Session) -> None:
    """Ask for the open review's driver id."""
    review = session.review

    def set_id(typed: str) -> None:
        review.set_driver_id(typed)
        given = review.state.driver_id
        session.announce_change(f"The driver id is {given}" if given else "There is no driver id")

    ask_for_ids(parent, "Driver id", review.state.driver_id, set_id)


def ask_for_ids(parent: QWidget, title: str, current: str, submit: Callable[[str], object]) -> None:
    """Ask for a driver id, suggesting those used lately, and pass it to `submit`."""
    known = [str(each) for each in read_preference(DRIVER_IDS_KEY, [])]

    def set_id(typed: str) -> None:
        submit(typed)
        if given := " ".join(typed.split()):
            write_preference(DRIVER_IDS_KEY, list(dict.fromkeys([given, *known]))[:MAX_DRIVER_IDS])

    text = (
        "Give every drive of one person the same id, so that a model is never tested on someone"
        " it learned from. It appears in exports and reports, so prefer a code to a name."
    )
    if known:
        text += f"\n\nLast used: {', '.join(known)}"
    dialog = InputDialog(parent, title, text, "Set", set_id)
    dialog.add_field("Driver id", current, "None")
    dialog.open()


class JoinDialog(InputDialog):
    """Lists the parts of a drive in order, writes its `.drive` file, and calls `joined`."""

    def __init__(self, parent: QWidget, joined: Callable[[Path], object]) -> None:
        text = (
            "The parts play end to end, in this order, as one drive."
            " A small file beside the first lists them; no video is copied."
        )
        super().__init__(parent, "Join recordings", text, "Join", self._join)
        self._joined = joined
        self.parts = QListWidget()
        self.parts.setTextElideMode(Qt.TextElideMode.ElideLeft)
        self.parts.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        row = QHBoxLayout()
        row.setSpacing(8)
        actions: dict[str, Callable[[], object]] = {
            "Add files…": lambda: choose_files(self, "Add parts", VIDEO_FILTER, self.add),
            "Add a folder…": lambda: choose_folder(self, "Add frames", lambda f: self.add([f])),
            "Up": lambda: self._move(-1),
            "Down": lambda: self._move(1),
            "Remove": lambda: self.parts.takeItem(self.parts.currentRow()),
        }
        for name, do in actions.items():
            row.addWidget(button := QPushButton(name, autoDefault=False))
            button.clicked.connect(lambda _=False, do=do: do())
        self.form.addRow(self.parts)
        self.form.addRow(row)
        self.add_field("Name of the drive")

    def add(self, paths: list[Path]) -> None:
        self.parts.addItems(sorted(map(str, paths), key=natural_key))
        if paths and not self.fields[0].text():
            self.fields[0].setText(f"{Path(self.parts.item(0).text()).stem}-joined")

    def _move(self, step: int) -> None:
        row = self.parts.currentRow()
        if row >= 0 and 0 <= row + step < self.parts.count():
            self.parts.insertItem(row + step, self.parts.takeItem(row))
            self.parts.setCurrentRow(row + step)

    def _join(self, name: str) -> None:
        parts = [Path(self.parts.item(row).text()) for row in range(self.parts.count())]
        if len(parts) < 2 or not name:
            raise LidwatchError("Add two parts or more, and name the drive")
        path = parts[0].parent / f"{name.removesuffix(DRIVE_SUFFIX)}{DRIVE_SUFFIX}"
        write_drive(path, parts)
        self._joined(path)


def ask_to_convert(parent: QWidget, session: Session, tasks: Tasks) -> None:
    """Ask for an HDF5 file, and convert the open recording to it in the background."""
    recording = session.recording

    def fail(error: LidwatchError) -> None:
        session.failed.emit(f"The recording was not converted. {error}")

    def start(path: Path) -> None:
        task = tasks.start("Converting", convert_recording(recording, path, session.review.state))
        task.lost_if_stopped = True
        task.succeeded.connect(lambda _: session.message.emit(f"Converted to {path}"))
        task.succeeded.connect(session.succeeded)
        task.failed.connect(fail)

    def chosen(path: Path) -> None:
        try:
            _, metadata = plan_conversion(recording, path, session.review.state)
        except LidwatchError as error:
            fail(error)
            return
        # The chooser has asked about the HDF5 file, but not about its metadata file.
        if metadata.exists():
            ask_to_replace(parent, [metadata], lambda: start(path))
        else:
            start(path)

    suggested = session.review.folder.resolve().with_name(f"{recording.path.stem}.h5")
    choose_new_file(parent, "Convert to HDF5", str(suggested), "HDF5 (*.h5 *.hdf5)", chosen)
