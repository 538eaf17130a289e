"""Pool the timelines of a study's drives into tables, once, so that any filter of them is quick."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..signals import IndexArray, Mask
from ..utils import LidwatchError, fold_text
from .drive import Drive
from .drive_list import get_metric
from .groups import DRIVER, Grouping
from .metrics import MIN_RATE_S
from .timeline import BAND_ROW, BANDS, HOUR_S, ROW_TYPES, Certainty, DriveTimeline
from .uncertainty import Dispersion, Estimate, FloatArray, count_effective_clusters, fit_rates

Columns = dict[str, NDArray[Any]]
BLOCK_S = 900.0
"""Counts in blocks this long show how far events cluster. A bout of microsleeps is shorter."""
TREND_HOURS = 3
NIGHT_HOURS = 22, 23, *range(6)


class EventSelection(NamedTuple):
    """Closures or warnings to step through, as `StudyQueue.of_events` takes them."""

    drives: Sequence[Drive]
    drive_index: IndexArray
    first: IndexArray
    last: IndexArray
    are_warnings: bool = False


class Moment(NamedTuple):
    """A place in a drive, in seconds from its first frame."""

    drive: Drive
    time_s: float


class StudyPool:
    """Every row of every fully analysed drive, with a column "drive" that indexes `drives`."""

    def __init__(
        self, name: str, drives: Sequence[Drive], attributes: Mapping[str, Sequence[str]]
    ) -> None:
        """`attributes` has the value of each drive, or "", for each attribute."""
        self.name, self.drives, self.attributes = name, drives, attributes
        self._collected: dict[str, NDArray[np.object_]] = {}
        self.timelines: list[DriveTimeline | None] = [
            drive.cached and drive.cached.summary.timeline for drive in drives
        ]
        self.analysed = np.array([each is not None for each in self.timelines], bool)
        self.minutes, self.closures = self._join("minutes"), self._join("closures")
        self.ratings, self.warnings = self._join("ratings"), self._join("warnings")
        self.bands = np.zeros((len(drives), len(BANDS)), BAND_ROW)
        for name, column in self._join("bands").items():
            if name != "drive":
                self.bands[name][self.analysed] = column.reshape(-1, len(BANDS))
        self.drivers = Grouping.from_texts(
            DRIVER, [get_metric(drive, "driver_id") or "" for drive in drives]
        )
        self.groupings = {
            name: Grouping.from_attribute(name, values) for name, values in attributes.items()
        }
        self.clock_confirmed = self.collect("clock_confirmed").astype(bool)

    def collect(self, field: str) -> NDArray[np.object_]:
        """Return an attribute of each drive's `DriveMetrics`, or None."""
        if field not in self._collected:
            values = [get_metric(drive, field) for drive in self.drives]
            self._collected[field] = np.array(values, object)
        return self._collected[field]

    def mark(self, drives: Sequence[Drive] | None) -> Mask:
        """Mark these drives among those of the pool. None marks them all."""
        paths = {drive.path for drive in (self.drives if drives is None else drives)}
        return np.array([drive.path in paths for drive in self.drives], bool)

    def find_grouping(self, attribute: str) -> Grouping:
        """Return the grouping by an attribute, in any case, or raise an error that lists them."""
        for name, grouping in self.groupings.items():
            if fold_text(name) == fold_text(attribute):
                return grouping
        known = f"choose from {', '.join(self.groupings)}" if self.groupings else "it has none"
        raise LidwatchError(f"{self.name}: has no attribute {attribute!r}; {known}")

    def select_events(self, rows: Columns, chosen: Mask) -> EventSelection:
        """Select some rows of a table of closures or of warnings."""
        drive, first, last = (rows[name][chosen] for name in ("drive", "first", "last"))
        return EventSelection(self.drives, drive, first, last, "certainty" not in rows)

    def locate(self, drive: int, time_s: float) -> tuple[str, str, str]:
        """Return a drive's driver id and name, and a time in it, for display."""
        driver_id = self.drivers.labels[self.drivers.of_drive[drive]]
        return driver_id, self.drives[drive].name, format_elapsed(time_s)

    @cached_property
    def person(self) -> IndexArray:
        """A number for each drive's driver. A drive with no driver id has one of its own."""
        unnamed = np.array([not label for label in self.drivers.labels], bool)
        own = self.drivers.size + np.arange(len(self.drives))
        return np.where(unnamed[self.drivers.of_drive], own, self.drivers.of_drive)

    @cached_property
    def microsleep_rates(self) -> "RateModel":
        counted = self.closures["certainty"] != Certainty.POSSIBLE
        return RateModel(self, self.minutes, take_rows(self.closures, counted))

    def _join(self, table: str) -> Columns:
        parts = [getattr(each, table) for each in self.timelines if each]
        # Joined as bytes, because NumPy is slow to concatenate a thousand structured arrays.
        rows = np.frombuffer(b"".join(part.tobytes() for part in parts), ROW_TYPES[table])
        drive = np.repeat(np.flatnonzero(self.analysed), [len(part) for part in parts])
        return {"drive": drive} | {name: rows[name].copy() for name in rows.dtype.names or ()}


