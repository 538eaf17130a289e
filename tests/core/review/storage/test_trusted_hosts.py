"""Recordings on file servers. Nothing here connects to one."""

import json
import sqlite3
import sys
from contextlib import closing
from pathlib import Path, PureWindowsPath

import pytest
from support.studies import analysed_drive, closures

from lidwatch.core.review.review import Review
from lidwatch.core.review.storage import trusted_hosts
from lidwatch.core.review.storage.trusted_hosts import is_trusted_path, trust_host_of
from lidwatch.core.study.drive import DriveStage
from lidwatch.core.study.study import Study
from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.utils.jobs import finish

LOCAL = PureWindowsPath("C:/reviews/drive.mp4.lidwatch")
SHARED = PureWindowsPath("//ours/reviews/drive.mp4.lidwatch")


@pytest.fixture(autouse=True)
def no_server_known(tmp_path, monkeypatch):
    monkeypatch.setattr(trusted_hosts, "user_state_path", lambda *_, **__: tmp_path / "state")


@pytest.mark.parametrize(
    "stored",
    [
        "//theirs/share/drive.mp4",
        r"\\theirs\share\drive.mp4",
        "//ours.theirs/share/drive.mp4",
        "//ours@SSL@443/share/drive.mp4",
        "//?/UNC/theirs/share/drive.mp4",
        "//./UNC/ours/../theirs/share/drive.mp4",
        "//?/GLOBALROOT/Device/Mup/theirs/share/drive.mp4",
    ],
)
def test_an_untrusted_server_is_not_followed(stored):
    trust_host_of(SHARED)
    for folder in LOCAL, SHARED, PureWindowsPath("//?/C:/reviews/drive.mp4.lidwatch"):
        assert not is_trusted_path(folder / stored, folder)


def test_disks_and_the_server_of_the_review_itself_are_followed():
    for stored in "../drive.mp4", "D:/drive.mp4", "//OURS/video/a.mp4", "//?/UNC/ours/video/a.mp4":
        assert is_trusted_path(SHARED / stored, SHARED)


def test_a_server_is_followed_once_the_user_has_pointed_to_it():
    stored = PureWindowsPath("//ours/video/drive.mp4")
    assert not is_trusted_path(stored, LOCAL)
    trust_host_of(PureWindowsPath("//Ours/other/first.mp4"))
    assert is_trusted_path(stored, LOCAL)


@pytest.mark.skipif(sys.platform != "linux", reason="there, //tmp/x is the local file /tmp/x")
def test_the_analyst_is_asked_once_and_the_stored_path_is_named(tmp_path, monkeypatch):
    video = tmp_path / "video" / "drive.mp4"
    folder = analysed_drive(video, closures(frames=10), out=tmp_path / "reviews")
    with closing(sqlite3.connect(folder / "review.sqlite")) as database, database:
        about = json.loads(database.execute("SELECT about FROM recording").fetchone()[0])
        database.execute(
            "UPDATE recording SET about = ?", [json.dumps(about | {"path": f"/{video}"})]
        )

    with Review.open(folder) as review, pytest.raises(LidwatchError, match=f"at /{video}, on a"):
        review.state.open_recording()
    assert review.state.name == "drive.mp4"
    (drive,) = finish(Study(folder.parent).read_drives())
    assert drive.stage is DriveStage.MISSING
    assert f"/{video}" in drive.problems[0]

    monkeypatch.setattr(Path, "resolve", Path.absolute)  # As on Windows, the server stays in it.
    with Review.open(folder, read_only=True) as review:
        review.relink(finish(review.state.load_recording(Path(f"/{video}"))))
    assert Review.open(folder, read_only=True).state.open_recording().path == Path(f"/{video}")
