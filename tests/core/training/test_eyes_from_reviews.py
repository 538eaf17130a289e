import csv
import shutil

import numpy as np
import pytest
from click.testing import CliRunner
from support.blink_study import CLIPS, copy_blink_study
from support.reviews import review_of

from lidwatch.cli.main import main
from lidwatch.core.eyes import EyeState
from lidwatch.core.eyes.classifiers import FeatureWindow
from lidwatch.core.review import Edit, LabelInterval, ModelStore, Review
from lidwatch.core.training.blink_set import label_clip
from lidwatch.core.training.eye_forest import from_reviews
from lidwatch.core.training.eye_options import EyeForestOptions, EyeLabels
from lidwatch.core.training.labelled_videos import read_blink_videos
from lidwatch.core.training.patches import from_reviews as patch_experiment
from lidwatch.core.training.patches import svm
from lidwatch.core.training.patches.gallery import select_errors
from lidwatch.core.training.patches.patch_set import PatchSet
from lidwatch.core.training.reviewed_frames import select_labelled_frames
from lidwatch.core.utils.jobs import finish


def lidwatch(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def train_and_rerun(study, out, *command):
    printed = lidwatch("train", *command, "--out", out, "--name", "Ours").output
    key = printed.split()[-1]
    assert "on 3 drivers that it had not seen" in printed
    assert lidwatch("rerun", study / CLIPS[0], "--classifier", key).exit_code == 0
    with Review.open(study / f"{CLIPS[0]}.lidwatch", read_only=True) as review:
        state = review.state
        assert state.model.provenance["classifier"]["name"] == "Ours"
        assert (state.model.state == state.states)[state.labelled].mean() > 0.8
    return key


@pytest.fixture
def study(data, tmp_path_factory):
    return copy_blink_study(data, tmp_path_factory)


@pytest.fixture
def labelled(study):
    assert "into 3 drives" in lidwatch("import", study, study / "blinks.csv", "--yes").output
    return study


def test_imported_blinks_train_the_published_forest(labelled, tmp_path):
    counts = np.zeros(3, int)
    for video in (each for each in read_blink_videos(labelled) if each.path.name in CLIPS):
        with Review.open(labelled / f"{video.path.name}.lidwatch", read_only=True) as review:
            state = review.state
            truth = label_clip(video, review.folder, state.signals).states
            assert (np.where(state.labelled, state.states, EyeState.UNKNOWN) == truth).all()
            seen = state.signals.pictures.frames
            counts += np.bincount(truth[seen], minlength=4)[:3]
    command = "eye-forest", labelled, "--reviews", "--frames", "labelled"
    forest = ModelStore().classifier(train_and_rerun(labelled, tmp_path, *command))
    assert forest.window == FeatureWindow(3, 0) and len(forest.trees.roots) == 20
    (table,) = tmp_path.glob("tables/*confusion*.csv")
    rows = list(csv.reader(table.read_text().splitlines()))[1:]
    assert [sum(map(int, row[1:4])) for row in rows] == counts.tolist()


@pytest.mark.parametrize("command", [["svm"], ["adaboost", "--rounds", 30]])
def test_patch_classifiers_learn_from_reviews(labelled, tmp_path, monkeypatch, command):
    monkeypatch.setattr(svm, "WIDTHS", [1.0])
    monkeypatch.setattr(svm, "PENALTIES", [4.0])
    learned, fit = [], patch_experiment._fit_model

    def spy(train, *rest):
        learned.append(set(train.groups.tolist()))
        return fit(train, *rest)

    monkeypatch.setattr(patch_experiment, "_fit_model", spy)
    train_and_rerun(labelled, tmp_path, *command, labelled, "--patches", 100)
    assert sorted(map(sorted, learned)) == [[0, 1], [0, 1, 2], [0, 2], [1, 2]]
    assert "The worst errors" in (tmp_path / "report.html").read_text()


def test_a_forest_that_loses_a_labelled_closure_is_not_safe(labelled, tmp_path, monkeypatch):
    outcomes = iter([1, 2] * 3)  # In each drive, the forest's and then the default's.
    monkeypatch.setattr(from_reviews, "MIN_CLOSURE_S", 0)
    monkeypatch.setattr(from_reviews, "find_outcomes", lambda *_: np.array([next(outcomes)]))
    monkeypatch.setattr(from_reviews, "compare_with_default", lambda *_: (True, "Beats."))
    job = from_reviews.train_eye_forest_on_reviews([labelled], EyeForestOptions(), None, tmp_path)
    trained = finish(job)
    assert trained.headline.startswith("Not safe: of 3") and not trained.beats_baseline


def test_too_few_labels_are_explained(study):
    assert "no frame is labelled" in lidwatch("train", "svm", study).stderr
    assert "or --reviews" in lidwatch("train", "eye-forest", study).stderr
    shutil.rmtree(study / f"{CLIPS[0]}.lidwatch")
    lidwatch("import", study, study / "blinks.csv", "--yes")
    for command in ["svm"], ["eye-forest", "--reviews"]:
        assert "at least 3 are needed" in lidwatch("train", *command, study).stderr


@pytest.mark.parametrize(
    ("times", "cause"),
    [
        ("1,0.5,,", "last s is before first s"),
        ("1,1.2,1.1,1.5", "outside the blink"),
        ("1,99,,", "outside the recording"),
    ],
)
def test_an_impossible_blink_stops_the_import(study, tmp_path, times, cause):
    table = tmp_path / "ours.csv"
    table.write_text(f"Clip,First s,Last s,Closed first s,Closed last s\n{CLIPS[0]},{times}\n")
    assert cause in lidwatch("import", study, table, "--yes").stderr


def test_an_unreviewed_blink_is_no_label_even_beside_a_checked_one(tmp_path):
    blink = "ppCCpp"
    states = "." * 50 + blink + "." * 10 + blink + "." * 100 + blink + "." * 50
    with review_of(tmp_path, states) as review:
        review.apply(lambda _: Edit("", (LabelInterval(51, 51, 4 + EyeState.CLOSED),)))
        used = {which: select_labelled_frames(review.state, which) for which in EyeLabels}
    assert np.flatnonzero(used[EyeLabels.LABELLED]).tolist() == [51]
    checked = used[EyeLabels.CHECKED]
    assert checked[22:66].all() and checked[72:84].all()
    assert not (checked[:18].any() or checked[66:72].any() or checked[88:].any())
    assert used[EyeLabels.ALL].all()


def test_the_gallery_shows_the_worst_error_of_each_group_first():
    closed = np.array([0, 0, 0, 0, 1, 1], bool)
    patches = PatchSet(np.zeros((6, 24, 24), np.uint8), closed, np.array([0, 0, 1, 1, 2, 2]))
    margins = np.array([2.0, 3, 1, -1, 5, -4])
    assert select_errors(patches, margins, closed=False) == [1, 2, 0]
    assert select_errors(patches, margins, closed=True) == [5]
