"""A folder as a study: every recording and review in it, paired, with figures that hold."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ..review.review import Review
from ..review.storage.folder import REVIEW_SUFFIX, is_review, locate_recording
from ..review.storage.log import ReviewLog
from ..review.storage.trusted_hosts import trust_host_of
from ..utils.errors import LidwatchError, wrap_os_error
from ..utils.jobs import Job, Progress
from ..video.ffmpeg.container import open_container
from ..video.sources.folder import natural_key
from ..video.sources.kinds import is_several_files
from ..video.sources.opening import read_recording
from .batch.discovery import HIDDEN_PREFIXES, find_recordings, is_study, real_path
from .batch.failures import with_recorded_failure
from .drive import Drive
from .summary_cache import CachedSummary, Signature, stat_signature

READING_TASK = "Reading the reviews"


class Study:
    """Reviews are looked for under `out` if it is given, and else beside their recordings.

    `spares` are further places, which took reviews that could not be made beside a recording.
    """

    def __init__(
        self, folder: Path, out: Path | None = None, fallbacks: Sequence[Path] = ()
    ) -> None:
        self.folder = real_path(folder)
        self.out = out and real_path(out)
        self._review_roots = [self.out] if self.out else [self.folder, *map(real_path, fallbacks)]
        # In memory too, so that a study on a read-only disk is worked out only once.
        self._cache: dict[Path, CachedSummary] = {}
        self._probed: dict[Path, tuple[Signature | None, str]] = {}

    @property
    def name(self) -> str:
        return self.folder.name or str(self.folder)

    def build_provenance(self, drives: list[dict[str, Any]]) -> dict[str, Any]:
        """What goes beside a table of all the drives."""
        return {"lidwatch": version("lidwatch"), "study": self.name, "drives": drives}

    def list_drives(self) -> Job[list[Drive]]:
        """Quick: a drive whose summary does not hold is `pending`, and has no figures."""
        trust_host_of(self.folder)
        found = yield from find_recordings(self.folder)
        # Resolving a path costs a look at each folder in it, and these share their folders.
        real_folder = cache(real_path)
        reals = {
            path: real_path(path) if path.is_symlink() else real_folder(path.parent) / path.name
            for path in found
        }
        recordings = {real: path for path, real in reals.items()}
        # `claimed` are the recordings that a review stands for, which need no row of their own.
        drives, claimed = [], set()
        for folder in dict.fromkeys(_find_reviews(self._review_roots)):
            yield Progress(READING_TASK, len(drives), 0)
            if not (drive := self._drive_from_review(folder)):
                continue
            real = reals.get(drive.recording) or real_path(drive.recording)
            if drive.recording in reals:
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
        return sorted(drives, key=lambda drive: natural_key(drive.name))

    def read_drive(self, drive: Drive, save: bool = True) -> Job[Drive]:
        """Work out a pending drive. With `keep`, its summary is left in the review."""
        drive = replace(drive, pending=False)
        try:
            if drive.review:
                self._cache[drive.review] = kept = yield from CachedSummary.compute(drive.review)
                if save:
                    kept.save(drive.review)
                return with_recorded_failure(replace(drive, kept=kept), self.out)
            self._probed[drive.recording] = stat_signature(drive.recording), ""
            if not is_several_files(drive.recording):
                open_container(drive.recording)[0].close()
        except LidwatchError as error:
            if not drive.review:
                self._probed[drive.recording] = self._probed[drive.recording][0], str(error)
            return replace(drive, failure=str(error))
        return with_recorded_failure(drive, self.out)

    def read_drives(self, save: bool = True) -> Job[list[Drive]]:
        """All of them, with none pending."""
        drives = yield from self.list_drives()
        pending = [row for row, drive in enumerate(drives) if drive.pending]
        for done, row in enumerate(pending):
            yield Progress(READING_TASK, done, len(pending))
            drives[row] = yield from self.read_drive(drives[row], save)
        # Footage that turns out to have replaced a review's is a drive of its own.
        if any((kept := drives[row].cached) and kept.replaced for row in pending):
            return (yield from self.read_drives(save))
        return drives

    def _drive_from_review(self, folder: Path) -> Drive | None:
        with suppress(LidwatchError):  # The log is asked again below, and says it better.
            for kept in self._iter_cached(folder):
                recording = locate_recording(folder, kept.about, resolved=True)
                if kept.is_valid(folder, recording):
                    self._cache[folder] = kept
                    return Drive(self._relative_name(recording), recording, folder, kept)
        try:
            with wrap_os_error(folder, "read the review"):
                about = ReviewLog(folder).recording_info()
        except LidwatchError as error:
            beside = folder.with_name(folder.name.removesuffix(REVIEW_SUFFIX))
            return Drive(self._relative_name(beside), beside, folder, failure=str(error))
        if about is None:
            return None
        recording = locate_recording(folder, about)
        return Drive(self._relative_name(recording), recording, folder, pending=True)

    def _iter_cached(self, folder: Path) -> Iterator[CachedSummary]:
        if kept := self._cache.get(folder):
            yield kept
        if kept := CachedSummary.load(folder):
            yield kept

    def _drive_from_recording(self, recording: Path) -> Drive:
        state, failure = self._probed.get(recording, ([], ""))
        if state == stat_signature(recording):
            return Drive(self._relative_name(recording), recording, failure=failure)
        return Drive(self._relative_name(recording), recording, pending=True)

    def _relative_name(self, recording: Path) -> str:
        depth, parts = len(self.folder.parts), recording.parts
        return "/".join(parts[depth:]) if parts[:depth] == self.folder.parts else recording.name


def set_driver_ids(
    study: Study, drives: Sequence[Drive], driver_id: str, who: str
) -> Job[list[str]]:
    """A recording with no review gets one, to hold the id. Returns why any were left out."""
    failures = []
    for done, drive in enumerate(drives):
        yield Progress("Setting the driver id", done, len(drives))
        try:
            if drive.review:
                review = Review.open(drive.review)
            else:
                recording = yield from read_recording(drive.recording)
                review = Review.for_recording(recording, study.out)
            with review:
                review.reviewer = who
                review.set_driver_id(driver_id)
        except LidwatchError as error:
            failures.append(str(error))
    return failures


def _find_reviews(places: Iterable[Path]) -> Iterator[Path]:
    waiting, seen = list(places), set()
    while waiting:
        if (place := waiting.pop()) in seen:
            continue
        seen.add(place)
        try:
            with os.scandir(place) as entries:
                inner = [
                    e for e in entries if e.is_dir() and not e.name.startswith(HIDDEN_PREFIXES)
                ]
        except OSError:
            continue  # The search for recordings lists it, as a failure.
        for entry in inner:
            path = real_path(Path(entry.path)) if entry.is_symlink() else Path(entry.path)
            if is_review(path):
                yield path
            elif is_study(path) and not place.is_relative_to(path):
                waiting.append(path)
