"""The tests that a study can use, as arrays, and which of them count as impaired."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...sleepiness.impairment.classifiers import Matrix
from ...sleepiness.impairment.model import MAX_INDICES, MAX_WINDOW_S
from ...utils.errors import LidwatchError
from ...utils.jobs import Job
from ...utils.tables.reader import TABLE_SUFFIXES
from ...utils.untrusted import sanitise_message
from ..experiment.drives import any_synthetic, collect_drives, format_names, require_drivers
from .cross_validation import People
from .match_tests import DEFAULT_LENGTH_S, match_and_measure
from .options import MIN_PEOPLE, ImpairmentOptions
from .reaction_tests import ReactionTest, read_indices, read_reaction_tests
from .statistics import Anova, Labels, normalise_scores

MAX_MISSING_FRACTION = 0.1
"""An index that more of the tests lack is left out. Otherwise those tests are."""


@dataclass(frozen=True, eq=False)
class ImpairmentLabels:
    impaired: Labels
    """For each usable test, whoever the threshold came from."""
    threshold: float | None = None
    anova: Anova | None = None
    onset: int | None = None


@dataclass(frozen=True, eq=False)
class ImpairmentDataset:
    source: Path
    scored: list[ReactionTest]
    """With those that have no indices, since they too bear on the norms and the threshold."""
    usable: Labels
    names: list[str]
    notices: list[str]
    synthetic: bool

    @property
    def tests(self) -> list[ReactionTest]:
        return [test for test, usable in zip(self.scored, self.usable, strict=True) if usable]

    @property
    def rows(self) -> Matrix:
        return np.array([[test.indices[name] for name in self.names] for test in self.tests])

    @property
    def person_numbers(self) -> People:
        return _number_people(self.tests)

    @property
    def person_names(self) -> list[str]:
        return list(dict.fromkeys(test.person for test in self.tests))

    @property
    def scores(self) -> Matrix:
        """Normalised, for each of `scored`."""
        return normalise_scores(
            np.array([t.score for t in self.scored], float), _number_people(self.scored)
        )

    @property
    def window_s(self) -> float:
        lengths = [
            test.end_s - (test.start_s or 0) if test.end_s else test.length_s or DEFAULT_LENGTH_S
            for test in self.tests
        ]
        return float(np.clip(np.round(np.median(lengths), -1), 10, MAX_WINDOW_S))

    def label_tests(
        self, options: ImpairmentOptions, without: str | None = None
    ) -> ImpairmentLabels:
        """`without` is a person who has no say in the threshold."""
        if self.scored[0].impaired is not None:
            return ImpairmentLabels(np.array([test.impaired for test in self.tests]))
        counted = np.array([test.person != without for test in self.scored])
        scores, order = self.scores, np.array([test.order for test in self.scored])
        anova, threshold, onset = (
            Anova.from_scores(scores[counted], order[counted]),
            options.threshold,
            None,
        )
        if threshold is None:
            onset = anova.find_onset(options.early_tests)
            if onset is None and without is None:
                raise LidwatchError(
                    f"{self.source}: no test is significantly worse than the early ones (ANOVA"
                    f" p = {anova.p:.2f}, then Tukey-Kramer), so there is no threshold of"
                    " impairment; set the threshold yourself, between 0 and 1"
                )
            threshold = float(anova.means.max() if onset is None else anova.means[onset])
        return ImpairmentLabels(scores[self.usable] > threshold + 1e-12, threshold, anova, onset)


def load_impairment_dataset(paths: Sequence[Path], table: Path | None) -> Job[ImpairmentDataset]:
    """A table alone, given either way, is a ready table of indices."""
    if table is None:
        if len(paths) != 1 or paths[0].suffix.lower() not in TABLE_SUFFIXES:
            raise LidwatchError(
                "name the table of reaction tests that go with these drives (--tests)"
            )
        table, paths = paths[0], []
    tests, notices = read_reaction_tests(table), []

    def keep(items: list, kept: Sequence[bool] | Labels, why: str) -> list:
        if left := [item for item, stays in zip(items, kept, strict=True) if not stays]:
            notices.append(f"Left out, {why}: {format_names(left)}.")
        return [item for item, stays in zip(items, kept, strict=True) if stays]

    drives = (yield from collect_drives(paths)) if paths else []
    untied = (yield from match_and_measure(tests, drives)) if drives else []
    notices += [f"{cause}." for cause in untied]
    if not drives and (others := read_indices(tests)):
        notices.append(f"Not taken as indices, being text or PVT results: {format_names(others)}.")

    known = [test.impaired is not None or bool(np.isfinite(test.score)) for test in tests]
    tests = keep(tests, known, "with no result")
    if tests and tests[0].impaired is None:
        sat = Counter(test.person for test in tests)
        several = [sat[test.person] > 1 for test in tests]
        tests = keep(tests, several, "since a person's only test cannot be normalised")
    usable = [test for test in tests if test.indices]
    seen = [bool(np.isfinite(list(test.indices.values())).any()) for test in usable]
    usable = keep(usable, seen, "with too little usable time" if drives else "with no indices")
    having = "with usable reaction tests" + (f" ({untied[0]})" if untied else "")
    _require_people(table, usable, having)

    names = list(dict.fromkeys(name for test in usable for name in test.indices))
    shared = [all(name in test.indices for test in usable) for name in names]
    names = keep(names, shared, "since not every drive has them")
    rows = np.array([[test.indices[name] for name in names] for test in usable])
    filled = np.isnan(rows).sum(axis=0) <= max(MAX_MISSING_FRACTION * len(rows), 1)
    names, rows = keep(names, filled, "since many tests lack them"), rows[:, filled]
    whole = np.isnan(rows).sum(axis=1) == 0
    usable = keep(usable, whole, "for lack of an index")
    _require_people(table, usable, having)
    names = keep(names, np.ptp(rows[whole], axis=0) > 0, "since they never vary")
    if not 0 < len(names) <= MAX_INDICES:
        raise LidwatchError(f"{table}: {len(names)} indices are usable; 1 to {MAX_INDICES} may be")
    used = np.array([test in usable for test in tests])
    return ImpairmentDataset(table, tests, used, names, notices, any_synthetic(drives))


def _require_people(table: Path, tests: list[ReactionTest], having: str) -> None:
    try:
        require_drivers((test.person for test in tests), having, MIN_PEOPLE)
    except LidwatchError as error:
        raise LidwatchError(f"{table}: {sanitise_message(str(error))}") from None


def _number_people(tests: list[ReactionTest]) -> People:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(test.person, len(numbers)) for test in tests])
