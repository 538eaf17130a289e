"""Running and steering the analysis."""

from typing import TYPE_CHECKING

from ...core.review.blind import is_blind
from ...core.review.settings import AnalysisSettings
from .action import Action, Menu, comparable, reviewing, steerable

if TYPE_CHECKING:
    from ..app.window import MainWindow


def show_models(window: "MainWindow", predictors: bool = False) -> None:
    from ..dialogs.models import ModelsDialog  # Kept out of the window's start.

    in_use = use = predictions = None
    if window.has_review:
        workspace = window.workspace
        settings = AnalysisSettings.from_provenance(workspace.review.model)
        in_use = settings.classifier if settings else None
        use = workspace.analyser.use_classifier if workspace.analyser.configurable else None
        predictions = workspace.predictions
    ModelsDialog(window, window.tasks, in_use, use, predictions, predictors).open()


def models_may_show(window: "MainWindow") -> bool:
    return not (reviewing(window) and is_blind(window.workspace.review))


def _retrain(window: "MainWindow") -> None:
    from ..dialogs.retraining import Retrainer  # Kept out of the window's start.

    workspace = window.workspace
    Retrainer(workspace.session, window.tasks, workspace.analyser, workspace).retrain()


# fmt: off
MENU: Menu = [
    Action("analyse", "Resume the analysis", "Ctrl+Shift+R",
           lambda w: w.workspace.analyser.analyse(),
           lambda w: reviewing(w) and w.workspace.analyser.can_analyse),
    Action("rerun", "Re-run the classifiers", "Ctrl+R", lambda w: w.workspace.analyser.rerun(),
           lambda w: reviewing(w) and w.workspace.analyser.can_rerun, "again", "Re-run"),
    Action("models", "Choose or manage the eye classifiers…", "Ctrl+L", show_models,
           models_may_show),
    Action("retrain", "Retrain from my corrections…", "Ctrl+T", _retrain,
           lambda w: reviewing(w) and w.workspace.analyser.can_rerun),
    None,
    Action("choose_driver", "Choose the driver", "D", lambda w: w.workspace.picker.start(),
           steerable),
    Action("automatic_driver", "Choose the driver automatically", "Shift+D",
           lambda w: w.workspace.analyser.choose_driver(None),
           lambda w: steerable(w) and w.workspace.review.settings.driver is not None),
    Action("fully_open", "Mark the frame or range as fully open", "W",
           lambda w: w.workspace.analyser.mark_fully_open(), steerable),
    Action("clear_fully_open", "Clear the fully open marks", "Shift+W",
           lambda w: w.workspace.analyser.clear_fully_open(),
           lambda w: steerable(w) and bool(w.workspace.review.settings.fully_open)),
    None,
    Action("previous_change", "Previous change of the re-run", "Shift+Up",
           lambda w: w.workspace.lists.step_through_changes(-1), comparable, repeats=True),
    Action("next_change", "Next change of the re-run", "Shift+Down",
           lambda w: w.workspace.lists.step_through_changes(1), comparable, repeats=True),
    Action("go_back", "Go back to before the re-run", "Ctrl+B", lambda w: w.workspace.go_back(),
           lambda w: reviewing(w) and w.workspace.analyser.can_go_back, "undo", "Go back"),
    None,
    Action("cancel", "Cancel the latest background job", "Ctrl+.",
           lambda w: w.jobs[-1].cancel(), lambda w: bool(w.jobs)),
]
