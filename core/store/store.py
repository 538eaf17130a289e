"""The classifiers that this machine has: built in, shipped with Lidwatch, and the user's own."""

import os
from dataclasses import dataclass
from enum import StrEnum
from importlib import import_module
from pathlib import Path

from platformdirs import user_data_path

from .. import shipped
from ..errors import LidwatchError, explained
from ..eyes.classifiers.interface import EyeClassifier
from .model_file import SUFFIX, Card, ModelFile

FOLDER_VARIABLE = "LIDWATCH_MODELS"
DEFAULT_KEY = "joined"

# Classes are named by module, and imported when used, to keep them out of every start.
BUILT_IN = {
    DEFAULT_KEY: (
        ("joined", "Joined"),
        Card(
            "Appearance and EAR joined",
            "It has no training data of its own. Appearance comes from the eye net.",
            "Thresholds on the closure that the eye net and the eye aspect ratio give together,"
            " relative to the driver's own open eye.",
            date="",
        ),
    ),
    "ear": (
        ("ear", "EarThresholds"),
        Card(
            "EAR thresholds",
            "It has no training data.",
            "Thresholds on the eye aspect ratio alone, relative to the driver's own open eye.",
            date="",
        ),
    ),
}
SHIPPED = {"forest": "eye_forest", "svm": "patch_svm", "adaboost": "patch_boost"}
KINDS = {
    "eye-forest": ("forest", "EyeForest"),
    "patch-svm": ("patches", "FusedSvm"),
    "patch-boost": ("patches", "PixelBoost"),
    "retrained": ("retrained", "Retrained"),
}


class Source(StrEnum):
    BUILT_IN = "built in"
    SHIPPED = "shipped"
    USER = "yours"


@dataclass(frozen=True)
class Entry:
    key: str
    card: Card
    source: Source
    fault: str = ""
    """Why its file cannot be used. Such an entry is listed so that it can be removed."""

    @property
    def description(self) -> str:
        """The card as plain text."""
        card = self.card
        heading = " · ".join(filter(None, (self.key, self.source, card.date)))
        scores = "\n".join(f"{name}: {score:.4g}" for name, score in card.scores.items())
        parts = {"Unusable": self.fault, "Data": card.data, "Method": card.method, "Scores": scores}
        sections = (f"{title}\n{text}" for title, text in parts.items() if text)
        return "\n\n".join([f"{card.name}\n{heading}", *sections])


class ModelStore:
    def __init__(self, folder: Path | None = None) -> None:
        usual = os.environ.get(FOLDER_VARIABLE) or user_data_path("lidwatch", False) / "models"
        self.folder = folder or Path(usual)

    def entries(self) -> list[Entry]:
        return [self.entry(key) for key in (*BUILT_IN, *SHIPPED, *self._own_files())]

    def entry(self, key: str) -> Entry:
        if key in BUILT_IN:
            return Entry(key, BUILT_IN[key][1], Source.BUILT_IN)
        path, source = self._file(key), Source.SHIPPED if key in SHIPPED else Source.USER
        try:
            return Entry(key, _read(path)[0].card, source)
        except LidwatchError as error:
            return Entry(key, Card(path.name, "", "", date=""), source, str(error))

    def classifier(self, key: str) -> EyeClassifier:
        if key in BUILT_IN:
            return _class(*BUILT_IN[key][0])()
        return _read(self._file(key))[1]

    def add(self, model: ModelFile) -> str:
        model.save(self.folder / f"{model.key}{SUFFIX}")
        return model.key

    def import_file(self, path: Path) -> str:
        model = _read(path)[0]
        same = (key for key in SHIPPED if ModelFile.load(self._file(key)).digest == model.digest)
        return next(same, None) or self.add(model)

    def export(self, key: str, path: Path) -> None:
        if key in BUILT_IN:
            raise LidwatchError(f"{key}: is built in, so it has no file to export")
        if path.suffix != SUFFIX:
            raise LidwatchError(f"{path}: the name of a model file must end in {SUFFIX}")
        _read(self._file(key))[0].save(path)

    def remove(self, key: str) -> None:
        if key in BUILT_IN or key in SHIPPED:
            raise LidwatchError(f"{key}: is part of Lidwatch and cannot be removed")
        path = self._file(key)
        with explained(path, "remove"):
            path.unlink()

    def _own_files(self) -> dict[str, Path]:
        with explained(self.folder, "list the models"):
            paths = sorted(self.folder.glob(f"*{SUFFIX}"))
        # A name that starts with a dot is a draft that is still being written.
        own = (path for path in paths if not path.name.startswith("."))
        return {path.stem: path for path in own if path.stem not in BUILT_IN | SHIPPED}

    def _file(self, key: str) -> Path:
        if key in SHIPPED:
            return shipped.FOLDER / f"{SHIPPED[key]}{SUFFIX}"
        # Looked up, never joined to the folder: a key may come from a stranger's review.
        if path := self._own_files().get(key):
            return path
        raise LidwatchError(
            f"{key}: no such model in {self.folder}; import it, or choose another classifier"
        )


def _read(path: Path) -> tuple[ModelFile, EyeClassifier]:
    model = ModelFile.load(path)
    if model.kind not in KINDS:
        raise LidwatchError(f"{path}: holds a kind of model that this Lidwatch does not know")
    try:
        return model, _class(*KINDS[model.kind]).from_file(model)
    except (ValueError, TypeError, LookupError, OverflowError) as error:
        raise LidwatchError(f"{path}: is damaged: its contents do not make a model") from error


def _class(module: str, name: str) -> type:
    return getattr(import_module(f"..eyes.classifiers.{module}", __package__), name)
