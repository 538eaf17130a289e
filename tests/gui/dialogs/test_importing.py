from PySide6.QtCore import Qt

from lidwatch.core.eyes.states import EyeState

BORIS = """Time,Subject,Behavior,Comment,Status
5,driver,<b>down,=1+1,START
6,driver,<b>down,,STOP
1,passenger,talks,,POINT
"""


def choose(analyst, path, text):
    path.write_text(text, encoding="utf-8")
    analyst.press("import_labels")
    chooser = analyst.dialog()
    chooser.fileSelected.emit(str(path))
    chooser.reject()
    analyst.wait_for_jobs()
    return analyst.dialog()


def test_labels_are_mapped_previewed_and_undone_in_one_step(reviewing, tmp_path):
    dialog = choose(reviewing, tmp_path / "Zoë 1.csv", BORIS)

    def shows(text):
        reviewing.wait(lambda: text in dialog.preview.toPlainText())
        return dialog.import_button.isEnabled()

    assert not shows("Its labels are '<b>down', 'talks'")
    dialog.table.rows["driver"].setCheckState(0, Qt.CheckState.Checked)
    assert not shows("rows 2 to 3: not an eye state")
    dialog.table.boxes["<b>down"][0].setCurrentText("closed")
    assert shows("30 frames from open to closed")
    dialog.offset.setValue(100)
    assert not dialog.import_button.isEnabled()
    assert not shows("after the recording's end")
    dialog.offset.setValue(-1)
    assert shows("1 note added")
    assert not reviewing.review.history_steps
    reviewing.click(dialog.import_button)
    assert (reviewing.review.state.states[120:150] == EyeState.CLOSED).all()
    assert [note.text for note in reviewing.review.state.notes] == ["=1+1"]
    reviewing.press("Ctrl+Z")
    assert not (reviewing.review.state.corrected.any() or reviewing.review.state.notes)


def test_cancelling_imports_nothing(reviewing, tmp_path):
    dialog = choose(reviewing, tmp_path / "log.csv", "time_s,kss\n9,7\n")
    reviewing.wait(dialog.import_button.isEnabled)
    reviewing.press("Esc")
    assert not reviewing.review.history_steps


def test_a_bad_row_is_named(reviewing, tmp_path):
    failures = []
    reviewing.session.failed.connect(failures.append)
    assert choose(reviewing, tmp_path / "log.csv", "time_s,kss\nsoon,7\n") is None
    assert "log.csv: row 2: time_s 'soon' is not a number" in failures[0]
