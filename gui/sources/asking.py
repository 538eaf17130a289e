"""The questions about a recording: its frame rate, its trim, its clock and its driver."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QDialogButtonBox, QWidget

from ...core.sources.stills import rate_named
from ...core.video.place import span_named
from ...core.video.times import timecode
from ...core.video.wall_clock import clock_named
from ..dialogs.question import Question
from ..preferences import recall, remember
from ..session import Session

DRIVER_IDS, MOST_DRIVER_IDS = "driver_ids", 8


def ask_for_rate(parent: QWidget, folder: Path, stated: Callable[[float], object]) -> None:
    text = (
        f"{folder.name} has no table of timestamps. Every duration depends on the rate at which"
        " its frames were taken, so it is not guessed. The review remembers your answer."
    )
    question = Question(parent, "Frame rate", text, "Open", lambda typed: stated(rate_named(typed)))
    question.add_field("Frames a second")
    question.open()


def ask_for_trim(parent: QWidget, session: Session) -> None:
    review, times = session.review, session.times

    def trim(start: str, end: str) -> None:
        review.trim(*span_named(start, end, times))
        session.clear_range()
        kept = " to ".join(map(timecode, review.kept_s))
        session.announce(f"Trimmed to {kept}" if review.is_trimmed else "The whole drive counts")

    def restore() -> None:
        for field in question.fields:
            field.clear()
        question.accept()

    text = (
        "Time outside the drive counts in no event or figure. Nothing is deleted."
        " Type a frame, such as 1500, or a time, such as 1:15."
    )
    question = Question(parent, "Trim the drive", text, "Trim", trim)
    marked = session.range if session.range and len(set(session.range)) == 2 else None
    first, last = marked or review.kept
    question.add_field("First frame", timecode(times.starts[first]), "The start of the recording")
    question.add_field("Last frame", timecode(times.starts[last]), "The end of the recording")
    button = question.buttons.addButton("Restore all", QDialogButtonBox.ButtonRole.ResetRole)
    button.setEnabled(review.is_trimmed)
    button.clicked.connect(restore)
    question.open()


def ask_for_clock(parent: QWidget, session: Session) -> None:
    review = session.review

    def set_clock(typed: str) -> None:
        review.set_clock(clock_named(typed) if typed else None)
        start = review.clock_start
        session.announce(f"The recording starts at {start}" if start else "There is no clock time")

    text = (
        "The date and time of the recording's first frame, for events, clips and reports."
        " Left empty, it is what the file says, if anything."
    )
    question = Question(parent, "Clock time", text, "Set", set_clock)
    question.add_field("First frame", str(review.clock_start or ""), "YYYY-MM-DD hh:mm:ss")
    question.open()


def ask_for_driver_id(parent: QWidget, session: Session) -> None:
    review = session.review

    def set_id(typed: str) -> None:
        review.set_driver_id(typed)
        given = review.driver_id
        session.announce(f"The driver id is {given}" if given else "There is no driver id")

    ask_for_ids(parent, "Driver id", review.driver_id, set_id)


def ask_for_ids(parent: QWidget, title: str, present: str, take: Callable[[str], object]) -> None:
    known = [str(each) for each in recall(DRIVER_IDS, [])]

    def set_id(typed: str) -> None:
        take(typed)
        if given := " ".join(typed.split()):
            remember(DRIVER_IDS, list(dict.fromkeys([given, *known]))[:MOST_DRIVER_IDS])

    text = (
        "Give every drive of one person the same id, so that a model is never tested on someone"
        " it learned from. It appears in exports and reports, so prefer a code to a name."
    )
    if known:
        text += f"\n\nLast used: {', '.join(known)}"
    question = Question(parent, title, text, "Set", set_id)
    question.add_field("Driver id", present, "None")
    question.open()
