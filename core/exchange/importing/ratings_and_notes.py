"""Merge a file's ratings and notes with those that a review already has."""

from collections.abc import Iterable

import numpy as np

from ...review import Note, ReviewState
from ...signals import Interval
from ...sleepiness import (
    LEVEL_DESCRIPTIONS,
    RATING_PERIOD_S,
    Rating,
    RatingRecord,
    RatingScale,
    period_before,
)
from .contents import FileContents, FileFrames, FileSeconds, ImportedRating, WrittenTime
from .locator import FrameLocator


def merge_ratings(
    review: ReviewState, contents: FileContents, locator: FrameLocator
) -> tuple[list[RatingRecord], list[Rating]]:
    """Return the file's new ratings, and the review's ratings that they replace."""
    imported: dict[tuple[RatingScale, int], tuple[RatingRecord, str]] = {}
    for row in contents.ratings:
        if row.value not in (levels := LEVEL_DESCRIPTIONS[row.scale]):
            cause = f"{row.scale} {row.value} is not from {min(levels)} to {max(levels)}"
            raise contents.make_error(row.where, cause)
        if interval := locator.clip_to_trim(_locate_rating(row, locator)):
            record = RatingRecord(row.scale, *interval, row.value)
            other, where = imported.setdefault(record.key, (record, row.where))
            if other.value != record.value:
                cause = f"{row.scale} is {row.value} here, but {other.value} in {where}"
                raise contents.make_error(row.where, f"{cause}, for the same time")
    existing = {(rating.scale, rating.last): rating for rating in review.ratings}
    unchanged = {
        k
        for k, (record, _) in imported.items()
        if k in existing and existing[k].value == record.value
    }
    # A rating that a trimmed export cut short is still the one that the review holds.
    cut_short = {
        key: old_key
        for key, (record, _) in (imported.items() if locator.trimmed_at_export.any() else ())
        for old_key, old in existing.items()
        if (old.scale, old.value) == (record.scale, record.value)
        if locator.is_cut_by_trim((record.first, record.last), (old.first, old.last))
    }
    unchanged |= {*cut_short, *cut_short.values()}
    new = [record for key, (record, _) in imported.items() if key not in unchanged]
    replaced = [
        old
        for key, old in existing.items()
        if key not in unchanged and any(_replaces(s, old) for s in new)
    ]
    return new, replaced


def locate_rating_notes(
    contents: FileContents, locator: FrameLocator
) -> list[tuple[Interval, str, str]]:
    """Return the notes in a rating log as (frames, text, author), each on its rating's frames."""
    noted = (row for row in contents.ratings if row.note)
    return [
        (interval, row.note, "")
        for row in noted
        if (interval := locator.clip_to_trim(_locate_rating(row, locator)))
    ]


def select_new_notes(
    review: ReviewState, candidates: Iterable[tuple[Interval, str, str]]
) -> list[Note]:
    """Make notes from (frames, text, author), without any text already noted on those frames."""
    notes = list(review.notes)
    number = max((note.number for note in notes), default=0)
    for (first, last), text, who in candidates:
        # An events table joins all the notes on an event in one cell.
        remainder = _wrap_in_newlines(text)
        overlapping = [
            _wrap_in_newlines(note.text)
            for note in notes
            if note.first <= last and note.last >= first
        ]
        for known in sorted(overlapping, key=len, reverse=True):
            remainder = remainder.replace(known, "\n")
        if remainder.strip():
            number += 1
            new_text = text if remainder == _wrap_in_newlines(text) else remainder.strip()
            notes.append(Note(first, last, new_text, who, number))
    return notes[len(review.notes) :]


def _wrap_in_newlines(text: str) -> str:
    """Put a line break at each end, so that only whole lines match."""
    return "\n{}\n".format("\n".join(line.strip() for line in text.strip().splitlines()))


def _replaces(record: RatingRecord, old: Rating) -> bool:
    """Return whether `record` covers the middle of `old`, or `old` ends in its second half."""
    covered = record.first <= (old.first + old.last) // 2 <= record.last
    inside = old.first <= (record.first + record.last) // 2 <= old.last <= record.last
    return record.scale is old.scale and (covered or inside)


def _locate_rating(row: ImportedRating, locator: FrameLocator) -> Interval | None:
    """Return the frames that a rating covers.

    With only an end, it covers the scale's period before that; with only a start, the period after.
    """
    times, where = locator.times, row.where
    if isinstance(row.start, int) and isinstance(row.end, int):
        return locator.locate(where, FileFrames(row.start, row.end))
    if isinstance(row.start, WrittenTime) and isinstance(row.end, WrittenTime):
        start_s, end_s = (
            locator.to_elapsed_s(where, row.start),
            locator.to_elapsed_s(where, row.end),
        )
        return locator.locate(where, FileSeconds(start_s, end_s))
    if isinstance(row.end, WrittenTime):
        last = locator.find_frame_before(where, locator.to_elapsed_s(where, row.end))
        return None if last is None else period_before(row.scale, last, times)
    if row.end is not None:
        interval = locator.locate(where, FileFrames(row.end, row.end))
        return interval and period_before(row.scale, interval[1], times)
    if isinstance(row.start, WrittenTime):
        start_s = locator.to_elapsed_s(where, row.start)
        interval = locator.locate(where, FileSeconds(start_s, start_s))
    else:
        interval = locator.locate(where, FileFrames(row.start or 0, row.start or 0))
    if interval is None:
        return None
    end_s = times.starts[interval[0]] + RATING_PERIOD_S[row.scale] - times.interval / 2
    return interval[0], int(np.searchsorted(times.starts, end_s)) - 1
