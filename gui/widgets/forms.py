"""Base classes for dialogs that show a form."""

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

from ...core.utils import LidwatchError
from .text import make_label


class FormDialog(QDialog):
    """A dialog with the shared margins and buttons.

    A subclass adds `form` and its other widgets to `column`, then calls `add_buttons`.
    """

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
        """Add Cancel and a default button labelled `verb`, and return the latter."""
        self.buttons.addButton(QDialogButtonBox.StandardButton.Cancel)
        button = self.buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
        self.column.addWidget(self.buttons)
        button.setDefault(True)
        return button


class InputDialog(FormDialog):
    """A dialog of text fields that stays open, showing the error, until the input is valid."""

    def __init__(
        self, parent: QWidget, title: str, text: str, verb: str, submit: Callable[..., object]
    ) -> None:
        """`submit` gets each field's text, and raises `LidwatchError` to refuse it."""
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
