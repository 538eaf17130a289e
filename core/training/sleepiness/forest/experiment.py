"""From rated drives to a report and a forest in the store."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ....sleepiness.models.forest import SleepinessForest
from ....utils.errors import LidwatchError, wrap_os_error
from ....utils.extras import require
from ....utils.jobs import Job, Progress
from ....utils.text import format_count
from ....utils.trees import MAX_TREES
from ...experiment.base import CHECKPOINT_FOLDER, ExperimentResult
from ...experiment.drives import collect_drives, record_training_drives
from ...experiment.report import conclude
from ..experiment import card_and_verdict, usual_name
from ..targets import TrainingTarget
from .cross_validation import ForestValidator, run_nested_cross_validation
from .examples import read_cohort
from .fit import ForestSettings
from .options import WINDOWS_S, ForestOptions
from .report import nested_report, quick_report


def train_forest(paths: Sequence[Path], options: ForestOptions, out: Path) -> Job[ExperimentResult]:
    """The full study keeps its steps in `out`, and takes up from them when it is run again."""
    _check(options)
    drives = yield from collect_drives(paths)
    targets = TrainingTarget.load(options.target, options.labels, drives)
    cohort = yield from read_cohort(
        drives, targets, WINDOWS_S if options.full else [options.window_s]
    )
    with wrap_os_error(out, "write"):
        out.mkdir(parents=True, exist_ok=True)
    if options.full:
        trials = ForestValidator(
            cohort, options.seed, options.repeats, options.jobs, out / CHECKPOINT_FOLDER
        )
        nested = yield from run_nested_cross_validation(trials, options)
        most = max(MAX_TREES // len(nested.fold_settings), 1)
        fits = [
            (replace(setup, n_estimators=min(setup.n_estimators, most)), split.train)
            for setup, split in zip(nested.fold_settings, trials.splits, strict=True)
        ]
        method = (
            f"The ensemble of method B: the mean of {len(fits)} random forests of up to"
            f" {format_count(min(most, options.most_trees), 'tree')} on the 36 blink features. Each"
            f" lacks one driver, and has the best settings of {format_count(options.trials, 'trial')}"
            " on the rest. The scores are of each forest on the driver that it lacks."
        )
        scores, report = nested.method_b.scores, nested_report(cohort, nested, options, method)
    else:
        trials, setup = (
            ForestValidator(cohort, options.seed, 1, options.jobs),
            ForestSettings(options.window_s),
        )
        setups = [setup] * len(cohort.drivers)
        tested = yield from trials.cross_validate("Leaving each driver out", setups)
        fits = [(setup, cohort.drivers)]
        method = (
            f"A random forest on the 36 blink features, with fixed settings ({setup}). The scores"
            " are of the same forest, fitted afresh with each driver left out."
        )
        scores, report = tested.scores, quick_report(cohort, tested, options, method)
    members = yield from trials.fit_members(fits)
    yield Progress("Writing the report", 0, 1)
    forest = SleepinessForest(targets.target, members, scores.comparison.model.value)
    card, verdict = card_and_verdict(
        options.name.strip() or usual_name(targets.target, "forest"),
        cohort.drives,
        f"{targets.target.name} ratings and corrected eye states",
        f"{method} Seed {options.seed}.",
        scores,
    )
    return conclude(
        report, out, forest.to_file(card, verdict), record_training_drives(cohort.drives)
    )


def _check(options: ForestOptions) -> None:
    if options.window_s not in WINDOWS_S:
        raise LidwatchError(f"the window is one of {', '.join(map(str, WINDOWS_S))} s")
    if min(options.trials, options.most_trees, options.repeats) < 1:
        raise LidwatchError("a study needs at least one trial, one tree and one repeat")
    if options.full:
        require("the full study", "optuna")
