"""What the timeline and the plots share: lanes over one axis of time."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MultipleLocator
from numpy.typing import NDArray

from ..review.predicting.prediction import Prediction
from ..review.ratings import Scale
from ..review.snapshot import Snapshot
from ..sleepiness.ors import LEVELS
from ..video.times import timecode
from .document import COLOURS
from .figures import whole_window_perclos

COLUMNS = 1500
TICKS_S = 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600
MOST_TICKS = 8
FONT_PT = 7.5
LONGEST_NAME = 30


def lanes(
    review: Snapshot, start_s: float, end_s: float, heights: Sequence[float], width: float
) -> tuple[Figure, list[Axes]]:
    """Sizes are in inches."""
    figure = Figure((width, sum(heights) + 0.3 * len(heights) + 0.5), 200, layout="constrained")
    grid = figure.subplots(len(heights), sharex=True, height_ratios=heights, squeeze=False)
    rows: list[Axes] = list(grid[:, 0])
    for axes in rows:
        axes.spines[["top", "right", "left"]].set_visible(False)
        axes.spines["bottom"].set_color(COLOURS["line"])
        axes.tick_params(labelsize=FONT_PT, colors=COLOURS["dim"], length=0)
        axes.grid(color=COLOURS["line"], linewidth=0.4)
        axes.set_axisbelow(True)
    _time_axis(rows[-1], review, start_s, end_s)
    return figure, rows


def name(axes: Axes, title: str) -> None:
    size, ink = FONT_PT + 0.5, COLOURS["ink"]
    axes.set_title(title, loc="left", fontsize=size, color=ink, pad=4, parse_math=False)


def trace(axes: Axes, time_s: NDArray, values: NDArray, label: str | None = None) -> None:
    """Thinned to each column's least and greatest value, so that no dip or peak is lost."""
    if not np.isfinite(values).any():
        # Beside the title, where it can cross no rating.
        title = f"{axes.get_title('left')} (too little was measured)"
        name(axes, title)
        return
    if np.count_nonzero(seen := np.isfinite(values)) == 1:
        axes.plot(time_s[seen], values[seen], "o", color=COLOURS["accent"], ms=3, clip_on=False)
    if len(values) > 2 * COLUMNS:
        firsts = np.linspace(0, len(values), COLUMNS, endpoint=False).astype(np.intp)
        extremes = np.fmin.reduceat(values, firsts), np.fmax.reduceat(values, firsts)
        time_s, values = time_s[firsts].repeat(2), np.column_stack(extremes).ravel()
    axes.plot(time_s, values, color=COLOURS["accent"], linewidth=1, label=label)


def draw_perclos(axes: Axes, review: Snapshot, frames: NDArray[np.intp]) -> None:
    name(axes, f"PERCLOS: % of usable time closed, over {review.definitions.perclos_window_s:g} s")
    values = whole_window_perclos(review, frames)
    trace(axes, review.times.ends[frames], values)
    axes.set_ylim(0, 1.1 * np.nanmax(values, initial=10))


def draw_ors(axes: Axes, review: Snapshot, frames: NDArray[np.intp]) -> None:
    model = review.ors_prediction
    name(axes, f"{_by(model) if model else 'ORS estimate'}: 0 {LEVELS[0]} to 4 {LEVELS[-1]}")
    if not (model and model.fault):
        trace(axes, review.times.ends[frames], review.ors(frames), "Model" if model else "Estimate")
    if draw_ratings(axes, review, Scale.ORS):
        axes.legend(
            loc="lower right",
            bbox_to_anchor=(1, 1),
            ncols=2,
            frameon=False,
            fontsize=FONT_PT,
            borderpad=0,
            borderaxespad=0.2,
        )
    axes.set(ylim=(-0.2, 4.2), yticks=range(5))


def draw_predictions(rows: Sequence[Axes], review: Snapshot, frames: NDArray[np.intp]) -> None:
    """A row for each model of another target than ORS."""
    end_s = review.times.ends[frames]
    for axes, prediction in zip(rows, review.other_predictions, strict=True):
        low, high = prediction.target.low, prediction.target.high
        name(axes, _by(prediction))
        if not prediction.fault:
            trace(axes, end_s, prediction.at(review, end_s))
        axes.set(ylim=(low - (high - low) / 20, high + (high - low) / 20), yticks=(low, high))


def _by(prediction: Prediction) -> str:
    chosen = prediction.chosen
    target, model = (
        text if len(text) <= LONGEST_NAME else f"{text[: LONGEST_NAME - 1]}…"
        for text in (chosen.target.name, chosen.name if chosen.short_name else "a trained model")
    )
    return f"{target} by {model}{' (no figures)' if prediction.fault else ''}"


def draw_ratings(axes: Axes, review: Snapshot, scale: Scale) -> bool:
    """Whether there are any."""
    rows = [
        (r.value, r.start_s, min(r.end_s, review.kept_s[1]))
        for r in review.ratings
        if r.scale is scale
    ]
    if rows:
        values, starts_s, ends_s = np.transpose(rows)
        colour = COLOURS["ink"]
        axes.hlines(values, starts_s, ends_s, colour, linewidth=2.5, label="Observer's rating")
    return bool(rows)


def _time_axis(axes: Axes, review: Snapshot, start_s: float, end_s: float) -> None:
    step_s = next((s for s in TICKS_S if (end_s - start_s) / s <= MOST_TICKS), TICKS_S[-1])
    clock = review.clock_time(0)
    form = "HH:MM:SS.t" if step_s < 1 else "HH:MM" if clock and step_s >= 60 else "HH:MM:SS"
    past_midnight_s = 0.0
    if clock:
        midnight = clock.replace(hour=0, minute=0, second=0, microsecond=0)
        past_midnight_s = (clock - midnight).total_seconds()

    def label(time_s: float, _: object) -> str:
        shown_s = round(time_s + past_midnight_s, 3)
        return timecode(shown_s % 86400 if clock else max(shown_s, 0))[: len(form)]

    axes.set_xlim(start_s, end_s)
    axes.xaxis.set_major_locator(MultipleLocator(step_s, -past_midnight_s % step_s))
    axes.xaxis.set_major_formatter(FuncFormatter(label))
    title = "Clock time" if clock else "Time into the recording"
    axes.set_xlabel(title, fontsize=FONT_PT, color=COLOURS["dim"])
