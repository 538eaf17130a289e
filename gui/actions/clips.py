"""Exporting pictures."""

from typing import TYPE_CHECKING

from .action import Action, InStudy, Menu

if TYPE_CHECKING:
    from ..clips.exporter import PictureExporter
    from ..window import MainWindow


def _pictures(window: "MainWindow") -> "PictureExporter":
    from ..clips.exporter import PictureExporter  # Kept out of the window's start.

    return PictureExporter.of(window.workspace)


# fmt: off
MENU: Menu = [
    Action("export_clips", "Export clips…", "Ctrl+E",
           lambda w: _pictures(w).clips(), symbol="clips",
           caption="Export clips", in_study=InStudy(lambda w: w.study_session.exporter.clips())),
    Action("export_still", "Export a still of this frame…", "Ctrl+Alt+S",
           lambda w: _pictures(w).still()),
    Action("export_plots", "Export a picture of the plots…", "Ctrl+Alt+P",
           lambda w: _pictures(w).plots()),
]
