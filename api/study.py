"""Open a study, and read the tables behind its overview and its warning system's scores."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from ..core import study as studies
from ..core.exchange.exporting import ExportColumns
from ..core.exchange.importing import ImportOptions
from ..core.study.batch import is_study
from ..core.study.exporting import (
    TABLE_NAMES,
    StudyExport,
    StudySnapshot,
    ValidationExport,
    tabulate,
)
from ..core.study.overview import list_answers, list_caveats
from ..core.study.ratings_log import plan_ratings_import
from ..core.study.subjects import DriveFinder, Subject
from ..core.study.validation import (
    VALIDATION_TABLES,
    ValidationSettings,
    build_validation_json,
    list_validation_answers,
    list_validation_caveats,
)
from ..core.utils import LidwatchError, Progress, finish
from .arguments import AnyPath, look_up, refuse_existing
from .review import Review, Table, open_review


class Study:
    """Some or all of a study's drives, as they were when it was opened. Every array is a copy."""

    def __init__(self, snapshot: StudySnapshot) -> None:
        self._snapshot = snapshot

    def __repr__(self) -> str:
        return f"<Study {self._snapshot.study.name}: {self._snapshot.scope}>"

    @property
    def folder(self) -> Path:
        return self._snapshot.study.folder

    @property
    def recordings(self) -> list[str]:
        """The drives' names, which are their paths from the folder."""
        return [drive.name for drive in self._snapshot.drives]

    @property
    def attributes(self) -> list[str]:
        """The names that `where` and `by` take."""
        return list(self._snapshot.pool.attributes)

    @property
    def answers(self) -> dict[str, str]:
        """The sentences above the overview, by question."""
        return dict(list_answers(self._snapshot.overview))

    @property
    def notices(self) -> list[str]:
        """What the figures leave out, and what to know before trusting them."""
        snapshot = self._snapshot
        return list_caveats(snapshot.pool, snapshot.overview.listed) + snapshot.attribute_notices

    def where(self, conditions: Mapping[str, Any] | None = None, /, **named: Any) -> "Study":
        """Return the drives that have this value, or one of these values, for each attribute."""
        wanted = {
            name: [*map(str, each if isinstance(each, list | tuple | set) else [each])]
            for name, each in {**(conditions or {}), **named}.items()
        }
        return Study(self._snapshot.where(wanted))

    def by(self, attribute: str) -> "Study":
        """Return the study with its groups, times and scores split by an attribute."""
        return Study(self._snapshot.grouped(attribute))

    def table(self, name: str) -> Table:
        """Return unrounded columns, with NaN or "" where the window shows no value.

        `name` is summary, drivers, groups, time_of_day, time_on_task, closures, minutes, ratings
        or events.
        """
        look_up(dict.fromkeys(TABLE_NAMES), name, "table")
        return _copy(finish(tabulate(self._snapshot, name)))

    def review(self, recording: str) -> Review:
        """Read one drive's review, by its name in `recordings` or in any table."""
        drives = self._snapshot.drives
        found = [drives[row] for row in DriveFinder(drives).find(Subject("", str(recording)))]
        if len(found) != 1:
            raise LidwatchError(f"{recording}: fits {len(found) or 'no'} drives of {self.folder}")
        return open_review(found[0].path)

    def validate(self, **settings: Any) -> "Validation":
        """Score the warning system, with these numbers in place of the study's own."""
        stored = ValidationSettings.load(self._snapshot.study.home)
        return Validation(self._snapshot, stored.changed(**settings))

    def export(
        self,
        name: str,
        path: AnyPath,
        *,
        overwrite: bool = False,
        mask: bool = False,
        key: AnyPath | None = None,
    ) -> Path:
        """Write a table as .csv or .xlsx, or the "report" as .html or .pdf. Return the path."""
        look_up(dict.fromkeys((*TABLE_NAMES, "report")), name, "export")
        path = Path(path).expanduser()
        export = StudyExport(_prepare(self._snapshot, [path.parent], mask, key), [(name, path)])
        finish(export.plan())
        refuse_existing(export.paths, overwrite)
        finish(export.write())
        return path

    def import_attributes(self, path: AnyPath) -> "Study":
        """Add a table of attributes to the study's own. Return the whole study, read again."""
        study, table = self._snapshot.study, studies.AttributeTable
        table.load(study.home).merged(table.read_to_import(Path(path).expanduser())).save(
            study.home
        )
        return Study(finish(StudySnapshot.read(study)))

    def import_ratings(
        self, path: AnyPath, *, crop: bool = False, reviewer: str | None = None
    ) -> list[str]:
        """Import one ratings log as a logged edit of each drive, and return what was done.

        Open the study again to see the ratings. `crop` leaves out those that lie outside a drive.
        """
        drives, options = self._snapshot.pool.drives, ImportOptions(crop=crop)
        plan = finish(plan_ratings_import(Path(path).expanduser(), drives, options))
        if failures := finish(plan.apply(reviewer)):
            raise LidwatchError(
                f"{path}: imported into all drives but these: {'; '.join(failures)}"
            )
        return plan.changes + plan.warnings


