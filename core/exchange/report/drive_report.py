"""What the report says, in the order in which a safety manager needs it."""

from datetime import datetime
from importlib.metadata import version

from ...review.state import ReviewState
from ...utils.jobs import Job, Progress
from .document import Document, Paragraph
from .findings import build_findings_section
from .methods import (
    Authorship,
    build_definitions_section,
    build_review_section,
    build_usable_time_section,
)
from .microsleeps import build_microsleep_sections
from .phrases import format_date_time, format_length
from .plots import build_timeline_section


def build_drive_report(review: ReviewState) -> Job[Document]:
    yield Progress("Gathering the findings", 0, 1)
    yield from review.compute_predictions()
    marks, warnings = [], list(review.notices)
    if review.synthetic:
        marks.append("SYNTHETIC")
        warnings.insert(0, "This footage was drawn by a program. It shows no real driver.")
    if not review.signals.is_complete:
        marks.append("UNFINISHED ANALYSIS")
    authors = Authorship(review)
    evidence = yield from build_microsleep_sections(review, authors)
    blocks = [
        *(Paragraph(warning, "warning") for warning in warnings),
        *build_findings_section(review),
        *build_timeline_section(review),
        *evidence,
        *build_usable_time_section(review),
        *build_review_section(review, authors),
        *build_definitions_section(review),
    ]
    subtitle = f"A recording of {format_length(review.times.duration)}"
    if review.clock_start:
        source = "as the file claims" if review.clock_from_file else "as a reviewer set it"
        subtitle += f", starting {format_date_time(review.clock_start)} ({source})"
    if review.is_trimmed:
        subtitle += f", trimmed to a drive of {format_length(review.duration_s)}"
    if review.driver_id:
        subtitle += f". Driver id: {review.driver_id}"
    made = (
        f"Made by Lidwatch {version('lidwatch')}, {format_date_time(datetime.now().astimezone())}"
    )
    return Document(review.name, subtitle, marks, blocks, made)
