"""The experiments that train the fused SVM or AdaBoost on a team's reviewed drives."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...exchange.report import Block, Chart, Heading, Paragraph, ReportTable
from ...eyes.patches import Scores, congeal, level_patches
from ...utils import Job, ModelFile
from ...utils.executors import Executor
from ..experiment.base import WRITING_REPORT
from ..experiment.drives import flag_synthetic
from ..experiment.output import TrainedModel
from ..eye_comparison import OWN_FOOTAGE, compare_with_default
from ..eye_options import SVM, PatchOptions
from ..reviewed_frames import read_reviewed_drives
from .experiment import RocCurve
from .gallery import draw_error_gallery
from .model_files import (
    CLOSED_ABOVE,
    balanced_accuracy,
    fit_boost_model,
    fit_svm_model,
    score_patches,
)
from .patch_set import FOLDS, Groups, Labels, PatchSet
from .review_patches import cut_patches

NET = "Default eye net"
PATCHES_ONLY = "It is tested on single patches, and not on whole blinks or microsleeps."


def train_patch_classifier_on_reviews(
    paths: Sequence[Path], options: PatchOptions, _executor: Executor, _out: Path
) -> Job[TrainedModel]:
    """Train a patch classifier, and compare it with the eye net on drivers that were left out."""
    reviewed = yield from read_reviewed_drives(paths, options.frames)
    cut = yield from cut_patches(reviewed.drives, options.patches, options.seed)
    reviewed, patches = replace(reviewed, drives=cut.used), cut.patches
    data = f"{len(patches):,} eye patches ({patches.closed.sum():,} closed) from {reviewed.summary}"

    count = len(cut.drivers) if options.full else FOLDS
    folds, held_out = patches.assign_folds(count), np.zeros(len(patches))

    def fit(train: PatchSet, number: int) -> Job[ModelFile]:
        with closing(_fit_model(train, options, data)) as job:
            while True:
                try:
                    progress = next(job)
                except StopIteration as end:
                    return end.value
                yield replace(progress, task=f"Model {number + 1} of {count + 1}: {progress.task}")

    for fold in range(count):
        model = yield from fit(patches[folds != fold], fold)
        held_out[folds == fold] = score_patches(model, patches[folds == fold])
    model = yield from fit(patches, count)

    yield WRITING_REPORT
    kind = model.card.name
    scores = {kind: held_out, NET: cut.net_scores}
    by_driver = [patches.groups == driver for driver in range(len(cut.drivers))]
    aucs, accuracies = (
        [
            [measure(each[rows], patches.closed[rows]) for rows in by_driver]
            for each in scores.values()
        ]
        for measure in (_measure_auc, balanced_accuracy)
    )
    own, net = ([100 * auc for auc in each] for each in aucs)
    # A re-run calibrates the score to each driver, so no one threshold should decide.
    beats, headline = compare_with_default("AUC on patches (%)", own, net, options.seed, 100)
    headline = flag_synthetic(headline, reviewed.synthetic)
    method = f"{model.card.method} Scored in {count} folds of whole drivers; seed {options.seed}."
    metrics = {
        "balanced accuracy": round(float(np.mean(accuracies[0])), 3),
        "AUC": round(float(np.mean(aucs[0])), 3),
    }
    name = options.name or kind
    card = replace(model.card, name=name, method=f"{method} {headline}", scores=metrics)
    header = [f"{name}, {metric}" for metric in ("AUC", "balanced accuracy") for name in scores]
    rows = list(zip(cut.drivers, *aucs, *accuracies, strict=True))
    return TrainedModel(
        model=replace(model, card=card),
        training_drivers=reviewed.training_drivers,
        title=name,
        headline=headline,
        beats_baseline=beats,
        warnings=[*reviewed.warnings, *cut.warnings, PATCHES_ONLY],
        sections=[
            Heading("Data and method"),
            *map(Paragraph, (data, method, OWN_FOOTAGE)),
            Heading("Open and closed eyes"),
            _tabulate_scores(patches, scores),
            ReportTable(("Driver", *header), rows, "By driver", decimals=3),
            *_build_gallery(patches, scores),
        ],
    )


def _fit_model(train: PatchSet, options: PatchOptions, data: str) -> Job[ModelFile]:
    levelled = level_patches(train.patches)
    funnel = yield from congeal(levelled)
    aligned = PatchSet(funnel.align(levelled), train.closed, _group_for_tuning(train))
    if options.kind == SVM:
        return (yield from fit_svm_model(funnel, aligned, len(aligned), data))
    return (yield from fit_boost_model(funnel, aligned, options.rounds, data))


def _group_for_tuning(train: PatchSet) -> Groups:
    """Return the drivers or, if they are too few to tune on, stretches of each one's time."""
    drivers = np.unique(train.groups)
    if len(drivers) >= FOLDS:
        return train.groups
    groups = FOLDS * train.groups
    for driver in drivers:
        for label in False, True:
            rows = np.flatnonzero((train.groups == driver) & (train.closed == label))
            groups[rows] += FOLDS * np.arange(len(rows)) // len(rows)
    return groups


def _measure_auc(scores: Scores, closed: Labels) -> float:
    return RocCurve.from_scores(scores, closed).auc / 100


def _tabulate_scores(patches: PatchSet, scores: dict[str, Scores]) -> ReportTable:
    rows = []
    for name, each in scores.items():
        roc, right = RocCurve.from_scores(each, patches.closed), each > CLOSED_ABOVE
        rows.append((name, 100 * float(np.mean(right == patches.closed)), roc.auc, roc.eer))
    header = "Classifier", "Rate (%)", "AUC (%)", "EER (%)"
    return ReportTable(header, rows, "All patches, of drivers left out")


def _build_gallery(patches: PatchSet, scores: dict[str, Scores]) -> list[Block]:
    margins = {name: each - CLOSED_ABOVE for name, each in scores.items()}
    caption = (
        "The worst errors, taken from each driver in turn. Some may be wrong labels."
        " These are images of your drivers' eyes: mind whom you give this report to."
    )
    return [Heading("Errors"), Chart.from_figure(draw_error_gallery(patches, margins), caption)]
