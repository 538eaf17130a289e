import csv
import errno
import shutil
from dataclasses import replace
from pathlib import Path

import av
import pytest
from click.testing import CliRunner
from support.drives import render_video
from support.numbered_video import numbered_video

from lidwatch.cli.main import main
from lidwatch.core.review.review import Review
from lidwatch.core.utils.model_file import ModelFile
from lidwatch.core.video.demo.script import DriveScript, ScriptedClosure


def lidwatch(*arguments):
    return CliRunner().invoke(main, [str(a) for a in arguments], catch_exceptions=False)


def rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def fails(result, *words):
    assert result.exit_code == 1
    (line,) = result.stderr.splitlines()
    assert all(str(word) in line for word in words), line


@pytest.fixture(scope="module")
def analysed(tmp_path_factory):
    video = tmp_path_factory.mktemp("study") / "förare 1.mp4"
    render_video(DriveScript(4, [ScriptedClosure(0.5), ScriptedClosure(1.5, hold=1)]), video)
    assert lidwatch("analyze", video).exit_code == 0
    return video


@pytest.fixture
def video(analysed, tmp_path):
    return shutil.copytree(analysed.parent, tmp_path / "study") / analysed.name


@pytest.mark.parametrize(
    ("name", "start_s", "end_s"), [("closure_frontal", 4.5, 8.8), ("closure_glasses_nod", 1, 5.4)]
)
def test_a_real_microsleep_comes_out_whole_with_a_clip(data, tmp_path, name, start_s, end_s):
    assert lidwatch("analyze", data / "cabin" / f"{name}.mp4", "--out", tmp_path).exit_code == 0
    review = tmp_path / f"{name}.mp4.lidwatch"
    events, clips = tmp_path / "events.csv", tmp_path / "clips"
    assert lidwatch("export", review, "--events", events, "--clips", clips).exit_code == 0
    (found,) = [row for row in rows(events) if row["kind"] == "microsleep"]
    assert float(found["start_s"]) == pytest.approx(start_s, abs=0.3)
    assert float(found["end_s"]) == pytest.approx(end_s, abs=0.3)
    (clip,) = rows(next(clips.glob("*.csv")))
    with av.open(clips / clip["file"]) as container:
        frames = sum(1 for _ in container.decode(video=0))
    assert frames == int(clip["clip_end_frame"]) - int(clip["clip_start_frame"]) + 1


def test_nothing_is_overwritten_unasked(video, tmp_path):
    frames = tmp_path / "frames.csv"
    frames.write_text("mine")
    fails(lidwatch("export", video, "--frames", frames, "--clips", tmp_path / "c"), "--overwrite")
    assert frames.read_text() == "mine"
    assert not (tmp_path / "c").exists()
    assert lidwatch("export", video, "--frames", frames, "--overwrite").exit_code == 0
    assert len(rows(frames)) == 120


def test_clips_of_other_kinds_and_of_ranges(video, tmp_path):
    lidwatch("export", video, "--clips", tmp_path, "--range", 3, 9, "--lead-in", 0, "--lead-out", 0)
    (row,) = rows(next(tmp_path.glob("*.csv")))
    assert (row["kind"], row["clip_start_frame"], row["clip_end_frame"]) == ("range", "3", "9")
    lidwatch("export", video, "--clips", tmp_path / "b", "--kind", "blink")
    assert [row["kind"] for row in rows(next(tmp_path.glob("b/*.csv")))] == ["blink"]


def test_clips_left_from_an_earlier_export_are_named(video, tmp_path):
    lidwatch("export", video, "--clips", tmp_path)
    result = lidwatch("export", video, "--clips", tmp_path, "--kind", "blink", "--overwrite")
    assert "microsleep.mp4 is from an earlier export" in result.stderr


def test_a_rejection_survives_analyze_and_rerun_and_gives_no_clip(video, tmp_path):
    with Review.open(Path(f"{video}.lidwatch")) as review:
        review.reject([review.state.events[1]])
        fails(lidwatch("rerun", video), "open for editing")
    assert "microsleeps 0" in lidwatch("analyze", video).stdout
    assert "microsleeps 0" in lidwatch("rerun", video).stdout
    lidwatch("export", video, "--events", tmp_path / "e.csv", "--clips", tmp_path / "c")
    assert [row["status"] for row in rows(tmp_path / "e.csv")] == ["unreviewed", "rejected"]
    assert not list(tmp_path.glob("c/*.mp4"))


