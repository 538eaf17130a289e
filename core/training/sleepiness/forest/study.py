"""From rated drives to a report and a forest in the store."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ....errors import LidwatchError, explained
from ....jobs import Job, Progress
from ....model_store.trees import MAX_TREES
from ....sleepiness.models.forest import SleepinessForest
from ....system.extras import require
from ....wording import counted
from ...study.cohort import gather, learned_from
from ...study.folder import STEPS_FOLDER
from ...study.outcome import Outcome
from ...study.report import conclude
from ..card import card_and_verdict, usual_name
from ..targets import Targets
from .examples import read_cohort
from .fit import Setup
from .nested import nested_study
from .options import WINDOWS_S, Options
from .report import nested_report, quick_report
from .trials import Trials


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
    card, verdict = card_and_verdict(
        options.name.strip() or usual_name(targets.target, "forest"),
        cohort.drives,
        f"{targets.target.name} ratings and corrected eye states",
        f"{method} Seed {options.seed}.",
        scores,
    )
    return conclude(report, out, forest.to_file(card, verdict), learned_from(cohort.drives))


def _check(options: Options) -> None:
    if options.window_s not in WINDOWS_S:
        raise LidwatchError(f"the window is one of {', '.join(map(str, WINDOWS_S))} s")
    if min(options.trials, options.most_trees, options.repeats) < 1:
        raise LidwatchError("a study needs at least one trial, one tree and one repeat")
    if options.full:
        require("the full study", "optuna")
