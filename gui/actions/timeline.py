"""What the timeline shows."""

from .action import Action, Menu

# fmt: off
MENU: Menu = [
    Action("zoom_in", "Zoom the timeline in", "+ =", lambda w: w.workspace.viewport.zoom(1 / 2),
           repeats=True),
    Action("zoom_out", "Zoom the timeline out", "-", lambda w: w.workspace.viewport.zoom(2),
           repeats=True),
    Action("zoom_all", "Show the whole recording", "F",
           lambda w: w.workspace.viewport.show_all()),
]
