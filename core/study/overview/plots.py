"""Lay an overview's figures out as plots. Every mark that stands for something leads to it."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from ...signals import IndexArray, Mask
from ...utils import format_count, format_timecode
from ..closure_classes import ClosureClasses
from ..plots import (
    TOO_LITTLE,
    Axis,
    Finder,
    Ink,
    Lane,
    Mark,
    Plot,
    Shape,
    format_estimate,
    format_roughly,
    make_ticks,
    make_whisker,
)
from ..pool import EventSelection, Moment
from ..timeline import BANDS, HOUR_S, MINUTE_S, ORS_BANDS, PERCLOS_BANDS, Band, Certainty
from .figures import LENGTH_EDGES_S, Overview, Rates

INKS = Ink.CONFIRMED, Ink.UNREVIEWED, Ink.POSSIBLE
"""For each `Certainty`."""
CERTAINTY_LEGEND = (
    (Shape.BAR, Ink.CONFIRMED, "confirmed"),
    (Shape.BAR, Ink.UNREVIEWED, "unreviewed"),
    (Shape.FRAME, Ink.POSSIBLE, "possible, not counted"),
)
RATE_LEGEND = *CERTAINTY_LEGEND, (Shape.LINE, Ink.TEXT, "95% interval")
MAX_LINES = 12
"""A lane of more drives than this shows their mean instead."""
ROW, TALL_ROW, COLUMNS, SPLIT_COLUMNS, EXPOSURE = 1.35, 3.0, 7.5, 4.5, 2.8
"""Heights of lanes, in lines of text."""


def build_overview_plots(overview: Overview) -> list[Plot]:
    """Return the plots in the order of the page. There are none without an analysed drive."""
    if not overview.included.any():
        return []
    return [
        _plot_rates(overview),
        _plot_time_of_day(overview),
        _plot_time_on_task(overview),
        _plot_lengths(overview),
        _plot_bands(overview, "Time above the PERCLOS bands", PERCLOS_BANDS),
        _plot_bands(overview, "Time at or above each ORS level", ORS_BANDS),
        _plot_course(overview, kss=False),
        _plot_course(overview, kss=True),
    ]


def label_hours(rates: Rates, first: int, last: int) -> str:
    return f"{rates.edges[first]:02.0f}:00 to {rates.edges[last + 1]:02.0f}:00"


def label_minutes(rates: Rates, first: int, last: int) -> str:
    return f"{rates.edges[first]:g} to {rates.edges[last + 1]:g} min"


# Rates


def _plot_rates(overview: Overview) -> Plot:
    """Plot the rate of each driver or group, the highest first."""
    rates = overview.by_row
    top = _find_top(rates)

    def make_lane(row: int) -> Lane:
        cell = int(rates.ranking[row])
        name, marks = rates.grouping.title(cell), []
        whole = _mark_cell(overview, rates, cell, name, (0, top), (0, 1))
        for certainty, span, text, find in _list_parts(overview, rates, cell, name):
            thickness = (0.06, 0.24) if certainty is Certainty.POSSIBLE else (0.32, 0.92)
            marks.append(Mark(_shape(certainty), span, thickness, INKS[certainty], text, find))
        value, low, high = estimate = rates.per_hour.at(cell)
        marks += [make_whisker(low, min(high, top), 0.62)] if value >= 0 else []
        basis = f"{rates.microsleeps[cell]:,} in {format_roughly(rates.usable_s[cell])}"
        return Lane(name, [whole, *marks], f"{format_estimate(estimate)} · {basis}")

    return Plot(
        f"Who: microsleeps per usable hour, by {rates.grouping.name}",
        "Where two intervals overlap widely, the order may be chance.",
        Axis(0, top, make_ticks(top), "Microsleeps per usable hour"),
        [ROW] * rates.grouping.size,
        make_lane,
        RATE_LEGEND,
    )


def _plot_time_of_day(overview: Overview) -> Plot:
    """Plot the rate through the day, over the hours that were driven then."""
    rates, title = overview.by_time_of_day, "When: by time of day"
    if not rates.usable_s.any():
        return Plot(title, "No drive has a clock time. Open one and confirm its clock time.")
    axis = Axis(0, 24, [(hour, f"{hour:02}:00") for hour in range(0, 25, 3)], "Time of day")
    if unconfirmed := rates.unconfirmed_s.sum() / rates.usable_s.sum():
        title += " (clocks unconfirmed)" if unconfirmed > 1 - 1e-9 else " (some clocks unconfirmed)"
    labels = [label_hours(rates, bin_, bin_) for bin_ in range(rates.bins)]
    return _plot_columns(overview, rates, title, axis, labels, marks_clocks=bool(unconfirmed))


def _plot_time_on_task(overview: Overview) -> Plot:
    rates = overview.by_time_on_task
    ticks = [(edge, f"{edge:g}") for edge in rates.edges.tolist()]
    axis = Axis(0, rates.edges[-1], ticks, "Minutes since the drive began")
    labels = [label_minutes(rates, bin_, bin_) for bin_ in range(rates.bins)]
    return _plot_columns(overview, rates, "When: by time on task", axis, labels)


def _plot_columns(
    overview: Overview,
    rates: Rates,
    title: str,
    axis: Axis,
    labels: Sequence[str],
    marks_clocks: bool = False,
) -> Plot:
    """Give each split a lane of rates, and under it a lane of the usable time behind them."""
    top, most_h = _find_top(rates), max(rates.usable_s.max() / HOUR_S, 1e-3)

    def make_lane(row: int) -> Lane:
        group, of_time = divmod(row, 2)
        name, marks = rates.grouping.title(group) if overview.is_grouped else "", []
        for bin_, label in enumerate(labels):
            cell, subject = group * rates.bins + bin_, f"{name}, {label}" if name else label
            if not rates.usable_s[cell]:
                continue
            left, width = rates.edges[bin_], rates.edges[1]
            main, side, whole = (
                (left + start * width, left + end * width)
                for start, end in ((0.1, 0.68), (0.74, 0.9), (0.1, 0.9))
            )
            if of_time:
                marks += _mark_exposure(overview, rates, cell, subject, whole, marks_clocks)
                continue
            marks.append(_mark_cell(overview, rates, cell, subject, whole, (0, top)))
            for certainty, span, text, find in _list_parts(overview, rates, cell, subject):
                across = side if certainty is Certainty.POSSIBLE else main
                marks.append(Mark(_shape(certainty), across, span, INKS[certainty], text, find))
            value, low, high = rates.per_hour.at(cell)
            if value >= 0:
                marks.append(make_whisker(low, min(high, top), sum(main) / 2, upright=True))
            else:
                marks.append(Mark(Shape.LABEL, [sum(whole) / 2], [top / 10], Ink.DIM, label="?"))
        if of_time:  # The room above keeps its tick clear of the 0 of the rates.
            return Lane("hours", marks, "", (0, 1.55 * most_h), make_ticks(most_h, 1.99)[-1:])
        return Lane(name or "per hour", marks, "", (0, top), make_ticks(0.95 * top, 4))

    clocks = [(Shape.FRAME, Ink.TIME, "clock unconfirmed")] if marks_clocks else []
    return Plot(
        title,
        f"Microsleeps per usable hour, above the usable hours driven then. ? is {TOO_LITTLE}.",
        axis,
        [SPLIT_COLUMNS if overview.is_grouped else COLUMNS, EXPOSURE] * rates.grouping.size,
        make_lane,
        [*RATE_LEGEND, *clocks],
    )


def _find_top(rates: Rates) -> float:
    """Return the end of the axis. An interval from very little time may run beyond it."""
    highest = max(
        np.nanmax(each, initial=0) for each in (rates.per_hour.value, rates.parts_per_hour)
    )
    widest = np.nanmax(rates.per_hour.high, initial=1)
    return 1.04 * float(max(min(widest, 2.5 * highest), highest) or widest)


def _shape(certainty: Certainty) -> Shape:
    return Shape.FRAME if certainty is Certainty.POSSIBLE else Shape.BAR


def _count_closures(count: int, certainty: Certainty) -> str:
    return format_count(int(count), f"{certainty.label} microsleep")


def _list_parts(
    overview: Overview, rates: Rates, cell: int, subject: str
) -> Iterator[tuple[Certainty, tuple[float, float], str, Finder]]:
    """Yield the bars of a cell. The unreviewed stand on the confirmed, and the possible apart."""
    parts = rates.parts_per_hour[cell]
    for certainty in Certainty:
        if parts[certainty] > 0:
            start = parts[Certainty.CONFIRMED] if certainty is Certainty.UNREVIEWED else 0
            text = f"{subject}: {_count_closures(rates.counts[cell, certainty], certainty)}"
            find = partial(_find_in_cell, overview, rates.cell_of_closure, cell, certainty)
            yield certainty, (start, start + parts[certainty]), text, find


def _mark_cell(
    overview: Overview, rates: Rates, cell: int, subject: str, x: tuple, y: tuple
) -> Mark:
    confirmed, unreviewed, possible = rates.counts[cell].tolist()
    text = (
        f"{subject}: {confirmed:,} confirmed and {unreviewed:,} unreviewed in"
        f" {format_roughly(rates.usable_s[cell])} usable, and {possible:,} possible."
        f" Per hour: {format_estimate(rates.per_hour.at(cell))}"
    )
    return Mark(Shape.AREA, x, y, text=text, find=partial(_find_cell, overview, rates, cell))


def _mark_exposure(
    overview: Overview, rates: Rates, cell: int, subject: str, x: tuple, marks_clocks: bool
) -> list[Mark]:
    usable_s, doubtful_s = rates.usable_s[cell], rates.unconfirmed_s[cell] * marks_clocks
    text, find = f"{subject}: {format_roughly(usable_s)} usable", partial(_find_cell, overview)
    if doubtful_s:
        text += f", {format_roughly(doubtful_s)} of it by an unconfirmed clock"
    sure_h, hours = (usable_s - doubtful_s) / HOUR_S, usable_s / HOUR_S
    spans = (Shape.BAR, (0, sure_h)), (Shape.FRAME, (sure_h, hours))
    return [
        Mark(shape, x, span, Ink.TIME, text, partial(find, rates, cell))
        for shape, span in spans
        if span[1] - span[0] > 1e-9
    ]


def _find_in_cell(
    overview: Overview, cells: IndexArray, cell: int, certainty: Certainty
) -> EventSelection:
    chosen = (cells == cell) & (overview.closures["certainty"] == certainty)
    return overview.pool.select_events(overview.closures, chosen)


def _find_cell(overview: Overview, rates: Rates, cell: int) -> EventSelection | Moment:
    """Return a cell's closures or, if it has none, where its time begins."""
    minute = int(np.argmax(rates.cell_of_minute == cell))
    drive, time_s = (overview.minutes[name].item(minute) for name in ("drive", "start_s"))
    return _select_or_go_to(overview, rates.cell_of_closure == cell, drive, time_s)


