"""The way into every study of a team's own drivers, for the window and the command line."""

from collections.abc import Sequence
from pathlib import Path

from ..jobs import Job
from .impairment import options as impairment
from .sleepiness.forest import options as forest
from .sleepiness.temporal import options as temporal
from .study.outcome import Outcome

StudyOptions = forest.Options | temporal.Options | impairment.Options


def study(paths: Sequence[Path], options: StudyOptions, out: Path) -> Job[Outcome]:
    """The study that the options are of. It is imported only now, since that takes seconds."""
    match options:
        case forest.Options():
            from .sleepiness.forest.study import study as forest_study

            return forest_study(paths, options, out)
        case temporal.Options():
            from .sleepiness.temporal.study import study as temporal_study

            return temporal_study(paths, options, out)
        case impairment.Options():
            from .impairment.study import study as impairment_study

            return impairment_study(paths, options, out)
