"""From rated drives to a scored LSTM or TCN, its report, and a model in the store."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from ....errors import explained
from ....jobs import Job, Progress
from ....model_store.model_file import Card
from ....system.extras import require
from ....wording import counted
from ...study.cohort import gather, learned_from
from ...study.outcome import Outcome
from ...study.parallel import in_parallel
from ...study.report import conclude
from ..scores import Scores
from ..splits import Split, leave_one_out
from ..targets import Targets
from .examples import read_cohort
from .options import Options
from .report import Results, method, report
from .trained import Search, assemble


def study(paths: Iterable[Path], options: Options, out: Path) -> Job[Outcome]:
    """Finished fits are kept in `out`, so a study that was stopped goes on where it was."""
    results = yield from cross_validate(paths, options, out / "steps")
    yield Progress("Writing the report", 0, 1)
    cohort, verdict, setting = results.cohort, results.scores.verdict, results.final.setting
    examples = cohort.examples[setting.window_s]
    caveat = "Learned from synthetic drives. " * any(drive.synthetic for drive in cohort.drives)
    target = examples.target.name
    card = Card(
        options.name.strip() or f"{target[:1].upper()}{target[1:]} {options.net.upper()}",
        f"{caveat}{counted(len(cohort.drives), 'drive')} of"
        f" {counted(len(results.scores.drivers), 'driver')}, with their {target} ratings.",
        f"{method(results)} {verdict.sentence}",
        {
            "MSE on unseen drivers": verdict.model.value,
            "MSE, 95% from": verdict.model.low,
            "MSE, 95% to": verdict.model.high,
            "MSE of the constant baseline": verdict.baseline.value,
        },
    )
    model = assemble(examples, options.net, setting, results.final.chosen)
    stored = model.to_file(card, caveat + verdict.sentence)
    return conclude(report(results, card.name), out, stored, learned_from(cohort.drives))


def cross_validate(paths: Iterable[Path], options: Options, keep_in: Path) -> Job[Results]:
    require(f"the {options.net.upper()}", "torch")
    drives = yield from gather(paths)
    targets = Targets.of(options.target, options.labels, drives)
    cohort = yield from read_cohort(drives, targets, options)
    with explained(keep_in, "write"):
        keep_in.mkdir(parents=True, exist_ok=True)
    yield Progress("Loading PyTorch", 0, 1)
    from .fit import Budget, fit  # After every refusal, since PyTorch takes seconds to load.

    windows, settings = cohort.longest.windows, options.settings
    splits = [*leave_one_out(windows.drivers), Split.without([], windows.drivers)]
    seeds = np.random.SeedSequence(options.seed).generate_state(len(splits)).tolist()
    budget = Budget(options.epochs, options.epoch_windows)
    arguments = [
        (cohort.examples[setting.window_s], options.net, setting, split, budget, seed)
        for split, seed in zip(splits, seeds, strict=True)
        for setting in settings
    ]
    task = f"Training the {options.net.upper()}"
    fits = iter((yield from in_parallel(task, fit, arguments, options.jobs, keep_in)))
    *folds, final = (Search({setting: next(fits) for setting in settings}) for _ in splits)
    predicted = [fold.chosen["predicted"] for fold in folds]
    scores = Scores.of(windows, predicted, targets.levels, options.seed)
    return Results(options, cohort, folds, final, scores)
