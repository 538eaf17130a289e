"""The choices made in the window's training dialog, and the experiment options that they give."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path

from ..sleepiness import RatingScale
from ..utils import describe_missing, is_installed
from ..utils.executors import count_cores
from . import drive_list
from .drive_list import ListedDrive, NeededLabels
from .experiment.base import ExperimentOptions
from .eye_options import EyeLabels
from .registry import EXPERIMENTS, FOREST, IMPAIRMENT
from .sleepiness.temporal.options import TemporalOptions

CORES = count_cores()
LABELS, TESTS, INDICES = "labels", "tests", "indices"
TABLE_COLUMNS = {
    LABELS: "a column review or recording, one of whole numbers, and any time_s of moments",
    TESTS: "the columns person, test, review, and rt_ms, log or score",
    INDICES: "the columns person, score or impaired, and one for each index",
}
"""The kinds of table that an experiment may read, and what each must hold."""


@dataclass(frozen=True)
class TrainingChoices:
    """The value of every field of the training dialog, including those that are hidden.

    The window saves them in its preferences under these names, so do not rename a field.
    """

    study: str = FOREST
    """The key of the experiment in `EXPERIMENTS`."""
    target: str = "ORS"
    """What a sleepiness model learns: a rating scale, or `LABELS`."""
    source: str = TESTS
    """What an impairment model learns from: `TESTS` or `INDICES`."""
    frames: str = EyeLabels.CHECKED.value
    """What an eye classifier learns from: one of `EyeLabels`."""
    labels: str = ""
    tests: str = ""
    indices: str = ""
    """The path that was typed for each kind of table."""
    full: bool = False
    window_s: int = 0
    """0 uses the experiment's default."""
    inputs: str = TemporalOptions.inputs
    threshold: float = 0.0
    """0 lets the ANOVA find the threshold of impairment."""
    drop_first_test: bool = False
    name: str = ""
    seed: int = 0
    jobs: int = count_cores(spare=1)
    """By default one core is left free for reviewing."""

    @property
    def trains_eyes(self) -> bool:
        return EXPERIMENTS[self.study].trains_eyes

    @property
    def searches(self) -> bool:
        """Whether the search is chosen, and the experiment has one."""
        return self.full and bool(EXPERIMENTS[self.study].full_description)

    @property
    def table_kind(self) -> str | None:
        """The key in `TABLE_COLUMNS` of the table that the experiment reads, if it reads one."""
        if self.study == IMPAIRMENT:
            return self.source
        return LABELS if self.target == LABELS and not self.trains_eyes else None

    @property
    def table(self) -> Path | None:
        """The path of that table, if one has been chosen."""
        # Windows puts quotes round a copied path.
        typed = getattr(self, self.table_kind).strip().strip('"') if self.table_kind else ""
        return Path(os.path.expanduser(typed)) if typed else None  # noqa: PTH111

    @property
    def scale(self) -> RatingScale | None:
        """The scale whose ratings are learned; None if a table or the eye states are."""
        return None if self.table_kind or self.trains_eyes else RatingScale(self.target)

    @property
    def needed_labels(self) -> NeededLabels:
        return EyeLabels(self.frames) if self.trains_eyes else self.scale

    @property
    def needs_drives(self) -> bool:
        return self.table_kind != INDICES

    @property
    def options(self) -> ExperimentOptions:
        """The chosen experiment's options, with each choice that it has an option for."""
        values = {
            "name": self.name.strip(),
            "full": self.searches,
            "seed": self.seed,
            "jobs": self.jobs,
            "target": str(self.scale or RatingScale.ORS),
            "labels": self.table,
            "tests": self.table,
            "frames": EyeLabels(self.frames),
            "inputs": self.inputs,
            "threshold": self.threshold or None,
            "drop_first_test": self.drop_first_test,
        }
        if self.window_s and not self.searches:
            values["window_s"] = self.window_s
        defaults = EXPERIMENTS[self.study].default_options
        return replace(defaults, **{key: values[key] for key in values if hasattr(defaults, key)})

    def select_folders(self, drives: Sequence[ListedDrive]) -> list[Path]:
        """Return the review folders that the experiment would be given."""
        usable = drive_list.select_usable(drives, self.needed_labels) if self.needs_drives else []
        return [drive.folder for drive in usable]

    def digest(self, folders: Sequence[Path]) -> str:
        """Return a hash of all that decides the fits, which leaves out the name and the cores."""
        options = replace(self, name="", jobs=1).options
        return sha256(ascii((options, sorted(folders))).encode()).hexdigest()

    def check_drives(self, drives: Sequence[ListedDrive]) -> list[str]:
        """Return a message for each reason why the experiment cannot start on these drives."""
        if not self.needs_drives:
            return []
        return drive_list.check_drives(
            drives, self.needed_labels, EXPERIMENTS[self.study].min_drivers
        )

    def check_requirements(self) -> list[str]:
        """Return a message for each package or table that the experiment still needs."""
        problems = [
            describe_missing("This experiment", module)
            for module in self.options.required_modules
            if not is_installed(module)
        ]
        if self.table_kind and not self.table:
            problems.append(f"Choose the table, which has {TABLE_COLUMNS[self.table_kind]}.")
        return problems
