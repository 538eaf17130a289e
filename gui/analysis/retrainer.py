"""Retraining from the window: choose reviews, learn in the background, accept or discard."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from ...core.errors import LidwatchError
from ...core.model_store.store import ModelStore
from ...core.training.corrections.retrain import Retraining, retrain
from ..session import Session
from ..tasks import Tasks
from .analyser import Analyser
from .retrain_dialog import OutcomeDialog, ReviewsDialog


class Retrainer:
    def __init__(self, session: Session, tasks: Tasks, analyser: Analyser, parent: QWidget) -> None:
        self._session = session
        self._tasks = tasks
        self._analyser = analyser
        self._parent = parent

    def retrain(self) -> None:
        dialog = ReviewsDialog(self._session.review.folder, self._parent)
        dialog.accepted.connect(lambda: self._start(dialog.folders))
        dialog.open()

    def _start(self, folders: list[Path]) -> None:
        task = self._tasks.start("Retraining", retrain(folders))
        task.succeeded.connect(lambda retraining: self._offer(retraining))
        task.cancelled.connect(lambda: self._session.told.emit("Retraining cancelled"))
        task.failed.connect(lambda error: self._session.failed.emit(f"Not retrained. {error}"))

    def _offer(self, retraining: Retraining) -> None:
        dialog = OutcomeDialog(retraining, self._parent)
        dialog.accepted.connect(lambda: self._accept(retraining, dialog.name))
        dialog.rejected.connect(lambda: self._session.told.emit("Retrained model discarded"))
        dialog.open()

    def _accept(self, retraining: Retraining, name: str) -> None:
        try:
            key = ModelStore().add(retraining.model_file(name))
        except LidwatchError as error:
            self._session.failed.emit(f"The model was not kept. {error}")
            self._offer(retraining)
            return
        self._analyser.use_classifier(key)
