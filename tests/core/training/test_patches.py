import csv
from dataclasses import replace

import cv2
import numpy as np
import pytest
from click.testing import CliRunner
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC
from support.drawn_patches import drawn_patches

from lidwatch.cli.main import main
from lidwatch.core.eyes.patches.classifiers import FusedSvm, PixelBoost
from lidwatch.core.eyes.patches.features import extract_features
from lidwatch.core.training.patches import svm
from lidwatch.core.training.patches.boost import fit_boost
from lidwatch.core.training.patches.experiment import (
    RocCurve,
    evaluate_patch_classifiers,
    find_best_threshold,
)
from lidwatch.core.training.patches.patch_set import PatchSet, load_patch_split
from lidwatch.core.training.patches.report import ZJU_DIGEST, write_patch_report
from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.utils.jobs import finish
from lidwatch.core.utils.model_file import ModelFile

PATCHES, CLOSED = drawn_patches(60)
ARRAYS = {"images": PATCHES, "is_open": ~CLOSED, "group": np.arange(60) // 6}


@pytest.fixture(autouse=True)
def small_grid(monkeypatch):
    monkeypatch.setattr(svm, "WIDTHS", (1.0,))
    monkeypatch.setattr(svm, "PENALTIES", (1.0, 4.0))


def lidwatch(*arguments):
    return CliRunner().invoke(main, [str(a) for a in arguments], catch_exceptions=False)


def saved(path, **changes):
    np.savez(path, **{k: v for k, v in {**ARRAYS, **changes}.items() if v is not None})
    return path


def as_folder(root, patches, closed):
    for number, (patch, shut) in enumerate(zip(patches, closed, strict=True)):
        folder = root / ("closed" if shut else "open") / f"{root.name} {number // 6}"
        folder.mkdir(parents=True, exist_ok=True)
        cv2.imencode(".png", patch)[1].tofile(folder / f"{number}.png")
    return root


def test_measures():
    scores, closed = np.arange(8.0), np.array([0, 0, 0, 1, 0, 1, 1, 1], bool)
    roc = RocCurve.from_scores(scores, closed)
    assert (roc.auc, roc.eer) == pytest.approx((93.75, 25))
    assert find_best_threshold(scores, closed) == 2.5


def test_a_stored_svm_scores_as_libsvm_does():
    train = PatchSet(PATCHES, CLOSED, ARRAYS["group"])[~CLOSED | (np.arange(60) % 4 == 0)]
    fitted, new = finish(svm.fit_svm(train, "HOG")), drawn_patches(10, seed=1)[0]

    def kernel(patches):
        views = (
            extract_features(patches, "HOG"),
            extract_features(patches[:, :, ::-1].copy(), "HOG"),
        )
        return (
            sum(rbf_kernel(v, extract_features(train.patches, "HOG"), fitted.gamma) for v in views)
            / 2
        )

    reference = SVC(C=fitted.penalty, kernel="precomputed", class_weight="balanced")
    reference.fit((kernel(train.patches) + kernel(train.patches).T) / 2, train.closed)
    expected = reference.decision_function(kernel(new)) - fitted.held_out.mean()
    scorer, _ = svm.fuse_svms([fitted], train)
    assert scorer(new) == pytest.approx(expected / fitted.held_out.std(), abs=0.01)


def test_adaboost_finds_the_one_telling_pair_even_as_an_inverse():
    patches = np.random.default_rng(0).integers(0, 256, (300, 24, 24), np.uint8)
    closed = np.abs(patches[:, 0, 7].astype(int) - patches[:, 1, 6]) > 50
    vote = finish(fit_boost(PatchSet(patches, closed, np.arange(300)), 1, 100))
    assert sorted(vote.tests[0, :2]) == [7, 30]
    assert ((vote(patches) > 0) == closed).all()


def test_a_drawn_split_parts_no_group(tmp_path):
    for source in saved(tmp_path / "a.npz"), as_folder(tmp_path / "a", *drawn_patches(60, 37)):
        split = load_patch_split(source)
        assert (len(split.train), split.test.patches.shape) == (48, (12, 24, 24))
        assert not set(split.train.groups) & set(split.test.groups)
        assert "No split was given" in split.method


def test_a_given_split_that_parts_a_group_is_called_out(tmp_path):
    split = load_patch_split(saved(tmp_path / "a.npz", is_test=np.arange(60) < 8))
    assert "share 1 of the groups" in split.method


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"is_open": None}, "no array named is_open"),
        ({"is_open": np.arange(60)}, "true or false"),
        ({"group": np.arange(5)}, "one value for each image"),
        ({"group": np.array([{}] * 60)}, "plain arrays"),
        ({"images": PATCHES / 255}, "uint8"),
        ({"is_open": np.ones(60)}, "needs closed eyes"),
        ({"is_test": np.arange(60) == 0}, "no open eyes to test on"),
    ],
)
def test_an_unfit_file_is_refused_by_name(tmp_path, changes, cause):
    with pytest.raises(LidwatchError, match=rf"eyes\.npz: .*{cause}"):
        load_patch_split(saved(tmp_path / "eyes.npz", **changes))


