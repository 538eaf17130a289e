"""From rated drives to a scored LSTM or TCN, its report, and a model in the store."""

from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from ....errors import LidwatchError
from ....jobs import Job, Progress
from ....store.model_file import Card
from ....wording import counted
from ...study.cohort import gather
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
    synthetic = ", some or all synthetic" * any(drive.synthetic for drive in cohort.drives)
    card = Card(
        options.name.strip() or f"{examples.target.name} {options.net.upper()}",
        f"{counted(len(cohort.drives), 'drive')} of"
        f" {counted(len(results.scores.drivers), 'driver')}{synthetic}.",
        f"{method(results)} {verdict.sentence}",
        {"MSE": verdict.model.value, "constant MSE": verdict.baseline.value},
    )
    model = assemble(examples, options.net, setting, results.final.chosen)
    return conclude(report(results, card.name), out, model.to_file(card, verdict.sentence))


def cross_validate(paths: Iterable[Path], options: Options, keep_in: Path) -> Job[Results]:
    if not find_spec("torch"):
        raise LidwatchError("PyTorch is missing: pip install 'lidwatch[train]'")
    drives = yield from gather(paths)
    targets = Targets.of(options.target, options.labels, drives)
    cohort = yield from read_cohort(drives, targets, options)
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
