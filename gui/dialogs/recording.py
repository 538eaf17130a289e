"""Dialogs about a whole recording: frame rate, stream, trim, driver id and conversion."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import (
    QComboBox,
    QDialogButtonBox,
    QWidget,
)

from ...core.exchange.exporting import convert_recording, plan_conversion
from ...core.utils import LidwatchError
from ...core.video import parse_frame_range
from ...core.video.sources import (
    NoFrameRateError,
    parse_frame_rate,
)
from ..session import Session
from ..widgets import (
    FormDialog,
    InputDialog,
    Tasks,
    ask_to_replace,
    choose_new_file,
    make_label,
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


def ask_for_new_rate(
    parent: QWidget, session: Session, answered: Callable[[float], object]
) -> None:
    """Ask for another frame rate of the open recording, whose frames have no times."""
    text = (
        "The frames have no times of their own, so every duration depends on this rate. Another"
        " rate starts a new review, which takes over the corrections. This one is kept."
    )
    dialog = InputDialog(
        parent, "Frame rate", text, "Set", lambda typed: answered(parse_frame_rate(typed))
    )
    dialog.add_field("Frames per second", f"{1 / session.times.interval:.5g}")
    dialog.open()


def ask_for_stream(parent: QWidget, session: Session, answered: Callable[[int], object]) -> None:
    """Ask which of the file's video streams shows the driver. `answered` counts from 0."""
    recording = session.recording
    dialog = FormDialog(parent, "The driver's stream", width=480)
    text = (
        f"Stream {recording.stream + 1} is analysed, and the others play beside it. Choosing"
        " another starts a new review of it. This one is kept."
    )
    streams = QComboBox()
    streams.addItems([f"Stream {number + 1}" for number in range(recording.stream_count)])
    streams.setCurrentIndex((recording.stream + 1) % recording.stream_count)
    dialog.form.addRow("The driver is in", streams)
    dialog.column.addWidget(make_label(text, wrap=True))
    dialog.column.addLayout(dialog.form)
    dialog.add_buttons("Analyse it")
    dialog.accepted.connect(lambda: answered(streams.currentIndex()))
    dialog.open()


def ask_for_trim(parent: QWidget, session: Session) -> None:
    """Ask for the first and last frame of the drive, and trim the review to them."""
    review, times = session.review, session.times

    def trim(start: str, end: str) -> None:
        review.trim(*parse_frame_range(start, end, times, session.parse_position))
        session.clear_range()
        remaining = session.format_time_range(*review.state.trim_range_s)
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
        "First frame", session.format_time(times.starts[first], 3), "The start of the recording"
    )
    dialog.add_field(
        "Last frame", session.format_time(times.starts[last], 3), "The end of the recording"
    )
    button = dialog.buttons.addButton("Restore all", QDialogButtonBox.ButtonRole.ResetRole)
    button.setEnabled(review.state.is_trimmed)
    button.clicked.connect(restore)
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
