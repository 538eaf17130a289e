"""The right-click menu of the lanes and the filmstrip."""

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QWidget

from ...core.sleepiness import LEVEL_DESCRIPTIONS, RatingScale
from ..session import Session
from ..widgets import Commands, Menu

REASONS = "reject_looking_down", "reject_glare", "reject_not_visible"
STATES = "set_open", "set_partial", "set_closed", "set_unknown"
RATINGS = [f"rate_{level}" for level in LEVEL_DESCRIPTIONS[RatingScale.ORS]]


def show_edit_menu(session: Session, commands: Commands, position: QPoint, parent: QWidget) -> None:
    """Pop up what can be done with the range, or else with the event or frame at the playhead."""
    items: list[str | Menu | None]
    if session.range:
        items = [*STATES, None, "add_blink", "merge", "rest_open", None]
        last = ["zoom_here", "loop", "export_clips", "clear_range"]
    elif session.review.state.events.at(session.player.target):
        reasons = commands.make_menu("Reject with a reason", REASONS)
        items = ["confirm", "confirm_microsleep", "reject", reasons, None]
        items += ["start_here", "end_here", "split", "merge", None]
        items += [commands.make_menu("Set this frame", STATES), None]
        last = ["zoom_here", "loop"]
    else:
        items = [*STATES, None, "add_blink", None]
        last = ["mark_in", "mark_out"]
    items += ["write_note", commands.make_menu("Tag", group="tags"), "remove_tag"]
    items += [commands.make_menu("Rate sleepiness", RATINGS), None, *last, None]
    commands.show_menu([*items, commands.make_menu("Lanes", group="lanes")], position, parent)
