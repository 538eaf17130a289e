"""Define the tables of a review once, for CSV, the workbook and the Python API.

The names and the order of the columns are part of the export formats: add new ones at the end.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ...attachments import event_columns
from ...eyes import EyeState
from ...review import HistoryStep, LogReplay, Note, ReviewState, join_overlapping_notes
from ...review.storage import ReviewLog
from ...signals import IndexArray, Interval, Seconds, Unseen
from ...sleepiness import BLINK_FEATURE_NAMES, Rating, RatingScale, ors, rating_values_at
from ...utils import format_timecode
from ..masking import is_driving_signal, is_masked, name_reviewer
from ..provenance import describe_clock_status, remove_folders
from ..unseen import list_unseen_reasons

BLOCK_ROWS = 2000
"""How many rows a writer computes at a time."""
SIGNAL_DECIMALS = 6
UNSEEN_LABELS = np.array(["", *(reason.label for reason in Unseen)], object)


class ExportColumn(NamedTuple):
    """One column of an exported table."""

    values: NDArray[Any]
    """Numbers, booleans, clock times or text. A missing value is NaN, NaT or ""."""
    decimals: int = 0
    """How many decimals of a float a file keeps."""


ExportColumns = dict[str, ExportColumn]
_attached_columns = WeakKeyDictionary[ReviewState, dict[str, NDArray[Any]]]()
"""These are computed for all events at once, and written a block at a time."""


@dataclass(frozen=True)
class ExportTable:
    """The definition of one exported table."""

    name: str
    description: str
    get_rows: Callable[[ReviewState], Any]
    """Returns a sequence with one item for each row, such as frame numbers."""
    get_columns: Callable[[ReviewState, Any], ExportColumns]
    """Returns the columns of any slice of those rows, so a long table is written in blocks."""


def cut_block(columns: ExportColumns, start: int) -> ExportColumns:
    """Return up to `BLOCK_ROWS` rows of the columns, from the row `start`."""
    rows = slice(start, start + BLOCK_ROWS)
    return {name: each._replace(values=each.values[rows]) for name, each in columns.items()}


def _frame_columns(review: ReviewState, frames: IndexArray) -> ExportColumns:
    signals, state_labels = (
        review.signals,
        make_text_column(state.label for state in EyeState).values,
    )
    ear_per_eye = np.where(signals.visible[frames], signals.ear_per_eye[frames], np.nan)
    time_s = review.times.starts[frames]
    return {
        "frame": ExportColumn(frames),
        "time_s": ExportColumn(time_s, 6),
        "ear": ExportColumn(signals.ear[frames], 4),
        "eye_state": ExportColumn(state_labels[review.states[frames]]),
        "source": ExportColumn(np.where(review.corrected[frames], "reviewer", "model")),
        "perclos": ExportColumn(review.perclos(frames), 3),
        "ors": ExportColumn(review.ors(frames), 1),
        "perclos_usable": ExportColumn(review.perclos_usable(frames), 3),
        "ors_usable": ExportColumn(review.ors_usable_share(frames), 3),
        "ear_right": ExportColumn(ear_per_eye[:, 0], 4),
        "ear_left": ExportColumn(ear_per_eye[:, 1], 4),
        "model_state": ExportColumn(state_labels[review.model.state[frames]]),
        "confidence": ExportColumn(review.model.confidence[frames], 3),
        "timecode": _timecode_column(time_s),
        "clock_time": _clock_column(review, time_s),
        "trimmed": ExportColumn((frames < review.trim_range[0]) | (frames > review.trim_range[1])),
        **_prediction_columns(review, review.times.ends[frames]),
        "clock_status": _clock_status_column(review, time_s),
        "unseen": ExportColumn(UNSEEN_LABELS[list_unseen_reasons(review, frames)]),
    }


def _prediction_columns(review: ReviewState, end_s: Seconds) -> ExportColumns:
    """Return a column for each trained model whose target is not ORS."""
    return {
        prediction.ref.column: ExportColumn(
            prediction.compute_at(review, end_s), prediction.target.decimals
        )
        for prediction in review.other_predictions
    }


def _event_columns(review: ReviewState, rows: IndexArray) -> ExportColumns:
    events = review.events
    first, last = events.start_frame[rows], events.end_frame[rows]
    columns = {
        "kind": ExportColumn(events.kind[rows]),
        "start_frame": ExportColumn(first),
        "end_frame": ExportColumn(last),
        "start_s": ExportColumn(events.start_s[rows], 6),
        "end_s": ExportColumn(events.end_s[rows], 6),
        "duration_ms": ExportColumn(events.duration_ms[rows], 1),
        "closed_ms": ExportColumn(events.closed_ms[rows], 1),
        "status": ExportColumn(events.status[rows]),
        "cut_off": ExportColumn(events.cut_off[rows]),
        "in_yawn": ExportColumn(events.in_yawn[rows]),
        "confidence": ExportColumn(events.confidence[rows], 3),
        "reason": make_text_column(events.reason[rows]),
        "timecode": _timecode_column(events.start_s[rows]),
        "note": make_text_column(join_overlapping_notes(review.notes, first, last)),
        "clock_time": _clock_column(review, events.start_s[rows]),
        "clock_status": _clock_status_column(review, events.start_s[rows]),
        "reviewed": ExportColumn(events.reviewed[rows]),
    }
    for name, values in _compute_attached_columns(review).items():
        while name in columns:
            name = f"signal_{name}"
        columns[name] = ExportColumn(values[rows], SIGNAL_DECIMALS)
    return columns


def _compute_attached_columns(review: ReviewState) -> dict[str, NDArray[Any]]:
    if review not in _attached_columns:
        columns = event_columns(review.findings, review.attachments, review.trim_range_s)
        attached = review.attachments
        signals = [each.name for each in attached.channels if each is not attached.speed]
        private = {name for name in signals if is_masked(review) and not is_driving_signal(name)}
        _attached_columns[review] = {n: each for n, each in columns.items() if n not in private}
    return _attached_columns[review]


def _window_starts(review: ReviewState) -> Seconds:
    """Return the start of each ORS window. They do not overlap, and the last may be shorter."""
    first_s, last_s = review.times.starts[list(review.trim_range)]
    return first_s + ors.WINDOW_S * np.arange((last_s - first_s) // ors.WINDOW_S + 1)


def _window_columns(review: ReviewState, start_s: Seconds) -> ExportColumns:
    end_s = np.minimum(start_s + ors.WINDOW_S, review.trim_range_s[1])
    middle_s = (start_s + end_s) / 2
    usable = review.usable_between(start_s, end_s)
    features = review.features(start_s, end_s).T
    model = review.ors_prediction
    ors_values = (
        model.compute_at(review, end_s) if model else review.ors_between(start_s, end_s).ors
    )
    first, stop = np.searchsorted(review.times.starts, np.stack([start_s, end_s]) - 1e-6)
    return {
        "start_s": ExportColumn(start_s, 6),
        "end_s": ExportColumn(end_s, 6),
        "usable_s": ExportColumn(usable * (end_s - start_s), 3),
        "usable": ExportColumn(usable, 3),
        "ors": ExportColumn(ors_values, 1),
        **{
            name: ExportColumn(values, 0 if name.endswith("count") else 3)
            for name, values in zip(BLINK_FEATURE_NAMES, features, strict=True)
        },
        "timecode": _timecode_column(start_s),
        "ors_rated": ExportColumn(rating_values_at(review.ratings, RatingScale.ORS, middle_s)),
        "kss": ExportColumn(rating_values_at(review.ratings, RatingScale.KSS, middle_s)),
        "start_frame": ExportColumn(np.where(first < stop, first, np.nan)),
        "end_frame": ExportColumn(np.where(first < stop, stop - 1, np.nan)),
        "clock_time": _clock_column(review, start_s),
        **_prediction_columns(review, end_s),
        "clock_status": _clock_status_column(review, start_s),
    }


def _note_columns(review: ReviewState, notes: Sequence[Note]) -> ExportColumns:
    columns = _interval_columns(review, [(note.first, note.last) for note in notes])
    clock_status = columns.pop("clock_status")
    return {
        **columns,
        "who": make_text_column(note.who for note in notes),
        "note": make_text_column(note.text for note in notes),
        "clock_status": clock_status,
    }


def _rating_columns(review: ReviewState, ratings: Sequence[Rating]) -> ExportColumns:
    return {
        "scale": make_text_column(rating.scale for rating in ratings),
        "value": ExportColumn(np.array([rating.value for rating in ratings], np.intp)),
        **_interval_columns(review, [(rating.first, rating.last) for rating in ratings]),
    }


def _read_history(review: ReviewState) -> list[tuple[int, HistoryStep]]:
    """Return the numbered steps of the log, up to the state's revision."""
    steps = LogReplay(ReviewLog(review.folder), len(review.times)).steps
    return list(enumerate(steps[: review.revision], 1))


