"""Exporting tables, labels and the report."""

from .action import Action, InStudy, Menu

# fmt: off
MENU: Menu = [
    Action("export_tables", "Export tables and labels…", "Ctrl+Shift+E",
           lambda w: w.workspace.exporter.tables(), symbol="table", caption="Export tables",
           in_study=InStudy(lambda w: w.study_session.exporter.summary())),
    Action("export_report", "Export a report…", "Ctrl+Alt+R",
           lambda w: w.workspace.exporter.report()),
]
