import multiprocessing
import shutil
from itertools import repeat
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from support.cohorts import simulate_cohort, simulate_drive

from lidwatch.core.review.model_store import ModelStore
from lidwatch.core.review.review import Review
from lidwatch.core.training.choices import IMPAIRMENT, TrainingChoices
from lidwatch.core.training.drive_list import ListedDrive, make_unique_titles
from lidwatch.core.training.experiment.base import ExperimentResult
from lidwatch.core.utils.jobs import Progress
from lidwatch.gui.dialogs.training.dialog import TrainingDialog
from lidwatch.gui.dialogs.training.drives import DRIVER
from lidwatch.gui.dialogs.training.runner import ExperimentRunner
from lidwatch.gui.viewer.readouts import ReadoutGrid
from lidwatch.gui.widgets.tasks import Task, TaskProgress


class Trainee:
    """Works the training dialog, which is not modal, with real events."""

    def __init__(self, analyst):
        self.analyst = analyst
        analyst.press("Ctrl+Shift+N")
        self.dialog = analyst.window.findChild(TrainingDialog)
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

    def is_told(self, words):
        return words in self.status.text() and not self.start_button.isEnabled()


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
    """A review with no pictures."""
    analyst.window.open(folder)
    analyst.wait(lambda: analyst.window.has_review and analyst.review.folder == folder)
    analyst.wait_for_jobs()


def driver_in(folder):
    with Review.open(folder, read_only=True) as review:
        return review.driver_id


def test_from_rating_stretches_to_ones_own_ors_on_a_new_drive(analyst, tmp_path, opened_urls):
    felt = [0, 2, 4]
    folders = [
        simulate_drive(tmp_path / "team", "", felt, seed=n, name=f"{n}.csv") for n in range(4)
    ]
    for folder in folders:
        enter(analyst, folder)
        for ors in felt:
            analyst.press("Y", f"Alt+{ors}")

    trainee = Trainee(analyst)
    assert trainee.column(0) == ["3.csv"]
    trainee.click(trainee.folder_button)
    assert trainee.column(3) == ["3 ORS"] * 4
    assert trainee.is_told("Type the driver id of 4 drives")
    trainee.click_row(0)
    for driver in "Dee", "Ann", "Bo", "Cy":
        trainee.type(driver)
        trainee.press("Return")
    assert analyst.review.driver_id == "Dee"
    assert [driver_in(folder) for folder in folders] == ["Ann", "Bo", "Cy", "Dee"]
    assert trainee.summary.text() == "4 drives · 4 drivers · 1.0 h · 12 ORS ratings"
    trainee.form.name.setFocus()
    trainee.type("Ours")
    trainee.press("Return")
    assert trainee.runner.running
    trainee.press("Esc")

    # The study outlasts the review that it was started from, and ends without taking the keys.
    enter(analyst, simulate_drive(tmp_path / "new", "", [4, 0], seed=9, name="new.csv"))
    analyst.wait(lambda: not trainee.runner.running)
    assert not trainee.dialog.isVisible()
    analyst.click(trainee.finished_button)
    result = trainee.result_panel
    assert result.verdict.text() == "Random forest: beats the baseline"
    assert "against" in result.headline.text()
    trainee.click(result.report_button)
    assert opened_urls == [trainee.runner.outcome.report.as_posix()]
    trainee.click(result.use_button)
    analyst.wait_for_jobs()
    analyst.wait(lambda: analyst.review.ors_prediction.finished)

    shown = []
    readouts = analyst.window.findChildren(ReadoutGrid)[-1]
    frames = np.searchsorted(analyst.review.times.starts, [290, 590])
    for frame in frames:
        analyst.go_to(int(frame))
        shown.append(float(readouts.read_values()["ORS: Ours"].figure.split()[-1]))
    assert shown[0] > 2 and shown[1] < 1  # The drive begins very sleepy, and ends awake.
    assert shown == pytest.approx(analyst.review.ors(frames), abs=0.051)
    assert np.abs(shown - analyst.review.estimated_ors(frames)).max() > 0.2

    enter(analyst, folders[0])
    analyst.press("F7", "Y")
    caveat = analyst.record.ratings.caveat
    analyst.wait_for_jobs()
    assert caveat.isVisible() and "learned from this very drive" in caveat.text()


