"""Opening, exporting and closing."""

from . import clips, exporting, importing, signals, sources
from .action import Action, InStudy, Menu, always, editable, on_study, reviewing

# fmt: off
MENU: Menu = [
    Action("open", "Open a recording…", "Ctrl+O", lambda w: w.choose_recording(), always,
           "open"),
    Action("open_study", "Open a folder of recordings…", "Ctrl+Shift+F",
           lambda w: w.choose_study(), always, "study"),
    Action("open_frames", "Open a folder of frames…", "Ctrl+Alt+O", lambda w: w.choose_frames(),
           always),
    Action("join", "Join recordings into one drive…", "Ctrl+Alt+J", lambda w: w.choose_parts(),
           always),
    *signals.MENU,
    Action("open_review", "Open a review folder…", "Ctrl+Shift+O", lambda w: w.choose_review(),
           always),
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
