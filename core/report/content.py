"""What the report says, in the order in which a safety manager needs it."""

from datetime import datetime
from importlib.metadata import version

from ..jobs import Job, Progress
from ..review.snapshot import Snapshot
from .authors import Authors
from .basis import method, reviewing, usable_time
from .document import Document, Text
from .microsleeps import microsleeps
from .phrases import date_and_time, length
from .summary import summary
from .timeline import timeline


def describe(review: Snapshot) -> Job[Document]:
    yield Progress("Gathering the findings", 0, 1)
    yield from review.predicting()
    marks, warnings = [], list(review.notices)
    if review.synthetic:
        marks.append("SYNTHETIC")
        warnings.insert(0, "This footage was drawn by a program. It shows no real driver.")
    if not review.signals.complete:
        marks.append("UNFINISHED ANALYSIS")
    authors = Authors(review)
    evidence = yield from microsleeps(review, authors)
    blocks = [
        *(Text(warning, "warning") for warning in warnings),
        *summary(review),
        *timeline(review),
        *evidence,
        *usable_time(review),
        *reviewing(review, authors),
        *method(review),
    ]
    subtitle = f"A recording of {length(review.times.duration)}"
    if review.clock_start:
        source = "as the file claims" if review.clock_is_the_files else "as a reviewer set it"
        subtitle += f", starting {date_and_time(review.clock_start)} ({source})"
    if review.is_trimmed:
        subtitle += f", trimmed to a drive of {length(review.drive_s)}"
    if review.driver_id:
        subtitle += f". Driver id: {review.driver_id}"
    made = f"Made by Lidwatch {version('lidwatch')}, {date_and_time(datetime.now().astimezone())}"
    return Document(review.name, subtitle, marks, blocks, made)
