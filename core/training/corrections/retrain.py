"""From reviews to a retrained model with its before and after. Nothing is written."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...errors import LidwatchError
from ...eyes.classifiers.retrained import Retrained, eye_net_of
from ...eyes.states import EyeState
from ...jobs import Job, Progress
from ...model_store.model_file import Card, ModelFile
from ...review.storage.folder import SUFFIX, find_review
from .comparison import HELD_OUT, Comparison
from .fit import Examples, examples_of, fit
from .lessons import Lesson

FEWEST_FRAMES, FEWEST_STRETCHES = 30, 2
FOLDS = 5


@dataclass(frozen=True, eq=False)
class Retraining:
    classifier: Retrained
    comparison: Comparison
    folders: list[Path]
    stretches: int
    synthetic: bool

    @property
    def suggested_name(self) -> str:
        first, *others = self.folders
        subject = f"{len(self.folders)} reviews" if others else first.name.removesuffix(SUFFIX)
        return f"Retrained on {subject}"

    def model_file(self, name: str) -> ModelFile:
        _, frames, before, after = self.comparison.rows[-1]
        # Models are passed around, and the name of a recording may be the name of its driver.
        data = (
            f"{frames:,} corrected or confirmed frames in {self.stretches:,} stretches."
            f" Reviews: {len(self.folders)}{', with synthetic video' if self.synthetic else ''}."
        )
        method = f"A linear term added to the default classifier's log-odds. {HELD_OUT}"
        scores = {"accuracy before": 1 - before / frames, "accuracy after": 1 - after / frames}
        return ModelFile(
            Retrained.KIND,
            Card(name.strip() or self.suggested_name, data, method, scores),
            {"weights": self.classifier.weights},
            {"eye_net": self.classifier.eye_net},
        )


def retrain(paths: Sequence[Path]) -> Job[Retraining]:
    """`paths` are review folders, or recordings with a review beside them."""
    # A review that is named twice would be tested on what it taught.
    folders = list(dict.fromkeys(find_review(path).resolve() for path in paths))
    lessons, stretches, anchors = [], [], []
    for folder in folders:
        yield Progress("Reading the corrections", len(lessons), len(folders))
        lessons.append(Lesson.of(folder))
        reviewed, anchor = examples_of(lessons[-1])
        stretches += reviewed
        anchors.append(anchor)
    eye_net = _shared_eye_net(lessons)
    _check_enough(lessons)

    spans = [(lesson, frames) for lesson in lessons for frames in lesson.stretches]
    folds = np.arange(len(spans)) % FOLDS
    after = {lesson: np.full_like(lesson.states, EyeState.UNKNOWN) for lesson in lessons}
    for fold in np.unique(folds):
        taught = [stretches[row] for row in np.flatnonzero(folds != fold)]
        trial, states = Retrained(fit(Examples.joined(taught + anchors)), eye_net), {}
        for row in np.flatnonzero(folds == fold):
            yield Progress("Retraining", int(fold), int(folds.max()) + 2)
            lesson, frames = spans[row]
            if lesson not in states:
                states = {lesson: lesson.classified(trial)}
            after[lesson][frames] = states[lesson][frames]

    classifier = Retrained(fit(Examples.joined(stretches + anchors)), eye_net)
    changes = np.zeros((len(EyeState), len(EyeState)), np.intp)
    for lesson in lessons:
        yield Progress("Retraining", int(folds.max()) + 1, int(folds.max()) + 2)
        rest = ~lesson.reviewed
        np.add.at(changes, (lesson.before[rest], lesson.classified(classifier)[rest]), 1)
    comparison = Comparison(
        labels=np.concatenate([lesson.states[lesson.labelled] for lesson in lessons]),
        before=np.concatenate([lesson.before[lesson.labelled] for lesson in lessons]),
        after=np.concatenate([after[lesson][lesson.labelled] for lesson in lessons]),
        changes=changes,
    )
    synthetic = any(lesson.synthetic for lesson in lessons)
    return Retraining(classifier, comparison, folders, len(spans), synthetic)


def _shared_eye_net(lessons: Sequence[Lesson]) -> str:
    eye_net = eye_net_of(lessons[0].signals)
    for lesson in lessons:
        if eye_net_of(lesson.signals) != eye_net:
            raise LidwatchError(
                f"{lesson.folder}: was measured by another version of the eye net"
                f" than {lessons[0].folder.name}, so they cannot be learned from together"
            )
    return eye_net


def _check_enough(lessons: Sequence[Lesson]) -> None:
    frames = sum(int(lesson.labelled.sum()) for lesson in lessons)
    stretches = sum(len(lesson.stretches) for lesson in lessons)
    if frames < FEWEST_FRAMES or stretches < FEWEST_STRETCHES:
        more = f" (and {len(lessons) - 1} more)" if len(lessons) > 1 else ""
        raise LidwatchError(
            f"{lessons[0].folder}{more}: too little to learn from: correct or confirm at least"
            f" {FEWEST_FRAMES} frames with an eye in view (now {frames}),"
            f" in at least {FEWEST_STRETCHES} separate places (now {stretches})"
        )