def _select_or_go_to(
    overview: Overview, chosen: Mask, drive: int, time_s: float
) -> EventSelection | Moment:
    if chosen.any():
        return overview.pool.select_events(overview.closures, chosen)
    return Moment(overview.pool.drives[drive], time_s)


# Lengths


def _plot_lengths(overview: Overview) -> Plot:
    title, classes = "How long: closures, in Euro NCAP's classes", ClosureClasses()
    counts, bins = overview.length_counts, len(LENGTH_EDGES_S) - 1
    if not counts.any():
        return Plot(title, "There is no microsleep, or possible one, in these drives.")
    highest = max(counts[:, : Certainty.POSSIBLE].sum(axis=1).max(), counts.max())
    top, right = 1.25 * highest, classes.unresponsive_s + 1.5
    lefts = LENGTH_EDGES_S[:-1].tolist()
    names = zip(
        ("microsleep", "sleep", "unresponsive"), classes, (*classes[1:], right), strict=True
    )
    headings = [
        mark
        for name, start_s, end_s in names
        for mark in (
            Mark(Shape.LINE, (start_s, start_s), (0, top), Ink.DIM),
            Mark(Shape.LABEL, [(start_s + end_s) / 2], [0.92 * top], Ink.DIM, label=name),
        )
    ]

    def make_lane(group: int) -> Lane:
        marks = list(headings)
        for bin_, left in enumerate(lefts):
            cell = group * bins + bin_
            subject = f"{left:g} to {left + 0.5:g} s" if bin_ < bins - 1 else f"{left:g} s or more"
            for certainty in map(Certainty, np.flatnonzero(counts[cell])):
                count, apart = counts[cell, certainty], certainty is Certainty.POSSIBLE
                start = counts[cell, Certainty.CONFIRMED] * (certainty is Certainty.UNREVIEWED)
                across = (left + 0.37, left + 0.45) if apart else (left + 0.05, left + 0.34)
                text = f"{subject}: {_count_closures(count, certainty)}"
                find = partial(_find_in_cell, overview, overview.length_cells, cell, certainty)
                span = start, start + count
                marks.append(Mark(_shape(certainty), across, span, INKS[certainty], text, find))
        name = overview.splits.title(group) if overview.is_grouped else "closures"
        return Lane(name, marks, "", (0, top), make_ticks(highest, min(highest, 4)))

    ticks = [(second, f"{second}{'+' * (second == lefts[-1])}") for second in range(7)]
    return Plot(
        title,
        "Only closures that count as microsleeps are shown. A possible one has its whole length.",
        Axis(0, right, ticks, "Seconds closed without a break"),
        [SPLIT_COLUMNS if overview.is_grouped else COLUMNS + EXPOSURE] * overview.splits.size,
        make_lane,
        CERTAINTY_LEGEND,
    )


