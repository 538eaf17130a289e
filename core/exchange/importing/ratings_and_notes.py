"""A file's ratings and notes, beside those that the review has."""

from collections.abc import Iterable

import numpy as np

from ...eyes.states import Interval
from ...review.corrections import Note
from ...review.state import ReviewState
from ...sleepiness.ratings import (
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
    review: ReviewState, contents: FileContents, placer: FrameLocator
) -> tuple[list[RatingRecord], list[Rating]]:
    """The scores that are new, and the ratings that give way to them."""
    given: dict[tuple[RatingScale, int], tuple[RatingRecord, str]] = {}
    for row in contents.ratings:
        if row.value not in (levels := LEVEL_DESCRIPTIONS[row.scale]):
            cause = f"{row.scale} {row.value} is not from {min(levels)} to {max(levels)}"
            raise contents.make_error(row.where, cause)
        if span := placer.clip_to_trim(_locate_rating(row, placer)):
            score = RatingRecord(row.scale, *span, row.value)
            other, where = given.setdefault(score.key, (score, row.where))
            if other.value != score.value:
                cause = f"{row.scale} is {row.value} here, but {other.value} in {where}"
                raise contents.make_error(row.where, f"{cause}, for the same time")
    held = {(rating.scale, rating.last): rating for rating in review.ratings}
    same = {k for k, (score, _) in given.items() if k in held and held[k].value == score.value}
    # A rating that a trimmed export cut short is still the one that the review holds.
    whole = {
        key: old_key
        for key, (score, _) in (given.items() if placer.trimmed_at_export.any() else ())
        for old_key, old in held.items()
        if (old.scale, old.value) == (score.scale, score.value)
        if placer.is_cut_by_trim((score.first, score.last), (old.first, old.last))
    }
    same |= {*whole, *whole.values()}
    new = [score for key, (score, _) in given.items() if key not in same]
    replaced = [
        old for key, old in held.items() if key not in same and any(_replaces(s, old) for s in new)
    ]
    return new, replaced


def locate_rating_notes(
    contents: FileContents, placer: FrameLocator
) -> list[tuple[Interval, str, str]]:
    """Each lies on the frames that its rating covers."""
    noted = (row for row in contents.ratings if row.note)
    return [
        (span, row.note, "")
        for row in noted
        if (span := placer.clip_to_trim(_locate_rating(row, placer)))
    ]


def select_new_notes(review: ReviewState, said: Iterable[tuple[Interval, str, str]]) -> list[Note]:
    """From frames, text and author. Text that is on those frames already is not added again."""
    notes = list(review.notes)
    number = max((note.number for note in notes), default=0)
    for (first, last), text, who in said:
        # An events table joins all the notes on an event in one cell.
        rest = _wrap_in_newlines(text)
        there = [
            _wrap_in_newlines(note.text)
            for note in notes
            if note.first <= last and note.last >= first
        ]
        for known in sorted(there, key=len, reverse=True):
            rest = rest.replace(known, "\n")
        if rest.strip():
            number += 1
            notes.append(
                Note(
                    first,
                    last,
                    text if rest == _wrap_in_newlines(text) else rest.strip(),
                    who,
                    number,
                )
            )
    return notes[len(review.notes) :]


def _wrap_in_newlines(text: str) -> str:
    """With a line break at each end, so that only whole lines match."""
    return "\n{}\n".format("\n".join(line.strip() for line in text.strip().splitlines()))


def _replaces(score: RatingRecord, old: Rating) -> bool:
    """Whether it covers the middle of the old rating, or that ends in its second half."""
    covered = score.first <= (old.first + old.last) // 2 <= score.last
    inside = old.first <= (score.first + score.last) // 2 <= old.last <= score.last
    return score.scale is old.scale and (covered or inside)


def _locate_rating(row: ImportedRating, placer: FrameLocator) -> Interval | None:
    """A lone time is when the rating was given, and looks back; a lone start looks ahead."""
    times, where = placer.times, row.where
    if isinstance(row.start, int) and isinstance(row.end, int):
        return placer.locate(where, FileFrames(row.start, row.end))
    if isinstance(row.start, WrittenTime) and isinstance(row.end, WrittenTime):
        start_s, end_s = placer.to_elapsed_s(where, row.start), placer.to_elapsed_s(where, row.end)
        return placer.locate(where, FileSeconds(start_s, end_s))
    if isinstance(row.end, WrittenTime):
        last = placer.find_frame_before(where, placer.to_elapsed_s(where, row.end))
        return None if last is None else period_before(row.scale, last, times)
    if row.end is not None:
        span = placer.locate(where, FileFrames(row.end, row.end))
        return span and period_before(row.scale, span[1], times)
    if isinstance(row.start, WrittenTime):
        start_s = placer.to_elapsed_s(where, row.start)
        span = placer.locate(where, FileSeconds(start_s, start_s))
    else:
        span = placer.locate(where, FileFrames(row.start or 0, row.start or 0))
    if span is None:
        return None
    end_s = times.starts[span[0]] + RATING_PERIOD_S[row.scale] - times.interval / 2
    return span[0], int(np.searchsorted(times.starts, end_s)) - 1
