"""A review by an earlier Lidwatch stays as it is until it is measured again."""

import json
import shutil
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from support.earlier_reviews import cut_short, earlier_review, results_of, use_retrained

from lidwatch import api
from lidwatch.cli.main import main
from lidwatch.core.eyes.store import load_states, save_states
from lidwatch.core.review import analysis
from lidwatch.core.review.analysis import analyse, measure_again
from lidwatch.core.review.review import Review
from lidwatch.core.review.storage import results, staging
from lidwatch.core.review.upgrade import Upgrade
from lidwatch.core.signals.store import load_signals
from lidwatch.core.study.pipeline import analyse_file, revert_rerun
from lidwatch.core.study.study import Study
from lidwatch.core.utils import files
from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.utils.jobs import finish
from lidwatch.core.video.sources.video_file import load_video


class Killed(BaseException):
    pass


@pytest.fixture
def folder(tmp_path):
    return earlier_review(tmp_path / "study")


@pytest.fixture
def video(folder):
    return folder.with_suffix("")


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    """The subfolder of a review that has been measured again to the end."""
    folder = earlier_review(tmp_path_factory.mktemp("measured"))
    finish(measure_again(load_video(folder.with_suffix("")), folder))
    return folder / staging.STAGING_FOLDER


@pytest.fixture
def staged(folder, measured):
    return shutil.copytree(measured, folder / measured.name)


def state_of(folder):
    with Review.open(folder, read_only=True) as review:
        return review.state


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def reviewers_work(folder):
    state, blind = state_of(folder), state_of(folder / "second-reviewer")
    return [
        *(state.findings.codes.tolist(), state.findings.verdicts, state.ratings, state.notes),
        *(state.trim_range, state.clock_start, state.driver_id, state.definitions, state.settings),
        *(blind.states.tolist(), blind.ratings),
        (folder / "second-reviewer" / "before-settling.h5").read_bytes(),
    ]


def earlier_table_review(parent):
    rows = (f"{frame / 30},{0.05 if 60 <= frame < 100 else 0.3}" for frame in range(200))
    (table := parent / "tracker.csv").write_text("\n".join(["time_s,ear", *rows]))
    folder = finish(analyse_file(table)).folder
    assert state_of(folder).upgrade is None
    model = load_states(folder)
    del model.provenance["event_rules"]
    save_states(folder, replace(model, state=np.zeros_like(model.state)))
    return table, folder


def test_no_way_of_reading_it_changes_it_and_each_gives_the_notice(folder, video, tmp_path):
    before, notice = results_of(folder), Upgrade.MEASURE.notice
    revision = state_of(folder).revision
    for given in video, folder.parent:
        output = run("analyze", given).output
        assert notice in output
        assert "not measured again" in output
    assert "0 up to date, 1 not measured again" in output
    assert notice in run("export", folder, "--events", tmp_path / "events.csv").output
    (origin,) = tmp_path.glob("events*.json")
    assert notice in json.loads(origin.read_text())["review"]["notices"]
    review = api.analyse(video)
    assert review.needs_measuring_again
    assert notice in review.notices
    (drive,) = finish(Study(folder.parent).read_drives())
    assert (drive.can_upgrade, drive.needs_analysis) == (True, False)
    assert notice in drive.notices
    assert state_of(folder).revision == revision
    run("analyze", video, "--driver-id", "another")
    assert results_of(folder) == before


def test_a_blind_reviewer_is_offered_nothing(folder):
    assert state_of(folder / "second-reviewer").upgrade is None
    with pytest.raises(LidwatchError, match="holds blind labels"):
        api.analyse(folder / "second-reviewer", measure_again=True)


def test_measuring_again_keeps_the_reviewers_work_and_can_be_undone(folder, video, staged):
    before, work, old = results_of(folder), reviewers_work(folder), state_of(folder)
    result = run("analyze", video, "--measure-again")
    assert "measured again" in result.stdout
    assert "every correction is kept" in result.stdout
    new, renewed = state_of(folder), results_of(folder)
    assert (new.upgrade, new.up_to_date) == (None, True)
    assert renewed[0] != before[0]
    assert reviewers_work(folder) == work
    judged = [
        (e.start_frame, e.end_frame, e.status) for e in old.events if e.status != "unreviewed"
    ]
    assert set(judged) <= {(e.start_frame, e.end_frame, e.status) for e in new.events}
    assert not staged.exists()
    with Review.open(folder, read_only=True) as review:
        assert review.history_steps[-1].text == "Measure again"
    assert "(up to date)" in run("analyze", video, "--measure-again").stdout

    run("rerun", folder, "--back")
    assert (results_of(folder), reviewers_work(folder)) == (before, work)
    assert state_of(folder).upgrade is Upgrade.MEASURE
    assert (staged / "signals.h5").read_bytes() == renewed[0], "nothing need be measured twice"
    assert not api.analyse(video, measure_again=True).needs_measuring_again


def test_the_microsleeps_that_came_and_went_are_listed(folder, video, staged):
    model = load_states(folder)
    model.state[100:125] = 2
    save_states(folder, replace(model, detections={}))
    output = run("analyze", video, "--measure-again").stdout
    assert "00:00:06.7 microsleep lost" in output


