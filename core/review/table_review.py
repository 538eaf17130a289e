"""Make an analysed review from a table of signals, with or without its video."""

import glob
import os
from dataclasses import replace
from pathlib import Path

from ..signals.tables import ColumnMapping, has_times, read_signal_table
from ..utils import Job, wrap_os_error
from ..utils.tables import TABLE_SUFFIXES
from ..video import Recording
from ..video.sources import BlankRecording, fingerprint_file, read_recording
from .analysis import analyse, rerun
from .review import Review
from .storage.folder import REVIEW_SUFFIX, EditLock, candidate_folders, create_review, relative_path
from .storage.log import RecordingInfo, ReviewLog
from .storage.trusted_hosts import trust_host_of
from .table_source import TableSource


def is_signal_table(path: Path) -> bool:
    """Return whether a file is named like a table. One with the wrong columns fails on reading."""
    return path.suffix.lower() in TABLE_SUFFIXES and not path.is_dir()


def analyse_table(
    path: Path,
    out: Path | None = None,
    video: Path | None = None,
    mapping: str | None = None,
    fps: float | None = None,
) -> Job[Path]:
    """Find or create a table's review, analyse it if need be, and return its folder.

    `mapping` is text that `ColumnMapping.parse` reads. Each mapping and each video gets a review
    of its own, so corrections stay with their signals. With neither, the latest review is used.
    `fps` is the frame rate of a table that has no times, and of a video that has none.
    """
    columns = ColumnMapping.parse(mapping or "")
    if fps and not video and not has_times(path, columns):
        columns = columns.with_rate(fps)
        mapping = str(columns)
    source = TableSource("", fingerprint_file(path), str(columns))
    trust_host_of(path.resolve())
    recording: Recording | None = (yield from read_recording(video, fps)) if video else None
    matching = [
        folder
        for folder, info, stored in _find_reviews(path, out, source.fingerprint)
        if (mapping is None or stored.mapping == source.mapping)
        and (recording is None or recording.fingerprint == info.fingerprint)
    ]
    if not matching:
        folder = yield from _create_review(path, out, source, columns, recording)
        # An open review would hold a second copy of the signals, so only its lock is taken.
        if (lock := EditLock(folder)).acquire() is None:
            try:
                yield from rerun(folder, recording)
            finally:
                lock.release()
        return folder
    with Review.open(folder := matching[-1]) as review:
        if recording:
            review.relink(recording)
        if not (review.state.up_to_date or review.read_only):
            yield from analyse(recording or (yield from review.state.load_recording()), folder)
    return folder


def _create_review(
    path: Path,
    out: Path | None,
    source: TableSource,
    columns: ColumnMapping,
    video: Recording | None,
) -> Job[Path]:
    """Read a table, and store its signals in a new review."""
    table = yield from read_signal_table(path, columns, video)
    if video:
        recording = video
        trust_host_of(video.path.resolve())
    else:
        blank = BlankRecording.from_times(path, table.times, source.fingerprint)
        recording = replace(blank, clock_start=table.clock_start)
    folder = next(
        folder
        for folder in candidate_folders(path, out)
        if create_review(folder, recording, table.warnings, has_video=video is not None)
    )
    source = replace(source, path=relative_path(path, folder))
    source.save(folder)
    source.store_signals(table, recording, folder)
    return folder


def _find_reviews(
    path: Path, out: Path | None, fingerprint: str
) -> list[tuple[Path, RecordingInfo, TableSource]]:
    """List a table's reviews, oldest first. One whose table is missing counts: it moved here."""
    parent, found = out or path.parent, []
    with wrap_os_error(parent, "look for reviews"):
        folders = list(parent.glob(f"{glob.escape(path.name)}*{REVIEW_SUFFIX}"))
    for folder in sorted(folders, key=lambda folder: (len(folder.name), folder.name)):
        info, source = ReviewLog(folder).recording_info(), TableSource.load(folder)
        if info and source and source.fingerprint == fingerprint:
            table = source.locate_table(folder)
            if table == path.resolve() or not os.path.exists(table):  # noqa: PTH110 (never raises)
                found.append((folder, info, source))
    return found