def _history_columns(
    review: ReviewState, steps: Sequence[tuple[int, HistoryStep]]
) -> ExportColumns:
    return {
        "step": ExportColumn(np.array([number for number, _ in steps], np.intp)),
        "changed_at": make_text_column(step.time for _, step in steps),
        "who": make_text_column(name_reviewer(review, step.who) for _, step in steps),
        "change": make_text_column(_describe_step(review, step) for _, step in steps),
        **_interval_columns(review, [step.interval for _, step in steps]),
    }


def _describe_step(review: ReviewState, step: HistoryStep) -> str:
    if is_masked(review):  # All but the verb may have been typed, or may name a file.
        return re.split(r"\W", step.text, maxsplit=1)[0]
    return remove_folders(step.text) if step.interval is None else step.text


def _interval_columns(review: ReviewState, intervals: Sequence[Interval | None]) -> ExportColumns:
    """Return the frame and time columns of intervals. None gives a row of missing values."""
    known = np.array([interval is not None for interval in intervals], bool)
    first, last = np.array([interval or (0, 0) for interval in intervals], np.intp).reshape(-1, 2).T
    start_s = np.where(known, review.times.starts[first], np.nan)
    return {
        "start_frame": ExportColumn(first if known.all() else np.where(known, first, np.nan)),
        "end_frame": ExportColumn(last if known.all() else np.where(known, last, np.nan)),
        "start_s": ExportColumn(start_s, 6),
        "end_s": ExportColumn(np.where(known, review.times.ends[last], np.nan), 6),
        "timecode": _timecode_column(start_s),
        "clock_time": _clock_column(review, start_s),
        "clock_status": _clock_status_column(review, start_s),
    }


