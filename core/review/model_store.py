"""The models that this machine has: built in, shipped with Lidwatch, and the user's own."""

import math
import os
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from importlib import import_module
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from ..eyes.classifiers.interface import EyeClassifier
from ..sleepiness.predictor import ORS, Predictor, Target
from ..utils import shipped
from ..utils.errors import LidwatchError, wrap_os_error
from ..utils.model_file import MODEL_SUFFIX, ModelCard, ModelFile

FOLDER_VARIABLE = "LIDWATCH_MODELS"
DEFAULT_CLASSIFIER = "joined"

# Classes are named by module, and imported when used, to keep them out of every start.
BUILT_IN = {
    DEFAULT_CLASSIFIER: (
        ("eyes.classifiers.joined", "Joined"),
        ModelCard(
            "Appearance and EAR joined",
            "It has no training data of its own. Appearance comes from the eye net.",
            "Thresholds on the closure that the eye net and the eye aspect ratio give together,"
            " relative to the driver's own open eye.",
            date="",
        ),
    ),
    "ear": (
        ("eyes.classifiers.ear", "EarThresholds"),
        ModelCard(
            "EAR thresholds",
            "It has no training data.",
            "Thresholds on the eye aspect ratio alone, relative to the driver's own open eye.",
            date="",
        ),
    ),
}
SHIPPED = {"forest": "eye_forest", "svm": "patch_svm", "adaboost": "patch_boost"}
CLASSIFIER_KINDS = {
    "eye-forest": ("eyes.classifiers.forest", "EyeForest"),
    "patch-svm": ("eyes.classifiers.patches", "FusedSvm"),
    "patch-boost": ("eyes.classifiers.patches", "PixelBoost"),
    "retrained": ("eyes.classifiers.retrained", "Retrained"),
}
PREDICTOR_KINDS = {
    "sleepiness-forest": ("sleepiness.models.forest", "SleepinessForest"),
    "sleepiness-lstm": ("sleepiness.models.temporal", "Lstm"),
    "sleepiness-tcn": ("sleepiness.models.temporal", "Tcn"),
    "impairment": ("impairment.model", "ImpairmentModel"),
}


class ModelSource(StrEnum):
    BUILT_IN = "built in"
    SHIPPED = "shipped"
    USER = "yours"
    MISSING = "missing"


@dataclass(frozen=True)
class ModelEntry:
    key: str
    card: ModelCard
    source: ModelSource
    error: str = ""
    """Why its file cannot be used. Such an entry is listed so that it can be removed."""
    target: Target | None = None
    """What a predictor predicts. An eye classifier has none."""
    verdict: str = ""

    @property
    def role(self) -> str:
        if self.error:
            return "unusable"
        return f"predicts {self.target.name}" if self.target else "classifies eyes"

    @property
    def description(self) -> str:
        """The card as plain text."""
        card = self.card
        heading = " · ".join(filter(None, (self.key, self.source, self.role, card.date)))
        scores = "\n".join(f"{name}: {score:.4g}" for name, score in card.scores.items())
        parts = {
            "Unusable": self.error,
            "Against the baseline": self.verdict,
            "Data": card.data,
            "Method": card.method,
            "Scores": scores,
        }
        sections = (f"{title}\n{text}" for title, text in parts.items() if text)
        return "\n\n".join([f"{card.name}\n{heading}", *sections])


ORS_ESTIMATE = ModelEntry(
    "ors_estimate",
    ModelCard(
        "ORS estimate",
        "It has not been trained on observers' ratings.",
        "A sum of named terms that follows the scale's wording. A review shows it unless a"
        " trained model of ORS is chosen.",
        date="",
    ),
    ModelSource.BUILT_IN,
    target=ORS,
)
"""Not in the store, but offered beside the predictors as the way back."""


