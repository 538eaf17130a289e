"""Whom a trained model learned from, since on them it seems better than it is.

The list is kept beside the store and not in the model's file, which may be handed on.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from ...model_store.store import ModelStore
from ...system.files import replacing
from ..driver_id import identity


@dataclass(frozen=True)
class LearnedFrom:
    drivers: frozenset[str]
    footage: frozenset[str]
    """Fingerprints, which still tell a drive after its id is changed."""

    @classmethod
    def of(cls, drivers: Iterable[str], footage: Iterable[str] = ()) -> Self:
        return cls(frozenset(map(identity, drivers)), frozenset(footage))

    def keep(self, digest: str) -> None:
        lists = {"drivers": sorted(self.drivers), "footage": sorted(self.footage)}
        with replacing(ModelStore().drivers_file(digest)) as draft:
            draft.write_text(json.dumps(lists), encoding="utf-8")

    @classmethod
    def kept(cls, digest: str) -> Self | None:
        """None for a model that was trained elsewhere, or whose list cannot be read."""
        with suppress(OSError, ValueError, LookupError, TypeError):
            lists = json.loads(ModelStore().drivers_file(digest).read_bytes())
            return cls.of(lists["drivers"], lists["footage"])
        return None


def caveat(learned: LearnedFrom | None, driver_id: str, footage: str) -> str:
    """Empty only if the driver is known to be new to the model."""
    flatters = "it looks more accurate here than it is on new drivers."
    if learned and footage in learned.footage:
        return f"The model learned from this very drive, so {flatters}"
    if learned and identity(driver_id) in learned.drivers:
        return f"The model learned from this driver, so {flatters}"
    if learned and identity(driver_id):
        return ""
    unknown = "this drive has no driver id" if learned else "its drivers are not on record"
    return f"If the model learned from this driver ({unknown}), {flatters}"
