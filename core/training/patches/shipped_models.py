"""Rebuild the two shipped patch models from infrared (MRL) and daylight (CEW) eye images."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from ...eyes.patches import SIZE, Patches, congeal, level_patches
from ...review import SHIPPED
from ...signals.face import GreyImage, Square
from ...utils import MODEL_SUFFIX, Job, LidwatchError, ModelFile
from .experiment import RocCurve
from .model_files import balanced_accuracy, fit_boost_model, fit_svm_model, score_patches
from .patch_set import PatchSet, read_patch_arrays

BOOST_MULTIPLE = 4
"""AdaBoost needs no kernel matrix, so it is trained on this many times more patches."""
INFRARED_FRACTION = 0.6
MRL_FRAMING = 0.5, 0.54, 0.75
CEW_FRAMING = 0.5, 0.5, 1.0
"""The centre and side, as fractions of an image, of what a patch cut from video would show."""
DATA = (
    "MRL Eye Dataset (Fusek; published for download, no licence text found), without its test "
    "people, and Closed Eyes in the Wild (Song, Tan, Liu and Chen; terms not found)."
)
SCORING = "Patches are mirrored, shifted and blurred at random. Scores are on MRL's test people."


def list_patch_model_paths(out: Path) -> list[Path]:
    """Return the paths of the SVM's and AdaBoost's model files in the folder `out`."""
    return [out / f"{SHIPPED[key]}{MODEL_SUFFIX}" for key in ("svm", "adaboost")]


def train_patch_models(data: Path, out: Path, count: int, rounds: int) -> Job[list[ModelFile]]:
    """Train the fused SVM on `count` patches and AdaBoost for `rounds`, and save both in `out`."""
    pool, test = _load_examples(data / "eyes", count * BOOST_MULTIPLE)
    funnel = yield from congeal(pool.patches[:count])
    pool = replace(pool, patches=funnel.align(pool.patches))
    svm = yield from fit_svm_model(funnel, pool, count, DATA)
    boost = yield from fit_boost_model(funnel, pool, rounds, DATA)
    models = [_add_scores(svm, test), _add_scores(boost, test)]
    for model, path in zip(models, list_patch_model_paths(out), strict=True):
        model.save(path)
    return models


def _load_examples(folder: Path, count: int) -> tuple[PatchSet, PatchSet]:
    """Return `count` augmented training patches in random order, and MRL's test patches."""
    mrl = read_patch_arrays(folder / "mrl_48.npz", "subject", "is_test")
    cew = read_patch_arrays(folder / "cew_24.npz", "face")
    is_test, rng = mrl["is_test"], np.random.default_rng(0)
    for side in is_test, ~is_test:
        if len(np.unique(mrl["is_open"][side])) < 2:
            raise LidwatchError(
                f"{folder / 'mrl_48.npz'}: both the training and the test images must include"
                " open and closed eyes"
            )
    # Many people were filmed almost only open or only closed, so rare pairings are drawn more.
    pairing = 2 * np.unique(mrl["subject"], return_inverse=True)[1] + mrl["is_open"]
    weights = np.maximum(np.bincount(pairing), 100)[pairing] ** -0.7 * ~is_test
    infrared = rng.choice(len(is_test), round(count * INFRARED_FRACTION), p=weights / weights.sum())
    daylight = np.resize(rng.permutation(len(cew["face"])), count - len(infrared))
    patches = [_augment(mrl["images"][row], MRL_FRAMING, rng) for row in infrared]
    patches += [_augment(cew["images"][row], CEW_FRAMING, rng) for row in daylight]
    # Negative, so that no person of MRL shares a number with a face of CEW.
    people = -1 - pairing[infrared] // 2
    faces = np.unique(cew["face"], return_inverse=True)[1][daylight]
    train = PatchSet(
        level_patches(np.stack(patches)),
        ~np.append(mrl["is_open"][infrared], cew["is_open"][daylight]),
        np.append(people, faces),
    )
    framed = [
        _crop_square(image, MRL_FRAMING).crop(image, SIZE) for image in mrl["images"][is_test]
    ]
    test = PatchSet(np.stack(framed), ~mrl["is_open"][is_test], mrl["subject"][is_test])
    return train[rng.permutation(count)], test


def _crop_square(image: GreyImage, framing: tuple[float, float, float]) -> Square:
    return Square(*(fraction * len(image) for fraction in framing))


def _augment(
    image: GreyImage, framing: tuple[float, float, float], rng: np.random.Generator
) -> Patches:
    """Crop an image as a tracker might: shifted, scaled, rotated, blurred and mirrored."""
    x, y, side, _ = _crop_square(image, framing)
    across, down = rng.normal(0, 0.03 * side, 2)
    square = Square(x + across, y + down, side * rng.uniform(0.9, 1.1), rng.normal(0, 0.06))
    patch = cv2.GaussianBlur(square.crop(image, SIZE), (5, 5), rng.uniform(0.1, 1.1))
    return np.asarray(patch[:, :: rng.choice((1, -1))], np.uint8)


def _add_scores(model: ModelFile, test: PatchSet) -> ModelFile:
    """Return the model with its scores on the test patches added to its card."""
    scores = score_patches(model, test)
    metrics = {
        "balanced accuracy": round(balanced_accuracy(scores, test.closed), 3),
        "AUC": round(RocCurve.from_scores(scores, test.closed).auc / 100, 3),
    }
    card = replace(model.card, method=f"{model.card.method} {SCORING}", scores=metrics)
    return replace(model, card=card)
