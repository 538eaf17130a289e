"""Each microsleep with its evidence, and the notes. Whatever is left out is counted."""

from collections.abc import Iterator, Sequence

from ..events.events import Event, Kind, Status
from ..jobs import Job
from ..review.notes import Note
from ..review.snapshot import Snapshot
from ..wording import counted
from .authors import Authors
from .document import Block, Card, Heading, Table, Text, Tile
from .filmstrips import filmstrips
from .phrases import VERDICTS, length, moment

MOST_CARDS, MOST_REJECTED_CARDS = 40, 8
MOST_ROWS = 200
ABOUT_REJECTED = Text("These were taken for microsleeps, and count in no figure.", "aside")
ABOUT_PICTURES = Text(
    "Pictures show the eyes only, brightened where the footage is dark."
    " Their times count from the start of the closure.",
    "aside",
)

Numbered = tuple[int, Event]


def microsleeps(review: Snapshot, authors: Authors) -> Job[list[Block]]:
    events = review.events.where(review.events.kind == Kind.MICROSLEEP)
    rejected = events.status == Status.REJECTED
    groups = [
        ("Microsleeps", "", *_split(list(events.where(~rejected)), MOST_CARDS)),
        ("Rejected by a reviewer", "R", *_split(list(events.where(rejected)), MOST_REJECTED_CARDS)),
    ]
    carded = [event for _, _, shown, _ in groups for _, event in shown]
    strips, trouble = yield from filmstrips(review, carded)
    strip_of = iter(strips)
    blocks: list[Block] = []
    for title, prefix, shown, rest in groups:
        if not shown:
            continue
        blocks.append(Heading(title))
        if trouble and len(blocks) == 1:
            blocks.append(Text(trouble, "warning"))
        if prefix:
            blocks.append(ABOUT_REJECTED)
        elif any(strips):
            blocks.append(ABOUT_PICTURES)
        if rest:
            blocks.append(Text(_left_out(len(shown), len(rest))))
        blocks += [_card(review, authors, f"{prefix}{n}", e, next(strip_of)) for n, e in shown]
        if rest:
            blocks.append(_table(review, prefix, sorted(rest[:MOST_ROWS])))
    return [*blocks, *_other_notes(review, carded)]


def _split(events: list[Event], most: int) -> tuple[list[Numbered], list[Numbered]]:
    """Those to show in full, in order of time, and the rest from the weightiest down."""
    ranked = sorted(enumerate(events, 1), key=lambda item: -item[1].closed_ms)
    confirmed = [item for item in ranked if item[1].status is Status.CONFIRMED]
    # Neither the confirmed nor the longest may crowd the others out.
    first = dict([*confirmed[: most // 2], *ranked])
    ranked = list(first.items())
    return sorted(ranked[:most]), ranked[most:]


def _left_out(shown: int, rest: int) -> str:
    text = (
        f"Of these {shown + rest:,}, {shown} are shown in full: the longest, with up to half of the"
        f" places kept for confirmed ones. A table lists the next {min(rest, MOST_ROWS):,}."
    )
    if rest > MOST_ROWS:
        text += f" Left out: the shortest {rest - MOST_ROWS:,}. The export of events has them all."
    return text


def _card(review: Snapshot, authors: Authors, number: str, event: Event, strip: list[Tile]) -> Card:
    facts = (
        f"Eyes closed for {event.closed_ms / 1000:.2f} s; {event.duration_ms / 1000:.2f} s from"
        f" open to open. Frames {event.start_frame} to {event.end_frame}."
    )
    facts += " Its start or end was not seen, so it may have lasted longer." * event.cut_off
    facts += " It falls within a yawn." * event.in_yawn
    remarks = [("Reason", event.reason)] if event.reason else []
    remarks += [(f"Note by {note.who}", note.text) for note in review.notes if _on(note, event)]
    if event.status is not Status.UNREVIEWED and (author := authors.of(event)):
        remarks.append((f"{event.status.capitalize()} by", author))
    title = f"No. {number} at {moment(review, event.start_s)}"
    return Card(title, VERDICTS[event.status], event.status, facts, strip, remarks)


def _table(review: Snapshot, prefix: str, events: Sequence[Numbered]) -> Table:
    rows = [
        (
            f"{prefix}{number}",
            moment(review, event.start_s),
            "at least " * event.cut_off + length(event.closed_ms / 1000),
            VERDICTS[event.status] + (f": {event.reason}" if event.reason else ""),
        )
        for number, event in events
    ]
    return Table(("No.", "At", "Eyes closed", "Verdict"), rows, (10, 30, 20, 40))


def _other_notes(review: Snapshot, carded: Sequence[Event]) -> Iterator[Block]:
    notes = [note for note in review.notes if not any(_on(note, event) for event in carded)]
    if notes:
        yield Heading("Other notes" if len(notes) < len(review.notes) else "Notes")
        starts = review.times.starts
        rows = [(moment(review, starts[n.first]), n.who, n.text) for n in notes[:MOST_ROWS]]
        yield Table(("At", "By", "Note"), rows, (26, 18, 56))
    if len(notes) > MOST_ROWS:
        later = counted(len(notes) - MOST_ROWS, "later note")
        yield Text(f"Left out: {later}. The export of notes has them all.")


def _on(note: Note, event: Event) -> bool:
    return note.first <= event.end_frame and note.last >= event.start_frame
