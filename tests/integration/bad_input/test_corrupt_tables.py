"""Every kind of table and label file, corrupted at random, is read or refused in one line."""

import csv
from datetime import datetime

import cv2
import numpy as np
import openpyxl
import pytest
from support.cohorts import simulate_drive
from support.csv_exports import write_events, write_frames
from support.drawn_patches import drawn_patches
from support.frame_folders import frame_folder, opened
from support.mutation import count_refusals, in_bytes, in_cells, in_json, in_xml, in_zip
from support.numbered_video import numbered_video
from support.reviews import review_of
from support.signal_tables import openface_row, openface_table

from lidwatch.core.exchange.exporting.annotation_files import write_elan, write_openlabel
from lidwatch.core.exchange.exporting.workbook import write_workbook
from lidwatch.core.exchange.importing.options import ImportOptions
from lidwatch.core.exchange.importing.plan import plan_import
from lidwatch.core.exchange.importing.reading import read_contents
from lidwatch.core.eyes.classification import classify
from lidwatch.core.signals.tables.mapping import ColumnMapping
from lidwatch.core.signals.tables.preview import read_preview
from lidwatch.core.signals.tables.reading import read_signal_table
from lidwatch.core.sleepiness.ratings import RatingScale
from lidwatch.core.training.blink_set import load_blink_set
from lidwatch.core.training.experiment.drives import collect_drives
from lidwatch.core.training.impairment.dataset import load_impairment_dataset
from lidwatch.core.training.impairment.reaction_tests import read_reaction_tests
from lidwatch.core.training.patches.patch_set import load_patch_split
from lidwatch.core.training.sleepiness.targets import TrainingTarget
from lidwatch.core.utils.jobs import finish

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

TEXT = in_cells, in_cells, in_bytes
ARCHIVE = in_zip, in_zip, in_zip, in_bytes
STATES = "." * 10 + "pCCp" + "." * 6 + "C" * 20 + "." * 20
EYELIDS = "time_s,ear_left,ear_right\n" + "".join(f"{n / 30},0.3,0.2{n}\n" for n in range(12))
LABELS = {
    "frames": "frame,eye_state,time_s\n0,open,0\n1,closed,0.033\n2,2,0.067\n",
    "events": "kind,start_s,end_s,status,note\nblink,0.1,0.2,confirmed,a\nyawn,1,1.5,,\n",
    "notes": "start_frame,end_frame,note,who\n1,2,glare,ann\n4,9,hand,\n",
    "seconds": "time_s,kss,note\n1,3,calm\n2,7,\n",
    "minutes": "minutes,ors\n0.01,1\n0.02,2\n",
    "clock": "time,kss\n2024-03-31 23:59:59,3\n2024-04-01 00:00:00,4\n",
    "spans": "start_frame,end_frame,scale,value\n0,20,ORS,1\n21,50,KSS,8\n",
    "aggregated": "Subject,Behavior,Start (s),Stop (s)\nann,closed,0.1,0.2\nann,open,1,1.5\n",
    "tabular": "Time,Subject,Behavior,Status\n0.1,ann,closed,START\n0.3,ann,closed,STOP\n",
}
REACTIONS = {
    "table": "trial,onset_s,rt_ms,false_start\n1,2.5,310,0\n2,9,FS,1\n3,15,620,0\n",
    "stamps": "2015-02-10_03.46.20.000\n"
    + "".join(f"2015-02-10_03.46.2{n}.170;2015-02-10_03.46.2{n}.480\n" for n in (1, 4, 8)),
}


