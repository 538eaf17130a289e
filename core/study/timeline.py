"""Reduce a review to what happened when: small tables that a study pools across its drives."""

from base64 import b64decode, b64encode
from dataclasses import dataclass, fields
from enum import IntEnum
from typing import Any, NamedTuple, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from ..attachments import AttachmentRules
from ..events import DURATION_TOLERANCE_S, SLEEP_KINDS, Events, EventStatus
from ..eyes import EventKind, EyeState
from ..review import ReviewState
from ..signals import Seconds
from ..sleepiness import LEVELS, RatingScale, ors

Rows = NDArray[np.void]
NO_HOUR = -1
MINUTE_S, HOUR_S = 60.0, 3600.0
SAMPLE_S = 1.0
"""How often PERCLOS and ORS are sampled to find the time in each band."""
SEEN_BEFORE_WARNING_S = 3.0
MIN_SEEN_SHARE = 0.8


class Certainty(IntEnum):
    """How sure it is that a closure was a microsleep. A possible one is in no figure."""

    CONFIRMED = 0
    UNREVIEWED = 1
    POSSIBLE = 2

    @property
    def label(self) -> str:
        return self.name.lower()


class Band(NamedTuple):
    """A range of PERCLOS or ORS, from `limit` up."""

    column: str
    label: str
    limit: float
    window_s: float = 0
    """The PERCLOS window; 0 for ORS."""


PERCLOS_BANDS = (
    Band("perclos_over_7_5", "over 7.5% in 1 min", 7.5, 60),
    Band("perclos_over_15", "over 15% in 1 min", 15, 60),
    Band("perclos_over_12_in_3_min", "over 12% in 3 min", 12, 180),
)
ORS_BANDS = tuple(
    Band(f"ors_from_{level}", f"{level}, {name}", level)
    for level, name in enumerate(LEVELS)
    if level
)
BANDS = *PERCLOS_BANDS, *ORS_BANDS

_WHEN = [("start_s", "<f8"), ("task_s", "<f4"), ("hour", "i1")]
"""Seconds from frame 0 and from the start of the trim, and the hour of the day or `NO_HOUR`."""
MINUTE_ROW = np.dtype([*_WHEN, ("usable_s", "<f8"), ("ors", "<f4")])
CLOSURE_ROW = np.dtype(
    [
        *_WHEN,
        *[("end_s", "<f8"), ("first", "<i4"), ("last", "<i4"), ("certainty", "i1")],
        *[("unbroken_s", "<f8"), ("cut_off", "?"), ("speed_kmh", "<f4"), ("bands", "u1")],
    ]
)
RATING_ROW = np.dtype(
    [*_WHEN, ("end_s", "<f8"), ("is_kss", "?"), ("value", "i1"), ("speed_kmh", "<f4")]
)
WARNING_ROW = np.dtype(
    [
        *_WHEN,
        *[("end_s", "<f8"), ("first", "<i4"), ("last", "<i4"), ("type", "<i4")],
        *[("in_drive", "?"), ("eyes_seen", "?"), ("justified", "?"), ("rejected", "?")],
    ]
)
BAND_ROW = np.dtype([("measured_s", "<f8"), ("above_s", "<f8"), ("first_s", "<f8")])
ROW_TYPES = {
    "minutes": MINUTE_ROW,
    "closures": CLOSURE_ROW,
    "ratings": RATING_ROW,
    "warnings": WARNING_ROW,
    "bands": BAND_ROW,
}


