"""Count the microsleeps of the listed drives by driver, group, time of day and time on task."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...events import DURATION_TOLERANCE_S
from ...signals import IndexArray, Mask
from ..drive import Drive
from ..groups import Grouping
from ..metrics import MIN_RATE_S
from ..pool import Columns, StudyPool, take_rows
from ..timeline import HOUR_S, MINUTE_S, NO_HOUR, Certainty
from ..uncertainty import Estimate, FloatArray

TASK_STEPS_MIN = 1, 2, 5, 10, 15, 30, 60, 120, 240
MAX_TASK_BINS = 10
HOURLY_FROM_H = 200
"""With less usable time than this, an hour of the day holds too little, and three are pooled."""
LENGTH_EDGES_S = np.append(np.arange(0, 6.1, 0.5), np.inf)


@dataclass(frozen=True, eq=False)
class Rates:
    """Microsleeps against usable time, in a cell for each bin of each group, group by group."""

    grouping: Grouping
    edges: FloatArray
    """Of the bins, in hours of the day or minutes on task."""
    usable_s: FloatArray
    unconfirmed_s: FloatArray
    """The part of the usable time whose clock is unconfirmed."""
    counts: NDArray[np.intp]
    """A row for each cell, and a column for each `Certainty`."""
    per_hour: Estimate
    """Confirmed and unreviewed microsleeps together."""
    cell_of_minute: IndexArray
    cell_of_closure: IndexArray
    """For each row of the overview's tables; -1 if it is in no cell."""

    @property
    def bins(self) -> int:
        return len(self.edges) - 1

    @property
    def microsleeps(self) -> NDArray[np.intp]:
        return self.counts[:, : Certainty.POSSIBLE].sum(axis=1)

    @property
    def overall_per_hour(self) -> float:
        """The rate of all cells together, or NaN with no usable time."""
        return float(HOUR_S * self.microsleeps.sum() / (self.usable_s.sum() or np.nan))

    @cached_property
    def parts_per_hour(self) -> FloatArray:
        """`counts` per usable hour, or NaN where there is no rate."""
        hours = np.where(np.isnan(self.per_hour.value), np.nan, self.usable_s / HOUR_S)
        return self.counts / hours[:, None]

    @cached_property
    def ranking(self) -> IndexArray:
        """The cells from the highest rate down. Those without a rate or a label come last."""
        unnamed = np.repeat([not label for label in self.grouping.labels], self.bins)
        return np.lexsort((-self.microsleeps, -np.nan_to_num(self.per_hour.value, nan=-1), unnamed))


