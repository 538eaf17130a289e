"""One review from Python: edits, attachments, pictures and clips."""

import errno
import os
import re
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import h5py
import numpy as np
import pytest
from support.attachments import write_rows
from support.numbered_video import number_in, numbered_video
from support.reviews import model_of
from support.studies import analysed_drive, closures

from lidwatch import api
from lidwatch.core.eyes import save_states
from lidwatch.core.review import Review
from lidwatch.core.signals.store import StoredSignals
from lidwatch.core.video.sources import load_video

STATES = "." * 10 + "pCCp" + "." * 16 + "C" * 36 + "." * 24


def analysed(path, states):
    recording = load_video(numbered_video(path, len(states)))
    signals = StoredSignals.empty(recording.times, {})
    signals.analysed = len(states)
    with Review.for_recording(recording) as review:
        signals.save(review.folder)
        save_states(review.folder, model_of(states, yawns=[(10, 20)] * ("C" in states)))
    return api.open_review(path)


@pytest.fixture
def review(tmp_path):
    return analysed(tmp_path / "drive.mp4", STATES)


def statuses(review):
    events = review.table("events")
    return dict(zip(events["kind"], events["status"], strict=True))


def test_edits_are_logged_shown_at_once_and_undone(review, tmp_path):
    api.define_tag(tmp_path, "phone")
    events = review.table("events")
    with review.edit(reviewer="Åsa") as edit:
        edit.confirm(events["start_frame"][events["kind"] == "microsleep"])
        edit.reject(10, "yawn", reason="talking")
        edit.add_tag("phone", 70, 80)
        edit.rate("ORS", 0, 89, np.int64(2))
        edit.set_clock(datetime(2024, 3, 4, 23, 59))
        edit.set_conclusion("Unfit")
        edit.set_eye_state(0, 1, "unknown")
        assert review.states[0] == api.EyeState.UNKNOWN
        assert edit.undo() == "Set unknown"
    for seen in review, api.open_review(review.folder):
        assert statuses(seen) == {
            "blink": "unreviewed",
            "yawn": "rejected",
            "microsleep": "confirmed",
            "tag:phone": "confirmed",
        }
        assert (seen.conclusion, seen.clock_confirmed, seen.microsleeps) == ("Unfit", True, 1)
        assert set(seen.table("history")["who"]) == {"Åsa"}
    with pytest.raises(api.LidwatchError, match="closed"):
        edit.add_note(0, 0, "too late")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda edit: edit.confirm(10), "2 events start on frame 10"),
        (lambda edit: edit.confirm([30, 31]), "no event starts on frame 31"),
        (lambda edit: edit.confirm(30, "nap"), "no such kind"),
        (lambda edit: edit.set_eye_state(0, 1, "shut"), "choose from open"),
        (lambda edit: edit.rate("ORS", 0, 90, 1), "not a range"),
        (lambda edit: edit.set_clock("noon"), "datetime"),
    ],
)
def test_a_bad_edit_names_its_cause_and_changes_nothing(review, change, cause):
    with review.edit() as edit, pytest.raises(api.LidwatchError, match=cause):
        change(edit)
    assert not len(review.table("history")["step"])


def test_a_review_that_is_open_elsewhere_is_not_edited(review):
    with Review.open(review.folder), pytest.raises(api.LidwatchError, match="somewhere else"):
        review.edit().__enter__()


def test_raters_and_their_agreement(review):
    with review.edit() as edit:
        for rater, value in ("Ann", 1), ("Bo", 2):
            edit.rate("ORS", 0, 89, value, rater=rater)
    agreement = review.agreement()
    assert {name: list(each) for name, each in agreement["ors_by_rater"].items()} == {
        "Ann": [1],
        "Bo": [2],
    }
    assert np.isnan(agreement["microsleeps_kappa"])


