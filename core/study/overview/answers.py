"""Put an overview's findings into a few sentences, and say what to do next."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...signals import IndexArray, Mask
from ...utils import format_count
from ..closure_classes import SLEEP_CLASS, ClosureClasses
from ..plots import format_estimate, format_rate, format_roughly
from ..timeline import HOUR_S, Certainty
from ..uncertainty import FloatArray
from .figures import Overview, Rates
from .plots import label_hours, label_minutes

MAX_NAMED = 3
MOSTLY = 0.6
"""If one driver has this share of a peak's microsleeps, it may be the driver and not the time."""


class Answer(NamedTuple):
    question: str
    text: str


def list_answers(overview: Overview) -> list[Answer]:
    """Answer how many, who, when and how long. A difference is named only if it is clear."""
    if not overview.included.any():
        return [Answer("How many", "No listed drive is fully analysed yet.")]
    answers = [Answer("How many", _describe_total(overview))]
    if overview.total.microsleeps[0]:
        answers += [
            Answer("Who", _describe_people(overview)),
            Answer("When", _describe_times(overview)),
            Answer("How long", _describe_lengths(overview)),
        ]
    return [answer for answer in answers if answer.text]


def list_actions(overview: Overview) -> list[str]:
    """Return what the findings call for, the most urgent first."""
    if not overview.included.any():
        return []
    actions, drivers, closures = [], overview.drivers, overview.closures
    _, unreviewed, possible = overview.total.counts[0].tolist()
    asleep = _is_sleep(overview) & (closures["certainty"] == Certainty.CONFIRMED)
    at_risk = _find_raised(overview.by_driver).tolist()
    slept, times = np.unique(drivers.of_drive[closures["drive"][asleep]], return_counts=True)
    slept = [each for each in slept[np.argsort(-times, kind="stable")] if drivers.labels[each]]
    if at_risk:
        names = _join([drivers.title(each) for each in at_risk], 2 * MAX_NAMED)
        actions.append(f"Follow up with {names}: clearly above the study's rate.")
    if others := [drivers.title(each) for each in slept if each not in at_risk]:
        actions.append(
            f"Follow up with {_join(others, 2 * MAX_NAMED)}{' too' * bool(at_risk)}: confirmed"
            f" closures of {ClosureClasses().sleep_s:g} s or more count as sleep."
        )
    hours, minutes = _count_times(overview)
    if periods := _label_periods(hours, _find_raised(hours), label_hours):
        doubt = " once the clock times are confirmed" if hours.unconfirmed_s.any() else ""
        actions.append(f"Look at the rosters from {_join(periods)}{doubt}.")
    if len(raised := _find_raised(minutes)) and (start := minutes.edges[raised.min()]):
        actions.append(f"Look at breaks: the rate is raised from {start:g} min into a drive.")
    if unreviewed or possible:
        counts = (unreviewed, "unreviewed microsleep"), (possible, "possible microsleep")
        waiting = _join([format_count(count, noun) for count, noun in counts if count])
        actions.append(f"Have the {waiting} reviewed before any decision about a person.")
    return actions


def _describe_total(overview: Overview) -> str:
    total = overview.total
    confirmed, unreviewed, possible = total.counts[0].tolist()
    count, usable = confirmed + unreviewed, f"{format_roughly(total.usable_s[0])} of usable time"
    if not (count or overview.has_any(overview.everyone, "microsleeps")[0]):
        text = f"Too little was seen to say: {usable}."
    else:
        text = f"{format_count(count, 'microsleep') if count else 'No microsleep'} in {usable}"
        value, low, high = total.per_hour.at(0)
        if np.isnan(value):
            text += ", which is too little for a rate."
        elif count:
            interval = f"95% interval {format_rate(low)} to {format_rate(high)}"
            text += f": {format_rate(value)} an hour ({interval})."
        else:
            text += f": with 95% confidence, under {format_rate(high)} an hour."
    if count:
        text += f" Confirmed: {confirmed:,}. Unreviewed: {unreviewed:,}."
    return text + (f" Possible, and not counted: {possible:,}." if possible else "")


def _find_raised(rates: Rates) -> IndexArray:
    """Return the cells whose whole interval is above the rate of all cells, the highest first."""
    return _rank_named(rates, rates.per_hour.low > rates.overall_per_hour)


def _find_lowered(rates: Rates) -> IndexArray:
    """Return those below it, the lowest first.

    A cell with most of the usable time sets the overall rate, so it cannot be above it. That it
    differs from the others shows only here.
    """
    return _rank_named(rates, rates.per_hour.high < rates.overall_per_hour)[::-1]


def _rank_named(rates: Rates, chosen: Mask) -> IndexArray:
    named = np.repeat([bool(label) for label in rates.grouping.labels], rates.bins)
    return rates.ranking[(chosen & named)[rates.ranking]]


def _describe_people(overview: Overview) -> str:
    if not any(overview.drivers.labels):
        return "No drive has a driver id, so drivers cannot be compared."
    texts = [_compare(overview.by_driver, "driver")]
    if overview.is_grouped:
        texts.append(f"By {overview.rows.name}: {_compare(overview.by_row, 'group')}")
    return " ".join(texts)


