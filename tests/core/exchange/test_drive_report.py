import html
import re
from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from pypdf import PdfReader
from support.reviews import CURRENT, analysed, review_of, steady

from lidwatch.core.exchange.report.document import COLOURS, Card, Headlines, Paragraph
from lidwatch.core.exchange.report.drive_report import build_drive_report, write_report
from lidwatch.core.exchange.report.plots import draw_plots, draw_timeline
from lidwatch.core.eyes.kinds import DETECTED_KINDS
from lidwatch.core.eyes.states import Detection, EyeState
from lidwatch.core.review.queue import ReviewQueue
from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.utils.jobs import finish

SLEEP = "." * 270 + "C" * 30
TYPED = "=1+1 <b>&amp; {{ 7*7 }} café Привет Ελλάδα"
both_formats = pytest.mark.parametrize("suffix", [".html", ".pdf"])


def written(state, path):
    finish(write_report(state, path))
    if path.suffix == ".pdf":
        text = " ".join(page.extract_text() for page in PdfReader(path).pages)
    else:
        text = html.unescape(re.sub("<[^>]*>", " ", path.read_text(encoding="utf-8")))
    return " ".join(text.split())


def blocks_of(state, kind):
    return [block for block in finish(build_drive_report(state)).blocks if isinstance(block, kind)]


@both_formats
def test_possible_microsleeps_are_a_second_number_with_cards_of_their_own(tmp_path, suffix):
    possible = [(270, 299, 0.4), (570, 599, 0.6), (870, 899, 0.5)]
    with review_of(tmp_path, SLEEP.replace("C", "?") * 3, possible=possible) as review:
        review.reject([review.state.events[2]], "glare")
        text = written(review.state, tmp_path / f"report{suffix}")
    assert "No microsleep was found" not in text
    assert "but sleep cannot be ruled out. 3.0 s (10%) was unseen" in text
    assert "2 possible microsleeps could not be settled" in text
    assert "A reviewer rejected 1 possible microsleep." in text
    assert "probability of a closure is 60%" in text
    assert text.index("No. P2") < text.index("Rejected by a reviewer") < text.index("No. R1")
    assert "Of the unseen time, 2.0 s is in possible microsleeps" in text
    assert ("2", "possible microsleeps", "possible") in blocks_of(review.state, Headlines)[0].items
    lane = draw_timeline(review.state).axes[0]
    assert lane.get_yticklabels()[0].get_text() == "possible"
    assert [len(bars.get_paths()) for bars in lane.collections] == [2, 0, 0]


def test_a_microsleep_under_the_threshold_says_why_it_counts(tmp_path):
    states = "." * 270 + "?" * 18 + "." * 12
    with review_of(tmp_path, states, possible=[(270, 287)], provenance=CURRENT) as review:
        review.set_definitions(replace(review.state.definitions, microsleep_ms=1000))
        review.confirm(review.state.events)
        text = written(review.state, tmp_path / "report.html")
    assert "1 microsleep was found" in text
    assert "0 possible microsleeps" in text
    assert "under the threshold, and counts because a reviewer confirmed it" in text


@both_formats
def test_verdicts_are_told_apart_and_text_is_as_typed(tmp_path, suffix):
    with review_of(tmp_path, SLEEP * 4 + "?" * 300) as review:
        first, second, *_ = review.state.events
        review.reviewer = "Åsa <i>"
        review.confirm([first])
        review.reject([second], "<u>mirror")
        review.add_note(first.start_frame, first.end_frame, TYPED)
        review.add_note(0, 0, "<script>depot")
        review.set_clock(datetime(2025, 3, 1, 23, 59, 55))
        text = written(review.state, tmp_path / f"отчёт 1{suffix}")
    assert "3 microsleeps were found in 40.0 s of usable time (80% of the drive)" in text
    assert "1 was confirmed by a reviewer; 2 were not reviewed" in text
    assert "No. 1 at 00:00:04 by the clock (9 s in)" in text
    assert "2025-03-01 23:59 (confirmed by a reviewer)" in text
    assert f"Note by Åsa <i>: {TYPED}" in text
    assert "<script>depot" in text
    assert text.index("No. 3") < text.index("Rejected by a reviewer") < text.index("<u>mirror")
    assert "Images are missing" in text
    assert str(tmp_path) not in text


