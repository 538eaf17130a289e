"""Give an overview's figures as columns, for the exports and the Python API.

The names and the order of the columns are part of the export formats: add new ones at the end.
"""

from collections.abc import Callable

import numpy as np

from ...exchange.exporting import ExportColumn, ExportColumns, make_text_column
from ..closure_classes import ClosureClasses
from ..drive_list import get_metric
from ..groups import Grouping
from ..pool import Columns
from ..timeline import BANDS, NO_HOUR, Certainty
from ..uncertainty import Estimate
from .figures import Overview, Rates


def tabulate_estimate(name: str, estimate: Estimate, decimals: int = 3) -> ExportColumns:
    """Return a value's column, and those of its interval's ends."""
    names = name, f"{name}_low", f"{name}_high"
    return {n: ExportColumn(each, decimals) for n, each in zip(names, estimate, strict=True)}


def _tabulate_rates(rates: Rates) -> ExportColumns:
    confirmed, unreviewed, possible = rates.counts.T.astype(np.float64)
    return {
        "usable_s": ExportColumn(rates.usable_s, 3),
        "microsleeps": ExportColumn(confirmed + unreviewed),
        **tabulate_estimate("microsleeps_per_hour", rates.per_hour),
        "microsleeps_confirmed": ExportColumn(confirmed),
        "microsleeps_unreviewed": ExportColumn(unreviewed),
        "possible_microsleeps": ExportColumn(possible),
    }


def _tabulate_people(overview: Overview, rates: Rates, heading: str) -> ExportColumns:
    grouping, closures = rates.grouping, overview.closures
    columns = {heading: make_text_column(grouping.labels), **_tabulate_rates(rates)}
    for field, names in (
        ("microsleeps", ("microsleeps", "microsleeps_confirmed", "microsleeps_unreviewed")),
        ("possible_microsleeps", ("possible_microsleeps",)),
    ):
        unknown = ~overview.has_any(grouping, field)
        for name in names:
            columns[name].values[unknown] = np.nan
    counted = closures["certainty"] != Certainty.POSSIBLE
    longest_s = np.full(grouping.size, np.nan)
    np.fmax.at(longest_s, rates.cell_of_closure[counted], closures["unbroken_s"][counted])
    drives = np.bincount(grouping.of_drive[overview.included], minlength=grouping.size)
    columns |= {"drives": ExportColumn(drives), "longest_closure_s": ExportColumn(longest_s, 3)}
    above_s, shares = overview.sum_bands(grouping)
    for column, band in enumerate(BANDS):
        columns[f"{band.column}_s"] = ExportColumn(above_s[:, column])
        columns[f"{band.column}_share"] = ExportColumn(shares[:, column], 4)
    return columns | {"synthetic": ExportColumn(_has_synthetic(overview, grouping))}


def _has_synthetic(overview: Overview, grouping: Grouping) -> np.ndarray:
    synthetic = overview.included & np.array([d.synthetic for d in overview.pool.drives], bool)
    return np.bincount(grouping.of_drive[synthetic], minlength=grouping.size) > 0


def _tabulate_drivers(overview: Overview) -> ExportColumns:
    columns = _tabulate_people(overview, overview.by_driver, "driver_id")
    for name, values in overview.pool.attributes.items():
        of_drivers = []
        for driver in range(overview.drivers.size):
            drives: list[int] = overview.find_drives(overview.drivers, driver).tolist()
            own = Grouping.from_texts(name, [values[drive] for drive in drives])
            of_drivers.append(own.labels[0] if own.size == 1 else "")
        add_attribute_column(columns, name, make_text_column(of_drivers))
    return columns


def add_attribute_column(columns: ExportColumns, name: str, column: ExportColumn) -> None:
    """Add an attribute's column, with a prefix if its name is taken."""
    while name in columns:
        name = f"attribute_{name}"
    columns[name] = column


def _tabulate_bins(rates: Rates, unit: str) -> ExportColumns:
    groups = rates.grouping.size
    columns = {
        "group": make_text_column(np.repeat(rates.grouping.labels, rates.bins)),
        f"start_{unit}": ExportColumn(np.tile(rates.edges[:-1], groups)),
        f"end_{unit}": ExportColumn(np.tile(rates.edges[1:], groups)),
        **_tabulate_rates(rates),
    }
    for name, column in columns.items():
        if "microsleeps" in name:
            column.values[rates.usable_s == 0] = np.nan
    return columns


def _tabulate_time_of_day(overview: Overview) -> ExportColumns:
    rates = overview.by_time_of_day
    unconfirmed = ExportColumn(rates.unconfirmed_s, 3)
    return _tabulate_bins(rates, "hour") | {"clock_unconfirmed_s": unconfirmed}


def _tabulate_origin(overview: Overview, rows: Columns) -> ExportColumns:
    """Return the columns that say which drive each row is of, and when in it."""
    drives = [overview.pool.drives[drive] for drive in rows["drive"].tolist()]
    timed, confirmed = rows["hour"] != NO_HOUR, overview.pool.clock_confirmed[rows["drive"]]
    status = np.where(timed, np.where(confirmed, "confirmed", "unconfirmed"), "")
    return {
        "recording": make_text_column(drive.name for drive in drives),
        "driver_id": make_text_column(get_metric(drive, "driver_id") for drive in drives),
        "start_s": ExportColumn(rows["start_s"], 3),
        "time_on_task_s": ExportColumn(rows["task_s"].astype(np.float64), 3),
        "hour_of_day": ExportColumn(np.where(timed, rows["hour"], np.nan)),
        "clock_status": make_text_column(status),
    }


def _tabulate_closures(overview: Overview) -> ExportColumns:
    closures, classes = overview.closures, ClosureClasses()
    labels = np.array(classes.labels)[classes.classify(closures["unbroken_s"])]
    possible = closures["certainty"] == Certainty.POSSIBLE
    return {
        **_tabulate_origin(overview, closures),
        "end_s": ExportColumn(closures["end_s"], 3),
        "certainty": make_text_column(Certainty(each).label for each in closures["certainty"]),
        "unbroken_s": ExportColumn(np.where(possible, np.nan, closures["unbroken_s"]), 3),
        "class": make_text_column(np.where(possible, "", labels)),
        "cut_off": ExportColumn(closures["cut_off"]),
    }


def _tabulate_minutes(overview: Overview) -> ExportColumns:
    return {
        **_tabulate_origin(overview, overview.minutes),
        "usable_s": ExportColumn(overview.minutes["usable_s"], 3),
        "ors": ExportColumn(overview.minutes["ors"].astype(np.float64), 1),
    }


def _tabulate_ratings(overview: Overview) -> ExportColumns:
    ratings = overview.ratings
    return {
        **_tabulate_origin(overview, ratings),
        "end_s": ExportColumn(ratings["end_s"], 3),
        "scale": make_text_column(np.where(ratings["is_kss"], "KSS", "ORS")),
        "value": ExportColumn(ratings["value"].astype(np.intp)),
    }


OVERVIEW_TABLES: dict[str, Callable[[Overview], ExportColumns]] = {
    "drivers": _tabulate_drivers,
    "groups": lambda overview: _tabulate_people(
        overview, overview.count_by(overview.splits), "group"
    ),
    "time_of_day": _tabulate_time_of_day,
    "time_on_task": lambda overview: _tabulate_bins(overview.by_time_on_task, "min"),
    "closures": _tabulate_closures,
    "minutes": _tabulate_minutes,
    "ratings": _tabulate_ratings,
}
