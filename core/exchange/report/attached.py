"""What a drive's report says of attached signals and warnings, and of the team's tags."""

import math
from collections.abc import Iterator

import numpy as np

from ...attachments import WarningOutcome, WarningScore, distance_closed_m
from ...events import Event, EventStatus
from ...eyes import EventKind
from ...review import ReviewState
from ...utils import format_count
from .document import Block, Heading, Paragraph, ReportTable
from .phrases import format_length, format_moment

MAX_ROWS = 50
WARNING_VERDICTS = {EventStatus.CONFIRMED: "Justified", EventStatus.REJECTED: "False warning"}


def score_warnings(review: ReviewState) -> WarningScore | None:
    """Return how the warnings answered the events, or None if no log is attached."""
    attachments = review.attachments
    return (
        attachments.score(review.events, review.trim_range_s) if attachments.has_warnings else None
    )


class EventContext:
    """Says what the vehicle and its warning system did during each microsleep."""

    def __init__(self, review: ReviewState) -> None:
        self._events, self._score = review.events, score_warnings(review)
        self._speed_kmh = review.attachments.speed_kmh(self._events.start_s)
        self._distance_m = np.full(len(self._events), np.nan)
        if review.attachments.speed:
            self._distance_m = distance_closed_m(self._events, review.findings, review.attachments)

    def describe(self, event: Event) -> list[tuple[str, str]]:
        """Return a label and a text for each thing that is known."""
        row, remarks = self._find_row(event), []
        if math.isfinite(speed := self._speed_kmh[row]):
            metres = self._distance_m[row]
            distance = f", and {metres:,.0f} m with the eyes closed" if metres >= 0 else ""
            remarks.append(("Vehicle", f"{speed:.0f} km/h{distance}"))
        if warning := self.describe_warning(event):
            remarks.append(("Warning", warning))
        return remarks

    def describe_warning(self, event: Event) -> str:
        if not self._score or event.status is EventStatus.REJECTED:
            return ""
        row = self._find_row(event)
        if math.isnan(delay_s := self._score.warned_after_s[row]):
            return "missed" if self._score.outcome[row] == WarningOutcome.MISSED else "none"
        delay = f"{abs(delay_s):.2f} s {'after' if delay_s >= 0 else 'before'} the start"
        return ", ".join(filter(None, (self._score.outcome[row].replace("_", " "), delay)))

    def summarise(self) -> Iterator[str]:
        """Yield the sentences for the findings."""
        events = self._events
        counted = (events.kind == EventKind.MICROSLEEP) & (events.status != EventStatus.REJECTED)
        metres = self._distance_m[counted & np.isfinite(self._distance_m)]
        if len(metres):
            known = f" (the speed is known for {len(metres):,})" * bool(len(metres) < counted.sum())
            most = f", and {metres.max():,.0f} m at most in one" * (len(metres) > 1)
            yield (
                f"In the microsleeps{known}, the vehicle covered {metres.sum():,.0f} m with the"
                f" driver's eyes closed{most}."
            )
        if (score := self._score) and counted.any():
            yield (
                f"Of {format_count(int(counted.sum()), 'microsleep')}, the warning system answered"
                f" {score.in_time:,} in time and {score.late:,} late, and missed {score.missed:,}."
            )
        if score and len(score.unexplained):
            yield f"It gave {format_count(len(score.unexplained), 'warning')} with no microsleep."

    def _find_row(self, event: Event) -> int:
        events = self._events
        same = (events.start_frame == event.start_frame) & (events.end_frame == event.end_frame)
        return next(row for row in np.flatnonzero(same).tolist() if events[row].kind == event.kind)


def build_warnings_section(review: ReviewState) -> Iterator[Block]:
    """Score the attached warnings, and list those that no event explains."""
    if not (score := score_warnings(review)):
        return
    yield Heading("Warnings")
    given = f"The log has {format_count(len(score.warnings), 'warning')} in this drive."
    if not math.isnan(score.median_delay_s):
        given += f" The median delay from a microsleep's start was {score.median_delay_s:.2f} s."
    yield Paragraph(given)
    events, rows = review.events, []
    for title, chosen in ("Confirmed", events.reviewed), ("Awaiting a verdict", ~events.reviewed):
        if any(counts := [int((score.outcome[chosen] == each).sum()) for each in WarningOutcome]):
            rows.append((title, *(f"{count:,}" for count in counts)))
    if rows:
        header = "Microsleeps", "Warned in time", "Warned late", "Missed"
        yield ReportTable(header, rows, widths=(37, 21, 21, 21))
    if unexplained := score.unexplained:
        verdicts = {
            frames: WARNING_VERDICTS.get(each.status)
            for frames, each in review.warning_verdicts.items()
        }
        intervals = unexplained.frames(review.times).pairs
        rows = [
            (format_moment(review, max(start_s, 0)), kind, verdicts.get(frames) or "Unreviewed")
            for start_s, kind, frames in zip(
                unexplained.start_s, unexplained.type, intervals, strict=True
            )
        ]
        title = "Warnings with no microsleep"
        if len(rows) > MAX_ROWS:
            title += f": the first {MAX_ROWS} of {len(rows):,}"
        yield ReportTable(("At", "Type", "Verdict"), rows[:MAX_ROWS], title, widths=(50, 29, 21))


def build_tags_section(review: ReviewState) -> Iterator[Block]:
    """Give the number and the total length of each tag that is marked."""
    events, rows = review.events.not_rejected, []
    for kind in review.tag_kinds:
        if len(marked := events.where(events.kind == kind)):
            total = format_length(float(marked.duration_ms.sum()) / 1000)
            rows.append(
                (kind.label, f"{len(marked):,}", total, format_moment(review, marked.start_s[0]))
            )
    if rows:
        yield Heading("Tags")
        yield ReportTable(("Tag", "Marked", "In all", "First at"), rows, widths=(26, 12, 16, 46))
