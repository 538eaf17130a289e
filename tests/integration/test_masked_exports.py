"""A masked export names nobody, in any byte or file name, and the key outside it undoes that."""

import csv
import json
from datetime import datetime
from pathlib import Path

import pytest
from click.testing import CliRunner
from support.attachments import attached, write_rows
from support.exported_bytes import read_all_bytes
from support.numbered_video import numbered_video
from support.studies import analysed_drive, closures

from lidwatch.cli.main import main
from lidwatch.core.exchange.exporting.formats import FORMATS
from lidwatch.core.exchange.provenance import build_provenance
from lidwatch.core.exchange.pseudonyms import KEY_NAME, Pseudonyms
from lidwatch.core.review.review import Review
from lidwatch.core.study.attributes import ATTRIBUTES_FILE

NAMES = (
    *("Nordfrakt", "Lindqvist", "Okonkwo", "Åkesson", "Brokenov", "Newcombe", "Darkwood"),
    *("EMP-40417", "EMP-77120", "Marchetti", "Wojciech", "Passengerson", "Volvo-XK912"),
)
SHORT_LEADS = "--lead-in", "0.2", "--lead-out", "0.2"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """A study that has a name in every place that can hold one."""
    folder = tmp_path_factory.mktemp("masked") / "Nordfrakt trial"
    first = folder / "Lindqvist night.mp4"
    analysed_drive(first, closures((20, 15), (60, 12), frames=100), driver_id="EMP-40417")
    second = folder / "Okonkwo" / "Åkesson.mp4"
    analysed_drive(second, closures((30, 20), frames=90), driver_id="EMP-77120")
    analysed_drive(folder / "Darkwood.mp4", closures((5, 20), frames=40), driver_id="emp-40417")
    (folder / "Darkwood.mp4").unlink()
    numbered_video(folder / "Newcombe.mp4", 6)
    (folder / "Brokenov.mp4").write_bytes(b"not a video")
    logs = tmp_path_factory.mktemp("logs")
    with Review.open(first.with_name(f"{first.name}.lidwatch")) as review:
        review.reviewer = "Marchetti"
        review.set_clock(datetime(2025, 3, 1, 3, 25))
        review.confirm([review.state.events[0]])
        review.reviewer = "Wojciech"
        review.reject([review.state.events[1]], "talking to Passengerson")
        review.add_note(22, 25, "Lindqvist is asleep, says Passengerson")
        review.add_note(90, 90, "Passengerson gets out")
        review.set_conclusion("Take Lindqvist off the night shift")
        rows = [(second, 80, 57.123456) for second in range(11)]
        signals = write_rows(logs / "Volvo-XK912.csv", "time_s,speed_kmh,latitude", rows)
        attached(review, signals, offset_s=0.0)
        attached(review, numbered_video(logs / "Lindqvist road.mp4", 100, fps=10), offset_s=0.0)
        warnings = write_rows(logs / "Volvo-XK912 dms.csv", "time_s,type", ["9.5,drowsy"])
        attached(review, warnings, kind="warnings", offset_s=0.0)
    attributes = ["EMP-40417,Marchetti,night", "EMP-77120,Wojciech,night"]
    write_rows(folder / ATTRIBUTES_FILE, "driver_id,supervisor,shift", attributes)
    return folder


def export(*arguments):
    return CliRunner().invoke(main, ["export", *map(str, arguments)], catch_exceptions=False)


def find_leaks(folder, study):
    """Return the names, paths and fingerprints that are found, with the files that hold them."""
    secrets = [*NAMES, str(study.parent), str(folder), "57.12345"]
    for path in study.rglob("*.lidwatch"):
        with Review.open(path, read_only=True) as review:
            secrets.append(review.state.recording_info.fingerprint[:6])
    leaks = set()
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        content = (name.encode() + (read_all_bytes(path) if path.is_file() else b"")).lower()
        for secret in secrets:
            spellings = (secret.encode(each).lower() for each in ("utf-8", "utf-16-le", "latin-1"))
            if any(spelling in content for spelling in spellings):
                leaks.add((secret, name))
    return leaks


