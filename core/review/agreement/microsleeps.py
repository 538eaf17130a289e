"""Compare two reviewers' microsleeps as events, and settle each difference with one verdict.

Both judge the same closures: whatever the model or either reviewer took for a microsleep or a
possible one. Where a closure begins and ends is no part of a verdict.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self, TypeVar

import numpy as np

from ...events import SLEEP_KINDS, Events, EventStatus
from ...eyes import EventKind
from ...signals import Interval, Intervals
from ...sleepiness import Findings
from ...utils import LidwatchError
from .. import edits
from ..corrections import Edit
from ..records import SecondVerdict, Settlement
from ..review import Review
from ..state import ReviewState
from .metrics import Agreement
from .opinions import SecondLabels, load_second_verdicts

R = TypeVar("R", SecondVerdict, Settlement)
MIN_LABELLED_SHARE = 0.5
"""A second reviewer's labels say that a closure is no microsleep if they cover this much of it."""


class Closure(NamedTuple):
    """A closure, with whether each reviewer calls it a microsleep. None is no verdict."""

    first: int
    last: int
    first_says: bool | None
    """For a settled closure, this and `second_says` are the verdicts from before it was settled."""
    second_says: bool | None
    second_reason: str
    settled: bool
    """Whether a final verdict was given after the two were compared."""
    counted: bool
    """Whether it is a microsleep in the review now."""

    @property
    def needs_settling(self) -> bool:
        """Whether the second reviewer's verdict still stands against the first's, or alone."""
        return not self.settled and self.second_says not in (None, self.first_says)


@dataclass(frozen=True, eq=False)
class MicrosleepComparison:
    """What a second reviewer has said of a drive's closures, read once. Edits do not outdate it."""

    verdicts: tuple[SecondVerdict, ...]
    labels: SecondLabels | None
    found_by_model: Intervals

    @classmethod
    def load(cls, state: ReviewState, labels: SecondLabels | None = None) -> Self:
        """Read the blind verdicts and, unless they are given, the blind labels of a main review."""
        findings = state.findings
        uncorrected = replace(findings, codes=np.zeros_like(findings.codes), verdicts={})
        return cls(
            load_second_verdicts(state),
            labels or SecondLabels.load(state),
            _to_intervals(_select_sleep(uncorrected.events)),
        )

    def list_closures(self, state: ReviewState) -> list[Closure]:
        """List the closures in order, with the verdicts on them as the review is now."""
        events, settlements = _select_sleep(state.events), state.records_of(Settlement)
        judged = Intervals.from_pairs(each.interval for each in (*self.verdicts, *settlements))
        parts = [self.found_by_model, _to_intervals(events), judged]
        parts += [self.labels.microsleeps] if self.labels else []
        closures = []
        for first, last in _join_overlapping(Intervals.concatenate(*parts)):
            first, last = max(first, state.trim_range[0]), min(last, state.trim_range[1])
            if first > last or Intervals.from_pairs([(first, last)]).within(state.left_out):
                continue
            standing = events.overlapping(first, last).not_rejected
            says, reason = self._find_second_verdict(first, last)
            first_says = _find_first_verdict(standing)
            settlement = next(_overlapping(settlements, first, last), None)
            if settlement:
                first_says, says = settlement.first_said, settlement.second_said
            counted = EventKind.MICROSLEEP in standing.kind
            closures.append(
                Closure(first, last, first_says, says, reason, bool(settlement), counted)
            )
        return closures

    def measure_edges(self, state: ReviewState) -> float:
        """Return the median gap in seconds between the two reviewers' edges of one microsleep.

        It is NaN unless the second reviewer labelled frames, and both have a microsleep in them.
        """
        events, times, gaps_s = state.events.not_rejected, state.times, []
        events = events.where(events.kind == EventKind.MICROSLEEP)
        for first, last in self.labels.microsleeps if self.labels else ():
            if len(same := events.overlapping(first, last)):
                gaps_s += [same.start_s[0] - times.starts[first], same.end_s[-1] - times.ends[last]]
        return float(np.median(np.abs(gaps_s))) if gaps_s else math.nan

    def _find_second_verdict(self, first: int, last: int) -> tuple[bool | None, str]:
        """Return their verdict and its reason or, failing that, what their labels amount to."""
        if given := list(_overlapping(self.verdicts, first, last)):
            verdict = max(given, key=lambda each: each.is_microsleep)
            return verdict.is_microsleep, verdict.reason
        if self.labels and Intervals.from_pairs([(first, last)]).overlaps(self.labels.microsleeps):
            return True, ""
        if self.labels and self.labels.covered[first : last + 1].mean() >= MIN_LABELLED_SHARE:
            return False, ""
        return None, ""


