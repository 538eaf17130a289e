"""Read a table of times with the EAR, or the distance between the lids, of one eye or both."""

import re
from array import array
from itertools import islice

import numpy as np

from ...utils import Job, LidwatchError, Progress
from ...utils.tables import MAX_MAGNITUDE, InputTable
from ..series import Series, estimate_noise
from ..signals import LidMeasure
from .mapping import TIME_UNITS_S, ColumnMapping
from .table_signals import PROGRESS_ROWS, READING_TASK, TableSignals

NOISE_BELOW_ZERO = 0.1
"""A share of the usual aperture. Anything lower is a tracker's mark for no value, such as -1."""
MIN_STILL_S, NOISE_RANGE_SD = 15, 10
"""Lids are still if, for this long, their whole range is within so many standard deviations."""
STILL_LIDS = (
    "The lids never move in this table, and a distance alone does not tell open from closed."
    " Check that the right columns were chosen."
)
UNIT = re.compile(r"[(\[]?(s|sec|seconds|[mu\u00b5]s|mm|m|px)[)\]]?", re.IGNORECASE)


def read_eyelids(
    table: InputTable, mapping: ColumnMapping, max_rows: int | None = None
) -> Job[TableSignals]:
    """Read the columns that a complete mapping names. Implausible values become NaN."""
    times, values = array("d"), array("d")
    needed = [mapping.time] if mapping.time else mapping.eyes
    for count, row in enumerate(islice(table, max_rows)):
        if count % PROGRESS_ROWS == 0:
            yield Progress(READING_TASK, round(1000 * row.fraction_read), 1000)
        if count == 0 and all(UNIT.fullmatch(row.text(name)) for name in needed):
            continue  # A row of units under the header.
        if mapping.fps:
            time_s = len(times) / mapping.fps
        elif mapping.unit == "s":
            time_s = row.seconds(mapping.time)
        else:
            time_s = row.number(mapping.time) * TIME_UNITS_S[mapping.unit]
        if times and time_s <= times[-1]:
            raise row.error(
                f"{mapping.time} {row.text(mapping.time)} is not after the row above;"
                " times must rise from row to row"
            )
        times.append(time_s)
        values.extend(row.measurements(mapping.eyes))

    eyes = np.reshape(values, (-1, len(mapping.eyes)))
    measured = eyes[(eyes > 0) & (eyes < MAX_MAGNITUDE)]
    if len(times) and not len(measured):
        raise LidwatchError(
            f"{table.path}: no value of {' or '.join(mapping.eyes)} is above 0;"
            " choose the columns that hold EAR or the distance between the lids"
        )
    lowest = -NOISE_BELOW_ZERO * np.median(measured) if len(measured) else 0
    aperture = np.full((len(times), 2), np.nan, np.float32)
    plausible = (eyes >= lowest) & (eyes < MAX_MAGNITUDE) & (eyes != -1)
    aperture[:, : eyes.shape[1]] = np.where(plausible, eyes.clip(0), np.nan)
    is_distance = mapping.measure == LidMeasure.EYELID
    long_enough = len(times) > 1 and times[-1] - times[0] > MIN_STILL_S
    still = is_distance and long_enough and all(map(_is_only_noise, aperture.T))
    visibility = np.isfinite(aperture) & (not still)
    columns = {"ear_per_eye": aperture, "visibility": visibility.astype(np.float32)}
    provenance = {"tool": "eyelid table", "columns": list(mapping.eyes)}
    warnings = [STILL_LIDS] if still else []
    return TableSignals(
        table.path, mapping.measure, np.array(times), columns, None, provenance, warnings
    )


def _is_only_noise(aperture: Series) -> bool:
    """Return whether one eye's values show no movement of the lids, or there are none."""
    seen = aperture[np.isfinite(aperture)]
    return len(seen) < 2 or bool(np.ptp(seen) < NOISE_RANGE_SD * estimate_noise(seen))
