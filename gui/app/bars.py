"""The bars around the pages: the menu bar, the toolbars and the status bar."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QHBoxLayout,
    QMainWindow,
    QMenuBar,
    QStatusBar,
    QToolButton,
    QWidget,
)

from ...core.review import AnalysisSettings, ReviewState
from ...core.review.model_store import BUILT_IN
from ..widgets import Commands, Task, TaskProgress
from .command_table import MENUS, REVIEW_TOOLBAR, SIDE_PANEL_BUTTONS, STUDY_TOOLBAR

MESSAGE_MS = 8000
MAX_NAME_WIDTH = 130
"""Pixels for a driver id or a model's name in the status bar."""
TABLE_CLASSIFIER_NAMES = {"joined": "the table's signals", "ear": "the table's lids alone"}
"""What the built-in classifiers read, when the signals were imported from a table."""


def fill_menu_bar(bar: QMenuBar, commands: Commands) -> None:
    """Add the menus of the table of commands."""
    for menu in MENUS:
        commands.fill_menu(bar.addMenu(menu.title), menu)


class Toolbars:
    """One toolbar for a review and one for a study. The start page has none."""

    def __init__(self, window: QMainWindow, commands: Commands) -> None:
        self._commands = commands
        self._review, self._study = window.addToolBar("Tools"), window.addToolBar("Study")
        for bar, ids in (self._review, REVIEW_TOOLBAR), (self._study, STUDY_TOOLBAR):
            bar.setObjectName("main")
            commands.fill_toolbar(bar, ids)
            bar.hide()

    def show_for(self, *, on_review: bool, on_study: bool, has_study: bool) -> None:
        """Show the current page's toolbar. Within a study, the review's has a way back to it."""
        self._study.setVisible(on_study)
        self._review.setVisible(on_review)
        for id in SIDE_PANEL_BUTTONS:
            if id in self._commands:  # These last only as long as their review.
                self._commands.add_button(self._review, id, before="rerun")
        if has_study:
            self._commands.add_button(self._review, "show_study", before="open")
        else:
            self._review.removeAction(self._commands["show_study"])


class StatusBar(QStatusBar):
    """Shows the latest message, the review's settings, and the progress of each job."""

    def __init__(self, commands: Commands) -> None:
        super().__init__(sizeGripEnabled=False)
        # Tall enough for a job's row, so that the panels stay put when one comes or goes.
        self.setMinimumHeight(self.fontMetrics().height() + 12)
        self.settings_row = SettingsRow(commands)
        self.addPermanentWidget(self.settings_row)

    def show_message(self, text: str) -> None:
        self.showMessage(text, MESSAGE_MS)

    def show_task(self, task: Task) -> None:
        self.addPermanentWidget(TaskProgress(task))


class SettingsRow(QWidget):
    """Buttons that name the driver and the models behind the results, and open their dialogs."""

    def __init__(self, commands: Commands) -> None:
        super().__init__()
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(0, 0, 4, 0)
        self.setMinimumWidth(1)  # It gives way to the jobs, so that the window keeps its width.
        self.driver_id = self._add_button(commands["driver_id"])
        self.driver = self._add_button(commands["choose_driver"])
        self.classifier = self._add_button(commands["models"])
        self.predictor = self._add_button(commands["predictors"])

    def show_for(self, state: ReviewState | None) -> None:
        """Show the settings that produced a review's results, or hide if it has none."""
        settings = AnalysisSettings.from_provenance(state.model) if state else None
        self.setVisible(settings is not None)
        if not (state and settings):
            return
        driver, from_table = settings.driver, bool(state.signals.table_measure)
        how = "automatic" if driver is None else "in a region" if driver.is_region else "chosen"
        self.driver.setText(f"Driver: {how}")
        self.driver.setVisible(not from_table)
        key = settings.classifier
        name = BUILT_IN[key].card.name if key in BUILT_IN else key
        name = TABLE_CLASSIFIER_NAMES.get(key, name) if from_table else name
        self.classifier.setText(f"Classifier: {self._elide(name, 2 * MAX_NAME_WIDTH)}")
        self.driver_id.setText(f"Driver id: {self._elide(state.driver_id or 'none')}")
        prediction = state.ors_prediction
        predictor = (prediction and prediction.ref.short_name) or "model"
        self.predictor.setText(f"ORS: {self._elide(predictor)}")
        self.predictor.setVisible(prediction is not None)
        self.driver_id.setVisible(not state.blind)

    def _elide(self, name: str, width: int = MAX_NAME_WIDTH) -> str:
        name = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, width)
        return name.replace("&", "&&")  # A lone & would mark a mnemonic.

    def _add_button(self, action: QAction) -> QToolButton:
        button = QToolButton()
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.setToolTip(action.toolTip())
        button.clicked.connect(lambda: action.trigger())
        self._row.addWidget(button)
        return button
