import threading

import numpy as np
import pytest
from PySide6.QtTest import QTest
from support.cohorts import simulate_drive
from support.predictors import VERDICT, forest, impairment, lstm

from lidwatch import api
from lidwatch.core.review.model_store import ModelStore
from lidwatch.core.sleepiness.models.forest import SleepinessForest
from lidwatch.gui.viewer.readouts import COMPUTING

TITLE = "ORS: Fleet forest"


def opened(analyst, folder):
    analyst.window.open(folder)
    analyst.wait(lambda: analyst.navigator.has_review)
    analyst.go_to(1520)
    analyst.press("zoom_all")
    return analyst


@pytest.fixture
def driving(analyst, tmp_path):
    return opened(analyst, simulate_drive(tmp_path, "", [1], [2], fps=10, name="first.csv"))


def caught_up(analyst):
    analyst.wait_for_jobs()
    analyst.wait(lambda: all(each.finished for each in analyst.review.state.predictions))
    analyst.wait(lambda: not analyst.predictions._predicting.running)


def choose_last(analyst):
    analyst.press("predictors")
    analyst.wait_for_jobs()
    analyst.press("End", "Return")
    caught_up(analyst)


def lanes(analyst):
    analyst.overview.plots.pixmap()
    return {lane.key: lane for lane in analyst.overview.plots.lanes}


def readings(analyst):
    return analyst.eyes.readouts.read_values()


def test_the_driver_id_is_typed(driving):
    button = driving.window.status.settings_row.driver_id
    assert button.text() == "Driver id: none"
    driving.press("driver_id")
    QTest.keyClicks(driving.dialog().fields[0], "d-7")
    driving.press("Return")
    assert button.text() == "Driver id: d-7"
    assert api.open_review(driving.review.folder).driver_id == "d-7"


def test_a_model_takes_the_estimates_place_until_it_is_given_back(driving):
    forest()
    driving.press("models")
    driving.wait_for_jobs()
    assert all(entry.target is None for entry in driving.dialog().entries)
    driving.press("Esc")
    choose_last(driving)
    exported = api.open_review(driving.review.folder).table("frames")["ors"]
    assert readings(driving)[TITLE].value == f"{exported[1520]:.1f}"
    assert "ORS estimate" not in readings(driving)
    assert lanes(driving)["ors"].title == "ORS"
    assert np.nanmax(lanes(driving)["ors"].curve.getData()[1]) == np.nanmax(exported)
    driving.press("side_ratings")
    ratings = driving.annotations.ratings.table.model()
    driving.wait(lambda: ratings.titles[-1].startswith("Model (mean error"))

    driving.press("explain_ors")
    section = driving.annotations.explanation.sections["ors"]
    driving.wait(lambda: "longest blink" in section.terms.text())
    assert section.heading.text() == f"ORS {exported[1520]:.1f} by Fleet forest"
    assert section.verdict.text().startswith(f"{VERDICT} If the model learned from this driver")
    assert "1:30 to 2:30, 60 of 60 s usable" in section.confidence.text()

    driving.press("ors_estimate")
    assert "ORS estimate" in readings(driving)
    assert lanes(driving)["ors"].title == "ORS estimate"
    assert not section.verdict.isVisible()


def test_an_edit_blanks_its_predictions_while_another_thread_redoes_them(driving, monkeypatch):
    forest()
    choose_last(driving)
    before = float(readings(driving)[TITLE].value)
    go, threads, ends, predict = threading.Event(), set(), [], SleepinessForest.predict

    def held(model, review, end_s):
        threads.add(threading.current_thread())
        ends.extend(end_s)
        go.wait(20)
        return predict(model, review, end_s)

    monkeypatch.setattr(SleepinessForest, "predict", held)
    for frame, key in (1400, "I"), (1460, "O"):
        driving.go_to(frame)
        driving.press(key)
    driving.press("2")
    driving.go_to(1520)
    assert readings(driving)[TITLE].note == COMPUTING
    assert (
        lanes(driving)["ors"].describe_frame(driving.review.state, 1520).startswith("\N{EN DASH}")
    )
    go.set()
    caught_up(driving)
    assert float(readings(driving)[TITLE].value) > before + 1
    assert threading.main_thread() not in threads
    assert 140 <= min(ends) < max(ends) <= 210


def test_another_target_has_its_own_lane_and_is_offered_to_the_next_drive(driving, tmp_path):
    lstm()
    choose_last(driving)
    assert list(readings(driving))[-2:] == ["ORS estimate", "KSS: Night LSTM"]
    assert np.isfinite(lanes(driving)["predicted_kss"].curve.getData()[1]).any()

    opened(driving, simulate_drive(tmp_path, "d-2", [3], fps=10))
    assert "Night LSTM" in driving.notices.offer.message.text()
    assert "predicted_kss" not in lanes(driving)
    driving.press("predictors_as_before")
    caught_up(driving)
    assert "predicted_kss" in lanes(driving)
    assert not driving.notices.offer.isVisible()
    choose_last(driving)
    assert "predicted_kss" not in lanes(driving)


def test_more_readouts_do_not_make_the_window_outgrow_a_small_screen(driving):
    before = driving.window.size()
    impairment()
    choose_last(driving)
    QTest.qWait(50)
    assert driving.window.size() == before
    reading = readings(driving)["Impairment: Slow reactions"]
    assert ("impaired" if float(reading.value) > 0.5 else "normal") in reading.note


def test_a_missing_model_is_named_and_can_be_dropped(driving):
    key = forest()
    choose_last(driving)
    ModelStore().remove(key)
    opened(driving, driving.review.folder)
    assert "Fleet forest" in driving.notices.notice.message.text()
    assert readings(driving)[TITLE].value == "\N{EN DASH}"
    assert lanes(driving)["ors"].placeholder == "the model is not on this machine"
    choose_last(driving)
    assert "ORS estimate" in readings(driving)
