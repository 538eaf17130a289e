"""Reviews of made-up signals, in which the default classifier errs in a way that can be learned."""

import numpy as np
from support.reviews import recording_at, steady

from lidwatch.core.eyes.classification import classify
from lidwatch.core.eyes.states import EyeState
from lidwatch.core.eyes.store import save_states
from lidwatch.core.review.review import Review
from lidwatch.core.signals.face.measurement import list_measurement_models
from lidwatch.core.signals.store import StoredSignals

FRAMES = 1500
SHALLOW = [(first, first + 7) for first in range(30, 1300, 120)]
"""Closures that the default reads as partial."""
GLINTS = [(first + 40, last + 40) for first, last in SHALLOW]
"""Open eyes that it reads as closed. Only the embedding tells them from closures."""
BLINKS = [(first + 80, last + 80) for first, last in SHALLOW]
SLEEP = 1380, 1440
GLANCES = [(first, first + 39) for first in range(30, 900, 120)]
"""Looks down that it counts as microsleeps. Their embedding is that of `GLINTS`."""
SLEEPS = [(first, first + 39) for first in range(990, 1300, 120)]


def frames_of(intervals):
    return np.array([frame for first, last in intervals for frame in range(first, last + 1)], int)


def store_analysis(review, models=None, shallow=SHALLOW, glints=GLINTS, sleeps=(SLEEP,)):
    random, closure = np.random.default_rng(0), np.zeros(FRAMES)
    closure[frames_of(shallow)] = 0.55
    closure[frames_of([*glints, *BLINKS, *sleeps])] = 0.9
    closure = closure[:, None] + random.normal(0, 0.02, (FRAMES, 2))
    table = StoredSignals.empty(review.state.times, {"models": models or list_measurement_models()})
    table.analysed, columns = FRAMES, table.columns
    columns["ear_per_eye"][:] = 0.3 * (1 - 0.65 * closure)
    columns["closed_score"][:] = -3 + 7.5 * closure
    columns["visibility"][:] = 1
    columns["head_pose"][:] = columns["gaze"][:] = columns["mouth"][:] = 0
    columns["embedding"][:] = random.normal(0, 0.1, columns["embedding"].shape)
    columns["embedding"][frames_of(glints), :, :4] += 2
    table.save(review.folder)
    save_states(review.folder, classify(table.signals))
    review.reload()
    return review


def erring_review(folder, models=None):
    recording = recording_at(folder / "drive.mp4", steady(FRAMES))
    return store_analysis(Review.for_recording(recording), models)


def glancing_review(folder, glances=GLANCES):
    """A review with true microsleeps at `SLEEPS`, and with `glances` that only look like them."""
    review = Review.for_recording(recording_at(folder / "drive.mp4", steady(FRAMES)))
    return store_analysis(review, shallow=(), glints=glances, sleeps=[*GLANCES, *SLEEPS])


def close_shallow(review, count=5):
    for span in SHALLOW[:count]:
        review.set_eye_state(*span, EyeState.CLOSED)


def events_at(review, intervals):
    firsts = {first for first, _ in intervals}
    return [event for event in review.state.events if event.start_frame in firsts]
