"""What the timeline and the plots share: lanes over one axis of time.

A picture of the plots over some frames.

The whole drive in one chart.
"""

from collections.abc import Sequence
from io import BytesIO

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MultipleLocator
from numpy.typing import NDArray

from ...events.events import EventKind, EventStatus
from ...eyes.states import EyeState
from ...review.prediction import Prediction
from ...review.queue.spans import spans_of
from ...review.state import ReviewState
from ...signals.signals import LidMeasure
from ...sleepiness.ors import LEVELS
from ...sleepiness.ratings import RatingScale
from ...video.times import format_timecode
from .document import COLOURS, Block, Chart, Heading, Paragraph
from .findings import compute_full_window_perclos

MAX_PLOT_POINTS = 1500
TICKS_S = 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600
MAX_TICKS = 8
FONT_PT = 7.5
MAX_NAME_LENGTH = 30


def _make_lanes(
    review: ReviewState, start_s: float, end_s: float, heights: Sequence[float], width: float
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
    _format_time_axis(rows[-1], review, start_s, end_s)
    return figure, rows


def _set_title(axes: Axes, title: str) -> None:
    size, ink = FONT_PT + 0.5, COLOURS["ink"]
    axes.set_title(title, loc="left", fontsize=size, color=ink, pad=4, parse_math=False)


def _draw_trace(axes: Axes, time_s: NDArray, values: NDArray, label: str | None = None) -> None:
    """Thinned to each column's least and greatest value, so that no dip or peak is lost."""
    if not np.isfinite(values).any():
        # Beside the title, where it can cross no rating.
        title = f"{axes.get_title('left')} (too little was measured)"
        _set_title(axes, title)
        return
    if np.count_nonzero(seen := np.isfinite(values)) == 1:
        axes.plot(time_s[seen], values[seen], "o", color=COLOURS["accent"], ms=3, clip_on=False)
    if len(values) > 2 * MAX_PLOT_POINTS:
        firsts = np.linspace(0, len(values), MAX_PLOT_POINTS, endpoint=False).astype(np.intp)
        extremes = np.fmin.reduceat(values, firsts), np.fmax.reduceat(values, firsts)
        time_s, values = time_s[firsts].repeat(2), np.column_stack(extremes).ravel()
    axes.plot(time_s, values, color=COLOURS["accent"], linewidth=1, label=label)


def _draw_perclos(axes: Axes, review: ReviewState, frames: NDArray[np.intp]) -> None:
    _set_title(
        axes, f"PERCLOS: % of usable time closed, over {review.definitions.perclos_window_s:g} s"
    )
    values = compute_full_window_perclos(review, frames)
    _draw_trace(axes, review.times.ends[frames], values)
    axes.set_ylim(0, 1.1 * np.nanmax(values, initial=10))


def _draw_ors(axes: Axes, review: ReviewState, frames: NDArray[np.intp]) -> None:
    model = review.ors_prediction
    _set_title(
        axes,
        f"{_describe_prediction(model) if model else 'ORS estimate'}: 0 {LEVELS[0]} to 4 {LEVELS[-1]}",
    )
    if not (model and model.error):
        _draw_trace(
            axes, review.times.ends[frames], review.ors(frames), "Model" if model else "Estimate"
        )
    if _draw_ratings(axes, review, RatingScale.ORS):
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


def _draw_predictions(rows: Sequence[Axes], review: ReviewState, frames: NDArray[np.intp]) -> None:
    """A row for each model of another target than ORS."""
    end_s = review.times.ends[frames]
    for axes, prediction in zip(rows, review.other_predictions, strict=True):
        low, high = prediction.target.low, prediction.target.high
        _set_title(axes, _describe_prediction(prediction))
        if not prediction.error:
            _draw_trace(axes, end_s, prediction.at(review, end_s))
        axes.set(ylim=(low - (high - low) / 20, high + (high - low) / 20), yticks=(low, high))


def _describe_prediction(prediction: Prediction) -> str:
    chosen = prediction.ref
    target, model = (
        text if len(text) <= MAX_NAME_LENGTH else f"{text[: MAX_NAME_LENGTH - 1]}…"
        for text in (chosen.target.name, chosen.name if chosen.short_name else "a trained model")
    )
    return f"{target} by {model}{' (no figures)' if prediction.error else ''}"


def _draw_ratings(axes: Axes, review: ReviewState, scale: RatingScale) -> bool:
    """Whether there are any."""
    rows = [
        (r.value, r.start_s, min(r.end_s, review.trim_range_s[1]))
        for r in review.ratings
        if r.scale is scale
    ]
    if rows:
        values, starts_s, ends_s = np.transpose(rows)
        colour = COLOURS["ink"]
        axes.hlines(values, starts_s, ends_s, colour, linewidth=2.5, label="Observer's rating")
    return bool(rows)


def _format_time_axis(axes: Axes, review: ReviewState, start_s: float, end_s: float) -> None:
    step_s = next((s for s in TICKS_S if (end_s - start_s) / s <= MAX_TICKS), TICKS_S[-1])
    clock = review.clock_time(0)
    form = "HH:MM:SS.t" if step_s < 1 else "HH:MM" if clock and step_s >= 60 else "HH:MM:SS"
    past_midnight_s = 0.0
    if clock:
        midnight = clock.replace(hour=0, minute=0, second=0, microsecond=0)
        past_midnight_s = (clock - midnight).total_seconds()

    def label(time_s: float, _: object) -> str:
        shown_s = round(time_s + past_midnight_s, 3)
        return format_timecode(shown_s % 86400 if clock else max(shown_s, 0))[: len(form)]

    axes.set_xlim(start_s, end_s)
    axes.xaxis.set_major_locator(MultipleLocator(step_s, -past_midnight_s % step_s))
    axes.xaxis.set_major_formatter(FuncFormatter(label))
    title = "Clock time" if clock else "Time into the recording"
    axes.set_xlabel(title, fontsize=FONT_PT, color=COLOURS["dim"])


STATE_COLOURS = {
    EyeState.UNKNOWN: COLOURS["unknown"],
    EyeState.CLOSED: "#d5500f",
    EyeState.PARTIAL: "#d9b310",
    EyeState.OPEN: "#56b4e9",
}


def draw_plots(review: ReviewState, first: int, last: int) -> Figure:
    """Eye state, EAR, PERCLOS, ORS and any other prediction. Both frames are included."""
    times, frames = review.times, np.arange(first, last + 1)
    span_s = float(times.starts[first]), float(times.ends[last])
    heights = [0.7, 1.4, 0.9, 0.9] + [0.9] * len(review.other_predictions)
    figure, (states, ear, perclos, ors, *others) = _make_lanes(review, *span_s, heights, width=9)
    _draw_states(states, review, first, last)
    _set_title(
        ear,
        "Eyelid opening"
        if review.signals.table_measure == LidMeasure.EYELID
        else "Eye aspect ratio",
    )
    values = np.where(times.hole_after[frames], np.nan, review.signals.ear[frames])
    _draw_trace(ear, times.starts[frames], values)
    _draw_perclos(perclos, review, frames)
    _draw_ors(ors, review, frames)
    _draw_predictions(others, review, frames)
    if review.synthetic:
        states.set_title("SYNTHETIC", loc="right", fontsize=FONT_PT + 0.5, fontweight="bold")
    return figure


def _draw_states(axes: Axes, review: ReviewState, first: int, last: int) -> None:
    _set_title(axes, "Eye state")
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


USABLE_BINS = 400


def build_timeline_section(review: ReviewState) -> list[Block]:
    png = BytesIO()
    draw_timeline(review).savefig(png, format="png")
    model, rated = review.ors_prediction, any(r.scale is RatingScale.ORS for r in review.ratings)
    caveat = model.caveat(review) if model and rated else ""
    return [
        Heading("Timeline"),
        Chart(png.getvalue(), "Microsleeps, usable time, PERCLOS and ORS over time"),
        Paragraph(
            f"{caveat and f'On ORS: {caveat} '}"
            "Each microsleep has a mark, however long the drive. A line breaks off where too little"
            " time was usable: a gap does not mean that the driver was alert. PERCLOS is drawn"
            " and quoted from its first whole window on.",
            "aside",
        ),
    ]


def draw_timeline(review: ReviewState) -> Figure:
    has_kss = any(rating.scale is RatingScale.KSS for rating in review.ratings)
    heights = [0.45, 0.25, 0.55, 0.65] + [0.45] * (has_kss + len(review.other_predictions))
    figure, rows = _make_lanes(review, *review.trim_range_s, heights, width=7)
    frames = review.trim_frames
    _draw_microsleeps(rows[0], review)
    _draw_usable(rows[1], review)
    _draw_perclos(rows[2], review, frames)
    _draw_ors(rows[3], review, frames)
    if has_kss:
        _set_title(rows[4], "The driver's own rating (KSS): higher is sleepier")
        _draw_ratings(rows[4], review, RatingScale.KSS)
        rows[4].set(ylim=(0.5, 10.5), yticks=(1, 5, 9))
    _draw_predictions(rows[4 + has_kss :], review, frames)
    return figure


def _draw_microsleeps(axes: Axes, review: ReviewState) -> None:
    """A row for each verdict, so that none hides another, and marks as wide at any length."""
    _set_title(axes, "Microsleeps")
    events = review.events.where(review.events.kind == EventKind.MICROSLEEP)
    edited = [EventStatus.EDITED] * (EventStatus.EDITED in events.status)
    statuses = [EventStatus.UNREVIEWED, *edited, EventStatus.CONFIRMED]
    for row, status in enumerate(statuses):
        of_row, colour = events.where(events.status == status), COLOURS[status]
        bars = list(zip(of_row.start_s, of_row.end_s - of_row.start_s, strict=True))
        axes.broken_barh(bars, (row - 0.3, 0.6), color=colour, linewidth=1, clip_on=False)
    axes.set_yticks(range(len(statuses)), [str(status) for status in statuses])
    axes.set_ylim(-0.6, len(statuses) - 0.4)
    axes.grid(False, axis="y")


def _draw_usable(axes: Axes, review: ReviewState) -> None:
    _set_title(axes, "Usable time: grey where the eye state is unknown")
    edges_s = np.linspace(*review.trim_range_s, USABLE_BINS + 1)
    usable = 100 * review.usable_between(edges_s[:-1], edges_s[1:])
    axes.set_facecolor(COLOURS["unknown"])
    axes.stairs(usable, edges_s, fill=True, color="#cfe5f5", linewidth=0)
    axes.set(ylim=(0, 100), yticks=(0, 100), yticklabels=("0%", "100%"))
    axes.grid(False)
