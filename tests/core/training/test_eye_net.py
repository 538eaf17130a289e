"""The eye net's training data, its augmentation and its file."""

from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter

from lidwatch.core.signals.face.eye_net import PATCH_MARGIN, PATCH_SIZE, EyeNet, normalise_patches
from lidwatch.core.signals.face.lids import eye_aspect_ratio, eye_centre, mirror_lids
from lidwatch.core.signals.face.square import Square
from lidwatch.core.training.eye_net import corpus
from lidwatch.core.training.eye_net.corpus import EyeCorpus, EyeLabel
from lidwatch.core.training.eye_net.teacher import IrisModel
from lidwatch.core.training.labelled_videos import LabelledVideo
from lidwatch.core.utils import LidwatchError, finish


def test_missing_or_incomplete_data_is_refused_by_name(tmp_path):
    with pytest.raises(LidwatchError, match=r"truth\.csv"):
        finish(corpus.collect_corpus(tmp_path))
    images = np.zeros((2, 48, 48), np.uint8)
    np.savez(tmp_path / "mrl_48.npz", images=images, is_open=[0, 1], subject=[1, 2])
    with pytest.raises(LidwatchError, match="no array named glasses"):
        next(corpus.read_mrl(tmp_path / "mrl_48.npz", IrisModel()))


def test_the_people_kept_for_tests_are_not_learned_from(tmp_path):
    np.savez(
        tmp_path / "mrl_48.npz",
        images=np.zeros((4, 48, 48), np.uint8),
        is_open=[False, True] * 2,
        subject=[1, 1, 2, 2],
        glasses=[False] * 4,
        is_test=[False, False, True, True],
    )
    (eyes,) = corpus.read_mrl(tmp_path / "mrl_48.npz", IrisModel())
    assert set(eyes.person) == {"mrl1-False"}
    assert not {"helen_afw", "yale"} & set(corpus.STILL_SETS)


def test_a_clip_is_labelled_by_its_truth_and_its_blinks_by_the_teacher():
    times_s, ear = np.arange(200) / 20, np.full(200, 0.3)
    ear[20:22], ear[60:100], ear[140:160] = 0.05, 0.06, 0.12
    video = LabelledVideo(Path(), "p", {"closure": [(3, 5)], "look_down": [(7, 8)]})
    labels = corpus.label_clip_frames(video, times_s, ear)
    assert labels[[5, 20, 61, 80, 150]].tolist() == [
        *(EyeLabel.OPEN, EyeLabel.CLOSED, EyeLabel.UNLABELLED, EyeLabel.CLOSED, EyeLabel.DOWN)
    ]


def test_augmentation_moves_the_outline_with_the_eye():
    pytest.importorskip("skimage")
    from lidwatch.core.training.eye_net.examples import make_examples

    drawn = EyeCorpus.concatenate(list(islice(corpus.draw_driver(IrisModel()), 6)))
    examples = finish(make_examples(drawn, [("drawn", tuple(EyeLabel), 1)], 200, seed=0))
    shown = examples.label != EyeLabel.HIDDEN
    assert 0.05 < 1 - shown.mean() < 0.25
    assert np.isnan(examples.lids[~shown]).all()
    whole = Square(PATCH_SIZE / 2, PATCH_SIZE / 2, PATCH_SIZE / PATCH_MARGIN)
    patches, lids = list(examples.patches[shown]), examples.lids[shown].astype(float)
    found = EyeNet().measure(patches, [whole] * len(patches), [False] * len(patches)).lids
    assert np.median(np.abs(eye_centre(lids))) > 0.04
    assert np.median(np.abs(eye_centre(found) - eye_centre(lids))) < 0.025
    assert eye_aspect_ratio(mirror_lids(lids)) == pytest.approx(eye_aspect_ratio(lids))


def test_the_written_file_computes_what_pytorch_does():
    torch = pytest.importorskip("torch")
    pytest.importorskip("tflite")
    from lidwatch.core.training.eye_net.fit import EyeNetModule

    torch.manual_seed(0)
    shape = 32, PATCH_SIZE, PATCH_SIZE
    inputs = normalise_patches(np.random.default_rng(0).integers(0, 256, shape, np.uint8))[:, None]
    net = EyeNetModule()
    torch.nn.init.normal_(net.outline.weight, std=0.3)
    with torch.no_grad():
        for _ in range(20):  # Gives the batch normalisation something to fold in.
            net(torch.from_numpy(inputs))
        expected = np.concatenate([o.ravel() for o in net.eval()(torch.from_numpy(inputs[:1]))])

    lite = Interpreter(model_content=net.to_tflite())
    lite.allocate_tensors()
    lite.set_tensor(lite.get_input_details()[0]["index"], inputs[0, ..., None])
    lite.invoke()
    found = [lite.get_tensor(output["index"]).ravel() for output in lite.get_output_details()]
    assert np.ptp(expected) > 0.3
    assert np.concatenate(found[:2]) == pytest.approx(expected, abs=0.05 * float(np.ptp(expected)))
