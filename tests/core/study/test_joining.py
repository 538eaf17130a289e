"""A joined drive keeps the work on its parts, and counts each moment once."""

import json
import shutil
from datetime import timedelta
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from numpy.testing import assert_array_equal
from support.attachments import attached, write_rows
from support.camera_files import START, drawn_images, events_of, write_video
from support.numbered_video import number_in

from lidwatch.cli.main import main
from lidwatch.core.eyes import EyeState
from lidwatch.core.review import Review, load_cameras, prepare_blind_review
from lidwatch.core.review.storage import LogAction
from lidwatch.core.study import Study, analyse_file, open_or_create_review, open_review
from lidwatch.core.utils import LidwatchError, finish
from lidwatch.core.video.sources import index_cache, join_recordings

FORMAT_1 = Path(__file__).parents[2] / "data" / "drives" / "format-1"
"""Numbered frames, joined and corrected by 7277a63. The second part repeats ten frames, and the
third starts after a gap and has timestamps that go back."""


@pytest.fixture(scope="module")
def analysed_parts(tmp_path_factory):
    """The second blink is in both parts, and the microsleep in the second."""
    folder = tmp_path_factory.mktemp("parts")
    finish(analyse_file(write_video(folder / "a.mp4", drawn_images()[:60], 0)))
    finish(analyse_file(write_video(folder / "b.mp4", drawn_images()[40:], 2)))
    return folder


@pytest.fixture
def parts(analysed_parts, tmp_path):
    shutil.copytree(analysed_parts, tmp_path, dirs_exist_ok=True)
    return [tmp_path / "a.mp4", tmp_path / "b.mp4"]


def review_of(path):
    return finish(open_or_create_review(path))[0]


def joined(parts, name="all.drive"):
    finish(join_recordings(path := parts[0].with_name(name), parts))
    return review_of(path)


def test_the_parts_analysis_verdicts_and_driver_are_kept_and_counted_once(parts, tmp_path):
    with review_of(parts[0]) as a, review_of(parts[1]) as b:
        expected = events_of(a.state) + [(k, f + 40, e + 40) for k, f, e in events_of(b.state)[1:]]
        a.reviewer, b.reviewer = "Ann", "Bo"
        a.reject([a.state.events[0]], "Not a blink")
        a.add_note(5, 5, "First")
        b.add_note(30, 31, "Second")
        b.confirm([b.state.events[-1]])
        b.add_blink(70, 72)
        b.undo()
        b.set_driver_id("D7")
        b.set_clock(START + timedelta(hours=1, seconds=2))
        b.trim(0, 74)
        with Review.open(prepare_blind_review(b.state)) as blind:
            blind.add_blink(35, 50)
    with joined(parts) as review:
        state = review.state
        edits = [entry for entry in review.history() if entry.action is LogAction.EDIT]
    assert (state.up_to_date, len(state.times), state.driver_id) == (True, 120, "D7")
    assert events_of(state) == expected
    assert state.events.status.tolist() == ["rejected", "unreviewed", "confirmed"]
    assert [(note.first, note.text) for note in state.notes] == [(5, "First"), (70, "Second")]
    assert [entry.who for entry in edits[:4]] == ["Ann", "Ann", "Bo", "Bo"]
    assert (state.confirmed_clock_start, state.trim_range) == (START + timedelta(hours=1), (0, 114))
    with Review.open(prepare_blind_review(state)) as blind:
        assert blind.state.labelled.nonzero()[0].tolist() == list(range(75, 91))
    (drive,) = finish(Study(tmp_path).read_drives())
    assert (drive.name, drive.metrics.microsleeps) == ("all.drive", 1)
    assert not list(tmp_path.glob(".*"))


def test_a_part_that_was_never_analysed_costs_no_verdict(parts):
    shutil.rmtree(parts[0].with_name("a.mp4.lidwatch"))
    with review_of(parts[1]) as b:
        b.confirm([b.state.events[-1]])
        b.trim(25)
    joined(parts).close()
    with Review.open(finish(analyse_file(parts[0].with_name("all.drive"))).folder) as review:
        assert review.state.events[-1].status == "confirmed"
        assert (review.state.findings.states[60:65] == EyeState.UNKNOWN).all()


def test_an_old_joined_review_keeps_its_frames_and_passes_its_work_on(parts, tmp_path):
    (old := tmp_path / "old.drive").write_text(
        json.dumps({"version": 1, "parts": ["a.mp4", "b.mp4"]})
    )
    with review_of(old) as review:
        assert (len(review.state.times), len(review.state.events)) == (140, 4)
        review.confirm([sleep := review.state.events[-1]])
    with joined(parts) as review:
        moved = review.state.events[-1]
        assert (moved.start_frame, moved.status) == (sleep.start_frame - 20, "confirmed")
        assert (review.state.up_to_date, len(review.state.events)) == (True, 3)
    assert [drive.name for drive in finish(Study(tmp_path).list_drives())] == ["all.drive"]


