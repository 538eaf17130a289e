"""List, load, import and remove this machine's models: built in, shipped and the user's own."""

import math
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_data_path

from ..eyes.classifiers import EyeClassifier
from ..sleepiness import ORS, Predictor, Target
from ..utils import (
    MALFORMED,
    MODEL_SUFFIX,
    MODELS_FOLDER,
    LidwatchError,
    ModelCard,
    ModelFile,
    wrap_os_error,
)

FOLDER_VARIABLE = "LIDWATCH_MODELS"
DEFAULT_CLASSIFIER = "joined"

# Each function below imports its class when it is called, which keeps the models out of start-up.


def _make_temporal() -> EyeClassifier:
    from ..eyes.classifiers import TemporalClassifier

    return TemporalClassifier()


def _make_ear_thresholds() -> EyeClassifier:
    from ..eyes.classifiers import EarThresholds

    return EarThresholds()


def _load_eye_forest(model: ModelFile) -> EyeClassifier:
    from ..eyes.classifiers import EyeForest

    return EyeForest.from_file(model)


def _load_patch_svm(model: ModelFile) -> EyeClassifier:
    from ..eyes.patches import FusedSvm

    return FusedSvm.from_file(model)


def _load_patch_boost(model: ModelFile) -> EyeClassifier:
    from ..eyes.patches import PixelBoost

    return PixelBoost.from_file(model)


def _load_retrained(model: ModelFile) -> EyeClassifier:
    from ..eyes.classifiers import RetrainedClassifier

    return RetrainedClassifier.from_file(model)


def _load_sleepiness_forest(model: ModelFile) -> Predictor:
    from ..sleepiness.models import SleepinessForest

    return SleepinessForest.from_file(model)


def _load_logistic(model: ModelFile) -> Predictor:
    from ..sleepiness.models import LogisticModel

    return LogisticModel.from_file(model)


def _load_lstm(model: ModelFile) -> Predictor:
    from ..sleepiness.models import Lstm

    return Lstm.from_file(model)


def _load_tcn(model: ModelFile) -> Predictor:
    from ..sleepiness.models import Tcn

    return Tcn.from_file(model)


def _load_impairment(model: ModelFile) -> Predictor:
    from ..sleepiness.impairment import ImpairmentModel

    return ImpairmentModel.from_file(model)


CLASSIFIER_KINDS: dict[str, Callable[[ModelFile], EyeClassifier]] = {
    "eye-forest": _load_eye_forest,
    "patch-svm": _load_patch_svm,
    "patch-boost": _load_patch_boost,
    "retrained": _load_retrained,
}
"""The loader of each kind of eye classifier, by the `kind` that its file states."""
PREDICTOR_KINDS: dict[str, Callable[[ModelFile], Predictor]] = {
    "sleepiness-forest": _load_sleepiness_forest,
    "sleepiness-logistic": _load_logistic,
    "sleepiness-lstm": _load_lstm,
    "sleepiness-tcn": _load_tcn,
    "impairment": _load_impairment,
}
"""The loader of each kind of sleepiness or impairment model."""


class BuiltInClassifier(NamedTuple):
    """An eye classifier that is all code, and has no model file."""

    make: Callable[[], EyeClassifier]
    card: ModelCard


BUILT_IN = {
    DEFAULT_CLASSIFIER: BuiltInClassifier(
        _make_temporal,
        ModelCard(
            "Appearance and EAR joined",
            "The ZJU Eyeblink videos (Pan and others), with blink labels from blinkingmatters.com"
            " (GPL-3), and 43 model-labelled clips of closures and downward glances.",
            "Small regressions over time on the eye net's scores, the eye aspect ratio and the"
            " head's pose. Signals from a table or an earlier eye net are thresholded.",
            date="",
        ),
    ),
    "ear": BuiltInClassifier(
        _make_ear_thresholds,
        ModelCard(
            "EAR thresholds",
            "It has no training data.",
            "Thresholds on the eye aspect ratio alone, relative to the driver's own open eye.",
            date="",
        ),
    ),
}
SHIPPED = {"forest": "eye_forest", "svm": "patch_svm", "adaboost": "patch_boost"}
"""The file name of each eye classifier that is installed with Lidwatch, by key."""
LAPSE_RISK = "lapse_risk"
SHIPPED_FILES = SHIPPED | {LAPSE_RISK: LAPSE_RISK}
"""The same of every model that is installed with Lidwatch, predictors too."""

