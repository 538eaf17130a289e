"""What our own exports say of where they come from, and whether that is this recording."""

import json
from pathlib import Path

from ...review.state import ReviewState
from ...utils.errors import LidwatchError
from ...utils.tables.reader import read_table
from ...utils.tables.sheets import list_row_sources
from ..csv_file import table_paths
from .contents import FileContents, read_document
from .options import ImportOptions


def read_provenance(contents: FileContents) -> None:
    """Of a table: from the sheet `origin` of its workbook, or from the file beside it."""
    path = contents.path
    sheet, beside = list_row_sources(path, "origin")[0].sheet, table_paths(path)[1]
    try:
        if sheet == "origin":
            contents.load_provenance(_read_provenance_sheet(path), "its sheet origin")
        elif not sheet and beside.is_file():
            contents.load_provenance(json.loads(read_document(beside)), beside.name)
    except (AttributeError, OverflowError, RecursionError, TypeError, ValueError) as error:
        where = "sheet origin" if sheet else beside.name
        raise contents.make_error(where, "it is damaged; export afresh, or delete it") from error


def _read_provenance_sheet(path: Path) -> dict[str, dict[str, object]]:
    origin: dict[str, dict[str, object]] = {}
    for row in read_table(path, bool, "origin"):
        part, _, name = row.text("item").partition(".")
        value = row.text("value")
        origin.setdefault(part, {})[name] = json.loads(value) if name == "frames_kept" else value
    return origin


def check_same_recording(
    review: ReviewState, contents: FileContents, choices: ImportOptions
) -> list[str]:
    """Refuses a file of another recording, unless the user has lined it up. Returns the doubts."""
    signs = []
    if contents.fingerprint not in (None, review.recording_info.fingerprint):
        signs.append(f"{contents.provenance_source} shows that it was exported from other footage")
    times = review.times
    for frame, time_s in () if choices.frame_offset else contents.frame_times:
        if 0 <= frame < len(times) and abs(times.starts[frame] - time_s) > times.interval / 2:
            here = f"{times.starts[frame]:.3f} s here"
            signs.append(f"frame {frame} is at {time_s:.3f} s in the file, but at {here}")
            break
    if not signs:
        return []
    cause = f"of another recording: {', and '.join(signs)}"
    if choices.offset_given or choices.frame_offset or (choices.offset_s and contents.uses_times):
        return [f"The file seems to be {cause}."]
    what = "frame numbers" if contents.uses_frames else "times"
    remedy = f"if it does show this drive, give an offset for its {what}, even if that is 0"
    raise LidwatchError(f"{contents.path}: is {cause}; {remedy}")
