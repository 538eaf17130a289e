"""Which lanes are shown: the fixed ones, those switched on, and one for each chosen model."""

from PySide6.QtCore import QObject, Signal

from ...core.agreement.blind import is_blind
from ..preferences import recall, remember
from ..session import Session
from .kinds import Lane
from .lanes import ALWAYS_SHOWN, HIDDEN_WHEN_BLIND, SHOWN_AT_FIRST
from .plots import Plots
from .predicted import PredictionLane

LANES_KEY = "timeline/lanes"


class ShownLanes(QObject):
    changed = Signal()
    opened = Signal(Lane)

    def __init__(self, session: Session, plots: Plots, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._plots = session, plots
        self._switched_on = {str(key) for key in recall(LANES_KEY, SHOWN_AT_FIRST)}
        self._barred = HIDDEN_WHEN_BLIND if is_blind(session.review) else set()
        self._model_lanes: dict[str, Lane] = {}
        """By column, for every model that has been chosen since the review was opened."""
        self._model_columns: set[str] = set()
        """Of the models that are chosen now."""
        self.follow_predictors()
        self._show()

    def shows(self, key: str) -> bool:
        return key in self._switched_on - self._barred

    def toggle(self, key: str) -> None:
        if key in self._barred:
            self._session.told.emit("That lane is hidden while labelling blind")
            return
        self._switched_on ^= {key}
        remember(LANES_KEY, sorted(self._switched_on))
        self._show()
        for lane in self._plots.lanes:
            if lane.key == key:
                self.opened.emit(lane)

    def add(self, lane: Lane, below: Lane) -> None:
        self._plots.add_lane(lane, below)
        self._show()
        self.opened.emit(lane)

    def follow_predictors(self) -> None:
        """A model of another target than ORS has a lane for as long as it is chosen."""
        columns = {each.chosen.column for each in self._session.review.other_predictions}
        if columns == self._model_columns:
            return
        for column in sorted(columns - self._model_lanes.keys()):
            self._model_lanes[column] = PredictionLane(column)
            self._plots.add_lane(self._model_lanes[column])
        added, self._model_columns = columns - self._model_columns, columns
        self._show()
        for column in added:
            self.opened.emit(self._model_lanes[column])

    def _show(self) -> None:
        wanted = ALWAYS_SHOWN | self._switched_on | self._model_columns
        self._plots.show_lanes(wanted - self._barred)
        self.changed.emit()
