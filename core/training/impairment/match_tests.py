"""Match each reaction test to an interval of a drive, and measure its indices there."""

import re
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from pathlib import PureWindowsPath

import numpy as np

from ...sleepiness import DriveData
from ...sleepiness.impairment import ImpairmentIndices
from ...utils import Job, Progress, fold_text, format_timecode, normalise_id
from ..experiment.drives import TrainingDrive
from .reaction_tests import ReactionTest

DEFAULT_LENGTH_S = 600.0


@dataclass(frozen=True)
class _TimedDrive:
    """A drive with the clock time of its first frame, if that is known."""

    drive: TrainingDrive
    clock: datetime | None
    duration_s: float

    def locate(self, moment: datetime | None) -> float | None:
        """Convert a clock time to seconds into the drive; None if it is not within the drive."""
        if not (moment and self.clock):
            return None
        time_s = (moment.replace(tzinfo=None) - self.clock).total_seconds()
        return time_s if 0 <= time_s < self.duration_s else None


def match_and_measure(tests: list[ReactionTest], drives: list[TrainingDrive]) -> Job[list[str]]:
    """Fill in each test's review, interval and indices. Return a message for each with no drive."""
    by_driver: dict[str, list[_TimedDrive]] = {}
    for done, drive in enumerate(drives):
        yield Progress("Matching tests to drives", done, len(drives))
        with drive.open() as state:
            timed = _TimedDrive(drive, state.clock_start, state.times.duration)
        by_driver.setdefault(normalise_id(drive.driver), []).append(timed)

    tests_in: dict[_TimedDrive, list[ReactionTest]] = {}
    test_numbers, unmatched = {test.order for test in tests}, []
    for person in dict.fromkeys(test.person for test in tests):
        own_tests = [test for test in tests if test.person == person]
        own_drives = by_driver.get(normalise_id(person), [])
        matches = dict(_match_tests(own_tests, own_drives, drives, test_numbers))
        for test in own_tests:
            if test in matches:
                tests_in.setdefault(matches[test], []).append(test)
            else:
                reason = _explain_unmatched(test, own_tests, own_drives)
                unmatched.append(str(test.row.error(f"{test} is left out: {reason}")))

    for done, (timed, own_tests) in enumerate(tests_in.items()):
        yield Progress("Measuring the indices", done, len(tests_in))
        with timed.drive.open() as state:
            _measure_indices(own_tests, timed, state)
    return unmatched


def _explain_unmatched(
    test: ReactionTest, tests: list[ReactionTest], own: list[_TimedDrive]
) -> str:
    if not own:
        return f"no review has the driver id {test.person}"
    if any(other.review for other in tests):
        return "the row names no review"
    return "none of this driver's reviews has its clock time or ends in its number"


def _match_tests(
    tests: list[ReactionTest],
    own: list[_TimedDrive],
    all_drives: list[TrainingDrive],
    test_numbers: set[float],
) -> list[tuple[ReactionTest, _TimedDrive]]:
    """Match one person's tests to their drives, by the first rule that is unambiguous.

    The rules, in order: the review that the row names; the test's clock time; the person's only
    drive; the number that ends a drive's name; the order of the drives' clock times.
    """
    if any(test.review for test in tests):
        return [(test, _find_named_drive(test, own, all_drives)) for test in tests if test.review]
    if not own:
        return []
    by_clock = [(t, timed) for t in tests for timed in own if timed.locate(t.began) is not None]
    if by_clock and len(by_clock) == len({test for test, _ in by_clock}) >= len(own):
        return by_clock
    if len(own) == 1 and (len(tests) == 1 or all(test.start_s is not None for test in tests)):
        return [(test, own[0]) for test in tests]
    by_number = {_find_last_number(timed.drive.name): timed for timed in own}
    # If one name ends in a number that no test has, the numbers may all be dates.
    if len(by_number) == len(own) and by_number.keys() <= test_numbers:
        return [(test, by_number[test.order]) for test in tests if test.order in by_number]
    clocks = {timed.clock: timed for timed in own if timed.clock}
    if len(clocks) == len(own) == len(tests):
        return list(zip(tests, (clocks[clock] for clock in sorted(clocks)), strict=True))
    raise tests[0].row.error(
        f"it is not clear which review of {tests[0].person} holds which test; add a column"
        " 'review' with the recording's name, or end each name in its test's number"
    )


def _find_last_number(name: str) -> float:
    numbers = re.findall(r"\d+", PureWindowsPath(name).stem)
    return float(numbers[-1]) if numbers else -1


def _find_named_drive(
    test: ReactionTest, own: list[_TimedDrive], all_drives: list[TrainingDrive]
) -> _TimedDrive:
    name = fold_text(PureWindowsPath(test.review).name)

    def has_name(drive: TrainingDrive) -> bool:
        spellings = drive.name, PureWindowsPath(drive.name).stem, drive.folder.name
        return name in map(fold_text, spellings)

    found = [timed for timed in own if has_name(timed.drive)]
    if len(found) == 1:
        return found[0]
    if found:
        raise test.row.error(f"{len(found)} reviews of {test.person} are named {test.review}")
    if other := next(filter(has_name, all_drives), None):
        raise test.row.error(f"{test.review} has the driver id {other.driver}, not {test.person}")
    raise test.row.error(f"{test.review} is not among the reviews")


def _measure_indices(tests: list[ReactionTest], timed: _TimedDrive, drive: DriveData) -> None:
    intervals = [_locate_test(test, timed, drive) for test in tests]
    in_order = sorted(zip(intervals, tests, strict=True), key=lambda pair: pair[0])
    for ((_, end_s), first), ((start_s, _), second) in pairwise(in_order):
        if start_s < end_s:
            raise second.row.error(
                f"{first} and {second} overlap in {drive.name}; give each its start_s"
            )
    indices = ImpairmentIndices(drive)
    table = indices.between(indices.available, *np.array(intervals).T)
    for test, interval, row in zip(tests, intervals, table, strict=True):
        test.review, (test.start_s, test.end_s) = drive.name, interval
        test.fingerprint = timed.drive.fingerprint
        test.indices = dict(zip(indices.available, row.tolist(), strict=True))


def _locate_test(test: ReactionTest, timed: _TimedDrive, drive: DriveData) -> tuple[float, float]:
    """Return a test's start and end in seconds. With no times given, it is the whole drive."""
    given_start_s = timed.locate(test.began) if test.start_s is None else test.start_s
    start_s = given_start_s or 0.0
    if test.end_s is not None:
        end_s = test.end_s
    elif test.length_s or given_start_s is not None:
        end_s = start_s + (test.length_s or DEFAULT_LENGTH_S)
    else:
        start_s, end_s = drive.trim_range_s
    if not 0 <= start_s < min(end_s, timed.duration_s):
        raise test.row.error(
            f"{start_s:g} to {end_s:g} s is not an interval of {drive.name},"
            f" which lasts {format_timecode(timed.duration_s)}"
        )
    return start_s, end_s
