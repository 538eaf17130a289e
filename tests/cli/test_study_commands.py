"""A study on the command line and in Python: its tables, reports, scores and imports."""

import csv
import json
import shutil

import numpy as np
import pytest
from click.testing import CliRunner
from support.attachments import write_rows
from support.exported_bytes import read_all_bytes
from support.studies import make_scored_study

from lidwatch import api
from lidwatch.cli.main import main


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    return make_scored_study(tmp_path_factory.getbasetemp())


@pytest.fixture
def folder(made, tmp_path):
    return shutil.copytree(made, tmp_path / "acme")


def lidwatch(*arguments):
    return CliRunner().invoke(main, [str(each) for each in arguments], catch_exceptions=False)


def rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_the_drivers_and_pooled_events_are_those_of_the_api(made, tmp_path):
    files = "--drivers", tmp_path / "d.csv", "--events", tmp_path / "e.csv"
    assert lidwatch("export", made, *files, "--where", "Shift=NIGHT").exit_code == 0
    assert [list(row.values())[:4] for row in rows(tmp_path / "d.csv")] == [
        ["Yorick", "130.000", "0", "0.000"],
        ["Zelda", "130.000", "2", "55.385"],
    ]
    events = [(e["driver_id"], e["warned_after_s"], e["shift"]) for e in rows(tmp_path / "e.csv")]
    assert [(who, float(s or "nan") == 1, shift) for who, s, shift in events] == [
        ("Zelda", True, "night"),
        ("Zelda", False, "night"),
    ]
    study = api.open_study(made).where(shift="night")
    assert study.table("drivers")["microsleeps_per_hour"] == pytest.approx([0, 2 * 3600 / 130])
    assert study.table("events")["start_frame"].tolist() == [100, 900]
    assert np.isnan(study.table("summary")["longest_closure_s"][0])
    assert study.review("zelda-mon").driver_id == "Zelda"


def test_validate_writes_the_scores_and_a_report_that_links_each_miss(made, tmp_path):
    files = "--json", tmp_path / "v.json", "--report", tmp_path / "v.html"
    result = lidwatch("validate", made, *files, "--participants", 3)
    assert "warned of 1 in time and 0 late, and missed 1" in result.stdout
    results = json.loads((tmp_path / "v.json").read_bytes())
    assert list(results)[:4] == ["participants", "mean_sensitivity", "lower_bound", "passed"]
    assert (results["participants"], results["passed"]) == (3, True)
    assert results["mean_sensitivity"] == pytest.approx(2 / 3)
    del results["origin"]
    assert results == api.open_study(made).validate(participants=3).results | {
        "settings": results["settings"]
    }
    (clip,) = (tmp_path / "v-misses").glob("*.mp4")
    page = (tmp_path / "v.html").read_text("utf-8")
    assert f"v-misses/{clip.name}" in page
    assert "Scored after" in page
    assert "complian" not in (page + result.output).lower()


def test_a_masked_report_and_tables_name_nobody_even_when_grouped_by_name(folder, tmp_path):
    out, study = tmp_path / "out", api.open_study(folder)
    chosen = study.where({"full name": ["Zelda Ortiz", "Quentin Roy"]}).by("full name")
    for name in "groups", "time_of_day", "closures", "minutes", "ratings":
        chosen.export(name, out / f"{name}.csv", mask=True)
    chosen.export("report", out / "report.pdf", mask=True)
    chosen.validate().export(out / "scores.json", mask=True)
    written = b"".join(read_all_bytes(path) for path in out.iterdir()).lower()
    assert not [name for name in (b"zelda", b"ortiz", b"quentin", b"acme") if name in written]
    assert all(row["group"].startswith("group-") for row in rows(out / "groups.csv"))
    by_shift = rows(study.by("shift").export("groups", out / "shifts.csv", mask=True))
    assert [(row["group"], row["microsleeps"]) for row in by_shift] == [
        ("day", "1"),
        ("night", "2"),
    ]


def test_a_studys_raters_are_pooled_in_its_report_and_on_the_command_line(folder, tmp_path):
    study = api.open_study(folder).where(full_name=["Zelda Ortiz", "Quentin Roy"])
    for recording, levels in zip(study.recordings, ((1, 1), (3, 4)), strict=True):
        with study.review(recording).edit() as edit:
            for rater, level in zip(("Ulla", "Vito"), levels, strict=True):
                edit.rate("ORS", 0, 1299, level, rater=rater)
    page = study.export("report", tmp_path / "r.html", mask=True).read_text("utf-8")
    for text in page, lidwatch("agreement", folder).stdout:
        assert "They differ on 1 of the 2" in text
    assert "Ulla" not in page.split("Agreement on ORS")[1]


def test_attributes_and_one_ratings_log_are_imported(folder, tmp_path):
    table = write_rows(tmp_path / "a.csv", "driver,glasses", ["zelda,yes"])
    assert "use --yes" in lidwatch("import", folder, table).output
    assert "1 of 3 drives: glasses" in lidwatch("import", folder, table, "--yes").output
    log = write_rows(tmp_path / "log.csv", "driver,time_s,ORS", ["Zelda,60,3", "Yorick,60,1"])
    assert "Imported into 2 drives" in lidwatch("import", folder, log, "--yes").output
    ratings = api.open_study(folder).where(glasses="yes").table("ratings")
    assert ratings["value"][ratings["scale"] == "ORS"].tolist() == [3]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("export --drivers d.csv --where shift=noon", "choose from day, night"),
        ("export --drivers d.csv --by route", "has no attribute 'route'"),
        ("export --drivers d.csv --summary d.csv", "named for two exports"),
        ("export --groups g.csv", "--groups needs --by"),
        ("export --report r.docx", "must end in .html or .pdf"),
        ("export --drivers lidwatch-attributes.csv", "keeps its own file"),
        ("validate --learning-min 45", "must be from 0 to 30"),
        ("validate --key k.txt", "--key needs --mask"),
    ],
)
def test_mistakes_are_named_and_nothing_is_written(made, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    command, *options = arguments.split()
    result = lidwatch(command, made, *options)
    assert result.exit_code
    assert cause in result.stderr
    assert not list(tmp_path.iterdir())
