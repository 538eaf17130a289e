"""The sleepiness forest experiment: from rated drives to a scored model and its report."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ....sleepiness.models import SleepinessForest
from ....utils import MAX_TREES, Job, format_count, wrap_os_error
from ....utils.executors import Executor
from ...experiment.base import CHECKPOINT_FOLDER, WRITING_REPORT
from ...experiment.output import TrainedModel
from ..cohort import read_cohort
from ..options import WINDOWS_S
from ..report import build_sleepiness_model
from .cross_validation import ForestValidator, run_nested_cross_validation
from .fit import ForestSettings, read_blink_features
from .options import ForestOptions
from .report import build_forest_sections, list_forest_warnings, list_other_scores


def train_forest(
    paths: Sequence[Path], options: ForestOptions, executor: Executor, out: Path
) -> Job[TrainedModel]:
    """Train a forest with fixed settings or, if `options.full`, the ensemble of method B.

    The full experiment caches its fits under `out`, and resumes from them when it is run again.
    """
    lengths_s = WINDOWS_S if options.full else [options.window_s]
    cohort = yield from read_cohort(paths, options, lengths_s, read_blink_features)
    with wrap_os_error(out, "write"):  # Fail now, and not after the fits.
        out.mkdir(parents=True, exist_ok=True)

    if options.full:
        checkpoints = out / CHECKPOINT_FOLDER
        validator = ForestValidator(cohort, options.seed, options.repeats, executor, checkpoints)
        nested = yield from run_nested_cross_validation(validator, options)
        tested, max_trees = nested.method_b, max(MAX_TREES // len(nested.fold_settings), 1)
        plan = [
            (replace(settings, n_estimators=min(settings.n_estimators, max_trees)), split.train)
            for settings, split in zip(nested.fold_settings, validator.splits, strict=True)
        ]
        method = (
            f"The ensemble of method B: the mean of {len(plan)} random forests of up to"
            f" {format_count(min(max_trees, options.most_trees), 'tree')} on the 36 blink features."
            " Each lacks one driver, and has the best settings of"
            f" {format_count(options.trials, 'trial')} on the rest. The scores are of each forest"
            " on the driver that it lacks."
        )
    else:
        validator, nested = ForestValidator(cohort, options.seed, 1, executor), None
        settings = ForestSettings(options.window_s)
        per_split = [settings] * len(cohort.drivers)
        tested = yield from validator.cross_validate("Leaving each driver out", per_split)
        plan = [(settings, cohort.drivers)]
        method = (
            f"A random forest on the 36 blink features, with fixed settings ({settings}). The"
            " scores are of the same forest, fitted afresh with each driver left out."
        )
    members = yield from validator.fit_members(plan)

    yield WRITING_REPORT
    forest = SleepinessForest(cohort.target.target, members, tested.scores.comparison.model.value)
    label, method = "Method B" if nested else "Forest", f"{method} Seed {options.seed}."
    return build_sleepiness_model(
        cohort,
        options,
        tested.scores,
        forest.to_file,
        kind="forest",
        method=method,
        label=label,
        trained_on="ratings and corrected eye states",
        other_scores=list_other_scores(label, tested, nested),
        sections=build_forest_sections(cohort, options, method, tested, nested),
        warnings=list_forest_warnings(cohort),
    )
