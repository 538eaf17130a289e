"""From reviews to a retrained model with its before and after. Nothing is written."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...eyes.classifiers.retrained import RetrainedClassifier, eye_net_version
from ...eyes.states import EyeState
from ...review.storage.folder import REVIEW_SUFFIX, find_review
from ...utils.errors import LidwatchError
from ...utils.jobs import Job, Progress
from ...utils.model_file import ModelCard, ModelFile
from .comparison import HELD_OUT_NOTE, RetrainingComparison
from .fit import CorrectionExamples, build_examples, fit_correction_weights
from .labelled_frames import LabelledFrames

MIN_FRAMES, MIN_INTERVALS = 30, 2
FOLDS = 5


@dataclass(frozen=True, eq=False)
class RetrainingResult:
    classifier: RetrainedClassifier
    comparison: RetrainingComparison
    folders: list[Path]
    interval_count: int
    synthetic: bool

    @property
    def suggested_name(self) -> str:
        first, *others = self.folders
        subject = (
            f"{len(self.folders)} reviews" if others else first.name.removesuffix(REVIEW_SUFFIX)
        )
        return f"Retrained on {subject}"

    def to_model_file(self, name: str) -> ModelFile:
        _, frames, before, after = self.comparison.rows[-1]
        # Models are passed around, and the name of a recording may be the name of its driver.
        data = (
            f"{frames:,} corrected or confirmed frames in {self.interval_count:,} stretches."
            f" Reviews: {len(self.folders)}{', with synthetic video' if self.synthetic else ''}."
        )
        method = f"A linear term added to the default classifier's log-odds. {HELD_OUT_NOTE}"
        scores = {"accuracy before": 1 - before / frames, "accuracy after": 1 - after / frames}
        return ModelFile(
            RetrainedClassifier.KIND,
            ModelCard(name.strip() or self.suggested_name, data, method, scores),
            {"weights": self.classifier.weights},
            {"eye_net": self.classifier.eye_net},
        )


def retrain_classifier(paths: Sequence[Path]) -> Job[RetrainingResult]:
    """`paths` are review folders, or recordings with a review beside them."""
    # A review that is named twice would be tested on what it taught.
    folders = list(dict.fromkeys(find_review(path).resolve() for path in paths))
    lessons, stretches, anchors = [], [], []
    for folder in folders:
        yield Progress("Reading the corrections", len(lessons), len(folders))
        lessons.append(LabelledFrames.from_review(folder))
        reviewed, anchor = build_examples(lessons[-1])
        stretches += reviewed
        anchors.append(anchor)
    eye_net = _require_same_eye_net(lessons)
    _require_enough_labels(lessons)

    spans = [(lesson, frames) for lesson in lessons for frames in lesson.stretches]
    folds = np.arange(len(spans)) % FOLDS
    after = {lesson: np.full_like(lesson.states, EyeState.UNKNOWN) for lesson in lessons}
    for fold in np.unique(folds):
        taught = [stretches[row] for row in np.flatnonzero(folds != fold)]
        trial, states = (
            RetrainedClassifier(
                fit_correction_weights(CorrectionExamples.concatenate(taught + anchors)), eye_net
            ),
            {},
        )
        for row in np.flatnonzero(folds == fold):
            yield Progress("Retraining", int(fold), int(folds.max()) + 2)
            lesson, frames = spans[row]
            if lesson not in states:
                states = {lesson: lesson.classify_with(trial)}
            after[lesson][frames] = states[lesson][frames]

    classifier = RetrainedClassifier(
        fit_correction_weights(CorrectionExamples.concatenate(stretches + anchors)), eye_net
    )
    changes = np.zeros((len(EyeState), len(EyeState)), np.intp)
    for lesson in lessons:
        yield Progress("Retraining", int(folds.max()) + 1, int(folds.max()) + 2)
        rest = ~lesson.reviewed
        np.add.at(changes, (lesson.before[rest], lesson.classify_with(classifier)[rest]), 1)
    comparison = RetrainingComparison(
        labels=np.concatenate([lesson.states[lesson.labelled] for lesson in lessons]),
        before=np.concatenate([lesson.before[lesson.labelled] for lesson in lessons]),
        after=np.concatenate([after[lesson][lesson.labelled] for lesson in lessons]),
        changes=changes,
    )
    synthetic = any(lesson.synthetic for lesson in lessons)
    return RetrainingResult(classifier, comparison, folders, len(spans), synthetic)


def _require_same_eye_net(lessons: Sequence[LabelledFrames]) -> str:
    eye_net = eye_net_version(lessons[0].signals)
    for lesson in lessons:
        if eye_net_version(lesson.signals) != eye_net:
            raise LidwatchError(
                f"{lesson.folder}: was measured by another version of the eye net"
                f" than {lessons[0].folder.name}, so they cannot be learned from together"
            )
    return eye_net


def _require_enough_labels(lessons: Sequence[LabelledFrames]) -> None:
    frames = sum(int(lesson.labelled.sum()) for lesson in lessons)
    stretches = sum(len(lesson.intervals) for lesson in lessons)
    if frames < MIN_FRAMES or stretches < MIN_INTERVALS:
        more = f" (and {len(lessons) - 1} more)" if len(lessons) > 1 else ""
        raise LidwatchError(
            f"{lessons[0].folder}{more}: too little to learn from: correct or confirm at least"
            f" {MIN_FRAMES} frames with an eye in view (now {frames}),"
            f" in at least {MIN_INTERVALS} separate places (now {stretches})"
        )