ADVICE = {
    DEFAULT_CLASSIFIER: "Use this unless you have a reason not to. It reads how the eyes look"
    " and how the lids move.",
    "ear": "Use this if the default misreads how one driver's eyes look, or to compare with"
    " tools that use EAR alone.",
    "forest": "For research: a published forest on the signals of neighbouring frames. It is"
    " untested in infrared.",
    "svm": "For research: a published classifier of eye images. It reads the recording again,"
    " so it is slow.",
    LAPSE_RISK: "Use this to find the minutes in which a driver would react slowly. It learned from"
    " reaction tests in a laboratory, not from ORS or from driving.",
    "adaboost": "For research: the same as the SVM, with a far smaller model.",
}
"""When to use each model that comes with Lidwatch, by key."""
OWN_CLASSIFIER_ADVICE = "Use this only on footage like that which it learned from."


class ModelSource(StrEnum):
    """Where a model comes from, in the words that lists of models show."""

    BUILT_IN = "built in"
    SHIPPED = "shipped"
    USER = "yours"
    MISSING = "missing"


@dataclass(frozen=True)
class ModelEntry:
    """One row of a list of models."""

    key: str
    card: ModelCard
    source: ModelSource
    error: str = ""
    """Why its file cannot be used. Such an entry is listed so that it can be removed."""
    target: Target | None = None
    """What a predictor predicts. An eye classifier has none."""
    verdict: str = ""
    """A sentence on how a predictor scored against the baseline."""

    @property
    def role(self) -> str:
        """What the model does, in a word or two."""
        if self.error:
            return "unusable"
        return f"predicts {self.target.name}" if self.target else "classifies eyes"

    @property
    def advice(self) -> str:
        """When to use the model. It is empty for a predictor of the user's own."""
        own = "" if self.target else OWN_CLASSIFIER_ADVICE
        return "" if self.error else ADVICE.get(self.key, own)

    @property
    def description(self) -> str:
        """The model card as plain text."""
        card = self.card
        heading = " · ".join(filter(None, (self.key, self.source, self.role, card.date)))
        scores = "\n".join(f"{name}: {score:.4g}" for name, score in card.scores.items())
        parts = {
            "Unusable": self.error,
            "When to use it": self.advice,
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
"""Not in the store, but listed beside the predictors so that it can be chosen again."""


class _Loaded(NamedTuple):
    """A model file, with either the classifier or the predictor that it holds."""

    file: ModelFile
    classifier: EyeClassifier | None = None
    predictor: Predictor | None = None


class ModelStore:
    """The models on this machine, by key. The user's own are the files in `folder`."""

    def __init__(self, folder: Path | None = None) -> None:
        default = os.environ.get(FOLDER_VARIABLE) or user_data_path("lidwatch", False) / "models"
        self.folder = folder or Path(default)

    def entries(self) -> list[ModelEntry]:
        """Describe every model: built in, then shipped, then the user's own."""
        return [self.entry(key) for key in (*BUILT_IN, *SHIPPED_FILES, *self._user_files())]

    def entry(self, key: str) -> ModelEntry:
        """Describe one model. A damaged file gives an entry with an `error`."""
        if key == ORS_ESTIMATE.key:
            return ORS_ESTIMATE
        if key in BUILT_IN:
            return ModelEntry(key, BUILT_IN[key].card, ModelSource.BUILT_IN)
        path = self._path(key)
        source = ModelSource.SHIPPED if key in SHIPPED_FILES else ModelSource.USER
        try:
            file, _, predictor = _load(path)
        except LidwatchError as error:
            return ModelEntry(key, ModelCard(path.name, "", "", date=""), source, str(error))
        if predictor is None:
            return ModelEntry(key, file.card, source)
        verdict = str(file.settings["verdict"])
        return ModelEntry(key, file.card, source, target=predictor.target, verdict=verdict)

    def classifier(self, key: str) -> EyeClassifier:
        """Load an eye classifier."""
        if key in BUILT_IN:
            return BUILT_IN[key].make()
        file, classifier, _ = _load(self._path(key))
        if classifier is None:
            target = file.settings["target"]["name"]
            raise LidwatchError(
                f"{key}: predicts {target}, and is not an eye classifier; choose another model"
            )
        return classifier

    def predictor(self, key: str) -> Predictor:
        """Load a sleepiness or impairment model."""
        return self.predictor_with_file(key)[1]

    def predictor_with_file(self, key: str) -> tuple[ModelFile, Predictor]:
        """Load a sleepiness or impairment model, and return its file too."""
        loaded = None if key in BUILT_IN | SHIPPED else _load(self._path(key))
        if loaded is None or loaded.predictor is None:
            raise LidwatchError(
                f"{key}: is an eye classifier, and predicts nothing; choose another model"
            )
        return loaded.file, loaded.predictor

    def add(self, model: ModelFile) -> str:
        """Save a model in the store, and return its key."""
        model.save(self.folder / f"{model.key}{MODEL_SUFFIX}")
        return model.key

    def import_file(self, path: Path) -> str:
        """Check a model file, copy it into the store unless it is shipped, and return its key."""
        model = _load(path).file
        same = (
            key for key in SHIPPED_FILES if ModelFile.load(self._path(key)).digest == model.digest
        )
        return next(same, None) or self.add(model)

    def export(self, key: str, path: Path) -> None:
        """Write a copy of a model's file."""
        if key in BUILT_IN:
            raise LidwatchError(f"{key}: is built in, so it has no file to export")
        if path.suffix != MODEL_SUFFIX:
            raise LidwatchError(f"{path}: the name of a model file must end in {MODEL_SUFFIX}")
        _load(self._path(key)).file.save(path)

    def remove(self, key: str) -> None:
        """Delete one of the user's own models, with its list of training drivers."""
        if key in BUILT_IN or key in SHIPPED_FILES:
            raise LidwatchError(f"{key}: is part of Lidwatch and cannot be removed")
        path = self._path(key)
        with suppress(LidwatchError), wrap_os_error(path, "remove"):
            self.drivers_file(ModelFile.load(path).digest).unlink(missing_ok=True)
        with wrap_os_error(path, "remove"):
            path.unlink()

    def drivers_file(self, digest: str) -> Path:
        """Return the path of the list of drivers that a model was trained on."""
        return self.folder / "learned_from" / f"{digest}.json"

    def _user_files(self) -> dict[str, Path]:
        with wrap_os_error(self.folder, "list the models"):
            paths = sorted(self.folder.glob(f"*{MODEL_SUFFIX}"))
        # Hidden files are not models: macOS leaves a `._` twin of each file on a share.
        visible = (path for path in paths if not path.name.startswith("."))
        return {path.stem: path for path in visible if path.stem not in BUILT_IN | SHIPPED_FILES}

    def _path(self, key: str) -> Path:
        if key == ORS_ESTIMATE.key:
            raise LidwatchError(f"{key}: is the built-in estimate of ORS, and has no model file")
        if key in SHIPPED_FILES:
            return MODELS_FOLDER / f"{SHIPPED_FILES[key]}{MODEL_SUFFIX}"
        # Looked up, never joined to the folder: a key may come from an untrusted review.
        if path := self._user_files().get(key):
            return path
        raise LidwatchError(f"{key}: no such model in {self.folder}; import it, or choose another")


def _load(path: Path) -> _Loaded:
    file = ModelFile.load(path)
    try:
        if file.kind in CLASSIFIER_KINDS:
            return _Loaded(file, classifier=CLASSIFIER_KINDS[file.kind](file))
        if file.kind in PREDICTOR_KINDS:
            _check_predictor_settings(file)
            return _Loaded(file, predictor=PREDICTOR_KINDS[file.kind](file))
    except MALFORMED as error:
        raise LidwatchError(f"{path}: is damaged: its contents do not make a model") from error
    raise LidwatchError(
        f"{path}: holds a kind of model that this Lidwatch does not know; upgrade to use it"
    )


def _check_predictor_settings(file: ModelFile) -> None:
    """Raise `ValueError` unless the file has the settings that every predictor needs."""
    target = Target.from_json(file.settings["target"])
    if target.name == ORS.name and target != ORS:
        raise ValueError("its ORS is on another scale")
    if not (0 < float(file.settings["window_s"]) < math.inf and file.settings["verdict"]):
        raise ValueError("it has no window or no verdict")
