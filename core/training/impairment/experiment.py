"""The impairment experiment: from reaction tests to a scored model and its report."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ...review import TrainingDrivers
from ...sleepiness.impairment import ImpairmentModel
from ...utils import Job, ModelCard, ModelFile, format_count
from ...utils.executors import Executor
from ..experiment.base import CHECKPOINT_FOLDER, WRITING_REPORT
from ..experiment.drives import flag_synthetic
from ..experiment.output import TrainedModel
from .cross_validation import (
    REPEATS,
    ImpairmentResults,
    cross_validate_impairment,
    draw_balanced_splits,
    fit_splits,
)
from .dataset import load_impairment_dataset
from .options import ImpairmentOptions
from .report import build_impairment_sections, describe_model_choice, list_impairment_warnings

CARD_SCORE_NAMES = {
    "geometric": "geometric balanced accuracy",
    "arithmetic": "arithmetic balanced accuracy",
    "sensitivity": "sensitivity",
    "specificity": "specificity",
}


def train_impairment_model(
    paths: Sequence[Path], options: ImpairmentOptions, executor: Executor, out: Path
) -> Job[TrainedModel]:
    """Train a model of impairment. The full experiment caches its fits under `out`, and resumes."""
    data = yield from load_impairment_dataset(paths, options.tests, options.drop_first_test)
    checkpoints = out / CHECKPOINT_FOLDER if options.full else None
    results = yield from cross_validate_impairment(data, options, executor, checkpoints)
    yield WRITING_REPORT
    return build_impairment_model(results)


def build_impairment_model(results: ImpairmentResults) -> TrainedModel:
    """Fit the chosen classifier to every test, and give it its card and its report."""
    data, comparison = results.data, results.comparison
    fingerprints = (test.fingerprint for test in data.tests if test.fingerprint)
    published = f"The published measure, the geometric mean, is {results.intervals['geometric']}."
    return TrainedModel(
        model=_fit_final_model(results),
        training_drivers=TrainingDrivers.from_ids(data.person_names, fingerprints),
        title="Impairment experiment",
        headline=f"{comparison.sentence} {published}",
        beats_baseline=comparison.beats_baseline,
        warnings=list_impairment_warnings(results),
        sections=build_impairment_sections(results),
    )


def _fit_final_model(results: ImpairmentResults) -> ModelFile:
    data, options = results.data, results.options
    classifier = options.tried_classifiers[results.cell[0]]
    subset, rows = tuple(np.flatnonzero(results.chosen).tolist()), data.rows
    splits = draw_balanced_splits(rows, results.labels.impaired, rows[:0], options.seed)
    names = [data.names[column] for column in subset]
    fits = fit_splits(classifier, splits, subset, options.seed)
    tests = format_count(len(rows), "reaction test")
    drivers = format_count(len(data.person_names), "driver")
    caveat = " Some drives are synthetic." if data.synthetic else ""
    card = ModelCard(
        options.name.strip() or f"Impairment {classifier.upper()}",
        f"{tests} of {drivers}, from {data.source.name}.{caveat}",
        f"After Daley and others (2020): {describe_model_choice(options, results.cell)}, on"
        f" {', '.join(names)}; the mean of {REPEATS} fits to undersampled classes. Scores are of"
        " people who had no part in the threshold, the indices or the choice of classifier.",
        {CARD_SCORE_NAMES[metric]: score.value for metric, score in results.intervals.items()},
    )
    model = ImpairmentModel(classifier, names, fits, data.window_s)
    return model.to_file(card, flag_synthetic(results.comparison.sentence, data.synthetic))
