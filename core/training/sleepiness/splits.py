"""Parting drivers into those learned from and those tested, and balancing the former."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from math import comb
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...events.runs import Rows
from .windows import Windows


class Split(NamedTuple):
    learned: tuple[str, ...]
    tested: tuple[str, ...]

    @classmethod
    def without(cls, tested: Iterable[str], drivers: Sequence[str]) -> "Split":
        tested = tuple(tested)
        return cls(tuple(driver for driver in drivers if driver not in tested), tested)

    def rows(self, windows: Windows) -> tuple[Rows, Rows]:
        """The windows to learn from, and those to test."""
        return (
            np.flatnonzero(windows.trains & np.isin(windows.driver, self.learned)),
            np.flatnonzero(windows.tests & np.isin(windows.driver, self.tested)),
        )


def leave_one_out(drivers: Sequence[str]) -> list[Split]:
    return [Split.without([driver], drivers) for driver in drivers]


def leave_x_out(drivers: Sequence[str], left_out: int, most: int, seed: int) -> list[Split]:
    """Every way to leave so many out or, if there are over `most`, that many drawn at random."""
    if comb(len(drivers), left_out) <= most:
        return [Split.without(tested, drivers) for tested in combinations(drivers, left_out)]
    random, drawn = np.random.default_rng([seed, left_out]), set()
    while len(drawn) < most:
        drawn.add(tuple(sorted(random.choice(drivers, left_out, replace=False).tolist())))
    return [Split.without(tested, drivers) for tested in sorted(drawn)]


def balanced(values: NDArray[np.int64], random: np.random.Generator) -> Rows:
    """Every row, and random copies that top each level up to the commonest. Split first."""
    of_level = [np.flatnonzero(values == level) for level in np.unique(values)]
    size = max(map(len, of_level))
    return np.concatenate([np.append(r, random.choice(r, size - len(r))) for r in of_level])
