"""Draw a study's plots with Matplotlib, as blocks of a report."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle

from ...exchange.report import Block, Chart, Paragraph, escape_mathtext, new_figure
from ...utils import Job, Progress
from ..plots import Ink, Lane, Plot, Shape, shorten_labels

FONT_PT = 8.5
LINE_IN, CHARACTER_IN = 0.165, 0.066
ABOVE_IN, BELOW_IN = 0.5, 0.42
"""The room for the title and legend, and for the axis."""
MAX_LINES_ON_A_PAGE = 56
MAX_LANES = 60
MAX_LABEL_LENGTH = 34


def draw_charts(plots: Sequence[Plot], max_lanes: int = MAX_LANES) -> Job[list[Block]]:
    """Draw plots with their notes. A long one runs over several pages, up to `max_lanes` lanes."""
    blocks: list[Block] = []
    for done, plot in enumerate(plots):
        yield Progress("Drawing the plots", done, len(plots))
        if not plot.heights:
            blocks.append(Paragraph(f"{plot.title}: {plot.note}", "aside"))
            continue
        lanes, note = [*map(plot.make_lane, range(min(len(plot.heights), max_lanes)))], plot.note
        if len(lanes) < len(plot.heights):
            note = f"The first {len(lanes)} of {len(plot.heights):,} rows. {note}"
        for rows in _split_into_pages(plot.heights[: len(lanes)]):
            blocks.append(Chart.from_figure(_draw(plot, lanes, rows), note))
    return blocks


def _split_into_pages(heights: Sequence[float]) -> Iterator[range]:
    first = 0
    for row in range(0, len(heights), 2):  # A lane of rates stays with its lane of hours.
        if sum(heights[first : row + 2]) > MAX_LINES_ON_A_PAGE:
            yield range(first, row)
            first = row
    yield range(first, len(heights))


def _draw(plot: Plot, lanes: Sequence[Lane], rows: range) -> Figure:
    lines = sum(plot.heights[row] for row in rows)
    figure = new_figure(lines * LINE_IN + ABOVE_IN + BELOW_IN)
    figure.set_layout_engine("none")
    width_in, height_in = figure.get_size_inches()
    labels = shorten_labels([lane.label for lane in lanes], MAX_LABEL_LENGTH)
    ticks_in = 0.36 * any(lane.y_ticks for lane in lanes)
    left_in = CHARACTER_IN * max(map(len, labels)) + ticks_in + 0.25
    right_in = CHARACTER_IN * max(len(lane.value) for lane in lanes) + 0.3
    box_in = left_in, BELOW_IN, width_in - left_in - right_in, lines * LINE_IN
    axes = figure.add_axes(tuple(np.divide(box_in, [width_in, height_in] * 2)))
    _set_up_axes(axes, plot, lines)
    text = {"size": FONT_PT, "va": "center", "parse_math": False, "textcoords": "offset points"}
    text |= {"xycoords": ("axes fraction", "data")}
    bottom = lines
    for row in rows:
        lane, height = lanes[row], plot.heights[row]
        bottom -= height
        middle, ink = bottom + height / 2, Ink.TEXT.paper
        axes.annotate(labels[row], (0, middle), (-6 - 72 * ticks_in, 0), ha="right", c=ink, **text)
        axes.annotate(lane.value, (1, middle), (8, 0), c=Ink.DIM.paper, **text)
        for tick, label in lane.y_ticks:
            y = _scale(lane, [tick], bottom, height).item()
            axes.axhline(y, color=Ink.GRID.paper, linewidth=0.4, zorder=0)
            axes.annotate(label, (0, y), (-4, 0), ha="right", c=Ink.DIM.paper, **text)
        if lane.y_ticks:
            axes.axhline(bottom, color=Ink.DIM.paper, linewidth=0.4)
        _draw_marks(axes, lane, bottom, height)
    title = plot.title + ", continued" * bool(rows.start)
    top = 1 - 0.05 / height_in
    figure.text(0, top, title, va="top", size=FONT_PT + 2, weight="bold", parse_math=False)
    figure.legend(
        [_make_swatch(shape, ink) for shape, ink, _ in plot.legend],
        [escape_mathtext(label) for *_, label in plot.legend],
        loc="upper left",
        bbox_to_anchor=(0, 1 - 0.27 / height_in),
        ncols=max(len(plot.legend), 1),
        fontsize=FONT_PT,
        frameon=False,
        handlelength=1.2,
        borderpad=0,
        borderaxespad=0.1,
    )
    return figure


def _set_up_axes(axes: Axes, plot: Plot, lines: float) -> None:
    axis = plot.axis
    axes.set_xticks([tick for tick, _ in axis.ticks], [label for _, label in axis.ticks])
    axes.set(xlim=(axis.low, axis.high), ylim=(0, lines), yticks=[], axisbelow=True)
    axes.spines[:].set_visible(False)
    axes.tick_params(labelsize=FONT_PT, colors=Ink.DIM.paper, length=0)
    axes.grid(axis="x", color=Ink.GRID.paper, linewidth=0.4)
    axes.set_xlabel(axis.title, fontsize=FONT_PT, color=Ink.DIM.paper, labelpad=3)


def _scale(
    lane: Lane, values: Sequence[float] | np.ndarray, bottom: float, height: float
) -> np.ndarray:
    low, high = lane.y_range
    return bottom + height * (np.asarray(values, np.float64) - low) / (high - low)


def _draw_marks(axes: Axes, lane: Lane, bottom: float, height: float) -> None:
    for mark in lane.marks:
        x, y, colour = mark.x, _scale(lane, mark.y, bottom, height), mark.ink.paper
        match mark.shape:
            case Shape.BAR | Shape.FRAME:
                fill = mark.shape is Shape.BAR
                size = x[1] - x[0], y[1] - y[0]
                style = (
                    {"fc": colour, "ec": "white", "lw": 0.3} if fill else {"ec": colour, "lw": 0.8}
                )
                axes.add_artist(Rectangle((x[0], y[0]), *size, fill=fill, **style))
            case Shape.LINE:
                axes.add_artist(Line2D(x, y, color=colour, linewidth=1))
            case Shape.DOT:
                axes.add_artist(Line2D(x, y, color=colour, marker="o", markersize=4, zorder=3))
            case Shape.LABEL:
                axes.text(x[0], y[0], mark.label, c=colour, size=FONT_PT, ha="center", va="center")


def _make_swatch(shape: Shape, ink: Ink) -> Artist:
    if shape in (Shape.BAR, Shape.FRAME):
        return Patch(color=ink.paper, fill=shape is Shape.BAR, linewidth=0.8)
    if shape is Shape.DOT:
        return Line2D([], [], color=ink.paper, marker="o", markersize=4, linestyle="")
    return Line2D([], [], color=ink.paper, linewidth=1)
