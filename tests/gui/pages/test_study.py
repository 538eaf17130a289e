"""A study in the window: its table, its queue across drives, analyses and exports."""

import shutil
import time

import pytest
from click.testing import CliRunner
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel
from support.studies import make_study

from lidwatch.cli.main import main
from lidwatch.core.review.review import Review
from lidwatch.core.study.batch import runner
from lidwatch.core.utils.executors import InlineExecutor
from lidwatch.core.utils.jobs import Progress
from lidwatch.gui.pages.study.tables import DRIVE_COLUMNS


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    return make_study(tmp_path_factory.mktemp("study"))


@pytest.fixture
def folder(made, tmp_path):
    return shutil.copytree(made, tmp_path / "study")


@pytest.fixture
def studying(analyst, folder, monkeypatch):
    monkeypatch.setattr("lidwatch.gui.pages.study.watcher.MIN_PAUSE_S", 0.1)
    monkeypatch.setattr("lidwatch.gui.pages.study.watcher.BATCH_MS", 10)
    analyst.window.open(folder)
    read(analyst)
    return analyst


def read(analyst):
    window = analyst.window
    analyst.wait(lambda: window.navigator.on_study and window.navigator.study_session.page.listed)
    analyst.wait(
        lambda: not any(drive.pending for drive in window.navigator.study_session.page.listed)
    )


def rows(analyst):
    model = analyst.navigator.study_session.page.drives.model
    cells = [
        {column.field: model.index(row, at).data() for at, column in enumerate(DRIVE_COLUMNS)}
        for row in range(model.rowCount())
    ]
    return {row["name"]: row for row in cells}


def select(analyst, *names):
    page = analyst.navigator.study_session.page
    paths = [drive.path for drive in page.listed if drive.name in names]
    page.drives.select(set(paths), paths[0])


def at(analyst, name, frame):
    """Wait until the queue has opened a drive, then check its name and frame."""
    window = analyst.window
    analyst.wait(
        lambda: window.navigator.has_review and not window.navigator.study_session.queue.moving
    )
    analyst.wait(lambda: analyst.workspace.queue.cursor.targets_seen)
    assert (analyst.review.state.name, analyst.frame()) == (name, frame)


def verdicts(path):
    with Review.open(path, read_only=True) as review:
        return [(event.status.value, event.reason) for event in review.state.events]


def test_the_rows_are_sorted_filtered_and_follow_another_program(studying, folder):
    page, shown = studying.navigator.study_session.page, rows(studying)
    assert [shown["a.mp4"][field] for field in ("microsleeps", "peak_perclos", "progress")] == [
        *("2", "10.5%", "0 of 2")
    ]
    assert {text for text in shown["new.mp4"].values() if text} == {"new.mp4", "not analysed"}
    assert shown["broken.mp4"]["stage"] == "failed"
    page.sort_by([column.field for column in DRIVE_COLUMNS].index("microsleeps"))
    assert list(rows(studying))[:3] == ["a.mp4", "night/b.mp4", "calm.mp4"]
    studying.press("Ctrl+F", "N", "I", "G")
    assert list(rows(studying)) == ["night/b.mp4"]
    studying.press("Esc")
    with Review.open(folder / "a.mp4.lidwatch") as review:
        review.reject(review.state.events)
    studying.wait(lambda: rows(studying)["a.mp4"]["microsleeps"] == "0")
    assert rows(studying)["a.mp4"]["stage"] == "reviewed"


def test_a_drive_is_opened_edited_and_never_shown_with_its_old_metrics(studying):
    studying.press("Return")
    studying.wait(lambda: studying.navigator.has_review)
    studying.review.reject([studying.review.state.events.at(100)])
    studying.press("Ctrl+W")
    assert rows(studying)["a.mp4"]["microsleeps"] in ("", "1")
    read(studying)
    assert rows(studying)["a.mp4"]["microsleeps"] == "1"
    studying.press("Ctrl+W")
    assert not studying.navigator.has_study
    studying.press("Return")  # It heads the recent list.
    read(studying)


