"""Export the clips of every drive in a study to one folder, with one index of them all."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ..exchange import (
    Pseudonyms,
    build_provenance,
    mask_review,
    remove_folders,
    table_paths,
    write_table,
)
from ..exchange.clips import (
    CLIPS_TASK,
    INDEX_HEADER,
    LEAD_S,
    STUDY_INDEX_NAME,
    Clip,
    ClipPlan,
    ClipStyle,
    EventFilter,
    RenderOptions,
    build_index_rows,
    make_clips,
    plan_clips,
    write_clip_files,
)
from ..review import Review, ReviewState
from ..utils import Drafts, Job, LidwatchError, Progress, replace_together
from ..video import Recording
from ..video.sources import BlankRecording
from .drive import Drive
from .study import Study

INDEX_NAME = STUDY_INDEX_NAME


@dataclass(frozen=True)
class ClipOptions:
    """Which events of each drive become clips, and how they are cut and rendered."""

    event_filter: EventFilter = field(default_factory=EventFilter)
    leads_s: tuple[float, float] = LEAD_S, LEAD_S
    """The lead-in and the lead-out."""
    style: ClipStyle = field(default_factory=ClipStyle)
    reel: bool = False

    def plan(
        self,
        review: ReviewState,
        recording: Recording,
        folder: Path,
        clips: Sequence[Clip] | None = None,
    ) -> ClipPlan:
        """Plan these clips of one drive, or else those of the events that pass the filter."""
        if clips is None:
            clips = make_clips(self.event_filter.select(review.events))
        options = RenderOptions(review, self.style)
        return plan_clips(recording, clips, folder, *self.leads_s, options, self.reel)


class _DrivePlan(NamedTuple):
    """What was planned for one drive."""

    drive: Drive
    folder: Path
    chosen: Sequence[Clip] | None
    files: dict[int, Path]
    """The file of each clip, by its event's first frame."""
    paths: list[Path]
    frames: int


