"""Opening, exporting and closing."""

from .action import Action, Menu, always, editable, reviewing

# fmt: off
MENU: Menu = [
    Action("open", "Open a recording…", "Ctrl+O", lambda w: w.choose_recording(), always,
           "open"),
    Action("open_review", "Open a review folder…", "Ctrl+Shift+O", lambda w: w.choose_review(),
           always),
    Action("demo", "Open the demo", "Ctrl+D", lambda w: w.leave(w.open_demo), always),
    None,
    Action("export_clips", "Export clips…", "Ctrl+E", lambda w: w.workspace.exporter.clips(),
           symbol="clips", caption="Export clips"),
    Action("export_tables", "Export tables…", "Ctrl+Shift+E",
           lambda w: w.workspace.exporter.tables(), symbol="table", caption="Export tables"),
    None,
    Action("try_editing", "Try again to edit a read-only review", "F9",
           lambda w: w.opener.try_editing(),
           lambda w: reviewing(w) and not (editable(w) or w.tasks.running)),
    Action("close", "Close the review", "Ctrl+W", lambda w: w.leave()),
    Action("quit", "Quit", "Ctrl+Q", lambda w: w.close(), always),
]
