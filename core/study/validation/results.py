"""Score every drive of a study once, then sum up the scores of any of them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...signals import IndexArray, Mask, Seconds
from ...utils import fold_text, format_count
from ..drive import Drive
from ..groups import Grouping
from ..metrics import MIN_RATE_S
from ..pool import RateModel, StudyPool, take_rows
from ..timeline import HOUR_S, MINUTE_S, NO_HOUR, Certainty, DriveTimeline, Rows
from ..uncertainty import Dispersion, Estimate, FloatArray, estimate_medians, estimate_shares
from .closures import ClosureMatches, Response, select_warnings
from .kss import HIGHEST_KSS, Acceptance, KssResult, Outcome, score_test
from .settings import ValidationSettings

LIGHT_ATTRIBUTE = "light"
DAY, NIGHT = "day", "night"
CLASS = "class"


class KssTest(NamedTuple):
    """A drive that has KSS ratings and a warning log. Times are from its first frame."""

    drive: int
    ratings: Rows
    warned_s: Seconds
    begins_s: float
    """When the drive begins. `start_s` is the end of the learning phase."""
    start_s: float
    result: KssResult
    light: str
    """Whether it ended by `DAY` or by `NIGHT`, or "" if that is not known."""
    light_is_sure: bool
    flags: list[str]
    interval_s: float
    """The median time between its ratings, or 0 if it has one."""


class Participant(NamedTuple):
    driver_id: str
    true_positives: int
    false_negatives: int

    @property
    def sensitivity(self) -> float:
        return self.true_positives / (self.true_positives + self.false_negatives)


class Condition(NamedTuple):
    """Something that the regulation asks of the sample. `met` is None if it cannot be checked."""

    text: str
    met: bool | None
    found: str


@dataclass(frozen=True, eq=False)
class Breakdown:
    """The scores against closures of each group of one grouping, or of each class."""

    name: str
    """Empty for all drives together."""
    labels: list[str]
    group_of_closure: IndexArray
    """For each of the validation's closures; -1 if it is in no group."""
    responses: NDArray[np.intp]
    """A row for each group, and a column for each `Response`."""
    warned: Estimate
    in_time: Estimate
    delay_s: Estimate
    usable_s: FloatArray
    false_warnings: FloatArray
    false_per_hour: Estimate
    group_of_false: IndexArray
    """These four are NaN, or -1, for classes, which no warning or time belongs to."""


class Scoring:
    """The warnings of every drive in a pool, matched with its closures and its ratings."""

    def __init__(self, pool: StudyPool, settings: ValidationSettings) -> None:
        self.pool, self.settings = pool, settings
        self.has_log = np.array([bool(each and each.rules) for each in pool.timelines], bool)
        self.matches = ClosureMatches.find(pool, settings)
        self.false_rates = RateModel(
            pool,
            take_rows(pool.minutes, self.has_log[pool.minutes["drive"]]),
            take_rows(pool.warnings, self.matches.is_false),
        )
        lights = (v for name, v in pool.attributes.items() if fold_text(name) == LIGHT_ATTRIBUTE)
        self._lights = next(lights, None)
        self.tests = [
            self._score_drive(drive, timeline)
            for drive, timeline in enumerate(pool.timelines)
            if timeline and timeline.rules and timeline.ratings["is_kss"].any()
        ]

    def _score_drive(self, drive: int, timeline: DriveTimeline) -> KssTest:
        settings, minutes = self.settings, timeline.minutes
        ratings = timeline.ratings[timeline.ratings["is_kss"]]
        counted = select_warnings(timeline, settings.kss_warnings) & timeline.warnings["in_drive"]
        warned_s, begins_s = timeline.warnings["start_s"][counted], minutes["start_s"].item(0)
        start_s = begins_s + MINUTE_S * settings.learning_min
        result = score_test(ratings["end_s"], ratings["value"], warned_s, start_s, settings)

        flags, scored = [], ratings["value"][ratings["end_s"] > start_s]
        if len(scored) and scored[0] >= settings.must_warn_kss:
            flags.append(f"first rating {settings.must_warn_kss} or more")
        if result.rise is not None and ratings["speed_kmh"][result.rise] < settings.kss_speed_kmh:
            flags.append(f"rise under {settings.kss_speed_kmh:g} km/h")
        if ratings["value"].max() > HIGHEST_KSS:
            flags.append(f"10 taken as {HIGHEST_KSS}")

        light, sure = fold_text(self._lights[drive]) if self._lights else "", True
        if light not in (DAY, NIGHT):
            hour = minutes["hour"][max(np.searchsorted(minutes["start_s"], result.end_s) - 1, 0)]
            by_day = settings.day_from_hour <= hour < settings.night_from_hour
            light = "" if hour == NO_HOUR else DAY if by_day else NIGHT
            sure = bool(self.pool.clock_confirmed[drive])
        interval_s = float(np.median(np.diff(ratings["end_s"]))) if len(ratings) > 1 else 0
        return KssTest(
            drive, ratings, warned_s, begins_s, start_s, result, light, sure, flags, interval_s
        )


