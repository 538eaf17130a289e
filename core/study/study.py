"""Find the recordings and reviews under a folder, and pair them up as the drives of a study."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from ..review import Review
from ..review.storage import REVIEW_SUFFIX, ReviewLog, is_review, locate_recording, trust_host_of
from ..utils import Job, LidwatchError, Progress, lidwatch_version, wrap_os_error
from ..video.ffmpeg import open_container
from ..video.sources import is_several_files, natural_key
from .batch.discovery import HIDDEN_PREFIXES, drop_superseded, find_recordings, is_study, real_path
from .batch.failures import with_recorded_failure
from .drive import Drive
from .footage import open_or_create_review
from .summary_cache import CachedSummary, Signature, stat_signature

READING_TASK = "Reading the reviews"


class Study:
    """A folder of drives.

    Reviews are looked for under `out` if it is given. Otherwise they are looked for beside their
    recordings and in `fallbacks`, the folders for reviews that could not be created there.
    """

    def __init__(
        self, folder: Path, out: Path | None = None, fallbacks: Sequence[Path] = ()
    ) -> None:
        self.folder = real_path(folder)
        self.out = out and real_path(out)
        self._review_roots = [self.out] if self.out else [self.folder, *map(real_path, fallbacks)]
        # Also cached in memory, so that a study on a read-only disk is summarised only once.
        self._cache: dict[Path, CachedSummary] = {}
        self._probed: dict[Path, tuple[Signature | None, str]] = {}

    @property
    def name(self) -> str:
        return self.folder.name or str(self.folder)

    @property
    def home(self) -> Path:
        """The folder that holds the study's own files, such as its attributes."""
        return self.out or self.folder

    def build_provenance(self, drives: list[dict[str, Any]]) -> dict[str, Any]:
        """Return the provenance of an export of the study, given that of each drive."""
        return {"lidwatch": lidwatch_version(), "study": self.name, "drives": drives}

    def list_drives(self, quick: bool = False) -> Job[list[Drive]]:
        """List the drives by name. One with no valid cached summary is left `pending`.

        `quick` checks the summaries less strictly, for a first listing that will be repeated.
        """
        trust_host_of(self.folder)
        found = yield from find_recordings(self.folder)
        # Resolving a path reads each folder in it, and most recordings share their folders.
        real_folder = cache(real_path)
        real_paths = {
            path: real_path(path) if path.is_symlink() else real_folder(path.parent) / path.name
            for path in found
        }
        recordings = {real: path for path, real in real_paths.items()}
        # `claimed` holds the recordings that have a review, and so need no row of their own.
        drives, claimed = [], set()
        for folder in dict.fromkeys(
            _find_reviews(self._review_roots, {path.parent for path in found})
        ):
            yield Progress(READING_TASK, len(drives), 0)
            if not (drive := self._drive_from_review(folder, quick)):
                continue
            real = real_paths.get(drive.recording) or real_path(drive.recording)
            if drive.recording in real_paths:
                drives.append(drive)
            elif real in recordings:
                drives.append(replace(drive, name=self._relative_name(recordings[real])))
            elif any(path.is_relative_to(self.folder) for path in (folder, drive.recording)):
                drives.append(drive)
            if not (drive.cached and drive.cached.replaced):
                claimed.add(real)
        drives += [
            self._drive_from_recording(path)
            for real, path in recordings.items()
            if real not in claimed
        ]
        drives = [with_recorded_failure(drive, self.out) for drive in drives]
        return sorted(drop_superseded(drives), key=lambda drive: natural_key(drive.name))

    def read_drive(self, drive: Drive, save: bool = True) -> Job[Drive]:
        """Read a pending drive. With `save`, its summary is cached in the review's folder."""
        drive = replace(drive, pending=False)
        try:
            if drive.review:
                self._cache[drive.review] = cached = yield from CachedSummary.compute(drive.review)
                if save:
                    cached.save(drive.review)
                return with_recorded_failure(replace(drive, cached=cached), self.out)
            self._probed[drive.recording] = stat_signature(drive.recording), ""
            if not is_several_files(drive.recording):
                open_container(drive.recording)[0].close()
        except LidwatchError as error:
            if not drive.review:
                self._probed[drive.recording] = self._probed[drive.recording][0], str(error)
            return replace(drive, failure=str(error))
        return with_recorded_failure(drive, self.out)

    def read_drives(self, save: bool = True) -> Job[list[Drive]]:
        """List the drives, and read each one that is pending."""
        drives = yield from self.list_drives()
        pending = [row for row, drive in enumerate(drives) if drive.pending]
        for done, row in enumerate(pending):
            yield Progress(READING_TASK, done, len(pending))
            drives[row] = yield from self.read_drive(drives[row], save)
        # A recording that turns out to have replaced a review's is a drive of its own.
        if any((cached := drives[row].cached) and cached.replaced for row in pending):
            return (yield from self.read_drives(save))
        return drives

    def _drive_from_review(self, folder: Path, quick: bool) -> Drive | None:
        with suppress(LidwatchError):  # Reading the log below gives a better message.
            for cached in self._iter_cached(folder):
                info, name = cached.recording_info, folder.name.removesuffix(REVIEW_SUFFIX)
                if info.path == f"../{name}":  # The usual case, which needs no search.
                    recording = folder.with_name(name)
                else:
                    recording = locate_recording(folder, info, resolved=True)
                if cached.is_valid(folder, recording, quick):
                    self._cache[folder] = cached
                    return Drive(self._relative_name(recording), recording, folder, cached)
        try:
            with wrap_os_error(folder, "read the review"):
                info = ReviewLog(folder).recording_info()
        except LidwatchError as error:
            beside = folder.with_name(folder.name.removesuffix(REVIEW_SUFFIX))
            return Drive(self._relative_name(beside), beside, folder, failure=str(error))
        if info is None:
            return None
        recording = locate_recording(folder, info)
        return Drive(self._relative_name(recording), recording, folder, pending=True)

    def _iter_cached(self, folder: Path) -> Iterator[CachedSummary]:
        if cached := self._cache.get(folder):
            yield cached
        if cached := CachedSummary.load(folder):
            yield cached

    def _drive_from_recording(self, recording: Path) -> Drive:
        signature, failure = self._probed.get(recording, ([], ""))
        if signature == stat_signature(recording):
            return Drive(self._relative_name(recording), recording, failure=failure)
        return Drive(self._relative_name(recording), recording, pending=True)

    def _relative_name(self, recording: Path) -> str:
        depth, parts = len(self.folder.parts), recording.parts
        return "/".join(parts[depth:]) if parts[:depth] == self.folder.parts else recording.name


