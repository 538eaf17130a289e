"""A review's frames, events and windows as CSV tables."""

import csv
import json
import math
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..errors import LidwatchError, explained
from ..events.runs import Rows
from ..eyes.states import EyeState
from ..files import replacing
from ..jobs import Job, Progress
from ..review.folder import is_review_file
from ..review.notes import texts_over
from ..review.ratings import Scale, values_at
from ..review.snapshot import Snapshot
from ..sleepiness import ors
from ..sleepiness.features import FEATURES
from ..video.times import timecode
from .csv_file import as_cell, table_paths
from .origin import notes_of, origin_of, ratings_of

BLOCK_ROWS = 2000

Columns = dict[str, list]


def write_frames(review: Snapshot, path: Path) -> Job[None]:
    return _write(review.snapshot(), path, _frame_columns, len(review.times))


def write_events(review: Snapshot, path: Path) -> Job[None]:
    return _write(
        review.snapshot(), path, _event_columns, len(review.events), notes=notes_of(review)
    )


def write_windows(review: Snapshot, path: Path) -> Job[None]:
    """One row for each stretch as long as the ORS estimate looks back; the last may be shorter."""
    windows = int(review.times.starts[-1] // ors.WINDOW_S) + 1
    return _write(review.snapshot(), path, _window_columns, windows, ratings=ratings_of(review))


def check_target(review: Snapshot, path: Path) -> None:
    """Refuse a table that would take the place of the recording or of a review's own file."""
    for target in table_paths(path) if path.name else [path]:
        with explained(target, "write"):
            recording = review.recording_path
            both_exist = target.exists() and recording.exists()
            if target.resolve() == recording.resolve() or (
                both_exist and target.samefile(recording)
            ):
                raise LidwatchError(f"{target}: cannot write: this is the recording")
            if is_review_file(target):
                raise LidwatchError(f"{target}: cannot write: this file is part of a review")
            if target.is_dir():
                raise LidwatchError(f"{target}: cannot write: this is a folder")


def _write(
    review: Snapshot,
    path: Path,
    columns: Callable[[Snapshot, Rows], Columns],
    count: int,
    **beside: object,
) -> Job[None]:
    """A block at a time, so that hours of frames take little memory and can be cancelled."""
    check_target(review, path)
    with replacing(path) as draft:
        with draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
            table = csv.writer(file)
            table.writerow(columns(review, np.arange(0)))
            for start in range(0, count, BLOCK_ROWS):
                yield Progress(f"Writing {path.name}", start, count)
                block = columns(review, np.arange(start, min(start + BLOCK_ROWS, count)))
                table.writerows(zip(*block.values(), strict=True))
        with replacing(table_paths(path)[1]) as origin:
            text = json.dumps(origin_of(review) | beside, indent=2, ensure_ascii=False)
            origin.write_text(f"{text}\n", encoding="utf-8", errors="backslashreplace")


def _frame_columns(review: Snapshot, frames: Rows) -> Columns:
    signals, labels = review.signals, np.array([state.label for state in EyeState])
    ear_per_eye = np.where(signals.visible[frames], signals.ear_per_eye[frames], np.nan)
    return {
        "frame": frames.tolist(),
        "time_s": _numbers(review.times.starts[frames], 6),
        "ear": _numbers(signals.ear[frames], 4),
        "eye_state": labels[review.states[frames]].tolist(),
        "source": np.where(review.corrected[frames], "reviewer", "model").tolist(),
        "perclos": _numbers(review.perclos(frames), 3),
        "ors": _numbers(review.ors(frames), 1),
        "perclos_usable": _numbers(review.perclos_usable(frames), 3),
        "ors_usable": _numbers(review.ors_usable(frames), 3),
        "ear_right": _numbers(ear_per_eye[:, 0], 4),
        "ear_left": _numbers(ear_per_eye[:, 1], 4),
        "model_state": labels[review.model.state[frames]].tolist(),
        "confidence": _numbers(review.model.confidence[frames], 3),
        "timecode": _timecodes(review.times.starts[frames]),
    }


def _event_columns(review: Snapshot, rows: Rows) -> Columns:
    events = review.events
    notes = texts_over(review.notes, events.start_frame[rows], events.end_frame[rows])
    return {
        "kind": events.kind[rows].tolist(),
        "start_frame": events.start_frame[rows].tolist(),
        "end_frame": events.end_frame[rows].tolist(),
        "start_s": _numbers(events.start_s[rows], 6),
        "end_s": _numbers(events.end_s[rows], 6),
        "duration_ms": _numbers(events.duration_ms[rows], 1),
        "closed_ms": _numbers(events.closed_ms[rows], 1),
        "status": events.status[rows].tolist(),
        "cut_off": np.where(events.cut_off[rows], "true", "false").tolist(),
        "in_yawn": np.where(events.in_yawn[rows], "true", "false").tolist(),
        "confidence": _numbers(events.confidence[rows], 3),
        "reason": [as_cell(reason) for reason in events.reason[rows]],
        "timecode": _timecodes(events.start_s[rows]),
        "note": [as_cell(text) for text in notes],
    }


def _window_columns(review: Snapshot, rows: Rows) -> Columns:
    start_s = rows.astype(np.float64) * ors.WINDOW_S
    end_s = np.minimum(start_s + ors.WINDOW_S, review.times.duration)
    middle_s = (start_s + end_s) / 2
    usable = review.usable_between(start_s, end_s)
    features = review.features(start_s, end_s).T
    return {
        "start_s": _numbers(start_s, 6),
        "end_s": _numbers(end_s, 6),
        "usable_s": _numbers(usable * (end_s - start_s), 3),
        "usable": _numbers(usable, 3),
        "ors": _numbers(review.ors_between(start_s, end_s).ors, 1),
        **{
            name: _numbers(values, 0 if name.endswith("count") else 3)
            for name, values in zip(FEATURES, features, strict=True)
        },
        "timecode": _timecodes(start_s),
        "ors_rated": _numbers(values_at(review.ratings, Scale.ORS, middle_s), 0),
        "kss": _numbers(values_at(review.ratings, Scale.KSS, middle_s), 0),
    }


def _numbers(values: NDArray[np.floating], decimals: int) -> list[str]:
    return [f"{value:.{decimals}f}" if math.isfinite(value) else "" for value in values.tolist()]


def _timecodes(times_s: NDArray[np.float64]) -> list[str]:
    return [timecode(time_s) for time_s in times_s.tolist()]
