"""Write the analyst's conclusion, and export the report with the clips that it links to."""

from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QPlainTextEdit, QWidget

from ...core.exchange import PlannedExport
from ...core.exchange.clips import (
    EventFilter,
    ExportedClips,
    RenderOptions,
    list_clip_folders,
    make_clips,
    plan_clips,
)
from ...core.exchange.exporting import FORMATS
from ...core.review import ReviewState
from ...core.utils import format_count
from ..session import Session
from ..widgets import FormDialog, make_label
from .exporting import FileExporter, FormatsDialog, export_clip_plan

REPORT = FORMATS["report"]
CLIPS_FOLDER = "clips"
CONCLUSION_LINES = 5


class ConclusionBox(QPlainTextEdit):
    """The review's conclusion. It is stored however its dialog closes, so no text is lost."""

    submitted = Signal()
    """Ctrl+Enter was pressed, or Enter before anything was typed."""

    def __init__(self, session: Session, dialog: FormDialog) -> None:
        super().__init__(tabChangesFocus=True)
        self._session, written = session, session.review.state.conclusion
        self.setPlainText(written.text if written else "")
        self.setPlaceholderText("What happened on this drive, and what should be done about it")
        self.setReadOnly(not session.is_editable())
        self.setFixedHeight((CONCLUSION_LINES + 1) * self.fontMetrics().lineSpacing())
        self.moveCursor(self.textCursor().MoveOperation.End)
        dialog.finished.connect(self.store)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        with_ctrl = event.modifiers() & Qt.KeyboardModifier.ControlModifier
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_enter and (with_ctrl or not self.document().isModified()):
            self.submitted.emit()
        else:
            super().keyPressEvent(event)

    def store(self) -> None:
        review, text = self._session.review, self.toPlainText().strip()
        written = review.state.conclusion
        changed = not self.isReadOnly() and text != (written.text if written else "")
        if changed and self._session.try_change(lambda: review.set_conclusion(text)):
            self._session.announce_change(f"{'Wrote' if text else 'Removed'} the conclusion")


class ConclusionDialog(FormDialog):
    """Asks for the conclusion alone."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent, "Conclusion")
        self.conclusion = ConclusionBox(session, self)
        self.column.addWidget(make_label("It opens the report, under your name.", "dim"))
        self.column.addWidget(self.conclusion)
        self.column.addWidget(self.buttons)
        self.buttons.addButton("Done", self.buttons.ButtonRole.AcceptRole).setDefault(True)
        self.conclusion.submitted.connect(self.accept)


class ReportDialog(FormatsDialog):
    """Asks for the conclusion, the report's formats, and whether to cut its clips."""

    def __init__(self, session: Session, exporter: FileExporter, parent: QWidget) -> None:
        title = "Export a report"
        ticked = exporter.ticked.get(title, REPORT.endings)
        super().__init__(title, session, exporter, [REPORT], ticked, parent)
        state = session.review.state
        self.conclusion = ConclusionBox(session, self)
        self.form.insertRow(0, "Conclusion", self.conclusion)
        self.clips = make_clips(EventFilter().select(state.events)) if state.has_video else []
        self.with_clips = QCheckBox(f"Cut a clip of each microsleep to link to ({len(self.clips)})")
        self.with_clips.setEnabled(bool(self.clips))
        # A masked report links to masked clips only, so those that are there do not count.
        found = ExportedClips(state, list_clip_folders(self.folder))
        lacking = any(not found.find(clip.first, clip.last) for clip in self.clips)
        self.with_clips.setChecked(bool(self.clips) and (lacking or self.masked.isChecked()))
        self.masked.toggled.connect(lambda: self.with_clips.setChecked(bool(self.clips)))
        self.form.insertRow(self.form.rowCount() - 1, "Clips", self.with_clips)
        # On Export, a typed space would press it, and the rest would reach the window as commands.
        self.conclusion.setFocus()
        self.conclusion.submitted.connect(self.export_button.click)


class ReportExporter:
    """Opens these dialogs for one review."""

    def __init__(self, session: Session, exporter: FileExporter, parent: QWidget) -> None:
        self._session, self._exporter, self._parent = session, exporter, parent

    def edit_conclusion(self) -> None:
        ConclusionDialog(self._session, self._parent).open()

    def export_report(self) -> None:
        dialog = ReportDialog(self._session, self._exporter, self._parent)
        dialog.ask(lambda: self._exporter.attempt(lambda: self._write(dialog)))

    def _write(self, dialog: ReportDialog) -> None:
        dialog.conclusion.store()
        review, exports = self._exporter.plan_formats(dialog)
        what = "the report"
        if dialog.with_clips.isChecked():
            exports.insert(0, self._plan_clips(dialog, review))
            what += f" and {format_count(len(dialog.clips), 'clip')}"
        self._exporter.write(what, review, exports, dialog.folder)

    def _plan_clips(self, dialog: ReportDialog, review: ReviewState) -> PlannedExport:
        choices = self._exporter.previous
        options = RenderOptions(review, replace(choices.style, burned=True))
        folder, recording = dialog.folder / CLIPS_FOLDER, self._session.recording
        plan = plan_clips(recording, dialog.clips, folder, *choices.leads_s, options)
        return export_clip_plan(plan, review)
