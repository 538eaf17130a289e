"""What can be said of, and done with, the open recording as a whole."""

from typing import TYPE_CHECKING

from ...core.review.blind import is_blind
from ..dialogs.recording import ask_for_clock, ask_for_driver_id, ask_for_trim, ask_to_convert
from .action import Action, InStudy, Menu, editable, on_unblinded_study, reviewing

if TYPE_CHECKING:
    from ..app.window import MainWindow


def _drives_selected(window: "MainWindow") -> bool:
    return on_unblinded_study(window) and bool(window.study_session.page.selected)


# fmt: off
MENU: Menu = [
    Action("trim", "Trim the drive…", "Ctrl+Alt+T Ctrl+Shift+T",
           lambda w: ask_for_trim(w, w.workspace.session), editable),
    Action("clock", "Set the clock time…", "Ctrl+Alt+C",
           lambda w: ask_for_clock(w, w.workspace.session), editable),
    Action("driver_id", "Set the driver id…", "Ctrl+Alt+I",
           lambda w: ask_for_driver_id(w, w.workspace.session),
           lambda w: editable(w) and not is_blind(w.workspace.review), "driver", "Driver id",
           in_study=InStudy(lambda w: w.study_session.ask_for_driver_id(), _drives_selected)),
    Action("convert", "Convert to HDF5…", "Ctrl+Alt+H",
           lambda w: ask_to_convert(w, w.workspace.session, w.tasks),
           lambda w: reviewing(w) and w.workspace.review.has_video),
]
