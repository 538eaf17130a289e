"""In the status bar: which classifier made the states on show, and of which driver."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QToolButton, QWidget

from ...core.review.review import Review
from ...core.review.settings import Settings
from ..bars import Commands

WIDEST = 260
IN_WORDS = {"joined": "EAR and eye net", "ear": "EAR alone"}
IN_WORDS_OF_A_TABLE = {"joined": "the table", "ear": "the table's lids alone"}


class SettingsRow(QWidget):
    def __init__(self, commands: Commands) -> None:
        super().__init__()
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(0, 0, 4, 0)
        self.driver = self._button(commands["choose_driver"])
        self.classifier = self._button(commands["models"])

    def show_for(self, review: Review | None) -> None:
        settings = Settings.behind(review.model) if review else None
        self.setVisible(settings is not None)
        if review and settings:
            driver = settings.driver
            how = "automatic" if driver is None else "in a region" if driver.is_region else "chosen"
            self.driver.setText(f"Driver: {how}")
            self.driver.setVisible(not review.signals.measure)
            words = IN_WORDS_OF_A_TABLE if review.signals.measure else IN_WORDS
            name = words.get(settings.classifier, settings.classifier)
            name = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, WIDEST)
            self.classifier.setText(f"Eye states from: {name.replace('&', '&&')}")

    def _button(self, command: QAction) -> QToolButton:
        button = QToolButton()
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.setToolTip(command.toolTip())
        button.clicked.connect(lambda: command.trigger())
        self._row.addWidget(button)
        return button
