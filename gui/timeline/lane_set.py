"""Build the timeline's lanes, and choose which of them are shown."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from ...core.eyes import EVENT_LANES
from ...core.review.agreement import ReviewerComparison
from ...core.signals import PLOTTED_SIGNALS
from ..session import Session
from ..widgets import Commands, read_preference, write_preference
from . import bands
from .lane_table import LANE_TOGGLES, METRIC_LANES, ORS_LANE
from .lanes import BandLane, Lane, MetricLane, PredictionLane, SignalLane
from .plots import LanePlots

STATE_LANE = "state"
HIDDEN_WHEN_BLIND = {"model", "perclos", ORS_LANE.key}
SHOWN_KEY = "timeline/lanes"
"""The preference that lists the optional lanes that are switched on."""
KNOWN_KEY = "timeline/known_lanes"
"""The preference that lists the optional lanes that existed when the one above was stored."""
FIRST_RELEASE_DEFAULTS = ["gestures", "perclos", "ors"]
"""Stands in for that list in preferences from the first release, which did not store it."""


def make_lanes() -> list[Lane]:
    """Return the lanes that every review has, from the top."""
    above_states: list[Lane] = []
    below_events: list[Lane] = []
    for signal in PLOTTED_SIGNALS:
        if spec := signal.lane:
            (above_states if spec.above_states else below_events).append(SignalLane(signal, spec))
    states = BandLane(STATE_LANE, "Eye state", 8, bands.render_state_band, bands.describe_state)
    model = BandLane(
        "model",
        "Model only",
        3,
        bands.render_model_band,
        bands.describe_model_state,
        follows_edits=False,
    )
    events = [
        BandLane(
            spec.key,
            spec.title,
            spec.weight,
            partial(bands.render_event_band, spec.kinds),
            partial(bands.describe_events, spec.kinds),
        )
        for spec in EVENT_LANES
    ]
    metrics = [*map(MetricLane, METRIC_LANES), PredictionLane(ORS_LANE.key)]
    return [*above_states, states, model, *events, *below_events, *metrics]


def make_second_reviewer_lane(comparison: ReviewerComparison) -> Lane:
    """Return a lane of the second reviewer's labels."""
    labels = comparison.second, comparison.covered
    return BandLane(
        "second",
        "Second reviewer",
        5,
        lambda _, columns: bands.render_label_band(*labels, columns),
        lambda _, frame: bands.describe_label(*labels, frame),
        follows_edits=False,
    )


class LaneSet(QObject):
    """Shows the fixed lanes, those that the user switched on, and one for each model in use."""

    changed = Signal()
    opened = Signal(Lane)
    """This lane has just been shown, and should be scrolled into view."""

    def __init__(self, session: Session, plots: LanePlots, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._plots = session, plots
        self._switched_on = _load_switched_on()
        self._forbidden = HIDDEN_WHEN_BLIND if session.review.state.blind else set()
        self._model_lanes: dict[str, Lane] = {}
        """By column, for every model that has been used since the review was opened."""
        self._model_columns: set[str] = set()
        """The columns of the models in use now."""
        self.follow_predictors()
        self._show()

    def bind_commands(self, commands: Commands) -> None:
        for lane in LANE_TOGGLES:
            toggle, is_shown = partial(self.toggle, lane.key), partial(self.is_shown, lane.key)
            commands.bind(f"lane_{lane.key}", toggle, checked=is_shown)

    def is_shown(self, key: str) -> bool:
        """Return whether an optional lane is showing."""
        return key in self._switched_on - self._forbidden

    def toggle(self, key: str) -> None:
        """Show or hide an optional lane, in this review and those that are opened later."""
        if key in self._forbidden:
            self._session.message.emit("That lane is hidden while labelling blind")
            return
        self._switched_on ^= {key}
        write_preference(SHOWN_KEY, sorted(self._switched_on))
        write_preference(KNOWN_KEY, [lane.key for lane in LANE_TOGGLES])
        self._show()
        for lane in self._plots.lanes:
            if lane.key == key:
                self.opened.emit(lane)

    def add(self, lane: Lane, below: Lane) -> None:
        """Add a lane that is always shown."""
        self._plots.add_lane(lane, below)
        self._show()
        self.opened.emit(lane)

    def follow_predictors(self) -> None:
        """Show a lane for each model in use whose target is not ORS."""
        columns = {each.ref.column for each in self._session.review.state.other_predictions}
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
        switched_off = {lane.key for lane in LANE_TOGGLES} - self._switched_on
        unused_models = self._model_lanes.keys() - self._model_columns
        self._plots.set_hidden_lanes(switched_off | unused_models | self._forbidden)
        self.changed.emit()


def _load_switched_on() -> set[str]:
    """Return the lanes that the user chose, and any default lane that is newer than that choice."""
    defaults = [lane.key for lane in LANE_TOGGLES if lane.shown_at_first]
    known = read_preference(KNOWN_KEY, FIRST_RELEASE_DEFAULTS)
    stored = {str(key) for key in read_preference(SHOWN_KEY, defaults)}
    return stored | {key for key in defaults if key not in known}
