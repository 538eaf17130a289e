"""Draw a drive with Matplotlib: the report's timeline, and the plots that are exported as PNG.

Both are stacks of lanes over one time axis.
"""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MultipleLocator
from numpy.typing import NDArray

from ...events import Events, EventStatus
from ...eyes import EventKind, EyeState
from ...review import Prediction, ReviewState
from ...signals import UNSEEN_COLOURS, CumulativeDuration, Intervals, LidMeasure, Unseen
from ...sleepiness import LEVELS, RatingScale
from ...utils import format_timecode
from ..provenance import list_marks
from ..unseen import find_unseen_frames
from .attached import score_warnings
from .document import COLOURS, Block, Chart, Heading, Paragraph, figure_to_png

MAX_PLOT_POINTS = 1500
TICKS_S = 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600
MAX_TICKS = 8
FONT_PT = 7.5
MAX_NAME_LENGTH = 30
USABLE_BINS = 400
STATE_COLOURS = {
    EyeState.UNKNOWN: COLOURS["unknown"],
    EyeState.CLOSED: "#d5500f",
    EyeState.PARTIAL: "#d9b310",
    EyeState.OPEN: "#56b4e9",
}
"""The rows of the eye-state lane from the bottom up, in colours that suit white paper."""


def build_timeline_section(review: ReviewState) -> list[Block]:
    """Build the report's chart of the whole drive, with a note on how to read it."""
    png = figure_to_png(draw_timeline(review))
    note = (
        "Each microsleep has a mark, however long the drive. A line breaks off where too little"
        " time was usable: a gap does not mean that the driver was alert. PERCLOS is drawn"
        " and quoted from its first whole window on."
    )
    model = review.ors_prediction
    rated = any(rating.scale is RatingScale.ORS for rating in review.ratings)
    if model and rated and (caveat := review.training_caveat(model)):
        note = f"On ORS: {caveat} {note}"
    return [
        Heading("Timeline"),
        Chart(png, "Microsleeps, usable time, PERCLOS and ORS over time"),
        Paragraph(note, "aside"),
    ]


def draw_timeline(review: ReviewState) -> Figure:
    """Plot microsleeps, usable time, PERCLOS, ORS, KSS and other predictions for a drive."""
    has_kss = any(rating.scale is RatingScale.KSS for rating in review.ratings)
    heights = [0.55 + 0.15 * review.attachments.has_warnings, 0.3, 0.55, 0.65]
    if has_kss:
        heights.append(0.45)
    first_prediction = len(heights)
    heights += [0.45] * len(review.other_predictions)
    if review.attachments.speed:
        heights.append(0.4)
    figure, rows = _make_lanes(review, *review.trim_range_s, heights, width=7)
    if review.attachments.speed:
        _draw_speed(rows.pop(), review)
    frames = review.trim_frames
    _draw_microsleeps(rows[0], review)
    _draw_usable(rows[1], review)
    _draw_perclos(rows[2], review, frames)
    _draw_ors(rows[3], review, frames)
    if has_kss:
        _set_title(rows[4], "The driver's own rating (KSS): higher is sleepier")
        _draw_ratings(rows[4], review, RatingScale.KSS)
        rows[4].set(ylim=(0.5, 10.5), yticks=(1, 5, 9))
    _draw_predictions(rows[first_prediction:], review, frames)
    return figure


def draw_plots(review: ReviewState, first: int, last: int) -> Figure:
    """Plot eye state, EAR, PERCLOS, ORS and other predictions from `first` to `last` inclusive."""
    times, frames = review.times, np.arange(first, last + 1)
    span_s = float(times.starts[first]), float(times.ends[last])
    heights = [0.7, 1.4, 0.9, 0.9] + [0.9] * len(review.other_predictions)
    figure, (states, ear, perclos, ors, *others) = _make_lanes(review, *span_s, heights, width=9)
    _draw_states(states, review, first, last)
    is_opening = review.signals.table_measure in (LidMeasure.EYELID, LidMeasure.CLOSURE)
    _set_title(ear, "Eyelid opening" if is_opening else "Eye aspect ratio")
    lit = frames[~review.signals.is_unlit[frames]]
    values = np.where(times.hole_after[lit], np.nan, review.signals.ear[lit])
    _draw_trace(ear, times.starts[lit], values)
    _draw_perclos(perclos, review, frames)
    _draw_ors(ors, review, frames)
    _draw_predictions(others, review, frames)
    if marks := list_marks(review):
        states.set_title(" · ".join(marks), loc="right", fontsize=FONT_PT + 0.5, fontweight="bold")
    return figure


def _make_lanes(
    review: ReviewState, start_s: float, end_s: float, heights: Sequence[float], width: float
) -> tuple[Figure, list[Axes]]:
    """Create a figure with one lane for each of `heights`. Sizes are in inches."""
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


