import csv
import gzip
import json
import multiprocessing
import os
import shutil
from dataclasses import replace

import numpy as np
import openpyxl
import pytest
from click.testing import CliRunner
from support.mutation import bounded
from support.numbered_video import numbered_video
from support.reviews import model_of
from support.studies import analysed_drive, closures, make_study

from lidwatch.cli.main import main
from lidwatch.core.eyes.store import save_states
from lidwatch.core.review.review import Review
from lidwatch.core.study.batch.backlog import Backlog
from lidwatch.core.study.drive import DriveStage
from lidwatch.core.study.drive_list import DriveFilter, DriveListOptions, StudyTotals
from lidwatch.core.study.footage import open_or_create_review
from lidwatch.core.study.queue import StudyQueue
from lidwatch.core.study.study import Study
from lidwatch.core.study.summary_cache import SUMMARY_FILE, CachedSummary
from lidwatch.core.utils.executors import InlineExecutor
from lidwatch.core.utils.jobs import Progress, finish


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    return make_study(tmp_path_factory.mktemp("study"))


@pytest.fixture
def folder(made, tmp_path):
    return shutil.copytree(made, tmp_path / "study")


def drives(folder, out=None):
    return {drive.name: drive for drive in finish(Study(folder, out).read_drives())}


def pending(folder):
    return [d.name for d in finish(Study(folder).list_drives()) if d.pending and d.review]


def lidwatch(*arguments):
    return CliRunner().invoke(main, [str(a) for a in arguments], catch_exceptions=False)


