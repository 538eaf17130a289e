"""The menus in order, and the buttons."""

from . import (
    agreement,
    analysis,
    edit,
    file,
    picture,
    playback,
    predictors,
    queue,
    record,
    study,
    timeline,
    training,
    view,
)
from .action import Menu

MENUS: dict[str, Menu] = {
    "File": file.MENU,
    "Edit": edit.MENU,
    "Queue": queue.MENU,
    "Playback": playback.MENU,
    "Timeline": timeline.MENU,
    "Picture": picture.MENU,
    "Review": [*record.MENU, None, *agreement.MENU],
    "Analysis": [*analysis.MENU, None, *training.MENU, *predictors.MENU],
    "Study": study.MENU,
    "View": view.MENU,
}

# fmt: off
TOOLBAR = [
    "open", "undo", "redo", None,
    "set_open", "set_partial", "set_closed", "set_unknown", None,
    "add_blink", "confirm", "reject", None,
    "rerun", None,
    "export_clips", "export_tables", None,
    "keys",
]
STUDY_TOOLBAR = [
    "open", "open_study", None,
    "review_all", "driver_id", None,
    "analyse_all", "analyse_selected", None,
    "export_clips", "export_tables", None,
    "keys",
]
TRANSPORT = [
    "previous_event", "previous_frame", "play", "next_frame", "next_event", None,
    "mark_in", "mark_out",
]
# fmt: on

ACTIONS = {action.name: action for entries in MENUS.values() for action in entries if action}
