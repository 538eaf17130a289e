"""Reviews of made-up eye states, which need no video."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np

from lidwatch.core.events.definitions import Definitions
from lidwatch.core.events.listing import ModelConfidence
from lidwatch.core.eyes.states import ModelStates
from lidwatch.core.review.review import Review
from lidwatch.core.signals.signals import Signals
from lidwatch.core.sleepiness.findings import Findings
from lidwatch.core.video.recording import fingerprint_file
from lidwatch.core.video.times import FrameTimes

LETTERS = ".pC?"
"""Open, partial, closed and unknown."""


def steady(frames, fps=30):
    return FrameTimes(np.arange(frames) / fps)


def model_of(states, **fields):
    if isinstance(states, str):
        states = [LETTERS.index(letter) for letter in states]
    states = np.array(states, np.int8)
    confidence = np.where(states == 3, np.nan, 0.9).astype(np.float32)
    return ModelStates(states, **{"confidence": confidence, "openness": confidence, **fields})


def findings_of(states, times=None, definitions=None, **fields):
    model, codes = model_of(states, **fields), np.zeros(len(states), np.int8)
    times = times or steady(len(states))
    return Findings(times, model, ModelConfidence(model), codes, {}, definitions or Definitions())


def recording_at(path, times, content=b"footage", warnings=()):
    """As much of a `Recording` as a review looks at."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return SimpleNamespace(
        path=path,
        times=times,
        fingerprint=fingerprint_file(path),
        synthetic=False,
        warnings=warnings,
        fps=None,
        clock_start=None,
        ratings=(),
        driver_id="",
    )


def analysed(times, **fields):
    pose = np.zeros((len(times), 3), np.float32)
    whole = {"analysed": len(times), "head_pose": pose}
    return replace(Signals.unmeasured(times), **{**whole, **fields})


def rerun(review, states, **fields):
    review.show_results(analysed(review.times), model_of(states, **fields))
    return review


def review_of(folder, states, times=None, **fields):
    recording = recording_at(folder / "drive.mp4", times or steady(len(states)))
    return rerun(Review.for_recording(recording), states, **fields)


def letters(review):
    return "".join(LETTERS[state] for state in review.states)


def listed(review):
    return [(e.kind, e.start_frame, e.end_frame, e.status) for e in review.events]
