"""Choose trained models for the open review, and update their predictions after each edit."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, QTimer, Signal

from ...core.review import ORS_COLUMN, LoadedModel, ModelRef, describe_predictor_choice
from ...core.utils import LidwatchError
from ..widgets import Commands, Tasks, read_preference, write_preference
from .session import Session

PAUSE_MS = 300
"""Predicting slows the drawing of an edit, so it waits for a pause in the edits."""
LAST_CHOSEN_KEY = "predictors"
"""The preference that holds the names of the models last chosen in any review, by key."""


class PredictionController(QObject):
    """Switches the review's predictors, and recomputes them in the background."""

    offer_changed = Signal()

    def __init__(self, session: Session, tasks: Tasks) -> None:
        super().__init__(session)
        self._session, self._review, self._tasks = session, session.review, tasks
        self.quiet_tasks = Tasks(self)
        """Tasks that are not shown in the status bar, because they follow every edit."""
        self._predicting = Tasks(self)
        self._last = {
            str(key): str(name) for key, name in read_preference(LAST_CHOSEN_KEY, {}).items()
        }
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._pause.timeout.connect(self._predict_stale)
        session.changed.connect(self._cancel_predicting)
        self._predict_stale()

    @property
    def can_choose(self) -> bool:
        return not (self._review.read_only or self._review.state.blind)

    @property
    def in_use(self) -> dict[str, str]:
        """The export column of each model in use, by the model's key."""
        refs = (each.ref for each in self._review.state.predictions if each.model.predictor)
        return {each.key: each.column for each in refs}

    @property
    def missing(self) -> list[ModelRef]:
        """The review's models that cannot be loaded on this machine."""
        return [each.ref for each in self._review.state.predictions if not each.model.predictor]

    @property
    def estimating(self) -> bool:
        """Whether ORS comes from the built-in estimate."""
        return self._review.state.ors_prediction is None

    @property
    def offered(self) -> dict[str, str]:
        """The names of the models last chosen, by key, if this review has none."""
        return self._last if self.can_choose and not self._review.state.predictions else {}

    def bind_commands(self, commands: Commands) -> None:
        commands.bind(
            "predictors_as_before", self.choose_as_before, enabled=lambda: self.can_choose
        )
        commands.bind("ors_estimate", self.drop, enabled=lambda: self.can_choose)

    def choose(self, *keys: str) -> None:
        """Use these models. Each replaces any other with the same target."""
        task = self._tasks.call(
            "Loading the model", lambda: [LoadedModel.load(key) for key in keys]
        )
        task.succeeded.connect(self._use)
        task.failed.connect(self._fail)

    def choose_as_before(self) -> None:
        """Use the models that were last chosen in any review."""
        if self.offered:
            self.choose(*self.offered)
        else:
            self._session.message.emit("There is no earlier choice of predictors to apply here")

    def drop(self, column: str = ORS_COLUMN) -> None:
        """Stop using the model that fills `column`."""
        if not (dropped := self._review.state.prediction(column)):
            self._session.message.emit("The ORS estimate is already in use")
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
        self._session.changed.disconnect(self._cancel_predicting)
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
            ref = model.ref
            self._announce(f"{ref.target.name} is now predicted by {ref.name}. {model.verdict}")

    def _announce(self, done: str) -> None:
        usable = (each.ref for each in self._review.state.predictions if each.model.predictor)
        self._remember({ref.key: ref.name for ref in usable})
        self._session.announce_change(done)

    def _remember(self, names: dict[str, str]) -> None:
        self._last = names
        write_preference(LAST_CHOSEN_KEY, names)
        self.offer_changed.emit()

    def _fail(self, error: LidwatchError) -> None:
        self._session.failed.emit(f"The predictor was not changed. {error}")

    def _cancel_predicting(self) -> None:
        for task in self._predicting.running:
            task.cancel()
        self._pause.start()

    def _predict_stale(self) -> None:
        if self._predicting.running:
            self._pause.start()
            return
        if all(each.finished for each in self._review.state.predictions):
            return
        here_s = self._review.state.times.ends.item(self._session.player.target)
        task = self._predicting.start("Predicting", self._review.state.compute_predictions(here_s))
        task.progressed.connect(self._session.predicted)
        task.ended.connect(self._session.predicted)
