"""Reading OpenFace output and tables of eyelids into reviews."""

import csv
import os
from dataclasses import replace

import h5py
import numpy as np
import pytest
from support.numbered_video import numbered_video
from support.signal_tables import OPENING, STARTS, eyelid_table, openface_row, openface_table

from lidwatch import api
from lidwatch.core.exchange.exporting.signals_file import write_signals
from lidwatch.core.eyes.states import EyeState
from lidwatch.core.review.analysis import analyse, rerun
from lidwatch.core.review.review import Review
from lidwatch.core.review.table_review import analyse_table
from lidwatch.core.review.table_source import TableSource
from lidwatch.core.signals.store import GeometryReader
from lidwatch.core.signals.tables.mapping import ColumnMapping
from lidwatch.core.study.pipeline import rerun_review
from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.utils.jobs import finish

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def reviewed(path, **options):
    return Review.open(finish(analyse_table(path, **options)), read_only=True)


def assert_follows(review):
    assert (review.state.states[OPENING == 0] == EyeState.CLOSED).all()
    assert (review.state.states[OPENING == 1] == EyeState.OPEN).all()


@pytest.mark.parametrize(
    ("name", "onsets", "dips", "no_dip"),
    [
        ("openface_1.csv", 6, [52, 258, 300, 333, 493, 508, 534], [432]),
        ("openface_2.csv", 4, [7, 167], [112, 130]),
    ],
)
def test_blinks_are_where_ear_dips_and_au45_is_present(data, tmp_path, name, onsets, dips, no_dip):
    path = data / "formats" / name
    with path.open() as file:
        rows = csv.DictReader(file, skipinitialspace=True)
        present = np.array([float(row["AU45_c"]) for row in rows])
    review = reviewed(path, out=tmp_path)
    in_event = np.zeros(len(present), bool)
    for event in review.state.events:
        frames = slice(event.start_frame, event.end_frame + 1)
        in_event[frames] = True
        assert present[frames].any()
    relative = review.state.signals.ear / np.median(review.state.signals.ear)
    assert (np.diff(present) > 0).sum() == onsets
    assert (relative[dips] < 0.8).all() and in_event[dips].all()
    assert (relative[no_dip] > 0.9).all() and not in_event[no_dip].any()


def test_without_landmarks_au45_decides_and_no_ear_is_made_up(data, tmp_path):
    review = reviewed(data / "formats" / "openface_no_landmarks.csv", out=tmp_path)
    assert (review.state.states[[19, 79, 113, 153, 250, 282]] == EyeState.CLOSED).all()
    assert (review.state.states[25:70] == EyeState.OPEN).all()
    assert np.isnan(review.state.signals.ear).all()
    assert "AU45" in review.state.notices[0]


