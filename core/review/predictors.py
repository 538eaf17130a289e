"""Refer to a trained predictor from a review, load it, and record whom it was trained on."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any, Self

from msgspec import Struct, convert

from ..sleepiness import ORS, Predictor, Target
from ..utils import MALFORMED, LidwatchError, atomic_write, normalise_id
from .model_store import SHIPPED_FILES, ModelStore

ORS_COLUMN = "ors"


class _StoredRef(Struct):
    key: str
    digest: str
    name: str
    target: dict[str, Any]


@dataclass(frozen=True)
class ModelRef:
    """What a review's log stores about a trained model, to find it in the model store again."""

    key: str
    digest: str
    """Tells it from another model that is stored under the same key."""
    name: str
    target: Target

    @property
    def column(self) -> str:
        """The name of its export column. A review uses one model for each column."""
        if self.target == ORS:
            return ORS_COLUMN
        return "_".join(["predicted", *re.findall(r"\w+", self.target.name.casefold())])

    @property
    def short_name(self) -> str:
        """The model's name without the target's name at its start."""
        target = re.escape(self.target.name)
        return re.sub(rf"^{target}(:? |$)", "", self.name, flags=re.IGNORECASE)

    @property
    def title(self) -> str:
        """The target and the model's name, with the target named only once."""
        return f"{self.target.name}: {self.name}" if self.short_name == self.name else self.name

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: object) -> Self:
        """Read what `to_json` wrote. Raise one of `MALFORMED` for anything else."""
        stored = convert(data, _StoredRef)
        return cls(stored.key, stored.digest, stored.name, Target.from_json(stored.target))


@dataclass(frozen=True)
class TrainingDrivers:
    """The drivers and drives that a model was trained on, for whom it looks too accurate.

    The list is stored beside the model store and not in the model's file, which may be shared.
    """

    drivers: frozenset[str]
    footage: frozenset[str]
    """Fingerprints, which still identify a drive after its driver id is changed."""

    @classmethod
    def from_ids(cls, drivers: Iterable[str], footage: Iterable[str] = ()) -> Self:
        return cls(frozenset(map(normalise_id, drivers)), frozenset(footage))

    def save(self, digest: str) -> None:
        """Store the list for the model with this digest."""
        lists = {"drivers": sorted(self.drivers), "footage": sorted(self.footage)}
        with atomic_write(ModelStore().drivers_file(digest)) as draft:
            draft.write_text(json.dumps(lists), encoding="utf-8")

    @classmethod
    def load(cls, digest: str) -> Self | None:
        """Load a model's list. Return None if it was trained elsewhere or the list is damaged."""
        with suppress(OSError, *MALFORMED):
            stored = convert(json.loads(ModelStore().drivers_file(digest).read_bytes()), cls)
            return cls.from_ids(stored.drivers, stored.footage)
        return None


@dataclass(frozen=True)
class LoadedModel:
    """A trained predictor as this machine has it. Loading one can be slow."""

    ref: ModelRef
    predictor: Predictor | None = None
    """None if it is not in this machine's model store."""
    kind: str = ""
    trained_on: str = ""
    """The model card's description of its training data."""
    verdict: str = ""
    """A sentence on how it scored against the baseline."""
    training_drivers: TrainingDrivers | None = None

    @classmethod
    def load(cls, key: str) -> Self:
        """Load the predictor with this key from the model store."""
        model, predictor = ModelStore().predictor_with_file(key)
        ref = ModelRef(key, model.digest, " ".join(model.card.name.split()), predictor.target)
        verdict, drivers = str(model.settings["verdict"]), TrainingDrivers.load(model.digest)
        if key in SHIPPED_FILES:  # It learned from none of the user's drivers.
            drivers = TrainingDrivers.from_ids(())
        return cls(ref, predictor, model.kind, model.card.data, verdict, drivers)

    @classmethod
    def from_ref(cls, ref: ModelRef) -> Self:
        """Load exactly this model. If it is missing, damaged or replaced, `predictor` is None."""
        try:
            model = cls.load(ref.key)
        except LidwatchError:
            return cls(ref)
        return model if model.ref == ref else cls(ref)


def describe_training_overlap(
    training: TrainingDrivers | None, driver_id: str, fingerprint: str
) -> str:
    """Warn that a model was, or may have been, trained on this driver. Return "" if it was not."""
    effect = "it looks more accurate here than it is on new drivers."
    if training and fingerprint in training.footage:
        return f"The model learned from this very drive, so {effect}"
    if training and normalise_id(driver_id) in training.drivers:
        return f"The model learned from this driver, so {effect}"
    if training and (normalise_id(driver_id) or not training.drivers):
        return ""
    unknown = "this drive has no driver id" if training else "its drivers are not on record"
    return f"If the model learned from this driver ({unknown}), {effect}"