def make_text_column(values: Iterable[object]) -> ExportColumn:
    """Make a column of text, in which None is an empty cell."""
    return ExportColumn(np.array(["" if value is None else str(value) for value in values], object))


def _timecode_column(times_s: Seconds) -> ExportColumn:
    return make_text_column(
        format_timecode(time_s) if time_s >= 0 else "" for time_s in times_s.tolist()
    )


def _clock_column(review: ReviewState, times_s: Seconds) -> ExportColumn:
    start = np.array(review.clock_start, "datetime64[ms]")
    return ExportColumn(start + np.round(1000 * times_s).astype("timedelta64[ms]"))


def _clock_status_column(review: ReviewState, times_s: Seconds) -> ExportColumn:
    return ExportColumn(np.where(np.isnan(times_s), "", describe_clock_status(review)))


FRAMES = ExportTable(
    "frames",
    "Each frame's EAR, eye state, PERCLOS and ORS",
    lambda review: np.arange(len(review.times)),
    _frame_columns,
)
EVENTS = ExportTable(
    "events",
    "Each event, such as a blink or a microsleep, with its status",
    lambda review: np.arange(len(review.events)),
    _event_columns,
)
WINDOWS = ExportTable(
    "windows",
    f"The {len(BLINK_FEATURE_NAMES)} blink features of every {ors.WINDOW_S / 60:g} minutes",
    _window_starts,
    _window_columns,
)
NOTES = ExportTable(
    "notes", "Each note, with its author", lambda review: review.notes, _note_columns
)
RATINGS = ExportTable(
    "ratings", "Each ORS and KSS rating", lambda review: review.ratings, _rating_columns
)
HISTORY = ExportTable("history", "Who changed what, and when", _read_history, _history_columns)
TABLES = {table.name: table for table in (FRAMES, EVENTS, WINDOWS, NOTES, RATINGS, HISTORY)}