def test_a_stopped_job_leaves_the_results_and_resumes(folder, video, measured, monkeypatch):
    before = results_of(folder)
    with closing(analyse_file(video, measure_again=True)) as job:
        next(progress for progress in job if progress.stored)
        assert results_of(folder) == before
    done = load_signals(folder / staging.STAGING_FOLDER).analysed
    assert 0 < done < len(state_of(folder).times)
    with Review.open(folder) as review, pytest.raises(LidwatchError, match="to its end"):
        review.adopt_measurements(review.state.settings)
    run("analyze", video)
    assert results_of(folder) == before

    monkeypatch.setattr(analysis, "survey_seats", None)
    finish(analyse_file(video, measure_again=True))
    np.testing.assert_array_equal(load_signals(folder).ear, load_signals(measured).ear)


@pytest.mark.parametrize("moves", range(4))
def test_a_kill_during_the_swap_mixes_and_loses_nothing(folder, video, staged, monkeypatch, moves):
    old, new, allowed = results_of(folder), results_of(staged), iter(range(moves))

    def move(source, target):
        if next(allowed, None) is None:
            raise Killed
        files.move(source, target)

    with monkeypatch.context() as patch, Review.open(folder) as review:
        for module in staging, results:
            patch.setattr(module, "move", move)
        with pytest.raises(Killed):
            review.adopt_measurements(review.state.settings)
    assert state_of(folder).up_to_date == (moves == 0)
    finish(analyse_file(video))
    assert results_of(folder) == (new if moves else old)
    if moves:
        revert_rerun(folder)
        assert results_of(folder) == old


def test_a_kill_while_going_back_never_leaves_new_states_on_old_signals(
    folder, video, staged, monkeypatch
):
    old = results_of(folder)
    finish(analyse_file(video, measure_again=True))

    def move(source, target):
        if target.name == "states.h5":
            raise Killed
        files.move(source, target)

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(results, "move", move)
        revert_rerun(folder)
    assert not state_of(folder).up_to_date
    revert_rerun(folder)
    assert results_of(folder) == old


def test_an_unfinished_analysis_is_never_continued_by_another_net(folder, video, measured):
    cut_short(folder)
    before = results_of(folder)
    assert "cannot be resumed" in " ".join(state_of(folder).notices)
    finish(analyse(load_video(video), folder))
    assert results_of(folder) == before
    assert "measured again, since" in run("analyze", video).stdout
    np.testing.assert_array_equal(load_signals(folder).ear, load_signals(measured).ear)
    revert_rerun(folder)
    assert results_of(folder) == before


def test_what_another_net_left_in_the_subfolder_is_not_adopted(folder, video, staged):
    shutil.copy(folder / "signals.h5", staged)
    assert not api.analyse(video, measure_again=True).needs_measuring_again


def test_a_model_retrained_on_the_earlier_net_gives_way_until_going_back(folder, video, staged):
    key = use_retrained(folder)
    before = results_of(folder)
    finish(measure_again(load_video(video), folder))
    assert state_of(folder).up_to_date, "the choice must not change before the results do"
    assert f"default classifier replaces {key}" in run("analyze", video, "--measure-again").stdout
    state = state_of(folder)
    assert (state.settings.classifier, state.up_to_date) == ("joined", True)
    revert_rerun(folder)
    assert (results_of(folder), state_of(folder).settings.classifier) == (before, key)


def test_a_review_that_is_open_elsewhere_is_refused(folder, video):
    before = results_of(folder)
    with Review.open(folder):
        result = run("analyze", video, "--measure-again")
    assert result.exit_code == 1
    assert "open for editing somewhere else" in result.stderr
    assert results_of(folder) == before


def test_the_subfolder_cannot_lead_out_of_the_review(folder, video, measured, tmp_path):
    outside = shutil.copytree(measured, tmp_path / "outside")
    (folder / staging.STAGING_FOLDER).symlink_to(outside)
    with pytest.raises(LidwatchError, match="is a link out of the review"):
        api.analyse(video, measure_again=True)
    assert results_of(outside) == results_of(measured)


def test_a_table_is_offered_a_rerun(tmp_path):
    table, folder = earlier_table_review(tmp_path)
    before = results_of(folder)
    assert Upgrade.RERUN.notice in run("analyze", table).stderr
    assert results_of(folder) == before
    assert "microsleep gained" in run("analyze", table, "--measure-again").stdout
    assert (state_of(folder).upgrade, results_of(folder)[0]) == (None, before[0])
    revert_rerun(folder)
    assert results_of(folder) == before


@pytest.mark.slow
def test_a_folder_is_renewed_with_its_tables_and_a_missing_recording_is_reported(folder, staged):
    _, of_table = earlier_table_review(folder.parent)
    lost = earlier_review(folder.parent / "lost")
    lost.with_suffix("").unlink()
    before = results_of(lost)
    result = run("analyze", folder.parent, "--measure-again", "--jobs", 1)
    assert result.exit_code == 1
    assert "2 analysed, 0 up to date, 1 failed" in result.stdout
    assert str(lost.with_suffix("")) in result.stderr
    upgrades = [state_of(each).upgrade for each in (folder, of_table, lost)]
    assert (upgrades, results_of(lost)) == ([None, None, Upgrade.MEASURE], before)
