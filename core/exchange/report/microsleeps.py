"""The sections of a drive's report that show each microsleep with its evidence, and the notes.

A long list is cut short, and the report says how much it leaves out.
"""

from collections.abc import Iterator, Sequence

from ...events import Event, EventStatus
from ...eyes import EventKind
from ...review import Note, ReviewState
from ...utils import Job, format_count
from .document import Block, Card, Heading, Paragraph, ReportTable, StripTile
from .filmstrips import make_filmstrips
from .methods import Authorship
from .phrases import STATUS_LABELS, format_closed_time, format_moment

MAX_CARDS, MAX_REJECTED_CARDS = 40, 8
MAX_ROWS = 200
ABOUT_REJECTED = Paragraph("These were detected as microsleeps, and count in no result.", "aside")
ABOUT_IMAGES = Paragraph(
    "Images show the eyes only, brightened where the footage is dark."
    " Their times count from the start of the closure.",
    "aside",
)

NumberedEvent = tuple[int, Event]


def build_microsleep_sections(review: ReviewState, authorship: Authorship) -> Job[list[Block]]:
    """Build the sections on microsleeps, on rejected ones, and on the remaining notes."""
    events = review.events.where(review.events.kind == EventKind.MICROSLEEP)
    rejected = events.status == EventStatus.REJECTED
    groups = [
        ("Microsleeps", "", *_choose_cards(list(events.where(~rejected)), MAX_CARDS)),
        (
            "Rejected by a reviewer",
            "R",
            *_choose_cards(list(events.where(rejected)), MAX_REJECTED_CARDS),
        ),
    ]
    with_cards = [event for _, _, shown, _ in groups for _, event in shown]
    strips, warning = yield from make_filmstrips(review, with_cards)
    next_strips = iter(strips)
    blocks: list[Block] = []
    for title, prefix, shown, rest in groups:
        if not shown:
            continue
        blocks.append(Heading(title))
        if warning and len(blocks) == 1:
            blocks.append(Paragraph(warning, "warning"))
        if prefix:
            blocks.append(ABOUT_REJECTED)
        elif any(strips):
            blocks.append(ABOUT_IMAGES)
        if rest:
            blocks.append(Paragraph(_describe_omitted(len(shown), len(rest))))
        blocks += [
            _make_card(review, authorship, f"{prefix}{n}", e, next(next_strips)) for n, e in shown
        ]
        if rest:
            blocks.append(_make_table(review, prefix, sorted(rest[:MAX_ROWS])))
    return [*blocks, *_build_notes_section(review, with_cards)]


def _choose_cards(
    events: list[Event], limit: int
) -> tuple[list[NumberedEvent], list[NumberedEvent]]:
    """Split events into those shown as cards (in order of time) and the rest (longest first)."""
    ranked = sorted(enumerate(events, 1), key=lambda item: -item[1].closed_ms)
    confirmed = [item for item in ranked if item[1].status is EventStatus.CONFIRMED]
    # Up to half of the cards go to confirmed events, so that longer ones cannot crowd them out.
    ranked = list(dict([*confirmed[: limit // 2], *ranked]).items())
    return sorted(ranked[:limit]), ranked[limit:]


def _describe_omitted(shown: int, rest: int) -> str:
    text = (
        f"Of these {shown + rest:,}, {shown} are shown in full: the longest, with up to half of the"
        f" places kept for confirmed ones. A table lists the next {min(rest, MAX_ROWS):,}."
    )
    if rest > MAX_ROWS:
        text += f" Left out: the shortest {rest - MAX_ROWS:,}. The export of events has them all."
    return text


def _make_card(
    review: ReviewState, authorship: Authorship, number: str, event: Event, strip: list[StripTile]
) -> Card:
    facts = (
        f"Eyes closed for {event.closed_ms / 1000:.2f} s; {event.duration_ms / 1000:.2f} s from"
        f" open to open. Frames {event.start_frame} to {event.end_frame}."
    )
    if event.cut_off:
        facts += " Its start or end was not seen, so it may have lasted longer."
    if event.in_yawn:
        facts += " It falls within a yawn."
    remarks = [("Reason", event.reason)] if event.reason else []
    remarks += [
        (f"Note by {note.who}", note.text) for note in review.notes if _overlaps(note, event)
    ]
    if event.status is not EventStatus.UNREVIEWED and (
        author := authorship.describe_last_edit(event)
    ):
        remarks.append((f"{event.status.capitalize()} by", author))
    title = f"No. {number} at {format_moment(review, event.start_s)}"
    return Card(title, STATUS_LABELS[event.status], event.status, facts, strip, remarks)


def _make_table(review: ReviewState, prefix: str, events: Sequence[NumberedEvent]) -> ReportTable:
    rows = [
        (
            f"{prefix}{number}",
            format_moment(review, event.start_s),
            format_closed_time(event),
            STATUS_LABELS[event.status] + (f": {event.reason}" if event.reason else ""),
        )
        for number, event in events
    ]
    return ReportTable(("No.", "At", "Eyes closed", "Verdict"), rows, widths=(10, 30, 20, 40))


def _build_notes_section(review: ReviewState, with_cards: Sequence[Event]) -> Iterator[Block]:
    """List the notes that no card shows."""
    notes = [
        note for note in review.notes if not any(_overlaps(note, event) for event in with_cards)
    ]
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