def _format_time_axis(axes: Axes, review: ReviewState, start_s: float, end_s: float) -> None:
    step_s = next((s for s in TICKS_S if (end_s - start_s) / s <= MAX_TICKS), TICKS_S[-1])
    clock = review.clock_time(0)
    layout = "HH:MM:SS.t" if step_s < 1 else "HH:MM" if clock and step_s >= 60 else "HH:MM:SS"
    past_midnight_s = 0.0
    if clock:
        midnight = clock.replace(hour=0, minute=0, second=0, microsecond=0)
        past_midnight_s = (clock - midnight).total_seconds()

    def label(time_s: float, _: object) -> str:
        shown_s = round(time_s + past_midnight_s, 3)
        return format_timecode(shown_s % 86400 if clock else max(shown_s, 0))[: len(layout)]

    axes.set_xlim(start_s, end_s)
    axes.xaxis.set_major_locator(MultipleLocator(step_s, -past_midnight_s % step_s))
    axes.xaxis.set_major_formatter(FuncFormatter(label))
    title = "Clock time" if clock else "Time into the recording"
    if clock and not review.clock_confirmed:
        title += " (unconfirmed)"
    axes.set_xlabel(title, fontsize=FONT_PT, color=COLOURS["dim"])


def _set_title(axes: Axes, title: str) -> None:
    size, ink = FONT_PT + 0.5, COLOURS["ink"]
    axes.set_title(title, loc="left", fontsize=size, color=ink, pad=4, parse_math=False)


def _draw_trace(axes: Axes, time_s: NDArray, values: NDArray, label: str | None = None) -> None:
    """Plot a signal. A long one is thinned to minima and maxima, so no dip or peak is lost."""
    if not np.isfinite(values).any():
        # In the title, so that it cannot cover a rating.
        title = f"{axes.get_title('left')} (too little was measured)"
        _set_title(axes, title)
        return
    if np.count_nonzero(measured := np.isfinite(values)) == 1:
        axes.plot(
            time_s[measured], values[measured], "o", color=COLOURS["accent"], ms=3, clip_on=False
        )
    if len(values) > 2 * MAX_PLOT_POINTS:
        firsts = np.linspace(0, len(values), MAX_PLOT_POINTS, endpoint=False).astype(np.intp)
        extremes = np.fmin.reduceat(values, firsts), np.fmax.reduceat(values, firsts)
        time_s, values = time_s[firsts].repeat(2), np.column_stack(extremes).ravel()
    axes.plot(time_s, values, color=COLOURS["accent"], linewidth=1, label=label)


def _draw_states(axes: Axes, review: ReviewState, first: int, last: int) -> None:
    _set_title(axes, "Eye state")
    times, shown = review.times, review.states[first : last + 1]
    for row, (state, colour) in enumerate(STATE_COLOURS.items()):
        runs = Intervals.from_mask(shown == state).shifted(first).with_times(times)
        bars = list(zip(runs.start_s, runs.duration_s, strict=True))
        # The outline keeps a run visible that is narrower than a pixel.
        axes.broken_barh(bars, (row - 0.4, 0.8), color=colour, linewidth=0.4)
    if len(possible := _select_possible(review).overlapping(first, last)):
        _set_title(axes, "Eye state: violet where it is unknown in a possible microsleep")
        bars = list(zip(possible.start_s, possible.end_s - possible.start_s, strict=True))
        axes.broken_barh(bars, (-0.4, 0.8), color=COLOURS["possible"], linewidth=0.4)
    axes.set_yticks(range(len(STATE_COLOURS)), [state.label for state in STATE_COLOURS])
    axes.set_ylim(-0.6, len(STATE_COLOURS) - 0.4)
    axes.grid(False, axis="y")


def _draw_microsleeps(axes: Axes, review: ReviewState) -> None:
    """Mark the microsleeps, in a row for each status, and the possible ones in a row under them."""
    _set_title(axes, "Microsleeps")
    events = review.events.where(review.events.kind == EventKind.MICROSLEEP)
    statuses = [EventStatus.UNREVIEWED, EventStatus.CONFIRMED]
    if EventStatus.EDITED in events.status:
        statuses.insert(1, EventStatus.EDITED)
    rows = {status.value: events.where(events.status == status) for status in statuses}
    if review.microsleep_counts.possible is not None:
        rows = {"possible": _select_possible(review), **rows}
    for row, (name, in_row) in enumerate(rows.items()):
        bars = list(zip(in_row.start_s, in_row.end_s - in_row.start_s, strict=True))
        axes.broken_barh(bars, (row - 0.3, 0.6), color=COLOURS[name], linewidth=1, clip_on=False)
    names = list(rows)
    if score := score_warnings(review):
        _set_title(axes, "Microsleeps, and the system's warnings")
        starts_s = np.clip(score.warnings.start_s, *review.trim_range_s)
        above = np.full(len(starts_s), len(names))
        axes.plot(starts_s, above, "v", color=COLOURS["accent"], ms=4, clip_on=False)
        names.append("warnings")
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(-0.6, len(names) - 0.4)
    axes.grid(False, axis="y")