# PERCLOS, ORS and ratings


def _plot_bands(overview: Overview, title: str, bands: Sequence[Band]) -> Plot:
    """Plot nested bars for each driver or group, in the order of their rates."""
    columns = [BANDS.index(band) for band in bands]
    above_s, shares = (each[:, columns] for each in overview.sum_bands(overview.rows))
    top = 104 * np.nanmax(shares, initial=0.01)
    of_ors = not bands[0].window_s
    inks = [Ink.LEVEL_1, Ink.LEVEL_2, Ink.LEVEL_3, Ink.LEVEL_4]
    inks = inks if of_ors else [Ink.LEVEL_2, Ink.LEVEL_4, Ink.GOOD]

    def make_lane(row: int) -> Lane:
        group = int(overview.by_row.ranking[row])
        name, marks = overview.rows.title(group), []
        for column, band in enumerate(bands):
            if (share := shares[group, column]) > 0:
                own_window = band.window_s != bands[0].window_s
                text = (
                    f"{name}: {'ORS at least' if of_ors else 'PERCLOS'} {band.label}, for"
                    f" {format_roughly(above_s[group, column])} ({share:.1%})"
                )
                thickness = (0.06, 0.26) if own_window else (0.15 if of_ors else 0.32, 0.9)
                find = partial(_find_in_band, overview, group, columns[column])
                marks.append(Mark(Shape.BAR, (0, 100 * share), thickness, inks[column], text, find))
        values = ("\N{EN DASH}" if np.isnan(each) else f"{each:.1%}" for each in shares[group])
        return Lane(
            name, marks, TOO_LITTLE if np.isnan(shares[group]).all() else " · ".join(values)
        )

    source = "the estimate or the drive's model" if of_ors else "whole windows"
    return Plot(
        title,
        f"From {source}, whether or not the closures have been reviewed.",
        Axis(0, top, make_ticks(top, 4, "%"), "Share of the time that has a value"),
        [ROW] * overview.rows.size,
        make_lane,
        [(Shape.BAR, ink, band.label) for ink, band in zip(inks, bands, strict=True)],
    )


