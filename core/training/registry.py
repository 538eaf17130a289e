"""The table of experiments, and the one function that runs any of them.

Both the window and the command line come in here. An experiment's own module takes seconds to
import (scikit-learn, matplotlib), so it is imported only when the experiment runs.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..utils import Job, require
from ..utils.executors import Executor, open_executor
from .experiment.base import MIN_DRIVERS, ExperimentOptions, ExperimentResult
from .eye_options import ADABOOST, EYE_FOREST, SVM, EyeForestOptions, EyeOptions, PatchOptions
from .impairment.options import MIN_PEOPLE, ImpairmentOptions
from .sleepiness.forest.options import ForestOptions
from .sleepiness.logistic.options import LogisticOptions
from .sleepiness.temporal.options import DEFAULT_SETTINGS, TemporalOptions

if TYPE_CHECKING:
    from .experiment.output import TrainedModel

Trainer = Callable[[Sequence[Path], Any, Executor, Path], Job["TrainedModel"]]
"""An experiment: a job of (paths to the drives, its own options, executor, output folder)."""

FOREST, LSTM, TCN, IMPAIRMENT = "ors-forest", "lstm", "tcn", "impairment"
LOGISTIC = "logistic"
GRID_SEARCH = (
    "Searches the network's size, window and learning rate inside each split, at one step a second;"
    " the published study took 30. It is very slow."
)
EACH_DRIVER = "Leaves out each driver alone, in place of a third of them at a time."


@dataclass(frozen=True)
class Experiment:
    """How to run one kind of experiment, and how the training dialog describes it."""

    title: str
    default_options: ExperimentOptions
    load_trainer: Callable[[], Trainer]
    quick_description: str
    full_description: str
    """Empty if the experiment has no search of its own to offer."""
    default_window_s: int = 0
    min_drivers: int = MIN_DRIVERS

    @property
    def trains_eyes(self) -> bool:
        """Whether its model is an eye classifier, and not a predictor."""
        return isinstance(self.default_options, EyeOptions)


def _load_forest() -> Trainer:
    from .sleepiness.forest.experiment import train_forest

    return train_forest


def _load_logistic() -> Trainer:
    from .sleepiness.logistic.experiment import train_logistic_model

    return train_logistic_model


def _load_temporal() -> Trainer:
    from .sleepiness.temporal.experiment import train_temporal_model

    return train_temporal_model


def _load_impairment() -> Trainer:
    from .impairment.experiment import train_impairment_model

    return train_impairment_model


def _load_eye_forest() -> Trainer:
    from .eye_forest.from_reviews import train_eye_forest_on_reviews

    return train_eye_forest_on_reviews


def _load_patches() -> Trainer:
    from .patches.from_reviews import train_patch_classifier_on_reviews

    return train_patch_classifier_on_reviews


EXPERIMENTS = {
    FOREST: Experiment(
        "Random forest",
        ForestOptions(),
        _load_forest,
        "Sleepiness from 36 features of the blinks, with fixed settings. Start here.",
        "Searches the settings by methods A to D, in 30 trials of up to 100 trees; the published"
        " study ran 250 of up to 1,000. It is slow.",
        default_window_s=ForestOptions.window_s,
    ),
    LOGISTIC: Experiment(
        "Logistic regression",
        LogisticOptions(),
        _load_logistic,
        "Sleepiness from closed time and the lids' speed. It suits labelled moments best.",
        "",
        default_window_s=LogisticOptions.window_s,
    ),
    LSTM: Experiment(
        "LSTM",
        TemporalOptions(LSTM),
        _load_temporal,
        "Sleepiness from the signals second by second, through a recurrent network.",
        GRID_SEARCH,
        default_window_s=DEFAULT_SETTINGS[LSTM].window_s,
    ),
    TCN: Experiment(
        "TCN",
        TemporalOptions(TCN),
        _load_temporal,
        "Sleepiness from the signals second by second, through a convolutional network.",
        GRID_SEARCH,
        default_window_s=DEFAULT_SETTINGS[TCN].window_s,
    ),
    IMPAIRMENT: Experiment(
        "Impairment",
        ImpairmentOptions(),
        _load_impairment,
        "Poor reaction tests from eye and face indices, with three of the classifiers.",
        "All 14 classifiers, each with 5 ways of selecting the indices. It is slow.",
        min_drivers=MIN_PEOPLE,
    ),
    EYE_FOREST: Experiment(
        "Eye-state forest",
        EyeForestOptions(),
        _load_eye_forest,
        "Open, partial or closed from three frames of signals, with the published settings.",
        "Searches 150 settings of up to 1,000 trees, and draws the learning curve. It takes hours,"
        " and cannot be resumed.",
    ),
    SVM: Experiment(
        "Eye-patch SVM",
        PatchOptions(SVM),
        _load_patches,
        "Open or closed from LBP, Gabor and HOG features of the eyes' images. It needs the videos.",
        EACH_DRIVER,
    ),
    ADABOOST: Experiment(
        "Eye-patch AdaBoost",
        PatchOptions(ADABOOST),
        _load_patches,
        "Open or closed from pairs of pixels in the eyes' images. It needs the videos.",
        EACH_DRIVER,
    ),
}


def run_experiment(
    paths: Sequence[Path], options: ExperimentOptions, out: Path, scheduler: str | None = None
) -> Job[ExperimentResult]:
    """Train and test a model, write its report in the folder `out`, and store the model.

    The type of `options` selects the experiment. Fits run on the Dask cluster at `scheduler`, if
    one is given, and otherwise in `options.jobs` local processes.
    """
    from .experiment.output import save_trained_model

    for module in options.required_modules:
        require("this experiment", module)
    train = EXPERIMENTS[options.experiment].load_trainer()
    with open_executor(options.jobs, scheduler, options.worker_modules) as executor:
        trained = yield from train(paths, options, executor, out)
    return save_trained_model(trained, out)
