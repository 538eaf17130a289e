"""Blind labels, agreement metrics and settling disagreements."""

import math
import shutil

import numpy as np
import pytest
from click.testing import CliRunner
from sklearn.metrics import cohen_kappa_score, confusion_matrix, f1_score
from support.reviews import LETTERS, letters, listed, model_of, recording_at, rerun, review_of

from lidwatch.cli.main import main
from lidwatch.core.eyes.states import EyeState
from lidwatch.core.eyes.store import save_states
from lidwatch.core.review.agreement.comparison import ReviewerComparison
from lidwatch.core.review.agreement.metrics import LabelPairs
from lidwatch.core.review.blind import prepare_blind_review
from lidwatch.core.review.review import Review
from lidwatch.core.review.settings import AnalysisSettings
from lidwatch.core.utils.errors import LidwatchError

FIRST_ = "....pCCCp.........CCCCCC..............pCCp...."
SECOND = "...pCCCCCp...................CCCC..           "


def label_blind(review, states):
    """A space leaves a frame without a label."""
    with Review.open(prepare_blind_review(review.state)) as blind:
        for frame, letter in enumerate(states):
            if letter != " ":
                blind.set_eye_state(frame, frame, EyeState(LETTERS.index(letter)))


def queue(comparison):
    return list(zip(*(ends.tolist() for ends in comparison.find_unsettled()), strict=True))


@pytest.fixture
def review(tmp_path):
    with review_of(tmp_path, FIRST_) as review:
        yield review


@pytest.fixture
def comparison(review):
    label_blind(review, SECOND)
    return ReviewerComparison(review)


@pytest.mark.parametrize("seed", range(5))
def test_the_metrics_are_those_of_scikit_learn(seed):
    random = np.random.default_rng(seed)
    first, other = random.integers(0, 4, (2, 300), np.int8).repeat(3, axis=1)
    second = np.where(random.random(900) < 0.7, first, other)
    reviewed, covered = random.random((2, 900)) < 0.6
    pairs = LabelPairs.from_states(first, reviewed, second, covered)
    for only, counted in ((False, covered), (True, covered & reviewed)):
        agreement, both = pairs.agreement(only), (first[counted], second[counted])
        assert (agreement.confusion == confusion_matrix(*both)).all()
        assert agreement.kappa == pytest.approx(cohen_kappa_score(*both))
        assert [agreement.f1(s) for s in EyeState] == pytest.approx(f1_score(*both, average=None))


def test_one_state_throughout_gives_no_kappa(review):
    label_blind(review, "....")
    agreement = ReviewerComparison(review).current.agreement()
    assert (agreement.total, agreement.observed_agreement) == (4, 1)
    assert math.isnan(agreement.kappa)
    assert math.isnan(agreement.f1(EyeState.CLOSED))


def test_a_blind_review_holds_nothing_of_the_first_or_of_the_model(review):
    review.confirm(review.state.events)
    folder = prepare_blind_review(review.state)
    save_states(folder, review.state.model)
    with Review.open(folder) as blind:
        blind.show_results(
            review.state.signals, model_of(FIRST_, yawns=[(3, 20)]), review.state.model
        )
        assert blind.state.blind
        assert not review.state.blind
        assert not blind.read_only
        assert letters(blind) == "?" * len(FIRST_)
        assert (listed(blind), blind.history(), blind.rerun_changes()) == ([], [], None)
        with pytest.raises(LidwatchError, match="while labelling blind"):
            blind.configure(AnalysisSettings("ear"))


def test_the_rest_is_open_spares_labels_and_is_one_step(review):
    with Review.open(prepare_blind_review(review.state)) as blind:
        blind.add_blink(2, 3)
        blind.set_eye_state(6, 6, EyeState.UNKNOWN)
        blind.label_rest_open(1, 8)
        assert (letters(blind)[:10], blind.state.labelled_frames) == ("?.CC..?..?", 8)
        with pytest.raises(LidwatchError, match="have a label already"):
            blind.label_rest_open(1, 8)
        blind.undo()
        assert blind.state.labelled_frames == 3


def test_a_gap_that_a_confirmed_blink_bridges_is_still_without_a_label(review):
    with Review.open(prepare_blind_review(review.state)) as blind:
        blind.add_blink(2, 3)
        blind.add_blink(6, 7)
        blind.confirm(blind.state.events)
        assert blind.state.labelled_frames == 4


def test_blind_labels_of_other_footage_are_refused(review, tmp_path):
    folder = prepare_blind_review(review.state)
    with Review.for_recording(
        recording_at(tmp_path / "b.mp4", review.state.times, b"else")
    ) as other:
        shutil.copytree(folder, other.folder / folder.name)
        with pytest.raises(LidwatchError, match="other footage"):
            ReviewerComparison(other)


def test_differences_within_a_blink_are_one_and_the_largest_comes_first(comparison):
    assert queue(comparison) == [(18, 23), (3, 9), (29, 32)]
    assert comparison.current.main_difference(18, 23) == (EyeState.CLOSED, EyeState.OPEN)


def test_settling_is_undoable_and_leaves_the_earlier_metrics(review, comparison):
    before = comparison.current.agreement()
    comparison.take_second(3, 9)
    comparison.keep_first(18, 23)
    assert letters(review)[:24] == "...pCCCCCp........CCCCCC"
    for seen in (comparison, ReviewerComparison(review)):
        assert queue(seen) == [(29, 32)]
        assert seen.current.agreement().kappa > before.kappa
        assert (seen.before_settling.agreement().confusion == before.confusion).all()
        assert seen.before_settling.agreement(reviewed_only=True).total == 0

    for step, left in ((review.undo, 2), (review.undo, 3), (review.redo, 2), (review.redo, 1)):
        step()
        assert len(queue(comparison)) == left
    rerun(review, "." * len(FIRST_))
    assert letters(review)[:24] == "...pCCCCCp........CCCCCC"


def test_frames_labelled_after_settling_began_join_the_earlier_metrics(review, comparison):
    comparison.take_second(3, 9)
    label_blind(review, " " * 35 + "." * 11)
    later = ReviewerComparison(review)
    later.take_second(38, 41)
    first, second = later.before_settling.states(0, len(FIRST_) - 1)
    assert "".join(LETTERS[state] for state in first) == FIRST_
    assert "".join(LETTERS[state] for state in second) == SECOND.replace(" ", ".")


def test_taking_a_blink_overrules_its_rejection(review):
    review.reject([review.state.events.at(20)])
    label_blind(review, " " * 17 + ".CCCCCC.")
    ReviewerComparison(review).take_second(18, 23)
    assert [status.name for _, first, _, status in listed(review) if first == 18] != ["REJECTED"]
    assert sum(first == 18 for _, first, _, _ in listed(review)) == 1


def test_the_command_reports_coverage_and_both_sets_of_metrics(review):
    def run(*options):
        return CliRunner().invoke(main, ["agreement", str(review.folder), *options])

    save_states(review.folder, review.state.model)
    assert "no second reviewer" in run().output
    assert run("--prepare").output.strip() == str(review.folder / "second-reviewer")
    assert "Nothing has been judged" in run().output
    review.confirm([review.state.events.at(20)])
    label_blind(review, SECOND)
    told = "labelled 35 of 46 frames. The first had reviewed 6 of those and left 29 to the model"
    assert told in run().output
    ReviewerComparison(review).take_second(3, 9)
    before, now = run().output.split("Now (")
    assert told in before
    assert "reviewed 13 of those" in now
    assert "Disagreements to settle: 2" in before
