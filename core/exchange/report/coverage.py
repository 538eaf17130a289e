"""The sections of a drive's report on how much was seen, how much reviewed, and by whom."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial

import numpy as np

from ...events import Event
from ...eyes import EventKind
from ...review import ReviewState
from ...review.agreement import summarise_agreement
from ...review.queue import ReviewQueue, reviewed_intervals
from ...review.storage import LogAction, LogEntry, ReviewLog, active_edits, decode_edit
from ...signals import Intervals
from ..masking import name_reviewer
from ..unseen import find_unseen_frames, measure_unseen
from .document import Block, Heading, Paragraph, ReportTable
from .phrases import STATUS_LABELS, format_date_time, format_length, format_moment, format_percent

MAX_GAPS, MIN_GAP_S = 5, 2.0
"""How many of the longest unseen stretches are listed, and the shortest that is."""


class Authorship:
    """Who edited which frames, from the review's log up to the state's revision."""

    def __init__(self, review: ReviewState) -> None:
        self.name_of = partial(name_reviewer, review)
        log = ReviewLog(review.folder)
        self.entries = [entry for entry in log.entries() if entry.number <= review.revision]
        self._edits = active_edits(self.entries)
        self._last_edit = np.full(len(review.times), -1, np.int32)
        for number, entry in enumerate(self._edits):
            edit = decode_edit(entry.details, len(review.times))
            rejected = [(v.first, v.last) for v in edit.verdicts if v.kind.spec.lowers_lids]
            for first, last, *_ in (*edit.labels, *rejected):
                self._last_edit[first : last + 1] = number

    def describe_last_edit(self, event: Event) -> str:
        """Return who last edited or judged an event's frames, and when; "" if nobody has."""
        number = self._last_edit[event.start_frame : event.end_frame + 1].max()
        if number < 0:
            return ""
        entry = self._edits[number]
        return f"{self.name_of(entry.who)}, {_format_entry_time(entry)}"


def _format_entry_time(entry: LogEntry) -> str:
    return format_date_time(datetime.fromisoformat(entry.time))


def build_usable_time_section(review: ReviewState) -> Iterator[Block]:
    """Say how much of the drive is usable, and give the share of each reason for the rest."""
    times, duration_s, unseen = review.times, review.duration_s, find_unseen_frames(review)
    yield Heading("Usable time")
    yield Paragraph(
        "Time is usable when the eyes are known to be open, partly closed or closed."
        " A microsleep at any other time would not have been counted."
    )
    if review.left_out_s:
        yield Paragraph(
            f"Besides the time below, {format_length(review.left_out_s)} at low speed is left out."
        )
    if not duration_s:
        return
    lengths_s = {"Usable": review.usable_share * duration_s}
    lengths_s |= {
        f"Unseen: {why.label}": s for why, s in measure_unseen(review).items() if s > 1e-3
    }
    rows = [
        (what, format_length(s), format_percent(s / duration_s)) for what, s in lengths_s.items()
    ]
    yield ReportTable(("Time", "Length", "Share"), rows, widths=(56, 24, 20))

    events = review.events.not_rejected
    possible = Intervals(events.start_frame, events.end_frame, times)
    in_possible = possible[events.kind == EventKind.POSSIBLE_MICROSLEEP].mask & unseen
    if possible_s := float(times.durations[in_possible].sum()):
        yield Paragraph(
            f"Of the unseen time, {format_length(possible_s)} is in possible microsleeps."
        )
    runs = Intervals.from_mask(unseen).with_times(times)
    runs = runs[runs.duration_s >= MIN_GAP_S]
    longest = sorted(zip(runs.duration_s, runs.first, runs.last, strict=True), reverse=True)
    rows = [
        (
            format_moment(review, times.starts.item(first)),
            format_length(length_s),
            review.signals.footage.main_reason((first, last)).label,
        )
        for length_s, first, last in longest[:MAX_GAPS]
    ]
    if rows:
        title = "The longest unseen stretches"
        yield ReportTable(("From", "Length", "Mainly"), rows, title, widths=(56, 24, 20))


def build_review_section(review: ReviewState, authorship: Authorship) -> Iterator[Block]:
    """Say how much was reviewed, with the verdicts by kind and the changes by reviewer."""
    yield Heading("What was reviewed, and by whom")
    events, queue = review.events, ReviewQueue(review)
    if len(queue):
        yield Paragraph(
            f"The queue, which holds what could change the conclusion: {queue.progress_text}."
        )
    if judged_s := float(reviewed_intervals(review).with_times(review.times).duration_s.sum()):
        share = judged_s / max(review.duration_s, judged_s)
        yield Paragraph(
            f"Verdicts and corrections cover {format_length(judged_s)}, which is"
            f" {format_percent(share)} of the drive. The rest is"
            " the software's result. Watching without giving a verdict leaves no record."
        )
    else:
        yield Paragraph("Nobody has given a verdict or corrected an eye state in this drive.")
    rows = []
    for kind in sorted(EventKind, key=lambda kind: (not kind.spec.prominent, not kind.is_blink)):
        if (chosen := events.kind == kind).any():
            counts = (f"{(events.status[chosen] == status).sum():,}" for status in STATUS_LABELS)
            reviewed = f"{events.reviewed[chosen].sum():,} of {chosen.sum():,}"
            rows.append((kind.label.capitalize(), reviewed, *counts))
    if rows:
        header = "Event", "Reviewed", *(status.capitalize() for status in STATUS_LABELS)
        yield ReportTable(header, rows, widths=(25, 17, 15, 12, 17, 14))
    changes = [entry for entry in authorship.entries if entry.action is not LogAction.LOCATE]
    rows = []
    for who in dict.fromkeys(entry.who for entry in changes):
        own = [entry for entry in changes if entry.who == who]
        first, last = map(_format_entry_time, (own[0], own[-1]))
        rows.append((authorship.name_of(who), f"{len(own):,}", first, last))
    if rows:
        yield ReportTable(("Reviewer", "Changes", "First", "Last"), rows, widths=(32, 14, 27, 27))


def build_agreement_sections(review: ReviewState) -> Iterator[Block]:
    """Give the agreement with the second reviewer and between the raters, if there are any."""
    for title, sentences, table in summarise_agreement(review, partial(name_reviewer, review)):
        yield Heading(title)
        yield Paragraph(" ".join(sentences))
        if table:
            yield ReportTable(table[0], table[1:])
