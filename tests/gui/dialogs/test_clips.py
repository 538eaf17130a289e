import cv2
import pytest
from PySide6.QtCore import QPoint
from support.signal_tables import eyelid_table

from lidwatch.core.events.events import EventStatus
from lidwatch.core.eyes.kinds import EventKind

BOX = QPoint(8, 8)


def test_the_count_follows_kind_status_and_length(reviewing):
    reviewing.press("Ctrl+E")
    dialog = reviewing.dialog()
    reviewing.click(dialog.kinds[EventKind.BLINK], BOX)
    assert dialog.matching.text().endswith("(3)")
    dialog.longest.setValue(0.5)
    assert [clip.first for clip in dialog.clips] == [30, 200]
    reviewing.click(dialog.statuses[EventStatus.UNREVIEWED], BOX)
    assert not dialog.export_button.isEnabled()
    reviewing.press("Esc")


def test_a_rejected_event_is_not_offered_by_default(reviewing):
    reviewing.review.reject(reviewing.review.state.events)
    reviewing.session.selected_events = list(reviewing.review.state.events)[:1]
    reviewing.press("Ctrl+E")
    dialog = reviewing.dialog()
    assert dialog.selected.isEnabled() and not dialog.clips
    reviewing.press("Esc")


def test_a_mask_stays_on_from_a_reel_to_a_still(reviewing, tmp_path):
    folder = tmp_path / "drive-export"
    reviewing.go_to(100)
    reviewing.press("export_still", "Return")
    reviewing.wait_for_jobs()
    reviewing.press("Ctrl+E")
    dialog = reviewing.dialog()
    for box in (dialog.masked, dialog.reel):
        reviewing.click(box, BOX)
    assert dialog.folder == tmp_path / "masked-export"
    dialog.folder_field.setText(str(folder))
    reviewing.press("Return")
    reviewing.wait_for_jobs()
    assert len(list(folder.glob("*-masked_reel.mp4"))) == 1
    assert f"{folder}, which also holds 1 unmasked file" in reviewing.status()
    reviewing.press("export_still")
    reviewing.dialog().folder_field.setText(str(folder))
    reviewing.press("Return")
    reviewing.wait_for_jobs()
    clean, masked = (cv2.imread(str(path)) for path in sorted(folder.glob("*frame100.png")))
    assert clean[:48].all() and not masked[:48].any()
    assert (masked[70, 40] == clean[70, 40]).all()


def test_an_image_of_the_plots(reviewing, tmp_path):
    reviewing.press("export_plots", "Return")
    reviewing.wait_for_jobs()
    assert cv2.imread(str(tmp_path / "drive-export" / "drive-plots-0-299.png")).std() > 10


@pytest.mark.parametrize("key", ["Ctrl+E", "export_still"])
def test_without_video_there_are_no_image_exports(reviewing, tmp_path, key):
    reviewing.open(eyelid_table(tmp_path / "lids.csv"))
    reviewing.wait(lambda: not reviewing.review.state.has_video)
    reviewing.press(key)
    assert reviewing.dialog() is None
    assert "has no frames" in reviewing.notices.failure.message.text()
