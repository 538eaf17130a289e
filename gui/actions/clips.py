"""Exporting pictures."""

from ..clips.exporter import PictureExporter
from .action import Action, InStudy, Menu

# fmt: off
MENU: Menu = [
    Action("export_clips", "Export clips…", "Ctrl+E",
           lambda w: PictureExporter.of(w.workspace).clips(), symbol="clips",
           caption="Export clips", in_study=InStudy(lambda w: w.desk.exporter.clips())),
    Action("export_still", "Export a still of this frame…", "Ctrl+Alt+S",
           lambda w: PictureExporter.of(w.workspace).still()),
    Action("export_plots", "Export a picture of the plots…", "Ctrl+Alt+P",
           lambda w: PictureExporter.of(w.workspace).plots()),
]