def saved(path, text):
    path.write_text(text, encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def review(tmp_path_factory):
    with review_of(tmp_path_factory.mktemp("drive"), STATES) as review:
        review.confirm([review.state.events[0]])
        review.add_note(3, 5, "glare")
        review.rate(RatingScale.KSS, 0, 40, 5)
        review.set_driver_id("ann")
        yield review


def tracing(path):
    return lambda: classify(
        finish(read_signal_table(path, ColumnMapping())).to_stored_signals().signals
    )


def importing(review, path):
    choices = ImportOptions(clock_start=datetime(2024, 3, 31, 23, 59, 58))
    return lambda: finish(plan_import(review.state, finish(read_contents(path)), choices))


def test_eyelid_tracks(tmp_path):
    path = saved(tmp_path / "lids.csv", EYELIDS)
    assert count_refusals(path, tracing(path), *TEXT)
    # A preview shows whatever it can, so it need refuse nothing, but it must not crash.
    count_refusals(path, lambda: finish(read_preview(path)).suggested_mapping, *TEXT)


def test_workbooks(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "lids.xlsx"
    for number, row in enumerate(csv.reader(EYELIDS.splitlines())):
        book.active.append([float(cell) for cell in row] if number else row)
    book.save(path)
    assert count_refusals(
        path, lambda: finish(read_signal_table(path, ColumnMapping())), *ARCHIVE, cases=16
    )


def test_openface_tracks(tmp_path):
    path = openface_table(tmp_path / "face.csv", [openface_row(n, 1) for n in range(6)])
    assert count_refusals(path, tracing(path), *TEXT)


@pytest.mark.parametrize(
    "row",
    ["{0},{0}.5", "cam_{0}_1.pgm,{0}", "{0},2024-03-31 14:05:3{0}"],
    ids=["s", "name", "date"],
)
def test_timestamps(tmp_path, row):
    header = "file,time_s\n" if "cam" in row else "frame,time\n"
    folder = frame_folder(tmp_path, 4)
    path = saved(folder / "times.csv", header + "\n".join(map(row.format, range(4))))
    assert count_refusals(path, lambda: opened(folder), *TEXT)


@pytest.mark.parametrize("layout", LABELS)
def test_label_sheets(review, tmp_path, layout):
    path = saved(tmp_path / f"{layout}.csv", LABELS[layout])
    assert count_refusals(path, importing(review, path), *TEXT, cases=20)


@pytest.mark.parametrize(
    ("name", "write", "ways", "cases"),
    [
        ("frames.csv", write_frames, TEXT, 12),
        ("events.csv", write_events, TEXT, 20),
        ("all.xlsx", write_workbook, ARCHIVE, 2),
        ("tiers.eaf", write_elan, (in_xml, in_xml, in_bytes), 30),
        ("actions.json", write_openlabel, (in_json, in_json, in_json, in_bytes), 30),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_our_own_exports(review, tmp_path, name, write, ways, cases):
    finish(write(review.state, path := tmp_path / name))
    assert count_refusals(path, importing(review, path), *ways, cases=cases)


def test_the_provenance_beside_an_export(review, tmp_path):
    finish(write_events(review.state, path := tmp_path / "events.csv"))
    (provenance,) = tmp_path.glob("*.json")
    assert count_refusals(provenance, importing(review, path), in_json, in_bytes, cases=16)


@pytest.mark.parametrize("layout", REACTIONS)
def test_reaction_logs_and_their_listing(tmp_path, layout):
    log = saved(tmp_path / f"{layout}.csv", REACTIONS[layout])
    listing = f"person,test,log,start_s\nann,1,{log.name},0\nann,2,{log.name},700\n"
    path = saved(tmp_path / f"tests of {layout}.csv", listing)
    for corrupted in log, path:
        assert count_refusals(corrupted, lambda: read_reaction_tests(path), *TEXT)


@pytest.mark.parametrize("outcome", ["impaired", "score"])
def test_tables_of_indices(tmp_path, outcome):
    rows = [f"{n // 2},{n % 2},{n % 2},{n * 3 % 7},{n}.5\n" for n in range(12)]
    path = saved(tmp_path / f"{outcome}.csv", f"person,test,{outcome},a,b\n{''.join(rows)}")

    def read():
        assert np.isfinite(finish(load_impairment_dataset([path], None)).rows.std(axis=0)).all()

    assert count_refusals(path, read, *TEXT)


def test_tables_of_labels(tmp_path):
    drives = finish(collect_drives([simulate_drive(tmp_path, "ann", [1], fps=2, name="drive.mp4")]))
    path = saved(tmp_path / "labels.csv", "recording,night\ndrive.mp4,1\nother.mp4,0\n")
    assert count_refusals(path, lambda: TrainingTarget.load("", path, drives).levels, *TEXT)


def test_patch_sets(tmp_path):
    patches, closed = drawn_patches(20, size=8)
    np.savez(path := tmp_path / "eyes.npz", images=patches, is_open=~closed, group=np.arange(20))
    assert count_refusals(path, lambda: load_patch_split(path), *ARCHIVE, cases=40)
    for number, patch in enumerate(patches):
        image = tmp_path / ("closed" if closed[number] else "open") / f"{number}.png"
        image.parent.mkdir(exist_ok=True)
        image.write_bytes(cv2.imencode(".png", patch)[1].tobytes())
    assert count_refusals(image, lambda: load_patch_split(tmp_path), in_bytes, cases=10)


def test_blink_sets(tmp_path):
    numbered_video(tmp_path / "000001.mp4", 4)
    clips = saved(tmp_path / "clips.csv", "file,labelled_from_s,labelled_to_s\n000001.mp4,0,0.1\n")
    header = "clip,first_s,last_s,closed_first_s,closed_last_s"
    blinks = saved(tmp_path / "blinks.csv", f"{header}\n000001,0.03,0.1,0.06,0.06\n")
    for path in clips, blinks:
        assert count_refusals(
            path, lambda: finish(load_blink_set(tmp_path, tmp_path / "work")), *TEXT, cases=8
        )
