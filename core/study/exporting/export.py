"""Export a study's tables, report and clips, for the command line, the window and the API."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ...exchange import PlannedExport
from ...utils import Job, LidwatchError
from ..clips import ClipOptions, StudyClips
from .snapshot import StudySnapshot
from .study_report import plan_study_report
from .tables import plan_study_table

REPORT = "report"


class StudyExport:
    """Run `plan`, ask about `paths`, then run `write`."""

    def __init__(
        self,
        snapshot: StudySnapshot,
        files: Sequence[tuple[str, Path]],
        clips: tuple[ClipOptions, Path] | None = None,
    ) -> None:
        """`files` has "report" or one of `TABLE_NAMES` for each path."""
        self.snapshot, self._files = snapshot, files
        self.clips = clips and StudyClips(snapshot.study, *clips, snapshot.pseudonyms)
        self.paths: list[Path] = []
        self._planned: list[PlannedExport] = []

    def plan(self) -> Job[None]:
        """Check every file, and write none."""
        self._planned = [
            plan_study_report(self.snapshot, path)
            if name == REPORT
            else plan_study_table(self.snapshot, name, path)
            for name, path in self._files
        ]
        self.paths = [path for export in self._planned for path in export.paths]
        if self.clips:
            yield from self.clips.plan(self.snapshot.drives)
            self.paths += self.clips.paths
        refuse_repeated_paths(self.paths)

    def write(self) -> Job[None]:
        for export in self._planned:
            yield from export.job
        if self.clips:
            yield from self.clips.write()


def refuse_repeated_paths(paths: Sequence[Path]) -> None:
    for path, count in Counter(path.absolute() for path in paths).items():
        if count > 1:
            raise LidwatchError(f"{path}: is named for two exports; give each a file of its own")
