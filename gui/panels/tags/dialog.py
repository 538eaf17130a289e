"""Define a study's tags: a name, a key and a colour for each."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QColorDialog,
    QComboBox,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from ....core.eyes.kinds import MAX_TAG_LENGTH
from ....core.review import TAG_KEYS, Tag, choose_tags_folder, load_tags, new_tag, save_tags
from ....core.utils import LidwatchError
from ...widgets import FormDialog, load_symbol, make_label

NO_KEY = "No key"


class TagRow(QWidget):
    """The fields of one tag."""

    def __init__(self, tag: Tag) -> None:
        super().__init__()
        self.name = QLineEdit(tag.name, placeholderText="Such as phone", maxLength=MAX_TAG_LENGTH)
        self.name.setAccessibleName("Name")
        if tag.name:  # Reviews store their marks under the name.
            self.name.setReadOnly(True)
            self.name.setToolTip("A tag keeps its name, since it may be marked in any review")
        self.key = QComboBox()
        self.key.setAccessibleName("Key")
        self.key.addItems([NO_KEY, *TAG_KEYS])
        self.key.setCurrentText(tag.key or NO_KEY)
        self.swatch = QToolButton()
        self.swatch.setToolTip("Choose the colour")
        self.swatch.setAccessibleName("Colour")
        self.swatch.clicked.connect(self._choose_colour)
        self.set_colour(QColor(tag.colour))
        self.remove = QToolButton()
        self.remove.setIcon(load_symbol("cross"))
        self.remove.setToolTip("Remove this tag. Its marks stay")
        self.remove.setAccessibleName("Remove")
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.name, stretch=1)
        for widget in self.key, self.swatch, self.remove:
            row.addWidget(widget)

    @property
    def tag(self) -> Tag:
        key = self.key.currentText() if self.key.currentIndex() else ""
        return new_tag(self.name.text(), (), key, self._colour.name())

    def set_colour(self, colour: QColor) -> None:
        self._colour = colour
        self.swatch.setStyleSheet(f"QToolButton {{ background: {colour.name()}; min-width: 30px }}")

    def _choose_colour(self) -> None:
        chooser = QColorDialog(self._colour, self)
        chooser.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        chooser.colorSelected.connect(self.set_colour)
        chooser.open()


class TagsDialog(FormDialog):
    """Edits the tags that serve a study's folder or a review's."""

    def __init__(self, parent: QWidget, folder: Path, study: Path | None = None) -> None:
        super().__init__(parent, "Tags", width=480)
        self._folder = choose_tags_folder(folder, study)
        self.rows: list[TagRow] = []
        self._list = QVBoxLayout()
        self._list.setSpacing(6)
        self.failure = make_label(role="failure", wrap=True)
        self.add = QPushButton("Add a tag", autoDefault=False)
        self.add.clicked.connect(self.add_row)
        text = (
            "Tags are your own kinds of event. Mark a range, and press a tag's key. These serve"
            f" every drive in the folder {self._folder.name or self._folder}, and below it."
        )
        self.column.addWidget(make_label(text, wrap=True))
        self.column.addLayout(self._list)
        self.column.addWidget(self.add, alignment=Qt.AlignmentFlag.AlignLeft)
        self.column.addStretch()
        self.column.addWidget(self.failure)
        save = self.add_buttons("Save")
        self.failure.hide()
        try:
            for tag in load_tags(self._folder):
                self._show_tag(tag)
        except LidwatchError as error:  # Saving would overwrite a file that can still be mended.
            self._fail(error)
            save.setEnabled(False)
        if not self.rows:
            self.add_row()

    def add_row(self) -> None:
        """Add a tag with no name yet, and the next free key and colour."""
        self._show_tag(new_tag("", [row.tag for row in self.rows]))
        self.rows[-1].name.setFocus()

    def accept(self) -> None:
        try:
            save_tags(self._folder, [row.tag for row in self.rows if row.tag.name])
        except LidwatchError as error:
            self._fail(error)
        else:
            super().accept()

    def _show_tag(self, tag: Tag) -> None:
        self.rows.append(row := TagRow(tag))
        self._list.addWidget(row)
        row.remove.clicked.connect(lambda: self._remove(row))

    def _remove(self, row: TagRow) -> None:
        self.rows.remove(row)
        row.deleteLater()

    def _fail(self, error: LidwatchError) -> None:
        self.failure.setText(str(error))
        self.failure.show()
