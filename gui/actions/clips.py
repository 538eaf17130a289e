"""Exporting pictures."""

from typing import TYPE_CHECKING

from .action import Action, InStudy, Menu

if TYPE_CHECKING:
    from ..app.window import MainWindow
    from ..dialogs.clips import ImageExporter


def _pictures(window: "MainWindow") -> "ImageExporter":
    from ..dialogs.clips import ImageExporter  # Kept out of the window's start.

    return ImageExporter.of(window.workspace)


# fmt: off
MENU: Menu = [
    Action("export_clips", "Export clips…", "Ctrl+E",
           lambda w: _pictures(w).export_clips(), symbol="clips",
           caption="Export clips", in_study=InStudy(lambda w: w.study_session.exporter.clips())),
    Action("export_still", "Export a still of this frame…", "Ctrl+Alt+S",
           lambda w: _pictures(w).export_still()),
    Action("export_plots", "Export a picture of the plots…", "Ctrl+Alt+P",
           lambda w: _pictures(w).export_plots()),
]