def _compare(rates: Rates, noun: str) -> str:
    def describe(cell: int) -> str:
        name = rates.grouping.title(cell) if noun == "driver" else f"“{rates.grouping.title(cell)}”"
        return f"{name} with {format_estimate(rates.per_hour.at(cell))}"

    rated = np.isfinite(rates.per_hour.value) & np.array([*map(bool, rates.grouping.labels)])
    if np.count_nonzero(rated) < 2:
        return f"Fewer than two {noun}s have enough usable time to be compared."
    if len(raised := _find_raised(rates)):
        return f"Clearly above the study's rate: {_join([*map(describe, raised)])} an hour."
    highest = f"The highest is {describe(rates.ranking[0])} an hour."
    if len(lowered := _find_lowered(rates)):
        return f"{highest} Clearly below the study's rate: {_join([*map(describe, lowered)])}."
    return f"No {noun} stands out beyond chance. {highest}"


def _count_times(overview: Overview) -> tuple[Rates, Rates]:
    if not overview.is_grouped:
        return overview.by_time_of_day, overview.by_time_on_task
    everyone = overview.everyone
    return overview.count_by_time_of_day(everyone), overview.count_by_time_on_task(everyone)


def _describe_times(overview: Overview) -> str:
    hours, minutes = _count_times(overview)
    by_clock = _describe_peak(overview, hours, label_hours, "time of day", "")
    if not hours.usable_s.any():
        by_clock = "No drive has a clock time."
    elif by_clock and hours.unconfirmed_s.any():
        by_clock += " This rests on unconfirmed clock times."
    on_task = _describe_peak(overview, minutes, label_minutes, "time on task", " into a drive")
    return f"{by_clock} {on_task}".strip()


def _describe_peak(
    overview: Overview,
    rates: Rates,
    label: Callable[[Rates, int, int], str],
    noun: str,
    ending: str,
) -> str:
    if np.count_nonzero(np.isfinite(rates.per_hour.value)) < 2:
        return ""
    if not len(raised := _find_raised(rates)):
        if lowered := _label_periods(rates, _find_lowered(rates), label):
            return f"Clearly lower from {_join(lowered)}{ending} than at other times."
        return f"No {noun} stands out beyond chance."
    text = (
        f"Raised from {_join(_label_periods(rates, raised, label))}{ending}, at up to"
        f" {format_estimate(rates.per_hour.at(raised[0]))} an hour"
    )
    closures = overview.closures
    inside = np.isin(rates.cell_of_closure, raised) & (closures["certainty"] != Certainty.POSSIBLE)
    by_driver = np.bincount(overview.drivers.of_drive[closures["drive"][inside]])
    if overview.drivers.size > 1 and by_driver.max() >= MOSTLY * by_driver.sum():
        text += f", though mostly from {overview.drivers.title(int(by_driver.argmax()))}"
    elif (rates.per_hour.low <= _expect_from_drivers(overview, rates))[raised].all():
        text += ", though who drove then may explain it"
    return f"{text}."


def _expect_from_drivers(overview: Overview, rates: Rates) -> FloatArray:
    """Return each cell's rate per hour, if every driver had their own mean rate at all times."""
    drivers, minutes, placed = overview.by_driver, overview.minutes, rates.cell_of_minute >= 0
    per_s = drivers.microsleeps / np.maximum(drivers.usable_s, 1)
    expected = (per_s[drivers.cell_of_minute] * minutes["usable_s"])[placed]
    counts = np.bincount(rates.cell_of_minute[placed], expected, len(rates.usable_s))
    return HOUR_S * counts / np.maximum(rates.usable_s, 1)


def _label_periods(
    rates: Rates, bins: IndexArray, label: Callable[[Rates, int, int], str]
) -> list[str]:
    """Label some bins in order of time, joining neighbours, also across midnight."""
    bins = np.sort(bins)
    runs = np.split(bins, np.flatnonzero(np.diff(bins) > 1) + 1)
    if label is label_hours and len(runs) > 1 and bins[0] == 0 and bins[-1] == rates.bins - 1:
        runs = [np.append(runs[-1], runs[0]), *runs[1:-1]]
    return [label(rates, run[0], run[-1]) for run in runs if len(run)]


def _is_sleep(overview: Overview) -> np.ndarray:
    closures = overview.closures
    long = ClosureClasses().classify(closures["unbroken_s"]) >= SLEEP_CLASS
    return long & (closures["certainty"] != Certainty.POSSIBLE)


def _describe_lengths(overview: Overview) -> str:
    closures, sleep_s = overview.closures, ClosureClasses().sleep_s
    counted = closures["certainty"] != Certainty.POSSIBLE
    row = int(np.where(counted, closures["unbroken_s"], -1).argmax())
    driver_id, drive, time = overview.pool.locate(closures["drive"][row], closures["start_s"][row])
    facts = driver_id, f"{time} into {drive}", Certainty(closures["certainty"][row]).label
    length = f"{'at least ' * bool(closures['cut_off'][row])}{closures['unbroken_s'][row]:.1f} s"
    count = int(np.count_nonzero(_is_sleep(overview)))
    return (
        f"{count or 'None'} lasted {sleep_s:g} s or more, which Euro NCAP classes as sleep."
        f" The longest was {length} ({', '.join(filter(None, facts))})."
    )


def _join(names: list[str], most: int = MAX_NAMED) -> str:
    if len(names) > most:
        names = [*names[:most], f"{len(names) - most:,} more"]
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
