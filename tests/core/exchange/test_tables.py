import csv
import json

import numpy as np
import pytest
from support.csv_exports import write_events, write_frames, write_windows
from support.reviews import analysed, model_of, review_of

from lidwatch.core.exchange.csv_file import table_paths
from lidwatch.core.review.review import Review
from lidwatch.core.sleepiness.blink_features import BLINK_FEATURE_NAMES
from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.utils.jobs import finish

STATES = "??" + "." * 98 + "C" * 30 + "." * 5870


@pytest.fixture
def review(tmp_path):
    with review_of(tmp_path, STATES) as review:
        ear = np.tile(np.float32([0.3, 0.2]), (len(STATES), 1))
        visibility = np.ones_like(ear)
        visibility[:2], visibility[2, 1] = 0, 0
        signals = analysed(review.state.times, ear_per_eye=ear, visibility=visibility)
        review.show_results(signals, model_of(STATES, provenance={"classifier": "by hand"}))
        yield review


def table(write, review, path):
    finish(write(review.state, path))
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def test_frames(review, tmp_path):
    review.add_blink(3, 3)
    header, *rows = table(write_frames, review, tmp_path / "frames.csv")
    assert header[:7] == ["frame", "time_s", "ear", "eye_state", "source", "perclos", "ors"]
    assert [row[0] for row in rows] == [str(frame) for frame in range(len(STATES))]
    assert rows[0][:7] == ["0", "0.000000", "", "unknown", "model", "", ""]
    assert rows[3][:5] == ["3", "0.100000", "0.2500", "closed", "reviewer"]
    assert rows[3][header.index("model_state")] == "open"
    assert [rows[2][header.index(name)] for name in ("ear_right", "ear_left")] == ["0.3000", ""]
    assert float(rows[1801][5]) == pytest.approx(100 * 31 / 1800, abs=1e-3)
    assert float(rows[5399][6]) == pytest.approx(2.4, abs=0.1)


def test_events_and_their_provenance(review, tmp_path):
    review.reject(review.state.events, '=1+1, "så"')
    header, row = table(write_events, review, tmp_path / "events.csv")
    assert dict(zip(header[:8], row, strict=False)) == {
        "kind": "microsleep",
        "start_frame": "100",
        "end_frame": "129",
        "start_s": "3.333333",
        "end_s": "4.333333",
        "duration_ms": "1000.0",
        "closed_ms": "1000.0",
        "status": "rejected",
    }
    assert row[header.index("reason")] == '\'=1+1, "så"'
    provenance = json.loads(table_paths(tmp_path / "events.csv")[1].read_text("utf-8"))
    assert provenance["eye_states"] == {"classifier": "by hand"}
    assert provenance["definitions"]["microsleep_rule"] == "closed"
    assert provenance["review"]["frames_corrected"] == 30


def test_windows(review, tmp_path):
    header, *rows = table(write_windows, review, tmp_path / "windows.csv")
    first, last = (dict(zip(header, row, strict=True)) for row in rows)
    assert set(BLINK_FEATURE_NAMES) < set(header)
    assert (first["microsleep_count"], first["blink_mean_ms"], first["ors"]) == ("1", "", "2.4")
    assert (last["start_s"], last["usable_s"], last["ors"]) == ("180.000000", "20.000", "")


def test_tables_need_neither_the_recording_nor_an_analysis(review, tmp_path):
    review.state.recording_path.unlink()
    reopened = Review.open(review.folder, read_only=True)
    writers = write_frames, write_events, write_windows
    assert [len(table(w, reopened, tmp_path / "table.csv")) for w in writers] == [6001, 1, 3]


def test_an_export_is_of_one_moment(review, tmp_path):
    job = write_frames(review.state, tmp_path / "frames.csv")
    next(job)
    review.add_blink(5000, 5010)
    finish(job)
    assert "reviewer" not in (tmp_path / "frames.csv").read_text()


def test_cancelling_keeps_the_earlier_file(review, tmp_path):
    path = tmp_path / "out" / "frames.csv"
    path.parent.mkdir()
    path.write_text("earlier")
    job = write_frames(review.state, path)
    next(job), next(job), job.close()
    assert [file.read_text() for file in path.parent.iterdir()] == ["earlier"]


@pytest.mark.parametrize(
    "name",
    [
        "drive.mp4",
        "drive.mp4.lidwatch",
        "drive.mp4.lidwatch/../drive.mp4",
        "drive.mp4.lidwatch/review.sqlite",
        "drive.mp4.lidwatch/signals.h5",
    ],
)
def test_a_table_never_replaces_the_recording_or_the_review(review, tmp_path, name):
    with pytest.raises(LidwatchError, match="cannot write: this"):
        finish(write_events(review.state, tmp_path / name))
    assert review.state.recording_path.read_bytes() == b"footage"
    assert review.history() == []
