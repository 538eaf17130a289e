"""The window offers to measure an earlier Lidwatch's review again, and never does it unasked."""

import threading

import pytest
from support.earlier_reviews import cut_short, earlier_review, results_of, use_retrained

from lidwatch.core.eyes.states import EyeState
from lidwatch.core.review.review import Review
from lidwatch.core.review.upgrade import Upgrade
from lidwatch.core.utils.jobs import Progress
from lidwatch.gui.session import analyser

pytestmark = pytest.mark.slow


@pytest.fixture
def folder(tmp_path):
    return earlier_review(tmp_path / "study")


@pytest.fixture
def go_on(monkeypatch):
    """Hold each job that measures again until this is set."""
    event, measure_again = threading.Event(), analyser.measure_again

    def held(*arguments):
        while not event.wait(0.01):
            yield Progress("Waiting", 0, 0)
        return (yield from measure_again(*arguments))

    monkeypatch.setattr(analyser, "measure_again", held)
    return event


def test_the_offer_is_taken_while_reviewing_goes_on_and_is_then_undone(analyst, folder, go_on):
    key = use_retrained(folder)
    before = results_of(folder)
    analyst.open(folder)
    analyst.wait_for_jobs()
    banner = analyst.notices.upgrade
    assert banner.message.text() == Upgrade.MEASURE.offer
    analyst.click(banner.button)
    assert not (banner.button.isVisible() or analyst.window.commands["go_back"].isEnabled())
    analyst.press("cancel")
    analyst.wait_for_jobs()
    assert "unchanged" in analyst.status()
    assert results_of(folder) == before

    analyst.press("measure_again")
    analyst.go_to(140)
    analyst.press("U", "clear_fully_open")
    go_on.set()
    analyst.wait(lambda: analyst.review.state.upgrade is None)
    analyst.wait_for_jobs()
    state = analyst.review.state
    assert (state.states[140], state.settings.fully_open) == (EyeState.UNKNOWN, ())
    assert state.up_to_date
    assert not banner.isVisible()
    assert analyst.status().startswith("Measured again")
    assert key in analyst.notices.remark.message.text()

    analyst.press("go_back")
    analyst.wait_for_jobs()
    assert results_of(folder) == before
    assert analyst.review.state.settings.classifier == key
    assert banner.button.isVisible()


def test_an_unfinished_analysis_is_not_started_again_by_opening_it(analyst, folder):
    cut_short(folder)
    before = results_of(folder)
    analyst.open(folder)
    assert not analyst.analyser.running
    assert "cannot be resumed" in analyst.notices.notice.message.text()
    assert not analyst.notices.notice.button.isVisible()
    assert analyst.notices.upgrade.button.isVisible()
    assert results_of(folder) == before


def test_a_read_only_review_has_the_notice_without_the_button(analyst, folder):
    with Review.open(folder):
        analyst.open(folder)
    assert analyst.notices.upgrade.isVisible()
    assert not analyst.notices.upgrade.button.isVisible()
    assert not analyst.window.commands["measure_again"].isEnabled()


def test_a_study_measures_again_those_that_have_their_recording(analyst, folder):
    lost = earlier_review(folder.parent / "lost")
    lost.with_suffix("").unlink()
    before = results_of(folder)
    analyst.window.open(folder.parent)
    analyst.wait(lambda: analyst.navigator.on_study)
    banner = analyst.navigator.study_session.page.upgrade
    analyst.wait(lambda: "2 drives" in banner.message.text())
    assert "For 1 of them" in banner.message.text()
    assert results_of(folder) == before
    analyst.click(banner.button)
    backlog = analyst.navigator.study_session.backlog
    analyst.wait(lambda: not len(backlog) and "1 drive " in banner.message.text())
    assert not (backlog.failures or banner.button.isVisible())
    with Review.open(folder, read_only=True) as review:
        assert review.state.upgrade is None
