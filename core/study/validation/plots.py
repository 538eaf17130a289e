"""Lay a validation's results out as plots. Every mark leads to its closures or its moment."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ...utils import format_count, format_timecode
from ..plots import (
    Axis,
    Ink,
    Lane,
    Mark,
    Plot,
    Shape,
    format_estimate,
    format_roughly,
    format_share,
    make_ticks,
    make_whisker,
)
from ..pool import EventSelection, Moment
from ..timeline import MINUTE_S
from .answers import format_seconds
from .closures import Response
from .kss import Outcome
from .results import Breakdown, KssTest, Validation

Row = tuple[Breakdown, int]
ROW, TEST_ROW = 1.35, 2.1
RESPONSE_INKS = Ink.GOOD, Ink.UNREVIEWED, Ink.CONFIRMED
INTERVAL = Shape.LINE, Ink.TEXT, "95% interval"
OUTCOME_INKS = {Outcome.TRUE_POSITIVE: Ink.GOOD, Outcome.FALSE_NEGATIVE: Ink.CONFIRMED}


def build_closure_plots(validation: Validation) -> list[Plot]:
    """Return the plots against confirmed closures. There are none without a warning log."""
    if not validation.included.any():
        return []
    total, classes = _list_rows([validation.total]), _list_rows([validation.by_class])
    groups, drivers = _list_rows(validation.by_attribute), _list_rows([validation.by_driver])
    drivers.sort(key=lambda row: np.nan_to_num(row[0].warned.value[row[1]], nan=2))
    scored = total + _keep_scored(classes + groups)
    by_driver = _keep_scored(drivers)
    return [
        _plot_responses(validation, "Confirmed closures warned of", scored),
        _plot_delays(validation, scored),
        _plot_responses(validation, "Confirmed closures warned of, by driver", by_driver),
        _plot_false_warnings(validation, total + (groups or drivers)),
    ]


def build_kss_plots(validation: Validation) -> list[Plot]:
    """Return the plots against KSS. There are none without a test."""
    return [_plot_tests(validation), _plot_sensitivities(validation)] if validation.tests else []


def _list_rows(parts: Sequence[Breakdown]) -> list[Row]:
    return [(part, group) for part in parts for group in range(len(part.labels))]


def _keep_scored(rows: list[Row]) -> list[Row]:
    return [(part, group) for part, group in rows if part.responses[group].any()]


def _label(validation: Validation, part: Breakdown, group: int) -> str:
    label = part.labels[group]
    if part is validation.by_class:
        return label if group else f"{label} (in no total)"
    return f"{part.name}: {label}" if any(part is p for p in validation.by_attribute) else label


def _find_closures(
    validation: Validation, part: Breakdown, group: int, responses: Sequence[Response]
) -> EventSelection:
    chosen = (part.group_of_closure == group) & np.isin(validation.closures["response"], responses)
    return validation.pool.select_events(validation.closures, chosen)


def _plot_responses(validation: Validation, title: str, rows: list[Row]) -> Plot:
    def make_lane(row: int) -> Lane:
        part, group = rows[row]
        name, counts, marks = _label(validation, part, group), part.responses[group], []
        total, (share, low, high) = int(counts.sum()), part.warned.at(group)
        # With too few closures for a share, the bar is thin, and only leads to them.
        thickness = (0.15, 0.85) if share >= 0 else (0.4, 0.6)
        for response in map(Response, np.flatnonzero(counts)):
            span = counts[:response].sum() / total, counts[: response + 1].sum() / total
            text = f"{name}: {counts[response]:,} of {total:,} {response.label}"
            find = partial(_find_closures, validation, part, group, [response])
            marks.append(Mark(Shape.BAR, span, thickness, RESPONSE_INKS[response], text, find))
        marks += [make_whisker(low, high, 0.5)] if share >= 0 else []
        value = format_estimate(part.warned.at(group), format_share)
        return Lane(name, marks, f"{value} · {total - counts[Response.MISSED]:,} of {total:,}")

    if not rows:
        return Plot(title, "No driver has a confirmed closure to score.")
    return Plot(
        title,
        "The figure and its interval are for the share warned of, in time or late.",
        Axis(
            0, 1, [(share / 4, format_share(share / 4)) for share in range(5)], "Share of closures"
        ),
        [ROW] * len(rows),
        make_lane,
        [*((Shape.BAR, RESPONSE_INKS[each], each.label) for each in Response), INTERVAL],
    )


def _plot_delays(validation: Validation, rows: list[Row]) -> Plot:
    ends = np.array([part.delay_s.at(group) for part, group in rows])
    low, high = np.nanmin(ends, initial=0), 1.05 * np.nanmax(ends, initial=1)

    def make_lane(row: int) -> Lane:
        part, group = rows[row]
        name, (median, least, most) = _label(validation, part, group), part.delay_s.at(group)
        value = format_estimate(part.delay_s.at(group), format_seconds)
        find = partial(_find_closures, validation, part, group, [Response.IN_TIME, Response.LATE])
        dot = Mark(Shape.DOT, [median], [0.5], Ink.LINE, f"{name}: {value}", find)
        return Lane(name, [] if np.isnan(median) else [make_whisker(least, most, 0.5), dot], value)

    return Plot(
        "Delay of the warning",
        "From the start of the closure, among those that were warned of.",
        Axis(low, high, make_ticks(high), "Seconds"),
        [ROW] * len(rows),
        make_lane,
        [(Shape.DOT, Ink.LINE, "median"), INTERVAL],
    )


def _plot_false_warnings(validation: Validation, rows: list[Row]) -> Plot:
    highs = np.array([part.false_per_hour.high[group] for part, group in rows])
    top = 1.04 * np.nanmax(highs, initial=0.1)

    def find(part: Breakdown, group: int) -> EventSelection:
        return validation.pool.select_events(
            validation.false_warnings, part.group_of_false == group
        )

    def make_lane(row: int) -> Lane:
        part, group = rows[row]
        name, (rate, low, high) = _label(validation, part, group), part.false_per_hour.at(group)
        count, usable = int(part.false_warnings[group]), format_roughly(part.usable_s[group])
        text = f"{name}: {format_count(count, 'false warning')}"
        bar = Mark(
            Shape.BAR, (0, rate), (0.15, 0.85), Ink.LEVEL_2, text, partial(find, part, group)
        )
        marks = [bar] * (rate > 0) + [make_whisker(low, high, 0.5)] * (rate >= 0)
        return Lane(name, marks, f"{format_estimate((rate, low, high))} · {count:,} in {usable}")

    return Plot(
        "False warnings per usable hour",
        "Warnings near no microsleep or possible one, while the eyes were seen.",
        Axis(0, top, make_ticks(top), "False warnings per usable hour"),
        [ROW] * len(rows),
        make_lane,
        [INTERVAL],
    )


def _plot_tests(validation: Validation) -> Plot:
    tests = validation.tests
    last_s = (max(t.ratings["end_s"][-1], t.warned_s.max(initial=0)) - t.begins_s for t in tests)
    right = 1.04 * max(max(last_s) / MINUTE_S, 1)
    return Plot(
        "Against KSS: each test",
        "The numbers are the driver's ratings. A test ends at its first true positive or false"
        " negative.",
        Axis(-0.01 * right, right, make_ticks(right, 8), "Minutes since the drive began"),
        [TEST_ROW] * len(tests),
        lambda row: _make_test_lane(validation, tests[row]),
        [
            (Shape.DOT, Ink.GOOD, "true warning"),
            (Shape.DOT, Ink.UNREVIEWED, "false alarm"),
            (Shape.DOT, Ink.DIM, "not scored"),
            (Shape.LINE, Ink.CONFIRMED, "unwarned rise"),
            (Shape.BAR, Ink.TIME, f"KSS from {validation.settings.must_warn_kss}"),
        ],
    )


def _make_test_lane(validation: Validation, test: KssTest) -> Lane:
    drive, result, settings = validation.pool.drives[test.drive], test.result, validation.settings

    def mark(
        shape: Shape, span_s: Sequence[float], y: Sequence[float], ink: Ink, text: str
    ) -> Mark:
        minutes = [max(time_s - test.begins_s, 0) / MINUTE_S for time_s in span_s]
        text = f"{drive.name}: {text} at {format_timecode(span_s[-1], 0, short=True)}"
        return Mark(shape, minutes, y, ink, text, partial(Moment, drive, span_s[0]))

    marks = []
    for start_s, end_s, kss in test.ratings[["start_s", "end_s", "value"]].tolist():
        ink = Ink.TIME if kss >= settings.must_warn_kss else Ink.GRID
        marks.append(bar := mark(Shape.BAR, (start_s, end_s), (0.38, 0.95), ink, f"KSS {kss}"))
        marks.append(Mark(Shape.LABEL, [sum(bar.x) / 2], [0.665], label=str(kss)))
    if test.start_s > test.begins_s:
        learning = test.begins_s, test.start_s
        marks.append(mark(Shape.FRAME, learning, (0.05, 0.3), Ink.DIM, "the learning phase ends"))
    rises = [(time_s, Outcome.OUTLIER) for time_s in result.outliers_s]
    if result.outcome in (Outcome.FALSE_NEGATIVE, Outcome.EXCLUDED):
        rises.append((result.end_s, result.outcome))
    for time_s, outcome in rises:
        ink = OUTCOME_INKS.get(outcome, Ink.DIM)
        marks.append(mark(Shape.LINE, (time_s, time_s), (0.03, 0.97), ink, outcome))
    for time_s in test.warned_s.tolist():
        if result.outcome is Outcome.TRUE_POSITIVE and time_s == result.end_s:
            ink, text = Ink.GOOD, "true positive"
        elif time_s in result.false_alarms_s:
            ink, text = Ink.UNREVIEWED, "false alarm"
        else:
            ink, text = Ink.DIM, "a warning outside the test"
        marks.append(mark(Shape.DOT, [time_s], [0.18], ink, text))
    marks.sort(key=lambda each: each.shape is Shape.DOT and each.ink is not Ink.DIM)
    return Lane(drive.name, marks, result.outcome + ", flagged" * bool(test.flags))


def _plot_sensitivities(validation: Validation) -> Plot:
    title, result, people = (
        "Against KSS: sensitivity",
        validation.acceptance,
        validation.participants,
    )
    if not people:
        return Plot(title, "No driver with an id has a true positive or a false negative.")
    summaries = [
        ("Mean", result.mean, result.mean_limit),
        ("Lower bound", result.lower_bound, result.bound_limit),
    ]

    def find(driver_id: str) -> Moment:
        tests = [
            t for t in validation.counted_tests if validation.get_driver_id(t.drive) == driver_id
        ]
        test = min(tests, key=lambda each: each.result.outcome is Outcome.TRUE_POSITIVE)
        return Moment(validation.pool.drives[test.drive], test.result.end_s)

    def make_lane(row: int) -> Lane:
        if row < len(summaries):
            name, value, limit = summaries[row]
            bar = Mark(Shape.BAR, (0, value), (0.15, 0.85), Ink.LEVEL_3)
            marks = [bar, Mark(Shape.LINE, (limit, limit), (0, 1))]
            return Lane(name, marks, f"{value:.1%}, limit {100 * limit:g}%")
        name, hits, misses = person = people[row - len(summaries)]
        value = f"{person.sensitivity:.0%} · {hits:,} of {format_count(hits + misses, 'test')}"
        area = Mark(Shape.AREA, (0, 1), (0, 1), text=f"{name}: {value}", find=partial(find, name))
        bar = Mark(Shape.BAR, (0, person.sensitivity), (0.15, 0.85), Ink.GOOD)
        return Lane(name, [area] + [bar] * bool(hits), value)

    return Plot(
        title,
        "Each participant's true positives, out of true positives and false negatives.",
        Axis(0, 1, [(share / 5, format_share(share / 5)) for share in range(6)], "Sensitivity"),
        [ROW] * (len(summaries) + len(people)),
        make_lane,
        [(Shape.LINE, Ink.TEXT, "limit")],
    )