@pytest.mark.slow
def test_one_queue_moves_from_drive_to_drive_with_reasons_and_undo(studying, folder):
    a = folder / "a.mp4.lidwatch"
    studying.press("N")
    at(studying, "a.mp4", 100)
    studying.press("C")
    at(studying, "a.mp4", 300)
    studying.window.commands["reject_looking_down"].trigger()
    studying.window.commands["confirm"].trigger()  # Too soon: b is not on screen yet.
    at(studying, "b.mp4", 200)
    studying.wait(lambda: not studying.navigator.jobs)
    assert verdicts(a) == [("confirmed", ""), ("rejected", "looking down")]
    assert studying.review.undo_text is None
    studying.press("Ctrl+Z")
    at(studying, "a.mp4", 300)
    assert verdicts(a) == [("confirmed", ""), ("unreviewed", "")]
    studying.press("N")
    at(studying, "b.mp4", 200)
    studying.press("C")
    at(studying, "dark.mp4", 0)
    studying.press("0")
    at(studying, "a.mp4", 300)
    studying.press("C")
    assert studying.status() == "Everything in the study's queue is reviewed"
    studying.press("show_study")
    read(studying)
    assert rows(studying)["night/b.mp4"]["progress"] == "1 of 1"


def test_the_queue_skips_a_drive_that_someone_else_has_open(studying, folder):
    with Review.open(folder / "a.mp4.lidwatch"):
        studying.press("N")
        at(studying, "b.mp4", 200)
    assert "1 drive skipped" in studying.navigator.study_session.queue.banner.message.text()
    assert "open for editing" in studying.navigator.study_session.page.failure.message.text()


def test_a_review_opens_within_the_study_and_another_folder_replaces_it(studying, folder):
    studying.window.open(folder / "a.mp4.lidwatch")
    studying.wait(lambda: studying.navigator.has_review)
    assert studying.navigator.study_session.study.name == "study"
    studying.window.open(folder / "night")
    read(studying)
    assert list(rows(studying)) == ["b.mp4"]


def test_driver_ids_are_set_on_many_and_failures_named(studying):
    select(studying, "a.mp4", "new.mp4", "broken.mp4")
    studying.press("driver_id")
    QTest.keyClicks(studying.dialog().fields[0], "d 7")
    studying.press("Return")
    studying.wait(lambda: rows(studying)["new.mp4"]["driver_id"] == "d 7")
    read(studying)
    assert [row["driver_id"] for row in rows(studying).values()] == ["d 7", "", "", "", "d 7", "D2"]
    assert "broken.mp4" in studying.navigator.study_session.page.failure.message.text()


@pytest.mark.slow
def test_analyses_run_behind_an_open_drive_give_way_to_the_window_and_cancel(studying, monkeypatch):
    def endless(recording, folder, *_):
        while True:
            time.sleep(0.005)
            yield Progress("Analysing", 1, 4)

    window = studying.window
    with monkeypatch.context() as patch:
        patch.setattr("lidwatch.core.study.pipeline.analyse", endless)
        patch.setattr(runner, "ProcessExecutor", lambda _: InlineExecutor())
        studying.press("analyse_all")
        studying.wait(lambda: rows(studying)["new.mp4"]["stage"] == "analysing, 25%")
        studying.press("cancel")
        studying.wait(lambda: not window.navigator.jobs)
        read(studying)
        assert rows(studying)["new.mp4"]["stage"] == "not analysed"
        studying.press("analyse_all", "Return")
        studying.wait(
            lambda: window.navigator.has_review and window.navigator.study_session.backlog.running
        )
        assert studying.review.state.name == "a.mp4"
        studying.press("Ctrl+W")
        select(studying, "new.mp4")
        studying.press("Return")
        studying.wait(lambda: window.navigator.has_review)
    assert not studying.review.read_only
    studying.wait(lambda: not window.navigator.jobs)
    studying.press("Ctrl+W")
    studying.wait(lambda: rows(studying)["new.mp4"]["usable"] == "0%" and not window.navigator.jobs)


