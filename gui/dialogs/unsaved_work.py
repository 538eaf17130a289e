"""Asking before closing would lose something: a job that cannot resume, or a half-typed note."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from ...core.review.review import Review
from ...core.utils.errors import LidwatchError
from ..widgets.messages import ask_to_confirm
from ..widgets.tasks import Task


class UnsavedWork(NamedTuple):
    title: str
    question: str
    verb: str


def find_unsaved_work(jobs: Iterable[Task], review: Review | None) -> UnsavedWork | None:
    """A half-typed note is stored here and now, and is a loss only if that fails."""
    for task in jobs:
        if task.lost_if_stopped:
            return UnsavedWork("Stop?", f"{task.title} has not finished. Stop it?", "Stop")
    try:
        if review:
            review.flush()
    except LidwatchError as error:
        question = f"The note that you were typing cannot be kept. {error}\n\nDrop it?"
        return UnsavedWork("Drop the note?", question, "Drop")
    return None


def confirm_discard(
    parent: QWidget, unsaved: UnsavedWork | None, *steps: Callable[[], object]
) -> None:
    """Take the steps in turn: at once, or when the analyst has accepted the loss."""

    def go() -> None:
        for step in steps:
            step()

    if unsaved:
        ask_to_confirm(parent, *unsaved, go)
    else:
        go()
