"""The way into every study of a team's own drivers, for the window and the command line."""

from collections.abc import Sequence
from pathlib import Path

from ..utils.jobs import Job
from .experiment.base import ExperimentResult
from .impairment import options as impairment
from .sleepiness.forest import options as forest
from .sleepiness.temporal import options as temporal

ExperimentOptions = forest.ForestOptions | temporal.TemporalOptions | impairment.ImpairmentOptions


def run_experiment(
    paths: Sequence[Path], options: ExperimentOptions, out: Path
) -> Job[ExperimentResult]:
    """The study that the options are of. It is imported only now, since that takes seconds."""
    match options:
        case forest.ForestOptions():
            from .sleepiness.forest.experiment import train_forest as forest_study

            return forest_study(paths, options, out)
        case temporal.TemporalOptions():
            from .sleepiness.temporal.experiment import train_temporal_model as temporal_study

            return temporal_study(paths, options, out)
        case impairment.ImpairmentOptions():
            from .impairment.experiment import train_impairment_model as impairment_study

            return impairment_study(paths, options, out)
