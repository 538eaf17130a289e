"""Exporting tables, labels and the report."""

from .action import Action, InStudy, Menu

# fmt: off
MENU: Menu = [
    Action("export_tables", "Export tables and labels…", "Ctrl+Shift+E",
           lambda w: w.workspace.exporter.export_tables(), symbol="table", caption="Export tables",
           in_study=InStudy(lambda w: w.study_session.exporter.summary())),
    Action("export_report", "Export a report…", "Ctrl+Alt+R",
           lambda w: w.workspace.exporter.export_report()),
]
