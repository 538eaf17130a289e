"""Import one log of ORS or KSS ratings into all the drives of a study that it names."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from ..exchange.csv_file import unescape_formula
from ..exchange.importing import (
    FileContents,
    ImportedRating,
    ImportOptions,
    TimeFormat,
    WrittenTime,
    format_names,
    is_rating_log,
    plan_import,
    read_rating_log,
)
from ..review import Review
from ..utils import Job, LidwatchError, Progress, finish, format_count
from ..utils.tables import (
    DRIVER_COLUMNS,
    RECORDING_COLUMNS,
    InputTable,
    NoHeaderError,
    dates,
    find_column,
    find_tables,
    list_row_sources,
)
from .drive import Drive
from .subjects import DriveFinder, Subject

EXPECTED_COLUMNS = "a time, and ORS or KSS"
DAY_S = 86_400
TOLERANCE_S = 2.0
"""A drive's start is known to the second here. The import itself places a rating exactly."""


@dataclass(frozen=True)
class RatingsImport:
    """What a log would change. Nothing is written until `apply`."""

    options: ImportOptions
    parts: dict[Drive, FileContents]
    """The rows of each drive that would change."""
    changes: list[str]
    warnings: list[str]

    def apply(self, who: str | None = None) -> Job[list[str]]:
        """Make one edit in each drive, and return the errors of those that could not be changed."""
        failures = []
        for done, (drive, contents) in enumerate(self.parts.items()):
            yield Progress("Importing", done, len(self.parts))
            try:
                with Review.open(drive.path) as review:
                    review.require_editable("import")
                    review.reviewer = who or review.reviewer
                    plan = finish(plan_import(review.state, contents, self.options))
                    if not plan.is_empty:
                        plan.apply(review)
            except LidwatchError as error:
                failures.append(str(error))
        return failures


def holds_ratings(path: Path) -> bool:
    """Return whether a table is a log of ratings, as opposed to one of attributes."""
    return bool(_find_tables(path))


def plan_ratings_import(
    path: Path, drives: Sequence[Drive], options: ImportOptions
) -> Job[RatingsImport]:
    """Share a log's rows out among the drives. Raise if any row is ambiguous or does not fit."""
    yield Progress(f"Reading {path.name}", 0, 0)
    whole, finder = FileContents(path), DriveFinder(drives)
    parts: dict[Drive, FileContents] = defaultdict(lambda: FileContents(path))
    unknown, outside = set(), 0
    for subject, rating in list(_read_rows(whole, finder)):
        found = [drives[row] for row in finder.find(subject)]
        if not any(drive.metrics for drive in found):
            unknown.add(str(subject))
        elif drive := _choose_drive(whole, rating, subject, found, options):
            parts[drive].ratings.append(rating)
        else:
            outside += 1
    if not parts and not outside:
        cause = f"no drive with a review fits {format_names(unknown)}" if unknown else "it has none"
        raise LidwatchError(f"{path}: no rating can be imported: {cause}")

    changed, changes, warnings = {}, [], []
    if unknown:
        warnings.append(f"Left out, since no drive with a review fits: {format_names(unknown)}.")
    if outside:
        warnings.append(f"Left out, as during no drive: {format_count(outside, 'rating')}.")
    for done, (drive, contents) in enumerate(parts.items()):
        yield Progress("Comparing the ratings", done, len(parts))
        with Review.open(drive.path, read_only=True) as review:
            try:
                plan = finish(plan_import(review.state, contents, options))
            except LidwatchError as error:
                raise LidwatchError(f"{error} (in {drive.name})") from error
        warnings += plan.warnings
        if not plan.is_empty:
            changed[drive] = contents
            changes.append(f"{drive.name}: {'; '.join(plan.changes)}")
    return RatingsImport(
        options,
        changed,
        changes or ["Nothing differs from the reviews."],
        list(dict.fromkeys(warnings + whole.ignored)),
    )


def _find_tables(path: Path) -> list[InputTable]:
    try:
        return find_tables(path, list_row_sources(path), is_rating_log)
    except NoHeaderError:
        return []


def _read_rows(
    contents: FileContents, finder: DriveFinder
) -> Iterator[tuple[Subject, ImportedRating]]:
    """Yield each rating with whom it is about: by its row, or else by its sheet's name."""
    if not (tables := _find_tables(contents.path)):
        raise NoHeaderError(f"{contents.path}: has no header with {EXPECTED_COLUMNS}")
    for table in tables:
        keys = [find_column(table.header, names) for names in (DRIVER_COLUMNS, RECORDING_COLUMNS)]
        if not (any(keys) or len(tables) > 1):
            cause = "a study's log needs a driver_id or a recording column"
            raise table.error(table.header_row, cause)
        taken, of_sheet = len(contents.ratings), Subject(table.source.sheet)
        of_sheet = of_sheet if finder.find(of_sheet) else Subject("", table.source.sheet)
        for row in read_rating_log(table, contents):
            ratings, taken = contents.ratings[taken:], len(contents.ratings)
            cells = (
                " ".join(unescape_formula(row.text(key)).split()) if key else "" for key in keys
            )
            subject = Subject(*cells) if any(keys) else of_sheet
            if ratings and not str(subject):
                raise row.error("has neither a driver id nor a recording; fill it in")
            yield from ((subject, rating) for rating in ratings)


def _choose_drive(
    contents: FileContents,
    rating: ImportedRating,
    subject: Subject,
    found: Sequence[Drive],
    options: ImportOptions,
) -> Drive | None:
    """Return which of the drives that fit a row's names was under way, or None to crop it."""
    if len(found) == 1:
        own = found[0].metrics.driver_id if found[0].metrics else ""
        if subject.driver_id and own and Subject(own).key[0] != subject.key[0]:
            cause = f"the driver of {found[0].name} is {own}, not {subject.driver_id}"
            raise contents.make_error(rating.where, cause)
        return found[0]
    when = rating.start if rating.end is None else rating.end
    several = f"{subject} fits {len(found)} drives, such as {found[0].name} and {found[1].name}"
    remedy = "add a recording column with their paths, or give dates and clock times"
    if not (isinstance(when, WrittenTime) and _is_clock_time(when, options)):
        raise contents.make_error(rating.where, f"{several}; {remedy}")
    during = [drive for drive in found if _is_during(drive, when, options.offset_s)]
    if len(during) > 1:
        raise contents.make_error(rating.where, f"at {when.text}, {several}; {remedy}")
    if not (during or options.crop):
        cause = f"no drive of {subject} was under way at {when.text}; check their clock times"
        raise contents.make_error(rating.where, f"{cause}, or leave out what lies outside")
    return during[0] if during else None


def _is_clock_time(when: WrittenTime, options: ImportOptions) -> bool:
    sure = when.elapsed_s is None or options.time_format is TimeFormat.CLOCK
    return when.date_time is not None or (when.time_of_day_s is not None and sure)


def _is_during(drive: Drive, when: WrittenTime, offset_s: float) -> bool:
    if not (drive.metrics and drive.metrics.start):
        return False
    start = datetime.fromisoformat(drive.metrics.start)
    if when.date_time:  # In 3/4/2024, either the day or the month may be first.
        moments = filter(None, (when.date_time, when.swapped_date_time))
        times_s = [dates.seconds_between(start, moment) + offset_s for moment in moments]
    else:
        times_s = [((when.time_of_day_s or 0) + offset_s - dates.seconds_of_day(start)) % DAY_S]
    return any(0 <= time_s <= drive.metrics.length_s + TOLERANCE_S for time_s in times_s)
