import numpy as np
import pytest

from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.utils.jobs import finish
from lidwatch.core.video.demo import drowsy_drive
from lidwatch.core.video.demo.render import DriverRenderer, render_drive
from lidwatch.core.video.demo.script import DriverPose, DriveScript, ScriptedClosure
from lidwatch.core.video.sources.video_file import load_video


@pytest.fixture
def short_demo(monkeypatch):
    monkeypatch.setattr(drowsy_drive, "make_drowsy_script", lambda: DriveScript(0.2))


def test_a_rendered_video_shows_the_script_at_the_times_asked_for(tmp_path):
    drive = DriveScript(2, [ScriptedClosure(0.2, hold=0.3)], absences=[(1.5, 2)])
    times = [0, 0.05, 0.4, 0.9, 1.3, 1.49, 1.5]
    finish(render_drive(drive, tmp_path / "drive.mp4", times))
    recording, camera = load_video(tmp_path / "drive.mp4"), DriverRenderer()
    assert recording.synthetic
    assert recording.times.starts == pytest.approx(times, abs=1e-4)
    drawn = np.array([camera.render(pose) for pose in drive.poses(times)], float)
    with recording.reader(grey=True) as reader:
        nearest = [((drawn - frame) ** 2).sum(axis=(1, 2)).argmin() for frame in reader.frames()]
    assert np.array_equal(drawn[nearest], drawn)


def test_an_image_does_not_depend_on_those_before_it():
    camera = DriverRenderer()
    first = camera.render(DriverPose())
    camera.render(DriverPose(covered=1, mouth=1, x=30, y=200, lean=0.7))
    assert np.array_equal(camera.render(DriverPose()), first)


def test_the_demo_is_drawn_once_and_touches_nothing_else(tmp_path, short_demo):
    (tmp_path / "demo.mp4").write_text("mine")
    path = finish(drowsy_drive.make_demo(tmp_path))
    assert len(load_video(path).times) == 5
    progress = []
    assert finish(drowsy_drive.make_demo(tmp_path), progress.append) == path
    assert progress == []
    assert (tmp_path / "demo.mp4").read_text() == "mine"


def test_a_cancelled_demo_leaves_no_file(tmp_path):
    job = drowsy_drive.make_demo(tmp_path)
    next(job)
    job.close()
    assert list(tmp_path.iterdir()) == []


def test_a_folder_that_cannot_be_made_is_explained(tmp_path, short_demo):
    (tmp_path / "file").touch()
    with pytest.raises(LidwatchError, match="cannot write"):
        finish(drowsy_drive.make_demo(tmp_path / "file" / "demo"))
