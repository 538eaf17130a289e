"""Export one drawn drive, with an awkward name and awkward notes, in every format."""

import csv
import json
import re
from html import unescape
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import h5py
import openpyxl
import pytest
from click.testing import CliRunner
from pypdf import PdfReader
from support.drives import render_video

from lidwatch import api
from lidwatch.cli.main import main
from lidwatch.core.exchange.exporting.formats import FORMATS
from lidwatch.core.review.review import Review
from lidwatch.core.signals.specs import EXPORTED_SIGNALS
from lidwatch.core.video.demo.script import DriveScript, ScriptedClosure

pytestmark = pytest.mark.slow

STEM = "Åsa körde водитель 運転 1"
NAME, WHO = f"{STEM}.mp4", "Zoë Иванова"
NOTES = ["=1+1", "<b>", 'trött & "сон", 眠い']
IN_CSV = ["'=1+1", *NOTES[1:]]


def export(*arguments):
    return CliRunner().invoke(main, ["export", *map(str, arguments)], catch_exceptions=False)


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    video = render_video(
        DriveScript(3, [ScriptedClosure(1, hold=1)]), tmp_path_factory.mktemp("étude") / NAME
    )
    with Review.open(api.analyse(video).folder) as review:
        review.reviewer = WHO
        (event,) = review.state.events
        for frame, text in enumerate(NOTES, event.start_frame):
            review.add_note(frame, event.end_frame, text)
    return video


@pytest.fixture(scope="module")
def out(video):
    """Gives the file with an ending."""
    folder = video.with_name("résultats 結果")
    options = [
        part
        for name, format in FORMATS.items()
        for ending in format.endings
        for part in (f"--{name}", folder / f"{STEM}{ending}")
    ]
    images = "--clips", folder, "--burn-in", "--still", 40, folder
    result = export(video, *options, *images, "--plots", folder / f"{STEM}-plots.png")
    assert result.exit_code == 0, result.output
    assert all(Path(line).stat().st_size for line in result.stdout.splitlines())
    return lambda ending: folder / f"{STEM}{ending}"


def test_csv(out):
    notes = rows(out("-notes.csv"))
    assert [(row["who"], row["note"]) for row in notes] == [(WHO, text) for text in IN_CSV]
    assert rows(out("-events.csv"))[0]["note"] == "\n".join(IN_CSV)
    assert [row["change"] for row in rows(out("-history.csv"))] == [f"Add note: {t}" for t in NOTES]
    provenance = json.loads(out("-events.csv.origin.json").read_text("utf-8"))
    assert provenance["recording"]["name"] == NAME
    assert [note["text"] for note in provenance["notes"]] == NOTES


def test_workbook(out):
    book = openpyxl.load_workbook(out("-tables.xlsx"))
    assert [(c.value, c.data_type) for c in book["notes"]["H"][1:]] == [(t, "s") for t in NOTES]
    assert book["events"]["N2"].value == "\n".join(NOTES)
    assert dict(book["origin"].values)["recording.name"] == NAME


def test_signals(out):
    with h5py.File(out("-signals.h5")) as file:
        assert json.loads(file.attrs["origin"])["recording"]["name"] == NAME
        for spec in EXPORTED_SIGNALS:
            assert file[spec.name].shape == (len(file["time_s"]), *spec.shape)
            assert tuple(file[spec.name].attrs.get("columns", ())) == spec.parts


def test_elan(out):
    root = ElementTree.parse(out(".eaf"))
    assert set(NOTES) < {value.text for value in root.iter("ANNOTATION_VALUE")}
    assert unquote(root.find(".//MEDIA_DESCRIPTOR").get("MEDIA_URL")).endswith(NAME)


def test_openlabel(out):
    root = json.loads(out("-openlabel.json").read_text("utf-8"))["openlabel"]
    said = [context["context_data"]["text"] for context in root["contexts"].values()]
    assert [item["val"] for items in said for item in items if item["name"] == "text"] == NOTES
    assert root["metadata"]["name"] == NAME


def test_report_as_html(out):
    shown = unescape(re.sub(r"<[^>]*>", "", out("-report.html").read_text("utf-8")))
    assert [text for text in (NAME, WHO, *NOTES) if text not in shown] == []


def test_report_as_pdf(out):
    """Chinese and Japanese need a font that not every computer has."""
    shown = " ".join(page.extract_text() for page in PdfReader(out("-report.pdf")).pages)
    texts = "Åsa körde водитель", WHO, "=1+1", "<b>", 'trött & "сон"'
    assert [text for text in texts if text not in " ".join(shown.split())] == []


def test_clips_and_images(out):
    (index,) = out("").parent.glob("*clips.csv")
    (clip,) = rows(index)
    assert clip["file"].startswith(STEM.replace(" ", "_"))
    assert index.with_name(clip["file"]).is_file()
    assert len(list(index.parent.glob("Åsa*運転*.png"))) == 2


def test_python(video):
    assert api.open_review(video).table("notes")["note"].tolist() == NOTES


def test_a_provenance_file_without_its_table_is_replaced_without_asking(video, tmp_path):
    table = tmp_path / "events.csv"
    assert export(video, "--events", table).exit_code == 0
    assert "already exists" in export(video, "--events", table).stderr
    table.unlink()
    assert export(video, "--events", table).exit_code == 0


@pytest.mark.parametrize(
    ("option", "name", "cause"),
    [
        ("--report", "a.docx", "must end in .html or .pdf"),
        ("--frames", "a.xlsx", "written as CSV"),
        ("--notes", "a.csv", "two exports"),
        ("--openlabel", "a.csv.origin.json", "two exports"),
    ],
)
def test_a_bad_name_stops_every_export(video, tmp_path, option, name, cause):
    assert cause in export(video, "--events", tmp_path / "a.csv", option, tmp_path / name).stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("format", FORMATS)
def test_no_format_replaces_the_recording(video, format):
    with pytest.raises(api.LidwatchError, match="this is the recording"):
        api.open_review(video).export(format, video, overwrite=True)


def test_python_replaces_no_file_unasked_and_names_the_tables(video, tmp_path):
    review, path = api.open_review(video), tmp_path / "events.csv"
    review.export("events", path)
    with pytest.raises(api.LidwatchError, match="already exists"):
        review.export("events", path)
    with pytest.raises(api.LidwatchError, match="choose from frames, events"):
        review.table("blinks")
