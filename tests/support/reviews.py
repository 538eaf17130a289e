"""Build reviews from made-up eye states, which need no video."""

from types import SimpleNamespace

import numpy as np
from support.drawn_signals import blank_signals

from lidwatch.core.events.definitions import Definitions
from lidwatch.core.events.listing import ModelConfidence
from lidwatch.core.eyes.kinds import EVENT_RULES, EventKind
from lidwatch.core.eyes.states import Detection, ModelStates
from lidwatch.core.review.review import Review
from lidwatch.core.signals.signals import Signals
from lidwatch.core.sleepiness.findings import Findings
from lidwatch.core.video.sources.video_file import fingerprint_file
from lidwatch.core.video.times import FrameTimes

LETTERS = ".pC?"
"""Open, partial, closed and unknown."""
CURRENT = {"event_rules": EVENT_RULES}
"""The provenance of eye states from today's classifier stage."""


def steady(frames, fps=30):
    return FrameTimes(np.arange(frames) / fps)


def model_of(states, yawns=(), nods=(), possible=(), look_downs=(), **fields):
    """Return model output from `LETTERS` or numbers, with the fields of each `Detection`."""
    if isinstance(states, str):
        states = [LETTERS.index(letter) for letter in states]
    states = np.array(states, np.int8)
    confidence = np.where(states == 3, np.nan, 0.9).astype(np.float32)
    detections = {
        kind: [Detection(*interval) for interval in intervals]
        for kind, intervals in (
            (EventKind.YAWN, yawns),
            (EventKind.NOD, nods),
            (EventKind.POSSIBLE_MICROSLEEP, possible),
            (EventKind.LOOK_DOWN, look_downs),
        )
    }
    defaults = {"confidence": confidence, "openness": confidence, "detections": detections}
    return ModelStates(states, **defaults | fields)


def findings_of(states, times=None, definitions=None, **fields):
    model, codes = model_of(states, **fields), np.zeros(len(states), np.int8)
    times = times or steady(len(states))
    return Findings(times, model, ModelConfidence(model), codes, {}, definitions or Definitions())


def recording_at(path, times, content=b"footage", warnings=()):
    """Write a file, and return as much of a `Recording` of it as a review looks at."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return SimpleNamespace(
        path=path,
        times=times,
        fingerprint=fingerprint_file(path),
        synthetic=False,
        warnings=warnings,
        fps=None,
        stream=0,
        lead_in_s=0.0,
        clock_start=None,
        ratings=(),
        driver_id="",
    )


def analysed(times, analysed=None, provenance=None, **columns):
    """Return signals with a face in every frame, and any other columns that are given."""
    pose = np.zeros((len(times), 3), np.float32)
    columns = {**blank_signals(times).columns, "head_pose": pose, **columns}
    return Signals(times, len(times) if analysed is None else analysed, columns, provenance or {})


def rerun(review, states, **fields):
    """Show other model output in an open review, and return the review."""
    review.show_results(analysed(review.state.times), model_of(states, **fields))
    return review


def review_of(folder, states, times=None, **fields):
    """Return an open review whose model output is in memory only."""
    recording = recording_at(folder / "drive.mp4", times or steady(len(states)))
    return rerun(Review.for_recording(recording), states, **fields)


def letters(review):
    """Return the eye states of a review or its state, as `LETTERS`."""
    return "".join(LETTERS[state] for state in _state_of(review).states)


def listed(review):
    """Return the kind, frames and status of each event of a review or its state."""
    return [(e.kind, e.start_frame, e.end_frame, e.status) for e in _state_of(review).events]


def _state_of(review):
    return review.state if isinstance(review, Review) else review
