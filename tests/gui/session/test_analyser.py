from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QMessageBox
from support.reviews import model_of
from support.two_drivers import EMPTY_SEAT, LEFT_FACE, two_drivers

from lidwatch.core.eyes.kinds import EventKind
from lidwatch.core.eyes.states import Detection
from lidwatch.core.eyes.store import save_states
from lidwatch.core.review.model_store import ModelStore
from lidwatch.core.review.queue import QueueScope, QueueSort, QueueView
from lidwatch.core.utils.model_file import ModelFile
from lidwatch.gui.viewer.readouts import read_eye_state


def cell(table, row, column):
    return table.model().index(row, column).data()


def agree(analyst):
    box = analyst.dialog()
    (button,) = [b for b in box.buttons() if box.buttonRole(b) == QMessageBox.DestructiveRole]
    analyst.click(button)


def models(analyst):
    analyst.press("models")
    analyst.wait_for_jobs()
    return analyst.dialog()


def test_choose_a_classifier_step_through_the_changes_and_go_back_after_a_restart(reviewing):
    review = reviewing.review
    save_states(
        review.folder,
        model_of("." * len(review.state.times), provenance=review.state.model.provenance),
    )
    review.reload()
    before = reviewing.review.state.states
    dialog = models(reviewing)
    reviewing.press("Down")
    assert "EAR thresholds" in dialog.card.toPlainText()
    reviewing.press("Return")
    reviewing.wait_for_jobs()
    assert reviewing.window.status.settings_row.classifier.text() == "Classifier: EAR thresholds"
    changes = reviewing.review.rerun_changes()
    assert reviewing.lists.changes.isVisible()
    reviewing.wait(reviewing.lists.changes.table.model().rowCount)
    assert reviewing.lists.changes.table.model().rowCount() == len(changes) > 1
    assert reviewing.lists.changes.figures.itemAtPosition(1, 0).widget().text() == "Microsleeps"
    reviewing.press("next_change", "next_change")
    assert reviewing.frame() == changes[1].event.start_frame
    reviewing.press("previous_change")
    assert reviewing.frame() == changes[0].event.start_frame

    folder = reviewing.review.folder
    reviewing.press("Ctrl+W")
    reviewing.open(folder)
    reviewing.press("go_back")
    reviewing.wait_for_jobs()
    np.testing.assert_array_equal(reviewing.review.state.states, before)
    assert (
        reviewing.window.status.settings_row.classifier.text()
        == "Classifier: Appearance and EAR joined"
    )
    assert not reviewing.window.commands["go_back"].isEnabled()


def test_models_are_exported_imported_and_removed(analyst, tmp_path):
    dialog, path = models(analyst), tmp_path / "sent.lidmodel"
    path.write_text("notes")
    dialog.import_file(path)
    analyst.wait_for_jobs()
    assert "sent.lidmodel: is damaged" in dialog.failure.text()
    dialog.advanced.setChecked(True)
    dialog.list.setCurrentRow([entry.key for entry in dialog.entries].index("forest"))
    assert not (dialog.use_button.isEnabled() or dialog.remove_button.isEnabled())
    for work in dialog.export_to, dialog.import_file:
        work(path)
        analyst.wait_for_jobs()
    assert dialog.selected.key == "forest"
    model = ModelFile.load(path)
    replace(model, card=replace(model.card, name="Sent")).save(path)
    dialog.import_file(path)
    analyst.wait_for_jobs()
    assert dialog.selected.source == "yours"
    analyst.click(dialog.remove_button)
    agree(analyst)
    analyst.wait_for_jobs()
    assert not list(ModelStore().folder.iterdir())
    dialog.close()


def test_fully_open_frames_are_marked_and_cleared(reviewing):
    reviewing.press("I", "Right", "Right", "O", "fully_open")
    reviewing.wait_for_jobs()
    assert reviewing.review.state.model.provenance["fully_open"] == [[0, 2]]
    reviewing.press("clear_fully_open")
    reviewing.wait_for_jobs()
    assert reviewing.review.state.model.provenance["fully_open"] == []


def test_confidence_is_shown_and_an_unclear_eye_is_not_called_hidden(reviewing):
    reviewing.workspace.queue.cursor.set_view(QueueView(QueueScope.BLINKS, sort=QueueSort.START))
    assert cell(reviewing.queue_panel.table, 0, 3) == "90%"
    assert "90% confidence" in read_eye_state(reviewing.review.state, 0).note
    review = reviewing.review
    model = replace(review.state.model, detections={EventKind.YAWN: [Detection(25, 40)]})
    model.state[:20] = 3
    review.show_results(review.state.signals, model)
    reviewing.session.changed.emit()
    reviewing.settle()
    assert read_eye_state(review.state, 5).note == "unclear"
    assert cell(reviewing.queue_panel.table, 1, 1).endswith("blink (yawn)")


@pytest.mark.slow
def test_the_driver_is_chosen_by_key_by_click_and_by_region(analyst, tmp_path):
    def on_screen(x, y):
        return analyst.video.to_screen().map(QPointF(x, y)).toPoint()

    def choose():
        analyst.press("choose_driver")
        analyst.wait(lambda: analyst.picker.faces)

    def events():
        analyst.wait_for_jobs()
        assert analyst.review.state.up_to_date
        return len(analyst.review.state.events)

    analyst.open(two_drivers(tmp_path / "two.mp4"))
    choose()
    assert "every correction is kept" in analyst.picker.banner.message.text()
    analyst.press("Tab", "Return")
    assert events() == 2
    choose()
    analyst.click(analyst.picker, on_screen(*LEFT_FACE))
    assert events() == 1
    choose()
    x, y, width, height = EMPTY_SEAT
    analyst.drag(analyst.picker, on_screen(x + width, y), on_screen(x + 4, y + height - 4))
    assert events() == 0
    assert "No face was found in the region" in analyst.notices.notice.message.text()
    analyst.press("choose_driver", "Esc", "go_back")
    assert not analyst.picker.isVisible()
    agree(analyst)
    assert events() == 1
