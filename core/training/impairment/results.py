"""Working out the table of classifiers by selections, as published and nested."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...errors import LidwatchError
from ...impairment.classifiers import Arrays
from ...jobs import Job
from ..study.cohort import need_drivers
from ..study.intervals import Interval, Statistic, Verdict, interval, verdict
from ..study.parallel import in_parallel
from .observations import Labelling, Observations
from .options import Options
from .selection import most_indices
from .statistics import MEASURES, Rates, tallied
from .validation import both_classes, cells

Counts = NDArray[np.int64]
Cell = tuple[int, int]
"""The places of a classifier and a selection among those tried."""
CONSTANT = 0.5
"""The arithmetic balanced accuracy of any constant answer. Its geometric one is 0."""


@dataclass(frozen=True, eq=False)
class Results:
    options: Options
    data: Observations
    labelling: Labelling
    folds: list[Labelling]
    """With each person in turn left out."""
    as_published: Counts
    nested: Counts
    """Like `as_published`, by classifier and selection."""
    picked: list[Cell]
    """For each person, the cell that did best among the others."""
    of_people: Counts
    """Each person's counts under that cell."""
    cell: Cell
    chosen: NDArray[np.bool_]
    """The cell and the indices that the same procedure picks from everyone."""

    def _statistic(self, measure: str) -> Statistic:
        return lambda drawn: float(getattr(Rates.of(self.of_people[drawn].sum(axis=0)), measure))

    @cached_property
    def verdict(self) -> Verdict:
        """On the arithmetic mean, since even a coin beats a constant's geometric mean."""
        return verdict(
            self._statistic("arithmetic"),
            lambda _: CONSTANT,
            len(self.of_people),
            self.options.seed,
            "balanced accuracy (arithmetic mean)",
            higher_is_better=True,
            limits=(0, 1),
        )

    @cached_property
    def intervals(self) -> dict[str, Interval]:
        return {
            measure: interval(self._statistic(measure), len(self.picked), self.options.seed, (0, 1))
            for measure in MEASURES
        }


def work_out(data: Observations, options: Options, keep_in: Path | None = None) -> Job[Results]:
    rows, people, persons = data.rows, data.people, data.persons
    labelling = data.labelling(options)
    for name, marked in ("impaired", labelling.impaired), ("normal", ~labelling.impaired):
        if not marked.any():
            raise LidwatchError(f"{data.source}: no test is {name}, and a model needs both classes")
        need_drivers((persons[person] for person in people[marked]), f"with a test that is {name}")
    folds = [data.labelling(options, without=person) for person in persons]

    nobody = np.zeros(len(rows), bool)
    # Each part: the labels, the tests that are held out, and whether it is scored as published.
    parts = [(labelling.impaired, nobody, True), (labelling.impaired, nobody, False)]
    for person, fold in enumerate(folds):
        if not both_classes(fold.impaired[people != person]):
            raise LidwatchError(f"{data.source}: without {persons[person]} there is only one class")
        parts.append((fold.impaired, people == person, False))
    classifiers, selections = options.tried_classifiers, options.tried_selections
    arguments = [
        (name, selections, rows[~out], impaired[~out], people[~out], rows[out], published)
        for impaired, out, published in parts
        for name in classifiers
    ]
    arguments = [(*each, options.budget, options.seed) for each in arguments]
    done = yield from in_parallel("Fitting classifiers", cells, arguments, options.jobs, keep_in)
    published, final, *left_out = (
        _stacked(done[first : first + len(classifiers)])
        for first in range(0, len(done), len(classifiers))
    )

    nested, picked, of_people = np.zeros_like(published["counts"]), [], []
    for person, (fold, part) in enumerate(zip(folds, left_out, strict=True)):
        truth = fold.impaired[people == person]
        for cell in np.ndindex(len(classifiers), len(selections)):
            nested[cell] += tallied(truth, part["figures"][cell] > 0.5)
        picked.append(_best(part, len(rows) - len(truth)))
        # The five fits are averaged, as they are in the model that is kept.
        of_people.append(tallied(truth, part["figures"][picked[-1]].mean(axis=0) > 0.5))
    if np.isnan(Rates.of(np.sum(of_people, axis=0)).geometric):
        raise LidwatchError(f"{data.source}: under the others' thresholds there is only one class")
    cell = _best(final, len(rows))
    return Results(
        options,
        data,
        labelling,
        folds,
        as_published=published["counts"],
        nested=nested,
        picked=picked,
        of_people=np.array(of_people),
        cell=cell,
        chosen=final["chosen"][cell],
    )


def _stacked(of_classifiers: list[Arrays]) -> Arrays:
    return {name: np.stack([each[name] for each in of_classifiers]) for name in of_classifiers[0]}


def _best(part: Arrays, tests: int) -> Cell:
    """By the training people's own folds. Of equals, the one with the fewest indices.

    Using all the indices is the published control, and no candidate where they are too many.
    """
    merit = np.nan_to_num(Rates.of(part["counts"]).geometric)
    sizes = part["chosen"].sum(axis=2).ravel()
    best = np.lexsort((sizes, -merit.ravel(), sizes > most_indices(tests)))[0]
    return divmod(int(best), merit.shape[1])
