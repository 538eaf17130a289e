"""Put a validation's results into a few sentences, and say what they leave out."""

import numpy as np

from ...utils import fold_text, format_count
from ..closure_classes import SLEEP_CLASS
from ..overview import Answer, list_caveats, name_drives
from ..plots import format_estimate, format_rate, format_roughly, format_share
from .closures import Response
from .kss import Verdict
from .results import Validation

REGULATION = "Regulation (EU) 2021/1341"
DISCLAIMER = (
    f"Scored after Delegated {REGULATION} and Euro NCAP's classes of closure. This is no"
    " type-approval test. The rules follow summaries of those texts, so check every number"
    " against the act before relying on it."
)
NO_LOG = "No listed drive has a warning log. Open a drive and attach one, or use lidwatch attach."
VERDICTS = {
    Verdict.PASS: "it passes",
    Verdict.BORDERLINE: "it is borderline, exactly on a limit",
    Verdict.FAIL: "it fails",
    Verdict.TOO_FEW: "there are too few participants for a verdict",
}


def list_validation_answers(validation: Validation) -> list[Answer]:
    """Say whether the system warned in time, how often falsely, and how it scores against KSS."""
    if not validation.included.any():
        return [Answer("Warned in time", NO_LOG)]
    return [
        Answer("Warned in time", _describe_responses(validation)),
        Answer("False warnings", _describe_false_warnings(validation)),
        Answer("Against KSS", _describe_acceptance(validation)),
    ]


def format_seconds(seconds: float) -> str:
    return f"{seconds:.1f} s"


def _describe_responses(validation: Validation) -> str:
    total, least = validation.total, f"{validation.settings.microsleep_s:g} s or more"
    in_time, late, missed = total.responses[0].tolist()
    if not (count := in_time + late + missed):
        return f"No closure of {least} is confirmed in these drives, so there is none to score."
    text = (
        f"Of {format_count(count, 'confirmed closure')} of {least}, the system warned of"
        f" {in_time:,} in time and {late:,} late, and missed {missed:,}"
    )
    if asleep := int(validation.by_class.responses[SLEEP_CLASS:, Response.MISSED].sum()):
        text += f" ({asleep:,} lasted {validation.settings.sleep_s:g} s or more)"
    text += "."
    if np.isfinite(total.in_time.value[0]):
        text += f" In time: {format_estimate(total.in_time.at(0), format_share)}."
    if np.isfinite(total.delay_s.value[0]):
        text += f" Median delay: {format_estimate(total.delay_s.at(0), format_seconds)}."
    weak = [
        f"{part.name} {label} ({format_share(part.warned.value[group])})"
        for part in validation.by_attribute
        for group, label in enumerate(part.labels)
        if part.warned.high[group] < np.nanmax(part.warned.low, initial=0)
    ]
    return text + (f" It warned clearly less often with {', '.join(weak)}." if weak else "")


def _describe_false_warnings(validation: Validation) -> str:
    total = validation.total
    text = f"{total.false_warnings[0]:,.0f} in {format_roughly(total.usable_s[0])} of usable time"
    if np.isfinite(total.false_per_hour.value[0]):
        text += f": {format_estimate(total.false_per_hour.at(0))} an hour"
    if undecided := validation.undecided_count:
        text += (
            f". Undecided, as the eyes were unseen or a closure awaits its verdict: {undecided:,}"
        )
    return f"{text}."