class Validation:
    """The scores of some of a study's drives. Each is computed when it is first asked for."""

    def __init__(
        self, scoring: Scoring, drives: Sequence[Drive] | None = None, group_by: str = ""
    ) -> None:
        """Results are broken down by every attribute, or by just the one in `group_by`."""
        self.scoring, self.settings = scoring, scoring.settings
        self.pool = pool = scoring.pool
        self.listed = pool.mark(drives)
        self.included = included = self.listed & scoring.has_log
        self._groupings = [pool.find_grouping(group_by)] if group_by else pool.groupings.values()
        self.tests = [test for test in scoring.tests if included[test.drive]]

        matches, inside = scoring.matches, included[pool.closures["drive"]]
        confirmed = inside & (pool.closures["certainty"] == Certainty.CONFIRMED)
        slow = confirmed & (pool.closures["speed_kmh"] < self.settings.closure_speed_kmh)
        self.slow_count = int(np.count_nonzero(slow))
        self.unconfirmed_count = int(np.count_nonzero(inside & ~confirmed))
        scores = {"delay_s": matches.delay_s, "response": matches.response}
        self.closures = take_rows(pool.closures | scores, confirmed & ~slow)
        """The confirmed closures. Those of class 0 are too short to be in any total."""
        self.closures[CLASS] = self.settings.classes.classify(self.closures["unbroken_s"])
        own = included[pool.warnings["drive"]]
        self.false_warnings = take_rows(pool.warnings, own & matches.is_false)
        self.undecided_count = int(np.count_nonzero(own & matches.is_undecided))

    # Against closures

    @property
    def misses(self) -> Mask:
        """The closures that are long enough to be scored, and had no warning."""
        return (self.closures["response"] == Response.MISSED) & (self.closures[CLASS] > 0)

    @cached_property
    def total(self) -> Breakdown:
        return self._break_down(Grouping.of_all(len(self.included)))

    @cached_property
    def by_class(self) -> Breakdown:
        labels = self.settings.classes.labels
        none = np.full(len(labels), np.nan)
        rates = (
            none,
            none,
            Estimate(none, none, none),
            np.full_like(self.false_warnings["drive"], -1),
        )
        return self._score(CLASS, labels, self.closures[CLASS], rates)

    @cached_property
    def by_attribute(self) -> list[Breakdown]:
        return [self._break_down(grouping) for grouping in self._groupings]

    @cached_property
    def by_driver(self) -> Breakdown:
        return self._break_down(self.pool.drivers)

    @cached_property
    def _exposure(self) -> dict[str, NDArray]:
        """The usable time in one row for each drive, since no group splits a drive."""
        minutes, drives = self.pool.minutes, np.flatnonzero(self.included)
        usable_s = np.bincount(minutes["drive"], minutes["usable_s"], len(self.included))
        return {"drive": drives, "usable_s": usable_s[drives]}

    def _break_down(self, grouping: Grouping) -> Breakdown:
        grouping = grouping.among(self.included)
        of_drive, of_false, of_closure = (
            grouping.of_drive[rows["drive"]]
            for rows in (self._exposure, self.false_warnings, self.closures)
        )
        false = np.bincount(of_false, minlength=grouping.size).astype(np.float64)
        usable_s = np.bincount(of_drive, self._exposure["usable_s"], grouping.size).astype(float)
        per_hour = self.scoring.false_rates.estimate(false, self._exposure, of_drive)
        return self._score(
            grouping.name,
            [grouping.title(group) for group in range(grouping.size)],
            np.where(self.closures[CLASS] > 0, of_closure, -1),
            (usable_s, false, per_hour, of_false),
        )

    def _score(
        self,
        name: str,
        labels: list[str],
        group_of_closure: IndexArray,
        rates: tuple[FloatArray, FloatArray, Estimate, IndexArray],
    ) -> Breakdown:
        size, placed = len(labels), group_of_closure >= 0
        group, person = group_of_closure[placed], self.pool.person[self.closures["drive"][placed]]
        response, delay_s = self.closures["response"][placed], self.closures["delay_s"][placed]
        warned = response != Response.MISSED
        counts = np.bincount(group * len(Response) + response, minlength=size * len(Response))
        return Breakdown(
            name,
            labels,
            group_of_closure,
            counts.reshape(size, len(Response)),
            estimate_shares(group, person, warned, size),
            estimate_shares(group, person, response == Response.IN_TIME, size),
            estimate_medians(group[warned], delay_s[warned], size),
            *rates,
        )

    # Against KSS

    def get_driver_id(self, drive: int) -> str:
        return self.pool.drivers.labels[self.pool.drivers.of_drive[drive]]

    @cached_property
    def counted_tests(self) -> list[KssTest]:
        """The tests that enter a sensitivity: those of a known driver, with an event."""
        events = Outcome.TRUE_POSITIVE, Outcome.FALSE_NEGATIVE
        return [t for t in self.tests if t.result.outcome in events and self.get_driver_id(t.drive)]

    @cached_property
    def participants(self) -> list[Participant]:
        counts = Counter(
            (self.get_driver_id(t.drive), t.result.outcome) for t in self.counted_tests
        )
        tallies = (
            Participant(
                name, counts[name, Outcome.TRUE_POSITIVE], counts[name, Outcome.FALSE_NEGATIVE]
            )
            for name in self.pool.drivers.labels
        )
        return [each for each in tallies if each.true_positives or each.false_negatives]

    @property
    def rating_interval_s(self) -> float:
        """The longest usual time between ratings in any test that counts."""
        return max((test.interval_s for test in self.counted_tests), default=0)

    @property
    def ratings_are_far_apart(self) -> bool:
        return round(self.rating_interval_s) > MINUTE_S * self.settings.far_apart_min

    @cached_property
    def acceptance(self) -> Acceptance:
        sensitivities = [each.sensitivity for each in self.participants]
        return Acceptance.judge(sensitivities, self.settings, self.ratings_are_far_apart)

    @cached_property
    def conditions(self) -> list[Condition]:
        count, needed = len(self.participants), self.settings.participants
        text = f"{format_count(needed, 'participant')} with a true positive or a false negative"
        return [
            Condition(text, count >= needed, f"{count:,}"),
            *map(self._check_light, (DAY, NIGHT)),
        ]

    @cached_property
    def false_alarms(self) -> tuple[int, float, tuple[float, float, float]]:
        """Return their number, the seconds tested, and their rate per hour with its interval."""
        tests = [test for test in self.tests if test.result.outcome is not Outcome.EXCLUDED]
        counts = np.array([len(test.result.false_alarms_s) for test in tests], np.float64)
        hours = np.array([max(test.result.end_s - test.start_s, 0) for test in tests]) / HOUR_S
        if (tested_s := float(HOUR_S * hours.sum())) < MIN_RATE_S:
            return int(counts.sum()), tested_s, (np.nan, np.nan, np.nan)
        each = np.arange(len(tests))
        dispersion = Dispersion.estimate(counts, hours, each, np.zeros_like(each))
        rate = dispersion.estimate_rates(
            counts.sum(keepdims=True), hours.sum(keepdims=True), hours.sum() ** 2 / (hours @ hours)
        )
        return int(counts.sum()), tested_s, rate.at(0)

    def _check_light(self, light: str) -> Condition:
        text = f"A true positive by {light}"
        hits = [test for test in self.counted_tests if test.result.outcome is Outcome.TRUE_POSITIVE]
        if count := sum(test.light == light and test.light_is_sure for test in hits):
            return Condition(text, True, f"{count:,}")
        if unsure := sum(not test.light_is_sure for test in hits):
            return Condition(text, None, f"{unsure:,} with no confirmed clock time")
        return Condition(text, False, "none")