class ModelStore:
    def __init__(self, folder: Path | None = None) -> None:
        usual = os.environ.get(FOLDER_VARIABLE) or user_data_path("lidwatch", False) / "models"
        self.folder = folder or Path(usual)

    def entries(self) -> list[ModelEntry]:
        return [self.entry(key) for key in (*BUILT_IN, *SHIPPED, *self._own_files())]

    def entry(self, key: str) -> ModelEntry:
        if key in BUILT_IN:
            return ModelEntry(key, BUILT_IN[key][1], ModelSource.BUILT_IN)
        path, source = self._file(key), ModelSource.SHIPPED if key in SHIPPED else ModelSource.USER
        try:
            model, made = _read(path)
        except LidwatchError as error:
            return ModelEntry(key, ModelCard(path.name, "", "", date=""), source, str(error))
        if model.kind in CLASSIFIER_KINDS:
            return ModelEntry(key, model.card, source)
        return ModelEntry(key, model.card, source, "", made.target, str(model.settings["verdict"]))

    def classifier(self, key: str) -> EyeClassifier:
        if key in BUILT_IN:
            return _class(*BUILT_IN[key][0])()
        model, made = _read(self._file(key))
        if model.kind not in CLASSIFIER_KINDS:
            raise LidwatchError(f"{key}: predicts {made.target.name}, and is not an eye classifier")
        return made

    def predictor(self, key: str) -> Predictor:
        return self.predictor_with_file(key)[1]

    def predictor_with_file(self, key: str) -> tuple[ModelFile, Predictor]:
        found = None if key in BUILT_IN | SHIPPED else _read(self._file(key))
        if not found or found[0].kind in CLASSIFIER_KINDS:
            raise LidwatchError(f"{key}: is an eye classifier, and predicts nothing")
        return found

    def add(self, model: ModelFile) -> str:
        model.save(self.folder / f"{model.key}{MODEL_SUFFIX}")
        return model.key

    def import_file(self, path: Path) -> str:
        model = _read(path)[0]
        same = (key for key in SHIPPED if ModelFile.load(self._file(key)).digest == model.digest)
        return next(same, None) or self.add(model)

    def export(self, key: str, path: Path) -> None:
        if key in BUILT_IN:
            raise LidwatchError(f"{key}: is built in, so it has no file to export")
        if path.suffix != MODEL_SUFFIX:
            raise LidwatchError(f"{path}: the name of a model file must end in {MODEL_SUFFIX}")
        _read(self._file(key))[0].save(path)

    def remove(self, key: str) -> None:
        if key in BUILT_IN or key in SHIPPED:
            raise LidwatchError(f"{key}: is part of Lidwatch and cannot be removed")
        path = self._file(key)
        with suppress(LidwatchError), wrap_os_error(path, "remove"):
            self.drivers_file(ModelFile.load(path).digest).unlink(missing_ok=True)
        with wrap_os_error(path, "remove"):
            path.unlink()

    def drivers_file(self, digest: str) -> Path:
        """Whom a model learned from, which its own file does not say."""
        return self.folder / "learned_from" / f"{digest}.json"

    def _own_files(self) -> dict[str, Path]:
        with wrap_os_error(self.folder, "list the models"):
            paths = sorted(self.folder.glob(f"*{MODEL_SUFFIX}"))
        # Hidden files are no models: macOS leaves a `._` twin of each file on a share.
        own = (path for path in paths if not path.name.startswith("."))
        return {path.stem: path for path in own if path.stem not in BUILT_IN | SHIPPED}

    def _file(self, key: str) -> Path:
        if key in SHIPPED:
            return shipped.MODELS_FOLDER / f"{SHIPPED[key]}{MODEL_SUFFIX}"
        # Looked up, never joined to the folder: a key may come from a stranger's review.
        if path := self._own_files().get(key):
            return path
        raise LidwatchError(f"{key}: no such model in {self.folder}; import it, or choose another")


def _read(path: Path) -> tuple[ModelFile, Any]:
    model = ModelFile.load(path)
    if model.kind not in CLASSIFIER_KINDS | PREDICTOR_KINDS:
        raise LidwatchError(f"{path}: holds a kind of model that this Lidwatch does not know")
    try:
        if model.kind in CLASSIFIER_KINDS:
            return model, _class(*CLASSIFIER_KINDS[model.kind]).from_file(model)
        return model, _predictor(model)
    except (ValueError, TypeError, LookupError, OverflowError) as error:
        raise LidwatchError(f"{path}: is damaged: its contents do not make a model") from error


def _predictor(model: ModelFile) -> Predictor:
    target = Target.from_json(model.settings["target"])
    if target.name == ORS.name and target != ORS:
        raise ValueError("its ORS is on another scale")
    if not (0 < float(model.settings["window_s"]) < math.inf and model.settings["verdict"]):
        raise ValueError("it has no window or no verdict")
    return _class(*PREDICTOR_KINDS[model.kind]).from_file(model)


def _class(module: str, name: str) -> type:
    return getattr(import_module(f"..{module}", __package__), name)
