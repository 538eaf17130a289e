import numpy as np
from PySide6.QtWidgets import QPushButton

from lidwatch.core.eyes.states import EyeState
from lidwatch.core.review.blind import prepare_blind_review
from lidwatch.core.review.review import Review


def go_blind(analyst):
    analyst.press("blind")
    analyst.wait(lambda: analyst.review.state.blind and not analyst.player.decoded.image.isNull())


def mark(analyst, first, last, key):
    for frame, edge in ((first, "I"), (last, "O")):
        analyst.go_to(frame)
        analyst.press(edge)
    analyst.press(key)


def test_labelling_blind_shows_no_states_and_the_way_out_asks(reviewing):
    mark(reviewing, 10, 12, "B")
    go_blind(reviewing)
    assert (reviewing.review.state.states == EyeState.UNKNOWN).all()
    assert not len(reviewing.review.state.events)
    assert reviewing.player.decoded.geometry is not None
    reviewing.press("lane_perclos", "lane_perclos")
    assert not {"model", "perclos", "ors"} & {lane.key for lane in reviewing.timeline.plots.lanes}
    assert reviewing.annotations.ratings.table.isColumnHidden(3)
    steering = "analyse", "rerun", "retrain", "choose_driver", "fully_open", "agreement", "undo"
    assert not any(reviewing.window.commands[name].isEnabled() for name in steering)

    mark(reviewing, 31, 34, "B")
    mark(reviewing, 20, 59, "A")
    banner = reviewing.second_reviewer.labeller.banner
    assert banner.isVisible()
    assert "40 of 300" in banner.message.text()
    assert np.bincount(reviewing.review.state.states).tolist() == [36, 0, 4, 260]

    reviewing.click(banner.button)
    reviewing.wait(reviewing.dialog)
    reviewing.press("Esc")
    assert reviewing.review.state.blind
    reviewing.press("blind")
    reviewing.click(next(b for b in reviewing.dialog().buttons() if b.text() == "Show them"))
    reviewing.wait(lambda: not reviewing.review.state.blind)
    assert not reviewing.review.read_only
    assert reviewing.review.state.states[11] == EyeState.CLOSED


def test_without_a_range_only_what_was_just_watched_becomes_open(reviewing):
    go_blind(reviewing)
    reviewing.go_to(150)
    for _ in range(4):
        reviewing.press("Right")
        reviewing.frame()
    reviewing.press("A")
    assert np.flatnonzero(reviewing.review.state.labelled).tolist() == [150, 151, 152, 153, 154]


def test_labelling_blind_never_shows_trimmed_footage(reviewing):
    reviewing.review.trim(60, 149)
    go_blind(reviewing)
    filmstrip = reviewing.filmstrip.frames
    assert (reviewing.frame(), filmstrip.shown[0]) == (60, 60)
    for time_s, frame in (9, 149), (0.5, 60):
        reviewing.click(reviewing.timeline, reviewing.on_timeline(time_s))
        assert reviewing.frame() == frame
    for start, key, end in (62, "J", 60), (147, "L", 149):
        reviewing.go_to(start)
        reviewing.press(key)
        reviewing.wait(lambda: not reviewing.player.rate)
        assert reviewing.frame() == end
    assert filmstrip.shown[-1] == 149


def test_the_blind_folder_opens_blind_and_starts_no_analysis(reviewing):
    folder = prepare_blind_review(reviewing.review.state)
    reviewing.open(folder)
    assert reviewing.second_reviewer.labeller.banner.isVisible()
    assert not reviewing.analyser.running
    assert reviewing.review.state.signals.is_complete
    assert (reviewing.review.state.states == EyeState.UNKNOWN).all()