def test_what_is_lacking_is_said_before_the_start(analyst, cohort, tmp_path, monkeypatch):
    trainee = Trainee(analyst)
    assert trainee.is_told("Add the analysed drives")
    trainee.drop(tmp_path / "nowhere")
    assert "nowhere: not found" in trainee.failure.text()
    trainee.drop(simulate_drive(tmp_path, "", [0], name="<b>unrated.csv"))
    assert trainee.is_told("No drive has ORS ratings") and not trainee.failure.isVisible()
    trainee.drop(
        simulate_drive(tmp_path, "Al", [1], [1]), simulate_drive(tmp_path, "AL ", [1], [1], seed=1)
    )
    assert trainee.is_told("2 more drivers") and trainee.is_told("Every rating is ORS 1")

    (cohort / "driver-04.csv.lidwatch" / "review.sqlite").write_bytes(b"damaged" * 99)
    trainee.drop(cohort)
    remarks = trainee.column(4)
    assert remarks[0] == "Left out: no ORS ratings" and "damaged" in remarks[-1]
    assert trainee.summary.text().endswith("2 left out")
    assert trainee.start_button.isEnabled()

    monkeypatch.setattr("lidwatch.core.training.choices.is_installed", lambda _: False)
    trainee.choose(trainee.form.study, "TCN")
    assert trainee.is_told("needs PyTorch")
    trainee.press("Down")
    assert trainee.is_told("Choose the table") and trainee.is_told("Type the driver id of 1 drive")


def test_ids_are_typed_for_several_drives_and_a_locked_one_says_so(analyst, cohort):
    folders = sorted(cohort.iterdir())
    trainee = Trainee(analyst)
    trainee.drop(cohort)
    trainee.click_row(0)
    trainee.click_row(2, Qt.KeyboardModifier.ShiftModifier)
    with Review.open(folders[1]):
        trainee.type("Eve")
        trainee.press("Return")
    assert trainee.column(DRIVER) == ["Eve", "driver-02", "Eve", "driver-04"]
    assert "open for editing somewhere else" in trainee.failure.text()
    assert not trainee.runner.running

    trainee.click_row(1)
    trainee.type("mistake")
    trainee.press("Esc", "Del")
    assert trainee.column(DRIVER) == ["Eve", "Eve", "driver-04"]
    assert trainee.is_told("1 more driver")
    trainee.click_row(2)
    trainee.type("half typed")
    analyst.window.close()
    assert list(map(driver_in, folders)) == ["Eve", "driver-02", "Eve", "half typed"]


def test_a_refusal_by_the_study_is_shown(analyst, cohort, tmp_path):
    labels = tmp_path / "labels.csv"
    labels.write_text("recording,deprived\nanother.mp4,1\n")
    trainee = Trainee(analyst)
    trainee.drop(cohort)
    trainee.choose(trainee.form.target, "A")
    trainee.drop(labels)
    trainee.train()
    assert "gives no value to any of the drives" in trainee.failure.text()
    assert not trainee.result_panel.isVisible() and trainee.start_button.isEnabled()


def test_a_cancelled_study_resumes_and_ends_with_the_window(analyst, cohort):
    trainee = Trainee(analyst)
    trainee.drop(cohort)
    trainee.form.full.setFocus()
    trainee.press("Space")
    trainee.click(trainee.start_button)
    analyst.wait(lambda: any(trainee.runner.folder.rglob("[!.]*.h5")))
    trainee.click(trainee.progress.cancel)
    analyst.wait(lambda: not trainee.runner.running)
    assert not multiprocessing.active_children()
    assert trainee.start_button.text() == "Resume &training"

    # Another study in the meantime must not take the folder that holds the fits.
    trainee.form.full.setChecked(False)
    assert trainee.start_button.text() == "&Train"
    other = trainee.runner.find_folder(trainee.form.choices, trainee.dialog._paths)
    assert not other.exists()
    other.mkdir()
    (other / "report.html").touch()
    trainee.form.full.setChecked(True)

    trainee.press("Esc")
    again = TrainingDialog(analyst.window)
    again.bring_up()
    analyst.wait(lambda: again.start_button.isEnabled())
    assert again.form.choices == trainee.form.choices
    assert again.start_button.text() == "Resume &training"
    analyst.click(again.start_button)
    assert again.runner.running
    analyst.wait(multiprocessing.active_children)
    analyst.window.close()
    assert not (again.runner.running or again.isVisible() or multiprocessing.active_children())
    assert not list(ModelStore().folder.glob("*.lidmodel"))


