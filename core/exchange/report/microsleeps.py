"""The sections of a drive's report that show each microsleep, certain or possible, and the notes.

A long list is cut short, and the report says how much it leaves out.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...events import Event, EventStatus
from ...eyes import EventKind
from ...review import Note, ReviewState
from ...utils import Job, format_count
from ..masking import is_masked
from .attached import EventContext
from .coverage import Authorship
from .document import Block, Card, Heading, Link, Paragraph, ReportTable, StripTile
from .filmstrips import make_filmstrips
from .phrases import STATUS_LABELS, format_closed_time, format_length, format_moment, format_percent

MAX_CARDS, MAX_POSSIBLE_CARDS, MAX_REJECTED_CARDS = 40, 20, 8
MAX_ROWS = 200
ABOUT_POSSIBLE = Paragraph(
    "These may be sleep, but could also be a downward glance, or the eyes were lost from view."
    " They count in no result until a reviewer confirms them.",
    "aside",
)
ABOUT_REJECTED = Paragraph(
    "These were detected as microsleeps or possible ones, and count in no result.", "aside"
)
ABOUT_IMAGES = Paragraph(
    "Images show the eyes only, brightened where the footage is dark."
    " Their times count from the start of the closure.",
    "aside",
)

NumberedEvent = tuple[int, Event]
ClipLinker = Callable[[Event], Link | None]


class Evidence(NamedTuple):
    """Where the facts about an event come from, besides the review's state."""

    authorship: Authorship
    context: EventContext
    link_clip: ClipLinker


def build_microsleep_sections(review: ReviewState, evidence: Evidence) -> Job[list[Block]]:
    """Build the sections on microsleeps, possible ones, rejected ones, and the other notes."""
    events = review.events
    counted, possible = (
        events.kind == kind for kind in (EventKind.MICROSLEEP, EventKind.POSSIBLE_MICROSLEEP)
    )
    rejected = (counted | possible) & (events.status == EventStatus.REJECTED)
    counted, possible = counted & ~rejected, possible & ~rejected
    groups = [
        (title, prefix, about, *_choose_cards(list(events.where(chosen)), limit))
        for title, prefix, about, chosen, limit in (
            ("Microsleeps", "", [], counted, MAX_CARDS),
            ("Possible microsleeps", "P", [ABOUT_POSSIBLE], possible, MAX_POSSIBLE_CARDS),
            ("Rejected by a reviewer", "R", [ABOUT_REJECTED], rejected, MAX_REJECTED_CARDS),
        )
    ]
    with_cards = [event for *_, shown, _ in groups for _, event in shown]
    strips, warning = yield from make_filmstrips(review, with_cards)
    next_strips = iter(strips)
    blocks: list[Block] = []
    for title, prefix, about, shown, rest in groups:
        if not shown:
            continue
        is_first = not blocks
        blocks += [Heading(title), *about]
        if is_first and warning:
            blocks.append(Paragraph(warning, "warning"))
        if is_first and any(strips):
            blocks.append(ABOUT_IMAGES)
        if rest:
            blocks.append(Paragraph(_describe_omitted(len(shown), len(rest))))
        blocks += [
            _make_card(review, evidence, f"{prefix}{n}", e, next(next_strips)) for n, e in shown
        ]
        if rest:
            blocks.append(_make_table(review, evidence, prefix, sorted(rest[:MAX_ROWS])))
    return [*blocks, *_build_notes_section(review, with_cards)]


