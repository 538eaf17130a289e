import csv
from contextlib import closing

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QDesktopServices
from PySide6.QtTest import QTest

from lidwatch.core.exchange.clips.cutting import write_clips
from lidwatch.core.exchange.exporting.formats import FORMATS
from lidwatch.core.review.queue import QueueScope, QueueSort, QueueView
from lidwatch.gui.dialogs.exported import ExportedNote
from lidwatch.gui.widgets.tasks import TaskProgress


def cuts(tmp_path):
    (index,) = (tmp_path / "drive-export").glob("*clips.csv")
    with index.open(newline="", encoding="utf-8") as file:
        return [
            (int(r["clip_start_frame"]), int(r["clip_end_frame"])) for r in csv.DictReader(file)
        ]


@pytest.mark.parametrize(
    ("choice", "expected"),
    [("matching", [(75, 179)]), ("selected", [(15, 95), (185, 265)]), ("range", [(185, 261)])],
)
def test_clips_of_each_kind_of_choice(reviewing, tmp_path, choice, expected):
    reviewing.workspace.queue.cursor.set_view(
        QueueView(QueueScope.EVERYTHING, sort=QueueSort.START)
    )
    reviewing.click_row(0)
    reviewing.click_row(2, modifier=Qt.KeyboardModifier.ControlModifier)
    reviewing.go_to(200)
    reviewing.press("I", "Right", "O", "Ctrl+E")
    dialog = reviewing.dialog()
    reviewing.click(getattr(dialog, choice), QPoint(8, 8))
    dialog.lead_in.setValue(0.5)
    reviewing.press("Return")
    reviewing.wait_for_jobs()
    assert cuts(tmp_path) == expected


def test_a_rejected_microsleep_leaves_nothing_to_export(reviewing):
    reviewing.press("Down", "Down", "X", "Ctrl+E")
    assert not reviewing.dialog().export_button.isEnabled()
    reviewing.press("Esc")


def test_nothing_is_overwritten_without_a_yes(reviewing, tmp_path):
    earlier = tmp_path / "drive-export" / "drive-events.csv"
    earlier.parent.mkdir()
    earlier.write_text("mine")
    reviewing.press("export_tables", "Return")
    assert earlier.name in reviewing.dialog().text()
    reviewing.press("Return")
    reviewing.wait_for_jobs()
    assert [path.read_text() for path in earlier.parent.iterdir()] == ["mine"]

    reviewing.press("export_tables", "Return")
    reviewing.click(next(b for b in reviewing.dialog().buttons() if b.text() == "Replace"))
    reviewing.wait_for_jobs()
    assert earlier.read_text().startswith("kind,")


def test_a_folder_that_cannot_be_made_is_named(reviewing, tmp_path):
    (tmp_path / "drive-export").write_text("a file in the way")
    reviewing.press("Ctrl+E", "Return")
    reviewing.wait_for_jobs()
    assert "drive-export" in reviewing.notices.failure.message.text()


@pytest.mark.parametrize("way", ["button", "key", "close"])
def test_a_stopped_export_leaves_no_part_of_a_file(reviewing, tmp_path, monkeypatch, way):
    def endless(plan, origin):
        with closing(write_clips(plan, origin)) as job:
            for progress in job:
                while progress.done == 3:
                    yield progress

    monkeypatch.setattr("lidwatch.gui.dialogs.exporting.write_clips", endless)
    reviewing.press("Ctrl+E", "Return")
    reviewing.wait(lambda: reviewing.window.tasks.running[0].progress.done == 3)
    if way == "button":
        reviewing.click(reviewing.window.findChildren(TaskProgress)[-1].cancel)
    elif way == "key":
        reviewing.press("cancel")
    else:
        reviewing.press("Ctrl+Q", "Return")
        assert reviewing.window.tasks.running, "quitting asks first, and Cancel is the default"
        reviewing.press("Ctrl+Q")
        reviewing.click(next(b for b in reviewing.dialog().buttons() if b.text() == "Stop"))
        assert not reviewing.window.isVisible()
    reviewing.wait_for_jobs()
    assert list((tmp_path / "drive-export").iterdir()) == []


def written(tmp_path):
    paths = (tmp_path / "drive-export").iterdir()
    return {path.name for path in paths if not path.name.endswith(".origin.json")}


def test_the_dialog_writes_every_format_and_remembers_the_choice(reviewing, tmp_path):
    reviewing.press("export_tables")
    for ending, box in reviewing.dialog().boxes.items():
        box.setChecked("report" not in ending)
    reviewing.press("Return")
    reviewing.wait_for_jobs()
    endings = {f.endings[0] for name, f in FORMATS.items() if name != "report"}
    assert written(tmp_path) == {f"drive{ending}" for ending in endings}

    reviewing.press("export_tables")
    dialog = reviewing.dialog()
    assert set(dialog.ticked) == endings
    for box in dialog.boxes.values():
        box.setChecked(False)
    assert not dialog.export_button.isEnabled()
    reviewing.press("Esc")


def test_the_report_comes_with_its_conclusion_its_clips_and_open_folder(
    reviewing, tmp_path, monkeypatch
):
    reviewing.press("export_report")
    reviewing.dialog().conclusion.setPlainText("Asleep for a second.")
    reviewing.press("Return")
    reviewing.wait_for_jobs()
    assert written(tmp_path) == {"drive-report.html", "drive-report.pdf", "clips"}
    folder, opened = tmp_path / "drive-export", []
    (clip,) = folder.glob("clips/*.mp4")
    page = (folder / "drive-report.html").read_text("utf-8")
    assert "Asleep for a second." in page and f'href="clips/{clip.name}"' in page

    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url.toLocalFile()))
    reviewing.click(reviewing.part(ExportedNote).open_button)
    assert opened == [folder.resolve().as_posix()]


def test_typing_in_the_report_dialog_writes_the_conclusion_and_edits_nothing(reviewing, tmp_path):
    reviewing.go_to(100)
    reviewing.press("T", "O", "H", "Esc", "export_report")
    reviewing.dialog().with_clips.setChecked(False)
    reviewing.dialog().boxes["-report.pdf"].setChecked(False)
    reviewing.press("A", "Space", "X", "Return", "U")
    QTest.keyClicks(reviewing.dialog().focusWidget(), "nsafe")
    reviewing.press("Ctrl+Return")
    reviewing.wait_for_jobs()
    state = reviewing.review.state
    assert (state.conclusion.text, state.corrected.any()) == ("a x\nunsafe", False)
    # The note was typed without Enter.
    assert ">oh<" in (tmp_path / "drive-export/drive-report.html").read_text("utf-8")


def test_a_conclusion_is_kept_when_the_export_is_cancelled(reviewing):
    reviewing.press("export_report")
    reviewing.dialog().conclusion.setPlainText("Half a thought")
    reviewing.press("Esc")
    assert reviewing.review.state.conclusion.text == "Half a thought"


def test_provenance_without_its_table_needs_no_question(reviewing, tmp_path):
    (tmp_path / "drive-export").mkdir()
    (tmp_path / "drive-export" / "drive-events.csv.origin.json").write_text("{}")
    reviewing.press("export_tables", "Return")
    reviewing.wait_for_jobs()
    assert "drive-events.csv" in written(tmp_path)
