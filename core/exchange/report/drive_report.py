"""Assemble the report on one drive, and write it as HTML or PDF."""

from collections.abc import Iterator
from pathlib import Path

from ...events import Event
from ...review import ReviewState
from ...utils import Job, LidwatchError, Progress, atomic_write
from ..clips import ExportedClips, list_clip_folders
from ..masking import is_masked
from ..provenance import list_marks, list_notices
from ..targets import refuse_to_overwrite_sources
from .attached import EventContext, build_tags_section, build_warnings_section
from .coverage import (
    Authorship,
    build_agreement_sections,
    build_review_section,
    build_usable_time_section,
)
from .document import Block, Document, Heading, Link, Paragraph, link_to
from .findings import build_findings_section
from .methods import build_definitions_section
from .microsleeps import ClipLinker, Evidence, build_microsleep_sections
from .phrases import format_date_time, format_length, make_footer
from .rendering import render_document

MASKED_MARK = "PSEUDONYMS"


def write_report(review: ReviewState, path: Path, clips: Path | None = None) -> Job[None]:
    """Write a drive's report as .html or .pdf. Nothing is written unless the job finishes.

    It links to the clips that are in the folder `clips`, beside the report, or one folder down.
    """
    if path.suffix.lower() not in (".html", ".htm", ".pdf"):
        raise LidwatchError(f"{path}: a report's name must end in .html or .pdf")
    refuse_to_overwrite_sources(review, path)
    exported = ExportedClips(review, [*filter(None, [clips]), *list_clip_folders(path.parent)])

    def link_clip(event: Event) -> Link | None:
        clip = exported.find(event.start_frame, event.end_frame)
        return clip and link_to(clip.path, path, start_s=clip.file_s)

    document = yield from build_drive_report(review, link_clip)
    yield Progress("Laying out the report", 0, 1)
    content = render_document(document, path.suffix)
    yield Progress("Laying out the report", 1, 1)
    with atomic_write(path) as draft:
        draft.write_bytes(content)


def build_drive_report(
    review: ReviewState, link_clip: ClipLinker = lambda _: None
) -> Job[Document]:
    """Build a drive's report: the conclusion and findings, then the evidence, then the methods."""
    yield Progress("Gathering the findings", 0, 1)
    from .plots import build_timeline_section  # Matplotlib is slow to import.

    yield from review.compute_predictions()
    warnings = list_notices(review)
    if review.synthetic:
        warnings.insert(0, "This footage was drawn by a program. It shows no real driver.")
    evidence = Evidence(Authorship(review), EventContext(review), link_clip)
    blocks = [
        *(Paragraph(warning, "warning") for warning in warnings),
        *_build_conclusion_section(review),
        *build_findings_section(review),
        *build_timeline_section(review),
        *(yield from build_microsleep_sections(review, evidence)),
        *build_warnings_section(review),
        *build_tags_section(review),
        *build_usable_time_section(review),
        *build_review_section(review, evidence.authorship),
        *build_agreement_sections(review),
        *build_definitions_section(review),
    ]
    return Document(
        review.name,
        blocks,
        kind="Drive report",
        subtitle=_describe_recording(review),
        marks=list_marks(review) + [MASKED_MARK] * is_masked(review),
        footer=make_footer(),
    )


def _build_conclusion_section(review: ReviewState) -> Iterator[Block]:
    if not (conclusion := review.conclusion):
        return
    yield Heading("The analyst's conclusion")
    if is_masked(review):
        yield Paragraph(
            "It is withheld, like the notes, since typed text may name someone.", "aside"
        )
    else:
        yield Paragraph(conclusion.text, "conclusion")
        yield Paragraph(f"Written by {conclusion.who}.", "aside")


def _describe_recording(review: ReviewState) -> str:
    text = f"A recording of {format_length(review.times.duration)}"
    if review.clock_start:
        source = "confirmed by a reviewer"
        if not review.clock_confirmed:
            source = "unconfirmed: it is the file's, and may be UTC or the time of an edit"
        text += f", starting {format_date_time(review.clock_start)} ({source})"
    if review.is_trimmed:
        start_s, end_s = review.trim_range_s
        text += f", trimmed to a drive of {format_length(end_s - start_s)}"
    if review.driver_id:
        text += f". Driver id: {review.driver_id}"
    return text
