"""Choose the examples by which a retrained classifier recognises the driver's looks down."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...eyes import EyeState
from ...eyes.classifiers.glances import MAX_EXAMPLES, MAX_GLANCE_S, GlanceMatcher, embed_frames
from ...signals import IndexArray, Intervals, Series
from .labelled_frames import LabelledFrames

TYPICAL_SHARE = 0.6
"""Only the frames nearest to a glance's median are kept, which leaves out any blink within it."""
LONGER_BY = 2
"""How many times longer than the longest marked glance a like one may last."""
MIN_CLOSED_FRAMES = 5


class GlanceExamples(NamedTuple):
    """The embeddings of some frames of each class, and the length of the longest glance."""

    glances: Series
    closures: Series
    longest_s: float


def build_glance_examples(review: LabelledFrames) -> tuple[list[GlanceExamples], GlanceExamples]:
    """Return the examples of each labelled interval, and the closures that no fold holds out.

    Those are unreviewed blinks. An unreviewed microsleep may be one of the very glances.
    """
    embedding = embed_frames(review.normalised)
    known = np.isfinite(embedding).all(axis=1)

    def select(frames: IndexArray) -> GlanceExamples:
        frames = frames[known[frames]]
        glances = review.glances[review.glances.overlaps(Intervals(frames, frames))]
        typical = [
            _keep_typical(embedding[frames[(frames >= first) & (frames <= last)]])
            for first, last in glances
        ]
        closed = embedding[frames[review.states[frames] == EyeState.CLOSED]]
        longest_s = glances.duration_s.max(initial=0)
        return GlanceExamples(np.concatenate([embedding[:0], *typical]), closed, longest_s)

    # Every other blink is left for the closure checks, which must not meet what was learned.
    blinks = review.unreviewed_blinks[np.arange(0, len(review.unreviewed_blinks), 2)]
    return [select(frames) for frames in review.intervals], select(blinks.indices)


def fit_glance_matcher(examples: Sequence[GlanceExamples]) -> GlanceMatcher | None:
    """Pool the examples. Return None without a glance, or with nothing to tell one from."""
    glances = np.concatenate([each.glances for each in examples])
    closures = np.concatenate([each.closures for each in examples])
    if not len(glances) or len(closures) < MIN_CLOSED_FRAMES:
        return None
    longest_s = min(LONGER_BY * max(each.longest_s for each in examples), MAX_GLANCE_S)
    return GlanceMatcher(_thin(glances), _thin(closures), longest_s)


def _keep_typical(rows: Series) -> Series:
    distance = np.linalg.norm(rows - np.median(rows, axis=0), axis=1)
    return rows[distance <= np.quantile(distance, TYPICAL_SHARE)]


def _thin(rows: Series) -> Series:
    return rows[:: len(rows) // MAX_EXAMPLES + 1]
