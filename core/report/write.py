"""Writing the report, in the form that the file's name asks for."""

from pathlib import Path

from ..errors import LidwatchError
from ..jobs import Job, Progress
from ..review.snapshot import Snapshot
from ..sources.own_files import spare_sources
from ..system.files import replacing


def write_report(review: Snapshot, path: Path) -> Job[None]:
    """As .html or .pdf. Nothing is written unless the job runs to its end."""
    # The libraries are slow to import, and most runs make no report.
    match path.suffix.lower():
        case ".html" | ".htm":
            from .web_page import render
        case ".pdf":
            from .pdf import render
        case _:
            raise LidwatchError(f"{path}: a report's name must end in .html or .pdf")
    spare_sources(review, path)
    from .content import describe

    document = yield from describe(review)
    yield Progress("Laying out the report", 0, 1)
    content = render(document)
    yield Progress("Laying out the report", 1, 1)
    with replacing(path) as draft:
        draft.write_bytes(content)
