from lidwatch.core.exchange.exporting.formats import FORMATS


def written(tmp_path):
    paths = (tmp_path / "drive-export").iterdir()
    return {path.name for path in paths if not path.name.endswith(".origin.json")}


def test_the_dialog_writes_every_format_and_remembers_the_choice(reviewing, tmp_path):
    reviewing.press("Ctrl+Shift+E")
    for ending, box in reviewing.dialog().boxes.items():
        box.setChecked("report" not in ending)
    reviewing.press("Return")
    reviewing.wait_for_jobs()
    endings = {f.endings[0] for name, f in FORMATS.items() if name != "report"}
    assert written(tmp_path) == {f"drive{ending}" for ending in endings}

    reviewing.press("Ctrl+Shift+E")
    dialog = reviewing.dialog()
    assert set(dialog.ticked) == endings
    for box in dialog.boxes.values():
        box.setChecked(False)
    assert not dialog.export_button.isEnabled()
    reviewing.press("Esc")


def test_the_report_has_its_own_key(reviewing, tmp_path):
    reviewing.press("Ctrl+Alt+R", "Return")
    reviewing.wait_for_jobs()
    assert written(tmp_path) == {"drive-report.html", "drive-report.pdf"}


def test_an_origin_without_its_table_needs_no_question(reviewing, tmp_path):
    (tmp_path / "drive-export").mkdir()
    (tmp_path / "drive-export" / "drive-events.csv.origin.json").write_text("{}")
    reviewing.press("Ctrl+Shift+E", "Return")
    reviewing.wait_for_jobs()
    assert "drive-events.csv" in written(tmp_path)
