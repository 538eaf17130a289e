"""What the timeline shows."""

from .action import Action, Menu


def _lane(number: int, key: str, what: str) -> Action:
    return Action(
        f"lane_{key}",
        f"Lane: {what}",
        f"Ctrl+{number}",
        lambda w: w.workspace.timeline.lanes.toggle(key),
        checked=lambda w: w.workspace.timeline.lanes.is_shown(key),
    )


# fmt: off
MENU: Menu = [
    Action("zoom_in", "Zoom the timeline in", "+ =", lambda w: w.workspace.viewport.zoom(1 / 2),
           repeats=True),
    Action("zoom_out", "Zoom the timeline out", "-", lambda w: w.workspace.viewport.zoom(2),
           repeats=True),
    Action("zoom_all", "Show the whole recording", "F",
           lambda w: w.workspace.viewport.show_all()),
    Action("zoom_here", "Zoom to the range or event", "Shift+F",
           lambda w: w.workspace.timeline.zoom_here()),
    Action("pan_back", "Pan the timeline back", "PgUp",
           lambda w: w.workspace.viewport.turn_page(-1), repeats=True),
    Action("pan_on", "Pan the timeline on", "PgDown",
           lambda w: w.workspace.viewport.turn_page(1), repeats=True),
    None,
    _lane(1, "eyes", "each eye"),
    _lane(2, "rate", "blink rate"),
    _lane(3, "duration", "blink duration"),
    _lane(4, "head", "head pose"),
    _lane(5, "gaze", "gaze"),
    _lane(6, "mouth", "mouth"),
    _lane(7, "gestures", "yawns and nods"),
    _lane(8, "perclos", "PERCLOS"),
    _lane(9, "ors", "ORS and ratings"),
]
