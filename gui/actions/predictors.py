"""Which trained models give the review's figures."""

from typing import TYPE_CHECKING

from ...core.agreement.blind import is_blind
from .action import Action, Menu, reviewing

if TYPE_CHECKING:
    from ..window import MainWindow


def _choosable(window: "MainWindow") -> bool:
    return reviewing(window) and window.workspace.predictions.can_choose


# fmt: off
MENU: Menu = [
    Action("predictors", "Choose or manage the predictors…", "Ctrl+Shift+P",
           lambda w: w.show_models(predictors=True),
           lambda w: not (reviewing(w) and is_blind(w.workspace.review))),
    Action("predictors_as_before", "Use the predictors last chosen", "F7",
           lambda w: w.workspace.predictions.choose_as_before(), _choosable),
    Action("ors_estimate", "Go back to the ORS estimate", "Shift+F7",
           lambda w: w.workspace.predictions.drop(), _choosable),
]