class Overview:
    """The figures of some of a study's drives. Each is computed when it is first asked for."""

    def __init__(
        self, pool: StudyPool, drives: Sequence[Drive] | None = None, group_by: str = ""
    ) -> None:
        """`drives` are those that are listed, by default all. `group_by` names an attribute."""
        self.pool, self.listed = pool, pool.mark(drives)
        self.included = included = self.listed & pool.analysed
        self.minutes, self.closures, self.ratings = (
            take_rows(rows, included[rows["drive"]])
            for rows in (pool.minutes, pool.closures, pool.ratings)
        )
        self.drivers = pool.drivers.among(included)
        self.everyone = Grouping.of_all(len(included)).among(included)
        attribute = pool.find_grouping(group_by).among(included) if group_by else None
        self.rows = attribute or self.drivers
        """What a plot of people has a row for."""
        self.splits = attribute or self.everyone
        """What a plot of times or lengths is repeated for."""

    @property
    def is_grouped(self) -> bool:
        return self.splits is not self.everyone

    @cached_property
    def total(self) -> Rates:
        return self.count_by(self.everyone)

    @cached_property
    def by_driver(self) -> Rates:
        return self.count_by(self.drivers)

    @cached_property
    def by_row(self) -> Rates:
        return self.count_by(self.rows) if self.is_grouped else self.by_driver

    @cached_property
    def by_time_of_day(self) -> Rates:
        return self.count_by_time_of_day(self.splits)

    @cached_property
    def by_time_on_task(self) -> Rates:
        return self.count_by_time_on_task(self.splits)

    def count_by(self, grouping: Grouping) -> Rates:
        bins = (np.zeros_like(rows["drive"]) for rows in (self.minutes, self.closures))
        return self._count(grouping, np.array([0.0, np.inf]), *bins)

    def count_by_time_of_day(self, grouping: Grouping) -> Rates:
        step = 1 if self.minutes["usable_s"].sum() >= HOURLY_FROM_H * HOUR_S else 3
        bins = (
            np.where(rows["hour"] == NO_HOUR, -1, rows["hour"] // step).astype(np.intp)
            for rows in (self.minutes, self.closures)
        )
        return self._count(grouping, np.arange(0.0, 25, step), *bins)

    def count_by_time_on_task(self, grouping: Grouping) -> Rates:
        longest = self.minutes["task_s"].max(initial=0) // MINUTE_S + 1
        fitting = (step for step in TASK_STEPS_MIN if longest <= step * MAX_TASK_BINS)
        step = next(fitting, TASK_STEPS_MIN[-1])
        edges = np.arange(0.0, longest + step, step)
        bins = (
            np.clip(rows["task_s"] // (MINUTE_S * step), 0, len(edges) - 2).astype(np.intp)
            for rows in (self.minutes, self.closures)
        )
        return self._count(grouping, edges, *bins)

    @cached_property
    def length_cells(self) -> IndexArray:
        """For each closure, its bin of `LENGTH_EDGES_S`, counted on from one split to the next."""
        lengths_s = self.closures["unbroken_s"] + DURATION_TOLERANCE_S
        bins = np.searchsorted(LENGTH_EDGES_S, lengths_s, "right") - 1
        return self.splits.of_drive[self.closures["drive"]] * (len(LENGTH_EDGES_S) - 1) + bins

    @cached_property
    def length_counts(self) -> NDArray[np.intp]:
        """A row for each of `length_cells`, and a column for each `Certainty`."""
        cells = self.splits.size * (len(LENGTH_EDGES_S) - 1)
        return _count_by_certainty(self.closures, self.length_cells, cells)

    def sum_bands(self, grouping: Grouping) -> tuple[FloatArray, FloatArray]:
        """Return the seconds in each band, and their share of the time that has a value.

        Each has a row for each group and a column for each band, with NaN for too little time.
        """
        bands, group = self.pool.bands[self.included], grouping.of_drive[self.included]
        measured_s, above_s = np.zeros((2, grouping.size, bands.shape[1]))
        np.add.at(measured_s, group, bands["measured_s"])
        np.add.at(above_s, group, bands["above_s"])
        # A window keeps its value for minutes after the eyes were last seen.
        usable_s = np.bincount(
            grouping.of_drive[self.minutes["drive"]], self.minutes["usable_s"], grouping.size
        )
        enough = np.minimum(measured_s, usable_s[:, None] + 1e-6) >= MIN_RATE_S
        return np.where(enough, above_s, np.nan), above_s / np.where(enough, measured_s, np.nan)

    def find_drives(self, grouping: Grouping, group: int) -> IndexArray:
        return np.flatnonzero(grouping.of_drive == group)

    def has_any(self, grouping: Grouping, field: str) -> Mask:
        """Mark the groups in which any drive has a value for an attribute of `DriveMetrics`."""
        known = self.included & np.not_equal(self.pool.collect(field), np.array(None))
        return np.bincount(grouping.of_drive[known], minlength=grouping.size) > 0

    def _count(
        self, grouping: Grouping, edges: FloatArray, minute_bin: IndexArray, closure_bin: IndexArray
    ) -> Rates:
        bins = len(edges) - 1
        of_minute, of_closure = (
            np.where(of_row < 0, -1, grouping.of_drive[rows["drive"]] * bins + of_row)
            for rows, of_row in ((self.minutes, minute_bin), (self.closures, closure_bin))
        )
        cells, placed = grouping.size * bins, of_minute >= 0
        minutes = {name: self.minutes[name][placed] for name in ("drive", "usable_s")}
        usable_s, cell = minutes["usable_s"], of_minute[placed]
        unconfirmed_s = usable_s * ~self.pool.clock_confirmed[minutes["drive"]]
        counts = _count_by_certainty(self.closures, of_closure, cells)
        counted = counts[:, : Certainty.POSSIBLE].sum(axis=1).astype(np.float64)
        # Finding none says nothing of a drive in which the eyes were mostly unseen.
        telling = np.bincount(cell, self._is_telling[minutes["drive"]], cells) > 0
        return Rates(
            grouping,
            edges,
            np.bincount(cell, usable_s, cells).astype(np.float64),
            np.bincount(cell, unconfirmed_s, cells).astype(np.float64),
            counts,
            self.pool.microsleep_rates.estimate(counted, minutes, cell).where(telling),
            of_minute,
            of_closure,
        )

    @cached_property
    def _is_telling(self) -> Mask:
        return np.not_equal(self.pool.collect("microsleeps"), np.array(None))


def _count_by_certainty(closures: Columns, cell: IndexArray, cells: int) -> NDArray[np.intp]:
    keys = (cell * len(Certainty) + closures["certainty"])[cell >= 0]
    return np.bincount(keys, minlength=cells * len(Certainty)).reshape(cells, len(Certainty))