def test_exports(studying, folder):
    window, out = studying.window, folder / "study-export"
    studying.press("export_tables")
    studying.dialog().boxes[".xlsx"].setChecked(True)
    studying.press("Return")
    studying.wait(lambda: "Exported the tables of 6 drives" in studying.status())
    assert {path.name for path in out.iterdir()} == {
        *("study-summary.csv", "study-summary.csv.origin.json", "study-summary.xlsx")
    }
    select(studying, "night/b.mp4")
    for again in False, True:
        studying.press("Ctrl+E")
        studying.dialog().scope.selected.setChecked(True)
        studying.press("Return")
        studying.wait(lambda: not window.navigator.jobs)
        assert (studying.dialog() is not None) == again
    studying.dialog().close()
    assert len(list(out.glob("*.mp4"))) == 1


def test_a_blind_reviewer_comes_back_to_a_study_that_tells_nothing(studying):
    window = studying.window
    page = window.navigator.study_session.page
    page.sort_by([column.field for column in DRIVE_COLUMNS].index("microsleeps"))
    studying.press("Return")
    studying.wait(lambda: window.navigator.has_review)
    studying.press("blind")
    studying.wait(lambda: studying.review.state.blind)
    studying.press("Ctrl+W")
    read(studying)
    shown = rows(studying)
    assert list(shown) == sorted(shown)
    assert {text for text in shown["a.mp4"].values() if text} == {"a.mp4", "0:40", "analysed"}
    texts = " ".join(label.text() for label in page.findChildren(QLabel) if label.isVisible())
    assert not any(word in texts for word in ("microsleep", "usable", "reviewed"))
    closed = "next_row", "review_all", "study_lists", "export_clips", "export_tables", "train"
    assert not any(window.commands[name].isEnabled() for name in closed)
    select(studying, "night/b.mp4")
    studying.press("Return")
    studying.wait(lambda: window.navigator.has_review)
    assert (studying.review.state.name, studying.review.state.blind) == ("b.mp4", True)


def test_a_dropped_folder_opens_as_a_study(analyst, folder):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(folder)])
    keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    for kind in QDragEnterEvent, QDropEvent:
        event = kind(QPointF(9, 90), Qt.DropAction.CopyAction, data, *keys)
        QApplication.sendEvent(analyst.window, event)
        assert event.isAccepted()
    read(analyst)
    assert rows(analyst)["night/b.mp4"]["microsleeps"] == "1"


def test_the_blind_option_opens_a_study_that_tells_nothing(analyst, folder, monkeypatch):
    def run(path, out, fps, blind):
        analyst.window.opener.open(path, out, fps, blind)
        return 0

    monkeypatch.setattr("lidwatch.cli.open.run_window", run)
    refused = CliRunner().invoke(main, [str(folder / "a.mp4"), "--blind"])
    assert "--blind is for a folder" in refused.output
    assert CliRunner().invoke(main, [str(folder), "--blind"]).exit_code == 0
    read(analyst)
    shown = {text for text in rows(analyst)["a.mp4"].values() if text}
    assert shown == {"a.mp4", "0:40", "analysed"}
    analyst.press("Return")
    analyst.wait(lambda: analyst.navigator.has_review)
    assert analyst.review.state.blind


def test_a_drive_that_changes_keeps_the_other_rows_and_is_painted_again(studying, folder):
    drives = studying.navigator.study_session.page.drives
    select(studying, "calm.mp4", "night/b.mp4")
    resets, changed = [], set()
    drives.model.modelReset.connect(lambda: resets.append(True))
    drives.model.dataChanged.connect(lambda first, *_: changed.add(first.data()))
    before = drives.table.viewport().grab().toImage()
    with Review.open(folder / "a.mp4.lidwatch") as review:
        review.reject(review.state.events)
    studying.wait(lambda: rows(studying)["a.mp4"]["stage"] == "reviewed")
    assert "a.mp4" in changed and not resets
    assert {drive.name for drive in drives.selected} == {"calm.mp4", "night/b.mp4"}
    assert drives.table.viewport().grab().toImage() != before