def table(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_every_recording_has_a_row_and_no_value_is_made_up(folder):
    (folder / "calm.mp4").unlink()
    found = drives(folder)
    assert {name: drive.stage for name, drive in found.items()} == {
        "a.mp4": DriveStage.TO_REVIEW,
        "broken.mp4": DriveStage.FAILED,
        "calm.mp4": DriveStage.MISSING,
        "dark.mp4": DriveStage.TO_REVIEW,
        "new.mp4": DriveStage.NEW,
        "night/b.mp4": DriveStage.TO_REVIEW,
    }
    a, calm, dark = (found[f"{name}.mp4"].metrics for name in ("a", "calm", "dark"))
    assert (a.driver_id, a.microsleeps, a.queued, a.reviewed) == ("=D1", 2, 2, 0)
    assert (a.length_s, a.usable_s) == pytest.approx((40, 40))
    assert a.peak_perclos == pytest.approx(100 * 4.2 / 40)
    with Review.open(folder / "a.mp4.lidwatch") as review:
        assert a.peak_ors == np.nanmax(review.state.ors(np.arange(400)))
    assert (calm.microsleeps, calm.peak_perclos) == (0, 0)
    assert (dark.usable, dark.microsleeps, dark.peak_perclos, dark.peak_ors) == (0, *[None] * 3)


def test_the_peaks_do_not_depend_on_the_size_of_the_blocks(folder, monkeypatch):
    whole = finish(CachedSummary.compute(folder / "a.mp4.lidwatch")).summary.metrics
    monkeypatch.setattr("lidwatch.core.study.metrics.BLOCK_FRAMES", 7)
    assert finish(CachedSummary.compute(folder / "a.mp4.lidwatch")).summary.metrics == whole


def reject_one(review):
    review.reject([review.state.events.at(100)])


def redefine(review):
    review.set_definitions(replace(review.state.definitions, microsleep_ms=2000))


def rerun(review):
    save_states(review.folder, model_of(closures((100, 30)), provenance={"made": "up"}))


@pytest.mark.parametrize("change", [reject_one, redefine, rerun, lambda it: it.trim(200)])
def test_a_change_outdates_the_summary_even_where_the_clock_does_not_move(folder, change):
    study, review_folder = Study(folder), folder / "a.mp4.lidwatch"
    assert finish(study.read_drives())[0].metrics.microsleeps == 2
    assert pending(folder) == []
    before = {path: path.stat() for path in review_folder.iterdir()}
    with Review.open(review_folder) as review:
        change(review)
    for path, status in before.items():
        if path.exists():
            os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert pending(folder) == ["a.mp4"]
    assert finish(study.list_drives())[0].metrics is None
    assert finish(study.read_drives())[0].metrics.microsleeps == 1


def test_a_summary_of_format_1_is_computed_again(folder):
    """Its queue has other codes for the families of events."""
    before = drives(folder)["night/b.mp4"]
    path = before.review / SUMMARY_FILE
    stored = json.loads(gzip.decompress(path.read_bytes()))
    _, lidwatch_version, ors_version, _kinds, *files = stored["files"]
    stored["files"] = [1, lidwatch_version, ors_version, *files]
    path.write_bytes(gzip.compress(json.dumps(stored).encode()))
    assert pending(folder) == ["night/b.mp4"]
    assert drives(folder)["night/b.mp4"].metrics == before.metrics
    assert pending(folder) == []


def test_a_damaged_or_unwritable_summary_costs_only_time(folder):
    right, path = drives(folder)["a.mp4"].metrics, folder / "a.mp4.lidwatch" / SUMMARY_FILE
    sound = path.read_bytes()
    flipped = sound[:200] + bytes([sound[200] ^ 1]) + sound[201:]
    for damaged in b"", sound[:-9], flipped, b"{}":
        path.write_bytes(damaged)
        assert pending(folder) == ["a.mp4"]
        assert drives(folder)["a.mp4"].metrics == right
    path.unlink()
    path.mkdir()
    study = Study(folder)
    assert finish(study.read_drives())[0].metrics == right
    assert not finish(study.list_drives())[0].pending


def test_a_crafted_summary_is_ignored(folder):
    review = drives(folder)["a.mp4"].review
    stored = json.loads(gzip.decompress((review / SUMMARY_FILE).read_bytes()))
    stored["about"]["path"] = 5
    bomb = gzip.compress(b" " * 1_000_000) * 1000
    for crafted in bomb, gzip.compress(b"[" * 100_000), gzip.compress(json.dumps(stored).encode()):
        (review / SUMMARY_FILE).write_bytes(crafted)
        with bounded(50_000_000):
            assert pending(folder) == ["a.mp4"]


@pytest.mark.skipif(os.name != "posix", reason="needs pipes")
def test_a_pipe_is_no_summary(tmp_path):
    os.mkfifo(tmp_path / SUMMARY_FILE)
    with bounded(50_000_000):
        assert CachedSummary.load(tmp_path) is None


def test_damaged_reviews_and_replaced_footage_are_told(folder):
    drives(folder)
    (folder / "a.mp4.lidwatch" / "review.sqlite").write_bytes(b"rubbish" * 100)
    (folder / "night" / "b.mp4.lidwatch" / "states.h5").unlink()
    numbered_video(folder / "calm.mp4", 5)
    found = finish(Study(folder).read_drives())
    stages = [(drive.name, drive.stage) for drive in found]
    assert stages[0] == ("a.mp4", DriveStage.FAILED)
    assert stages[2:4] == [("calm.mp4", DriveStage.REPLACED), ("calm.mp4", DriveStage.NEW)]
    assert found[-1].needs_analysis
    assert found[-1].metrics.usable is None


def test_reviews_under_out_are_paired_and_those_of_other_studies_left_out(folder, tmp_path):
    out = tmp_path / "reviews"
    analysed_drive(folder / "night" / "a.mp4", closures((5, 20), frames=50), out)
    analysed_drive(folder / "a.mp4", closures(), out)
    analysed_drive(tmp_path / "other" / "z.mp4", "..", out)
    found = drives(folder, out)
    assert {name: d.metrics.microsleeps for name, d in found.items() if d.review} == {
        "a.mp4": 0,
        "night/a.mp4": 1,
    }
    assert len(finish(Study(out).read_drives())) == 3


def test_sorting_filtering_and_totals(folder):
    found = list(drives(folder).values())

    def names(**options):
        return [
            drive.name.removesuffix(".mp4")
            for drive in DriveListOptions(**options).filter_and_sort(found)
        ]

    assert names(sort="microsleeps", descending=True)[:3] == ["a", "night/b", "calm"]
    assert names(sort="microsleeps")[:3] == ["calm", "night/b", "a"]
    assert names(search="d2") == ["night/b"]
    assert names(search="d2", blind=True) == []
    assert names(show=DriveFilter.UNANALYSED) == ["broken", "new"]
    totals = StudyTotals.from_drives(found)
    assert (totals.microsleeps, totals.drivers, totals.analysed) == (3, 2, 4)
    assert totals.length_s - totals.usable_s == pytest.approx(4)


def test_the_queue_takes_every_drives_microsleeps_first_and_a_drive_at_a_time(folder):
    queue = StudyQueue(list(drives(folder).values()))
    rows = [(queue.get_drive(row).name, first) for row, first in enumerate(queue.items.first)]
    assert rows == [("a.mp4", 100), ("a.mp4", 300), ("night/b.mp4", 200), ("dark.mp4", 0)]


def test_the_backlog_goes_on_past_a_bad_file_spares_an_open_one_and_leaves_a_summary(folder):
    numbered_video(folder / "open.mp4", 3)
    found, backlog = drives(folder), Backlog(None)
    backlog.add(found[name] for name in ("broken.mp4", "open.mp4", "new.mp4"))
    backlog.reserve(found["open.mp4"].recording)
    finish(backlog.run())
    assert [path.name for path in backlog.failures] == ["broken.mp4"]
    assert (backlog.finished, len(backlog), backlog.has_work) == (1, 1, False)
    assert not (folder / "open.mp4.lidwatch").exists()
    assert pending(folder) == []


def test_the_backlog_analyses_side_by_side_and_lets_go_of_a_drive_that_is_opened(
    tmp_path, monkeypatch
):
    monkeypatch.setattr("cv2.getNumberOfCPUs", lambda: 2)
    for name, frames in ("a.mp4", 900), ("b.mp4", 901):
        numbered_video(tmp_path / name, frames)
    found, backlog = drives(tmp_path), Backlog(None)
    backlog.add(found.values())
    job, opened = backlog.run(), found["a.mp4"].recording
    next(_ for _ in job if len(backlog.running) == 2)
    opening = backlog.reserve_and_wait(opened)
    next(opening)
    finish(job)
    finish(opening)
    assert (backlog.finished, opened in backlog, backlog.running) == (1, True, {})
    assert not multiprocessing.active_children()
    backlog.reserve()
    finish(backlog.run())
    assert (backlog.finished, backlog.failures, pending(tmp_path)) == (2, {}, [])


def test_the_backlog_takes_begun_and_new_drives_together_and_its_bar_never_goes_back(
    tmp_path, monkeypatch
):
    batches = []

    def analyse(paths, *_):
        batches.append(len(paths))
        for done in range(3):
            yield Progress("Analysing 2 recordings", done, 4)
        backlog.reserve(tmp_path / "open.mp4") if len(batches) == 1 else backlog.remove()
        yield Progress("Analysing 2 recordings", 3, 4)

    monkeypatch.setattr("lidwatch.core.study.batch.backlog.analyse_all", analyse)
    for name, frames in ("begun.mp4", 3), ("new.mp4", 4):
        numbered_video(tmp_path / name, frames)
    finish(open_or_create_review(tmp_path / "begun.mp4"))[0].close()
    (backlog := Backlog(None)).add(drives(tmp_path).values())
    shown = [step.done / step.total for step in backlog.run()]
    assert (batches, shown) == ([2, 2], [0, 0.25, 0.5, 0.5, 0.625, 0.75])


def test_the_backlog_uses_every_core_unless_a_drive_is_open(folder, monkeypatch):
    used = []

    def analyse(paths, request, cores, *_):
        used.append(cores)
        backlog.remove()
        yield from ()

    monkeypatch.setattr("lidwatch.core.study.batch.backlog.analyse_all", analyse)
    monkeypatch.setattr("cv2.getNumberOfCPUs", lambda: 8)
    found, backlog = drives(folder), Backlog(None)
    for opened in [], [found["a.mp4"].recording]:
        backlog.add([found["new.mp4"]])
        backlog.reserve(*opened)
        finish(backlog.run())
    assert used == [8, 7]


def test_the_summary_as_csv_and_workbook(folder, tmp_path):
    sheet, book = tmp_path / "all.csv", tmp_path / "all.xlsx"
    assert lidwatch("export", folder, "--summary", sheet, "--summary", book).exit_code == 0
    assert not list(folder.rglob(SUMMARY_FILE)), "exporting only reads"
    rows = {row["recording"]: row for row in table(sheet)}
    a, new = rows["a.mp4"], rows["new.mp4"]
    assert (a["driver_id"], a["microsleeps"], a["peak_perclos"]) == ("'=D1", "2", "10.50")
    assert [rows[name]["microsleeps"] for name in ("calm.mp4", "dark.mp4")] == ["0", ""]
    assert {cell for cell in new.values() if cell} == {"new.mp4", "not analysed"}
    assert "not a video" in rows["broken.mp4"]["notices"]
    provenance = json.loads((tmp_path / "all.csv.origin.json").read_text(encoding="utf-8"))
    assert [each["row"] for each in provenance["drives"]][::3] == ["a.mp4", "night/b.mp4"]
    assert provenance["drives"][0]["definitions"]["perclos_window_s"] == 60

    sheets = openpyxl.load_workbook(book)
    header, *cells = sheets["summary"].values
    assert list(header) == list(a)
    assert cells[0][:4] == ("a.mp4", "=D1", "to review", 40)
    assert sheets["summary"]["B2"].data_type == "s"
    assert cells[3][header.index("microsleeps")] is None
    assert sheets["origin"].max_row == 5
    assert "already exists" in lidwatch("export", folder, "--summary", sheet).output
    refused = lidwatch("export", folder, "--frames", tmp_path / "frames.csv")
    assert "a study takes --summary, --drivers" in refused.output


def test_clips_of_all_drives_go_on_past_a_missing_video_and_keep_copies_apart(folder):
    shutil.copytree(folder / "night", folder / "night again")
    (folder / "a.mp4").unlink()
    clips = folder / "clips"
    result = lidwatch("export", folder, "--clips", clips, "--lead-in", 0, "--lead-out", 0)
    assert result.exit_code == 1
    assert "a.mp4: video missing" in result.output
    rows = table(clips / "study_clips.csv")
    assert {(row["recording"], row["driver_id"], row["start_frame"]) for row in rows} == {
        ("night/b.mp4", "D2", "200"),
        ("night again/b.mp4", "D2", "200"),
    }
    assert {clips / row["file"] for row in rows} == set(clips.rglob("*.mp4"))
    assert len(drives(folder)) == 7, "clips are not taken for drives"


@pytest.mark.parametrize("elsewhere", [False, True])
def test_the_study_shows_why_the_command_failed_until_that_is_mended(tmp_path, elsewhere):
    folder, out = tmp_path / "study", tmp_path / "out" if elsewhere else None
    folder.mkdir()
    numbered_video(folder / "a.mp4", 3)
    command = "analyze", folder, *(["--out", out] if out else [])
    assert lidwatch(*command, "--driver", "9000,9000").exit_code == 1
    assert drives(folder, out)["a.mp4"].stage == DriveStage.FAILED
    assert "no driver can be" in drives(folder, out)["a.mp4"].failure
    numbered_video(folder / "a.mp4", 4)
    assert drives(folder, out)["a.mp4"].stage == DriveStage.NEW
    assert lidwatch(*command).exit_code == 0
    assert not list(tmp_path.rglob(".lidwatch-failed*"))


def test_the_backlog_goes_on_past_an_unexpected_error(folder, monkeypatch):
    def failing(path, *_, **__):
        raise KeyError(path.name)

    monkeypatch.setattr("lidwatch.core.study.batch.runner.analyse_file", failing)
    monkeypatch.setattr(
        "lidwatch.core.study.batch.runner.ProcessExecutor", lambda _: InlineExecutor()
    )
    backlog, found = Backlog(None), drives(folder)
    backlog.add([found["new.mp4"], found["broken.mp4"]])
    finish(backlog.run())
    assert ["KeyError" in cause for cause in backlog.failures.values()] == [True, True]