def test_a_joined_review_of_format_1_opens_whole(tmp_path):
    shutil.copytree(FORMAT_1, tmp_path, dirs_exist_ok=True)
    folder = (tmp_path / "review").rename(tmp_path / "day.drive.lidwatch")
    for path in tmp_path / "day.drive", folder:
        review, recording = finish(open_review(path, None))
        review.close()
        assert (review.folder, events_of(review.state)) == (folder, [("microsleep", 44, 55)])
        with recording.reader() as reader:
            assert list(map(number_in, reader.frames())) == [*range(30), *range(20, 70)]
    with joined([tmp_path / name for name in ("a.mp4", "b.mp4", "c.ts")]) as review:
        assert (len(review.state.times), review.state.times.duration) == (70, pytest.approx(7))
        assert events_of(review.state) == [("microsleep", 34, 45)]
        assert [(note.first, note.text) for note in review.state.notes] == [(60, "Lay-by")]


@pytest.mark.parametrize(("unanalysed", "analysed"), [("a", 120), ("b", 60)])
def test_the_analysis_of_only_some_parts_is_kept(parts, tmp_path, unanalysed, analysed):
    with review_of(parts[0]) as a, review_of(parts[1]) as b:
        ears = np.append(a.state.signals["ear"], b.state.signals["ear"][20:])
    shutil.rmtree(tmp_path / f"{unanalysed}.mp4.lidwatch")
    with joined(parts) as review:
        assert review.state.signals.analysed == analysed
    with Review.open(finish(analyse_file(tmp_path / "all.drive")).folder) as review:
        kept = slice(60, None) if unanalysed == "a" else slice(60)
        assert_array_equal(review.state.signals["ear"][kept], ears[kept])
        assert review.state.events.kind.tolist() == ["blink", "blink", "microsleep"]


def test_analysed_parts_keep_the_camera_beside_them_and_it_is_scanned_once(
    parts, tmp_path, monkeypatch
):
    monkeypatch.setattr(index_cache, "MIN_PARTS_TO_CACHE", 2)
    for part, second in zip(parts, ("00", "02"), strict=True):
        name = f"20240304_1405{second}_N"
        shutil.copy(part, tmp_path / f"{name}F.mp4")
        Path(f"{part}.lidwatch").rename(tmp_path / f"{name}I.mp4.lidwatch")
        review_of(part.rename(tmp_path / f"{name}I.mp4")).close()
    assert CliRunner().invoke(main, ["group", str(tmp_path), "--yes"]).exit_code == 0
    with review_of(tmp_path / "2024-03-04_14-05-00.drive") as review:
        assert review.state.up_to_date
        (front,) = finish(load_cameras(review.state)).views
    assert [part.index_cached for part in front.recording.parts] == [True, True]


def test_a_parts_warning_log_misses_nothing_in_the_other_parts(parts, tmp_path):
    log = write_rows(tmp_path / "dms.csv", "time_s,type", [(0.5, "drowsy")])
    with review_of(parts[0]) as a:
        attached(a, log)
    with joined(parts) as review:
        state = review.state
        assert state.attachments.score(state.events, state.trim_range_s).missed == 0
        assert "Only some parts" in " ".join(state.notices)
        attached(review, log)
        assert review.state.attachments.score(state.events, state.trim_range_s).missed == 1


def test_logs_that_name_the_parts_serve_the_joined_drive(parts, tmp_path):
    rows = [("a.mp4", 0.5, "x"), ("b.mp4", 2.5, "y"), ("c.mp4", 1, "z")]
    log = write_rows(tmp_path / "dms.csv", "file,time_s,type", rows)
    for number, part in enumerate(parts):
        speeds = [(s, 50 + 10 * number) for s in range(3 + number)]
        with review_of(part) as review:
            attached(review, log)
            attached(review, write_rows(part.with_suffix(".csv"), "time_s,speed_kmh", speeds))
    with joined(parts) as review:
        attachments = review.state.attachments
        assert attachments.warnings.start_s == pytest.approx([0.5, 4.5])
        assert attachments.logged.all()
        assert attachments.speed_kmh([1.0, 4.0]) == pytest.approx([50, 60])
        with pytest.raises(LidwatchError, match="of the drive, or of its part"):
            attached(review, log)
        rows = [(name, START + timedelta(seconds=s), kind) for name, s, kind in rows]
        dated = attached(review, write_rows(tmp_path / "fleet.csv", "file,time,type", rows))
        assert [kind for *_, kind in dated.warnings] == ["x", "y"]


def test_a_parts_attachments_move_with_it_even_if_the_file_is_gone(parts, tmp_path):
    speed = write_rows(tmp_path / "speed.csv", "time_s,speed_kmh", [(0, 50), (1, 60), (2, 70)])
    lost = write_rows(tmp_path / "lost.csv", "time_s,steering", [(0, 1), (1, 2), (2, 3)])
    with review_of(parts[1]) as b:
        attached(b, speed, kind="signals")
        attached(b, lost, kind="signals")
    lost.unlink()
    with joined(parts) as review:
        assert review.state.attachments.speed_kmh([3.0]) == pytest.approx([60])
        assert review.state.attachments.channels[1].values_at(3.0) == pytest.approx([2])


def test_a_closure_that_runs_into_a_gap_is_cut_off_there(tmp_path):
    images = drawn_images()
    parts = [
        write_video(tmp_path / "a.mp4", images[:88], 0),
        write_video(tmp_path / "b.mp4", images[88:], 8),
    ]
    joined(parts).close()
    with Review.open(finish(analyse_file(tmp_path / "all.drive")).folder) as review:
        state = review.state
    assert state.times.starts[88] == pytest.approx(8)
    assert state.usable_share == pytest.approx(6 / 9.6, abs=0.02)
    assert state.events.closed_ms.max() < 1000
    assert state.events.at(87).cut_off
