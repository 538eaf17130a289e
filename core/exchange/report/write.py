"""Writing the report, in the form that the file's name asks for."""

from pathlib import Path

from ...review.state import ReviewState
from ...utils.errors import LidwatchError
from ...utils.files import atomic_write
from ...utils.jobs import Job, Progress
from ..targets import refuse_to_overwrite_sources


def write_report(review: ReviewState, path: Path) -> Job[None]:
    """As .html or .pdf. Nothing is written unless the job runs to its end."""
    # The libraries are slow to import, and most runs make no report.
    match path.suffix.lower():
        case ".html" | ".htm":
            from .rendering import render
        case ".pdf":
            from .pdf import render
        case _:
            raise LidwatchError(f"{path}: a report's name must end in .html or .pdf")
    refuse_to_overwrite_sources(review, path)
    from .drive_report import build_drive_report

    document = yield from build_drive_report(review)
    yield Progress("Laying out the report", 0, 1)
    content = render(document)
    yield Progress("Laying out the report", 1, 1)
    with atomic_write(path) as draft:
        draft.write_bytes(content)
