"""The status bar: a passing word, the review's settings, and a row for each running job."""

from PySide6.QtWidgets import QStatusBar

from .analysis.settings_row import SettingsRow
from .bars import Commands
from .panels.progress import TaskRow
from .tasks import Task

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
        self.addPermanentWidget(TaskRow(task))
