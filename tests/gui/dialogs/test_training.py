import multiprocessing
import shutil
from dataclasses import replace
from itertools import repeat

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, QSize, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from support.blink_study import CLIPS, copy_blink_study
from support.cohorts import simulate_cohort, simulate_drive

from lidwatch.core.review.model_store import ModelStore
from lidwatch.core.review.review import Review
from lidwatch.core.training.experiment.base import ExperimentResult
from lidwatch.gui.app.window import MainWindow
from lidwatch.gui.dialogs.models import ModelsDialog
from lidwatch.gui.dialogs.training.dialog import TrainingDialog
from lidwatch.gui.dialogs.training.drives import DRIVER
from lidwatch.gui.dialogs.training.runner import ExperimentRunner
from lidwatch.gui.viewer.readouts import ReadoutGrid


def wait_for_dialog(analyst, window):
    analyst.wait(lambda: (dialog := window.findChild(TrainingDialog)) and dialog.isVisible())
    return window.findChild(TrainingDialog)


class TrainingUser:
    """Works the training dialog, which is not modal, with real events."""

    def __init__(self, analyst):
        self.analyst = analyst
        analyst.press("train")
        self.dialog = wait_for_dialog(analyst, analyst.window)
        self.settle()

    def __getattr__(self, name):
        return getattr(self.dialog, name)

    def settle(self):
        QApplication.processEvents()
        self.analyst.wait(lambda: not self.drives.activity)

    def focus(self):
        self.dialog.activateWindow()
        self.analyst.wait(lambda: QApplication.activeWindow() is self.dialog)
        return self.dialog.focusWidget()

    def press(self, *keys):
        for key in keys:
            combination = QKeySequence(key)[0]
            QTest.keyClick(self.focus(), combination.key(), combination.keyboardModifiers())
            self.settle()

    def type(self, text):
        for letter in text:
            QTest.keyClicks(self.focus(), letter)

    def click(self, widget):
        assert widget.isVisible() and widget.isEnabled()
        self.focus()
        self.analyst.click(widget)
        self.settle()

    def click_row(self, row, modifier=Qt.KeyboardModifier.NoModifier):
        self.focus()
        place = self.table.visualRect(self.drives.index(row, 0)).center()
        self.analyst.click(self.table.viewport(), place, modifier)

    def choose(self, menu, first_letters):
        self.focus()
        menu.setFocus()
        QTest.keyClicks(menu, first_letters)

    def drop(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path) for path in paths])
        actions = Qt.DropAction.CopyAction | Qt.DropAction.MoveAction
        how = actions, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier
        for event in QDragEnterEvent(QPointF(9, 9), *how), QDropEvent(QPointF(9, 9), *how):
            QApplication.sendEvent(self.dialog, event)
            assert event.isAccepted() and event.dropAction() == Qt.DropAction.CopyAction
        self.settle()

    def column(self, column):
        return [self.drives.index(row, column).data() for row in range(self.drives.rowCount())]

    def train(self):
        self.click(self.start_button)
        self.analyst.wait(lambda: not self.runner.running)

    def is_blocked_by(self, text):
        return text in self.status.text() and not self.start_button.isEnabled()


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("simulated")
    simulate_cohort(folder, drivers=4, ratings=3)
    return folder


@pytest.fixture
def cohort(simulated, tmp_path):
    return shutil.copytree(simulated, tmp_path / "cohort")


@pytest.fixture
def opened_urls(monkeypatch):
    opened = []
    opening = "lidwatch.gui.dialogs.training.dialog.QDesktopServices.openUrl"
    monkeypatch.setattr(opening, lambda url: opened.append(url.toLocalFile()) or True)
    return opened


def enter(analyst, folder):
    """Open a review that has no video."""
    analyst.window.open(folder)
    analyst.wait(lambda: analyst.navigator.has_review and analyst.review.folder == folder)
    analyst.wait_for_jobs()


def driver_in(folder):
    with Review.open(folder, read_only=True) as review:
        return review.state.driver_id


