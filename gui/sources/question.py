"""A dialog of a few typed answers, which stays open with the cause until they are taken."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QVBoxLayout,
    QWidget,
)

from ...core.errors import LidwatchError
from ..text import label


class Question(QDialog):
    def __init__(
        self, parent: QWidget, title: str, text: str, verb: str, take: Callable[..., object]
    ) -> None:
        """`take` is given the text of each field, and refuses it with a `LidwatchError`."""
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.setMinimumWidth(480)
        self._take = take
        self.fields: list[QLineEdit] = []
        self.form = QFormLayout(horizontalSpacing=14, verticalSpacing=8)
        self.failure = label(role="failure", wrap=True)
        self.failure.hide()
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        button = self.buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.setSpacing(14)
        layout.setContentsMargins(18, 18, 18, 14)
        layout.addWidget(label(text, wrap=True))
        layout.addLayout(self.form)
        layout.addWidget(self.failure)
        layout.addWidget(self.buttons)
        button.setDefault(True)

    def add_field(self, name: str, text: str = "", hint: str = "") -> None:
        self.fields.append(field := QLineEdit(text, placeholderText=hint))
        self.form.addRow(name, field)
        self.fields[0].setFocus()
        self.fields[0].selectAll()

    def accept(self) -> None:
        try:
            self._take(*(field.text().strip() for field in self.fields))
        except LidwatchError as error:
            self.failure.setText(str(error))
            self.failure.show()
            self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))
        else:
            super().accept()
