"""Finding each reaction test in a review, and measuring its indices there."""

import re
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from pathlib import PureWindowsPath

import numpy as np

from ...review.state import ReviewState
from ...sleepiness.impairment.indices import ImpairmentIndices
from ...utils.jobs import Job, Progress
from ...utils.text import fold_text, normalise_id
from ...video.times import format_timecode
from ..experiment.drives import TrainingDrive
from .reaction_tests import ReactionTest

DEFAULT_LENGTH_S = 600.0


@dataclass(frozen=True)
class _TimedDrive:
    drive: TrainingDrive
    clock: datetime | None
    duration_s: float

    def locate(self, moment: datetime | None) -> float | None:
        if not (moment and self.clock):
            return None
        time_s = (moment.replace(tzinfo=None) - self.clock).total_seconds()
        return time_s if 0 <= time_s < self.duration_s else None


def match_and_measure(tests: list[ReactionTest], drives: list[TrainingDrive]) -> Job[list[str]]:
    """Fills in each test's review, stretch and indices. Says which rows have no review, and why."""
    own_drives: dict[str, list[_TimedDrive]] = {}
    for done, drive in enumerate(drives):
        yield Progress("Tying tests to drives", done, len(drives))
        with drive.open() as review:
            timed = _TimedDrive(drive, review.clock_start, review.times.duration)
        own_drives.setdefault(normalise_id(drive.driver), []).append(timed)
    held: dict[_TimedDrive, list[ReactionTest]] = {}
    numbers, untied = {test.order for test in tests}, []
    for person in dict.fromkeys(test.person for test in tests):
        own = [test for test in tests if test.person == person]
        theirs = own_drives.get(normalise_id(person), [])
        tied = dict(_match_tests(own, theirs, drives, numbers))
        for test in own:
            if test in tied:
                held.setdefault(tied[test], []).append(test)
            else:
                untied.append(
                    str(
                        test.row.error(
                            f"{test} is left out: {_explain_unmatched(test, own, theirs)}"
                        )
                    )
                )
    for done, (timed, own) in enumerate(held.items()):
        yield Progress("Measuring the indices", done, len(held))
        with timed.drive.open() as review:
            _measure_indices(own, timed, review)
    return untied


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
    everyone: list[TrainingDrive],
    numbers: set[float],
) -> list[tuple[ReactionTest, _TimedDrive]]:
    """One person's tests, by the first rule that leaves no doubt."""
    if any(test.review for test in tests):
        return [(test, _find_named_drive(test, own, everyone)) for test in tests if test.review]
    if not own:
        return []
    by_clock = [(t, timed) for t in tests for timed in own if timed.locate(t.began) is not None]
    if by_clock and len(by_clock) == len({test for test, _ in by_clock}) >= len(own):
        return by_clock
    if len(own) == 1 and (len(tests) == 1 or all(test.start_s is not None for test in tests)):
        return [(test, own[0]) for test in tests]
    by_number = {_last_number(timed.drive.name): timed for timed in own}
    # A name that ends in a number that no test has, such as a date's, casts doubt on all.
    if len(by_number) == len(own) and by_number.keys() <= numbers:
        return [(test, by_number[test.order]) for test in tests if test.order in by_number]
    clocks = {timed.clock: timed for timed in own if timed.clock}
    if len(clocks) == len(own) == len(tests):
        return list(zip(tests, (clocks[clock] for clock in sorted(clocks)), strict=True))
    raise tests[0].row.error(
        f"it is not clear which review of {tests[0].person} holds which test; add a column"
        " 'review' with the recording's name, or end each name in its test's number"
    )


def _last_number(name: str) -> float:
    found = re.findall(r"\d+", PureWindowsPath(name).stem)
    return float(found[-1]) if found else -1


def _find_named_drive(
    test: ReactionTest, own: list[_TimedDrive], everyone: list[TrainingDrive]
) -> _TimedDrive:
    wanted = fold_text(PureWindowsPath(test.review).name)

    def is_it(drive: TrainingDrive) -> bool:
        return wanted in map(
            fold_text, (drive.name, PureWindowsPath(drive.name).stem, drive.folder.name)
        )

    found = [timed for timed in own if is_it(timed.drive)]
    if len(found) == 1:
        return found[0]
    if found:
        raise test.row.error(f"{len(found)} reviews of {test.person} are named {test.review}")
    if other := next(filter(is_it, everyone), None):
        raise test.row.error(f"{test.review} has the driver id {other.driver}, not {test.person}")
    raise test.row.error(f"{test.review} is not among the reviews")


def _measure_indices(tests: list[ReactionTest], timed: _TimedDrive, review: ReviewState) -> None:
    stretches = [_locate_test(test, timed, review) for test in tests]
    in_order = sorted(zip(stretches, tests, strict=True), key=lambda pair: pair[0])
    for ((_, end_s), first), ((start_s, _), second) in pairwise(in_order):
        if start_s < end_s:
            raise second.row.error(
                f"{first} and {second} overlap in {review.name}; give each its start_s"
            )
    indices = ImpairmentIndices(review)
    table = indices.between(indices.available, *np.array(stretches).T)
    for test, stretch, row in zip(tests, stretches, table, strict=True):
        test.review, (test.start_s, test.end_s) = review.name, stretch
        test.fingerprint = timed.drive.fingerprint
        test.indices = dict(zip(indices.available, row.tolist(), strict=True))


def _locate_test(
    test: ReactionTest, timed: _TimedDrive, review: ReviewState
) -> tuple[float, float]:
    stated_s = timed.locate(test.began) if test.start_s is None else test.start_s
    start_s = stated_s or 0.0
    if test.end_s is not None:
        end_s = test.end_s
    elif test.length_s or stated_s is not None:
        end_s = start_s + (test.length_s or DEFAULT_LENGTH_S)
    else:
        start_s, end_s = review.trim_range_s
    if not 0 <= start_s < min(end_s, timed.duration_s):
        raise test.row.error(
            f"{start_s:g} to {end_s:g} s is not a stretch of {review.name},"
            f" which lasts {format_timecode(timed.duration_s)}"
        )
    return start_s, end_s