def test_attachments_frames_and_clips(review, tmp_path):
    assert review.warnings() is None
    speed = write_rows(tmp_path / "speed.csv", "time_s,speed_kmh", [(0, 80), (1, 80), (2, 80)])
    with review.edit() as edit:
        edit.attach(speed)
        edit.attach(write_rows(tmp_path / "log.csv", "time_s,type", [(1.5, "beep")]), "warnings")
        road = edit.attach(numbered_video(tmp_path / "road.mp4", 45), offset_s=1)
    assert sorted(review.attachments.values()) == ["camera", "signals", "warnings"]
    assert review.warnings()["start_s"].tolist() == [1.5]
    assert review.attached_signals([1, 60])["speed_kmh"] == pytest.approx([80, np.nan], nan_ok=True)

    assert [number_in(each) for each in review.frames([5, 89, 2])] == [5, 89, 2]
    assert number_in(review.frame(review.frame_at(2), road)) == 30
    assert review.frame(0, road) is None
    with pytest.raises(api.LidwatchError, match="no frame -1"):
        review.frame(-1)

    (clip,) = review.clips(tmp_path / "clips", lead_in_s=0, lead_out_s=0)
    assert len(load_video(clip).times) == 36
    with pytest.raises(api.LidwatchError, match="overwrite=True"):
        review.clips(tmp_path / "clips", lead_in_s=0, lead_out_s=0)


def test_a_table_is_analysed_with_a_mapping_and_a_rate(tmp_path):
    rows = [(n, 0.05 if 100 <= n < 125 else 0.3 + n % 7 / 1000) for n in range(300)]
    table = write_rows(tmp_path / "lids.csv", "n,a", rows)
    with pytest.raises(api.LidwatchError, match="above 0"):
        api.analyse(table, fps=0)
    with pytest.raises(api.LidwatchError, match="jobs must be 1 or more"):
        api.analyse(table, jobs=0)
    review = api.analyse(table, fps=25, mapping="ear=a")
    assert (review.time_s[25], review.microsleeps) == (pytest.approx(1), 1)


def test_a_drive_that_was_not_seen_has_no_count(tmp_path):
    assert analysed(tmp_path / "dark.mp4", "?" * 30).microsleeps is None


def test_a_file_that_is_open_is_not_called_damaged(review):
    path = review.folder / "states.h5"
    with h5py.File(path):
        assert statuses(api.open_review(review.folder)) == statuses(review)
    hold = "import h5py, sys; file = h5py.File(sys.argv[1], 'r+'); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", hold, path], **pipes) as other:
        other.stdout.readline()
        assert statuses(api.open_review(review.folder)) == statuses(review)
        other.communicate(b"\n")


@pytest.mark.parametrize("code", [errno.EACCES, errno.EIO, errno.EMFILE])
def test_a_file_that_cannot_be_opened_gives_the_cause_and_no_empty_review(
    review, monkeypatch, code
):
    def fail(*_, **__):
        raise OSError(code, "")

    monkeypatch.setattr(h5py, "File", fail)
    with pytest.raises(api.LidwatchError, match=f"cannot read: {os.strerror(code).lower()}"):
        api.open_review(review.folder)


def test_the_examples_in_the_manual_run(review, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(api, "analyse", api.open_review)  # These frames show no face.
    write_rows(tmp_path / "speed.csv", "time_s,speed_kmh", [(0, 80), (1, 80), (2, 80)])
    for driver, count in ("A", 3), ("B", 0):
        states = closures(*((100 + 200 * n, 12) for n in range(count)), frames=1300)
        analysed_drive(tmp_path / "study" / f"{driver}.mp4", states, driver_id=driver)
    analysed_drive(tmp_path / "study" / "dark.mp4", "?" * 10, driver_id="C")
    page, names = (Path(__file__).parents[2] / "docs" / "python.md").read_text("utf-8"), {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    rates = dict(zip(names["drivers"]["driver_id"], names["rate"], strict=True))
    assert rates == pytest.approx({"A": 3 * 3600 / 130, "B": 0, "C": np.nan}, nan_ok=True)
    assert Path("drivers.png").read_bytes().startswith(b"\x89PNG")
    output = capsys.readouterr().out
    assert "1 microsleeps, at ['00:00:01.000']" in output
    assert "Speed [80.]" in output
    assert statuses(api.open_review("drive.mp4"))["microsleep"] == "confirmed"
    assert len(list(Path("clips").glob("*.mp4"))) == 1
    with pytest.raises(api.LidwatchError, match="already exists"):
        review.export("xlsx", "drive.xlsx")
    with pytest.raises(api.LidwatchError, match="choose from frames, events"):
        review.table("blinks")