def test_failed_and_absent_frames_are_unknown_and_a_cut_row_is_told(tmp_path):
    rows = [openface_row(n, opening, success=n // 10 != 2) for n, opening in enumerate(OPENING)]
    path = openface_table(tmp_path / "a.csv", rows[:100] + rows[110:])
    path.write_bytes(path.read_bytes()[:-200])
    review = reviewed(path)
    unknown = np.flatnonzero(review.state.model.state == EyeState.UNKNOWN).tolist()
    assert unknown == [*range(20, 30), *range(100, 110)]
    assert len(review.state.times) == 299 and "cut short" in review.state.notices[0]


def test_the_nearest_face_is_the_driver_unless_another_is_chosen(tmp_path):
    rows = []
    for frame, opening in enumerate(OPENING):
        rows += [openface_row(frame, 1, 0, distance=900), openface_row(frame, opening, 3)]
    path = openface_table(tmp_path / "a.csv", rows)
    driver, passenger = reviewed(path), reviewed(path, mapping="face=0")
    assert_follows(driver)
    assert "Face 3" in driver.state.notices[0]
    assert not len(passenger.state.events) and passenger.folder != driver.folder
    with pytest.raises(LidwatchError, match="has no face 1, only 0, 3"):
        reviewed(path, mapping="face=1")


def test_a_distance_is_closed_when_four_fifths_are_covered_whatever_the_spikes(tmp_path):
    distance = 4 * np.repeat([1, 0.25, 1, 0.15, 1], 60)
    distance[5::50], distance[10:15] = 70, -1
    review = reviewed(
        eyelid_table(tmp_path / "a.csv", "time_s,Eyelid\n[s],[mm]", (STARTS, distance))
    )
    assert review.state.states[[12, 30, 90, 210]].tolist() == [3, 0, 1, 2]
    assert review.state.model.provenance["open_ear"][0] == 4


def test_a_review_keeps_its_edits_and_rebuilds_lost_signals(tmp_path):
    path = eyelid_table(tmp_path / "ögon 眼 [1].csv")
    with Review.open(folder := finish(analyse_table(path))) as review:
        assert_follows(review)
        assert review.state.signals.ear_per_eye[0].tolist() == [9, 8] and not review.state.has_video
        review.add_blink(250, 254)
    (folder / "signals.h5").write_bytes(b"damaged")
    assert reviewed(path).folder == folder
    path.unlink()
    finish(rerun(folder))
    with Review.open(folder) as review:
        assert len(review.state.events) == 3 and review.state.up_to_date
        assert len(review.state.open_recording().times) == 300


@pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")
@pytest.mark.parametrize(
    ("stored", "cause"),
    [
        ("../pipe", "is a device or a pipe"),
        ("//server/share/pipe", "is a device or a pipe"),
        ("../loop", "cannot read"),
        ("x" * 300, "cannot read"),
        ("a\0", "is damaged"),
        ("\ud800", "is damaged"),
    ],
)
def test_a_strangers_review_may_say_that_its_table_is_anywhere(tmp_path, stored, cause):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "loop").symlink_to("loop")
    with reviewed(eyelid_table(tmp_path / "a.csv")) as review:
        folder, recording = review.folder, review.state.open_recording()
    replace(TableSource.load(folder), path=stored).save(folder)
    (folder / "signals.h5").unlink()
    with pytest.raises(LidwatchError, match=cause):
        finish(analyse(recording, folder))


def test_other_columns_are_read_by_a_mapping(tmp_path):
    path = eyelid_table(tmp_path / "a.csv", 'T,"Gap, mm"', (1000 * STARTS, OPENING))
    with pytest.raises(LidwatchError, match="has no header with"):
        reviewed(path)
    with pytest.raises(LidwatchError, match="not seconds"):
        reviewed(path, mapping='time_s=T,"eyelid=Gap, mm"')
    assert list(tmp_path.iterdir()) == [path]
    for text in ('time_ms=T, "eyelid=Gap, mm"', 'fps=30,"eyelid=gap, mm"'):
        assert_follows(reviewed(path, mapping=text))
        assert ColumnMapping.parse(str(ColumnMapping.parse(text))) == ColumnMapping.parse(text)


@pytest.mark.parametrize("text", ["time_x=t", "ear=a,eyelid=b", "fps=0", "face=x", "ear="])
def test_a_wrong_mapping_is_explained(text):
    with pytest.raises(LidwatchError, match="the mapping cannot have"):
        ColumnMapping.parse(text)


def test_a_classifier_of_images_is_refused_without_them(tmp_path):
    folder = reviewed(openface_table(tmp_path / "a.csv")).folder
    with pytest.raises(LidwatchError, match="has no video, which svm needs"):
        finish(rerun_review(folder, "svm"))
    assert_follows(Review.open(folder, read_only=True))


def test_time_must_rise(tmp_path):
    path = eyelid_table(tmp_path / "a.csv", "time_s,ear", ([0, 0.1, 0.05], [1, 1, 1]))
    with pytest.raises(LidwatchError, match=r"row 4: .* is before the row above"):
        reviewed(path)


def test_signals_are_laid_over_their_video(tmp_path):
    video = numbered_video(tmp_path / "drive.mp4", 330)
    fast = np.arange(1200) / 120
    tracker = eyelid_table(
        tmp_path / "b.csv", "time_s,ear", (fast, np.interp(fast, STARTS, OPENING))
    )
    for path in (tracker, openface_table(tmp_path / "a.csv")):
        review = reviewed(path, video=video)
        assert review.state.has_video and review.state.recording_path.samefile(video)
        assert review.state.states[[30, 170, 320]].tolist() == [0, 2, 3]
    assert GeometryReader(review.folder).at(0).lids[0, 0].tolist() == [25, 60]
    with pytest.raises(LidwatchError, match="does not match this video"):
        reviewed(tracker, video=numbered_video(tmp_path / "other.mp4", 60))


def test_the_export_has_every_signal_and_action_unit_described(tmp_path):
    review = reviewed(openface_table(tmp_path / "a.csv"))
    finish(write_signals(review.state, tmp_path / "out.h5"))
    with h5py.File(tmp_path / "out.h5") as file:
        assert all(len(each) == 300 and each.attrs["description"] for each in file.values())
        assert file["action_units"].attrs["columns"].tolist() == ["AU12_r", "AU45_r"]
        assert file["action_units"][170].tolist() == [1.5, 2.5]
        assert file["ear"][[0, 170]] == pytest.approx([0.3, 0.15])
        assert file["head_pose"][0, 0] == pytest.approx(-5.73, abs=0.01)
        assert (file["state"][:] == review.state.states).all()


def test_a_distance_that_never_changes_is_unknown_and_says_why(tmp_path):
    columns = np.arange(600) / 30, np.random.default_rng(0).normal(0.4, 0.1, 600)
    review = api.analyse(eyelid_table(tmp_path / "still.csv", "time_s,eyelid", columns))
    assert (review.states == api.EyeState.UNKNOWN).all()
    assert any("lids never move" in notice for notice in review.notices)


def test_a_new_review_is_locked_while_it_is_classified_and_resumes_if_cancelled(tmp_path):
    job = analyse_table(path := openface_table(tmp_path / "face.csv"))
    while next(job).task != "Classifying":
        pass
    with Review.open(tmp_path / "face.csv.lidwatch") as review:
        assert review.read_only
    job.close()
    with Review.open(finish(analyse_table(path))) as review:
        assert review.state.up_to_date and not review.read_only
