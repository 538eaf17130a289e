"""The main job from end to end. test_no_network.py runs it in a process that it watches."""

from click.testing import CliRunner
from support.drives import render_video

from lidwatch.cli.main import main
from lidwatch.core.video.demo.script import DriveScript, ScriptedClosure

DRIVE = DriveScript(3, [ScriptedClosure(1, hold=0.8)])


def test_the_main_job(analyst, tmp_path, monkeypatch):
    monkeypatch.setattr("tqdm.tqdm.monitor_interval", 0)  # Its thread would count as leaked.
    analyst.open(render_video(DRIVE, tmp_path / "drive.mp4", DRIVE.times(12)))
    analyst.wait_for_jobs()
    analyst.press("Right", "2", "Ctrl+R")
    analyst.wait_for_jobs()
    assert "re-run" in analyst.status() and analyst.review.state.corrected[1]
    for key in "Ctrl+E", "export_tables":
        analyst.press(key)
        analyst.click(analyst.dialog().export_button)
        analyst.wait_for_jobs()
    out = tmp_path / "drive-export"
    for option, name in ("--report", "a.html"), ("--report", "a.pdf"), ("--xlsx", "a.xlsx"):
        CliRunner().invoke(main, ["export", str(analyst.review.folder), option, str(out / name)])
    assert {path.suffix for path in out.iterdir()} >= {".csv", ".mp4", ".html", ".pdf", ".xlsx"}
