import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from support.attachments import attached, write_rows
from support.numbered_video import number_in, numbered_video

from lidwatch.core.attachments import Mark
from lidwatch.core.review import Review
from lidwatch.core.video.sources import load_video
from lidwatch.gui.panels.attachments.lanes import round_limits
from lidwatch.gui.viewer.painting import qimage_to_array


def drop(analyst, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    action, button = Qt.DropAction.CopyAction, Qt.MouseButton.LeftButton
    analyst.window.dropEvent(
        QDropEvent(QPointF(9, 9), action, data, button, Qt.KeyboardModifier.NoModifier)
    )
    wait_for_attachments(analyst)


def wait_for_attachments(analyst):
    analyst.wait_for_jobs()
    analyst.wait(lambda: not analyst.workspace.attachments.quiet_tasks.running)


def numbers_shown(analyst):
    """Return the number in each side view's picture, once its decoder has caught up."""
    analyst.frame()
    cameras = [view.camera for view in analyst.workspace.attachments.side_views.views.values()]
    analyst.wait(lambda: all((c.decoded and c.decoded.frame) == c.due for c in cameras))
    return {
        each.view.name: each.decoded and number_in(qimage_to_array(each.decoded.image)[..., :3])
        for each in cameras
    }


def test_every_view_shows_the_right_frame_after_a_seek_a_step_and_a_minute_of_play(
    analyst, tmp_path, monkeypatch
):
    monkeypatch.setattr("lidwatch.gui.session.analyser.Analyser.analyse", lambda *_: None)
    quick = {"size": (64, 32), "options": {"preset": "ultrafast", "g": "50"}}
    drive = numbered_video(tmp_path / "drive.mp4", 660, fps=10, **quick)
    with Review.for_recording(load_video(drive)) as review:
        attached(review, numbered_video(tmp_path / "slow.mp4", 300, fps=4, **quick), offset_s=2.03)
        fast = numbered_video(tmp_path / "fast.mp4", 1800, fps=25, **quick)
        attached(review, fast, marks=[Mark(3.01, 0), Mark(3.01 + 50.5, 50)])

    def expected(frame):
        slow = int(np.floor((frame / 10 - 2.03) * 4))
        return {
            "slow.mp4": slow if slow >= 0 else None,
            "fast.mp4": int(25 * (3.011 + 0.101 * frame)),
        }

    analyst.open(drive)
    wait_for_attachments(analyst)
    for frame in 0, 431, 25:
        analyst.go_to(frame)
        assert numbers_shown(analyst) == expected(frame)
        for key, step in ("Right", 1), ("Right", 2), ("Left", 1):
            analyst.press(key)
            assert numbers_shown(analyst) == expected(frame + step)

    analyst.player.play(40)
    analyst.wait(lambda: analyst.player.frame > 300)
    for view in analyst.workspace.attachments.side_views.views.values():
        analyst.wait(
            lambda view=view: view.camera.decoded.frame > expected(100)[view.camera.view.name]
        )
    analyst.wait(lambda: analyst.player.frame > 626)
    analyst.player.pause()
    assert numbers_shown(analyst) == expected(analyst.frame())


def test_dropped_logs_become_lanes_and_undo_takes_them_away(reviewing, tmp_path):
    def lanes():
        return {lane.title: lane for lane in reviewing.timeline.plots.lanes}

    drop(
        reviewing, write_rows(tmp_path / "can.csv", "t,speed_kmh", ((s, 69 + s) for s in range(10)))
    )
    drop(reviewing, write_rows(tmp_path / "dms.csv", "time_s,type", [(8, "drowsy")]))
    reviewing.go_to(100)
    reviewing.window.grab()
    state, panel = reviewing.review.state, reviewing.workspace.attachments.panel
    assert lanes()["Speed"].describe_frame(state, 100) == "72 km/h"
    assert lanes()["Warnings"].describe_frame(state, 100) == "not warned"
    assert (
        panel.at_event.text() == "Microsleep: speed 72 km/h · 20 m with the eyes shut · not warned"
    )

    panel.rules.click()
    reviewing.dialog().late.setValue(5)
    reviewing.dialog().accept()
    reviewing.settle()
    assert "0 warned in time, 1 late" in panel.summary.text()
    reviewing.press("undo", "undo", "undo")
    assert not {"Speed", "Warnings"} & lanes().keys()


def test_a_refused_file_can_be_attached_with_other_settings(reviewing, tmp_path):
    drop(reviewing, write_rows(tmp_path / "can.csv", "t,hr", ((500 + s, s) for s in range(10))))
    dialog = reviewing.dialog()
    assert (
        "can.csv: does not overlap" in dialog.failure.text() and "--" not in dialog.failure.text()
    )
    dialog.from_start.setChecked(True)
    dialog.accept()
    wait_for_attachments(reviewing)
    assert reviewing.review.state.attachments.channels[0].values_at(3) == [3]


def test_a_dropped_camera_is_aligned_by_marking_two_moments(reviewing, tmp_path):
    drop(reviewing, numbered_video(tmp_path / "road.mp4", 100, fps=10))
    reviewing.dialog().defaultButton().click()
    wait_for_attachments(reviewing)
    mark = reviewing.workspace.attachments.panel.aligning.mark
    for in_camera, in_drive, number in (60, 30, 20), (240, 243, 90):
        reviewing.go_to(in_camera)
        mark.click()
        reviewing.go_to(in_drive)
        assert numbers_shown(reviewing) == {"road.mp4": number}
        mark.click()
        wait_for_attachments(reviewing)
        assert numbers_shown(reviewing) == {"road.mp4": number}
    (camera,) = reviewing.review.state.attachments.items
    assert camera.alignment.rate == pytest.approx(7.1 / 7)


def test_a_missing_camera_is_reported_and_the_review_goes_on(analyst, analysed_video, tmp_path):
    with Review.for_recording(load_video(analysed_video)) as review:
        attached(review, numbered_video(tmp_path / "road.mp4", 9))
    (tmp_path / "road.mp4").unlink()
    analyst.open(analysed_video)
    wait_for_attachments(analyst)
    attachments = analyst.workspace.attachments
    assert "road.mp4 is missing" in attachments.missing.message.text()
    assert not attachments.side_views.isVisible()
    analyst.go_to(50)


@pytest.mark.parametrize(
    ("values", "limits"),
    [
        ((83.2, 99.1), (83, 101)),
        ((-0.18, 1.31), (-0.2, 1.4)),
        ((0, 130), (0, 140)),
        ((5, 5), (5, 7)),
    ],
)
def test_a_lane_s_scale_has_round_ends(values, limits):
    assert round_limits(*values) == pytest.approx(limits)
