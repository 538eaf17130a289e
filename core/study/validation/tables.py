"""Give a validation's results as columns, and as the JSON of `lidwatch validate`."""

import math
from collections.abc import Callable
from typing import Any

import msgspec
import numpy as np

from ...exchange.exporting import ExportColumn, ExportColumns, make_text_column
from ..overview import tabulate_estimate
from ..pool import Columns
from ..uncertainty import Estimate
from .answers import DISCLAIMER, list_validation_caveats
from .closures import Response
from .kss import Verdict
from .results import CLASS, Validation


def _tabulate_scores(validation: Validation) -> ExportColumns:
    parts = validation.total, validation.by_class, *validation.by_attribute, validation.by_driver

    def join(field: str) -> np.ndarray:
        return np.concatenate([getattr(part, field) for part in parts], axis=-1)

    responses = np.concatenate([part.responses for part in parts])
    return {
        "by": make_text_column(part.name for part in parts for _ in part.labels),
        "group": make_text_column(label for part in parts for label in part.labels),
        "closures": ExportColumn(responses.sum(axis=1)),
        **{each.name.lower(): ExportColumn(responses[:, each]) for each in Response},
        **tabulate_estimate("share_warned", Estimate(*join("warned"))),
        **tabulate_estimate("share_in_time", Estimate(*join("in_time"))),
        **tabulate_estimate("median_delay_s", Estimate(*join("delay_s"))),
        "usable_s": ExportColumn(join("usable_s"), 3),
        "false_warnings": ExportColumn(join("false_warnings")),
        **tabulate_estimate("false_warnings_per_hour", Estimate(*join("false_per_hour"))),
    }


def _name_drives(validation: Validation, drives: list[int]) -> ExportColumns:
    return {
        "recording": make_text_column(validation.pool.drives[drive].name for drive in drives),
        "driver_id": make_text_column(map(validation.get_driver_id, drives)),
    }


def _tabulate_times(validation: Validation, rows: Columns) -> ExportColumns:
    times = {name: ExportColumn(rows[name], 3) for name in ("start_s", "end_s")}
    return _name_drives(validation, rows["drive"].tolist()) | times


def _tabulate_closures(validation: Validation) -> ExportColumns:
    closures, labels = validation.closures, validation.settings.classes.labels
    return {
        **_tabulate_times(validation, closures),
        "unbroken_s": ExportColumn(closures["unbroken_s"], 3),
        "class": make_text_column(labels[each] for each in closures[CLASS]),
        "warning": make_text_column(Response(each).name.lower() for each in closures["response"]),
        "warned_after_s": ExportColumn(closures["delay_s"], 3),
    }


def _tabulate_tests(validation: Validation) -> ExportColumns:
    tests = validation.tests
    results = [test.result for test in tests]
    return {
        **_name_drives(validation, [test.drive for test in tests]),
        "outcome": make_text_column(result.outcome for result in results),
        "end_s": ExportColumn(np.array([result.end_s for result in results]), 3),
        "kss": make_text_column(" ".join(map(str, test.ratings["value"])) for test in tests),
        "false_alarms": ExportColumn(np.array([len(r.false_alarms_s) for r in results], np.intp)),
        "outliers": ExportColumn(np.array([len(r.outliers_s) for r in results], np.intp)),
        "light": make_text_column(
            test.light + " (clock unconfirmed)" * bool(test.light and not test.light_is_sure)
            for test in tests
        ),
        "flags": make_text_column("; ".join(test.flags) for test in tests),
    }


def _tabulate_participants(validation: Validation) -> ExportColumns:
    people = validation.participants
    return {
        "driver_id": make_text_column(each.driver_id for each in people),
        **{
            name: ExportColumn(np.array([getattr(each, name) for each in people], np.intp))
            for name in ("true_positives", "false_negatives")
        },
        "sensitivity": ExportColumn(np.array([each.sensitivity for each in people]), 4),
    }


VALIDATION_TABLES: dict[str, Callable[[Validation], ExportColumns]] = {
    "scores": _tabulate_scores,
    "closures": _tabulate_closures,
    "false_warnings": lambda validation: _tabulate_times(validation, validation.false_warnings),
    "tests": _tabulate_tests,
    "sensitivities": _tabulate_participants,
}


def build_validation_json(validation: Validation) -> dict[str, Any]:
    """Return every result as JSON values, with null for one that there is too little data for."""
    acceptance, (alarms, tested_s, per_hour) = validation.acceptance, validation.false_alarms
    results = {
        "participants": acceptance.participants,
        "mean_sensitivity": acceptance.mean,
        "lower_bound": acceptance.lower_bound,
        "passed": acceptance.verdict is Verdict.PASS,
        "verdict": acceptance.verdict.value,
        "standard_deviation": acceptance.deviation,
        "mean_limit": acceptance.mean_limit,
        "bound_limit": acceptance.bound_limit,
        "conditions": [condition._asdict() for condition in validation.conditions],
        "false_alarms": alarms,
        "tested_s": tested_s,
        "false_alarms_per_hour": per_hour[0],
        "note": DISCLAIMER,
        "notices": list_validation_caveats(validation),
        "settings": msgspec.to_builtins(msgspec.structs.asdict(validation.settings)),
    }
    for name, tabulate in VALIDATION_TABLES.items():
        columns = {title: column.values.tolist() for title, column in tabulate(validation).items()}
        rows = zip(*columns.values(), strict=True)
        results[name] = [dict(zip(columns, map(_to_json, row), strict=True)) for row in rows]
    return {name: _to_json(value) for name, value in results.items()}


def _to_json(value: object) -> object:
    if isinstance(value, float):
        return round(value, 9) if math.isfinite(value) else None
    return value