def test_a_study_whose_process_dies_is_not_taken_for_a_success(analyst, cohort):
    trainee = Trainee(analyst)
    trainee.drop(cohort)
    trainee.click(trainee.start_button)
    analyst.wait(multiprocessing.active_children)
    multiprocessing.active_children()[0].kill()
    analyst.wait(lambda: not trainee.runner.running)
    assert "broke off" in trainee.failure.text() and trainee.start_button.isEnabled()


def test_the_search_of_an_endless_folder_can_be_stopped(analyst, cohort, tmp_path, monkeypatch):
    trainee = Trainee(analyst)
    trainee.drop(cohort)
    endless = repeat((tmp_path, [], []))
    monkeypatch.setattr(
        "lidwatch.core.training.experiment.drives.os.walk", lambda *_, **__: endless
    )
    trainee.add([tmp_path])
    analyst.wait(lambda: trainee.is_told("Looking for reviews"))
    trainee.click(trainee.stop_button)
    assert trainee.start_button.isEnabled() and not trainee.stop_button.isVisible()
    assert len(trainee.column(0)) == 4


@pytest.mark.parametrize(
    ("stage", "shown"), [("Training the TCN", "training the TCN"), ("AdaBoost", "AdaBoost")]
)
def test_names_in_a_stage_keep_their_capitals(themed, stage, shown):
    task = Task("Net study", iter([]), None)
    row = TaskProgress(task)
    task.progress = Progress(stage, 1, 4)
    task.progressed.emit()
    assert row.text.text() == f"Net study · {shown} · 25%"


def test_a_review_that_has_gone_is_left_out(analyst, cohort):
    trainee = Trainee(analyst)
    trainee.drop(cohort)
    trainee.press("Esc")
    shutil.rmtree(cohort / "driver-02.csv.lidwatch")
    assert Trainee(analyst).column(4) == ["", "Left out: not found", "", ""]


def test_namesakes_are_told_apart_by_their_folders():
    folders = "t/ann/cam/face.mp4", "t/bo/cam/face.mp4", "t/bo/cam/road.mp4"
    drives = [ListedDrive(Path(f"{folder}.lidwatch"), Path(folder).name) for folder in folders]
    assert list(map(Path, make_unique_titles(drives))) == [
        Path(name) for name in ("ann/cam/face.mp4", "bo/cam/face.mp4", "road.mp4")
    ]


def test_each_study_gets_only_the_choices_that_are_on_show():
    left = {"labels": '"old labels.csv"', "tests": "pvt.csv", "indices": "i.csv", "window_s": 60}
    forest = TrainingChoices(target="KSS", **left).options
    assert (forest.target, forest.labels, forest.window_s) == ("KSS", None, 60)
    net = TrainingChoices("tcn", "labels", full=True, **left).options
    assert (net.net, net.labels, net.window_s) == ("tcn", Path("old labels.csv"), None)
    ready = TrainingChoices(IMPAIRMENT, source="indices", **left)
    assert (ready.options.tests, ready.options.threshold) == (Path("i.csv"), None)
    assert not ready.needs_drives


def test_a_model_that_is_no_better_is_said_to_be_and_still_is_next_time(analyst, tmp_path):
    report = tmp_path / "report.html"
    report.touch()
    ExperimentRunner(analyst.window)._save_outcome(
        ExperimentResult("MSE 2.1 against 2.0", False, report, None, "forest-1")
    )
    result = Trainee(analyst).result_panel
    assert result.isVisible() and "does not beat the baseline" in result.verdict.text()
    assert result.use_button.text().endswith("anyway") and not result.use_button.isEnabled()
