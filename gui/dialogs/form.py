"""The frame that the dialogs with a form share."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QPushButton,
    QVBoxLayout,
    QWidget,
)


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
