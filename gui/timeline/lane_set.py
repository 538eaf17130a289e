"""Build the lanes of the two time scales, and choose which of them are shown."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from ...core.eyes import EVENT_LANES
from ...core.review.agreement import ReviewerComparison
from ...core.signals import PLOTTED_SIGNALS
from ..widgets import Command, Commands, read_preference, write_preference
from . import bands
from .lanes import BandLane, Lane, SignalLane, StateLane
from .metric_lanes import BLINK_METRICS, MetricLane, OrsLane, PerclosLane
from .plots import LanePlots
from .unseen_lane import UnseenLane

MODEL_LANE = "model"
CHOICES_KEY = "timeline/shown_lanes"
"""The preference that says, by key, whether the user has switched a lane on or off."""


def make_zoomed_lanes(blind: bool) -> list[Lane]:
    """Return the lanes of the zoomed view, from the top."""
    above_states: list[Lane] = []
    below_events: list[Lane] = []
    for signal in PLOTTED_SIGNALS:
        if spec := signal.lane:
            lane = SignalLane(signal, spec)
            if not spec.always_shown:
                lane.optional(spec.menu_text, shown=False)
            (above_states if spec.above_states else below_events).append(lane)
    model = BandLane(
        MODEL_LANE,
        "Model",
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
        ).optional(spec.menu_text, shown=spec.shown_at_first)
        for spec in EVENT_LANES
    ]
    from_model = [] if blind else [model, UnseenLane()]
    return [*above_states, StateLane(), *from_model, *events, *below_events]


def make_whole_drive_lanes(blind: bool) -> list[Lane]:
    """Return the lanes of the whole drive, from the top. A blind reviewer sees no results."""
    title = "Labels" if blind else "Microsleeps"
    events = BandLane("events", title, 4, bands.render_overview_band, bands.describe_overview)
    blinks = [MetricLane(spec).optional(spec.menu_text, shown=False) for spec in BLINK_METRICS]
    if blind:
        return [events]
    return [PerclosLane(), OrsLane(), *blinks, events, UnseenLane()]


def make_second_reviewer_lane(comparison: ReviewerComparison) -> Lane:
    """Return a lane of the second reviewer's labels."""
    labels = comparison.second, comparison.covered
    return BandLane(
        "second",
        "2nd reviewer",
        5,
        lambda _, columns: bands.render_label_band(*labels, columns),
        lambda _, frame: bands.describe_label(*labels, frame),
        follows_edits=False,
    )


class LaneSet(QObject):
    """The lanes of one view. Each optional lane has a command that shows or hides it."""

    changed = Signal()
    opened = Signal(Lane)
    """The user has just switched this lane on, and it should be scrolled into view."""

    def __init__(self, plots: LanePlots, commands: Commands, prefix: str, parent: QObject) -> None:
        """A lane's command is `prefix` followed by the lane's key."""
        super().__init__(parent)
        self._plots, self._commands, self._prefix = plots, commands, prefix
        self._scopes: dict[Lane, Commands] = {}
        self._hidden: set[Lane] = set()

    def add(self, lane: Lane, below: Lane | None = None) -> None:
        """Add a lane under another, or at the bottom."""
        self._plots.add_lane(lane, below)
        if lane.menu_text:
            id = self._prefix + lane.key
            if not read_preference(CHOICES_KEY, {}).get(id, lane.shown_at_first):
                self._hidden.add(lane)
            self._scopes[lane] = scope = self._commands.new_scope()
            scope.add(
                Command(id, lane.menu_text, checkable=True),
                partial(self._toggle, lane),
                group="lanes",
                checked=lambda: lane not in self._hidden,
            )
        self._show()

    def remove(self, lane: Lane) -> None:
        self._plots.remove_lane(lane)
        self._hidden.discard(lane)
        if lane in self._scopes:
            self._scopes.pop(lane).release()
        self._show()

    def _toggle(self, lane: Lane) -> None:
        """Show or hide a lane, in this review and those that are opened later."""
        self._hidden ^= {lane}
        shown = lane not in self._hidden
        choices = read_preference(CHOICES_KEY, {})
        write_preference(CHOICES_KEY, choices | {self._prefix + lane.key: shown})
        self._show()
        if shown:
            self.opened.emit(lane)

    def _show(self) -> None:
        self._plots.set_hidden_lanes(self._hidden)
        self.changed.emit()
