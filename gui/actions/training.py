"""Training on the team's own drivers."""

from typing import TYPE_CHECKING

from .action import Action, Menu
from .agreement import blind

if TYPE_CHECKING:
    from ..app.window import MainWindow


def _show_training(window: "MainWindow") -> None:
    from ..dialogs.training.dialog import TrainingDialog  # Kept out of the window's start.

    (window.findChild(TrainingDialog) or TrainingDialog(window)).bring_up()


# fmt: off
MENU: Menu = [
    Action("train", "Train a model on my drivers…", "Ctrl+Shift+N", _show_training,
           lambda w: not blind(w)),
]
