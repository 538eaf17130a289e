"""From rated drives to a scored LSTM or TCN, its report, and a model in the store."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from ....jobs import Job, Progress
from ....system.extras import require
from ...study.cohort import gather, learned_from
from ...study.folder import STEPS_FOLDER
from ...study.outcome import Outcome
from ...study.parallel import in_parallel
from ...study.report import conclude
from ..card import card_and_verdict, usual_name
from ..scores import Scores
from ..splits import Split, leave_one_out
from ..targets import Targets
from .examples import read_cohort
from .options import Options
from .report import Results, method, report
from .trained import Search, assemble


def study(paths: Iterable[Path], options: Options, out: Path) -> Job[Outcome]:
    """Finished fits are kept in `out`, so a study that was stopped goes on where it was."""
    results = yield from cross_validate(paths, options, out / STEPS_FOLDER)
    yield Progress("Writing the report", 0, 1)
    cohort, setting = results.cohort, results.final.setting
    examples = cohort.examples[setting.window_s]
    card, verdict = card_and_verdict(
        options.name.strip() or usual_name(examples.target, options.net.upper()),
        cohort.drives,
        f"{examples.target.name} ratings",
        method(results),
        results.scores,
    )
    stored = assemble(examples, options.net, setting, results.final.chosen).to_file(card, verdict)
    return conclude(report(results, card.name), out, stored, learned_from(cohort.drives))


def cross_validate(paths: Iterable[Path], options: Options, keep_in: Path) -> Job[Results]:
    require(f"the {options.net.upper()}", "torch")
    drives = yield from gather(paths)
    targets = Targets.of(options.target, options.labels, drives)
    cohort = yield from read_cohort(drives, targets, options)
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
