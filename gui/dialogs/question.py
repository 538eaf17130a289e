"""A dialog of a few typed answers, which stays open with the cause until they are taken."""

from collections.abc import Callable

from PySide6.QtWidgets import (
    QLineEdit,
    QWidget,
)

from ...core.errors import LidwatchError
from ..text import label
from .form import FormDialog


class Question(FormDialog):
    def __init__(
        self, parent: QWidget, title: str, text: str, verb: str, take: Callable[..., object]
    ) -> None:
        """`take` is given the text of each field, and refuses it with a `LidwatchError`."""
        super().__init__(parent, title, width=480)
        self._take = take
        self.fields: list[QLineEdit] = []
        self.failure = label(role="failure", wrap=True)
        self.failure.hide()
        self.column.addWidget(label(text, wrap=True))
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
            self._take(*(field.text().strip() for field in self.fields))
        except LidwatchError as error:
            self.failure.setText(str(error))
            self.failure.show()
            self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))
        else:
            super().accept()
