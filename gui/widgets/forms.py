"""Base classes for dialogs that show a form, and controls that forms and panels share."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QMouseEvent, QShowEvent
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLayout,
    QLineEdit,
    QPushButton,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from ...core.utils import LidwatchError
from .text import make_label
from .theme import load_symbol

WINDOW_FRAME = QSize(8, 36)
"""What a title bar and borders add, which cannot be measured before a window is shown."""


def find_dialog_room(dialog: QWidget) -> QSize:
    """Return the largest size at which a dialog, with its buttons, is wholly on the screen."""
    return dialog.screen().availableSize() - WINDOW_FRAME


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

    def showEvent(self, event: QShowEvent) -> None:
        # A minimum width replaces that of the layout, which a long check box may need.
        self.setMinimumWidth(max(self.minimumWidth(), self.column.minimumSize().width()))
        if self.height() > (room := find_dialog_room(self)).height():
            self.column.setSpacing(4)
            self.column.setContentsMargins(18, 6, 18, 6)
            for form in self.findChildren(QFormLayout):
                form.setVerticalSpacing(2)
            self.column.activate()
            self.resize(self.size().boundedTo(room))
        super().showEvent(event)

    def add_buttons(self, verb: str) -> QPushButton:
        """Add Cancel and a default button labelled `verb`, and return the latter."""
        self.buttons.addButton(QDialogButtonBox.StandardButton.Cancel)
        button = self.buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
        self.column.addWidget(self.buttons)
        button.setDefault(True)
        return button


class SingleClickButton(QPushButton):
    """Takes a double click as one click, for a verdict after which the next item comes up."""

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        event.accept()


class Advanced(QWidget):
    """A section for settings that few users need, which is folded until it is clicked."""

    def __init__(self, contents: QWidget | QLayout, title: str = "Advanced") -> None:
        super().__init__()
        if isinstance(contents, QLayout):
            contents.setContentsMargins(0, 0, 0, 0)
            self.body = QWidget()
            self.body.setLayout(contents)
        else:
            self.body = contents
        self.button = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.button.setObjectName("fold")
        self.button.setText(title)
        self.button.setCheckable(True)
        self.button.toggled.connect(self._unfold)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.button)
        layout.addWidget(self.body)
        self._unfold(False)

    def _unfold(self, unfolded: bool) -> None:
        self.button.setIcon(load_symbol("down" if unfolded else "forward"))
        self.body.setVisible(unfolded)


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
