"""Run the models in tests/data/models on the inputs that are stored beside them."""

from dataclasses import asdict
from pathlib import Path

import numpy as np
from support.reviews import review_of, steady

from lidwatch.core.eyes.calibration import calibrate
from lidwatch.core.eyes.normalisation import NormalisedSignals
from lidwatch.core.eyes.patches.classifiers import PatchClassifier
from lidwatch.core.signals.signals import Signals
from lidwatch.core.signals.specs import SIGNALS

STORED_MODELS = Path(__file__).parents[1] / "data" / "models"
FORMATS = sorted(STORED_MODELS.glob("format_*"))
SIGNALS_FPS, DRIVE_FPS = 30, 15
ENDS_S = np.arange(60.0, 241, 20)


class Inputs:
    """Patches, the signals of a few seconds, and the eye states of four minutes."""

    def __init__(self, folder, scratch):
        stored = dict(np.load(folder / "inputs.npz"))
        columns = {name: stored[name] for name in SIGNALS if name in stored}
        times = steady(len(stored["mouth"]), SIGNALS_FPS)
        signals = Signals(times, len(times), columns, {"models": stored["nets"].tolist()})
        self.patches = stored["patches"]
        self.normalised = NormalisedSignals(signals, calibrate(signals))
        states = stored["states"]
        times = steady(len(states), DRIVE_FPS)
        self.review = review_of(scratch, states, times, openness=stored["openness"])

    def outputs(self, store, key):
        if store.entry(key).target:
            predictor = store.predictor(key)
            baseline = predictor.attribute(self.review.state, ENDS_S[-1]).baseline
            return np.append(predictor.predict(self.review.state, ENDS_S), baseline)
        classifier = store.classifier(key)
        if isinstance(classifier, PatchClassifier):
            return classifier.closed_scores(self.patches)
        return classifier.probabilities(self.normalised)[::3].ravel()


def described(entry):
    target = entry.target and asdict(entry.target)
    return {
        "key": entry.key,
        "card": asdict(entry.card),
        "target": target,
        "verdict": entry.verdict,
    }