def _choose_cards(
    events: list[Event], limit: int
) -> tuple[list[NumberedEvent], list[NumberedEvent]]:
    """Split events into those shown as cards (in order of time) and the rest (longest first)."""
    ranked = sorted(enumerate(events, 1), key=lambda item: -_measure_ms(item[1]))
    confirmed = [item for item in ranked if item[1].status is EventStatus.CONFIRMED]
    # Up to half of the cards go to confirmed events, so that longer ones cannot crowd them out.
    ranked = list(dict([*confirmed[: limit // 2], *ranked]).items())
    return sorted(ranked[:limit]), ranked[limit:]


def _measure_ms(event: Event) -> float:
    """Return how long the eyes were closed or, for a possible microsleep, may have been."""
    return event.closed_ms if event.kind.is_blink else event.duration_ms


def _describe_omitted(shown: int, rest: int) -> str:
    text = (
        f"Of these {shown + rest:,}, {shown} are shown in full: the longest, with up to half of the"
        f" places kept for confirmed ones. A table lists the next {min(rest, MAX_ROWS):,}."
    )
    if rest > MAX_ROWS:
        text += f" Left out: the shortest {rest - MAX_ROWS:,}. The export of events has them all."
    return text


def _make_card(
    review: ReviewState, evidence: Evidence, number: str, event: Event, strip: list[StripTile]
) -> Card:
    remarks = evidence.context.describe(event)
    remarks += [("Reason", event.reason)] if event.reason else []
    remarks += [
        (f"Note by {note.who}", note.text) for note in review.notes if _overlaps(note, event)
    ]
    if event.status is not EventStatus.UNREVIEWED and (
        author := evidence.authorship.describe_last_edit(event)
    ):
        remarks.append((f"{event.status.capitalize()} by", author))
    title = f"No. {number} at {format_moment(review, event.start_s)}"
    verdict, colour = STATUS_LABELS[event.status], event.status.value
    if not event.kind.is_blink and event.status is not EventStatus.REJECTED:
        verdict, colour = f"Possible: {verdict.lower()}", "possible"
    facts = " ".join(_list_facts(review, event))
    return Card(title, verdict, colour, facts, strip, remarks, evidence.link_clip(event))


def _list_facts(review: ReviewState, event: Event) -> Iterator[str]:
    closed_s, duration_s = event.closed_ms / 1000, event.duration_ms / 1000
    if event.kind.is_blink:
        yield f"Eyes closed for {closed_s:.2f} s; {duration_s:.2f} s from open to open."
    else:
        yield f"A possible microsleep of {duration_s:.2f} s."
        if not math.isnan(event.confidence):
            yield f"The software's probability of a closure is {format_percent(event.confidence)}."
    yield f"Frames {event.start_frame} to {event.end_frame}."
    if event.cut_off:
        yield "Its start or end was not seen, so it may have lasted longer."
    if event.in_yawn:
        yield "It falls within a yawn."
    if event.kind.is_blink and event.status is not EventStatus.REJECTED:
        by_length = review.definitions.classify_blinks(np.array([duration_s]), np.array([closed_s]))
        if by_length.item() != EventKind.MICROSLEEP:
            yield "It is under the threshold, and counts because a reviewer confirmed it as sleep."


def _make_table(
    review: ReviewState, evidence: Evidence, prefix: str, events: Sequence[NumberedEvent]
) -> ReportTable:
    rows: list[tuple[object, ...]] = [
        (
            f"{prefix}{number}",
            format_moment(review, event.start_s),
            format_closed_time(event)
            if event.kind.is_blink
            else f"possibly {format_length(event.duration_ms / 1000)}",
            STATUS_LABELS[event.status] + (f": {event.reason}" if event.reason else ""),
        )
        for number, event in events
    ]
    widths = {"No.": 8, "At": 30, "Eyes closed": 17, "Verdict": 25}
    links = (evidence.link_clip(event) for _, event in events)
    for name, width, cells in (
        ("Warning", 22, [evidence.context.describe_warning(event) for _, event in events]),
        ("Clip", 8, [link and link._replace(text="Play") for link in links]),
    ):
        if any(cells):
            widths[name] = width
            rows = [(*row, cell) for row, cell in zip(rows, cells, strict=True)]
    total = sum(widths.values())
    return ReportTable(list(widths), rows, widths=[100 * each // total for each in widths.values()])


def _build_notes_section(review: ReviewState, with_cards: Sequence[Event]) -> Iterator[Block]:
    """List the notes that no card shows."""
    notes = [
        note for note in review.notes if not any(_overlaps(note, event) for event in with_cards)
    ]
    if notes and is_masked(review):
        yield Paragraph(f"Withheld: {format_count(len(notes), 'other note')}.", "aside")
        return
    if notes:
        yield Heading("Other notes" if len(notes) < len(review.notes) else "Notes")
        starts = review.times.starts
        rows = [(format_moment(review, starts[n.first]), n.who, n.text) for n in notes[:MAX_ROWS]]
        yield ReportTable(("At", "By", "Note"), rows, widths=(26, 18, 56))
    if len(notes) > MAX_ROWS:
        later = format_count(len(notes) - MAX_ROWS, "later note")
        yield Paragraph(f"Left out: {later}. The export of notes has them all.")


def _overlaps(note: Note, event: Event) -> bool:
    return note.first <= event.end_frame and note.last >= event.start_frame
