"""A study's overview, its warning system's scores, attributes and imports, in the window."""

import shutil

import pytest
from PySide6.QtTest import QTest
from support.attachments import write_rows
from support.studies import make_scored_study

from lidwatch import api
from lidwatch.core.study import AttributeTable


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    return make_scored_study(tmp_path_factory.getbasetemp())


@pytest.fixture
def folder(made, tmp_path):
    return shutil.copytree(made, tmp_path / "acme")


@pytest.fixture
def page(analyst, folder, monkeypatch):
    monkeypatch.setattr("lidwatch.gui.pages.study.watcher.BATCH_MS", 10)
    analyst.window.open(folder)
    analyst.wait(lambda: analyst.navigator.on_study)
    page = analyst.navigator.study_session.page
    analyst.wait(lambda: page.listed and not any(drive.pending for drive in page.listed))
    return page


def click_mark(analyst, view, text):
    analyst.settle()
    marks = ((row, mark) for row, lane in enumerate(view.lanes) for mark in lane.marks)
    row, mark = next((row, mark) for row, mark in marks if text in mark.text)
    analyst.click(view, view.outline(row, mark).boundingRect().center().toPoint())
    analyst.wait(lambda: analyst.navigator.has_review and not analyst.player.decoded.image.isNull())


def test_the_overview_is_filtered_agrees_with_the_api_and_opens_a_marks_events(
    analyst, page, folder
):
    analyst.press("study_overview")
    analyst.wait(
        lambda: page.overview.is_current and "3 microsleeps" in page.overview.answers[0].text
    )
    page.attribute_filter.toggle_value("shift", "night")
    assert dict(page.overview.answers) == api.open_study(folder).where(shift="night").answers
    click_mark(analyst, page.overview.cards[0].view, "Zelda: 2 confirmed microsleeps")
    assert (analyst.review.state.name, analyst.frame()) == ("zelda-mon.mp4", 100)
    analyst.press("next_row")
    assert analyst.frame() == 900


def test_the_scores_follow_their_numbers_and_lead_to_a_moment(analyst, page):
    analyst.press("study_validate")
    scores = page.validation
    analyst.wait(lambda: "too few participants" in scores.answers[-1].text)
    scores.settings_button.click()
    dialog = analyst.dialog()
    (field,) = (each for setting, each in dialog.fields.items() if setting.name == "participants")
    field.setText("2,5")
    dialog.accept()
    assert "not a whole number" in dialog.failure.text()
    field.setText("3")
    dialog.accept()
    analyst.wait(lambda: "it passes" in scores.answers[-1].text)
    scores.ensureWidgetVisible(scores.cards[2])
    click_mark(analyst, scores.cards[2].view, "yorick-tue.mp4: true positive")
    assert (analyst.review.state.name, analyst.frame()) == ("yorick-tue.mp4", 200)


def test_attributes_are_typed_and_one_ratings_log_is_imported(analyst, page, folder, tmp_path):
    analyst.press("study_attributes", "Return")
    QTest.keyClicks(analyst.window.focusWidget(), "late")
    analyst.press("Return")
    analyst.wait(lambda: page.attributes.values["shift"][0] == "late")
    assert {"shift": "late", "full name": "Quentin Roy"} in AttributeTable.load(
        folder
    ).rows.values()

    log = write_rows(tmp_path / "log.csv", "driver,time_s,ORS", ["Zelda,60,3", "Yorick,999,1"])
    analyst.navigator.study_session._importer.import_ratings(log)
    dialog = analyst.dialog()
    analyst.wait(lambda: "Cannot import yet" in dialog.preview.toPlainText())
    dialog.crop.setChecked(True)
    analyst.wait(dialog.import_button.isEnabled)
    dialog.import_button.click()
    analyst.wait(lambda: analyst.status() == "Imported log.csv into 1 drive")
    assert "ORS" in api.open_review(folder / "zelda-mon.mp4").table("ratings")["scale"]


@pytest.mark.slow
def test_a_masked_report_of_the_scores_goes_to_files_that_name_nobody(analyst, page, folder):
    analyst.press("study_validate", "export_report")
    dialog = analyst.dialog()
    dialog.boxes["report"].setChecked(False)
    dialog.masked.setChecked(True)
    analyst.press("Return")
    analyst.wait(lambda: "1 masked clip cut" in analyst.status())
    out = folder / "masked-export"
    assert {path.name for path in out.iterdir()} == {"study-warning-system.pdf", "study-misses"}
