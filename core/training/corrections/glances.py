"""Choose the examples by which a retrained classifier recognises the driver's looks down."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...eyes import EyeState, NormalisedSignals
from ...eyes.classifiers import MAX_EXAMPLES, MAX_GLANCE_S, GlanceMatcher, embed_frames
from ...signals import IndexArray, Intervals, Series
from .labelled_frames import LabelledFrames

TYPICAL_SHARE = 0.6
"""Only the frames nearest to a glance's median are kept, which leaves out any blink within it."""
LONGER_BY, DEEPER_BY = 2, 1.5
"""How far a like glance may exceed the marked ones: as a factor, and in log-odds of closed."""
MIN_CLOSED_FRAMES = 5


class GlanceExamples(NamedTuple):
    """The embeddings of some frames of each class, and the extremes of the glances."""

    glances: Series
    closures: Series
    longest_s: float
    deepest_score: float


class ExampleSource:
    """Takes examples from one recording's signals."""

    def __init__(self, normalised: NormalisedSignals) -> None:
        self._embedding = embed_frames(normalised)
        self._known = np.isfinite(self._embedding.sum(axis=1))
        self._score = normalised.mean_of_eyes(normalised.signals.closed_score)

    def take(self, glances: Intervals, closed: IndexArray) -> GlanceExamples:
        """Return the examples of these glances, which need their times, and closed frames."""
        glances = glances[glances.any(self._known)]
        typical = [self._find_typical(first, last) for first, last in glances]
        frames = np.concatenate([closed[:0], *typical])
        return GlanceExamples(
            self._embedding[frames],
            self._embedding[closed[self._known[closed]]],
            float(glances.duration_s.max(initial=0)),
            float(np.fmax.reduce(self._score[frames], initial=-np.inf)),
        )

    def _find_typical(self, first: int, last: int) -> IndexArray:
        frames = first + np.flatnonzero(self._known[first : last + 1])
        rows = self._embedding[frames]
        distance = np.linalg.norm(rows - np.median(rows, axis=0), axis=1)
        return frames[distance <= np.quantile(distance, TYPICAL_SHARE)]


def build_glance_examples(review: LabelledFrames) -> tuple[list[GlanceExamples], GlanceExamples]:
    """Return the examples of each labelled interval, and the closures that no fold holds out.

    Those are unreviewed blinks. An unreviewed microsleep may be one of the very glances.
    """
    source = ExampleSource(review.normalised)

    def select(frames: IndexArray) -> GlanceExamples:
        glances = review.glances[review.glances.overlaps(Intervals(frames, frames))]
        return source.take(glances, frames[review.states[frames] == EyeState.CLOSED])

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
    deepest_score = max(each.deepest_score for each in examples) + DEEPER_BY
    return GlanceMatcher(_thin(glances), _thin(closures), longest_s, deepest_score)


def _thin(rows: Series) -> Series:
    return rows[:: len(rows) // MAX_EXAMPLES + 1]
