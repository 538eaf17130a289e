"""Rebuilding the two shipped patch models from infrared (MRL) and daylight (CEW) eyes."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from ...eyes.calibration import OPEN_SCORE
from ...eyes.normalisation import CLOSED_SCORE
from ...eyes.patches.classifiers import FusedSvm, PixelBoost, quantise_features
from ...eyes.patches.congealing import congeal
from ...eyes.patches.features import FUSED, SIZE, Patches, Scores, level_patches
from ...review.model_store import SHIPPED
from ...signals.face.square import GreyImage, Square
from ...utils.errors import LidwatchError
from ...utils.jobs import Job
from ...utils.model_file import MODEL_SUFFIX, ModelCard, ModelFile
from .boost import fit_boost
from .experiment import RocCurve
from .patch_set import FOLDS, Labels, PatchSet, read_patch_arrays
from .svm import fit_svm, fuse_svms, reduce_support_vectors

BOOST_PERCENT = 1
BOOST_SURPLUS = 4
"""AdaBoost needs no kernel matrix, so it is shown this many times the patches."""
INFRARED_FRACTION = 0.6
MRL_FRAMING = 0.5, 0.54, 0.75
CEW_FRAMING = 0.5, 0.5, 1.0
"""Centre and side of the part of a picture that a patch cut from video would show."""
DATA = (
    "MRL Eye Dataset (Fusek; published for download, no licence text found), without its test "
    "people, and Closed Eyes in the Wild (Song, Tan, Liu and Chen; terms not found)."
)
SCORING = "Patches are mirrored, shifted and blurred at random. Scores are on MRL's test people."


def list_patch_model_paths(out: Path) -> list[Path]:
    return [out / f"{SHIPPED[key]}{MODEL_SUFFIX}" for key in ("svm", "adaboost")]


def train_patch_models(data: Path, out: Path, count: int, rounds: int) -> Job[list[ModelFile]]:
    """`count` patches train the SVMs."""
    plenty, test = _load_examples(data / "eyes", count * BOOST_SURPLUS)
    funnel = yield from congeal(plenty.patches[:count])
    plenty = replace(plenty, patches=funnel.align(plenty.patches))
    aligning = {"costs": funnel.costs, "drifts": funnel.drifts}

    train, svms = plenty[np.arange(count)], []
    for feature in FUSED:
        svms.append((yield from fit_svm(train, feature)))
    fused, held_out = fuse_svms(svms, train)
    gain, offset = _fit_net_scale(held_out, train.closed)
    fused = reduce_support_vectors(fused, plenty.patches[: 2 * count])
    arrays = dict(zip(FUSED, map(quantise_features, fused.centres), strict=True))
    arrays = {**arrays, "gammas": np.array(fused.gammas), "weights": gain * fused.weights}
    method = f"Congealing, then fused, reduced SVMs on LBP, Gabor and HOG of {count:,} patches."
    svm = ModelFile(
        FusedSvm.KIND,
        ModelCard("Fused SVM", DATA, f"{method} {SCORING}"),
        {**aligning, **arrays, "bias": np.array(gain * fused.bias + offset)},
    )

    aside = plenty.assign_folds(2 * FOLDS) == 0
    vote = yield from fit_boost(plenty[~aside], rounds, BOOST_PERCENT)
    gain, offset = _fit_net_scale(vote(plenty.patches[aside]), plenty.closed[aside])
    method = f"Congealing, then {rounds:,} rounds of AdaBoost on {(~aside).sum():,} patches."
    boost = ModelFile(
        PixelBoost.KIND,
        ModelCard("Pixel-pair AdaBoost", DATA, f"{method} {SCORING}"),
        {**aligning, "tests": vote.tests, "weights": gain * vote.weights, "bias": np.array(offset)},
    )

    models = [_add_scores(svm, FusedSvm, test), _add_scores(boost, PixelBoost, test)]
    for model, path in zip(models, list_patch_model_paths(out), strict=True):
        model.save(path)
    return models


def _load_examples(folder: Path, count: int) -> tuple[PatchSet, PatchSet]:
    """Levelled training patches in random order, and the test people's as they are."""
    mrl = read_patch_arrays(folder / "mrl_48.npz", "subject", "is_test")
    cew = read_patch_arrays(folder / "cew_24.npz", "face")
    tested, rng = mrl["is_test"], np.random.default_rng(0)
    for side in tested, ~tested:
        if len(np.unique(mrl["is_open"][side])) < 2:
            raise LidwatchError(f"{folder / 'mrl_48.npz'}: each side needs open and closed eyes")
    # Many people were filmed almost only open or only closed, so rare pairings are drawn more.
    pairing = 2 * np.unique(mrl["subject"], return_inverse=True)[1] + mrl["is_open"]
    chances = np.maximum(np.bincount(pairing), 100)[pairing] ** -0.7 * ~tested
    infrared = rng.choice(len(tested), round(count * INFRARED_FRACTION), p=chances / chances.sum())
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
        _crop_square(picture, MRL_FRAMING).crop(picture, SIZE) for picture in mrl["images"][tested]
    ]
    test = PatchSet(np.stack(framed), ~mrl["is_open"][tested], mrl["subject"][tested])
    return train[rng.permutation(count)], test


def _crop_square(picture: GreyImage, framing: tuple[float, float, float]) -> Square:
    return Square(*(share * len(picture) for share in framing))


def _augment(
    picture: GreyImage, framing: tuple[float, float, float], rng: np.random.Generator
) -> Patches:
    """As a tracker might cut it from video, where an eye may be only a dozen pixels wide."""
    x, y, side, _ = _crop_square(picture, framing)
    across, down = rng.normal(0, 0.03 * side, 2)
    square = Square(x + across, y + down, side * rng.uniform(0.9, 1.1), rng.normal(0, 0.06))
    patch = cv2.GaussianBlur(square.crop(picture, SIZE), (5, 5), rng.uniform(0.1, 1.1))
    return np.asarray(patch[:, :: rng.choice((1, -1))], np.uint8)


def _fit_net_scale(held_out: Scores, closed: Labels) -> tuple[float, float]:
    """The gain and offset that put the median open and closed eye where calibration expects."""
    opened, shut = float(np.median(held_out[~closed])), float(np.median(held_out[closed]))
    gain = (CLOSED_SCORE - OPEN_SCORE) / max(shut - opened, 1e-3)
    return gain, OPEN_SCORE - gain * opened


def _add_scores(model: ModelFile, kind: type[FusedSvm | PixelBoost], test: PatchSet) -> ModelFile:
    scores = kind.from_file(model).closed_scores(test.patches)
    called = scores > (CLOSED_SCORE + OPEN_SCORE) / 2
    balanced = (called[test.closed].mean() + (~called[~test.closed]).mean()) / 2
    area = RocCurve.from_scores(scores, test.closed).auc / 100
    figures = {"balanced accuracy": round(float(balanced), 3), "AUC": round(area, 3)}
    return replace(model, card=replace(model.card, scores=figures))