def tabulate_verdicts(closures: Iterable[Closure]) -> Agreement:
    """Count the closures that both judged, from before any settling. Row and column 0 are "yes"."""
    confusion = np.zeros((2, 2), np.int64)
    for each in closures:
        if each.first_says is not None and each.second_says is not None:
            confusion[int(not each.first_says), int(not each.second_says)] += 1
    return Agreement(confusion)


def list_closures_to_judge(blind: ReviewState) -> list[Interval]:
    """List the closures for a second reviewer's blind verdicts, without what is said of them."""
    with Review.open(blind.folder.parent, read_only=True) as main:
        closures = MicrosleepComparison.load(main.state).list_closures(main.state)
    return [(each.first, each.last) for each in closures]


def find_second_verdict(blind: ReviewState, first: int, last: int) -> SecondVerdict | None:
    """Return the verdict that a blind review holds on a closure, if any."""
    return next(_overlapping(blind.records_of(SecondVerdict), first, last), None)


def give_second_verdict(blind: Review, verdict: SecondVerdict) -> None:
    """Store a second reviewer's verdict on a closure, in place of any that they gave before."""
    earlier = _overlapping(blind.state.records_of(SecondVerdict), *verdict.interval)
    text = "Call it a microsleep" if verdict.is_microsleep else "Call it no microsleep"
    text += f": {verdict.reason}" if verdict.reason else ""
    blind.store(text, verdict, remove=[each.key for each in earlier])


def settle_closure(
    review: Review, closure: Closure, is_microsleep: bool, reason: str = ""
) -> Interval:
    """Give a closure its final verdict, which confirms or rejects it, as one undo step."""
    if closure.second_says is None:
        raise LidwatchError(f"{review.state.name}: the second reviewer has not judged this closure")
    first, last, visible = closure.first, closure.last, review.state.signals.visible
    record = Settlement(first, last, closure.first_says, closure.second_says)
    earlier = _overlapping(review.state.records_of(Settlement), first, last)
    settled = Edit("", records=(record,), removed=tuple(each.key for each in earlier))

    def make_edit(findings: Findings) -> Edit:
        events = _select_sleep(findings.events).overlapping(first, last)
        if is_microsleep:
            verdict = _confirm(findings, events, first, last)
        else:
            verdict = edits.reject(
                findings, list(events.not_rejected), reason or closure.second_reason, visible
            )
        text = "Settle as a microsleep" if is_microsleep else "Settle as no microsleep"
        return edits.combine(text, [verdict, settled])

    return review.apply(make_edit)


def _confirm(findings: Findings, events: Events, first: int, last: int) -> Edit:
    """Confirm a closure's events, restoring rejected ones, or else make a microsleep of it."""
    if not len(events):
        return edits.confirm_as_microsleep(findings, first, last)
    standing = events.not_rejected
    return edits.confirm(findings, list(standing if len(standing) else events))


def _find_first_verdict(standing: Events) -> bool | None:
    """Return the first reviewer's verdict on a closure in which these events are not rejected."""
    if not len(standing):
        return False
    return True if EventStatus.CONFIRMED in standing.status else None


def _select_sleep(events: Events) -> Events:
    return events.where(events.of_kinds(SLEEP_KINDS))


def _to_intervals(events: Events) -> Intervals:
    return Intervals(events.start_frame, events.end_frame)


def _join_overlapping(intervals: Intervals) -> Intervals:
    """Join the intervals that share a frame. Those that only touch are different closures."""
    doubled = Intervals(2 * intervals.first, 2 * intervals.last).union()
    return Intervals(doubled.first // 2, doubled.last // 2)


def _overlapping(records: Sequence[R], first: int, last: int) -> Iterator[R]:
    return (each for each in records if each.first <= last and each.last >= first)
