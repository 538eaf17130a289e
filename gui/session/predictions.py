"""Choosing trained models for the open review, and keeping their figures up with its edits."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, QTimer, Signal

from ...core.review.blind import is_blind
from ...core.review.log_replay import describe_predictor_choice
from ...core.review.predictors import ORS_COLUMN, LoadedModel, ModelRef
from ...core.utils.errors import LidwatchError
from ..widgets.preferences import read_preference, write_preference
from ..widgets.tasks import Tasks
from .session import Session

PAUSE_MS = 300
"""Predicting slows the drawing of an edit, so it waits for a pause in the edits."""
LAST_CHOSEN = "predictors"
"""The names of the models that were last chosen in any review, by key."""


class PredictionController(QObject):
    offer_changed = Signal()

    def __init__(self, session: Session, tasks: Tasks) -> None:
        super().__init__(session)
        self._session, self._review, self._tasks = session, session.review, tasks
        self.quiet_tasks = Tasks(self)
        """Work that follows every edit, and so has no place in the status bar."""
        self._predicting = Tasks(self)
        self._last = {str(key): str(name) for key, name in read_preference(LAST_CHOSEN, {}).items()}
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._pause.timeout.connect(self._predict_stale)
        session.changed.connect(self._stop)
        self._predict_stale()

    @property
    def can_choose(self) -> bool:
        return not (self._review.read_only or is_blind(self._review))

    @property
    def in_use(self) -> dict[str, str]:
        """The column of each model that gives this review's figures, by key."""
        chosen = (each.ref for each in self._review.predictions if each.model.predictor)
        return {each.key: each.column for each in chosen}

    @property
    def missing(self) -> list[ModelRef]:
        return [each.ref for each in self._review.predictions if not each.model.predictor]

    @property
    def estimating(self) -> bool:
        return self._review.ors_prediction is None

    @property
    def offered(self) -> dict[str, str]:
        """The models that were last chosen, if this review could take them and has none."""
        return self._last if self.can_choose and not self._review.predictions else {}

    def choose(self, *keys: str) -> None:
        """Each takes the place of any other model of its target."""
        task = self._tasks.call(
            "Reading the model", lambda: [LoadedModel.load(key) for key in keys]
        )
        task.succeeded.connect(self._use)
        task.failed.connect(self._fail)

    def choose_as_before(self) -> None:
        if self.offered:
            self.choose(*self.offered)
        else:
            self._session.message.emit("There is no earlier choice of predictors to apply here")

    def drop(self, column: str = ORS_COLUMN) -> None:
        if not (dropped := self._review.prediction(column)):
            self._session.message.emit("The ORS estimate is in use already")
            return
        try:
            self._review.drop_predictor(column)
        except LidwatchError as error:
            self._fail(error)
        else:
            self._announce(describe_predictor_choice(dropped.ref, used=False))

    def dismiss_offer(self) -> None:
        self._remember({})

    def close(self) -> None:
        self._session.changed.disconnect(self._stop)
        self._pause.stop()
        self._predicting.abandon_all()
        self.quiet_tasks.abandon_all()

    def _use(self, models: Sequence[LoadedModel]) -> None:
        for model in models:
            try:
                self._review.use_predictor(model)
            except LidwatchError as error:
                self._fail(error)
                return
            chosen = model.ref
            self._announce(f"{chosen.target.name} is now by {chosen.name}. {model.verdict}")

    def _announce(self, done: str) -> None:
        usable = (each.ref for each in self._review.predictions if each.model.predictor)
        self._remember({chosen.key: chosen.name for chosen in usable})
        self._session.announce_change(done)

    def _remember(self, names: dict[str, str]) -> None:
        self._last = names
        write_preference(LAST_CHOSEN, names)
        self.offer_changed.emit()

    def _fail(self, error: LidwatchError) -> None:
        self._session.failed.emit(f"The predictor was not changed. {error}")

    def _stop(self) -> None:
        for task in self._predicting.running:
            task.cancel()
        self._pause.start()

    def _predict_stale(self) -> None:
        if self._predicting.running:
            self._pause.start()
            return
        if all(each.finished for each in self._review.predictions):
            return
        here_s = self._review.times.ends.item(self._session.player.target)
        task = self._predicting.start(
            "Predicting", self._review.snapshot().compute_predictions(here_s)
        )
        task.progressed.connect(self._session.predicted)
        task.ended.connect(self._session.predicted)