class Validation:
    """A warning system's scores against confirmed closures and against KSS."""

    def __init__(self, snapshot: StudySnapshot, settings: ValidationSettings) -> None:
        self._snapshot, self._scores = snapshot, snapshot.validate(settings)

    @property
    def answers(self) -> dict[str, str]:
        """The sentences above the window's plots, by question."""
        return dict(list_validation_answers(self._scores))

    @property
    def notices(self) -> list[str]:
        """What was left out of the scores, and what may bias them."""
        return list_validation_caveats(self._scores)

    @property
    def results(self) -> dict[str, Any]:
        """What `lidwatch validate --json` writes, with None for no value."""
        return build_validation_json(self._scores)

    def table(self, name: str) -> Table:
        """Return the columns of scores, closures, false_warnings, tests or sensitivities."""
        return _copy(look_up(VALIDATION_TABLES, name, "table")(self._scores))

    def export(
        self,
        path: AnyPath,
        *,
        clips: AnyPath | None = None,
        overwrite: bool = False,
        mask: bool = False,
        key: AnyPath | None = None,
    ) -> Path:
        """Write .json, or a report as .html or .pdf. The folder `clips` gets one of every miss."""
        path, folder = Path(path).expanduser(), Path(clips).expanduser() if clips else None
        snapshot = _prepare(self._snapshot, [path.parent, *filter(None, [folder])], mask, key)
        export = ValidationExport(snapshot, self._scores.settings)
        as_json = path.suffix.lower() == ".json"
        finish(export.plan([path] * as_json, [path] * (not as_json), folder))
        refuse_existing(export.paths, overwrite)
        finish(export.write())
        if export.clips and export.clips.failures:
            raise LidwatchError(f"{path}: lacks some clips: {'; '.join(export.clips.failures)}")
        return path


def open_study(
    folder: AnyPath,
    out: AnyPath | None = None,
    *,
    progress: Callable[[Progress], object] = lambda _: None,
) -> Study:
    """Read every drive under a folder. `out` is where the reviews are, if not beside them."""
    folder = Path(folder).expanduser()
    if not is_study(folder):
        raise LidwatchError(f"{folder}: is not a folder of recordings or reviews")
    study = studies.Study(folder, None if out is None else Path(out).expanduser())
    return Study(finish(StudySnapshot.read(study), progress))


def _prepare(
    snapshot: StudySnapshot, shared: Iterable[Path], mask: bool, key: AnyPath | None
) -> StudySnapshot:
    if key and not mask:
        raise LidwatchError(f"{key}: a key is for pseudonyms, so pass mask=True too")
    return snapshot.masked(shared, Path(key).expanduser() if key else None) if mask else snapshot


def _copy(columns: ExportColumns) -> Table:
    return {title: column.values.copy() for title, column in columns.items()}
