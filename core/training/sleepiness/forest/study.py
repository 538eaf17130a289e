"""From rated drives to a report and a forest in the store."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ....errors import LidwatchError, explained
from ....jobs import Job, Progress
from ....model_store.model_file import Card, ModelFile
from ....model_store.trees import MAX_TREES
from ....sleepiness.models.forest import SleepinessForest
from ....system.extras import require
from ....wording import counted
from ...study.cohort import gather, learned_from
from ...study.outcome import Outcome
from ...study.report import conclude
from ..scores import Scores
from ..targets import Targets
from .examples import Cohort, read_cohort
from .fit import Setup
from .nested import nested_study
from .options import WINDOWS_S, Options
from .report import nested_report, quick_report
from .trials import Trials

STEPS_FOLDER = "steps"


def study(paths: Sequence[Path], options: Options, out: Path) -> Job[Outcome]:
    """The full study keeps its steps in `out`, and takes up from them when it is run again."""
    _check(options)
    drives = yield from gather(paths)
    targets = Targets.of(options.target, options.labels, drives)
    cohort = yield from read_cohort(
        drives, targets, WINDOWS_S if options.full else [options.window_s]
    )
    with explained(out, "write"):
        out.mkdir(parents=True, exist_ok=True)
    if options.full:
        trials = Trials(cohort, options.seed, options.repeats, options.jobs, out / STEPS_FOLDER)
        nested = yield from nested_study(trials, options)
        most = max(MAX_TREES // len(nested.setups), 1)
        fits = [
            (replace(setup, n_estimators=min(setup.n_estimators, most)), split.learned)
            for setup, split in zip(nested.setups, trials.splits, strict=True)
        ]
        method = (
            f"The ensemble of method B: the mean of {len(fits)} random forests of up to"
            f" {counted(min(most, options.most_trees), 'tree')} on the 36 blink features. Each"
            f" lacks one driver, and has the best settings of {counted(options.trials, 'trial')}"
            " on the rest. The scores are of each forest on the driver that it lacks."
        )
        scores, report = nested.b.scores, nested_report(cohort, nested, options, method)
    else:
        trials, setup = Trials(cohort, options.seed, 1, options.jobs), Setup(options.window_s)
        setups = [setup] * len(cohort.drivers)
        tested = yield from trials.leaving_each_out("Leaving each driver out", setups)
        fits = [(setup, cohort.drivers)]
        method = (
            f"A random forest on the 36 blink features, with fixed settings ({setup}). The scores"
            " are of the same forest, fitted afresh with each driver left out."
        )
        scores, report = tested.scores, quick_report(cohort, tested, options, method)
    members = yield from trials.members(fits)
    yield Progress("Writing the report", 0, 1)
    forest = SleepinessForest(targets.target, members, scores.verdict.model.value)
    model = _model(forest, cohort, scores, options, method)
    return conclude(report, out, model, learned_from(cohort.drives))


def _check(options: Options) -> None:
    if options.window_s not in WINDOWS_S:
        raise LidwatchError(f"the window is one of {', '.join(map(str, WINDOWS_S))} s")
    if min(options.trials, options.most_trees, options.repeats) < 1:
        raise LidwatchError("a study needs at least one trial, one tree and one repeat")
    if options.full:
        require("the full study", "optuna")


def _model(
    forest: SleepinessForest, cohort: Cohort, scores: Scores, options: Options, method: str
) -> ModelFile:
    """It names no driver, since it may be handed on."""
    drives = cohort.drives
    verdict, target = scores.verdict, forest.target.name
    caveat = "Learned from synthetic drives. " * any(drive.synthetic for drive in drives)
    card = Card(
        options.name.strip() or f"{target[:1].upper()}{target[1:]} forest",
        f"{caveat}{counted(len(drives), 'drive')} of {len(scores.drivers)} drivers, with their"
        f" {target} ratings and corrected eye states.",
        f"{method} Seed {options.seed}. {verdict.sentence}",
        {
            "MSE on unseen drivers": verdict.model.value,
            "MSE, 95% from": verdict.model.low,
            "MSE, 95% to": verdict.model.high,
            "MSE of the constant baseline": verdict.baseline.value,
        },
    )
    return forest.to_file(card, f"{caveat}{verdict.sentence}")
