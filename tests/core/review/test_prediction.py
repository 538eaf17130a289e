"""Trained models' predictions in a review, its exports and its report."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from support.cohorts import simulate_drive
from support.predictors import VERDICT, forest, impairment, lstm
from support.reviews import review_of

from lidwatch import api
from lidwatch.cli.main import main
from lidwatch.core.exchange.csv_file import table_paths
from lidwatch.core.exchange.report.findings import build_findings_section
from lidwatch.core.exchange.report.methods import build_definitions_section
from lidwatch.core.exchange.report.plots import build_timeline_section, draw_timeline
from lidwatch.core.eyes.states import EyeState
from lidwatch.core.review.explanation import explain_prediction
from lidwatch.core.review.model_store import ModelStore
from lidwatch.core.review.prediction import Prediction
from lidwatch.core.review.predictors import LoadedModel, ModelRef, TrainingDrivers
from lidwatch.core.review.rating_sheet import build_rating_sheet
from lidwatch.core.review.review import Review
from lidwatch.core.sleepiness.predictor import Target
from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.utils.jobs import finish


@pytest.fixture
def review(tmp_path):
    with Review.open(simulate_drive(tmp_path, "d-1", [1, 4], [1, 3], fps=10)) as review:
        yield review


def lidwatch(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def everywhere(review, prediction):
    return prediction.compute_at(review.state, review.state.times.ends)


@pytest.mark.parametrize("make", [forest, lstm, impairment])
def test_cached_values_are_those_of_a_fresh_start_after_any_edits(review, make):
    review.use_predictor(LoadedModel.load(make()))
    random = np.random.default_rng(1)
    for step in range(12):
        before = everywhere(review, review.state.predictions[0])
        first = int(random.integers(5800))
        if step % 4 == 3:
            review.undo()
        elif step % 4 == 2:
            review.reject([review.state.events.after(first) or review.state.events.before(first)])
        else:
            review.set_eye_state(first, first + int(random.integers(150)), EyeState(2 + step % 2))
        (cached,) = review.state.predictions
        pending = cached.pending(review.state.times.ends)
        assert 0 < pending.mean() < 0.2
        assert np.isnan(cached.cached_at(review.state.times.ends)[pending]).all()
        fresh = everywhere(review, Prediction(cached.model, review.state))
        np.testing.assert_allclose(everywhere(review, cached), fresh, atol=1e-5)
        np.testing.assert_allclose(before[~pending], fresh[~pending], atol=1e-5)


def test_a_value_does_not_depend_on_which_others_are_asked_for(review):
    review.use_predictor(LoadedModel.load(forest()))
    together = review.state.ors_prediction
    values = together.compute_at(review.state, together.end_s)
    alone = [
        Prediction(together.model, review.state).compute_at(review.state, [t])[0]
        for t in together.end_s[::2]
    ]
    np.testing.assert_array_equal(values[::2], alone)


def test_a_value_knows_nothing_of_how_long_the_eyes_will_stay_closed(tmp_path):
    start, key, found = ("." * 97 + "pCp") * 5 + "." * 90 + "C" * 10, forest(), []
    for name, rest in ("opens", "C" + "." * 299), ("sleeps", "C" * 300):
        with review_of(tmp_path / name, np.repeat([".pC".index(c) for c in start + rest], 3)) as r:
            r.use_predictor(LoadedModel.load(key))
            found.append(r.state.ors(np.arange(len(r.state.times))))
    opens, sleeps = found
    np.testing.assert_array_equal(opens[:1803], sleeps[:1803])
    assert sleeps[1949] > opens[1949] + 1, "a closure that goes on counts as it goes"


def test_an_earlier_state_keeps_its_own_values(review):
    review.use_predictor(LoadedModel.load(forest()))
    earlier = review.state
    review.set_eye_state(1000, 1060, EyeState.CLOSED)
    assert review.state.ors([1200]) > earlier.ors([1200]) + 1
    review.undo()
    assert review.state.ors([1200]) == earlier.ors([1200])


def test_trimmed_time_has_no_value_and_no_effect(review):
    review.set_eye_state(900, 990, EyeState.CLOSED)
    review.use_predictor(LoadedModel.load(forest()))
    untrimmed = review.state.ors([1450])
    review.trim(1003, 4002)
    assert np.isnan(review.state.ors([500, 1010, 4003])).all()
    assert review.state.ors([1460]) < untrimmed - 1
    assert np.isfinite(review.state.ors([4002]))


def test_the_exports_and_the_report_give_the_models_values_under_their_names(review, tmp_path):
    key = forest("$x^$ <b>")
    review.use_predictor(LoadedModel.load(key))
    review.use_predictor(LoadedModel.load(lstm()))
    opened = api.open_review(review.folder)
    frames, windows = opened.table("frames"), opened.table("windows")
    np.testing.assert_array_equal(frames["ors"], review.state.ors(frames["frame"]))
    assert not np.allclose(frames["ors"][600:], review.state.estimated_ors(frames["frame"])[600:])
    for column in "ors", "predicted_kss":
        last = windows["end_frame"].astype(int)
        np.testing.assert_allclose(windows[column], frames[column][last], atol=1e-5)
    path = opened.export("frames", tmp_path / "frames.csv")
    row = list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))[3000]
    assert row["predicted_kss"] == f"{frames['predicted_kss'][3000]:.1f}"
    origin = json.loads(table_paths(path)[1].read_text("utf-8"))
    assert (origin["ors"]["model"], origin["ors"]["verdict"]) == (key, VERDICT)
    assert origin["predicted_kss"]["name"] == "Night LSTM"
    assert origin["review"]["driver_id"] == opened.driver_id == "d-1"

    said = str([*build_findings_section(review.state), *build_definitions_section(review.state)])
    assert "estimate" not in said
    assert all(words in said for words in ("$x^$ <b>", "Night LSTM", VERDICT))
    draw_timeline(review.state).savefig(tmp_path / "timeline.png", dpi=30)


def test_the_report_says_when_the_model_has_learned_from_the_driver(review, tmp_path):
    key = forest()
    digest = key.rpartition("-")[2]

    def caveat(driver):
        review.set_driver_id(driver)
        review.drop_predictor("ors")
        review.use_predictor(LoadedModel.load(key))
        return review.state.training_caveat(review.state.ors_prediction)

    review.use_predictor(LoadedModel.load(key))
    assert caveat("d-1").startswith("If the model learned")
    TrainingDrivers.from_ids(["Zoë"]).save(digest)
    assert caveat("d-1") == "" and "learned from" not in str(build_findings_section(review.state))
    assert "has no driver id" in caveat("")
    said = caveat(" ZOË")
    assert said.startswith("The model learned from this driver")
    assert said in str(build_findings_section(review.state)) and said in str(
        build_timeline_section(review.state)[2:]
    )
    TrainingDrivers.from_ids(["Zoë"], [review.state.recording_info.fingerprint]).save(digest)
    assert "this very drive" in caveat("renamed")
    next(ModelStore().folder.rglob("*.json")).write_text("[")
    assert "not on record" in caveat("d-1")


def test_a_title_says_the_target_once():
    names = "Impairment", "Impairment LDA", "Impairments of 2026"
    chosen = [ModelRef("", "", name, Target("Impairment", 0, 1)) for name in names]
    assert [each.title for each in chosen] == [*names[:2], f"Impairment: {names[2]}"]
    assert [each.short_name for each in chosen] == ["", "LDA", names[2]]


def test_ratings_are_compared_with_the_model_once_it_is_computed(review):
    review.use_predictor(LoadedModel.load(forest()))
    assert np.isnan([line.estimate for line in build_rating_sheet(review.state)]).all()
    finish(review.state.compute_predictions())
    assert build_rating_sheet(review.state)[0].estimate == pytest.approx(
        review.state.ors(np.arange(599, 3000, 600)).mean()
    )


@pytest.mark.parametrize("make", [forest, lstm, impairment])
def test_the_attribution_adds_up_to_the_predicted_value(review, make):
    review.set_eye_state(2990, 3020, EyeState.CLOSED)
    review.use_predictor(LoadedModel.load(make()))
    (prediction,) = review.state.predictions
    assert explain_prediction(review.state, prediction, 10) is None
    found = explain_prediction(review.state, prediction, 3010)
    assert (found.start_s, found.end_s, found.usable_s) == pytest.approx((240, 300, 60))
    effects = sum(reason.effect for reason in found.attribution.contributions)
    assert found.attribution.baseline + effects == pytest.approx(found.value, abs=1e-3)


@pytest.mark.parametrize("replaced", [False, True])
def test_no_other_values_stand_in_for_a_missing_model(review, replaced):
    key, other, store = forest(), forest(window_s=90.0), ModelStore()
    review.use_predictor(LoadedModel.load(key))
    store.remove(key)
    if replaced:
        Path(store.folder, f"{other}.lidmodel").rename(store.folder / f"{key}.lidmodel")
    opened = api.open_review(review.folder)
    assert "Fleet forest" in opened.notices[0]
    assert np.isnan(opened.table("frames")["ors"]).all()
    assert "not in this machine" in opened.origin["ors"]["no_figures"]


def test_a_review_that_lacks_the_signals_opens_and_says_which(review):
    review.use_predictor(LoadedModel.load(lstm(channels=("closed", "AU01_r"))))
    opened = api.open_review(review.folder)
    assert "AU01" in opened.notices[0]
    assert np.isnan(opened.table("windows")["predicted_kss"]).all()


def test_the_choice_is_logged_and_can_be_taken_back(review):
    key = forest()
    for _ in range(2):
        review.use_predictor(LoadedModel.load(key))
    review.use_predictor(LoadedModel.load(forest("Own", Target("ors", 0, 1))))
    assert [each.ref.column for each in review.state.predictions] == ["ors", "predicted_ors"]
    review.drop_predictor()
    review.set_driver_id("  d \t7 ")
    texts = [step.text for step in review.history_steps[2:]]
    assert texts[0] == f"Predict ORS with Fleet forest ({key})"
    assert texts[2:] == ["Go back to the ORS estimate", "Set the driver id to d 7"]
    again = Review.open(review.folder, read_only=True)
    assert (again.state.ors_prediction, again.state.driver_id) == (None, "d 7")
    assert again.state.ors([5000]) == again.state.estimated_ors([5000])


def test_classifiers_and_predictors_are_not_taken_for_each_other(review):
    key = forest()
    with pytest.raises(LidwatchError, match="is an eye classifier"):
        review.use_predictor(LoadedModel.load("forest"))
    with pytest.raises(LidwatchError, match="predicts ORS, and is not an eye classifier"):
        ModelStore().classifier(key)
    lines = lidwatch("models", "list").output.splitlines()
    assert "classifies eyes" in lines[0]
    assert "predicts ORS" in lines[-1]


def test_the_command_line_chooses_and_drops(review):
    key = forest()
    assert lidwatch("models", "use", key, review.folder).exit_code == 1, "it is open elsewhere"
    review.close()
    assert VERDICT in lidwatch("models", "use", key, review.folder).output
    assert api.open_review(review.folder).origin["ors"]["model"] == key
    assert lidwatch("models", "drop", "ors", review.folder).exit_code == 0
    assert api.open_review(review.folder).origin["ors"]["model"] == "ors_estimate"
