"""Bind the commands that open a dialog about the open review.

The export, import and retraining dialogs are imported on first use, so that a review opens sooner.
"""

from functools import cached_property, partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from ..session import Analyser, Editor, Session, Viewport
from ..widgets import Commands, Tasks, ask_to_confirm
from .clock import ask_for_clock
from .recording import ask_for_driver_id, ask_for_trim, ask_to_convert

if TYPE_CHECKING:
    from .clips import ImageExporter
    from .exporting import FileExporter
    from .report import ReportExporter


class ReviewDialogs(QObject):
    """Opens one review's dialogs over `parent`, and keeps their choices until it is closed."""

    def __init__(
        self,
        session: Session,
        editor: Editor,
        tasks: Tasks,
        analyser: Analyser,
        viewport: Viewport,
        parent: QWidget,
    ) -> None:
        super().__init__(parent)
        self._session, self._editor, self._tasks = session, editor, tasks
        self._analyser, self._viewport, self._parent = analyser, viewport, parent

    def bind_commands(self, commands: Commands) -> None:
        parent, session, analyser = self._parent, self._session, self._analyser
        review, editable = session.review, session.is_editable
        commands.bind("trim", partial(ask_for_trim, parent, session), enabled=editable)
        commands.bind("clock", partial(ask_for_clock, parent, session), enabled=editable)
        commands.bind(
            "driver_id",
            partial(ask_for_driver_id, parent, session),
            enabled=lambda: editable() and not review.state.blind,
        )
        commands.bind(
            "convert",
            partial(ask_to_convert, parent, session, self._tasks),
            enabled=lambda: review.state.has_video,
        )
        commands.bind("import_labels", self._import_labels, enabled=editable)
        commands.bind("export_tables", lambda: self._files.export_tables())
        commands.bind("export_report", lambda: self._report.export_report())
        commands.bind(
            "conclusion",
            lambda: self._report.edit_conclusion(),
            enabled=lambda: not review.state.blind,
        )
        commands.bind("export_clips", lambda: self._images.export_clips())
        commands.bind("export_still", lambda: self._images.export_still())
        commands.bind("export_plots", lambda: self._images.export_plots())
        commands.bind("retrain", self._retrain, enabled=lambda: analyser.can_rerun)
        commands.bind("go_back", self._go_back, enabled=lambda: analyser.can_go_back)

    @cached_property
    def _files(self) -> "FileExporter":
        from .exporting import FileExporter

        return FileExporter(self._session, self._tasks, self._parent)

    @cached_property
    def _images(self) -> "ImageExporter":
        from .clips import ImageExporter

        return ImageExporter(self._session, self._viewport, self._files, self._parent)

    @cached_property
    def _report(self) -> "ReportExporter":
        from .report import ReportExporter

        return ReportExporter(self._session, self._files, self._parent)

    def _import_labels(self) -> None:
        from .importing import choose_import

        choose_import(self._parent, self._session, self._editor, self._tasks)

    def _retrain(self) -> None:
        from .retraining import Retrainer

        Retrainer(self._session, self._tasks, self._analyser, self._parent).retrain()

    def _go_back(self) -> None:
        """Revert the last re-run, asking first if the recording must then be measured again."""
        review = self._session.review
        previous = review.previous_settings
        if previous and not previous.matches_driver(review.state.signals):
            question = "Go back to the previous driver? This driver's measurements are discarded."
            ask_to_confirm(self._parent, "Go back?", question, "Go back", self._analyser.go_back)
        else:
            self._analyser.go_back()
