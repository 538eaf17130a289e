"""Exporting tables, labels and the report."""

from .action import Action, Menu

# fmt: off
MENU: Menu = [
    Action("export_tables", "Export tables and labels…", "Ctrl+Shift+E",
           lambda w: w.workspace.exporter.tables(), symbol="table", caption="Export tables"),
    Action("export_report", "Export a report…", "Ctrl+Alt+R",
           lambda w: w.workspace.exporter.report()),
]
