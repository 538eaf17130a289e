"""From rated drives to a scored LSTM or TCN, its report, and a model in the store."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from ....utils.executors.parallel import run_parallel
from ....utils.extras import require
from ....utils.jobs import Job, Progress
from ...experiment.base import CHECKPOINT_FOLDER, ExperimentResult
from ...experiment.drives import collect_drives, record_training_drives
from ...experiment.report import conclude
from ..experiment import card_and_verdict, usual_name
from ..scores import SleepinessScores
from ..targets import TrainingTarget
from ..windows import DriverSplit, leave_one_out
from .examples import read_cohort
from .options import TemporalOptions
from .report import TemporalResults, describe_method, report
from .results import GridSearch, assemble_model


def train_temporal_model(
    paths: Iterable[Path], options: TemporalOptions, out: Path
) -> Job[ExperimentResult]:
    """Finished fits are kept in `out`, so a study that was stopped goes on where it was."""
    results = yield from cross_validate(paths, options, out / CHECKPOINT_FOLDER)
    yield Progress("Writing the report", 0, 1)
    cohort, setting = results.cohort, results.final.best_settings
    examples = cohort.examples[setting.window_s]
    card, verdict = card_and_verdict(
        options.name.strip() or usual_name(examples.target, options.net.upper()),
        cohort.drives,
        f"{examples.target.name} ratings",
        describe_method(results),
        results.scores,
    )
    stored = assemble_model(examples, options.net, setting, results.final.best_fit).to_file(
        card, verdict
    )
    return conclude(report(results, card.name), out, stored, record_training_drives(cohort.drives))


def cross_validate(
    paths: Iterable[Path], options: TemporalOptions, keep_in: Path
) -> Job[TemporalResults]:
    require(f"the {options.net.upper()}", "torch")
    drives = yield from collect_drives(paths)
    targets = TrainingTarget.load(options.target, options.labels, drives)
    cohort = yield from read_cohort(drives, targets, options)
    yield Progress("Loading PyTorch", 0, 1)
    from .fit import (  # After every refusal, since PyTorch takes seconds to load.
        TrainingBudget,
        fit_network,
    )

    windows, settings = cohort.longest.windows, options.grid
    splits = [*leave_one_out(windows.drivers), DriverSplit.leaving_out([], windows.drivers)]
    seeds = np.random.SeedSequence(options.seed).generate_state(len(splits)).tolist()
    budget = TrainingBudget(options.epochs, options.epoch_windows)
    arguments = [
        (cohort.examples[setting.window_s], options.net, setting, split, budget, seed)
        for split, seed in zip(splits, seeds, strict=True)
        for setting in settings
    ]
    task = f"Training the {options.net.upper()}"
    fits = iter((yield from run_parallel(task, fit_network, arguments, options.jobs, keep_in)))
    *folds, final = (GridSearch({setting: next(fits) for setting in settings}) for _ in splits)
    predicted = [fold.best_fit["predicted"] for fold in folds]
    scores = SleepinessScores.from_predictions(windows, predicted, targets.levels, options.seed)
    return TemporalResults(options, cohort, folds, final, scores)