def set_driver_ids(
    study: Study, drives: Sequence[Drive], driver_id: str, who: str
) -> Job[list[str]]:
    """Set the driver id of several drives, and return the errors of those that failed.

    A recording with no review gets one, to hold the id.
    """
    failures = []
    for done, drive in enumerate(drives):
        yield Progress("Setting the driver id", done, len(drives))
        try:
            if drive.review:
                review = Review.open(drive.review)
            else:
                review, _ = yield from open_or_create_review(drive.recording, study.out)
            with review:
                review.reviewer = who
                review.set_driver_id(driver_id)
        except LidwatchError as error:
            failures.append(str(error))
    return failures


def _find_reviews(roots: Iterable[Path], with_recordings: set[Path]) -> Iterator[Path]:
    """Yield the reviews under `roots`. The folders `with_recordings` are known not to be frames."""
    to_visit, seen = list(roots), set()
    while to_visit:
        if (parent := to_visit.pop()) in seen:
            continue
        seen.add(parent)
        try:
            with os.scandir(parent) as entries:
                subfolders = [
                    e for e in entries if e.is_dir() and not e.name.startswith(HIDDEN_PREFIXES)
                ]
        except OSError:
            continue  # The search for recordings reports it as a failure.
        for entry in subfolders:
            path = real_path(Path(entry.path)) if entry.is_symlink() else Path(entry.path)
            if is_review(path):
                yield path
            elif (path in with_recordings or is_study(path)) and not parent.is_relative_to(path):
                to_visit.append(path)
