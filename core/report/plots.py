"""A picture of the plots over some frames."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..eyes.states import EyeState
from ..queue.spans import spans_of
from ..review.snapshot import Snapshot
from ..signals.signals import Measure
from .axes import FONT_PT, draw_ors, draw_perclos, draw_predictions, lanes, name, trace
from .document import COLOURS

STATE_COLOURS = {
    EyeState.UNKNOWN: COLOURS["unknown"],
    EyeState.CLOSED: "#d5500f",
    EyeState.PARTIAL: "#d9b310",
    EyeState.OPEN: "#56b4e9",
}


def draw_plots(review: Snapshot, first: int, last: int) -> Figure:
    """Eye state, EAR, PERCLOS, ORS and any other prediction. Both frames are included."""
    times, frames = review.times, np.arange(first, last + 1)
    span_s = float(times.starts[first]), float(times.ends[last])
    heights = [0.7, 1.4, 0.9, 0.9] + [0.9] * len(review.other_predictions)
    figure, (states, ear, perclos, ors, *others) = lanes(review, *span_s, heights, width=9)
    _draw_states(states, review, first, last)
    name(ear, "Eyelid opening" if review.signals.measure == Measure.EYELID else "Eye aspect ratio")
    values = np.where(times.hole_after[frames], np.nan, review.signals.ear[frames])
    trace(ear, times.starts[frames], values)
    draw_perclos(perclos, review, frames)
    draw_ors(ors, review, frames)
    draw_predictions(others, review, frames)
    if review.synthetic:
        states.set_title("SYNTHETIC", loc="right", fontsize=FONT_PT + 0.5, fontweight="bold")
    return figure


def _draw_states(axes: Axes, review: Snapshot, first: int, last: int) -> None:
    name(axes, "Eye state")
    times, shown = review.times, review.states[first : last + 1]
    for row, (state, colour) in enumerate(STATE_COLOURS.items()):
        firsts, lasts = (first + spans_of(shown == state)).T
        starts_s = times.starts[firsts]
        bars = list(zip(starts_s, times.ends[lasts] - starts_s, strict=True))
        # The outline keeps a run visible that is narrower than a pixel.
        axes.broken_barh(bars, (row - 0.4, 0.8), color=colour, linewidth=0.4)
    axes.set_yticks(range(len(STATE_COLOURS)), [state.label for state in STATE_COLOURS])
    axes.set_ylim(-0.6, len(STATE_COLOURS) - 0.4)
    axes.grid(False, axis="y")
