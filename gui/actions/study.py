"""A folder of recordings as a whole."""

from typing import TYPE_CHECKING

from .action import Action, Menu, on_study, sighted

if TYPE_CHECKING:
    from ..window import MainWindow


def _queued(window: "MainWindow") -> bool:
    if not on_study(window):
        return False
    return any(drive.recording in window.desk.backlog for drive in window.desk.page.selected)


# fmt: off
MENU: Menu = [
    Action("show_study", "Go back to the study", "Ctrl+Shift+W", lambda w: w.leave(),
           lambda w: w.has_study and not on_study(w), "study", "Study"),
    Action("study_lists", "Switch between the drives and their queue", "Ctrl+Tab",
           lambda w: w.desk.page.switch_list(), sighted),
    Action("review_all", "Review the listed drives in one queue", "Ctrl+Alt+N",
           lambda w: w.desk.review_all(), sighted, "tick", "Review all"),
    None,
    Action("analyse_all", "Analyse every listed drive that needs it", "Ctrl+Shift+G",
           lambda w: w.desk.analyse(w.desk.page.listed),
           lambda w: on_study(w) and any(d.needs_analysis for d in w.desk.page.listed),
           "play", "Analyse all"),
    Action("analyse_selected", "Analyse the selected drives", "Ctrl+Alt+A",
           lambda w: w.desk.analyse(w.desk.page.selected),
           lambda w: on_study(w) and any(d.needs_analysis for d in w.desk.page.selected),
           "add", "Analyse selected"),
    Action("unqueue", "Do not analyse the selected drives", "Ctrl+Alt+X",
           lambda w: w.desk.take_back(), _queued),
]
