"""A folder as a study: every recording and review in it, paired, with figures that hold."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ..errors import LidwatchError, explained
from ..fleet.failures import with_noted_failure
from ..fleet.finding import HIDDEN, is_study, real_path, recordings_under
from ..jobs import Job, Progress
from ..review.review import Review
from ..review.storage.folder import SUFFIX, is_review, recording_of
from ..review.storage.log import Log
from ..review.storage.servers import trust_server_of
from ..sources.folder import natural_key
from ..sources.kinds import is_several_files
from ..sources.opening import read_recording
from ..video.source import open_video
from .drive import Drive
from .kept import State, StoredSummary, mark

READING = "Reading the reviews"


class Study:
    """Reviews are looked for under `out` if it is given, and else beside their recordings.

    `spares` are further places, which took reviews that could not be made beside a recording.
    """

    def __init__(self, folder: Path, out: Path | None = None, spares: Sequence[Path] = ()) -> None:
        self.folder = real_path(folder)
        self.out = out and real_path(out)
        self._places = [self.out] if self.out else [self.folder, *map(real_path, spares)]
        # In memory too, so that a study on a read-only disk is worked out only once.
        self._kept: dict[Path, StoredSummary] = {}
        self._tried: dict[Path, tuple[State | None, str]] = {}

    @property
    def name(self) -> str:
        return self.folder.name or str(self.folder)

    def origin(self, of_drives: list[dict[str, Any]]) -> dict[str, Any]:
        """What goes beside a table of all the drives."""
        return {"lidwatch": version("lidwatch"), "study": self.name, "drives": of_drives}

    def listing(self) -> Job[list[Drive]]:
        """Quick: a drive whose summary does not hold is `pending`, and has no figures."""
        trust_server_of(self.folder)
        found = yield from recordings_under(self.folder)
        # Resolving a path costs a look at each folder in it, and these share their folders.
        real_folder = cache(real_path)
        reals = {
            path: real_path(path) if path.is_symlink() else real_folder(path.parent) / path.name
            for path in found
        }
        recordings = {real: path for path, real in reals.items()}
        # `claimed` are the recordings that a review stands for, which need no row of their own.
        drives, claimed = [], set()
        for folder in dict.fromkeys(_reviews_under(self._places)):
            yield Progress(READING, len(drives), 0)
            if not (drive := self._reviewed(folder)):
                continue
            real = reals.get(drive.recording) or real_path(drive.recording)
            if drive.recording in reals:
                drives.append(drive)
            elif real in recordings:
                drives.append(replace(drive, name=self._name(recordings[real])))
            elif any(path.is_relative_to(self.folder) for path in (folder, drive.recording)):
                drives.append(drive)
            if not (drive.kept and drive.kept.replaced):
                claimed.add(real)
        drives += [self._new(path) for real, path in recordings.items() if real not in claimed]
        drives = [with_noted_failure(drive, self.out) for drive in drives]
        return sorted(drives, key=lambda drive: natural_key(drive.name))

    def read(self, drive: Drive, keep: bool = True) -> Job[Drive]:
        """Work out a pending drive. With `keep`, its summary is left in the review."""
        drive = replace(drive, pending=False)
        try:
            if drive.review:
                self._kept[drive.review] = kept = yield from StoredSummary.work_out(drive.review)
                if keep:
                    kept.save(drive.review)
                return with_noted_failure(replace(drive, kept=kept), self.out)
            self._tried[drive.recording] = mark(drive.recording), ""
            if not is_several_files(drive.recording):
                open_video(drive.recording)[0].close()
        except LidwatchError as error:
            if not drive.review:
                self._tried[drive.recording] = self._tried[drive.recording][0], str(error)
            return replace(drive, failure=str(error))
        return with_noted_failure(drive, self.out)

    def drives(self, keep: bool = True) -> Job[list[Drive]]:
        """All of them, with none pending."""
        drives = yield from self.listing()
        pending = [row for row, drive in enumerate(drives) if drive.pending]
        for done, row in enumerate(pending):
            yield Progress(READING, done, len(pending))
            drives[row] = yield from self.read(drives[row], keep)
        # Footage that turns out to have replaced a review's is a drive of its own.
        if any((kept := drives[row].kept) and kept.replaced for row in pending):
            return (yield from self.drives(keep))
        return drives

    def _reviewed(self, folder: Path) -> Drive | None:
        with suppress(LidwatchError):  # The log is asked again below, and says it better.
            for kept in self._summaries(folder):
                recording = recording_of(folder, kept.about, resolved=True)
                if kept.holds(folder, recording):
                    self._kept[folder] = kept
                    return Drive(self._name(recording), recording, folder, kept)
        try:
            with explained(folder, "read the review"):
                about = Log(folder).about()
        except LidwatchError as error:
            beside = folder.with_name(folder.name.removesuffix(SUFFIX))
            return Drive(self._name(beside), beside, folder, failure=str(error))
        if about is None:
            return None
        recording = recording_of(folder, about)
        return Drive(self._name(recording), recording, folder, pending=True)

    def _summaries(self, folder: Path) -> Iterator[StoredSummary]:
        if kept := self._kept.get(folder):
            yield kept
        if kept := StoredSummary.load(folder):
            yield kept

    def _new(self, recording: Path) -> Drive:
        state, failure = self._tried.get(recording, ([], ""))
        if state == mark(recording):
            return Drive(self._name(recording), recording, failure=failure)
        return Drive(self._name(recording), recording, pending=True)

    def _name(self, recording: Path) -> str:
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


def _reviews_under(places: Iterable[Path]) -> Iterator[Path]:
    waiting, seen = list(places), set()
    while waiting:
        if (place := waiting.pop()) in seen:
            continue
        seen.add(place)
        try:
            with os.scandir(place) as entries:
                inner = [e for e in entries if e.is_dir() and not e.name.startswith(HIDDEN)]
        except OSError:
            continue  # The search for recordings lists it, as a failure.
        for entry in inner:
            path = real_path(Path(entry.path)) if entry.is_symlink() else Path(entry.path)
            if is_review(path):
                yield path
            elif is_study(path) and not place.is_relative_to(path):
                waiting.append(path)
