from support.numbered_video import numbered_video
from support.signal_tables import OPENING, STARTS, eyelid_table, openface_table

from lidwatch.core.eyes.states import EyeState
from lidwatch.gui.dialogs.signal_table import MappingDialog


def mapping_dialog(analyst):
    analyst.wait(lambda: isinstance(analyst.dialog(), MappingDialog))
    analyst.wait(analyst.dialog().open_button.isEnabled)
    return analyst.dialog()


def test_a_review_without_video_is_edited_rerun_and_reopened(analyst, tmp_path):
    path = eyelid_table(tmp_path / "ögon.csv")
    analyst.open(path)
    analyst.go_to(250)
    analyst.window.commands["set_closed"].trigger()
    analyst.window.commands["rerun"].trigger()
    analyst.wait_for_jobs()
    folder = analyst.review.folder
    path.unlink()
    analyst.open(folder)
    assert not analyst.review.state.has_video and analyst.review.state.up_to_date
    assert analyst.review.state.states[[30, 170, 250]].tolist() == [0, 2, 2]


def test_other_column_names_are_mapped_with_a_preview(analyst, tmp_path):
    header = "Night 3; <b>\nTime (ms),Pupil,Lid gap"
    analyst.window.open(eyelid_table(tmp_path / "a.csv", header, (1e3 * STARTS, STARTS, OPENING)))
    dialog = mapping_dialog(analyst)
    assert str(dialog.mapping) == "time=time (ms),eyelid=lid gap"
    assert dialog.trace.signals.ear[170] == 0
    dialog.unit.setCurrentIndex(1)
    analyst.wait(lambda: "not seconds" in dialog.verdict.text())
    assert not dialog.open_button.isEnabled()
    dialog.unit.setCurrentIndex(2)
    mapping_dialog(analyst).open_button.click()
    analyst.wait(lambda: analyst.navigator.has_review)
    assert analyst.review.state.states[170] == EyeState.CLOSED


def test_signals_are_opened_with_their_video(analyst, tmp_path):
    path = openface_table(tmp_path / "a.csv")
    analyst.press("open_signals")
    chooser = analyst.dialog()
    chooser.hide()
    chooser.fileSelected.emit(str(path))
    dialog = mapping_dialog(analyst)
    dialog.set_video(numbered_video(tmp_path / "drive.mp4", len(STARTS)))
    dialog.open_button.click()
    analyst.wait(lambda: analyst.navigator.has_review and analyst.player.decoded.geometry)
    assert analyst.review.state.has_video and analyst.review.state.states[170] == EyeState.CLOSED


def test_the_answer_is_remembered_for_tables_with_the_same_columns(analyst, tmp_path):
    columns = 1e3 * STARTS, 1 - OPENING
    analyst.window.open(eyelid_table(tmp_path / "a.csv", "ms,channel 7", columns))
    dialog = mapping_dialog(analyst)
    assert str(dialog.mapping) == "time=ms,closure=channel 7"
    dialog.open_button.click()
    analyst.wait(lambda: analyst.navigator.has_review)
    analyst.window.open(eyelid_table(tmp_path / "b.csv", "ms,channel 7", columns))
    analyst.wait(lambda: analyst.navigator.has_review and analyst.review.state.name == "b.csv")
    assert analyst.review.state.states[[30, 170]].tolist() == [0, 2]


def test_a_table_of_frames_asks_for_its_rate(analyst, tmp_path):
    columns = range(len(STARTS)), 0.05 + 0.25 * OPENING
    analyst.window.open(eyelid_table(tmp_path / "a.csv", "frame,EAR2D6_r", columns))
    analyst.wait(lambda: isinstance(analyst.dialog(), MappingDialog))
    assert not analyst.dialog().open_button.isEnabled()
    analyst.dialog().rate.setValue(30)
    dialog = mapping_dialog(analyst)
    assert "Recognised as JeFaPaTo" in dialog.verdict.text() and str(dialog.mapping) == "fps=30.0"
    dialog.open_button.click()
    analyst.wait(lambda: analyst.navigator.has_review)
    assert analyst.review.state.times.duration == 10
