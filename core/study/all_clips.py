"""The clips of every drive of a study, in one folder, with one table of them all."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ..clips.choice import Wanted, clips_of
from ..clips.clips import HEADER, LEAD_S, TASK, ClipPlan, index_rows, plan_clips, write_clips
from ..clips.look import Look
from ..errors import LidwatchError
from ..exchange.exporting.csv_file import table_paths, write_table
from ..exchange.exporting.origin import origin_of
from ..jobs import Job, Progress
from ..review.review import Review
from ..signal_tables.blank import NoPictures
from ..system.files import remove
from ..video.recording import Recording
from .drive import Drive
from .study import Study

INDEX_NAME = "study_clips.csv"


@dataclass(frozen=True)
class Cutting:
    wanted: Wanted = field(default_factory=Wanted)
    leads_s: tuple[float, float] = LEAD_S, LEAD_S
    burned: bool = False
    masked: bool = False
    reel: bool = False

    def plan(self, review: Review, recording: Recording, folder: Path) -> ClipPlan:
        clips = clips_of(self.wanted.among(review.events))
        look = Look(review, self.burned, self.masked)
        return plan_clips(recording, clips, folder, *self.leads_s, look, self.reel)


class _Part(NamedTuple):
    """What was planned for one drive."""

    drive: Drive
    folder: Path
    paths: list[Path]
    frames: int


@dataclass
class AllClips:
    study: Study
    cutting: Cutting
    folder: Path
    paths: list[Path] = field(default_factory=list)
    clips: int = 0
    """How many have been written."""
    leftovers: list[Path] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    """Why a drive that has, or may have, such events gave no clips."""
    _parts: list[_Part] = field(default_factory=list)
    _rows: list[tuple[object, ...]] = field(default_factory=list)
    _origins: list[dict[str, Any]] = field(default_factory=list)

    def plan(self, drives: Sequence[Drive]) -> Job[None]:
        """Settle `paths` from the reviews alone. No video is read and nothing is written."""
        taken: set[Path] = set()
        for done, drive in enumerate(drives):
            yield Progress("Choosing the clips", done, len(drives))
            if drive.failure:
                self.failures.append(drive.failure)
            elif not (drive.figures and drive.figures.analysed == 1):
                self.failures.append(f"{drive.name}: {drive.stage}, so it gave no clips")
            elif drive.review and drive.kept and drive.kept.about.has_video:
                try:
                    review = Review.open(drive.review, read_only=True)
                except LidwatchError as error:
                    self.failures.append(str(error))
                    continue
                with review:
                    self._plan_one(drive, review, taken)
        self.paths += table_paths(self.folder / INDEX_NAME)

    def write(self) -> Job[None]:
        """A drive that fails does not stop the rest. Stopped early, it leaves no table of all."""
        index = self.folder / INDEX_NAME
        for stale in table_paths(index):
            remove(stale)
        done, total = 0, sum(part.frames for part in self._parts)
        for part in self._parts:
            try:
                with closing(self._write_one(part)) as job:
                    # One bar for all the drives, which stands still while a video is opened.
                    for progress in job:
                        written = progress.done if progress.task == TASK else 0
                        yield Progress(TASK, done + written, total)
            except LidwatchError as error:
                self.failures.append(str(error))
            done += part.frames
        origin = {**self.study.origin(self._origins), "left_out": self.failures}
        write_table(index, ("recording", "driver_id", *HEADER), self._rows, origin)

    def _write_one(self, part: _Part) -> Job[None]:
        drive = part.drive
        with Review.open(drive.path, read_only=True) as review:
            recording = yield from review.reading_recording()
            plan, origin = self.cutting.plan(review, recording, part.folder), origin_of(review)
            # Only the files that were planned have been asked about.
            if any(path.exists() for path in set(plan.paths) - set(part.paths)):
                raise LidwatchError(f"{drive.name}: was changed meanwhile; export again")
            yield from write_clips(plan, origin)
        for name, *rest in index_rows(plan):
            file = (part.folder / str(name)).relative_to(self.folder).as_posix()
            self._rows.append((drive.name, review.driver_id, file, *rest))
        self._origins.append({"row": drive.name, **origin})
        self.clips += len(plan.cuts)
        self.leftovers += plan.leftovers()

    def _plan_one(self, drive: Drive, review: Review, taken: set[Path]) -> None:
        unread = NoPictures.of(review.recording_path, review.times, review.about.fingerprint)
        plan = self.cutting.plan(review, unread, folder := self.folder)
        copies = 1
        while plan.index_path in taken:  # The same footage under the same name, reviewed twice.
            copies += 1
            plan = self.cutting.plan(review, unread, folder := self.folder / f"copy-{copies}")
        taken.add(plan.index_path)
        if plan.cuts and drive.lacks_video:
            self.failures.append(f"{drive.name}: {drive.stage}, so it gave no clips")
        # An earlier index is replaced even by an empty one, since it lists what no longer stands.
        elif plan.cuts or (plan.index_path.exists() and not drive.lacks_video):
            self._parts.append(_Part(drive, folder, plan.paths, plan.frames))
            self.paths += plan.paths
