"""The tests that a study can use, as arrays, and which of them count as impaired."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...errors import LidwatchError
from ...impairment.classifiers import Rows
from ...impairment.model import MAX_INDICES, MAX_WINDOW_S
from ...jobs import Job
from ...system.foreign import quotable
from ...tables.reader import TABLE_SUFFIXES
from ..study.cohort import any_synthetic, gather, need_drivers, some_of
from .listing import ReactionTest, read_indices, read_tests
from .options import LEAST_PEOPLE, Options
from .statistics import Labels
from .threshold import Anova, normalised
from .tying import USUAL_LENGTH_S, measure
from .validation import People

MOST_MISSING = 0.1
"""An index that more of the tests lack is left out. Otherwise those tests are."""


@dataclass(frozen=True, eq=False)
class Labelling:
    impaired: Labels
    """For each usable test, whoever the threshold came from."""
    threshold: float | None = None
    anova: Anova | None = None
    onset: int | None = None


@dataclass(frozen=True, eq=False)
class Observations:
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
    def rows(self) -> Rows:
        return np.array([[test.indices[name] for name in self.names] for test in self.tests])

    @property
    def people(self) -> People:
        return _numbered(self.tests)

    @property
    def persons(self) -> list[str]:
        return list(dict.fromkeys(test.person for test in self.tests))

    @property
    def scores(self) -> Rows:
        """Normalised, for each of `scored`."""
        return normalised(np.array([t.score for t in self.scored], float), _numbered(self.scored))

    @property
    def window_s(self) -> float:
        lengths = [
            test.end_s - (test.start_s or 0) if test.end_s else test.length_s or USUAL_LENGTH_S
            for test in self.tests
        ]
        return float(np.clip(np.round(np.median(lengths), -1), 10, MAX_WINDOW_S))

    def labelling(self, options: Options, without: str | None = None) -> Labelling:
        """`without` is a person who has no say in the threshold."""
        if self.scored[0].impaired is not None:
            return Labelling(np.array([test.impaired for test in self.tests]))
        counted = np.array([test.person != without for test in self.scored])
        scores, order = self.scores, np.array([test.order for test in self.scored])
        anova, threshold, onset = Anova.of(scores[counted], order[counted]), options.threshold, None
        if threshold is None:
            onset = anova.onset(options.early_tests)
            if onset is None and without is None:
                raise LidwatchError(
                    f"{self.source}: no test is significantly worse than the early ones (ANOVA"
                    f" p = {anova.p:.2f}, then Tukey-Kramer), so there is no threshold of"
                    " impairment; set the threshold yourself, between 0 and 1"
                )
            threshold = float(anova.means.max() if onset is None else anova.means[onset])
        return Labelling(scores[self.usable] > threshold + 1e-12, threshold, anova, onset)


def observe(paths: Sequence[Path], table: Path | None) -> Job[Observations]:
    """A table alone, given either way, is a ready table of indices."""
    if table is None:
        if len(paths) != 1 or paths[0].suffix.lower() not in TABLE_SUFFIXES:
            raise LidwatchError(
                "name the table of reaction tests that go with these drives (--tests)"
            )
        table, paths = paths[0], []
    tests, notices = read_tests(table), []

    def keep(items: list, kept: Sequence[bool] | Labels, why: str) -> list:
        if left := [item for item, stays in zip(items, kept, strict=True) if not stays]:
            notices.append(f"Left out, {why}: {some_of(left)}.")
        return [item for item, stays in zip(items, kept, strict=True) if stays]

    drives = (yield from gather(paths)) if paths else []
    untied = (yield from measure(tests, drives)) if drives else []
    notices += [f"{cause}." for cause in untied]
    if not drives and (others := read_indices(tests)):
        notices.append(f"Not taken as indices, being text or PVT results: {some_of(others)}.")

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
    _need_people(table, usable, having)

    names = list(dict.fromkeys(name for test in usable for name in test.indices))
    shared = [all(name in test.indices for test in usable) for name in names]
    names = keep(names, shared, "since not every drive has them")
    rows = np.array([[test.indices[name] for name in names] for test in usable])
    filled = np.isnan(rows).sum(axis=0) <= max(MOST_MISSING * len(rows), 1)
    names, rows = keep(names, filled, "since many tests lack them"), rows[:, filled]
    whole = np.isnan(rows).sum(axis=1) == 0
    usable = keep(usable, whole, "for lack of an index")
    _need_people(table, usable, having)
    names = keep(names, np.ptp(rows[whole], axis=0) > 0, "since they never vary")
    if not 0 < len(names) <= MAX_INDICES:
        raise LidwatchError(f"{table}: {len(names)} indices are usable; 1 to {MAX_INDICES} may be")
    used = np.array([test in usable for test in tests])
    return Observations(table, tests, used, names, notices, any_synthetic(drives))


def _need_people(table: Path, tests: list[ReactionTest], having: str) -> None:
    try:
        need_drivers((test.person for test in tests), having, LEAST_PEOPLE)
    except LidwatchError as error:
        raise LidwatchError(f"{table}: {quotable(str(error))}") from None


def _numbered(tests: list[ReactionTest]) -> People:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(test.person, len(numbers)) for test in tests])
