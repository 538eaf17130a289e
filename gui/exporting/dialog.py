"""What to export, and where."""

from collections.abc import Callable, Collection, Iterable
from pathlib import Path

from PySide6.QtWidgets import (
    QCheckBox,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QWidget,
)

from ...core.exchange.exporting.formats import Format
from ..dialogs.choosers import choose_folder
from ..dialogs.form import FormDialog
from ..session import Session
from ..text import label


class ExportDialog(FormDialog):
    """A form, to which a subclass adds rows, above the folder and the buttons."""

    def __init__(self, title: str, session: Session | None, folder: Path, parent: QWidget) -> None:
        super().__init__(parent, title)
        self._suggested = folder
        self.folder_field = QLineEdit(str(folder))
        self.folder_field.textChanged.connect(self._check)
        browse = QPushButton("Choose…", autoDefault=False)
        browse.clicked.connect(lambda: choose_folder(self, "Export to", self._set_folder))
        self._folder_row = QHBoxLayout()
        self._folder_row.setSpacing(8)
        self._folder_row.addWidget(self.folder_field)
        self._folder_row.addWidget(browse)

        self.column.addLayout(self.form)
        if session and not session.review.signals.complete:
            warning = "The analysis is not finished: frames that it has not reached are unknown."
            self.column.addWidget(label(warning, "failure", wrap=True))
        self.export_button = self.add_buttons("Export")

    @property
    def folder(self) -> Path:
        """A name without a path goes beside the suggested folder."""
        return self._suggested.parent / Path(self.folder_field.text().strip()).expanduser()

    def ask(self, export: Callable[[], object]) -> None:
        """Add the folder as the form's last row, and open."""
        self.form.addRow("Folder", self._folder_row)
        self._check()
        self.accepted.connect(export)
        self.open()

    def has_something(self) -> bool:
        """Whether the choices leave anything to export."""
        return True

    def _set_folder(self, folder: Path) -> None:
        self.folder_field.setText(str(folder))

    def _check(self) -> None:
        named = bool(self.folder_field.text().strip())
        self.export_button.setEnabled(named and self.has_something())


class FilesDialog(ExportDialog):
    def __init__(
        self,
        title: str,
        session: Session,
        folder: Path,
        formats: Iterable[Format],
        ticked: Collection[str],
        parent: QWidget,
    ) -> None:
        super().__init__(title, session, folder, parent)
        self._formats: dict[str, Format] = {}
        self.boxes: dict[str, QCheckBox] = {}
        """By the ending of the file's name."""
        group = None
        for format in formats:
            about = format.about[0].lower() + format.about[1:]
            for ending, suffix in zip(format.endings, format.suffixes, strict=True):
                form = f" as {suffix[1:].upper()}" if len(format.endings) > 1 else ""
                box = QCheckBox(f"{format.title}{form}: {about}")
                box.setChecked(ending in ticked)
                box.toggled.connect(self._check)
                self.form.addRow(" " if format.group == group else format.group, box)
                self._formats[ending], self.boxes[ending], group = format, box, format.group

    @property
    def ticked(self) -> dict[str, Format]:
        return {end: self._formats[end] for end, box in self.boxes.items() if box.isChecked()}

    def has_something(self) -> bool:
        return bool(self.ticked)
