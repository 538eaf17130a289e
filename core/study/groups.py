"""Divide drives into groups, by driver or by the values of an attribute."""

import math
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np

from ..signals import IndexArray, Mask
from ..utils import normalise_id
from ..utils.tables import cells, split_words
from ..video.sources import natural_key

DRIVER = "driver"
MAX_DISTINCT_NUMBERS = 6
"""An attribute with more different numbers, such as hours awake, is grouped in ranges."""
MAX_RANGES = 5
NUMBERED_THINGS = {"id", "no", "number", "route", "vehicle", "car", "truck", "bus", "line", "depot"}
"""With one of these in an attribute's name, its numbers are names and not amounts."""


class Grouping(NamedTuple):
    """A group for each drive. The group of drives with no value has the label "", and is last."""

    name: str
    labels: list[str]
    of_drive: IndexArray

    @classmethod
    def from_texts(cls, name: str, texts: Sequence[str]) -> Self:
        """Group equal texts, whatever their case and spacing. The label is the usual spelling."""
        keys = {text: normalise_id(text) for text, _ in Counter(texts).most_common()}
        labels = {key: text for text, key in reversed(keys.items())}
        ordered = sorted(labels, key=lambda key: (not key, natural_key(key)))
        number = {key: group for group, key in enumerate(ordered)}
        of_drive = np.array([number[keys[text]] for text in texts], np.intp)
        return cls(name, [labels[key] for key in ordered], of_drive)

    @classmethod
    def from_attribute(cls, name: str, texts: Sequence[str]) -> Self:
        """Group an attribute's values: as texts or, if they are many amounts, in ranges."""
        numbers = {t: _read_number(t) for t in set(texts) if t.lower() not in cells.MISSING}
        distinct = set(numbers.values())
        are_names = any(map(math.isnan, distinct)) or NUMBERED_THINGS & set(split_words(name))
        if are_names:
            return cls.from_texts(name, texts)
        if len(distinct) <= MAX_DISTINCT_NUMBERS:  # 7,5 and 7.50 are one group.
            spellings = {numbers[text]: text for text in reversed(texts) if text in numbers}
            return cls.from_texts(
                name, [spellings.get(numbers.get(t, math.nan), "") for t in texts]
            )
        step = find_round_step((max(distinct) - min(distinct)) / MAX_RANGES)
        steps = np.floor(np.array([numbers.get(text, np.inf) for text in texts]) / step + 1e-9)
        starts, of_drive = np.unique(steps * step, return_inverse=True)
        labels = [f"{low:g} to under {low + step:g}" if low < np.inf else "" for low in starts]
        return cls(name, labels, of_drive)

    @classmethod
    def of_all(cls, drives: int) -> Self:
        return cls("", ["All drives"], np.zeros(drives, np.intp))

    @property
    def size(self) -> int:
        return len(self.labels)

    def title(self, group: int) -> str:
        """Return a group's label for display, which is never empty."""
        return self.labels[group] or f"(no {'driver id' if self.name == DRIVER else 'value'})"

    def among(self, listed: Mask) -> "Grouping":
        """Keep the groups that have a listed drive. Other drives are in group -1."""
        kept = np.unique(self.of_drive[listed])
        of_drive = np.where(listed, np.searchsorted(kept, self.of_drive), -1)
        return Grouping(self.name, [self.labels[group] for group in kept], of_drive)


def find_round_step(least: float) -> float:
    """Return the smallest of 1, 2 and 5 times a power of ten that is at least `least`."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= least * (1 - 1e-9))


@lru_cache(maxsize=4096)
def _read_number(text: str) -> float:
    with suppress(ValueError):
        mark, unit = "," if "," in text else ".", cells.split_unit(text)[1]
        return cells.parse_number(text, cells.NumberFormat(mark, unit=unit))
    return math.nan
