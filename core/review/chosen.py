"""A trained model as the review that chose it remembers it, on any machine."""

from dataclasses import asdict, dataclass
from typing import Any, Self

from ..sleepiness.predictor import Target
from ..store.model_file import ModelFile


@dataclass(frozen=True)
class Chosen:
    key: str
    digest: str
    """Tells it from another model that is stored under the same key."""
    name: str
    target: Target

    @classmethod
    def of(cls, key: str, model: ModelFile) -> Self:
        return cls(key, model.digest, model.card.name, Target.from_json(model.settings["target"]))

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        key, digest, name = (str(stored[field]) for field in ("key", "digest", "name"))
        return cls(key, digest, name, Target.from_json(stored["target"]))
