"""The frame that the dialogs with a form share.

A dialog of a few typed answers, which stays open with the cause until they are taken.
"""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from ...core.utils.errors import LidwatchError
from .text import make_label


class FormDialog(QDialog):
    """A subclass puts `form` and whatever else it shows in `column`, and the buttons last."""

    def __init__(self, parent: QWidget, title: str, width: int = 580) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.setMinimumWidth(width)
        self.column = QVBoxLayout(self)
        self.column.setSpacing(14)
        self.column.setContentsMargins(18, 18, 18, 14)
        self.form = QFormLayout(horizontalSpacing=14, verticalSpacing=8)
        self.buttons = QDialogButtonBox()
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)

    def add_buttons(self, verb: str) -> QPushButton:
        """Cancel, and the default button, which is returned."""
        self.buttons.addButton(QDialogButtonBox.StandardButton.Cancel)
        button = self.buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
        self.column.addWidget(self.buttons)
        button.setDefault(True)
        return button


class InputDialog(FormDialog):
    def __init__(
        self, parent: QWidget, title: str, text: str, verb: str, submit: Callable[..., object]
    ) -> None:
        """`take` is given the text of each field, and refuses it with a `LidwatchError`."""
        super().__init__(parent, title, width=480)
        self._submit = submit
        self.fields: list[QLineEdit] = []
        self.failure = make_label(role="failure", wrap=True)
        self.failure.hide()
        self.column.addWidget(make_label(text, wrap=True))
        self.column.addLayout(self.form)
        self.column.addWidget(self.failure)
        self.add_buttons(verb)

    def add_field(self, name: str, text: str = "", hint: str = "") -> None:
        self.fields.append(field := QLineEdit(text, placeholderText=hint))
        self.form.addRow(name, field)
        self.fields[0].setFocus()
        self.fields[0].selectAll()

    def accept(self) -> None:
        try:
            self._submit(*(field.text().strip() for field in self.fields))
        except LidwatchError as error:
            self.failure.setText(str(error))
            self.failure.show()
            self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))
        else:
            super().accept()
