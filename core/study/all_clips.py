"""The clips of every drive of a study, in one folder, with one table of them all."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

from ..clips.choice import Wanted, clips_of
from ..clips.clips import HEADER, LEAD_S, ClipPlan, index_rows, plan_clips, write_clips
from ..clips.look import Look
from ..errors import LidwatchError, explained
from ..exchange.exporting.csv_file import table_paths, write_table
from ..exchange.exporting.origin import origin_of
from ..jobs import Job, Progress, Result
from ..review.review import Review
from ..signal_tables.blank import NoPictures
from ..video.recording import Recording
from .drive import Drive
from .study import Study

INDEX_NAME = "study_clips.csv"
TASK = "Exporting clips"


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
    _drives: list[tuple[Drive, Path, list[Path], int]] = field(default_factory=list)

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
        index, rows, origins = self.folder / INDEX_NAME, [], []
        for stale in table_paths(index):
            with explained(stale, "replace"):
                stale.unlink(missing_ok=True)
        done, total = 0, sum(frames for *_, frames in self._drives)
        for drive, folder, paths, frames in self._drives:
            try:
                with Review.open(drive.path, read_only=True) as review:
                    opening = review.reading_recording()
                    recording = yield from _as_part(opening, done, total, counts=False)
                    plan, origin = self.cutting.plan(review, recording, folder), origin_of(review)
                    # Only the files that were planned have been asked about.
                    if any(path.exists() for path in set(plan.paths) - set(paths)):
                        raise LidwatchError(f"{drive.name}: was changed meanwhile; export again")
                    yield from _as_part(write_clips(plan, origin), done, total, counts=True)
            except LidwatchError as error:
                self.failures.append(str(error))
            else:
                for name, *rest in index_rows(plan):
                    file = (folder / str(name)).relative_to(self.folder).as_posix()
                    rows.append((drive.name, review.driver_id, file, *rest))
                origins.append({"row": drive.name, **origin})
                self.clips += len(plan.cuts)
                self.leftovers += plan.leftovers()
            done += frames
        origin = {"lidwatch": version("lidwatch"), "study": self.study.name, "drives": origins}
        origin["left_out"] = self.failures
        write_table(index, ("recording", "driver_id", *HEADER), rows, origin)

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
            frames = sum(cut.last - cut.first + 1 for cut in plan.cuts)
            self._drives.append((drive, folder, plan.paths, frames))
            self.paths += plan.paths


def _as_part(job: Job[Result], done: int, total: int, counts: bool) -> Job[Result]:
    """One bar and one time left for all the drives."""
    with closing(job):
        while True:
            try:
                progress = next(job)
            except StopIteration as end:
                return end.value
            yield Progress(TASK, done + progress.done * counts, total)
