"""The clips of every drive of a study, in one folder, with one table of them all."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ..exchange.clips.cutting import (
    CLIPS_TASK,
    INDEX_HEADER,
    LEAD_S,
    ClipPlan,
    build_index_rows,
    plan_clips,
    write_clips,
)
from ..exchange.clips.event_filter import EventFilter, make_clips
from ..exchange.clips.rendering import RenderOptions
from ..exchange.csv_file import table_paths, write_table
from ..exchange.provenance import build_provenance
from ..review.review import Review
from ..utils.errors import LidwatchError
from ..utils.files import remove
from ..utils.jobs import Job, Progress
from ..video.recording import Recording
from ..video.sources.blank import BlankRecording
from .drive import Drive
from .study import Study

INDEX_NAME = "study_clips.csv"


@dataclass(frozen=True)
class ClipOptions:
    event_filter: EventFilter = field(default_factory=EventFilter)
    leads_s: tuple[float, float] = LEAD_S, LEAD_S
    burned: bool = False
    masked: bool = False
    reel: bool = False

    def plan(self, review: Review, recording: Recording, folder: Path) -> ClipPlan:
        clips = make_clips(self.event_filter.select(review.events))
        look = RenderOptions(review, self.burned, self.masked)
        return plan_clips(recording, clips, folder, *self.leads_s, look, self.reel)


class _DrivePlan(NamedTuple):
    """What was planned for one drive."""

    drive: Drive
    folder: Path
    paths: list[Path]
    frames: int


@dataclass
class StudyClips:
    study: Study
    options: ClipOptions
    folder: Path
    paths: list[Path] = field(default_factory=list)
    clips: int = 0
    """How many have been written."""
    leftovers: list[Path] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    """Why a drive that has, or may have, such events gave no clips."""
    _plans: list[_DrivePlan] = field(default_factory=list)
    _rows: list[tuple[object, ...]] = field(default_factory=list)
    _provenances: list[dict[str, Any]] = field(default_factory=list)

    def plan(self, drives: Sequence[Drive]) -> Job[None]:
        """Settle `paths` from the reviews alone. No video is read and nothing is written."""
        taken: set[Path] = set()
        for done, drive in enumerate(drives):
            yield Progress("Choosing the clips", done, len(drives))
            if drive.failure:
                self.failures.append(drive.failure)
            elif not (drive.metrics and drive.metrics.analysed == 1):
                self.failures.append(f"{drive.name}: {drive.stage}, so it gave no clips")
            elif drive.review and drive.cached and drive.cached.about.has_video:
                try:
                    review = Review.open(drive.review, read_only=True)
                except LidwatchError as error:
                    self.failures.append(str(error))
                    continue
                with review:
                    self._plan_drive(drive, review, taken)
        self.paths += table_paths(self.folder / INDEX_NAME)

    def write(self) -> Job[None]:
        """A drive that fails does not stop the rest. Stopped early, it leaves no table of all."""
        index = self.folder / INDEX_NAME
        for stale in table_paths(index):
            remove(stale)
        done, total = 0, sum(part.frames for part in self._plans)
        for part in self._plans:
            try:
                with closing(self._write_drive(part)) as job:
                    # One bar for all the drives, which stands still while a video is opened.
                    for progress in job:
                        written = progress.done if progress.task == CLIPS_TASK else 0
                        yield Progress(CLIPS_TASK, done + written, total)
            except LidwatchError as error:
                self.failures.append(str(error))
            done += part.frames
        origin = {**self.study.build_provenance(self._provenances), "left_out": self.failures}
        write_table(index, ("recording", "driver_id", *INDEX_HEADER), self._rows, origin)

    def _write_drive(self, part: _DrivePlan) -> Job[None]:
        drive = part.drive
        with Review.open(drive.path, read_only=True) as review:
            recording = yield from review.load_recording()
            plan, origin = (
                self.options.plan(review, recording, part.folder),
                build_provenance(review),
            )
            # Only the files that were planned have been asked about.
            if any(path.exists() for path in set(plan.paths) - set(part.paths)):
                raise LidwatchError(f"{drive.name}: was changed meanwhile; export again")
            yield from write_clips(plan, origin)
        for name, *rest in build_index_rows(plan):
            file = (part.folder / str(name)).relative_to(self.folder).as_posix()
            self._rows.append((drive.name, review.driver_id, file, *rest))
        self._provenances.append({"row": drive.name, **origin})
        self.clips += len(plan.cuts)
        self.leftovers += plan.find_leftovers()

    def _plan_drive(self, drive: Drive, review: Review, taken: set[Path]) -> None:
        unread = BlankRecording.from_times(
            review.recording_path, review.times, review.about.fingerprint
        )
        plan = self.options.plan(review, unread, folder := self.folder)
        copies = 1
        while plan.index_path in taken:  # The same footage under the same name, reviewed twice.
            copies += 1
            plan = self.options.plan(review, unread, folder := self.folder / f"copy-{copies}")
        taken.add(plan.index_path)
        if plan.cuts and drive.lacks_video:
            self.failures.append(f"{drive.name}: {drive.stage}, so it gave no clips")
        # An earlier index is replaced even by an empty one, since it lists what no longer stands.
        elif plan.cuts or (plan.index_path.exists() and not drive.lacks_video):
            self._plans.append(_DrivePlan(drive, folder, plan.paths, plan.frames))
            self.paths += plan.paths
