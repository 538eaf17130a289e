"""The tables of a review, defined once for CSV, the workbook and Python."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...events.runs import Rows
from ...events.tally import Seconds
from ...eyes.states import EyeState, Span
from ...review.ledger import Ledger, Step
from ...review.notes import Note, texts_over
from ...review.ratings import Rating, Scale, values_at
from ...review.snapshot import Snapshot
from ...review.storage.log import Log
from ...sleepiness import ors
from ...sleepiness.features import FEATURES
from ...video.times import timecode

BLOCK_ROWS = 2000


class Column(NamedTuple):
    values: NDArray[Any]
    """Numbers, flags, clock times or text. What is missing is NaN, NaT or empty."""
    decimals: int = 0
    """How many of them a file keeps."""


Columns = dict[str, Column]


@dataclass(frozen=True)
class Table:
    name: str
    about: str
    rows: Callable[[Snapshot], Any]
    """A sequence with one item for each row."""
    columns: Callable[[Snapshot, Any], Columns]
    """Of any slice of the rows, so that hours of frames need never be in memory at once."""


def _frames(review: Snapshot, frames: Rows) -> Columns:
    signals, labels = review.signals, text_column(state.label for state in EyeState).values
    ear_per_eye = np.where(signals.visible[frames], signals.ear_per_eye[frames], np.nan)
    time_s = review.times.starts[frames]
    return {
        "frame": Column(frames),
        "time_s": Column(time_s, 6),
        "ear": Column(signals.ear[frames], 4),
        "eye_state": Column(labels[review.states[frames]]),
        "source": Column(np.where(review.corrected[frames], "reviewer", "model")),
        "perclos": Column(review.perclos(frames), 3),
        "ors": Column(review.ors(frames), 1),
        "perclos_usable": Column(review.perclos_usable(frames), 3),
        "ors_usable": Column(review.ors_usable(frames), 3),
        "ear_right": Column(ear_per_eye[:, 0], 4),
        "ear_left": Column(ear_per_eye[:, 1], 4),
        "model_state": Column(labels[review.model.state[frames]]),
        "confidence": Column(review.model.confidence[frames], 3),
        "timecode": _timecodes(time_s),
        "clock_time": _clock_times(review, time_s),
        "trimmed": Column((frames < review.kept[0]) | (frames > review.kept[1])),
        **_predicted(review, review.times.ends[frames]),
    }


def _predicted(review: Snapshot, end_s: Seconds) -> Columns:
    return {
        each.chosen.column: Column(each.at(review, end_s), each.target.decimals)
        for each in review.other_predictions
    }


def _events(review: Snapshot, rows: Rows) -> Columns:
    events = review.events
    first, last = events.start_frame[rows], events.end_frame[rows]
    return {
        "kind": Column(events.kind[rows]),
        "start_frame": Column(first),
        "end_frame": Column(last),
        "start_s": Column(events.start_s[rows], 6),
        "end_s": Column(events.end_s[rows], 6),
        "duration_ms": Column(events.duration_ms[rows], 1),
        "closed_ms": Column(events.closed_ms[rows], 1),
        "status": Column(events.status[rows]),
        "cut_off": Column(events.cut_off[rows]),
        "in_yawn": Column(events.in_yawn[rows]),
        "confidence": Column(events.confidence[rows], 3),
        "reason": text_column(events.reason[rows]),
        "timecode": _timecodes(events.start_s[rows]),
        "note": text_column(texts_over(review.notes, first, last)),
        "clock_time": _clock_times(review, events.start_s[rows]),
    }


def _window_starts(review: Snapshot) -> Seconds:
    """Each window is as long as the ORS estimate looks back; the last may be shorter."""
    first_s, last_s = review.times.starts[list(review.kept)]
    return first_s + ors.WINDOW_S * np.arange((last_s - first_s) // ors.WINDOW_S + 1)


def _windows(review: Snapshot, start_s: Seconds) -> Columns:
    end_s = np.minimum(start_s + ors.WINDOW_S, review.kept_s[1])
    middle_s = (start_s + end_s) / 2
    usable = review.usable_between(start_s, end_s)
    features = review.features(start_s, end_s).T
    model = review.ors_prediction
    figures = model.at(review, end_s) if model else review.ors_between(start_s, end_s).ors
    first, stop = np.searchsorted(review.times.starts, np.stack([start_s, end_s]) - 1e-6)
    return {
        "start_s": Column(start_s, 6),
        "end_s": Column(end_s, 6),
        "usable_s": Column(usable * (end_s - start_s), 3),
        "usable": Column(usable, 3),
        "ors": Column(figures, 1),
        **{
            name: Column(values, 0 if name.endswith("count") else 3)
            for name, values in zip(FEATURES, features, strict=True)
        },
        "timecode": _timecodes(start_s),
        "ors_rated": Column(values_at(review.ratings, Scale.ORS, middle_s)),
        "kss": Column(values_at(review.ratings, Scale.KSS, middle_s)),
        "start_frame": Column(np.where(first < stop, first, np.nan)),
        "end_frame": Column(np.where(first < stop, stop - 1, np.nan)),
        "clock_time": _clock_times(review, start_s),
        **_predicted(review, end_s),
    }


def _notes(review: Snapshot, notes: Sequence[Note]) -> Columns:
    return {
        **_spans(review, [(note.first, note.last) for note in notes]),
        "who": text_column(note.who for note in notes),
        "note": text_column(note.text for note in notes),
    }


def _ratings(review: Snapshot, ratings: Sequence[Rating]) -> Columns:
    return {
        "scale": text_column(rating.scale for rating in ratings),
        "value": Column(np.array([rating.value for rating in ratings], np.intp)),
        **_spans(review, [(rating.first, rating.last) for rating in ratings]),
    }


def _steps(review: Snapshot) -> list[tuple[int, Step]]:
    """The log is only ever added to, so its beginning is the history of an earlier moment."""
    steps = Ledger(Log(review.folder), len(review.times)).steps
    return list(enumerate(steps[: review.logged], 1))


def _history(review: Snapshot, steps: Sequence[tuple[int, Step]]) -> Columns:
    return {
        "step": Column(np.array([number for number, _ in steps], np.intp)),
        "changed_at": text_column(step.time for _, step in steps),
        "who": text_column(step.who for _, step in steps),
        "change": text_column(step.text for _, step in steps),
        **_spans(review, [step.span for _, step in steps]),
    }


def _spans(review: Snapshot, spans: Sequence[Span | None]) -> Columns:
    known = np.array([span is not None for span in spans], bool)
    first, last = np.array([span or (0, 0) for span in spans], np.intp).reshape(-1, 2).T
    start_s = np.where(known, review.times.starts[first], np.nan)
    return {
        "start_frame": Column(first if known.all() else np.where(known, first, np.nan)),
        "end_frame": Column(last if known.all() else np.where(known, last, np.nan)),
        "start_s": Column(start_s, 6),
        "end_s": Column(np.where(known, review.times.ends[last], np.nan), 6),
        "timecode": _timecodes(start_s),
        "clock_time": _clock_times(review, start_s),
    }


def text_column(values: Iterable[object]) -> Column:
    return Column(np.array(["" if value is None else str(value) for value in values], object))


def _timecodes(times_s: Seconds) -> Column:
    return text_column(timecode(time_s) if time_s >= 0 else "" for time_s in times_s.tolist())


def _clock_times(review: Snapshot, times_s: Seconds) -> Column:
    start = np.array(review.clock_start, "datetime64[ms]")
    return Column(start + np.round(1000 * times_s).astype("timedelta64[ms]"))


FRAMES = Table(
    "frames",
    "Each frame's EAR, eye state, PERCLOS and ORS",
    lambda review: np.arange(len(review.times)),
    _frames,
)
EVENTS = Table(
    "events",
    "Each blink, microsleep, yawn and nod, with its status",
    lambda review: np.arange(len(review.events)),
    _events,
)
WINDOWS = Table("windows", "The 36 blink features of every 3 minutes", _window_starts, _windows)
NOTES = Table("notes", "Each note, with its author", lambda review: review.notes, _notes)
RATINGS = Table("ratings", "Each ORS and KSS rating", lambda review: review.ratings, _ratings)
HISTORY = Table("history", "Who changed what, and when", _steps, _history)
TABLES = {table.name: table for table in (FRAMES, EVENTS, WINDOWS, NOTES, RATINGS, HISTORY)}
