"""From a table of signals, with or without its video, to an analysed review."""

import glob
import os
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path

from ..signals.tables.mapping import ColumnMapping
from ..signals.tables.reading import read_signal_table
from ..utils.errors import LidwatchError, wrap_os_error
from ..utils.jobs import Job
from ..utils.tables.reader import TABLE_SUFFIXES
from ..video.recording import Recording, fingerprint_file
from ..video.sources.blank import BlankRecording
from ..video.sources.opening import read_recording
from .analysis import analyse
from .review import Review
from .storage.folder import REVIEW_SUFFIX, relative_path
from .storage.log import RecordingInfo, ReviewLog
from .storage.trusted_hosts import trust_host_of
from .table_source import TableSource


def is_signal_table(path: Path) -> bool:
    """By its name alone, so that a table with the wrong columns is told what it lacks."""
    return path.suffix.lower() in TABLE_SUFFIXES and not path.is_dir()


def analyse_table(
    path: Path, out: Path | None = None, video: Path | None = None, mapping: str | None = None
) -> Job[Path]:
    """The review's folder, which is named after the table. `mapping` is as `Mapping` parses it.

    Another mapping or video gets a review of its own, so corrections stay with their signals.
    With neither given, the table's latest review is taken as it is.
    """
    columns = ColumnMapping.parse(mapping or "")
    source = TableSource("", fingerprint_file(path), str(columns))
    trust_host_of(path.resolve())
    recording: Recording | None = (yield from read_recording(video)) if video else None
    fitting = [
        folder
        for folder, about, found in _reviews_of(path, out, source.fingerprint)
        if (mapping is None or found.mapping == source.mapping)
        and (recording is None or recording.fingerprint == about.fingerprint)
    ]
    if fitting:
        folder = fitting[-1]
    else:
        track = yield from read_signal_table(path, columns)
        if recording:
            track.match_frames(
                recording.times
            )  # The wrong video is refused before anything is made.
        recording = recording or BlankRecording.from_times(path, track.times, source.fingerprint)
        folder = _new_review(path, out, recording, track.warnings)
        source = replace(source, path=relative_path(path, folder))
        source.save(folder)
        source.store(track, recording, folder)
        del track  # Its memory is needed to classify.
    with Review.open(folder) as review:
        if recording:
            review.relink(recording)
        if not (review.up_to_date or review.read_only):
            yield from analyse(recording or (yield from review.load_recording()), folder)
    return folder


def _names(path: Path, out: Path | None) -> Iterator[Path]:
    for number in count(1):
        yield (
            out or path.parent
        ) / f"{path.name}{f'.{number}' if number > 1 else ''}{REVIEW_SUFFIX}"


def _reviews_of(
    path: Path, out: Path | None, fingerprint: str
) -> list[tuple[Path, RecordingInfo, TableSource]]:
    """Oldest first. One whose table has gone counts, since that table was moved here."""
    parent, found = out or path.parent, []
    with wrap_os_error(parent, "look for reviews"):
        folders = list(parent.glob(f"{glob.escape(path.name)}*{REVIEW_SUFFIX}"))
    for folder in sorted(folders, key=lambda folder: (len(folder.name), folder.name)):
        about, source = ReviewLog(folder).recording_info(), TableSource.load(folder)
        if about and source and source.fingerprint == fingerprint:
            table = source.table_of(folder)
            if table == path.resolve() or not os.path.exists(table):  # noqa: PTH110 (never raises)
                found.append((folder, about, source))
    return found


def _new_review(path: Path, out: Path | None, recording: Recording, warnings: list[str]) -> Path:
    names = _names(path, out)
    while True:
        folder = next(names)
        about = RecordingInfo(
            relative_path(recording.path, folder),
            recording.fingerprint,
            recording.synthetic,
            [*recording.warnings, *warnings],
            has_video=not isinstance(recording, BlankRecording),
            fps=recording.fps,
            clock_start=recording.clock_start and recording.clock_start.isoformat(),
        )
        try:
            with wrap_os_error(folder, "create the review"):
                folder.mkdir(parents=True, exist_ok=True)
                if ReviewLog(folder).recording_info() is None and ReviewLog(folder).create(
                    about, recording.times
                ):
                    return folder
        except LidwatchError as error:
            raise LidwatchError(f"{error}; choose another folder with --out") from error
