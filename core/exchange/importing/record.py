"""A file's ratings and notes, beside those that the review has."""

from collections.abc import Iterable

import numpy as np

from ...eyes.states import Span
from ...review.notes import Note
from ...review.ratings import PERIOD_S, WORDING, Rating, Scale, Score, period_before
from ...review.snapshot import Snapshot
from .contents import Contents, Frames, Moment, RatingRow, Seconds
from .placing import Placer


def scores_of(
    review: Snapshot, contents: Contents, placer: Placer
) -> tuple[list[Score], list[Rating]]:
    """The scores that are new, and the ratings that give way to them."""
    given: dict[tuple[Scale, int], tuple[Score, str]] = {}
    for row in contents.ratings:
        if row.value not in (levels := WORDING[row.scale]):
            cause = f"{row.scale} {row.value} is not from {min(levels)} to {max(levels)}"
            raise contents.refusal(row.where, cause)
        if span := placer.kept(_span(row, placer)):
            score = Score(row.scale, *span, row.value)
            other, where = given.setdefault(score.key, (score, row.where))
            if other.value != score.value:
                cause = f"{row.scale} is {row.value} here, but {other.value} in {where}"
                raise contents.refusal(row.where, f"{cause}, for the same time")
    held = {(rating.scale, rating.last): rating for rating in review.ratings}
    same = {k for k, (score, _) in given.items() if k in held and held[k].value == score.value}
    # A rating that a trimmed export cut short is still the one that the review holds.
    whole = {
        key: old_key
        for key, (score, _) in (given.items() if placer.unseen.any() else ())
        for old_key, old in held.items()
        if (old.scale, old.value) == (score.scale, score.value)
        if placer.cut_by_trim((score.first, score.last), (old.first, old.last))
    }
    same |= {*whole, *whole.values()}
    new = [score for key, (score, _) in given.items() if key not in same]
    replaced = [
        old for key, old in held.items() if key not in same and any(_ousts(s, old) for s in new)
    ]
    return new, replaced


def rating_notes(contents: Contents, placer: Placer) -> list[tuple[Span, str, str]]:
    """Each lies on the frames that its rating covers."""
    noted = (row for row in contents.ratings if row.note)
    return [(span, row.note, "") for row in noted if (span := placer.kept(_span(row, placer)))]


def notes_of(review: Snapshot, said: Iterable[tuple[Span, str, str]]) -> list[Note]:
    """From frames, text and author. Text that is on those frames already is not added again."""
    notes = list(review.notes)
    number = max((note.number for note in notes), default=0)
    for (first, last), text, who in said:
        # An events table joins all the notes on an event in one cell.
        rest = _lined(text)
        there = [_lined(note.text) for note in notes if note.first <= last and note.last >= first]
        for known in sorted(there, key=len, reverse=True):
            rest = rest.replace(known, "\n")
        if rest.strip():
            number += 1
            notes.append(
                Note(first, last, text if rest == _lined(text) else rest.strip(), who, number)
            )
    return notes[len(review.notes) :]


def _lined(text: str) -> str:
    """With a line break at each end, so that only whole lines match."""
    return "\n{}\n".format("\n".join(line.strip() for line in text.strip().splitlines()))


def _ousts(score: Score, old: Rating) -> bool:
    """Whether it covers the middle of the old rating, or that ends in its second half."""
    covered = score.first <= (old.first + old.last) // 2 <= score.last
    inside = old.first <= (score.first + score.last) // 2 <= old.last <= score.last
    return score.scale is old.scale and (covered or inside)


def _span(row: RatingRow, placer: Placer) -> Span | None:
    """A lone time is when the rating was given, and looks back; a lone start looks ahead."""
    times, where = placer.times, row.where
    if isinstance(row.start, int) and isinstance(row.end, int):
        return placer.span(where, Frames(row.start, row.end))
    if isinstance(row.start, Moment) and isinstance(row.end, Moment):
        start_s, end_s = placer.elapsed(where, row.start), placer.elapsed(where, row.end)
        return placer.span(where, Seconds(start_s, end_s))
    if isinstance(row.end, Moment):
        last = placer.frame_before(where, placer.elapsed(where, row.end))
        return None if last is None else period_before(row.scale, last, times)
    if row.end is not None:
        span = placer.span(where, Frames(row.end, row.end))
        return span and period_before(row.scale, span[1], times)
    if isinstance(row.start, Moment):
        start_s = placer.elapsed(where, row.start)
        span = placer.span(where, Seconds(start_s, start_s))
    else:
        span = placer.span(where, Frames(row.start or 0, row.start or 0))
    if span is None:
        return None
    end_s = times.starts[span[0]] + PERIOD_S[row.scale] - times.interval / 2
    return span[0], int(np.searchsorted(times.starts, end_s)) - 1
