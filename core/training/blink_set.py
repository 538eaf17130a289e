"""Load video clips with labelled blinks, and score eye states against the labels.

The files are laid out like the ZJU Eyeblink set: `clips.csv`, `blinks.csv` and the videos.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..events import Runs, find_blinks
from ..eyes import EyeState
from ..signals import Interval, Signals, load_signals
from ..signals.face import list_measurement_models
from ..study import analyse_file
from ..utils import Job, is_relative_name
from ..utils.tables import InputRow, read_table

PERSON_DIGITS = 6
ROUNDING_S = 0.002
LABELLED = "labelled_from_s", "labelled_to_s"
BLINK, CLOSED = ("first_s", "last_s"), ("closed_first_s", "closed_last_s")


@dataclass(frozen=True, eq=False)
class LabelledClip:
    """An analysed clip with the true eye state of each frame, and its true blinks."""

    name: str
    review: Path
    signals: Signals
    states: NDArray[np.int8]
    """The true state of each frame; unknown outside the labelled interval."""
    blinks: list[Interval]

    @property
    def person(self) -> str:
        return self.name[:PERSON_DIGITS]


def load_blink_set(
    labels: Path, work: Path, videos: Path | None = None, suffix: str = ""
) -> Job[list[LabelledClip]]:
    """Analyse the clips that the tables in the folder `labels` list, caching the reviews in `work`.

    `videos` and `suffix` select altered copies of the clips, which must have the same frames and
    times.
    """
    out = work / hashlib.sha256(str(list_measurement_models()).encode()).hexdigest()[:8]
    clips = []
    blinks = _read_rows(labels / "blinks.csv", "clip", *BLINK, *CLOSED)
    for row in _read_rows(labels / "clips.csv", "file", *LABELLED):
        if not is_relative_name(file := row.text("file")):
            raise row.error(f"{file[:80]!r} is not a relative path to a video")
        name = Path(file).stem
        summary = yield from analyse_file((videos or labels) / f"{file}{suffix}", out)
        clip_blinks = [blink for blink in blinks if blink.text("clip") == name]
        clips.append(_label_clip(name, summary.folder, row, clip_blinks))
    return clips


@dataclass(frozen=True)
class BlinkScore:
    """How well a classifier found the labelled blinks, and the states of their frames."""

    false: int
    missed: int
    errors_s: NDArray[np.float64]
    """Shape (blinks found, 2): how late the first and the last frame of each are."""
    confusion: NDArray[np.intp]
    """Frames by label (open, partial, closed) and by prediction (those, and unknown)."""

    @property
    def found(self) -> int:
        return len(self.errors_s)

    @property
    def f1(self) -> float:
        """The F1 score of finding blinks."""
        return 2 * self.found / (2 * self.found + self.false + self.missed)

    @property
    def state_f1(self) -> NDArray[np.float64]:
        """The F1 scores of open, partial and closed frames."""
        counts = self.confusion
        return 2 * counts.diagonal() / np.maximum(counts.sum(axis=1) + counts.sum(axis=0)[:3], 1)


def score_blinks(clips: Sequence[LabelledClip], states: Sequence[NDArray[np.int8]]) -> BlinkScore:
    """Score predicted eye states, one array for each clip, against the clips' labels.

    Any eyelid event that touches the labelled interval is a detection. A true blink matches at most
    one.
    """
    false = missed = 0
    errors_s, confusion = [], np.zeros((3, 4), np.intp)
    for clip, state in zip(clips, states, strict=True):
        times, labelled = clip.signals.times, clip.states != EyeState.UNKNOWN
        np.add.at(confusion, (clip.states[labelled], state[labelled]), 1)
        found = find_blinks(Runs.from_codes(state, times))
        intervals = zip(
            found.runs.first[found.first_run], found.runs.last[found.last_run], strict=True
        )
        detections = [
            [first, last] for first, last in intervals if labelled[first : last + 1].any()
        ]
        for first, last in clip.blinks:
            match = next((d for d in detections if d[0] <= last and d[1] >= first), None)
            if match is None:
                missed += 1
            else:
                detections.remove(match)
                errors_s.append(times.starts[match] - times.starts[[first, last]])
        false += len(detections)
    return BlinkScore(false, missed, np.reshape(errors_s, (-1, 2)), confusion)


def _read_rows(path: Path, *columns: str) -> list[InputRow]:
    return list(read_table(path, set(columns).issubset, expected=", ".join(columns)))


def _label_clip(name: str, review: Path, clip: InputRow, blinks: list[InputRow]) -> LabelledClip:
    signals = load_signals(review)
    assert signals is not None
    states = np.full(len(signals.times), EyeState.UNKNOWN, np.int8)

    def label_frames(row: InputRow, columns: tuple[str, str], state: EyeState) -> Interval:
        first, last = (signals.times.frame_at(row.seconds(c) + ROUNDING_S) for c in columns)
        if last < first:
            raise row.error(f"{columns[1]} is before {columns[0]}")
        states[first : last + 1] = state
        return first, last

    label_frames(clip, LABELLED, EyeState.OPEN)
    intervals = [label_frames(blink, BLINK, EyeState.PARTIAL) for blink in blinks]
    for blink in blinks:
        if not blink.is_missing(CLOSED[0]):
            label_frames(blink, CLOSED, EyeState.CLOSED)
    return LabelledClip(name, review, signals, states, intervals)