class RateModel:
    """Gives rates of one kind of event their intervals, from how it varies in the whole study."""

    def __init__(self, pool: StudyPool, minutes: Columns, events: Columns) -> None:
        self._pool = pool
        minutes = take_rows(minutes, minutes["usable_s"] > 0)
        self.dispersion = Dispersion()
        self._weights = np.ones(len(pool.drives))
        if not (len(minutes["drive"]) and len(events["drive"])):
            return
        blocks = int(minutes["task_s"].max() // BLOCK_S) + 1
        minute_keys, event_keys = (
            rows["drive"] * blocks + np.clip(rows["task_s"] // BLOCK_S, 0, blocks - 1).astype(int)
            for rows in (minutes, events)
        )
        keys, first, block = np.unique(minute_keys, return_index=True, return_inverse=True)
        counts = np.bincount(event_keys, minlength=keys[-1] + 1)[keys].astype(np.float64)
        hours = np.bincount(block, minutes["usable_s"]) / HOUR_S
        drive, on_task = np.divmod(keys, blocks)
        hour = minutes["hour"][first].astype(np.intp)
        trends = [hour // TREND_HOURS + 1, on_task]
        night = np.isin(hour, NIGHT_HOURS).astype(np.intp)
        person = pool.person[drive]
        self.dispersion = Dispersion.estimate(counts, hours, drive, person, trends, [night])
        # A sleepy driver's drives, and those at a sleepy hour, add more to a count's variance.
        smoothed = counts + 0.5 * hours / np.bincount(person, hours)[person]
        expected, _ = fit_rates(smoothed, hours, [person, trends[0]])
        self._weights[drive] = (
            np.bincount(drive, expected)[drive] / np.bincount(drive, hours)[drive]
        )

    def estimate(self, counts: FloatArray, minutes: Columns, group: IndexArray) -> Estimate:
        """Return each group's events per usable hour, given the group of each of `minutes`."""
        drive, usable_s = minutes["drive"], minutes["usable_s"]
        exposure_s = np.bincount(group, usable_s, len(counts))
        weights = usable_s * self._weights[drive]
        drives = count_effective_clusters(group, drive, weights, len(counts))
        rates = self.dispersion.estimate_rates(counts, exposure_s / HOUR_S, drives)
        return rates.where(exposure_s >= MIN_RATE_S - 1e-6)


def format_elapsed(time_s: float) -> str:
    """Format a time in a drive as "17 min 38 s". Beside hours of the day, 17:38 reads as one."""
    minutes, seconds = divmod(round(time_s), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours} h " * bool(hours) + f"{minutes} min " * bool(hours or minutes) + f"{seconds} s"


def take_rows(columns: Columns, chosen: Mask | IndexArray) -> Columns:
    return {name: column[chosen] for name, column in columns.items()}
