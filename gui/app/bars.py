"""In the status bar: who drove, and which models made what is on show.

The status bar: a passing word, the review's settings, and a row for each running job.
"""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QStatusBar, QToolButton, QWidget

from ...core.review.blind import is_blind
from ...core.review.review import Review
from ...core.review.settings import AnalysisSettings
from ..widgets.commands import Commands
from ..widgets.tasks import Task, TaskProgress

WIDEST = 260
IN_WORDS = {"joined": "EAR and eye net", "ear": "EAR alone"}
IN_WORDS_OF_A_TABLE = {"joined": "the table", "ear": "the table's lids alone"}


class SettingsRow(QWidget):
    def __init__(self, commands: Commands) -> None:
        super().__init__()
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(0, 0, 4, 0)
        self.driver_id = self._button(commands["driver_id"])
        self.driver = self._button(commands["choose_driver"])
        self.classifier = self._button(commands["models"])
        self.predictor = self._button(commands["predictors"])

    def show_for(self, review: Review | None) -> None:
        settings = AnalysisSettings.from_provenance(review.model) if review else None
        self.setVisible(settings is not None)
        if review and settings:
            driver = settings.driver
            how = "automatic" if driver is None else "in a region" if driver.is_region else "chosen"
            self.driver.setText(f"Driver: {how}")
            self.driver.setVisible(not review.signals.table_measure)
            words = IN_WORDS_OF_A_TABLE if review.signals.table_measure else IN_WORDS
            name = words.get(settings.classifier, settings.classifier)
            self.classifier.setText(f"Eye states from: {self._fitted(name, WIDEST)}")
            self.driver_id.setText(f"Driver id: {self._fitted(review.driver_id or 'none')}")
            model = review.ors_prediction
            by = (model.ref.short_name or "model") if model else "estimate"
            self.predictor.setText(f"ORS: {self._fitted(by)}")
            for button in self.driver_id, self.predictor:
                button.setVisible(not is_blind(review))

    def _fitted(self, name: str, pixels: int = WIDEST // 2) -> str:
        name = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, pixels)
        return name.replace("&", "&&")

    def _button(self, command: QAction) -> QToolButton:
        button = QToolButton()
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.setToolTip(command.toolTip())
        button.clicked.connect(lambda: command.trigger())
        self._row.addWidget(button)
        return button


MESSAGE_MS = 8000


class StatusBar(QStatusBar):
    def __init__(self, commands: Commands) -> None:
        super().__init__(sizeGripEnabled=False)
        # Tall enough for a job's row, so that the panels stay put when one comes or goes.
        self.setMinimumHeight(self.fontMetrics().height() + 12)
        self.settings_row = SettingsRow(commands)
        self.addPermanentWidget(self.settings_row)

    def tell(self, text: str) -> None:
        self.showMessage(text, MESSAGE_MS)

    def show_task(self, task: Task) -> None:
        self.addPermanentWidget(TaskProgress(task))
