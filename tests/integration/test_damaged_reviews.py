"""Damaged and crafted reviews. Each opens or is refused in one line, and touches nothing else."""

import json
import os
import shutil
import sqlite3
import struct
from contextlib import closing, suppress
from random import Random

import h5py
import numpy as np
import pytest
from support.mutation import TIMES, in_bytes, in_json, refusal
from support.reviews import review_of
from support.stored_reviews import REVIEW, STORED_REVIEWS, described

from lidwatch.core.exchange.exporting.formats import FORMATS
from lidwatch.core.review.agreement.comparison import ReviewerComparison
from lidwatch.core.review.analysis import _load_usable, analyse, rerun
from lidwatch.core.review.blind import prepare_blind_review
from lidwatch.core.review.corrections import Edit, LabelInterval
from lidwatch.core.review.review import Review
from lidwatch.core.review.storage.database import JOURNAL_MAGIC
from lidwatch.core.signals.face.measurement import list_measurement_models
from lidwatch.core.signals.store import GeometryReader, StoredSignals
from lidwatch.core.study.metrics import DriveSummary
from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.utils.jobs import finish

INTACT = STORED_REVIEWS / "format-1"
EXPECTED = json.loads((INTACT / "expected.json").read_text())["first"]
H5 = "signals.h5", "states.h5", "states.earlier.h5", "second-reviewer/before-settling.h5"
posix = pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "mine.txt").write_text("Not the review's to touch.")
    shutil.copy(INTACT / "drive.mp4", tmp_path)
    return shutil.copytree(INTACT / REVIEW, tmp_path / REVIEW)


def restore(folder):
    shutil.rmtree(folder)
    shutil.copytree(INTACT / REVIEW, folder)


def execute(folder, script):
    with closing(sqlite3.connect(folder / "review.sqlite")) as database:
        database.executescript(script)


def outside(folder):
    own = folder, folder.with_name("exports")
    paths = (p for p in folder.parent.rglob("*") if not any(map(p.is_relative_to, own)))
    return {path: path.is_file() and path.read_bytes() for path in paths}


def work_on(folder, formats):
    with Review.open(folder) as review:
        finish(DriveSummary.compute(review.state))
        review.rerun_changes()
        GeometryReader(folder).at(5)
        for name in formats:
            path = folder.with_name("exports") / f"drive{FORMATS[name].endings[0]}"
            finish(FORMATS[name].plan(review.state, path).job)
        ReviewerComparison(review).find_unsettled()
        review.undo()
        review.confirm(review.state.events)
        review.add_blink(*[review.state.trim_range[0]] * 2)
        finish(rerun(folder, review.state.open_recording()))
        prepare_blind_review(review.state)


def outcome(folder, formats=("events", "windows")):
    """The refusal, or nothing."""
    before = outside(folder)
    said = refusal(lambda: work_on(folder, formats))
    assert outside(folder) == before
    return said


def refusals(folder, damage, cases):
    """Each case also tries one more format of export."""
    formats, count = list(FORMATS), 0
    assert outcome(folder, formats) == ""
    for case in range(cases * TIMES):
        restore(folder)
        damage(Random(case))
        try:
            count += bool(outcome(folder, [formats[case % len(formats)]]))
        except Exception as error:
            error.add_note(f"Case {case}")
            raise
    return count


@pytest.mark.slow
def test_damaged_bytes_of_the_log(folder):
    def damage(random, path=folder / "review.sqlite"):
        path.write_bytes(in_bytes(path.read_bytes(), random))

    assert refusals(folder, damage, 12) > 3


@pytest.mark.slow
def test_damaged_rows_of_the_log(folder):
    def damage(random):
        table, column = random.choice([("recording", "about"), *[("log", "details")] * 4])
        with closing(sqlite3.connect(folder / "review.sqlite")) as database, database:
            row, text = random.choice([*database.execute(f"SELECT rowid, {column} FROM {table}")])
            value = in_json(text.encode(), random).decode()
            if table == "log" and random.random() < 0.15:
                column = random.choice(["time", "who", "action", "details"])
                value = random.choice([b"\xff", 7, "", "undo", "redo", "trim"])
            database.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", [value, row])

    assert refusals(folder, damage, 30) > 8


