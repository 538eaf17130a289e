"""Read a table of times with the EAR, or the distance between the lids, of one eye or both."""

import re
from array import array
from itertools import islice

import numpy as np

from ...utils import Job, LidwatchError, Progress
from ...utils.tables import MAX_MAGNITUDE, InputTable
from .mapping import TIME_UNITS_S, ColumnMapping
from .table_signals import PROGRESS_ROWS, READING_TASK, TableSignals

NOISE_BELOW_ZERO = 0.1
"""A share of the usual aperture. Anything lower is a tracker's mark for no value, such as -1."""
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
    columns = {"ear_per_eye": aperture, "visibility": np.isfinite(aperture).astype(np.float32)}
    provenance = {"tool": "eyelid table", "columns": list(mapping.eyes)}
    return TableSignals(
        table.path, mapping.measure, np.array(times), columns, provenance=provenance
    )