def test_each_disagreement_is_settled_with_one_key(reviewing, analysed_video):
    with Review.open(prepare_blind_review(reviewing.review.state)) as blind:
        blind.add_blink(30, 35)
        blind.label_rest_open(0, 149)
    reviewing.open(analysed_video)
    reviewing.press("agreement")
    reviewing.wait(lambda: reviewing.second_reviewer.panel)
    tabs = reviewing.second_reviewer.panel
    assert list(tabs.pages) == ["Microsleeps", "Eye states"]
    tabs.setCurrentWidget(panel := tabs.pages["Eye states"])
    metrics, rows = panel.metrics, panel.table.model().rowCount
    before = metrics.headline.text()
    assert "150 of 300" in metrics.coverage.text()
    assert [cell.text() for cell in metrics.cells[3]] == ["closed", "30", "0", "4", "0", "0.200"]

    reviewing.press("keep_first")
    assert (reviewing.frame(), rows()) == (90, 2), "nothing is settled before it is shown"
    reviewing.press("N")
    assert reviewing.frame() == 30
    assert panel.get_cells(1)[1] == "67 ms", "only the two frames at its edges differ"
    reviewing.press("keep_first")
    assert (reviewing.frame(), rows()) == (90, 1)
    assert "1 left, 1 settled" in panel.summary.text()
    (lane,) = (lane for lane in reviewing.timeline.plots.lanes if lane.key == "second")
    said = [lane.describe_frame(reviewing.review.state, frame) for frame in (30, 90, 200)]
    assert said == ["closed", "open", "not labelled"]
    reviewing.press("take_second")
    assert (rows(), reviewing.review.state.states[100]) == (0, EyeState.OPEN)
    assert metrics.headline.text() == before
    reviewing.click(metrics.before, metrics.before.rect().adjusted(8, 8, 0, 0).topLeft())
    assert metrics.headline.text() != before

    reviewing.press("Ctrl+Z", "Ctrl+Z")
    assert (rows(), reviewing.review.state.states[100]) == (2, EyeState.CLOSED)
    assert reviewing.frame() == 30
    reviewing.click(panel.findChildren(QPushButton)[1])
    assert (rows(), reviewing.review.state.states[30]) == (1, EyeState.CLOSED)


def start_as(analyst, command, name):
    analyst.press(command)
    analyst.dialog().fields[0].setText(name)
    analyst.press("Return")
    analyst.wait(lambda: analyst.review.reviewer == name)
    analyst.wait_for_jobs()


def open_agreement(analyst, video):
    analyst.navigator.close_review()
    analyst.open(video)
    analyst.press("agreement")
    analyst.wait(lambda: analyst.second_reviewer.panel)
    return analyst.second_reviewer.panel.page


def test_a_second_reviewer_judges_the_microsleeps_and_one_verdict_is_final(
    reviewing, analysed_video
):
    def watch():
        reviewing.press("N")
        reviewing.wait(lambda: 90 <= reviewing.player.frame <= 119)

    reviewing.review.confirm([reviewing.review.state.events.at(100)])
    start_as(reviewing, "judge_blind", "Bo")
    judging = reviewing.second_reviewer.judging
    assert (judging.intervals, len(reviewing.review.state.events)) == ([(90, 119)], 0)
    reviewing.press("N", "H", settle=False)
    assert not reviewing.review.state.revision, "nothing is judged before it is shown"
    watch()
    reviewing.press("H")
    assert judging.headline.text() == "1 of 1 closure judged"

    page = open_agreement(reviewing, analysed_video)
    assert page.get_cells(0)[1:] == ("yes", "no", "")
    watch()
    reviewing.press("X")
    event = reviewing.review.state.events.at(100)
    assert (event.status, event.reason) == ("rejected", "looking down")
    assert page.get_cells(0)[1:] == ("yes", "no", "no")
    assert page.headline.text().startswith("0 of 1 verdicts alike")


def test_raters_rate_blind_and_the_review_keeps_the_settled_rating(reviewing, analysed_video):
    start_as(reviewing, "rate_blind", "Ann")
    reviewing.wait(reviewing.annotations.ratings.isVisible)
    reviewing.press("Ctrl+1")
    start_as(reviewing, "rate_blind", "Bo")
    reviewing.wait(reviewing.annotations.ratings.isVisible)
    assert not reviewing.review.state.ratings
    reviewing.press("Ctrl+3")

    page = open_agreement(reviewing, analysed_video)
    assert page.get_cells(0)[1:] == ("1  3", "")
    reviewing.press("N")
    reviewing.frame()
    reviewing.press("Ctrl+2")
    assert [each.value for each in reviewing.review.state.ratings] == [2]
    assert page.get_cells(0)[1:] == ("1  3", "2")
    assert page.concordance.text() == "Concordance: Ann 0.50, Bo 0.50"


def test_playing_pauses_where_an_unrated_period_ends(reviewing):
    start_as(reviewing, "rate_blind", "Ann")
    mark(reviewing, 200, 299, "Ctrl+4")
    assert [each[1:3] for each in reviewing.review.state.ratings] == [(200, 299)]
    assert reviewing.session.range is None
    reviewing.go_to(195)
    reviewing.press("Space")
    reviewing.wait(lambda: not reviewing.player.rate)
    assert reviewing.frame() == 199
