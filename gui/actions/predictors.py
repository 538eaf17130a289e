"""Which trained models give the review's figures."""

from typing import TYPE_CHECKING

from .action import Action, Menu, reviewing
from .analysis import models_may_show, show_models

if TYPE_CHECKING:
    from ..app.window import MainWindow


def _choosable(window: "MainWindow") -> bool:
    return reviewing(window) and window.workspace.predictions.can_choose


# fmt: off
MENU: Menu = [
    Action("predictors", "Choose or manage the predictors…", "Ctrl+Shift+P",
           lambda w: show_models(w, predictors=True),
           models_may_show),
    Action("predictors_as_before", "Use the predictors last chosen", "F7",
           lambda w: w.workspace.predictions.choose_as_before(), _choosable),
    Action("ors_estimate", "Go back to the ORS estimate", "Shift+F7",
           lambda w: w.workspace.predictions.drop(), _choosable),
]
