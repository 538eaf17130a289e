"""Fitting the temporal model, and splitting the labelled clips by person."""

from pathlib import Path

import numpy as np
import pytest

from lidwatch.core.eyes.temporal_model import TemporalWeights, load_shipped_weights
from lidwatch.core.training.eye_states import fit
from lidwatch.core.training.eye_states.clips import Treatment, film_again, read_held_out_nets
from lidwatch.core.training.labelled_videos import LabelledVideo, assign_folds, read_closure_videos
from lidwatch.core.utils import LidwatchError, finish
from lidwatch.core.video.demo.render import render_drive
from lidwatch.core.video.demo.script import DriveScript
from lidwatch.core.video.sources import load_video


def test_a_regression_finds_the_weights_but_keeps_the_signs_of_its_prior():
    rng = np.random.default_rng(0)
    up, down = rng.normal(size=(2, 4000))
    label = rng.random(4000) < 1 / (1 + np.exp(0.5 - 2 * up + down))
    rows = fit.Rows({"up": up, "down": down}, label, np.ones(4000))
    free = fit.fit_regression([rows], {"bias": (0, 5), "up": (1, 5), "down": (-1, 5)})
    assert free == pytest.approx({"bias": -0.5, "up": 2, "down": -1}, abs=0.15)
    assert fit.fit_regression([rows], {"bias": (0, 5), "up": (1, 5), "down": (1, 5)})["down"] == 0


def test_with_no_examples_the_prior_stands():
    rows = fit.Rows({"x": np.array([np.nan])}, np.array([True]), np.zeros(1))
    assert fit.fit_regression([rows], {"bias": (-1, 1), "x": (2, 1)}) == {"bias": -1, "x": 2}


def test_the_shipped_weights_are_those_that_are_fitted():
    shipped = load_shipped_weights()
    priors = fit.CLOSED_PRIOR, fit.BLINK_PRIOR, fit.EDGE_PRIOR, fit.EDGE_PRIOR, fit.CLOSURE_PRIOR
    assert [list(weights) for weights in vars(shipped).values()] == [list(p) for p in priors]
    assert TemporalWeights.from_json(shipped.to_json()) == shipped


def test_folds_keep_each_person_whole_and_share_out_the_closures():
    videos = [
        LabelledVideo(Path(f"{person}{clip}"), person, {"closure": [(1, 2)] * (person in "adg")})
        for person in "abcdefghi"
        for clip in range(2)
    ]
    folds = assign_folds(videos, 3)
    assert sorted(folds) == list("abcdefghi")
    assert sorted(folds[person] for person in "adg") == [0, 1, 2]


def test_labels_are_read_by_clip_and_kind(tmp_path):
    rows = "a.mp4,p,closure,1,3", "a.mp4,p,look_down,4,5", "b.mp4,q,awake,,"
    (tmp_path / "truth.csv").write_text("\n".join(["file,person,kind,start_s,end_s", *rows]))
    first, second = read_closure_videos(tmp_path)
    inside = first.within(np.array([0.9, 1.1, 2, 4.5]), "closure", margin_s=0.25)
    assert inside.tolist() == [False, False, True, False]
    assert (second.person, second.labels) == ("q", {})


def test_a_folder_without_held_out_nets_is_refused(tmp_path):
    with pytest.raises(LidwatchError, match="--held-out"):
        read_held_out_nets(tmp_path)


def test_a_treatment_changes_the_rate_the_size_and_the_part(tmp_path):
    finish(render_drive(DriveScript(1), tmp_path / "drive.mp4"))
    treatment = Treatment("small", fps=10, scale=0.5, only=(0.25, 0.75))
    treated = load_video(film_again(tmp_path / "drive.mp4", treatment, tmp_path))
    assert (treated.width, len(treated.times)) == (320, 5)
    assert treated.times.interval == pytest.approx(0.1)
