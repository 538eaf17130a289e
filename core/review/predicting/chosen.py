"""A trained model as the review that chose it remembers it, and as this machine has it."""

import re
from dataclasses import asdict, dataclass
from typing import Any, Self

from ...errors import LidwatchError
from ...model_store.store import ModelStore
from ...sleepiness.predictor import ORS, Predictor, Target
from .learned import LearnedFrom

ORS_COLUMN = "ors"


@dataclass(frozen=True)
class Chosen:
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
class Trained:
    """Reading one from the store can be slow."""

    chosen: Chosen
    predictor: Predictor | None = None
    """None if this machine does not have it."""
    kind: str = ""
    trained_on: str = ""
    verdict: str = ""
    learned_from: LearnedFrom | None = None

    @classmethod
    def named(cls, key: str) -> Self:
        model, predictor = ModelStore().predictor_with_file(key)
        name = " ".join(model.card.name.split())
        chosen = Chosen(key, model.digest, name, predictor.target)
        verdict, learned = str(model.settings["verdict"]), LearnedFrom.kept(model.digest)
        return cls(chosen, predictor, model.kind, model.card.data, verdict, learned)

    @classmethod
    def remembered(cls, chosen: Chosen) -> Self:
        """No other model stands in for one that is missing, damaged or replaced."""
        try:
            found = cls.named(chosen.key)
        except LidwatchError:
            return cls(chosen)
        return found if found.chosen == chosen else cls(chosen)