@pytest.mark.parametrize(("content", "cause"), [(b"", "empty"), (b"notes" * 99, "not a video")])
def test_a_bad_file_is_named_and_the_others_are_analysed(video, tmp_path, content, cause):
    (tmp_path / "bad.mp4").write_bytes(content)
    result = lidwatch("analyze", tmp_path / "bad.mp4", video)
    fails(result, "bad.mp4", cause)
    assert "microsleeps 1" in result.stdout
    assert not (tmp_path / "bad.mp4.lidwatch").exists()


def test_a_video_with_no_face_is_unknown_and_says_so(tmp_path):
    video = numbered_video(tmp_path / "numbers.mp4")
    result = lidwatch("analyze", video)
    assert result.exit_code == 0
    assert "No face was found" in result.stderr
    lidwatch("export", video, "--frames", tmp_path / "f.csv")
    cells = {(r["eye_state"], r["ear"], r["perclos"], r["ors"]) for r in rows(tmp_path / "f.csv")}
    assert cells == {("unknown", "", "", "")}


def test_a_truncated_video_gives_its_frames_and_says_so(analysed, tmp_path):
    whole = analysed.read_bytes()
    (tmp_path / "cut.mp4").write_bytes(whole[: len(whole) // 2])
    result = lidwatch("analyze", tmp_path / "cut.mp4")
    assert result.exit_code == 0
    assert "cut short" in result.stderr
    assert 20 < len(Review.open(tmp_path / "cut.mp4.lidwatch", read_only=True).state.times) < 100


def test_a_place_that_cannot_be_written_is_named(video):
    fails(lidwatch("analyze", video, "--out", video / "reviews"), "not a directory", "--out")


def test_a_full_disk_is_named_and_spoils_nothing(video, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "full")

    folder = Path(f"{video}.lidwatch")
    before = {path.name: path.read_bytes() for path in folder.iterdir()}
    monkeypatch.setattr("os.fsync", full)
    fails(lidwatch("rerun", video), "states.h5", "no space left on device")
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == before


def test_a_path_alone_opens_the_window_and_a_typo_does_not(video, monkeypatch):
    opened = []
    monkeypatch.setattr("lidwatch.cli.open.run_window", lambda path, **_: opened.append(path) or 0)
    assert lidwatch(video).exit_code == lidwatch().exit_code == 0
    fails(lidwatch("analyse", video), "did you mean analyze")
    assert opened == [video, None]


def settings_of(video):
    review = Review.open(Path(f"{video}.lidwatch"), read_only=True)
    assert review.state.up_to_date
    return review.state.settings


def test_a_rerun_tells_what_changed_and_can_be_taken_back(video):
    before = (Path(f"{video}.lidwatch") / "states.h5").read_bytes()
    assert "no event changed" in lidwatch("rerun", video).stdout
    assert "every correction is kept" in lidwatch("rerun", video, "--classifier", "ear").stdout
    assert settings_of(video).classifier == "ear"
    assert lidwatch("rerun", video, "--back").exit_code == 0
    assert settings_of(video).classifier == "joined"
    assert (Path(f"{video}.lidwatch") / "states.h5").read_bytes() == before
    fails(lidwatch("rerun", video, "--back"), "no re-run")


def test_a_missing_model_is_named_and_its_states_stay(video, tmp_path):
    lidwatch("models", "export", "forest", tmp_path / "f.lidmodel")
    assert lidwatch("models", "import", tmp_path / "f.lidmodel").stdout.strip() == "forest"
    shipped = ModelFile.load(tmp_path / "f.lidmodel")
    replace(shipped, card=replace(shipped.card, name="Mine")).save(tmp_path / "f.lidmodel")
    key = lidwatch("models", "import", tmp_path / "f.lidmodel").stdout.strip()
    assert key in lidwatch("models", "list").stdout
    assert "Scores" in lidwatch("models", "show", key).stdout
    lidwatch("analyze", video, "--classifier", key)
    assert lidwatch("models", "remove", key, "--yes").exit_code == 0
    fails(lidwatch("rerun", video), key, "no such model")
    fails(lidwatch("rerun", video, "--classifier", "forrest"), "forrest", "no such model")
    assert "microsleeps 1" in lidwatch("analyze", video).stdout
    assert settings_of(video).classifier == key


def test_a_first_analysis_ends_with_the_pass_over_the_images(tmp_path):
    video = render_video(DriveScript(0.7), tmp_path / "short.mp4")
    assert lidwatch("analyze", video, "--classifier", "adaboost").exit_code == 0
    assert settings_of(video).classifier == "adaboost"


@pytest.mark.parametrize("place", [("--driver", "1,2,3"), ("--seat", "0,0,0,9"), ("--seat", "a")])
def test_a_misspelt_place_is_refused(video, place):
    result = lidwatch("analyze", video, *place)
    assert result.exit_code == 2
    assert "whole pixels" in result.stderr
