"""Whom a trained model learned from, since on them it seems better than it is.

The list is kept beside the store and not in the model's file, which may be handed on.

A trained model as the review that chose it remembers it, and as this machine has it.
"""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any, Self

from ..sleepiness.predictor import ORS, Predictor, Target
from ..utils.errors import LidwatchError
from ..utils.files import atomic_write
from ..utils.text import normalise_id
from .model_store import ModelStore


@dataclass(frozen=True)
class TrainingDrivers:
    drivers: frozenset[str]
    footage: frozenset[str]
    """Fingerprints, which still tell a drive after its id is changed."""

    @classmethod
    def from_ids(cls, drivers: Iterable[str], footage: Iterable[str] = ()) -> Self:
        return cls(frozenset(map(normalise_id, drivers)), frozenset(footage))

    def save(self, digest: str) -> None:
        lists = {"drivers": sorted(self.drivers), "footage": sorted(self.footage)}
        with atomic_write(ModelStore().drivers_file(digest)) as draft:
            draft.write_text(json.dumps(lists), encoding="utf-8")

    @classmethod
    def load(cls, digest: str) -> Self | None:
        """None for a model that was trained elsewhere, or whose list cannot be read."""
        with suppress(OSError, ValueError, LookupError, TypeError):
            lists = json.loads(ModelStore().drivers_file(digest).read_bytes())
            return cls.from_ids(lists["drivers"], lists["footage"])
        return None


def describe_training_overlap(learned: TrainingDrivers | None, driver_id: str, footage: str) -> str:
    """Empty only if the driver is known to be new to the model."""
    flatters = "it looks more accurate here than it is on new drivers."
    if learned and footage in learned.footage:
        return f"The model learned from this very drive, so {flatters}"
    if learned and normalise_id(driver_id) in learned.drivers:
        return f"The model learned from this driver, so {flatters}"
    if learned and normalise_id(driver_id):
        return ""
    unknown = "this drive has no driver id" if learned else "its drivers are not on record"
    return f"If the model learned from this driver ({unknown}), {flatters}"


ORS_COLUMN = "ors"


@dataclass(frozen=True)
class ModelRef:
    key: str
    digest: str
    """Tells it from another model that is stored under the same key."""
    name: str
    target: Target

    @property
    def column(self) -> str:
        """What exports call its figures. A review has one model for each column."""
        if self.target == ORS:
            return ORS_COLUMN
        return "_".join(["predicted", *re.findall(r"\w+", self.target.name.casefold())])

    @property
    def short_name(self) -> str:
        """For use beside the target's name, which the model's may begin with, or be."""
        target = re.escape(self.target.name)
        return re.sub(rf"^{target}(:? |$)", "", self.name, flags=re.IGNORECASE)

    @property
    def title(self) -> str:
        """Says the target once."""
        return f"{self.target.name}: {self.name}" if self.short_name == self.name else self.name

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        key, digest, name = (str(stored[field]) for field in ("key", "digest", "name"))
        return cls(key, digest, name, Target.from_json(stored["target"]))


@dataclass(frozen=True)
class LoadedModel:
    """Reading one from the store can be slow."""

    ref: ModelRef
    predictor: Predictor | None = None
    """None if this machine does not have it."""
    kind: str = ""
    trained_on: str = ""
    verdict: str = ""
    training_drivers: TrainingDrivers | None = None

    @classmethod
    def load(cls, key: str) -> Self:
        model, predictor = ModelStore().predictor_with_file(key)
        name = " ".join(model.card.name.split())
        chosen = ModelRef(key, model.digest, name, predictor.target)
        verdict, learned = str(model.settings["verdict"]), TrainingDrivers.load(model.digest)
        return cls(chosen, predictor, model.kind, model.card.data, verdict, learned)

    @classmethod
    def from_ref(cls, chosen: ModelRef) -> Self:
        """No other model stands in for one that is missing, damaged or replaced."""
        try:
            found = cls.load(chosen.key)
        except LidwatchError:
            return cls(chosen)
        return found if found.ref == chosen else cls(chosen)