@dataclass(frozen=True, eq=False)
class DriveTimeline:
    """One fully analysed drive. Each table is in order of time."""

    minutes: Rows
    """The drive in slices, cut at each minute of time on task and at each hour of the clock."""
    closures: Rows
    """The microsleeps and possible ones that are not rejected. `bands` has a bit for each band."""
    ratings: Rows
    """`task_s`, `hour` and `speed_kmh` are those at the end, when the rating was given."""
    warnings: Rows
    """Those of every type. `type` is an index into `warning_types`."""
    bands: Rows
    """A row for each of `BANDS`. `first_s` is when the drive first entered it."""
    warning_types: list[str]
    rules: AttachmentRules | None
    """How the review matches warnings to closures, or None unless a log covers the drive."""

    @classmethod
    def from_review(cls, review: ReviewState) -> Self:
        events = review.events.where(review.events.of_kinds(SLEEP_KINDS)).not_rejected
        attachments, (first, last) = review.attachments, review.trim_range
        types, type_of_warning = np.unique(attachments.all_warnings.type, return_inverse=True)
        warnings = _tabulate_warnings(review)
        warnings["type"] = type_of_warning
        return cls(
            _tabulate_minutes(review),
            _tabulate_closures(review, events),
            _tabulate_ratings(review),
            warnings,
            _tabulate_bands(review),
            types.tolist(),
            attachments.rules if attachments.logged[first : last + 1].all() else None,
        )

    def to_json(self) -> dict[str, Any]:
        stored = {field.name: getattr(self, field.name) for field in fields(self)}
        stored |= {name: b64encode(stored[name].tobytes()).decode() for name in ROW_TYPES}
        return msgspec.to_builtins(stored)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        """Read what `to_json` wrote. Raise one of `MALFORMED` for anything else."""
        tables = {
            name: np.frombuffer(b64decode(stored[name]), row) for name, row in ROW_TYPES.items()
        }
        tables["bands"].reshape(len(BANDS))
        rules = msgspec.convert(stored["rules"], AttachmentRules | None)
        types = msgspec.convert(stored["warning_types"], list[str])
        return cls(**tables, warning_types=types, rules=rules)


def _make_rows(review: ReviewState, row: np.dtype, time_s: Seconds) -> Rows:
    """Return a table whose columns of `_WHEN` are filled in."""
    rows = np.zeros(len(time_s), row)
    rows["start_s"], rows["task_s"] = time_s, time_s - review.trim_range_s[0]
    # A slice that starts on the hour must not be rounded into the hour before.
    hours = (_past_midnight_s(review) + time_s + 1e-6) // HOUR_S % 24
    rows["hour"] = hours if review.clock_start else NO_HOUR
    return rows


def _past_midnight_s(review: ReviewState) -> float:
    if not (clock := review.clock_start):
        return 0
    return (clock - clock.replace(hour=0, minute=0, second=0, microsecond=0)).total_seconds()


def _find_frames_ending(review: ReviewState, time_s: Seconds) -> NDArray[np.intp]:
    return np.clip(np.searchsorted(review.times.starts, time_s) - 1, *review.trim_range)


def _tabulate_minutes(review: ReviewState) -> Rows:
    start_s, end_s = review.trim_range_s
    edges_s = np.arange(start_s, end_s - DURATION_TOLERANCE_S, MINUTE_S)
    if review.clock_start:
        on_the_hour_s = start_s + -(_past_midnight_s(review) + start_s) % HOUR_S
        edges_s = np.union1d(edges_s, np.arange(on_the_hour_s, end_s, HOUR_S))
    ends_s = np.append(edges_s, end_s)[1:]
    rows = _make_rows(review, MINUTE_ROW, edges_s)
    rows["usable_s"] = review.findings.runs.usable.between(edges_s, ends_s)
    rows["ors"] = review.ors(_find_frames_ending(review, ends_s))
    return rows


def _tabulate_closures(review: ReviewState, events: Events) -> Rows:
    rows = _make_rows(review, CLOSURE_ROW, events.start_s)
    possible = events.kind == EventKind.POSSIBLE_MICROSLEEP
    rows["end_s"], rows["first"], rows["last"] = events.end_s, events.start_frame, events.end_frame
    rows["certainty"] = np.select(
        [possible, events.reviewed], [Certainty.POSSIBLE, Certainty.CONFIRMED], Certainty.UNREVIEWED
    )
    rows["unbroken_s"] = np.where(
        possible, events.end_s - events.start_s, _measure_unbroken(review, events)
    )
    rows["cut_off"] = events.cut_off
    rows["speed_kmh"] = review.attachments.speed_kmh(events.start_s)
    for bit, (_, above) in enumerate(_classify_bands(review, events.end_s)):
        rows["bands"] |= above.astype(np.uint8) << bit
    return rows