@both_formats
def test_drawn_footage_and_unfinished_analysis_are_marked(tmp_path, suffix):
    with review_of(tmp_path, SLEEP + "." * 30 + "?" * 270) as review:
        info = replace(review.state.recording_info, synthetic=True, has_video=False)
        review.show_results(analysed(review.state.times, analysed=330), review.state.model)
        text = written(replace(review.state, recording_info=info), tmp_path / f"report{suffix}")
    assert "SYNTHETIC · UNFINISHED ANALYSIS" in text
    assert "Unseen: not analysed 9.0 s 45%" in text
    assert "made without a video" in text


@pytest.mark.parametrize("states", ["?", "." * 120 + "?" * 900])
def test_too_little_usable_time_gives_no_value_rather_than_zero(tmp_path, states):
    with review_of(tmp_path, states) as review:
        (headlines,) = blocks_of(review.state, Headlines)
        text = written(review.state, tmp_path / "report.html")
    assert [item.value for item in headlines.items[:3]] == ["No value"] * 3
    assert "cannot say whether the driver had microsleeps" in text


@pytest.mark.parametrize(
    ("states", "unseen"),
    [
        ("." * 300, "None of the drive was unseen."),
        ("." * 210 + "?" * 90, "3.0 s (30%) was unseen, all “hidden”."),
    ],
)
def test_no_microsleep_comes_with_how_much_was_unseen(tmp_path, states, unseen):
    with review_of(tmp_path, states) as review:
        (lead,) = (each for each in blocks_of(review.state, Paragraph) if each.style == "lead")
    assert lead.text.startswith("No microsleep was found") and lead.text.endswith(unseen)


def test_each_reason_for_unseen_time_has_its_share(tmp_path):
    with review_of(tmp_path, "." * 300 + "?" * 300) as review:
        pose, light = np.zeros((600, 3), np.float32), np.full(600, 100, np.float32)
        pose[300:450], light[450:540] = np.nan, 5
        signals = analysed(review.state.times, head_pose=pose, brightness=light)
        review.show_results(signals, review.state.model)
        text = written(review.state, tmp_path / "report.html")
        legend = draw_timeline(review.state).axes[1].get_legend()
    assert "no face 5.0 s 25% Unseen: too dark 3.0 s 15% Unseen: hidden 2.0 s 10%" in text
    assert [each.get_text() for each in legend.texts] == ["no face", "hidden", "too dark"]


@both_formats
def test_the_conclusion_comes_first_as_typed_and_under_its_author(tmp_path, suffix):
    with review_of(tmp_path, SLEEP) as review:
        review.reviewer = "Åsa"
        review.set_conclusion(TYPED)
        text = written(review.state, tmp_path / f"report{suffix}")
    assert f"conclusion {TYPED} Written by Åsa. Findings" in text


def test_an_edited_microsleep_awaits_a_verdict_here_as_in_the_queue(tmp_path):
    with review_of(tmp_path, SLEEP * 2 + "." * 30) as review:
        review.confirm([review.state.events[0]])
        review.set_eye_state(600, 602, EyeState.CLOSED)
        text = written(review.state, tmp_path / "report.html")
    assert "1 awaiting a verdict" in text and "Microsleep 1 of 2" in text
    assert ReviewQueue(review.state).progress_text == "1 of 2 reviewed"
    assert "1 of 2 reviewed" in text


def test_an_unconfirmed_clock_is_marked_wherever_it_appears(tmp_path):
    with review_of(tmp_path, SLEEP) as review:
        state = replace(review.state, clock_start=datetime(2025, 3, 1, 3, 25))
        text = written(state, tmp_path / "report.html")
    assert "2025-03-01 03:25 (unconfirmed" in text
    assert text.count("03:25:") == text.count("by the unconfirmed clock") > 1
    assert draw_timeline(state).axes[-1].get_xlabel() == "Clock time (unconfirmed)"


def test_trimmed_time_is_neither_usable_nor_unknown(tmp_path):
    with review_of(tmp_path, SLEEP * 3) as review:
        review.trim(330, 629)
        text = written(review.state, tmp_path / "report.html")
    assert "1 microsleep was found in 10.0 s of usable time (100% of the drive)" in text
    assert "Unseen:" not in text