def _describe_acceptance(validation: Validation) -> str:
    if not validation.tests:
        return "No drive with a warning log has KSS ratings. Import a ratings log to score it."
    result = validation.acceptance
    text = f"Scored after {REGULATION}, {VERDICTS[result.verdict]}."
    if result.participants:
        text += (
            f" Over {format_count(result.participants, 'participant')}, the mean sensitivity is"
            f" {result.mean:.1%} (limit {100 * result.mean_limit:g}%) and its lower bound"
            f" {result.lower_bound:.1%} (limit {100 * result.bound_limit:g}%); one of them must be"
            " above its limit."
        )
    for met, opening in (False, "The sample lacks"), (None, "Not checked"):
        if texts := [each.text for each in validation.conditions if each.met is met]:
            text += f" {opening}: {'; '.join(each[0].lower() + each[1:] for each in texts)}."
    count, tested_s, (rate, _, _) = validation.false_alarms
    per_hour = "" if np.isnan(rate) or not count else f", or {format_rate(rate)} an hour"
    return f"{text} False alarms: {count:,} in {format_roughly(tested_s)} of tests{per_hour}."


def list_validation_caveats(validation: Validation) -> list[str]:
    """Return sentences on what was left out of the scores, and what may bias them."""
    pool, settings, included = validation.pool, validation.settings, validation.included
    caveats = list_caveats(pool, included | (validation.listed & ~pool.analysed), of_times=False)
    if not included.any():
        return caveats
    tested = np.isin(np.arange(len(included)), [test.drive for test in validation.tests])
    unnamed = ~pool.collect("driver_id").astype(bool)
    for chosen, text in (
        (validation.listed & pool.analysed & ~included, "Left out, with no warning log"),
        (included & ~tested & tested.any(), "No KSS ratings, so no test"),
        (tested & unnamed, "In no participant's sensitivity, for want of a driver id"),
    ):
        if chosen.any():
            caveats.append(f"{text}: {name_drives(pool, chosen)}.")
    if count := validation.unconfirmed_count:
        caveats.append(
            f"Unscored until confirmed: {format_count(count, 'unreviewed or possible microsleep')}."
        )
    if count := int(validation.by_class.responses[0].sum()):
        short = f"under {settings.microsleep_s:g} s"
        caveats.append(f"In no total, as {short}: {format_count(count, 'confirmed closure')}.")
    if count := validation.slow_count:
        slow = f"under {settings.closure_speed_kmh:g} km/h"
        caveats.append(f"Left out, as {slow}: {format_count(count, 'confirmed closure')}.")
    for flag in dict.fromkeys(flag for test in validation.tests for flag in test.flags):
        count = sum(flag in test.flags for test in validation.tests)
        caveats.append(f"Flagged, and kept: {format_count(count, 'test')} with {flag}.")
    if validation.ratings_are_far_apart:
        apart = format_roughly(validation.rating_interval_s)
        caveats.append(f"Both limits are raised, since the ratings of a test are {apart} apart.")
    return caveats + _describe_rules(validation)


def list_tolerances(validation: Validation) -> list[tuple[float, float, float | None]]:
    """Return each set of `early_s`, `late_s` and `in_time_s` that the included drives use."""
    timelines = (validation.pool.timelines[row] for row in np.flatnonzero(validation.included))
    own = {each.rules for each in timelines if each and each.rules}
    used = {(r.early_s, r.late_s, r.in_time_s) for r in map(validation.settings.override, own)}
    return sorted(used, key=str)


def _describe_rules(validation: Validation) -> list[str]:
    settings, caveats = validation.settings, []
    if len(list_tolerances(validation)) > 1:
        caveats.append(
            "The drives have different tolerances for a warning. Set them for the study."
        )
    timelines = (validation.pool.timelines[row] for row in np.flatnonzero(validation.included))
    types = sorted({name for each in timelines if each for name in each.warning_types if name})
    known, listed = set(map(fold_text, types)), ", ".join(types) or "none"
    chosen = settings.closure_warnings + settings.kss_warnings
    if unknown := [name for name in chosen if fold_text(name) not in known]:
        caveats.insert(
            0, f"No warning is of the type {', '.join(unknown)}. The logs have: {listed}."
        )
    elif len(known) > 1 and not chosen:
        caveats.append(
            f"The logs have several types of warning ({listed}). Choose those that count."
        )
    return caveats
