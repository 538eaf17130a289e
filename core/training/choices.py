"""The studies on offer, what the analyst chooses about one, and the options that this comes to."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from ..sleepiness.ratings import RatingScale
from ..utils.extras import describe_missing, is_installed
from . import drive_list
from .experiment.drives import MIN_DRIVERS
from .impairment import options as impairment
from .registry import ExperimentOptions
from .sleepiness.forest import options as forest
from .sleepiness.temporal import options as temporal

FOREST, LSTM, TCN, IMPAIRMENT = "ors-forest", "lstm", "tcn", "impairment"
LABELS, TESTS, INDICES = "labels", "tests", "indices"
CORES = os.cpu_count() or 1
NET_SEARCH = "Searches the net's size, window and learning rate inside each split. It is very slow."


class Experiment(NamedTuple):
    title: str
    quick_description: str
    full_description: str
    """What the quick and the full study do."""
    default_window_s: int = 0
    min_drivers: int = MIN_DRIVERS


EXPERIMENTS = {
    FOREST: Experiment(
        "Random forest",
        "Sleepiness from 36 features of the blinks, with fixed settings. Start here.",
        "Searches the settings and the window inside each split, by methods A to D. It is slow.",
        forest.ForestOptions.window_s,
    ),
    LSTM: Experiment(
        "LSTM",
        "Sleepiness from the signals second by second, through a recurrent net.",
        NET_SEARCH,
        temporal.DEFAULT_SETTINGS[LSTM].window_s,
    ),
    TCN: Experiment(
        "TCN",
        "Sleepiness from the signals second by second, through a convolutional net.",
        NET_SEARCH,
        temporal.DEFAULT_SETTINGS[TCN].window_s,
    ),
    IMPAIRMENT: Experiment(
        "Impairment",
        "Poor reaction tests from eye and face indices, with three of the classifiers.",
        "All 14 classifiers by 5 ways of selecting the indices. It is slow.",
        min_drivers=impairment.MIN_PEOPLE,
    ),
}
TABLE_COLUMNS = {
    LABELS: "a column review or recording, and one of whole numbers",
    TESTS: "the columns person, test, review, and rt_ms, log or score",
    INDICES: "the columns person, score or impaired, and one for each index",
}


@dataclass(frozen=True)
class TrainingChoices:
    """All are kept whatever the study, so that going to another and back loses none."""

    study: str = FOREST
    target: str = "ORS"
    """A scale, or `LABELS`."""
    source: str = TESTS
    """`TESTS` or `INDICES`."""
    labels: str = ""
    tests: str = ""
    indices: str = ""
    full: bool = False
    window_s: int = 0
    """0 leaves it to the study."""
    inputs: str = temporal.TemporalOptions.inputs
    threshold: float = 0.0
    """0 leaves it to the ANOVA."""
    name: str = ""
    seed: int = 0
    jobs: int = max(CORES - 1, 1)
    """One core is left for reviewing."""

    @property
    def table_kind(self) -> str | None:
        """Which of `TABLES` the study reads."""
        if self.study == IMPAIRMENT:
            return self.source
        return LABELS if self.target == LABELS else None

    @property
    def table(self) -> Path | None:
        # A path that Windows copies comes in quotes.
        typed = getattr(self, self.table_kind).strip().strip('"') if self.table_kind else ""
        return Path(os.path.expanduser(typed)) if typed else None  # noqa: PTH111

    @property
    def scale(self) -> RatingScale | None:
        return None if self.table_kind else RatingScale(self.target)

    @property
    def needs_drives(self) -> bool:
        return self.table_kind != INDICES

    @property
    def options(self) -> ExperimentOptions:
        shared = {
            "name": self.name.strip(),
            "full": self.full,
            "seed": self.seed,
            "jobs": self.jobs,
        }
        if self.study == IMPAIRMENT:
            return impairment.ImpairmentOptions(
                self.table, threshold=self.threshold or None, **shared
            )
        shared |= {"target": str(self.scale or RatingScale.ORS), "labels": self.table}
        if self.window_s and not self.full:
            shared["window_s"] = self.window_s
        if self.study == FOREST:
            return forest.ForestOptions(**shared)
        return temporal.TemporalOptions(self.study, inputs=self.inputs, **shared)

    def select_folders(self, drives: Sequence[drive_list.ListedDrive]) -> list[Path]:
        """The reviews that the study would be given."""
        used = drive_list.select_usable(drives, self.scale) if self.needs_drives else []
        return [drive.folder for drive in used]

    def digest(self, folders: Sequence[Path]) -> str:
        """The same for a study with the same fits, whatever its name and its number of cores."""
        options = replace(self, name="", jobs=1).options
        return sha256(ascii((options, sorted(folders))).encode()).hexdigest()

    def check_drives(self, drives: Sequence[drive_list.ListedDrive]) -> list[str]:
        least_drivers = EXPERIMENTS[self.study].min_drivers
        return (
            drive_list.check_drives(drives, self.scale, least_drivers) if self.needs_drives else []
        )

    def check_requirements(self) -> list[str]:
        """What it needs beside its drives."""
        wants = []
        module = {FOREST: self.full and "optuna", LSTM: "torch", TCN: "torch"}.get(self.study)
        if module and not is_installed(module):
            wants.append(describe_missing("This study", module))
        if self.table_kind and not self.table:
            wants.append(f"Choose the table, which has {TABLE_COLUMNS[self.table_kind]}.")
        return wants
