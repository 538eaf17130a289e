"""Export the clips of every drive in a study to one folder, with one index of them all."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ..exchange import build_provenance, table_paths, write_table
from ..exchange.clips import (
    CLIPS_TASK,
    INDEX_HEADER,
    LEAD_S,
    ClipPlan,
    EventFilter,
    RenderOptions,
    build_index_rows,
    make_clips,
    plan_clips,
    write_clips,
)
from ..review import Review, ReviewState
from ..utils import Job, LidwatchError, Progress, remove
from ..video import Recording
from ..video.sources import BlankRecording
from .drive import Drive
from .study import Study

INDEX_NAME = "study_clips.csv"


@dataclass(frozen=True)
class ClipOptions:
    """Which events of each drive become clips, and how they are cut and rendered."""

    event_filter: EventFilter = field(default_factory=EventFilter)
    leads_s: tuple[float, float] = LEAD_S, LEAD_S
    """The lead-in and the lead-out."""
    burned: bool = False
    masked: bool = False
    reel: bool = False

    def plan(self, review: ReviewState, recording: Recording, folder: Path) -> ClipPlan:
        """Plan the clips of one drive."""
        clips = make_clips(self.event_filter.select(review.events))
        options = RenderOptions(review, self.burned, self.masked)
        return plan_clips(recording, clips, folder, *self.leads_s, options, self.reel)


class _DrivePlan(NamedTuple):
    """The files and the number of frames that were planned for one drive."""

    drive: Drive
    folder: Path
    paths: list[Path]
    frames: int


@dataclass
class StudyClips:
    """One export of a study's clips. Run `plan`, ask about `paths`, then run `write`."""

    study: Study
    options: ClipOptions
    folder: Path
    paths: list[Path] = field(default_factory=list)
    """Every file that `write` will write."""
    clips: int = 0
    """How many clips have been written."""
    possible_left_out: int = 0
    """How many possible microsleeps get no clip, since only microsleeps were asked for."""
    leftovers: list[Path] = field(default_factory=list)
    """Clips of an earlier export that the new index does not list."""
    failures: list[str] = field(default_factory=list)
    """Why each drive that has, or may have, matching events gave no clips."""
    _plans: list[_DrivePlan] = field(default_factory=list)
    _rows: list[tuple[object, ...]] = field(default_factory=list)
    _provenances: list[dict[str, Any]] = field(default_factory=list)

    def plan(self, drives: Sequence[Drive]) -> Job[None]:
        """Fill in `paths` from the reviews alone. No video is read and nothing is written."""
        taken: set[Path] = set()
        for done, drive in enumerate(drives):
            yield Progress("Choosing the clips", done, len(drives))
            if drive.failure:
                self.failures.append(drive.failure)
            elif not (drive.metrics and drive.metrics.analysed == 1):
                self.failures.append(f"{drive.name}: {drive.stage}, so it gave no clips")
            elif drive.review and drive.cached and drive.cached.recording_info.has_video:
                try:
                    review = Review.open(drive.review, read_only=True)
                except LidwatchError as error:
                    self.failures.append(str(error))
                    continue
                with review:
                    self._plan_drive(drive, review.state, taken)
        self.paths += table_paths(self.folder / INDEX_NAME)

    def write(self) -> Job[None]:
        """Write the clips and the index. A drive that fails does not stop the others.

        If the job is cancelled, there is no index of the whole study.
        """
        index = self.folder / INDEX_NAME
        for stale in table_paths(index):
            remove(stale)
        done, total = 0, sum(drive_plan.frames for drive_plan in self._plans)
        for drive_plan in self._plans:
            try:
                with closing(self._write_drive(drive_plan)) as job:
                    # One progress bar for all drives; it pauses while a video is opened.
                    for progress in job:
                        written = progress.done if progress.task == CLIPS_TASK else 0
                        yield Progress(CLIPS_TASK, done + written, total)
            except LidwatchError as error:
                self.failures.append(str(error))
            done += drive_plan.frames
        provenance = {**self.study.build_provenance(self._provenances), "left_out": self.failures}
        write_table(index, ("recording", "driver_id", *INDEX_HEADER), self._rows, provenance)

    def _write_drive(self, drive_plan: _DrivePlan) -> Job[None]:
        drive = drive_plan.drive
        with Review.open(drive.path, read_only=True) as opened:
            review = opened.state
        recording = yield from review.load_recording()
        plan = self.options.plan(review, recording, drive_plan.folder)
        provenance = build_provenance(review)
        # The user was asked only about the files that were planned.
        if any(path.exists() for path in set(plan.paths) - set(drive_plan.paths)):
            raise LidwatchError(f"{drive.name}: the review has changed meanwhile; export again")
        yield from write_clips(plan, provenance)
        for name, *cells in build_index_rows(plan):
            file = (drive_plan.folder / str(name)).relative_to(self.folder).as_posix()
            self._rows.append((drive.name, review.driver_id, file, *cells))
        self._provenances.append({"row": drive.name, **provenance})
        self.clips += len(plan.cuts)
        self.leftovers += plan.find_leftovers()

    def _plan_drive(self, drive: Drive, review: ReviewState, taken: set[Path]) -> None:
        blank = BlankRecording.from_times(
            review.recording_path, review.times, review.recording_info.fingerprint
        )
        plan = self.options.plan(review, blank, folder := self.folder)
        copies = 1
        while plan.index_path in taken:  # The same footage under the same name, reviewed twice.
            copies += 1
            plan = self.options.plan(review, blank, folder := self.folder / f"copy-{copies}")
        taken.add(plan.index_path)
        self.possible_left_out += self.options.event_filter.count_left_out(review.events)
        if plan.cuts and drive.lacks_video:
            self.failures.append(f"{drive.name}: {drive.stage}, so it gave no clips")
        # Even an empty index replaces an earlier one, which would list outdated clips.
        elif plan.cuts or (plan.index_path.exists() and not drive.lacks_video):
            self._plans.append(_DrivePlan(drive, folder, plan.paths, plan.frames))
            self.paths += plan.paths