@dataclass
class StudyClips:
    """One export of a study's clips. Run `plan`, ask about `paths`, then run `write`."""

    study: Study
    options: ClipOptions
    folder: Path
    pseudonyms: Pseudonyms | None = None
    """Those of a masked export. If none are given, `plan` opens the study's."""
    paths: list[Path] = field(default_factory=list)
    """Every file that `write` will write."""
    clips: int = 0
    """How many clips have been written."""
    possible_left_out: int = 0
    """How many possible microsleeps get no clip, since only microsleeps were asked for."""
    leftovers: list[Path] = field(default_factory=list)
    """Clips and indexes of an earlier export that the new index does not list."""
    failures: list[str] = field(default_factory=list)
    """Why each drive that has, or may have, matching events gave no clips."""
    _left_out: list[str] = field(default_factory=list)
    """The same, as the provenance may say it."""
    _plans: dict[Path, _DrivePlan] = field(default_factory=dict)
    _rows: list[tuple[object, ...]] = field(default_factory=list)
    _provenances: list[dict[str, Any]] = field(default_factory=list)

    def plan(
        self, drives: Sequence[Drive], chosen: Mapping[Path, Sequence[Clip]] | None = None
    ) -> Job[None]:
        """Fill in `paths` from the reviews alone. No video is read and no clip is written.

        `chosen` gives the clips by `Drive.path`, in place of the events that pass the filter.
        """
        if self.options.style.masked and not self.pseudonyms:
            self.pseudonyms = Pseudonyms.open(self.study.home, [self.folder])
        taken: set[Path] = set()
        for done, drive in enumerate(drives):
            yield Progress("Choosing the clips", done, len(drives))
            if chosen is not None and drive.path not in chosen:
                continue
            if drive.failure:
                self._leave_out(drive, drive.failure)
            elif not (drive.metrics and drive.metrics.analysed == 1):
                self._leave_out(drive)
            elif drive.review and drive.cached and drive.cached.recording_info.has_video:
                try:
                    review = Review.open(drive.review, read_only=True)
                except LidwatchError as error:
                    self._leave_out(drive, str(error))
                    continue
                with review:
                    state = mask_review(review.state, self.pseudonyms)
                self._plan_drive(drive, state, chosen[drive.path] if chosen else None, taken)
        self.paths += table_paths(self.folder / INDEX_NAME)

    def find_file(self, drive: Drive, first_frame: int) -> Path | None:
        """Return the file that is planned for the event that starts at this frame."""
        plan = self._plans.get(drive.path)
        return plan.files.get(first_frame) if plan else None

    def write(self) -> Job[None]:
        """Write the clips and the index. A drive that fails does not stop the others.

        If the job is cancelled, finished new clips stay, and an earlier export is left as it was.
        """
        plans = list(self._plans.values())
        if self.pseudonyms:  # Neither the rows nor the files' times may give the names' order away.
            plans.sort(key=lambda plan: plan.paths[0].name)
        done, total = 0, sum(plan.frames for plan in plans)
        with replace_together() as drafts:
            for plan in plans:
                try:
                    with closing(self._write_drive(plan, drafts)) as job:
                        # One progress bar for all drives; it pauses while a video is opened.
                        for progress in job:
                            written = progress.done if progress.task == CLIPS_TASK else 0
                            yield Progress(CLIPS_TASK, done + written, total)
                except LidwatchError as error:
                    drafts.withdraw(plan.paths)
                    del self._plans[plan.drive.path]
                    self._leave_out(plan.drive, str(error))
                done += plan.frames
            provenance = self.study.build_provenance(self._provenances)
            provenance["left_out"] = sorted(self._left_out)
            if self.pseudonyms:
                provenance["study"] = None
            header = "recording", "driver_id", *INDEX_HEADER
            write_table(self.folder / INDEX_NAME, header, self._rows, provenance, drafts)

    def _write_drive(self, drive_plan: _DrivePlan, drafts: Drafts) -> Job[None]:
        drive = drive_plan.drive
        with Review.open(drive.path, read_only=True) as opened:
            review = mask_review(opened.state, self.pseudonyms)
        recording = yield from review.load_recording()
        plan = self.options.plan(review, recording, drive_plan.folder, drive_plan.chosen)
        name = review.name if self.pseudonyms else drive.name
        provenance = {"row": name, **build_provenance(review), "clips": plan.settings}
        # The user was asked only about the files that were planned.
        if any(path.exists() for path in set(plan.clip_paths) - set(drive_plan.paths)):
            raise LidwatchError(f"{drive.name}: the review has changed meanwhile; export again")
        yield from write_clip_files(plan, drafts)
        for file_name, *cells in build_index_rows(plan):
            file = (drive_plan.folder / str(file_name)).relative_to(self.folder).as_posix()
            self._rows.append((name, review.driver_id, file, *cells))
        self._provenances.append(provenance)
        self.clips += len(plan.cuts)

    def _plan_drive(
        self, drive: Drive, review: ReviewState, chosen: Sequence[Clip] | None, taken: set[Path]
    ) -> None:
        blank = BlankRecording.from_times(
            review.recording_path, review.times, review.recording_info.fingerprint
        )
        plan = self.options.plan(review, blank, folder := self.folder, chosen)
        copies = 1
        while plan.index_path in taken:  # The same footage under the same name, reviewed twice.
            copies += 1
            folder = self.folder / f"copy-{copies}"
            plan = self.options.plan(review, blank, folder, chosen)
        taken.add(plan.index_path)
        if chosen is None:
            self.possible_left_out += self.options.event_filter.count_left_out(review.events)
        self.leftovers += [*plan.find_leftovers(), *filter(Path.exists, [plan.index_path])]
        if plan.cuts and drive.lacks_video:
            self._leave_out(drive)
        elif plan.cuts:
            files = {cut.clip.first: cut.path for cut in plan.cuts}
            paths = plan.clip_paths
            self._plans[drive.path] = _DrivePlan(drive, folder, chosen, files, paths, plan.frames)
            self.paths += paths

    def _leave_out(self, drive: Drive, error: str = "") -> None:
        """Record that a drive gave no clips, because of this error or else of its stage."""
        self.failures.append(error or f"{drive.name}: {drive.stage}, so it gave no clips")
        if self.pseudonyms:
            fingerprint = drive.cached.recording_info.fingerprint if drive.cached else ""
            name = self.pseudonyms.recording(drive.recording, fingerprint)
            self._left_out.append(
                f"{name}: {'failed' if error else drive.stage}, so it gave no clips"
            )
        else:
            self._left_out.append(remove_folders(self.failures[-1]))