def _find_in_band(overview: Overview, group: int, band: int) -> EventSelection | Moment:
    drives, closures = overview.find_drives(overview.rows, group), overview.closures
    chosen = np.isin(closures["drive"], drives) & (closures["bands"] >> band & 1).astype(bool)
    worst = int(drives[overview.pool.bands["above_s"][drives, band].argmax()])
    return _select_or_go_to(overview, chosen, worst, overview.pool.bands["first_s"][worst, band])


def _plot_course(overview: Overview, *, kss: bool) -> Plot:
    """Plot KSS, or ORS with the observers' ratings, against time on task."""
    title = "The drivers' own ratings (KSS) over time" if kss else "ORS and its ratings over time"
    ratings, minutes = overview.ratings, overview.minutes
    on_scale = ratings["is_kss"] == kss
    if kss and not on_scale.any():
        return Plot(title, "No drive has KSS ratings. Study > Import a ratings log adds them.")
    edges = overview.by_time_on_task.edges
    y_range, y_ticks = ((0.5, 10.5), (3, 8)) if kss else ((-0.8, 5), (0, 4))

    def make_lane(row: int) -> Lane:
        group = int(overview.by_row.ranking[row])
        drives = overview.find_drives(overview.rows, group)
        rated = np.flatnonzero(on_scale & (overview.rows.of_drive[ratings["drive"]] == group))
        if kss:
            rows, x, y = ratings["drive"][rated], ratings["task_s"][rated], ratings["value"][rated]
        else:
            own = np.flatnonzero(overview.rows.of_drive[minutes["drive"]] == group)
            rows, x, y = (
                minutes["drive"][own],
                minutes["task_s"][own] + MINUTE_S,
                minutes["ors"][own],
            )
        name, value = overview.rows.title(group), format_count(len(drives), "drive")
        if len(drives) > MAX_LINES:
            find = partial(_find_cell, overview, overview.by_row, group)
            marks = [_mark_mean(x, y, 5 if kss else 1, Ink.LINE, f"{name}: the mean", find)]
            if not kss and len(rated):
                x, y = ratings["task_s"][rated], ratings["value"][rated]
                marks.append(_mark_mean(x, y, 5, Ink.TEXT, f"{name}: the mean rating", find))
            value = f"mean of {value}"
        else:
            marks = [
                _mark_drive(overview, drive, x[rows == drive], y[rows == drive])
                for drive in np.unique(rows).tolist()
            ]
            marks += [_mark_rating(overview, rating) for rating in rated.tolist()]
        return Lane(name, marks, value, y_range, [(tick, str(tick)) for tick in y_ticks])

    return Plot(
        title,
        "A line for each drive. " + ("Higher is sleepier." if kss else "A gap is unseen time."),
        Axis(0, 1.02 * edges[-1], [(e, f"{e:g}") for e in edges], "Minutes since the drive began"),
        [TALL_ROW] * overview.rows.size,
        make_lane,
        [(Shape.DOT, Ink.TEXT, "KSS")]
        if kss
        else [(Shape.LINE, Ink.LINE, "estimate or model"), (Shape.DOT, Ink.TEXT, "observer")],
    )


