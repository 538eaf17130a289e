"""Assemble the report on one drive, and write it as HTML or PDF."""

from datetime import datetime
from importlib.metadata import version
from pathlib import Path

from ...review import ReviewState
from ...utils import Job, LidwatchError, Progress, atomic_write
from ..targets import refuse_to_overwrite_sources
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
from .rendering import render_document


def write_report(review: ReviewState, path: Path) -> Job[None]:
    """Write a drive's report as .html or .pdf. Nothing is written unless the job finishes."""
    if path.suffix.lower() not in (".html", ".htm", ".pdf"):
        raise LidwatchError(f"{path}: a report's name must end in .html or .pdf")
    refuse_to_overwrite_sources(review, path)
    document = yield from build_drive_report(review)
    yield Progress("Laying out the report", 0, 1)
    content = render_document(document, path.suffix)
    yield Progress("Laying out the report", 1, 1)
    with atomic_write(path) as draft:
        draft.write_bytes(content)


def build_drive_report(review: ReviewState) -> Job[Document]:
    """Build a drive's report: the findings first, then the evidence, then the methods."""
    yield Progress("Gathering the findings", 0, 1)
    from .plots import build_timeline_section  # Matplotlib is slow to import.

    yield from review.compute_predictions()
    marks, warnings = [], list(review.notices)
    if review.synthetic:
        marks.append("SYNTHETIC")
        warnings.insert(0, "This footage was drawn by a program. It shows no real driver.")
    if not review.signals.is_complete:
        marks.append("UNFINISHED ANALYSIS")
    authorship = Authorship(review)
    evidence = yield from build_microsleep_sections(review, authorship)
    blocks = [
        *(Paragraph(warning, "warning") for warning in warnings),
        *build_findings_section(review),
        *build_timeline_section(review),
        *evidence,
        *build_usable_time_section(review),
        *build_review_section(review, authorship),
        *build_definitions_section(review),
    ]
    now = format_date_time(datetime.now().astimezone())
    return Document(
        review.name,
        blocks,
        kind="Drive report",
        subtitle=_describe_recording(review),
        marks=marks,
        footer=f"Made by Lidwatch {version('lidwatch')}, {now}",
    )


def _describe_recording(review: ReviewState) -> str:
    text = f"A recording of {format_length(review.times.duration)}"
    if review.clock_start:
        source = "according to the file" if review.clock_from_file else "as a reviewer set it"
        text += f", starting {format_date_time(review.clock_start)} ({source})"
    if review.is_trimmed:
        text += f", trimmed to a drive of {format_length(review.duration_s)}"
    if review.driver_id:
        text += f". Driver id: {review.driver_id}"
    return text