def _measure_unbroken(review: ReviewState, events: Events) -> Seconds:
    """Return the longest time in each event for which the lids stayed shut, flickers aside."""
    runs, longest = review.findings.runs, np.zeros(len(events))
    firsts = np.searchsorted(runs.last, events.start_frame)
    stops = np.searchsorted(runs.first, events.end_frame, "right")
    for row, (first, stop) in enumerate(zip(firsts, stops, strict=True)):
        state, length_s = runs.state[first:stop], runs.duration_s[first:stop]
        closed = state == EyeState.CLOSED.value
        lifted_s = np.bincount(np.cumsum(closed), length_s * (state < EyeState.CLOSED.value))
        spell = np.cumsum(lifted_s[:-1] > ors.FLICKER_S + DURATION_TOLERANCE_S)
        longest[row] = np.bincount(spell, length_s[closed]).max(initial=0)
    return longest


def _tabulate_ratings(review: ReviewState) -> Rows:
    start_s, end_s = review.trim_range_s
    ratings = [each for each in review.ratings if each.end_s > start_s and each.start_s < end_s]
    given_s = np.array([each.end_s for each in ratings])
    rows = _make_rows(review, RATING_ROW, given_s)
    rows["start_s"], rows["end_s"] = [each.start_s for each in ratings], given_s
    rows["is_kss"] = [each.scale is RatingScale.KSS for each in ratings]
    rows["value"] = [each.value for each in ratings]
    rows["speed_kmh"] = review.attachments.speed_kmh(given_s - review.times.interval)
    return rows


def _tabulate_warnings(review: ReviewState) -> Rows:
    warnings, (start_s, end_s) = review.attachments.all_warnings, review.trim_range_s
    frames, verdicts = warnings.frames(review.times), review.warning_verdicts
    rows = _make_rows(review, WARNING_ROW, warnings.start_s)
    rows["end_s"], rows["first"], rows["last"] = warnings.end_s, frames.first, frames.last
    inside = (warnings.end_s >= start_s) & (warnings.start_s <= end_s)
    rows["in_drive"] = inside & ~frames.within(review.left_out)
    seen = review.usable_between(warnings.start_s - SEEN_BEFORE_WARNING_S, warnings.start_s + 0.1)
    rows["eyes_seen"] = seen >= MIN_SEEN_SHARE
    statuses = [verdicts[pair].status if pair in verdicts else None for pair in frames]
    rows["justified"] = [status is EventStatus.CONFIRMED for status in statuses]
    rows["rejected"] = [status is EventStatus.REJECTED for status in statuses]
    return rows


def _tabulate_bands(review: ReviewState) -> Rows:
    start_s, end_s = review.trim_range_s
    time_s = np.arange(start_s + SAMPLE_S, end_s + DURATION_TOLERANCE_S, SAMPLE_S)
    rows = [
        (SAMPLE_S * measured.sum(), SAMPLE_S * above.sum(), time_s[above].min(initial=np.inf))
        for measured, above in _classify_bands(review, time_s)
    ]
    return np.array(rows, BAND_ROW)


def _classify_bands(
    review: ReviewState, time_s: Seconds
) -> list[tuple[NDArray[np.bool_], NDArray[np.bool_]]]:
    """For each of `BANDS`, mark the times that have a value, and those with one in the band."""
    marks = []
    for band in PERCLOS_BANDS:
        start_s = time_s - band.window_s
        whole = start_s >= review.trim_range_s[0] - DURATION_TOLERANCE_S
        values = np.where(whole, review.findings.perclos.between(start_s, time_s), np.nan)
        marks.append((np.isfinite(values), values > band.limit))
    level = np.floor(review.ors(_find_frames_ending(review, time_s)).round(1) + 0.5)
    return marks + [(np.isfinite(level), level >= band.limit) for band in ORS_BANDS]