def read_key(study):
    with (study / KEY_NAME).open(encoding="utf-8", newline="") as file:
        return dict(csv.reader(file, "excel-tab"))


def test_a_masked_study_export_names_nobody(study, tmp_path):
    out = tmp_path / "share"
    files = [
        "summary.csv",
        "summary.xlsx",
        "drivers.csv",
        "events.csv",
        "report.html",
        "report.pdf",
    ]
    options = [part for name in files for part in (f"--{Path(name).stem}", out / name)]
    clips = "--clips", out / "clips", "--show-driver-id", "--cameras", *SHORT_LEADS
    result = export(study, *options, *clips, "--by", "supervisor", "--mask")
    scoring = "--json", out / "scores.json", "--report", out / "scores.html", "--microsleep-s", 0.1
    CliRunner().invoke(
        main, ["validate", *map(str, (study, *scoring)), "--mask"], catch_exceptions=False
    )
    assert len(list(out.glob("scores-misses/*.mp4"))) == 1
    assert str(study / KEY_NAME) in result.stderr
    assert all((out / name).is_file() for name in files)
    assert find_leaks(out, study) == set()

    with (out / "clips" / "study_clips.csv").open(encoding="utf-8", newline="") as file:
        rows, key = list(csv.DictReader(file)), read_key(study)
    listed = {"study_clips.csv", "study_clips.csv.origin.json", *(row["file"] for row in rows)}
    assert {path.name for path in (out / "clips").iterdir()} == listed
    assert {(key[row["driver_id"]].upper(), key[row["recording"]][:-9]) for row in rows} == {
        ("EMP-40417", "Lindqvist night.mp4"),
        ("EMP-77120", "Okonkwo/Åkesson.mp4"),
    }
    assert [row["recording"] for row in rows] == sorted(row["recording"] for row in rows)
    origin = json.loads((out / "clips" / "study_clips.csv.origin.json").read_bytes())
    assert len(origin["left_out"]) == 3


def export_drive(study, out, *options):
    files = [(each.name, ending) for each in FORMATS.values() for ending in each.endings]
    formats = [part for name, ending in files for part in (f"--{name}", out / f"a{ending}")]
    images = "--clips", out, *SHORT_LEADS, "--still", 25, out, "--plots", out / "plots.png"
    assert export(study / "Lindqvist night.mp4", *formats, *images, *options).exit_code == 0


def test_every_format_of_one_drive_can_be_masked(study, tmp_path):
    export_drive(study, tmp_path, "--mask")
    assert find_leaks(tmp_path, study) == set()
    with (tmp_path / "a-history.csv").open(encoding="utf-8", newline="") as file:
        reviewers = {read_key(study)[row["who"]] for row in csv.DictReader(file)}
    assert reviewers >= {"Marchetti", "Wojciech"}


def test_unmasked_exports_hold_the_names_but_no_absolute_path(study, tmp_path):
    export_drive(study, tmp_path / "drive")
    export(study, "--summary", tmp_path / "s.csv", "--clips", tmp_path / "clips", *SHORT_LEADS)
    found = {secret for secret, _ in find_leaks(tmp_path, study)}
    assert found >= set(NAMES)  # So the search would have found them in a masked export.
    assert not found & {str(study.parent), str(tmp_path)}


def test_a_classifier_that_is_named_after_a_driver_is_not_named(study):
    with Review.open(study / "Lindqvist night.mp4.lidwatch", read_only=True) as review:
        origin, path = build_provenance(review.state), review.state.recording_path

    def mask(name, key):
        used = {"classifier": {"name": name, "digest": "0a1b"}, "settings": {"classifier": key}}
        masked = Pseudonyms(study / KEY_NAME).mask_provenance({**origin, "eye_states": used}, path)
        return json.dumps(masked).lower()

    assert "lindqvist" not in mask("Retrained on Lindqvist", "retrained-on-lindqvist-0a1b")
    assert '"name": "joined"' in mask("joined", "joined")
