"""Find the drives that a row of a user's table is about, from a driver id or a recording's name."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from ..review.storage import REVIEW_SUFFIX
from ..utils import fold_text, normalise_id
from .drive import Drive
from .drive_list import get_metric


class Subject(NamedTuple):
    """Whom a row is about, as it was typed."""

    driver_id: str
    recording: str = ""

    @property
    def key(self) -> tuple[str, str]:
        return normalise_id(self.driver_id), fold_text(self.recording)

    def __str__(self) -> str:
        return self.recording or self.driver_id


class DriveFinder:
    """Matches names whatever their case, with or without the recording's folders and suffix."""

    def __init__(self, drives: Sequence[Drive]) -> None:
        self.drives = drives

    @cached_property
    def driver_keys(self) -> list[str]:
        """The normalised driver id of each drive."""
        ids = [get_metric(drive, "driver_id") or "" for drive in self.drives]
        keys = {each: normalise_id(each) for each in set(ids)}
        return [keys[each] for each in ids]

    @cached_property
    def _by_driver(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, key in enumerate(self.driver_keys):
            rows[key].append(row)
        return rows

    @cached_property
    def _by_name(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, drive in enumerate(self.drives):
            for ending in _list_endings(drive.name):
                rows[ending].append(row)
                if (stem := ending.rpartition(".")[0]) and "/" not in ending[len(stem) :]:
                    rows[stem].append(row)
        return rows

    def find(self, subject: Subject) -> list[int]:
        """Return the indices of the drives that fit."""
        driver = subject.key[0]
        if not subject.recording:
            return self._by_driver.get(driver, [])
        typed = list(_list_endings(subject.recording.removesuffix(REVIEW_SUFFIX)))
        ending = next((each for each in typed if each in self._by_name), "")
        found = self._by_name.get(ending, [])
        # A drive's whole name beats the end of another's. A path must agree as far as it goes.
        whole = [row for row in found if fold_text(self.drives[row].name).startswith(ending)]
        found = whole or (found if ending == typed[0] else [])
        of_driver = [row for row in found if self.driver_keys[row] == driver]
        return of_driver if driver and len(found) > 1 and of_driver else found


def _list_endings(name: str) -> Iterator[str]:
    """Yield a path with ever fewer of its folders, in the form that names are compared in."""
    parts = fold_text(name).replace("\\", "/").strip("/").split("/")
    return ("/".join(parts[first:]) for first in range(len(parts)))
