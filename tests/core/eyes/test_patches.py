"""The classifiers that read images of the eye."""

from dataclasses import replace

import numpy as np
import pytest
from support.drawn_patches import drawn_patches
from support.drives import render_video

from lidwatch.core.eyes.classification import classify
from lidwatch.core.eyes.classifiers.interface import ImageClassifier
from lidwatch.core.eyes.patches.classifiers import FusedSvm, PixelBoost
from lidwatch.core.eyes.patches.congealing import congeal
from lidwatch.core.eyes.patches.features import extract_features
from lidwatch.core.eyes.states import EyeState
from lidwatch.core.signals.store import load_signals
from lidwatch.core.study.pipeline import analyse_file
from lidwatch.core.utils.jobs import finish
from lidwatch.core.utils.model_file import ModelFile
from lidwatch.core.utils.shipped import MODELS_FOLDER
from lidwatch.core.video.demo.script import DriveScript, ScriptedClosure
from lidwatch.core.video.sources.video_file import load_video

SHIPPED = {FusedSvm: "patch_svm.lidmodel", PixelBoost: "patch_boost.lidmodel"}


@pytest.mark.parametrize(
    ("feature", "size"), [("Grey", 576), ("LBP", 944), ("Gabor", 1440), ("HOG", 900)]
)
def test_features_have_the_published_sizes_and_survive_a_flat_patch(feature, size):
    patches = np.concatenate([drawn_patches(300)[0], np.zeros((1, 24, 24), np.uint8)])
    vectors = extract_features(patches, feature)
    assert vectors.shape == (301, size)
    assert np.isfinite(vectors).all()
    assert vectors[270] == pytest.approx(extract_features(patches[270:271], feature)[0], abs=1e-5)


def test_lbp_counts_each_pixel_in_its_own_block():
    patch = np.full((1, 24, 24), 100, np.uint8)
    patch[0, 8, 20] = 200
    counts = (36 * extract_features(patch, "LBP") ** 2).round().reshape(4, 4, 59)
    assert (counts.sum(axis=2) == 36).all()
    assert np.argwhere(counts[..., 0]).tolist() == [[1, 3]]


def test_gabor_and_hog_find_the_frequency_and_direction_of_stripes():
    y, x = np.mgrid[:24, :24]
    across = (128 + 100 * np.cos(np.pi / 4 * y))[None].astype(np.uint8)
    energy = extract_features(across, "Gabor").reshape(5, 8, 36).sum(axis=2)
    assert np.unravel_index(energy.argmax(), energy.shape) == (2, 4)
    ramp = (5 * (x * np.cos(np.radians(40)) + y * np.sin(np.radians(40))))[None].astype(np.uint8)
    assert extract_features(ramp, "HOG").reshape(-1, 9).sum(axis=0).argmax() == 2


def test_congealing_lines_up_new_patches_each_on_its_own():
    funnel = finish(congeal(drawn_patches(200, jitter=2)[0][1::2]))
    new = drawn_patches(80, jitter=2, seed=1)[0][1::2]
    aligned = funnel.align(new)
    assert aligned.var(axis=0).mean() < new.var(axis=0).mean() / 2
    assert (funnel.align(new[-2:]) == aligned[-2:]).all()


@pytest.fixture(scope="module")
def drive(tmp_path_factory):
    script = DriveScript(2, [ScriptedClosure(0.8, 0.1, 0.3, 0.1)], absences=[(1.8, 2)])
    video = render_video(
        script, tmp_path_factory.mktemp("patches") / "drive.mp4", np.arange(30) / 15
    )
    folder = finish(analyse_file(video, None)).folder
    return load_video(video), folder, load_signals(folder)


@pytest.mark.parametrize("kind", SHIPPED)
def test_a_shipped_model_sees_the_closure_in_a_video(kind, drive):
    recording, folder, signals = drive
    classifier = kind.from_file(ModelFile.load(MODELS_FOLDER / SHIPPED[kind]))
    assert isinstance(classifier, ImageClassifier)
    scores = finish(classifier.score_eyes(recording, folder, signals))
    assert (np.isfinite(scores).all(axis=1) == signals.face_found).all()
    assert scores[:10].max() < 0 < scores[14:18].min()
    state = classify(signals.with_columns(closed_score=scores), classifier).state
    assert state[[5, 16, 29]].tolist() == [EyeState.OPEN, EyeState.CLOSED, EyeState.UNKNOWN]


@pytest.mark.parametrize("kind", SHIPPED)
def test_an_unfit_array_is_refused(kind):
    model = ModelFile.load(MODELS_FOLDER / SHIPPED[kind])
    for name, array in model.arrays.items():
        unfit = [array[None], np.full(array.shape, np.nan), np.full(array.shape, 10**9)]
        if name in ("HOG", "tests", "gammas"):
            unfit += [array[:0], np.full(array.shape, -1)]
        for wrong in unfit:
            with pytest.raises(ValueError):
                kind.from_file(replace(model, arrays={**model.arrays, name: wrong}))
