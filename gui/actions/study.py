"""A folder of recordings as a whole."""

from typing import TYPE_CHECKING

from .action import Action, Menu, on_study, on_unblinded_study

if TYPE_CHECKING:
    from ..app.window import MainWindow


def _analysable(window: "MainWindow") -> bool:
    return on_study(window) and any(d.needs_analysis for d in window.study_session.page.listed)


def _selection_analysable(window: "MainWindow") -> bool:
    return on_study(window) and any(d.needs_analysis for d in window.study_session.page.selected)


def _queued(window: "MainWindow") -> bool:
    if not on_study(window):
        return False
    session = window.study_session
    return any(drive.recording in session.backlog for drive in session.page.selected)


# fmt: off
MENU: Menu = [
    Action("show_study", "Go back to the study", "Ctrl+Shift+W", lambda w: w.leave(),
           lambda w: w.has_study and not on_study(w), "study", "Study"),
    Action("study_lists", "Switch between the drives and their queue", "Ctrl+Tab",
           lambda w: w.study_session.page.switch_list(), on_unblinded_study),
    Action("review_all", "Review the listed drives in one queue", "Ctrl+Alt+N",
           lambda w: w.study_session.review_all(), on_unblinded_study, "tick", "Review all"),
    None,
    Action("analyse_all", "Analyse every listed drive that needs it", "Ctrl+Shift+G",
           lambda w: w.study_session.analyse(w.study_session.page.listed),
           _analysable, "play", "Analyse all"),
    Action("analyse_selected", "Analyse the selected drives", "Ctrl+Alt+A",
           lambda w: w.study_session.analyse(w.study_session.page.selected),
           _selection_analysable, "add", "Analyse selected"),
    Action("unqueue", "Do not analyse the selected drives", "Ctrl+Alt+X",
           lambda w: w.study_session.unqueue_selected(), _queued),
]
