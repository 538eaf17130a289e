"""Opening, exporting and closing."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from ..dialogs.recording import JoinDialog
from ..widgets.file_choosers import choose_folder, choose_recording
from . import clips, exporting, importing, signals, sources
from .action import Action, InStudy, Menu, always, editable, on_study, reviewing

if TYPE_CHECKING:
    from ..app.window import MainWindow


def _open_folder(title: str) -> Callable[["MainWindow"], None]:
    return lambda window: choose_folder(window, title, window.open_instead)


# fmt: off
MENU: Menu = [
    Action("open", "Open a recording…", "Ctrl+O", lambda w: choose_recording(w, w.open_instead),
           always, "open"),
    Action("open_study", "Open a folder of recordings…", "Ctrl+Shift+F",
           _open_folder("Open a folder of recordings"), always, "study"),
    Action("open_frames", "Open a folder of frames…", "Ctrl+Alt+O",
           _open_folder("Open a folder of frames"), always),
    Action("join", "Join recordings into one drive…", "Ctrl+Alt+J",
           lambda w: JoinDialog(w, w.open_instead).open(), always),
    *signals.MENU,
    Action("open_review", "Open a review folder…", "Ctrl+Shift+O",
           _open_folder("Open a review folder"), always),
    Action("demo", "Open the demo", "Ctrl+D", lambda w: w.leave(w.open_demo), always),
    None,
    *sources.MENU,
    *importing.MENU,
    None,
    *clips.MENU,
    *exporting.MENU,
    None,
    Action("try_editing", "Try again to edit a read-only review", "F9",
           lambda w: w.opener.try_editing(),
           lambda w: reviewing(w) and not (editable(w) or w.tasks.running)),
    Action("close", "Close the review or the study", "Ctrl+W", lambda w: w.leave(),
           in_study=InStudy(lambda w: w.leave_study(), on_study)),
    Action("quit", "Quit", "Ctrl+Q", lambda w: w.close(), always),
]
