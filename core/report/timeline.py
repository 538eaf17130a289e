"""The whole drive in one chart."""

from io import BytesIO

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..events.events import Kind, Status
from ..review.ratings import Scale
from ..review.snapshot import Snapshot
from .axes import draw_ors, draw_perclos, draw_predictions, draw_ratings, lanes, name
from .document import COLOURS, Block, Chart, Heading, Text

USABLE_COLUMNS = 400


def timeline(review: Snapshot) -> list[Block]:
    png = BytesIO()
    draw_timeline(review).savefig(png, format="png")
    model, rated = review.ors_prediction, any(r.scale is Scale.ORS for r in review.ratings)
    caveat = model.caveat(review) if model and rated else ""
    return [
        Heading("Timeline"),
        Chart(png.getvalue(), "Microsleeps, usable time, PERCLOS and ORS over time"),
        Text(
            f"{caveat and f'On ORS: {caveat} '}"
            "Each microsleep has a mark, however long the drive. A line breaks off where too little"
            " time was usable: a gap does not mean that the driver was alert. PERCLOS is drawn"
            " and quoted from its first whole window on.",
            "aside",
        ),
    ]


def draw_timeline(review: Snapshot) -> Figure:
    has_kss = any(rating.scale is Scale.KSS for rating in review.ratings)
    heights = [0.45, 0.25, 0.55, 0.65] + [0.45] * (has_kss + len(review.other_predictions))
    figure, rows = lanes(review, *review.kept_s, heights, width=7)
    frames = review.kept_frames
    _draw_microsleeps(rows[0], review)
    _draw_usable(rows[1], review)
    draw_perclos(rows[2], review, frames)
    draw_ors(rows[3], review, frames)
    if has_kss:
        name(rows[4], "The driver's own rating (KSS): higher is sleepier")
        draw_ratings(rows[4], review, Scale.KSS)
        rows[4].set(ylim=(0.5, 10.5), yticks=(1, 5, 9))
    draw_predictions(rows[4 + has_kss :], review, frames)
    return figure


def _draw_microsleeps(axes: Axes, review: Snapshot) -> None:
    """A row for each verdict, so that none hides another, and marks as wide at any length."""
    name(axes, "Microsleeps")
    events = review.events.where(review.events.kind == Kind.MICROSLEEP)
    edited = [Status.EDITED] * (Status.EDITED in events.status)
    statuses = [Status.UNREVIEWED, *edited, Status.CONFIRMED]
    for row, status in enumerate(statuses):
        of_row, colour = events.where(events.status == status), COLOURS[status]
        bars = list(zip(of_row.start_s, of_row.end_s - of_row.start_s, strict=True))
        axes.broken_barh(bars, (row - 0.3, 0.6), color=colour, linewidth=1, clip_on=False)
    axes.set_yticks(range(len(statuses)), [str(status) for status in statuses])
    axes.set_ylim(-0.6, len(statuses) - 0.4)
    axes.grid(False, axis="y")


def _draw_usable(axes: Axes, review: Snapshot) -> None:
    name(axes, "Usable time: grey where the eye state is unknown")
    edges_s = np.linspace(*review.kept_s, USABLE_COLUMNS + 1)
    usable = 100 * review.usable_between(edges_s[:-1], edges_s[1:])
    axes.set_facecolor(COLOURS["unknown"])
    axes.stairs(usable, edges_s, fill=True, color="#cfe5f5", linewidth=0)
    axes.set(ylim=(0, 100), yticks=(0, 100), yticklabels=("0%", "100%"))
    axes.grid(False)
