"""Collect the usable reaction tests with their indices, and label each as normal or impaired."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np

from ...signals import Mask
from ...sleepiness.impairment import MAX_INDICES, MAX_WINDOW_S, Matrix
from ...utils import Job, LidwatchError, sanitise_message
from ...utils.tables import TABLE_SUFFIXES
from ..experiment.drives import any_synthetic, collect_drives, format_names, require_drivers
from .match_tests import DEFAULT_LENGTH_S, match_and_measure
from .options import MIN_PEOPLE, ImpairmentOptions
from .reaction_tests import ReactionTest, read_indices, read_reaction_tests
from .statistics import Anova, Labels, People, normalise_scores

Item = TypeVar("Item")
MAX_MISSING_FRACTION = 0.1
"""An index that more of the tests lack is left out. If fewer lack it, those tests are left out."""


@dataclass(frozen=True, eq=False)
class ImpairmentLabels:
    """Which tests are impaired and, unless the table said so, the threshold that decided it."""

    impaired: Labels
    """For every usable test, including those of a person who had no part in the threshold."""
    threshold: float | None = None
    anova: Anova | None = None
    onset: int | None = None
    """The ANOVA's first group that is significantly worse than the early tests."""


@dataclass(frozen=True, eq=False)
class ImpairmentDataset:
    """The reaction tests of an experiment, in order of person and test."""

    source: Path
    scored: list[ReactionTest]
    """Every test with a result. Those with no indices still affect the norms and the threshold."""
    usable: Mask
    """Which of `scored` have every index."""
    names: list[str]
    """The names of the indices."""
    notices: list[str]
    """What was left out, and why."""
    synthetic: bool

    @property
    def tests(self) -> list[ReactionTest]:
        """The usable tests."""
        return [test for test, usable in zip(self.scored, self.usable, strict=True) if usable]

    @property
    def rows(self) -> Matrix:
        """The indices, with shape (tests, names)."""
        return np.array([[test.indices[name] for name in self.names] for test in self.tests])

    @property
    def person_numbers(self) -> People:
        """For each usable test, an index into `person_names`."""
        return _number_people(self.tests)

    @property
    def person_names(self) -> list[str]:
        return list(dict.fromkeys(test.person for test in self.tests))

    @property
    def scores(self) -> Matrix:
        """The normalised PVT score of each of `scored`."""
        scores = np.array([test.score for test in self.scored], float)
        return normalise_scores(scores, _number_people(self.scored))

    @property
    def window_s(self) -> float:
        """The median length of a test, to 10 s, which becomes the model's window."""
        lengths_s = [
            test.end_s - (test.start_s or 0) if test.end_s else test.length_s or DEFAULT_LENGTH_S
            for test in self.tests
        ]
        return float(np.clip(np.round(np.median(lengths_s), -1), 10, MAX_WINDOW_S))

    def label_tests(
        self, options: ImpairmentOptions, without: str | None = None
    ) -> ImpairmentLabels:
        """Label the usable tests. The person `without` has no part in finding the threshold."""
        if self.scored[0].impaired is not None:
            return ImpairmentLabels(np.array([test.impaired for test in self.tests]))
        included = np.array([test.person != without for test in self.scored])
        scores, order = self.scores, np.array([test.order for test in self.scored])
        anova = Anova.from_scores(scores[included], order[included])
        threshold, onset = options.threshold, None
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


def load_impairment_dataset(
    paths: Sequence[Path], table: Path | None, drop_first_test: bool = False
) -> Job[ImpairmentDataset]:
    """Read the tests in `table`, and measure their indices in the drives in or under `paths`.

    With no drives, the table must hold the indices itself. It may then be the one item of `paths`.
    """
    if table is None:
        if len(paths) != 1 or paths[0].suffix.lower() not in TABLE_SUFFIXES:
            raise LidwatchError(
                "name the table of reaction tests that go with these drives (--tests)"
            )
        table, paths = paths[0], []
    tests, notices = read_reaction_tests(table), []

    def keep(items: list[Item], wanted: Sequence[bool] | Mask, reason: str) -> list[Item]:
        pairs = list(zip(items, wanted, strict=True))
        if removed := [item for item, stays in pairs if not stays]:
            notices.append(f"Left out, {reason}: {format_names(removed)}.")
        return [item for item, stays in pairs if stays]

    drives = (yield from collect_drives(paths)) if paths else []
    unmatched = (yield from match_and_measure(tests, drives)) if drives else []
    notices += [f"{message}." for message in unmatched]
    if not drives and (ignored := read_indices(tests)):
        notices.append(f"Not taken as indices, being text or PVT results: {format_names(ignored)}.")

    if drop_first_test:
        first = {test.person: test for test in reversed(tests)}
        later = [test is not first[test.person] for test in tests]
        tests = keep(tests, later, "as each person's first test")
    has_result = [test.impaired is not None or bool(np.isfinite(test.score)) for test in tests]
    tests = keep(tests, has_result, "with no result")
    if tests and tests[0].impaired is None:
        taken = Counter(test.person for test in tests)
        has_others = [taken[test.person] > 1 for test in tests]
        tests = keep(tests, has_others, "since a person's only test cannot be normalised")
    usable = [test for test in tests if test.indices]
    has_values = [bool(np.isfinite(list(test.indices.values())).any()) for test in usable]
    usable = keep(
        usable, has_values, "with too little usable time" if drives else "with no indices"
    )
    description = "with usable reaction tests" + (f" ({unmatched[0]})" if unmatched else "")
    _require_people(table, usable, description)

    names = list(dict.fromkeys(name for test in usable for name in test.indices))
    shared = [all(name in test.indices for test in usable) for name in names]
    names = keep(names, shared, "since not every drive has them")
    rows = np.array([[test.indices[name] for name in names] for test in usable])
    filled = np.isnan(rows).sum(axis=0) <= max(MAX_MISSING_FRACTION * len(rows), 1)
    names, rows = keep(names, filled, "since many tests lack them"), rows[:, filled]
    complete = np.isnan(rows).sum(axis=1) == 0
    usable = keep(usable, complete, "for lack of an index")
    _require_people(table, usable, description)
    names = keep(names, np.ptp(rows[complete], axis=0) > 0, "since they never vary")
    if not 0 < len(names) <= MAX_INDICES:
        raise LidwatchError(
            f"{table}: {len(names)} indices are usable, but a model needs from 1 to {MAX_INDICES}"
        )
    is_usable = np.array([test in usable for test in tests])
    return ImpairmentDataset(table, tests, is_usable, names, notices, any_synthetic(drives))


def _require_people(table: Path, tests: list[ReactionTest], description: str) -> None:
    try:
        require_drivers((test.person for test in tests), description, MIN_PEOPLE)
    except LidwatchError as error:
        raise LidwatchError(f"{table}: {sanitise_message(str(error))}") from None


def _number_people(tests: list[ReactionTest]) -> People:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(test.person, len(numbers)) for test in tests])