def _mark_mean(
    task_s: np.ndarray, values: np.ndarray, step_min: int, ink: Ink, text: str, find: Finder
) -> Mark:
    known = np.isfinite(values)
    steps = np.maximum(np.round(task_s[known] / (step_min * MINUTE_S)), 0).astype(np.intp)
    present, step = np.unique(steps, return_inverse=True)
    means = np.bincount(step, values[known]) / np.bincount(step)
    return Mark(Shape.LINE, step_min * present.astype(np.float64), means, ink, text, find)


def _mark_drive(overview: Overview, drive: int, task_s: np.ndarray, values: np.ndarray) -> Mark:
    def find() -> EventSelection | Moment:
        return _select_or_go_to(overview, overview.closures["drive"] == drive, drive, 0)

    name = overview.pool.drives[drive].name
    return Mark(Shape.LINE, task_s / MINUTE_S, values.astype(np.float64), Ink.LINE, name, find)


def _mark_rating(overview: Overview, row: int) -> Mark:
    drive, start_s, end_s, task_s, is_kss, value = (
        overview.ratings[name].item(row)
        for name in ("drive", "start_s", "end_s", "task_s", "is_kss", "value")
    )

    def find() -> EventSelection | Moment:
        closures = overview.closures
        during = (closures["start_s"] >= start_s) & (closures["start_s"] < end_s)
        return _select_or_go_to(overview, during & (closures["drive"] == drive), drive, start_s)

    when = format_timecode(end_s, 0, short=True)
    text = f"{overview.pool.drives[drive].name}: {'KSS' if is_kss else 'ORS'} {value} at {when}"
    return Mark(Shape.DOT, [task_s / MINUTE_S], [value], Ink.TEXT, text, find)
