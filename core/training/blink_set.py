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
from ..utils import Job
from .labelled_videos import PERSON_DIGITS, ROUNDING_S, LabelledVideo, read_blink_videos


@dataclass(frozen=True, eq=False)
class LabelledClip:
    """An analysed clip with the true eye state of each frame, and its true blinks."""

    name: str
    review: Path
    signals: Signals
    states: NDArray[np.int8]
    """The true state of each frame; unknown outside the labelled interval."""
    blinks: list[Interval]
    driver: str = ""
    """Empty if the start of `name` says who it shows."""
    fully_open: Sequence[Interval] = ()

    @property
    def person(self) -> str:
        return self.driver or self.name[:PERSON_DIGITS]


def load_blink_set(
    labels: Path, work: Path, videos: Path | None = None, suffix: str = ""
) -> Job[list[LabelledClip]]:
    """Analyse the clips that the tables in the folder `labels` list, caching the reviews in `work`.

    `videos` and `suffix` select altered copies of the clips, which must have the same frames and
    times.
    """
    out = work / hashlib.sha256(str(list_measurement_models()).encode()).hexdigest()[:8]
    clips = []
    for video in read_blink_videos(labels):
        path = (videos or labels) / f"{video.path.relative_to(labels)}{suffix}"
        review = (yield from analyse_file(path, out)).folder
        signals = load_signals(review)
        assert signals is not None
        clips.append(label_clip(video, review, signals))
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
        return 2 * self.found / max(2 * self.found + self.false + self.missed, 1)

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


def label_clip(video: LabelledVideo, review: Path, signals: Signals) -> LabelledClip:
    """Give each frame of a video's signals its labelled state."""
    times, states = signals.times, np.full(len(signals.times), EyeState.UNKNOWN, np.int8)
    kinds = {"labelled": EyeState.OPEN, "blink": EyeState.PARTIAL, "closed": EyeState.CLOSED}
    for kind, state in kinds.items():
        states[video.within(times.starts, kind)] = state
    blinks = []
    for first_s, last_s in video.intervals("blink"):
        last = times.frame_at(last_s + ROUNDING_S)
        blinks.append((min(int(np.searchsorted(times.starts, first_s - ROUNDING_S)), last), last))
    return LabelledClip(video.path.stem, review, signals, states, blinks)
