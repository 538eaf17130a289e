"""Train a small model of each kind on drawn and simulated data, and store it with its outputs.

Run it once for each new format: `cd tests; python -m support.make_stored_models`. It needs PyTorch,
and never replaces the models of a format that has them.
"""

import json
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from support.cohorts import simulate_cohort, simulate_drive
from support.corrected_reviews import GLINTS, close_shallow, erring_review
from support.drawn_patches import drawn_patches
from support.stored_models import DRIVE_FPS, ENDS_S, STORED_MODELS, Inputs, described

from lidwatch.core.eyes.classifiers.forest import FeatureWindow
from lidwatch.core.eyes.patches.classifiers import FusedSvm, PixelBoost, quantise_features
from lidwatch.core.eyes.patches.congealing import congeal
from lidwatch.core.eyes.patches.features import FUSED, level_patches
from lidwatch.core.eyes.states import EyeState
from lidwatch.core.review.model_store import ModelStore
from lidwatch.core.review.review import Review
from lidwatch.core.signals.specs import MEASURED_SIGNALS
from lidwatch.core.signals.store import load_signals
from lidwatch.core.sleepiness.impairment.indices import LID_INDICES, ImpairmentIndices
from lidwatch.core.sleepiness.impairment.model import ImpairmentModel
from lidwatch.core.training.blink_set import LabelledClip
from lidwatch.core.training.corrections.retrain import retrain_classifier
from lidwatch.core.training.eye_forest.fit import BlinkDataset, EyeForestSettings, fit_eye_forest
from lidwatch.core.training.impairment.cross_validation import draw_balanced_splits, fit_splits
from lidwatch.core.training.patches.boost import fit_boost
from lidwatch.core.training.patches.patch_set import PatchSet
from lidwatch.core.training.patches.svm import fit_svm, fuse_svms
from lidwatch.core.training.registry import run_experiment
from lidwatch.core.training.sleepiness.forest import options as forest_options
from lidwatch.core.training.sleepiness.logistic import LogisticOptions
from lidwatch.core.training.sleepiness.temporal import options as net_options
from lidwatch.core.utils.jobs import finish
from lidwatch.core.utils.model_file import MODEL_SUFFIX, VERSION, ModelCard, ModelFile

IMPAIRMENT_CLASSIFIERS = "gsvm", "qda", "knn", "tree", "nbnrm", "mlp4"
"""One for each layout of arrays."""


def card(name):
    return ModelCard(
        name, "Drawn or simulated. Zoë 司机", "Trained small, to be kept.", {"a half": 0.5}
    )


def of_signals(review):
    signals = load_signals(review.folder, embedding=True)
    close_shallow(review)
    for span in GLINTS[:5]:
        review.set_eye_state(*span, EyeState.OPEN)
    yield "retrained", finish(retrain_classifier([review.folder])).to_model_file("Retrained")
    setup = EyeForestSettings(FeatureWindow(), {"n_estimators": 5})
    clip = LabelledClip("000001", review.folder, signals, review.state.model.state, [])
    examples = BlinkDataset([clip]).build_examples(setup.window)
    forest = fit_eye_forest(examples, np.arange(len(examples.states)), setup, 0)
    yield "eye-forest", forest.to_file(card("Eye forest"))


def of_patches():
    patches, closed = drawn_patches(18)
    funnel = finish(congeal(patches := level_patches(patches)))
    train = PatchSet(funnel.align(patches), closed, np.arange(len(closed)))
    aligning = {"costs": funnel.costs, "drifts": funnel.drifts}
    svm, _ = fuse_svms([finish(fit_svm(train, feature)) for feature in FUSED], train)
    arrays = dict(zip(FUSED, map(quantise_features, svm.centres), strict=True))
    arrays |= {"gammas": np.array(svm.gammas), "weights": svm.weights, "bias": np.array(svm.bias)}
    yield FusedSvm.KIND, ModelFile(FusedSvm.KIND, card("SVM"), aligning | arrays)
    vote = finish(fit_boost(train, 20, 1))
    arrays = {"tests": vote.tests, "weights": vote.weights, "bias": np.array(0.5)}
    yield PixelBoost.KIND, ModelFile(PixelBoost.KIND, card("AdaBoost"), aligning | arrays)


def of_drives(drives, scratch):
    options = forest_options.ForestOptions(full=True, trials=2, most_trees=4, repeats=1, jobs=1)
    yield (
        "sleepiness-forest",
        finish(run_experiment(drives, options, scratch / "forest")).model,
    )
    options = LogisticOptions(window_s=60, jobs=1)
    yield "sleepiness-logistic", finish(run_experiment(drives, options, scratch / "logistic")).model
    small = net_options.TemporalOptions(
        inputs="eyes", window_s=30, hidden=6, layers=2, epochs=10, jobs=1
    )
    for net in "lstm", "tcn":
        options = replace(small, net=net, learning_rate=0.03, epoch_windows=128)
        yield (
            f"sleepiness-{net}",
            finish(run_experiment(drives, options, scratch / net)).model,
        )
    names, starts_s, rows = list(LID_INDICES)[:3], np.array([0.0, 60, 120, 660, 720, 780]), []
    for drive in drives:
        with Review.open(drive, read_only=True) as review:
            rows += list(ImpairmentIndices(review.state).between(names, starts_s, starts_s + 60))
    rows, impaired = np.array(rows), np.tile(starts_s > 600, len(drives))
    for name in IMPAIRMENT_CLASSIFIERS:
        fits = fit_splits(name, draw_balanced_splits(rows, impaired, rows, 0), (0, 1, 2), 0)[:2]
        model = ImpairmentModel(name, names, fits, 60)
        yield f"impairment-{name}", model.to_file(card("Impairment"), "It was not scored.")


def save_inputs(path, review, drive):
    signals, frames = load_signals(review.folder, embedding=True), int(ENDS_S[-1] + 1) * DRIVE_FPS
    np.savez_compressed(
        path,
        **{spec.name: signals[spec.name][:150] for spec in MEASURED_SIGNALS},
        embedding=signals.embedding[:150],
        nets=signals.provenance["models"],
        patches=drawn_patches(20, seed=1)[0],
        states=drive.state.model.state[-frames:],
        openness=drive.state.model.openness[-frames:],
    )


def make(folder, scratch):
    folder.mkdir()
    drives, store = simulate_cohort(scratch, ratings=3), ModelStore(scratch / "store")
    stranger = simulate_drive(scratch, "stranger", [2], fps=DRIVE_FPS, seed=77)
    with erring_review(scratch / "erring") as review, Review.open(stranger) as drive:
        save_inputs(folder / "inputs.npz", review, drive)
        models = dict([*of_signals(review), *of_patches(), *of_drives(drives, scratch)])
    inputs, lines = Inputs(folder, scratch / "inputs"), []
    with inputs.review:
        for name, model in models.items():
            model.save(path := folder / f"{name}{MODEL_SUFFIX}")
            key = store.import_file(path)
            outputs = inputs.outputs(store, key).astype(float).round(5).tolist()
            expected = {"entry": described(store.entry(key)), "outputs": outputs}
            lines.append(f'"{name}": {json.dumps(expected)}')
    (folder / "expected.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        make(STORED_MODELS / f"format_{VERSION}", Path(scratch))