def test_an_unfit_folder_is_refused_by_name(tmp_path):
    with pytest.raises(LidwatchError, match="open: is missing"):
        load_patch_split(tmp_path)
    (as_folder(tmp_path, PATCHES, CLOSED) / "open" / "torn.png").write_bytes(b"")
    with pytest.raises(LidwatchError, match=r"torn\.png: is damaged"):
        load_patch_split(tmp_path)


def test_evaluating_a_folder_writes_the_report_and_keeps_an_earlier_one(tmp_path):
    as_folder(tmp_path / "in" / "train", PATCHES, CLOSED)
    as_folder(tmp_path / "in" / "test", *drawn_patches(12, size=40, seed=1))
    command = "evaluate", "patches", tmp_path / "in", "--out", tmp_path / "out", "--rounds", 4
    assert "tested on 12 patches (6 closed)" in lidwatch(*command).stdout
    with (tmp_path / "out" / "fusion.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.reader(file))
    assert rows[0] == ["approach", "rate", "auc", "eer", "ms"]
    assert rows[-1][:3] == ["SVM, LBP+Gabor+HOG", "100.0", "100.0"]
    for figure in "roc.png", "errors.png":
        assert (tmp_path / "out" / figure).read_bytes().startswith(b"\x89PNG")
    again = lidwatch(*command)
    assert again.exit_code == 1
    assert "already exists" in again.stderr


def test_published_results_stand_beside_the_zju_split(data, tmp_path):
    split = load_patch_split(data / "eyes" / "zju_24.npz")
    assert split.digest == ZJU_DIGEST
    few = replace(split, train=split.train[::100], test=split.test[::50])
    text = write_patch_report(finish(evaluate_patch_classifiers(few, 2, [1])), tmp_path)
    assert "| AdaBoost(2000), 100% | - (93.47) | - (97.01)" in " ".join(text.split())


def test_training_writes_models_on_the_eye_nets_scale(tmp_path):
    (tmp_path / "eyes").mkdir()
    infrared = {"images": drawn_patches(60, 48)[0], "is_test": np.arange(60) < 12}
    saved(tmp_path / "eyes" / "mrl_48.npz", **infrared, subject=ARRAYS["group"])
    saved(tmp_path / "eyes" / "cew_24.npz", face=ARRAYS["group"])
    lidwatch("train", "patches", tmp_path, "--out", tmp_path, "--patches", 100, "--rounds", 10)
    for kind, name in (FusedSvm, "svm"), (PixelBoost, "boost"):
        model = ModelFile.load(tmp_path / f"patch_{name}.lidmodel")
        scores = kind.from_file(model).closed_scores(PATCHES)
        medians = np.median(scores[~CLOSED]), np.median(scores[CLOSED])
        assert medians == pytest.approx((-3, 4.5), abs=1)
