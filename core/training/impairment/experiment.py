"""The impairment study of Daley and others (2020), from reaction tests to a report and a model."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ...review.predictors import TrainingDrivers
from ...sleepiness.impairment.model import ImpairmentModel
from ...utils.errors import LidwatchError
from ...utils.jobs import Job, Progress
from ...utils.model_file import ModelCard, ModelFile
from ...utils.text import format_count
from ..experiment.base import CHECKPOINT_FOLDER, ExperimentResult
from ..experiment.drives import flag_synthetic
from ..experiment.report import conclude
from .cross_validation import (
    REPEATS,
    ImpairmentResults,
    cross_validate_impairment,
    draw_balanced_splits,
    fit_splits,
)
from .dataset import load_impairment_dataset
from .options import ImpairmentOptions
from .report import build_impairment_report, describe_cell

SCORE_NAMES = {
    "geometric": "geometric balanced accuracy",
    "arithmetic": "arithmetic balanced accuracy",
    "sensitivity": "sensitivity",
    "specificity": "specificity",
}


def train_impairment_model(
    paths: Sequence[Path], options: ImpairmentOptions, out: Path
) -> Job[ExperimentResult]:
    if options.threshold is not None and not 0 <= options.threshold < 1:
        raise LidwatchError("the threshold is a normalised score, from 0 to below 1")
    data = yield from load_impairment_dataset(paths, options.tests)
    results = yield from cross_validate_impairment(
        data, options, out / CHECKPOINT_FOLDER if options.full else None
    )
    yield Progress("Writing the report", 0, 1)
    learned = TrainingDrivers.from_ids(
        data.person_names, (test.fingerprint for test in data.tests if test.fingerprint)
    )
    return conclude(build_impairment_report(results), out, build_model_file(results), learned)


def build_model_file(results: ImpairmentResults) -> ModelFile:
    data, options = results.data, results.options
    classifier = options.tried_classifiers[results.cell[0]]
    subset, rows = tuple(np.flatnonzero(results.chosen).tolist()), data.rows
    splits = draw_balanced_splits(rows, results.labels.impaired, rows[:0], options.seed)
    names = [data.names[column] for column in subset]
    fits = fit_splits(classifier, splits, subset, options.seed)
    card = ModelCard(
        options.name.strip() or f"Impairment {classifier.upper()}",
        f"{format_count(len(rows), 'reaction test')} of {format_count(len(data.person_names), 'driver')}, from"
        f" {data.source.name}.{' Some drives are synthetic.' * data.synthetic}",
        f"After Daley and others (2020): {describe_cell(options, results.cell)}, on"
        f" {', '.join(names)}; the mean of {REPEATS} fits to undersampled classes. Scores are of"
        " people who had no part in the threshold, the indices or the choice of classifier.",
        {SCORE_NAMES[measure]: found.value for measure, found in results.intervals.items()},
    )
    model = ImpairmentModel(classifier, names, fits, data.window_s)
    return model.to_file(card, flag_synthetic(results.comparison.sentence, data.synthetic))
