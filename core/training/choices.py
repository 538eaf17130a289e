"""The studies on offer, what the analyst chooses about one, and the options that this comes to."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from ..review.ratings import Scale
from ..system.extras import installed, needs
from . import roster
from .impairment import options as impairment
from .sleepiness.forest import options as forest
from .sleepiness.temporal import options as temporal
from .studies import StudyOptions
from .study.cohort import MIN_DRIVERS

FOREST, LSTM, TCN, IMPAIRMENT = "ors-forest", "lstm", "tcn", "impairment"
LABELS, TESTS, INDICES = "labels", "tests", "indices"
CORES = os.cpu_count() or 1
NET_SEARCH = "Searches the net's size, window and learning rate inside each split. It is very slow."


class Study(NamedTuple):
    title: str
    quick: str
    full: str
    """What the quick and the full study do."""
    window_s: int = 0
    least_drivers: int = MIN_DRIVERS


STUDIES = {
    FOREST: Study(
        "Random forest",
        "Sleepiness from 36 features of the blinks, with fixed settings. Start here.",
        "Searches the settings and the window inside each split, by methods A to D. It is slow.",
        forest.Options.window_s,
    ),
    LSTM: Study(
        "LSTM",
        "Sleepiness from the signals second by second, through a recurrent net.",
        NET_SEARCH,
        temporal.USUAL[LSTM].window_s,
    ),
    TCN: Study(
        "TCN",
        "Sleepiness from the signals second by second, through a convolutional net.",
        NET_SEARCH,
        temporal.USUAL[TCN].window_s,
    ),
    IMPAIRMENT: Study(
        "Impairment",
        "Poor reaction tests from eye and face indices, with three of the classifiers.",
        "All 14 classifiers by 5 ways of selecting the indices. It is slow.",
        least_drivers=impairment.LEAST_PEOPLE,
    ),
}
TABLES = {
    LABELS: "a column review or recording, and one of whole numbers",
    TESTS: "the columns person, test, review, and rt_ms, log or score",
    INDICES: "the columns person, score or impaired, and one for each index",
}


@dataclass(frozen=True)
class Choices:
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
    inputs: str = temporal.Options.inputs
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
    def scale(self) -> Scale | None:
        return None if self.table_kind else Scale(self.target)

    @property
    def needs_drives(self) -> bool:
        return self.table_kind != INDICES

    @property
    def options(self) -> StudyOptions:
        shared = {
            "name": self.name.strip(),
            "full": self.full,
            "seed": self.seed,
            "jobs": self.jobs,
        }
        if self.study == IMPAIRMENT:
            return impairment.Options(self.table, threshold=self.threshold or None, **shared)
        shared |= {"target": str(self.scale or Scale.ORS), "labels": self.table}
        if self.window_s and not self.full:
            shared["window_s"] = self.window_s
        if self.study == FOREST:
            return forest.Options(**shared)
        return temporal.Options(self.study, inputs=self.inputs, **shared)

    def folders_of(self, drives: Sequence[roster.Listed]) -> list[Path]:
        """The reviews that the study would be given."""
        used = roster.taking_part(drives, self.scale) if self.needs_drives else []
        return [drive.folder for drive in used]

    def digest(self, folders: Sequence[Path]) -> str:
        """The same for a study with the same fits, whatever its name and its number of cores."""
        options = replace(self, name="", jobs=1).options
        return sha256(ascii((options, sorted(folders))).encode()).hexdigest()

    def lacking_in(self, drives: Sequence[roster.Listed]) -> list[str]:
        least_drivers = STUDIES[self.study].least_drivers
        return roster.lacking(drives, self.scale, least_drivers) if self.needs_drives else []

    def lacking(self) -> list[str]:
        """What it needs beside its drives."""
        wants = []
        module = {FOREST: self.full and "optuna", LSTM: "torch", TCN: "torch"}.get(self.study)
        if module and not installed(module):
            wants.append(needs("This study", module))
        if self.table_kind and not self.table:
            wants.append(f"Choose the table, which has {TABLES[self.table_kind]}.")
        return wants
