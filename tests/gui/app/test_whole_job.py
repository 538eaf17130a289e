"""One drive from opening to export, with real analysis and real keys."""

import csv

import pytest

from lidwatch.core.eyes.states import EyeState
from lidwatch.core.utils.jobs import finish
from lidwatch.core.video.demo.render import render_drive
from lidwatch.core.video.demo.script import DriveScript, ScriptedClosure
from lidwatch.core.video.sources.video_file import load_video

DRIVE = DriveScript(8, [ScriptedClosure(1.5), ScriptedClosure(3.5, hold=1.0), ScriptedClosure(6.5)])


def rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.mark.slow
def test_analyse_watch_correct_rerun_export_and_reopen(analyst, tmp_path):
    path = tmp_path / "drive.mp4"
    finish(render_drive(DRIVE, path, DRIVE.times(20)))
    analyst.open(path)
    assert analyst.window.windowTitle().startswith("drive.mp4 (synthetic)")
    assert (analyst.frame(), analyst.player.rate) == (0, 0)

    analyst.press("Space")
    analyst.wait(lambda: analyst.player.frame > 0)
    assert analyst.analyser.running
    analyst.press("Space")
    paused = analyst.frame()
    analyst.press("Right", "Right", "Left")
    assert analyst.frame() == paused + 1
    analyst.wait_for_jobs()

    blink, microsleep, last_blink = analyst.review.state.events
    assert (blink.kind, microsleep.kind, last_blink.kind) == ("blink", "microsleep", "blink")
    assert analyst.player.decoded.geometry is not None
    analyst.press("Home", "Down", "Down")
    assert analyst.frame() == microsleep.start_frame
    analyst.press("Up", "Left", "2")
    fixed = blink.start_frame - 1
    assert analyst.review.state.events[0].start_frame == fixed
    analyst.press("Ctrl+Z")
    assert analyst.review.state.events[0].start_frame == blink.start_frame
    analyst.press("Ctrl+Shift+Z", "Ctrl+R")
    analyst.wait_for_jobs()
    assert "re-run" in analyst.status()
    assert analyst.review.state.events[0].start_frame == fixed

    for key in ("Ctrl+E", "export_tables"):
        analyst.press(key)
        analyst.click(analyst.dialog().export_button)
        analyst.wait_for_jobs()
    exported = tmp_path / "drive-export"
    (clip,) = exported.glob("*.mp4")
    expected_s = microsleep.duration_ms / 1000 + 4
    assert load_video(clip).times.duration == pytest.approx(expected_s, abs=0.04)
    assert rows(exported / "drive-frames.csv")[fixed]["source"] == "reviewer"
    statuses = [row["status"] for row in rows(exported / "drive-events.csv")]
    assert statuses == ["edited", "unreviewed", "unreviewed"]
    assert len(rows(exported / "drive-windows.csv")) == 1

    folder = analyst.review.folder
    analyst.press("Ctrl+W")
    analyst.open(folder)
    assert not analyst.analyser.running
    assert analyst.frame() == fixed
    reading = analyst.eyes.readouts.read_values()["Eye state"]
    assert reading.state is EyeState.CLOSED
    assert "reviewer" in reading.note
