import csv

import pytest
from click.testing import CliRunner
from support.attachments import folder_contents, sleepy_review, write_rows
from support.reviews import analysed

from lidwatch.cli.main import main
from lidwatch.core.eyes import save_states
from lidwatch.core.signals import StoredSignals


@pytest.fixture
def folder(tmp_path):
    with sleepy_review(tmp_path) as review:
        stored = StoredSignals.empty(review.state.times, {})
        stored.analysed = len(review.state.times)
        stored.columns["head_pose"][:] = analysed(review.state.times)["head_pose"]
        stored.save(review.folder)
        save_states(review.folder, review.state.model)
    return review.folder


def run(*arguments, exit_code=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result.output


def test_attached_files_reach_the_export_and_can_be_removed(folder, tmp_path):
    speed = write_rows(
        tmp_path / "can.csv", "time_s,speed_kmh", ((s, 72 * (s < 42)) for s in range(70))
    )
    run("attach", folder, speed, "--offset", "-2", "--min-speed", "10")
    log = write_rows(tmp_path / "log.csv", "time_s", [[110.5], [120]])
    listed = run("attach", folder, log, "--as", "warnings", "--mark", "1:40=0")
    assert "1 warned in time, 0 late, 1 missed. 1 warning with no event." in listed
    assert run("attach", folder) == listed

    run("export", folder, "--events", tmp_path / "events.csv")
    with (tmp_path / "events.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    columns = "start_s", "speed_kmh", "distance_closed_m", "warned_after_s"
    found = [[row[name] and float(row[name]) for name in columns] for row in rows]
    assert found == [[10, 72, 40, 0.5], [30, 72, 30, ""]]

    run("attach", folder, "log.csv", "--remove")
    assert "log.csv" not in run("attach", folder)
    assert log.exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--offset", "900"], "does not overlap the drive"),
        (["--offset", "nan"], "An offset is a number of seconds"),
        (["--min-speed", "10"], "no speed is attached"),
        (["--column", "speed"], "has no signal named speed; it has hr"),
        (["--as", "camera"], "not a video"),
        (["--remove"], "is not attached"),
    ],
)
def test_a_refusal_is_one_line_and_changes_nothing(folder, tmp_path, options, cause):
    table = write_rows(tmp_path / "pulse.csv", "time_s,hr", ((s, 60) for s in range(60)))
    before = folder_contents(folder)
    (line,) = run("attach", folder, table, *options, exit_code=1).splitlines()
    assert cause in line
    assert folder_contents(folder) == before
