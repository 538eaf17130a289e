"""The LSTM and TCN experiment: from rated drives to a scored model and its report."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ....utils import Job, Progress
from ....utils.executors import Executor, run_parallel
from ...experiment.base import CHECKPOINT_FOLDER, WRITING_REPORT
from ...experiment.output import TrainedModel
from ..report import build_sleepiness_model
from ..scores import SleepinessScores
from ..windows import DriverSplit, leave_one_out
from .examples import SequenceDataset, read_sequences
from .options import TemporalOptions
from .report import (
    build_temporal_sections,
    describe_method,
    list_optimistic_scores,
    list_temporal_warnings,
)
from .results import GridSearch, TemporalResults, assemble_model


def train_temporal_model(
    paths: Sequence[Path], options: TemporalOptions, executor: Executor, out: Path
) -> Job[TrainedModel]:
    """Train an LSTM or a TCN. Fits are cached under `out`, so an interrupted run resumes."""
    dataset = yield from read_sequences(paths, options)
    results = yield from cross_validate_network(dataset, options, executor, out / CHECKPOINT_FOLDER)
    yield WRITING_REPORT
    settings = results.final.best_settings
    examples = dataset.examples[settings.window_s]
    model = assemble_model(examples, options.net, settings, results.final.best_fit)
    return build_sleepiness_model(
        dataset.cohort,
        options,
        results.scores,
        model.to_file,
        kind=options.net.upper(),
        method=describe_method(results),
        other_scores=list_optimistic_scores(results),
        sections=build_temporal_sections(results),
        warnings=list_temporal_warnings(results),
    )


def cross_validate_network(
    dataset: SequenceDataset, options: TemporalOptions, executor: Executor, checkpoints: Path
) -> Job[TemporalResults]:
    """Fit every point of the grid with each driver left out, and then to all the drivers."""
    yield Progress("Loading PyTorch", 0, 1)
    # PyTorch takes seconds to load, so bad input is refused first.
    from .fit import TrainingBudget, fit_network

    cohort, grid = dataset.cohort, options.grid
    splits = [*leave_one_out(cohort.drivers), DriverSplit.leaving_out([], cohort.drivers)]
    seeds = np.random.SeedSequence(options.seed).generate_state(len(splits)).tolist()
    budget = TrainingBudget(options.epochs, options.epoch_windows)
    arguments = [
        (dataset.examples[settings.window_s], options.net, settings, split, budget, seed)
        for split, seed in zip(splits, seeds, strict=True)
        for settings in grid
    ]
    task = f"Training the {options.net.upper()}"
    fits = iter((yield from run_parallel(task, fit_network, arguments, executor, checkpoints)))
    *folds, final = (GridSearch({settings: next(fits) for settings in grid}) for _ in splits)
    predicted = [fold.best_fit["predicted"] for fold in folds]
    scores = SleepinessScores.from_predictions(
        cohort.windows, predicted, cohort.target.levels, options.seed
    )
    return TemporalResults(options, dataset, folds, final, scores)