def test_damaged_bytes_of_results_are_noticed_or_harmless(folder):
    intact, noticed = StoredSignals.load(folder).signals, 0
    for case in range(40 * TIMES):
        path = folder / H5[case % 2]
        path.write_bytes(in_bytes(whole := path.read_bytes(), Random(case)))
        review = Review.open(folder, read_only=True)
        if any("is damaged" in notice for notice in review.state.notices):
            noticed += 1
        else:
            assert described(review).items() <= EXPECTED.items(), case
            np.testing.assert_array_equal(review.state.signals.ear_per_eye, intact.ear_per_eye)
        path.write_bytes(whole)
    assert noticed > 10


@pytest.mark.slow
def test_crafted_results(folder):
    def damage(random):
        with h5py.File(folder / random.choice([*H5, *H5[:2] * 2]), "r+") as file:
            name = random.choice([*file, *["about"] * (len(file) // 2)])
            array = file.pop(name)[:]
            if name == "about":
                file[name] = np.frombuffer(in_json(array.tobytes(), random), np.uint8)
                return
            odd = array.astype(np.float64 if array.dtype.kind == "f" else np.int64)
            odd.flat[-1:] = random.choice([-1, 127, 10**9])
            shapes = array[:-1], array[:0], array[None], array[..., None], array.ravel(), 1
            file[name] = random.choice([odd, odd, odd, array.astype("S3"), *shapes])

    assert refusals(folder, damage, 20) > 0


MARKUP = "<img src=x><b>$\\frac{$ {{ 7 * 7 }} \x1b\ud800"


@pytest.mark.slow
def test_crafted_text_stays_text_in_both_forms_of_the_report(folder):
    with Review.open(folder) as review:
        review.reviewer = MARKUP[:-1]
        review.set_driver_id(MARKUP)
        review.add_note(5, 6, MARKUP)
        review.reject(review.state.events, MARKUP)
    with closing(sqlite3.connect(folder / "review.sqlite")) as database, database:
        about = json.loads(database.execute("SELECT about FROM recording").fetchone()[0])
        database.execute(
            "UPDATE recording SET about = ?", [json.dumps(about | {"warnings": [MARKUP]})]
        )
    with Review.open(folder, read_only=True) as review:
        for name in "report.html", "report.pdf":
            finish(FORMATS["report"].plan(review.state, folder.with_name(name)).job)
    page = folder.with_name("report.html").read_text(encoding="utf-8")
    assert page.count("&lt;img src=x&gt;") >= 4 and "<img src=x" not in page
    assert folder.with_name("report.pdf").read_bytes().startswith(b"%PDF")


def huge(file, name, **_):
    file.create_dataset(name, (10**12,), "f8", chunks=(1024,))


def packed(file, name, **_):
    file.create_dataset(name, data=np.zeros(10**6), compression="gzip")


def linked(file, name, other):
    file[name] = h5py.ExternalLink(str(other), name)


def stored_elsewhere(file, name, other):
    file.create_dataset(name, (150,), "u1", external=[(str(other), 0, 150)])


@pytest.mark.parametrize("craft", [huge, packed, linked, stored_elsewhere])
def test_an_array_must_be_in_its_file(folder, craft):
    for path, name in (H5[0], "time_s"), (H5[0], "about"), (H5[1], "state"):
        restore(folder)
        with h5py.File(folder / path, "r+") as file:
            del file[name]
            craft(file, name, other=INTACT / REVIEW / path)
        assert refusal(lambda: Review.open(folder, read_only=True), 5_000_000) == ""
        assert any(f"{path}: is damaged" in n for n in Review.open(folder, True).state.notices)


@pytest.mark.parametrize("track", [None, {}, {"last": ["a", "b", "c"]}, {"last": [0, 0, 1e30]}])
def test_an_unfinished_analysis_that_makes_no_sense_is_begun_again(folder, track):
    recording, table = Review.open(folder, True).state.open_recording(), StoredSignals.load(folder)
    intact = {"seats": None, "in_view": True, "last": None, "last_s": 0, "others": None, "now_s": 0}
    table.analysed = 100
    for stored, resumes in (intact, True), (track and intact | track, False):
        table.provenance |= {"track": stored, "models": list_measurement_models()}
        table.save(folder)
        assert (_load_usable(recording, folder) is not None) == resumes


ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"
SCRIPTS = {
    "endless view": f"DROP TABLE log; CREATE VIEW log AS {ENDLESS}"
    " SELECT i number, '' time, '' who, 'undo' action, '{}' details FROM n",
    "dropped edits": "CREATE TRIGGER t BEFORE INSERT ON log BEGIN SELECT RAISE(IGNORE); END",
    "erased edits": "CREATE TRIGGER t AFTER INSERT ON log BEGIN DELETE FROM log; END",
    "computed column": "ALTER TABLE recording RENAME times TO t;"
    " ALTER TABLE recording ADD times AS (zeroblob(900000000))",
    "lost entry": "DELETE FROM log WHERE action = 'clock'",
    "last number": "UPDATE log SET number = 9223372036854775807 WHERE action = 'clock'",
    "no details": "UPDATE log SET details = '0.5' WHERE action = 'undo'",
    "no time": "UPDATE log SET time = 'soon' WHERE action = 'undo'",
    "late clock": 'UPDATE log SET details = \'{"start": "9999-12-31T23:59:59"}\''
    " WHERE action = 'clock'",
    "path in a name": "UPDATE recording SET about = json_set(about, '$.fingerprint', '/../x')",
    **{
        f"frames {step} s apart": "UPDATE recording SET times = "
        f"x'{(np.arange(150) * step).astype('<f8').tobytes().hex()}'"
        for step in (1e-300, 1e12, np.nan)
    },
}


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_crafted_database_is_refused(folder, name):
    execute(folder, SCRIPTS[name])
    assert "review.sqlite: the review is damaged" in outcome(folder)


def test_a_trigger_added_while_it_is_open_cannot_swallow_an_edit(folder):
    with Review.open(folder) as review:
        execute(folder, SCRIPTS["dropped edits"])
        with pytest.raises(LidwatchError, match="tables have been altered"):
            review.undo()


def test_a_journal_cannot_have_another_file_deleted(folder):
    name = os.fsencode(folder.with_name("mine.txt"))
    header = JOURNAL_MAGIC + struct.pack(">5I", 0, 0, 5, 512, 4096)
    pointer = bytes(4) + name + struct.pack(">2I", len(name), sum(name)) + JOURNAL_MAGIC
    (folder / "review.sqlite-journal").write_bytes(header.ljust(512, b"\0") + pointer)
    assert "not written by Lidwatch" in outcome(folder)


def test_long_labels_take_little_memory(tmp_path):
    with review_of(tmp_path, "." * 100_000) as review:
        review.add_blink(5, 9)
        code = int(review.state.findings.codes[5])
        review.apply(lambda _: Edit("All", (LabelInterval(0, 99_999, code),) * 1000))
    assert refusal(lambda: Review.open(review.folder, True), 30_000_000) == ""
    with Review.open(review.folder) as review:
        review.undo()
        assert np.flatnonzero(review.state.corrected).tolist() == [5, 6, 7, 8, 9]


NAMES = "review.sqlite", "review.sqlite-journal", "review.sqlite-wal", "review.lock", *H5


@posix
@pytest.mark.parametrize("name", [*NAMES, "second-reviewer", "index.h5", "table.h5"])
def test_links_and_pipes_lead_nowhere(folder, name):
    path, theirs = folder / name, shutil.copytree(folder, folder.with_name("another"))
    for target in theirs / name, folder.with_name("mine.txt"), folder.with_name("new"), None:
        restore(folder)
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
        path.symlink_to(target) if target else os.mkfifo(path)
        outcome(folder)
        before = outside(folder)
        with (
            suppress(LidwatchError),
            Review.open(prepare_blind_review(Review.open(folder, True).state)) as blind,
        ):
            blind.add_blink(3, 4)
        assert outside(folder) == before
        files = (each for each in folder.glob("*.h5") if each.is_file() and not each.is_symlink())
        assert not any(b"Not the review's" in each.read_bytes() for each in files)


@posix
@pytest.mark.parametrize(
    "path", ["../mine.txt", "../pipe", "..", "", "a\0", "a\n\x1b", "\ud800", "x" * 300]
)
def test_the_recording_may_be_said_to_be_anywhere(folder, path):
    os.mkfifo(folder.with_name("pipe"))
    shutil.copy(folder / "states.h5", folder / "index.h5")
    details = json.dumps({"path": path})
    execute(folder, f"UPDATE log SET details = '{details}' WHERE action = 'locate'")
    assert outcome(folder)


def test_damaged_signals_are_rebuilt_under_the_corrections(folder):
    (folder / "signals.h5").write_bytes(b"rubbish")
    assert Review.open(folder / "second-reviewer", read_only=True).state.labelled_frames == 80
    with Review.open(folder) as review:
        finish(analyse(review.state.open_recording(), folder))
        review.reload()
        assert review.state.up_to_date
        found = described(review)
    assert all(found[part] == EXPECTED[part] for part in ("corrected", "ratings", "notes", "undo"))
