"""Score retrained classifiers on a review: its labelled frames, its glances and its microsleeps."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...eyes import EyeState, ModelStates, classify
from ...eyes.classifiers import RetrainedClassifier
from ...review import fill_outside
from ...review.storage import REVIEW_SUFFIX
from ...signals import IndexArray, Intervals, Mask
from ...utils import format_timecode
from .closure_checks import find_outcomes, splice_own_closures
from .comparison import OutcomeChange, RetrainingComparison, SafetyChecks
from .labelled_frames import LabelledFrames


class ReviewScore:
    """Collects what the folds' models and the final model make of one review."""

    def __init__(self, review: LabelledFrames) -> None:
        self.review = review
        self.held_out = np.full_like(review.states, EyeState.UNKNOWN)
        before = self._outcomes(review.model, review.glances)
        self.glances = OutcomeChange(before, before.copy())
        before = self._outcomes(review.model, review.unreviewed_microsleeps)
        self.unreviewed = OutcomeChange(before, before.copy())
        self.changes = np.zeros((len(EyeState), len(EyeState)), np.intp)
        self.closures: list[tuple[str, bool]] = []
        # A microsleep that no classifier has found, as one that was added by hand, cannot be lost.
        default = classify(review.signals, fully_open=review.fully_open)
        found = (self._outcomes(model, review.microsleeps) for model in (review.model, default))
        self._required = np.maximum(*found)
        self._lost = np.zeros(len(review.microsleeps), bool)

    def add_fold(self, classifier: RetrainedClassifier, frames: IndexArray) -> None:
        """Score the frames, and the events on them, that this classifier did not learn from."""
        review, model = self.review, self.review.classify_with(classifier)
        self.held_out[frames] = model.state[frames]
        in_fold = np.isin(np.arange(len(review.states)), frames)
        glances = review.glances.any(in_fold)
        self.glances.after[glances] = self._outcomes(model, review.glances)[glances]
        self._lost |= self._loses(model) & review.microsleeps.any(in_fold)

    def add_final(self, classifier: RetrainedClassifier) -> None:
        review, model = self.review, self.review.classify_with(classifier)
        self._lost |= self._loses(model)
        self.unreviewed.after[:] = self._outcomes(model, review.unreviewed_microsleeps)
        rest = fill_outside(~review.reviewed, review.trim_range, False)
        np.add.at(self.changes, (review.model.state[rest], model.state[rest]), 1)
        for each in splice_own_closures(review, model.state == EyeState.CLOSED):
            self.closures += each.check(classifier)

    @property
    def lost_microsleeps(self) -> list[str]:
        name = self.review.folder.name.removesuffix(REVIEW_SUFFIX)
        starts = self.review.microsleeps.start_s[self._lost].tolist()
        return [f"{name} at {format_timecode(start_s, 1, short=True)}" for start_s in starts]

    def _loses(self, model: ModelStates) -> Mask:
        return self._outcomes(model, self.review.microsleeps) < self._required

    def _outcomes(self, model: ModelStates, intervals: Intervals) -> NDArray[np.intp]:
        return find_outcomes(model, self.review.signals.times, intervals, self.review.definitions)


def pool_scores(
    scores: Sequence[ReviewScore], safety: SafetyChecks, learned_glances: bool
) -> RetrainingComparison:
    """Join the reviews' scores into one comparison."""

    def pool(values: Callable[[ReviewScore], NDArray[Any]]) -> NDArray[Any]:
        return np.concatenate([values(score)[score.review.labelled] for score in scores])

    def join(changes: Iterable[OutcomeChange]) -> OutcomeChange:
        return OutcomeChange(*map(np.concatenate, zip(*changes, strict=True)))

    return RetrainingComparison(
        labels=pool(lambda score: score.review.states),
        in_glance=pool(lambda score: score.review.glances.mask),
        before=pool(lambda score: score.review.model.state),
        after=pool(lambda score: score.held_out),
        changes=np.sum([score.changes for score in scores], axis=0),
        glances=join(score.glances for score in scores),
        unreviewed=join(score.unreviewed for score in scores),
        safety=safety,
        learned_glances=learned_glances,
    )