@pytest.mark.slow
def test_from_rating_intervals_to_ones_own_ors_on_a_new_drive(analyst, tmp_path, opened_urls):
    felt = [0, 2, 4]
    folders = [
        simulate_drive(tmp_path / "team", "", felt, seed=n, name=f"{n}.csv") for n in range(4)
    ]
    for folder in folders:
        enter(analyst, folder)
        for ors in felt:
            analyst.press("Y", f"Ctrl+{ors}")

    user = TrainingUser(analyst)
    assert user.column(0) == ["3.csv"]
    user.click(user.folder_button)
    assert user.column(3) == ["3 ORS"] * 4
    assert user.is_blocked_by("Type the driver id of 4 drives")
    user.click_row(0)
    for driver in "Dee", "Ann", "Bo", "Cy":
        user.type(driver)
        user.press("Return")
    assert analyst.review.state.driver_id == "Dee"
    assert [driver_in(folder) for folder in folders] == ["Ann", "Bo", "Cy", "Dee"]
    assert user.summary.text() == "4 drives · 4 drivers · 1.0 h · 12 ORS ratings"
    user.form.name.setFocus()
    user.type("Ours")
    user.press("Return")
    assert user.runner.running
    user.press("Esc")

    # The experiment outlasts the review that it started from, and ends without taking the keys.
    enter(analyst, simulate_drive(tmp_path / "new", "", [4, 0], seed=9, name="new.csv"))
    analyst.wait(lambda: not user.runner.running)
    assert not user.dialog.isVisible()
    analyst.click(user.finished_button)
    result = user.result_panel
    assert result.verdict.text() == "Random forest: beats the baseline"
    assert "against" in result.headline.text()
    user.click(result.report_button)
    assert opened_urls == [user.runner.outcome.report.as_posix()]
    user.click(result.use_button)
    analyst.wait_for_jobs()
    analyst.wait(lambda: analyst.review.state.ors_prediction.finished)

    shown = []
    readouts = analyst.window.findChildren(ReadoutGrid)[-1]
    frames = np.searchsorted(analyst.review.state.times.starts, [290, 590])
    for frame in frames:
        analyst.go_to(int(frame))
        shown.append(float(readouts.read_values()["ORS: Ours"].value.split()[-1]))
    assert shown[0] > 2 and shown[1] < 1  # The drive begins very sleepy, and ends awake.
    assert shown == pytest.approx(analyst.review.state.ors(frames), abs=0.051)
    assert np.abs(shown - analyst.review.state.estimated_ors(frames)).max() > 0.2

    enter(analyst, folders[0])
    analyst.press("predictors_as_before", "Y")
    caveat = analyst.annotations.ratings.caveat
    analyst.wait_for_jobs()
    assert caveat.isVisible() and "learned from this very drive" in caveat.text()


def test_what_is_lacking_is_said_before_the_start(analyst, cohort, tmp_path, monkeypatch):
    user = TrainingUser(analyst)
    assert user.is_blocked_by("Add the analysed drives")
    user.drop(tmp_path / "nowhere")
    assert "nowhere: not found" in user.failure.text()
    user.drop(simulate_drive(tmp_path, "", [0], name="<b>unrated.csv"))
    assert user.is_blocked_by("No drive has ORS ratings") and not user.failure.isVisible()
    user.drop(
        simulate_drive(tmp_path, "Al", [1], [1]), simulate_drive(tmp_path, "AL ", [1], [1], seed=1)
    )
    assert user.is_blocked_by("2 more drivers") and user.is_blocked_by("Every rating is ORS 1")

    (cohort / "driver-04.csv.lidwatch" / "review.sqlite").write_bytes(b"damaged" * 99)
    user.drop(cohort)
    remarks = user.column(4)
    assert remarks[0] == "Left out: no ORS ratings" and "damaged" in remarks[-1]
    assert user.summary.text().endswith("2 left out")
    assert user.start_button.isEnabled()

    monkeypatch.setattr("lidwatch.core.training.choices.is_installed", lambda _: False)
    user.choose(user.form.experiment, "TCN")
    assert user.is_blocked_by("needs PyTorch")
    user.press("Down")
    assert user.is_blocked_by("Choose the table") and user.is_blocked_by(
        "Type the driver id of 1 drive"
    )