def test_a_verdict_is_credited_to_the_edit_in_force_in_that_state(tmp_path):
    with review_of(tmp_path, SLEEP + "...") as review:
        review.reviewer = "first"
        review.confirm(review.state.events)
        review.reviewer = "second"
        review.reject(review.state.events)
        review.undo()
        earlier = review.state
        review.redo()
        (card,) = blocks_of(earlier, Card)
    assert dict(card.remarks)["Confirmed by"].startswith("first, ")


def test_hundreds_of_microsleeps_stay_short_and_what_is_left_out_is_counted(tmp_path):
    states = ("." * 20 + "C" * 20) * 299 + "." * 20 + "C" * 90 + "."
    with review_of(tmp_path, states) as review:
        review.confirm([review.state.events[150]])
        text = written(review.state, tmp_path / "report.pdf")
    assert len(PdfReader(tmp_path / "report.pdf").pages) < 15
    assert text.count("from open to open. Frames") == 40
    assert "No. 300 at" in text and "No. 151 at" in text
    assert "Left out: the shortest 60." in text


def test_every_microsleep_shows_on_eight_hours(tmp_path):
    states = np.zeros(8 * 3600 * 5, np.int8)
    for start in [0, *range(7001, len(states) - 5000, 7001), len(states) - 3]:
        states[start : start + 3] = 2
    with review_of(tmp_path, states, steady(len(states), fps=5)) as review:
        figure, starts_s = draw_timeline(review.state), review.state.events.start_s
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    pixels = np.asarray(canvas.buffer_rgba())[::-1, :, :3] / 255
    assert len(starts_s) == 21
    for x, y in figure.axes[0].transData.transform([(s, 0) for s in starts_s]).astype(int):
        assert np.abs(pixels[y, x - 2 : x + 3] - to_rgb(COLOURS["unreviewed"])).sum(1).min() < 0.1


def test_thinned_plots_keep_a_dip_of_one_frame(tmp_path):
    with review_of(tmp_path, "." * 30_000) as review:
        ear = np.full((30_000, 2), 0.3, np.float32)
        ear[12_345] = 0.05
        seen = analysed(review.state.times, ear_per_eye=ear, visibility=np.ones_like(ear))
        review.show_results(seen, review.state.model)
        axes = draw_plots(review.state, 300, 29_999).axes[1]
    assert axes.get_xlim() == pytest.approx((10, 1000))
    assert len(axes.lines[0].get_ydata()) <= 3000
    assert axes.lines[0].get_ydata().min() == pytest.approx(0.05)


def test_a_note_longer_than_a_page_is_whole(tmp_path):
    with review_of(tmp_path, SLEEP) as review:
        review.add_note(0, 0, "ж\n" * 150 + "ю" * 2000)
        review.add_note(280, 280, "ж\n" * 150 + "ю" * 2000)
        text = written(review.state, tmp_path / "report.pdf")
    assert (text.count("ж"), text.count("ю")) == (300, 4000)


def test_the_page_runs_and_fetches_nothing(tmp_path):
    with review_of(tmp_path, SLEEP) as review:
        review.add_note(0, 0, '<script></script><img src="x.png">')
        finish(write_report(review.state, tmp_path / "report.html"))
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert set(re.findall(r'(?:src|href)="(.{5})', page)) == {"data:"}
    assert "<script" not in page and "url(" not in page


def test_a_wrong_name_or_cancelling_leaves_no_file(tmp_path):
    with review_of(tmp_path, SLEEP) as review:
        with pytest.raises(LidwatchError, match=r"report\.doc: .*\.html or \.pdf"):
            finish(write_report(review.state, tmp_path / "out" / "report.doc"))
        job = write_report(review.state, tmp_path / "out" / "report.html")
        next(job), next(job)
        job.close()
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("kind", DETECTED_KINDS)
def test_every_detected_kind_is_counted(tmp_path, kind):
    with review_of(tmp_path, "." * 300, detections={kind: [Detection(100, 160)]}) as review:
        text = written(review.state, tmp_path / "report.html")
    assert f"{kind.label.capitalize()} 0 of 1 0 0 1 0" in text
    assert (f"1 {kind.label} (none confirmed)" in text) == kind.spec.in_summary
