"""Each microsleep with its evidence, and the notes. Whatever is left out is counted."""

from collections.abc import Iterator, Sequence

from ...events.events import Event, EventKind, EventStatus
from ...review.corrections import Note
from ...review.state import ReviewState
from ...utils.jobs import Job
from ...utils.text import format_count
from .document import Block, Card, Heading, Paragraph, ReportTable, StripTile
from .filmstrips import make_filmstrips
from .methods import Authorship
from .phrases import STATUS_LABELS, format_length, format_moment

MAX_CARDS, MAX_REJECTED_CARDS = 40, 8
MAX_ROWS = 200
ABOUT_REJECTED = Paragraph("These were taken for microsleeps, and count in no figure.", "aside")
ABOUT_IMAGES = Paragraph(
    "Pictures show the eyes only, brightened where the footage is dark."
    " Their times count from the start of the closure.",
    "aside",
)

NumberedEvent = tuple[int, Event]


def build_microsleep_sections(review: ReviewState, authors: Authorship) -> Job[list[Block]]:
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
    carded = [event for _, _, shown, _ in groups for _, event in shown]
    strips, trouble = yield from make_filmstrips(review, carded)
    strip_of = iter(strips)
    blocks: list[Block] = []
    for title, prefix, shown, rest in groups:
        if not shown:
            continue
        blocks.append(Heading(title))
        if trouble and len(blocks) == 1:
            blocks.append(Paragraph(trouble, "warning"))
        if prefix:
            blocks.append(ABOUT_REJECTED)
        elif any(strips):
            blocks.append(ABOUT_IMAGES)
        if rest:
            blocks.append(Paragraph(_describe_omitted(len(shown), len(rest))))
        blocks += [_make_card(review, authors, f"{prefix}{n}", e, next(strip_of)) for n, e in shown]
        if rest:
            blocks.append(_make_table(review, prefix, sorted(rest[:MAX_ROWS])))
    return [*blocks, *_build_notes_section(review, carded)]


def _choose_cards(
    events: list[Event], most: int
) -> tuple[list[NumberedEvent], list[NumberedEvent]]:
    """Those to show in full, in order of time, and the rest from the weightiest down."""
    ranked = sorted(enumerate(events, 1), key=lambda item: -item[1].closed_ms)
    confirmed = [item for item in ranked if item[1].status is EventStatus.CONFIRMED]
    # Neither the confirmed nor the longest may crowd the others out.
    first = dict([*confirmed[: most // 2], *ranked])
    ranked = list(first.items())
    return sorted(ranked[:most]), ranked[most:]


def _describe_omitted(shown: int, rest: int) -> str:
    text = (
        f"Of these {shown + rest:,}, {shown} are shown in full: the longest, with up to half of the"
        f" places kept for confirmed ones. A table lists the next {min(rest, MAX_ROWS):,}."
    )
    if rest > MAX_ROWS:
        text += f" Left out: the shortest {rest - MAX_ROWS:,}. The export of events has them all."
    return text


def _make_card(
    review: ReviewState, authors: Authorship, number: str, event: Event, strip: list[StripTile]
) -> Card:
    facts = (
        f"Eyes closed for {event.closed_ms / 1000:.2f} s; {event.duration_ms / 1000:.2f} s from"
        f" open to open. Frames {event.start_frame} to {event.end_frame}."
    )
    facts += " Its start or end was not seen, so it may have lasted longer." * event.cut_off
    facts += " It falls within a yawn." * event.in_yawn
    remarks = [("Reason", event.reason)] if event.reason else []
    remarks += [
        (f"Note by {note.who}", note.text) for note in review.notes if _overlaps(note, event)
    ]
    if event.status is not EventStatus.UNREVIEWED and (author := authors.describe_last_edit(event)):
        remarks.append((f"{event.status.capitalize()} by", author))
    title = f"No. {number} at {format_moment(review, event.start_s)}"
    return Card(title, STATUS_LABELS[event.status], event.status, facts, strip, remarks)


def _make_table(review: ReviewState, prefix: str, events: Sequence[NumberedEvent]) -> ReportTable:
    rows = [
        (
            f"{prefix}{number}",
            format_moment(review, event.start_s),
            "at least " * event.cut_off + format_length(event.closed_ms / 1000),
            STATUS_LABELS[event.status] + (f": {event.reason}" if event.reason else ""),
        )
        for number, event in events
    ]
    return ReportTable(("No.", "At", "Eyes closed", "Verdict"), rows, (10, 30, 20, 40))


def _build_notes_section(review: ReviewState, carded: Sequence[Event]) -> Iterator[Block]:
    notes = [note for note in review.notes if not any(_overlaps(note, event) for event in carded)]
    if notes:
        yield Heading("Other notes" if len(notes) < len(review.notes) else "Notes")
        starts = review.times.starts
        rows = [(format_moment(review, starts[n.first]), n.who, n.text) for n in notes[:MAX_ROWS]]
        yield ReportTable(("At", "By", "Note"), rows, (26, 18, 56))
    if len(notes) > MAX_ROWS:
        later = format_count(len(notes) - MAX_ROWS, "later note")
        yield Paragraph(f"Left out: {later}. The export of notes has them all.")


def _overlaps(note: Note, event: Event) -> bool:
    return note.first <= event.end_frame and note.last >= event.start_frame