def test_ids_are_typed_for_several_drives_and_a_locked_one_says_so(analyst, cohort):
    folders = sorted(cohort.iterdir())
    user = TrainingUser(analyst)
    user.drop(cohort)
    user.click_row(0)
    user.click_row(2, Qt.KeyboardModifier.ShiftModifier)
    with Review.open(folders[1]):
        user.type("Eve")
        user.press("Return")
    assert user.column(DRIVER) == ["Eve", "driver-02", "Eve", "driver-04"]
    assert "open for editing somewhere else" in user.failure.text()
    assert not user.runner.running

    user.click_row(1)
    user.type("mistake")
    user.press("Esc", "Del")
    assert user.column(DRIVER) == ["Eve", "Eve", "driver-04"]
    assert user.is_blocked_by("1 more driver")
    user.click_row(2)
    user.type("half typed")
    analyst.window.close()
    assert list(map(driver_in, folders)) == ["Eve", "driver-02", "Eve", "half typed"]


@pytest.mark.slow
def test_a_refusal_by_the_experiment_is_shown(analyst, cohort, tmp_path):
    labels = tmp_path / "labels.csv"
    labels.write_text("recording,deprived\nanother.mp4,1\n")
    user = TrainingUser(analyst)
    user.drop(cohort)
    user.choose(user.form.target, "A")
    user.drop(labels)
    user.train()
    assert "gives no value to any of the drives" in user.failure.text()
    assert not user.result_panel.isVisible() and user.start_button.isEnabled()


@pytest.mark.slow
def test_a_cancelled_experiment_resumes_and_ends_with_the_window(analyst, cohort):
    user = TrainingUser(analyst)
    user.drop(cohort)
    user.form.full.setFocus()
    user.press("Space")
    user.click(user.start_button)
    analyst.wait(lambda: any(user.runner.folder.rglob("[!.]*.h5")))
    user.click(user.progress.cancel)
    analyst.wait(lambda: not user.runner.running)
    assert not multiprocessing.active_children()
    assert user.start_button.text() == "Resume &training"

    # Another experiment in the meantime must not take the folder that holds the fits.
    user.form.full.setChecked(False)
    assert user.start_button.text() == "&Train"
    other = user.runner.find_folder(user.form.choices, user.dialog._paths)
    assert not other.exists()
    other.mkdir()
    (other / "report.html").touch()
    user.form.full.setChecked(True)

    user.press("Esc")
    restarted = MainWindow()
    analyst.qtbot.addWidget(restarted)
    restarted.show()
    restarted.commands["train"].trigger()
    again = wait_for_dialog(analyst, restarted)
    analyst.wait(lambda: again.start_button.isEnabled())
    assert again.form.choices == user.form.choices
    assert again.start_button.text() == "Resume &training"
    analyst.click(again.start_button)
    assert again.runner.running
    analyst.wait(multiprocessing.active_children)
    restarted.close()
    assert not (again.runner.running or again.isVisible() or multiprocessing.active_children())
    assert not list(ModelStore().folder.glob("*.lidmodel"))


def test_an_experiment_whose_process_dies_is_not_taken_for_a_success(analyst, cohort):
    user = TrainingUser(analyst)
    user.drop(cohort)
    user.click(user.start_button)
    analyst.wait(multiprocessing.active_children)
    multiprocessing.active_children()[0].kill()
    analyst.wait(lambda: not user.runner.running)
    assert "its process ended" in user.failure.text() and user.start_button.isEnabled()


def test_the_search_of_an_endless_folder_can_be_stopped(analyst, cohort, tmp_path, monkeypatch):
    user = TrainingUser(analyst)
    user.drop(cohort)
    endless = repeat((tmp_path, [], []))
    monkeypatch.setattr(
        "lidwatch.core.training.experiment.drives.os.walk", lambda *_, **__: endless
    )
    user.add([tmp_path])
    analyst.wait(lambda: user.is_blocked_by("Looking for reviews"))
    user.click(user.stop_button)
    assert user.start_button.isEnabled() and not user.stop_button.isVisible()
    assert len(user.column(0)) == 4


def test_the_open_studys_drives_are_listed(analyst, cohort):
    analyst.window.open(cohort)
    analyst.wait(lambda: analyst.navigator.on_study)
    assert len(TrainingUser(analyst).column(0)) == 4


def test_a_review_that_has_gone_is_left_out(analyst, cohort):
    user = TrainingUser(analyst)
    user.drop(cohort)
    user.press("Esc")
    shutil.rmtree(cohort / "driver-02.csv.lidwatch")
    assert TrainingUser(analyst).column(4) == ["", "Left out: not found", "", ""]


