"""Choosing trained models for the open review, and keeping their figures up with its edits."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, QTimer, Signal

from ...core.agreement.blind import is_blind
from ...core.errors import LidwatchError
from ...core.review.predicting.chosen import ORS_COLUMN, Chosen, Trained
from ...core.review.wording import of_prediction
from ..preferences import recall, remember
from ..session import Session
from ..tasks import Tasks

PAUSE_MS = 300
"""Predicting slows the drawing of an edit, so it waits for a pause in the edits."""
LAST_CHOSEN = "predictors"
"""The names of the models that were last chosen in any review, by key."""


class Predictions(QObject):
    offer_changed = Signal()

    def __init__(self, session: Session, tasks: Tasks) -> None:
        super().__init__(session)
        self._session, self._review, self._tasks = session, session.review, tasks
        self.quiet = Tasks(self)
        """Work that follows every edit, and so has no place in the status bar."""
        self._work = Tasks(self)
        self._last = {str(key): str(name) for key, name in recall(LAST_CHOSEN, {}).items()}
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._pause.timeout.connect(self._catch_up)
        session.changed.connect(self._stop)
        self._catch_up()

    @property
    def can_choose(self) -> bool:
        return not (self._review.read_only or is_blind(self._review))

    @property
    def in_use(self) -> dict[str, str]:
        """The column of each model that gives this review's figures, by key."""
        chosen = (each.chosen for each in self._review.predictions if each.model.predictor)
        return {each.key: each.column for each in chosen}

    @property
    def missing(self) -> list[Chosen]:
        return [each.chosen for each in self._review.predictions if not each.model.predictor]

    @property
    def estimating(self) -> bool:
        return self._review.ors_prediction is None

    @property
    def offered(self) -> dict[str, str]:
        """The models that were last chosen, if this review could take them and has none."""
        return self._last if self.can_choose and not self._review.predictions else {}

    def choose(self, *keys: str) -> None:
        """Each takes the place of any other model of its target."""
        task = self._tasks.call("Reading the model", lambda: [Trained.named(key) for key in keys])
        task.succeeded.connect(self._use)
        task.failed.connect(self._fail)

    def choose_as_before(self) -> None:
        if self.offered:
            self.choose(*self.offered)
        else:
            self._session.told.emit("There is no earlier choice of predictors to apply here")

    def drop(self, column: str = ORS_COLUMN) -> None:
        if not (dropped := self._review.prediction(column)):
            self._session.told.emit("The ORS estimate is in use already")
            return
        try:
            self._review.drop_predictor(column)
        except LidwatchError as error:
            self._fail(error)
        else:
            self._tell(of_prediction(dropped.chosen, used=False))

    def forget(self) -> None:
        self._remember({})

    def close(self) -> None:
        self._session.changed.disconnect(self._stop)
        self._pause.stop()
        self._work.abandon_all()
        self.quiet.abandon_all()

    def _use(self, models: Sequence[Trained]) -> None:
        for model in models:
            try:
                self._review.use_predictor(model)
            except LidwatchError as error:
                self._fail(error)
                return
            chosen = model.chosen
            self._tell(f"{chosen.target.name} is now by {chosen.name}. {model.verdict}")

    def _tell(self, done: str) -> None:
        usable = (each.chosen for each in self._review.predictions if each.model.predictor)
        self._remember({chosen.key: chosen.name for chosen in usable})
        self._session.announce(done)

    def _remember(self, names: dict[str, str]) -> None:
        self._last = names
        remember(LAST_CHOSEN, names)
        self.offer_changed.emit()

    def _fail(self, error: LidwatchError) -> None:
        self._session.failed.emit(f"The predictor was not changed. {error}")

    def _stop(self) -> None:
        for task in self._work.running:
            task.cancel()
        self._pause.start()

    def _catch_up(self) -> None:
        if self._work.running:
            self._pause.start()
            return
        if all(each.finished for each in self._review.predictions):
            return
        here_s = self._review.times.ends.item(self._session.player.target)
        task = self._work.start("Predicting", self._review.snapshot().predicting(here_s))
        task.progressed.connect(self._session.predicted)
        task.ended.connect(self._session.predicted)
