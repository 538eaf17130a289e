"""Asking before closing would lose something: a job that cannot resume, or a half-typed note."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from ..core.errors import LidwatchError
from ..core.review.review import Review
from .dialogs.messages import ask
from .tasks import Task


class Loss(NamedTuple):
    title: str
    question: str
    verb: str


def loss_on_leaving(jobs: Iterable[Task], review: Review | None) -> Loss | None:
    """A half-typed note is stored here and now, and is a loss only if that fails."""
    for task in jobs:
        if task.lost_if_stopped:
            return Loss("Stop?", f"{task.title} has not finished. Stop it?", "Stop")
    try:
        if review:
            review.store_work_in_hand()
    except LidwatchError as error:
        question = f"The note that you were typing cannot be kept. {error}\n\nDrop it?"
        return Loss("Drop the note?", question, "Drop")
    return None


def once_accepted(parent: QWidget, loss: Loss | None, *steps: Callable[[], object]) -> None:
    """Take the steps in turn: at once, or when the analyst has accepted the loss."""

    def go() -> None:
        for step in steps:
            step()

    if loss:
        ask(parent, *loss, go)
    else:
        go()