def test_a_model_that_is_no_better_is_said_to_be_and_still_is_next_time(analyst, tmp_path):
    report = tmp_path / "report.html"
    report.touch()
    ExperimentRunner(analyst.window)._save_outcome(
        ExperimentResult("MSE 2.1 against 2.0", False, report, None, "forest-1", ["Few."])
    )
    result = TrainingUser(analyst).result_panel
    assert result.isVisible() and "does not beat the baseline" in result.verdict.text()
    assert result.headline.text().endswith("The report has 1 warning.")
    assert result.use_button.text().endswith("anyway") and not result.use_button.isEnabled()


@pytest.mark.slow
def test_from_a_table_of_blinks_to_a_rerun_with_ones_own_forest(
    analyst, data, tmp_path_factory, monkeypatch
):
    # Another process would take seconds to start, and the test above has one.
    starting = "lidwatch.gui.dialogs.training.runner.run_in_subprocess"
    monkeypatch.setattr(starting, lambda _title, make_job: make_job())
    study = copy_blink_study(data, tmp_path_factory)
    analyst.window.open(study)
    analyst.wait(lambda: analyst.navigator.has_study)
    session = analyst.navigator.study_session
    analyst.wait(lambda: sum(bool(drive.metrics) for drive in session.page.listed) == 3)
    session._importer.import_ratings(study / "blinks.csv")
    preview = analyst.dialog()
    analyst.wait(preview.import_button.isEnabled)
    analyst.click(preview.import_button)
    analyst.wait(lambda: "Imported blinks.csv into 3 drives" in analyst.status())

    analyst.open(study / CLIPS[0])
    user = TrainingUser(analyst)
    user.click(user.folder_button)
    user.choose(user.form.experiment, "Eye-state")
    assert "3 drivers" in user.summary.text() and "labelled frames" in user.summary.text()
    user.train()
    assert "default" in user.result_panel.verdict.text()
    assert "false; the default, " in user.result_panel.headline.text()
    user.click(user.result_panel.use_button)
    analyst.wait_for_jobs()
    assert analyst.review.state.settings.classifier == user.runner.outcome.key
    assert analyst.review.state.model.provenance["classifier"]["name"] == "Eye-state forest"


def test_the_first_reaction_test_is_kept_unless_the_box_is_ticked(analyst):
    user = TrainingUser(analyst)
    user.choose(user.form.experiment, "Impairment")
    assert not user.form.choices.options.drop_first_test
    user.click(user.form.advanced.button)
    user.form.drop_first_test.setFocus()
    user.press("Space")
    assert user.form.choices.options.drop_first_test


def test_the_dialogs_fit_a_small_screen_with_a_result_and_every_option(
    analyst, tmp_path, monkeypatch
):
    frame = analyst.window.screen().availableSize() - QSize(952, 456)
    monkeypatch.setattr("lidwatch.gui.widgets.forms.WINDOW_FRAME", frame)
    (report := tmp_path / "report.html").touch()
    result = ExperimentResult("A long headline. " * 18, False, report, None, "forest-1")
    ExperimentRunner(analyst.window)._save_outcome(result)
    user = TrainingUser(analyst)
    user.choose(user.form.experiment, "Impairment")
    user.click(user.form.advanced.button)
    models = ModelsDialog(analyst.window, analyst.window.tasks, None, None, predictors=True)
    models.show()
    analyst.wait_for_jobs()
    for dialog in user.dialog, models:
        assert dialog.width() <= 952 and dialog.height() <= 456
    assert user.form.height() >= user.form.minimumSizeHint().height()
    models.reject()


def test_models_of_one_name_are_listed_with_their_keys(analyst):
    shipped, _ = ModelStore().predictor_with_file("lapse_risk")
    keys = [ModelStore().add(replace(shipped, card=replace(shipped.card, data=d))) for d in "ab"]
    models = ModelsDialog(analyst.window, analyst.window.tasks, None, None, predictors=True)
    analyst.wait(lambda: models.entries)
    rows = [models.list.item(row).text() for row in range(models.list.count())]
    assert [sum(key in row for row in rows) for key in keys] == [1, 1]
