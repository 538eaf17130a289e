"""Studies that exist only as timelines, with planted rates, so that many can be drawn quickly."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from lidwatch.core.attachments import AttachmentRules
from lidwatch.core.review.storage import RecordingInfo
from lidwatch.core.study import timeline as rows
from lidwatch.core.study.drive import Drive
from lidwatch.core.study.metrics import DriveMetrics, DriveSummary
from lidwatch.core.study.overview import Overview
from lidwatch.core.study.pool import StudyPool
from lidwatch.core.study.summary_cache import CachedSummary
from lidwatch.core.study.validation import Scoring, Validation, ValidationSettings

HOUR_FACTORS = np.where(np.arange(24) // 3 == 1, 3.0, 1.0)
"""Three times the rate from 03:00 to 06:00."""
SLEEPIEST = 1
"""The driver with four times the usual rate."""


def timed(row_type, start_s, hour=12, **columns):
    table = np.zeros(len(start_s), row_type)
    table["start_s"] = table["task_s"] = start_s
    table["hour"] = -1 if hour is None else (hour + table["start_s"] // 3600) % 24
    for name, values in columns.items():
        table[name] = values
    return table


def make_drive(
    name,
    driver_id="",
    usable_s=(60,) * 60,
    closures_s=(),
    *,
    hour=12,
    length_s=1.5,
    certainty=0,
    speed_kmh=np.nan,
    warnings_s=None,
    eyes_seen=True,
    kss=(),
    every_s=300,
):
    """Return a drive with this usable time in each minute. With no `warnings_s`, it has no log."""
    closures_s, warned_s = np.array(closures_s, float), np.array(warnings_s or (), float)
    rated_s = every_s * (1 + np.arange(len(kss)))
    closures = {"unbroken_s": length_s, "certainty": certainty, "speed_kmh": speed_kmh}
    ratings = {"end_s": rated_s, "task_s": rated_s, "speed_kmh": speed_kmh}
    warnings = {"end_s": warned_s, "in_drive": True, "eyes_seen": eyes_seen}
    timeline = rows.DriveTimeline(
        timed(rows.MINUTE_ROW, 60 * np.arange(len(usable_s)), hour, usable_s=usable_s),
        timed(rows.CLOSURE_ROW, closures_s, hour, end_s=closures_s + length_s, **closures),
        timed(rows.RATING_ROW, rated_s - every_s, hour, is_kss=True, value=kss, **ratings),
        timed(rows.WARNING_ROW, warned_s, hour, **warnings),
        np.zeros(len(rows.BANDS), rows.BAND_ROW),
        [""],
        None if warnings_s is None else AttachmentRules(),
    )
    metrics = DriveMetrics(
        driver_id,
        60 * len(usable_s),
        1,
        True,
        [],
        usable=float(np.mean(usable_s)) / 60,
        microsleeps=len(closures_s),
        possible_microsleeps=0,
        start=None if hour is None else f"2025-03-03T{hour:02}:00:00",
        clock_confirmed=hour is not None,
    )
    summary = DriveSummary(metrics, np.empty(0), {"definitions": {}}, timeline)
    info = RecordingInfo(name, name.replace("/", "-").replace(".", "-"), False, [])
    return Drive(name, Path(name), Path(name), CachedSummary(summary, info, [], None, [1], False))


def pool_of(drives, **attributes):
    return StudyPool("study", drives, attributes)


class Design(NamedTuple):
    drivers: int
    drives_each: int
    rate: float
    """The usual microsleeps an hour."""
    bout: float = 1
    """The mean number of microsleeps in a bout."""
    day_variation: float = 0
    """The coefficient of variation of a driver's rate from drive to drive."""


DESIGNS = {
    "independent": Design(10, 3, 4),
    "rare": Design(20, 3, 1),
    "bouts": Design(10, 4, 5, bout=2.5),
    "good and bad days": Design(10, 4, 5, day_variation=0.5),
    "bouts and days": Design(15, 5, 5, bout=2, day_variation=0.4),
    "small": Design(5, 2, 6, bout=2, day_variation=0.3),
}


def simulate_study(rng, design):
    """Return an overview, and the expected microsleeps in each of its minutes."""
    drives, expected = [], []
    factors = rng.lognormal(0, 0.25, design.drivers)
    factors[SLEEPIEST] = 4
    for driver in np.repeat(np.arange(design.drivers), design.drives_each).tolist():
        minutes, hour = np.arange(rng.integers(30, 150)), int(rng.integers(24))
        usable_s = 60 * rng.uniform(0.6, 1) * (rng.random(len(minutes)) > 0.05)
        rate = design.rate * factors[driver] * HOUR_FACTORS[(hour + minutes // 60) % 24]
        expected.append(mean := rate * (0.8 + minutes / 200) * usable_s / 3600)
        variance = design.day_variation**2
        day = rng.gamma(1 / variance, variance) if variance else 1
        bouts = np.repeat(minutes, rng.poisson(day * mean / design.bout))
        at = np.repeat(bouts, rng.geometric(1 / design.bout, len(bouts)))
        closures_s = np.sort(60 * (at + rng.random(len(at))))
        drives.append(make_drive(f"{len(drives)}", f"D{driver}", usable_s, closures_s, hour=hour))
    return Overview(pool_of(drives)), np.concatenate(expected)


def check_rates(overview, expected):
    """For each plot of rates, mark the intervals that hold the expected rate."""
    covered = {}
    for name in "by_driver", "by_time_of_day", "by_time_on_task", "total":
        rates = getattr(overview, name)
        shown = np.isfinite(rates.per_hour.value)
        counts = np.bincount(rates.cell_of_minute, expected, len(shown))[shown]
        truth = 3600 * counts / rates.usable_s[shown]
        covered[name] = (rates.per_hour.low[shown] <= truth) & (truth <= rates.per_hour.high[shown])
    return covered


def check_scores(rng, drivers=12, closures=8, spread=np.inf):
    """Simulate a warning system, and say whether each of its intervals holds the truth.

    `spread` is the concentration of the drivers' own shares about the mean.
    """
    share, median_s, false_per_hour, drives = 0.7, 0.8, 1.5, []
    for driver in range(drivers):
        own = rng.beta(spread * share, spread * (1 - share)) if spread < np.inf else share
        closures_s = 60.0 * np.sort(rng.choice(60, rng.poisson(closures), replace=False))
        warned = closures_s[rng.random(len(closures_s)) < own]
        false = 60 * rng.integers(60, size=rng.poisson(false_per_hour)) + 30
        warnings_s = sorted([*warned + median_s * rng.lognormal(0, 0.3, len(warned)), *false])
        drives.append(
            make_drive(f"{driver}", f"D{driver}", closures_s=closures_s, warnings_s=warnings_s)
        )
    total = Validation(Scoring(pool_of(drives), ValidationSettings())).total
    truths = {"warned": share, "delay_s": median_s, "false_per_hour": false_per_hour}
    intervals = {name: getattr(total, name).at(0)[1:] for name in truths}
    return {name: [low <= truths[name] <= high] for name, (low, high) in intervals.items()}


def measure_coverage(checks):
    """Return the share of the intervals that held, for each name in some runs' checks."""
    checks = list(checks)
    return {name: np.concatenate([each[name] for each in checks]).mean() for name in checks[0]}