def _select_possible(review: ReviewState) -> Events:
    return review.events.where(review.events.kind == EventKind.POSSIBLE_MICROSLEEP).not_rejected


def _draw_usable(axes: Axes, review: ReviewState) -> None:
    """Stack the usable share of each moment, and over it the share of each reason for the rest."""
    _set_title(axes, "Usable time")
    times, edges_s = review.times, np.linspace(*review.trim_range_s, USABLE_BINS + 1)
    reasons = review.signals.footage.reasons(find_unseen_frames(review))
    parts = {
        (each.label, UNSEEN_COLOURS[each]): Intervals.from_mask(reasons == each.value, times)
        for each in Unseen
    }
    parts["low speed", "#ececec"] = review.left_out.with_times(times)
    width_s = np.diff(edges_s)
    top = 100 * review.findings.runs.usable.between(edges_s[:-1], edges_s[1:]) / width_s
    axes.stairs(top, edges_s, fill=True, color="#cfe5f5", linewidth=0)

    def stack(seconds: NDArray, label: str, colour: str) -> NDArray:
        if seconds.sum() < 1e-3:
            return top
        above = top + 100 * seconds / width_s
        axes.stairs(above, edges_s, baseline=top, fill=True, color=colour, linewidth=0, label=label)
        return above

    for (label, colour), frames in parts.items():
        total = CumulativeDuration(frames.start_s, frames.end_s)
        top = stack(total.between(edges_s[:-1], edges_s[1:]), label, colour)
    holes = Unseen.NOT_RECORDED
    stack(np.maximum(1 - top / 100, 0) * width_s, holes.label, UNSEEN_COLOURS[holes])
    if axes.get_legend_handles_labels()[1]:
        _add_legend(axes, columns=6)
    axes.set(ylim=(0, 100), yticks=(0, 100), yticklabels=("0%", "100%"))
    axes.grid(False)


def _draw_speed(axes: Axes, review: ReviewState) -> None:
    _set_title(axes, "Speed, in km/h")
    time_s = np.linspace(*review.trim_range_s, MAX_PLOT_POINTS)
    values = review.attachments.speed_kmh(time_s)
    _draw_trace(axes, time_s, values)
    axes.set_ylim(0, 1.1 * np.nanmax(values, initial=10))


def _add_legend(axes: Axes, columns: int) -> None:
    """Put a legend over a lane, at the other end from its title."""
    axes.legend(
        loc="lower right",
        bbox_to_anchor=(1, 1),
        ncols=columns,
        frameon=False,
        fontsize=FONT_PT - 0.5,
        borderpad=0,
        borderaxespad=0.3,
        handlelength=1,
        handletextpad=0.4,
        columnspacing=1,
    )


def _draw_perclos(axes: Axes, review: ReviewState, frames: NDArray[np.intp]) -> None:
    _set_title(
        axes, f"PERCLOS: % of usable time closed, over {review.definitions.perclos_window_s:g} s"
    )
    values = review.full_window_perclos(frames)
    _draw_trace(axes, review.times.ends[frames], values)
    axes.set_ylim(0, 1.1 * np.nanmax(values, initial=10))


def _draw_ors(axes: Axes, review: ReviewState, frames: NDArray[np.intp]) -> None:
    model = review.ors_prediction
    source = _describe_prediction(model) if model else "ORS estimate"
    _set_title(axes, f"{source}: 0 {LEVELS[0]} to 4 {LEVELS[-1]}")
    if not (model and model.error):
        label = "Model" if model else "Estimate"
        _draw_trace(axes, review.times.ends[frames], review.ors(frames), label)
    if _draw_ratings(axes, review, RatingScale.ORS):
        _add_legend(axes, columns=2)
    axes.set(ylim=(-0.2, 4.2), yticks=range(5))


def _draw_predictions(rows: Sequence[Axes], review: ReviewState, frames: NDArray[np.intp]) -> None:
    """Draw each prediction of a target other than ORS in its own lane."""
    end_s = review.times.ends[frames]
    for axes, prediction in zip(rows, review.other_predictions, strict=True):
        low, high = prediction.target.low, prediction.target.high
        _set_title(axes, _describe_prediction(prediction))
        if not prediction.error:
            _draw_trace(axes, end_s, prediction.compute_at(review, end_s))
        axes.set(ylim=(low - (high - low) / 20, high + (high - low) / 20), yticks=(low, high))


def _describe_prediction(prediction: Prediction) -> str:
    ref = prediction.ref
    target, model = (
        text if len(text) <= MAX_NAME_LENGTH else f"{text[: MAX_NAME_LENGTH - 1]}…"
        for text in (ref.target.name, ref.name if ref.short_name else "a trained model")
    )
    return f"{target} by {model}{' (no values)' if prediction.error else ''}"


def _draw_ratings(axes: Axes, review: ReviewState, scale: RatingScale) -> bool:
    """Draw the ratings on one scale as bars, and return whether there are any."""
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
