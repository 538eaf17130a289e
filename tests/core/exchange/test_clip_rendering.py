import csv
import html
import re
from dataclasses import replace
from datetime import datetime
from itertools import product
from urllib.parse import unquote

import av
import cv2
import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image
from pypdf import PdfReader
from support.attachments import attached
from support.exported_bytes import read_all_bytes
from support.numbered_video import number_in, numbered_video
from support.reviews import model_of

from lidwatch.cli.main import main
from lidwatch.core.exchange.clips.cutting import Clip, plan_clips
from lidwatch.core.exchange.clips.file_names import find_unmasked_files
from lidwatch.core.exchange.clips.rendering import (
    ClipStyle,
    FrameRenderer,
    RenderOptions,
    require_video,
)
from lidwatch.core.exchange.exporting.formats import FORMATS
from lidwatch.core.exchange.masking import open_masked
from lidwatch.core.exchange.stills import plan_still
from lidwatch.core.eyes.states import STATE_COLOURS, EyeState
from lidwatch.core.eyes.store import save_states
from lidwatch.core.review.blind import prepare_blind_review
from lidwatch.core.review.review import Review
from lidwatch.core.review.tags import Tag, save_tags
from lidwatch.core.signals.face.driver_choice import DriverChoice
from lidwatch.core.signals.store import StoredSignals
from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.video.sources.video_file import load_video

# Microsleeps of 0.8 s and 1.2 s. The face is lost on 80 to 99 but for a glimpse on 90 and 91,
# the head is turned on 100 to 109, and the analysis stops before 120.
STATES = "." * 5 + "C" * 24 + "." * 10 + "C" * 36 + "." * 5 + "?" * 20 + "." * 20 + "?" * 10
WHITE = np.full((96, 128, 3), 255, np.uint8)


@pytest.fixture
def recording(tmp_path):
    return load_video(numbered_video(tmp_path / "Åsa 眠.mp4", len(STATES)))


@pytest.fixture
def review(recording):
    table = StoredSignals.empty(recording.times, {})
    table.analysed, found = 120, np.r_[:80, 90:92, 100:120]
    for name, value in {"ear_per_eye": 0.3, "visibility": 1, "head_pose": 0}.items():
        table.columns[name][found] = value
    table.columns["face"][found] = 64, 60, 70, 0
    table.columns["eyes"][found] = [[40, 70, 20, 0], [88, 70, 20, 0]]
    table.columns["head_pose"][100:110, 1] = 60
    with Review.for_recording(recording) as review:
        table.save(review.folder)
        save_states(review.folder, model_of(STATES))
    with Review.open(review.folder) as review:
        yield review


def export(review, *options):
    arguments = [str(each) for each in ("export", review.folder, *options)]
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def index_in(folder):
    with next(folder.glob("*.csv")).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def styled(state, **style):
    masked = style.get("masked")
    return RenderOptions(open_masked(state, []) if masked else state, ClipStyle(**style))


def showing(review, recording):
    render = FrameRenderer(recording, styled(review.state, masked=True))
    return [frame for frame in range(len(STATES)) if render(WHITE, frame).any()]


def test_only_a_face_that_is_followed_shows_its_eyes(review, recording):
    assert showing(review, recording) == [*range(80), *range(100, 120)]
    review.trim(10, 50)
    assert showing(review, recording) == list(range(10, 51))
    review.configure(replace(review.state.settings, driver=DriverChoice(0, 0, 50, 50, None)))
    assert showing(review, recording) == []


def test_a_blind_review_is_masked_by_the_same_measurements(review, recording):
    with Review.open(prepare_blind_review(review.state)) as blind:
        assert showing(blind, recording) == showing(review, recording)


def test_the_far_eye_of_a_turned_head_is_masked(review, recording):
    image = FrameRenderer(recording, styled(review.state, masked=True))(WHITE, 105)
    assert image[70, 40].all() and not image[:, 64:].any()


def test_no_frame_of_a_masked_reel_or_still_shows_more_than_the_eyes(review, tmp_path):
    out = tmp_path / "out"
    stills = "--still", 20, out, "--still", 125, out
    export(review, "--clips", out, "--range", 0, 129, "--reel", "--mask", *stills)
    with av.open(next(out.glob("*-masked_reel.mp4"))) as container:
        frames = np.array([frame.to_ndarray(format="gray") for frame in container.decode(video=0)])
    found, unanalysed = (cv2.imdecode(np.fromfile(p, np.uint8), 0) for p in sorted(out.glob("*g")))
    elsewhere = np.ones((96, 128), bool)
    elsewhere[56:84, 20:60] = elsewhere[56:84, 68:108] = False
    assert len(frames) == 130 and frames[:80, 70, 40].min() > 40 and found[70, 88] > 40
    assert frames[:, elsewhere].max() < 16 and frames[np.r_[80:100, 120:130]].max() < 16
    assert not found[elsewhere].any() and not unanalysed.any()


def test_the_band_covers_nothing_and_has_the_corrected_state(review, recording):
    review.set_eye_state(2, 2, EyeState.PARTIAL)
    render = FrameRenderer(recording, styled(review.state, burned=True))
    for frame, state in {0: 0, 2: 1, 20: 2, 125: 3}.items():
        image = render(WHITE, frame)
        assert (image[:96, 256:384] == WHITE).all()
        assert f"#{image[96 + 94, 339].tobytes().hex()}" == STATE_COLOURS[EyeState(state)]


def test_only_the_drivers_face_is_left_sharp(review, recording):
    detail = np.repeat((np.indices((96, 128)).sum(0) % 2 * 255).astype(np.uint8)[..., None], 3, 2)
    render = FrameRenderer(recording, styled(review.state, blurred=True))
    found, lost = render(detail, 20), render(detail, 85)
    assert (found[50:70, 56:72] == detail[50:70, 56:72]).all()
    assert (found[65:75, 80:96] == detail[65:75, 80:96]).all()  # An eye at the face's edge.
    assert max(np.ptp(part) for part in (found[:, :19], found[:, 110:], found[:28], lost)) < 12


def test_an_unlit_frame_shows_the_last_lit_picture(review, recording):
    signals = review.state.signals.with_columns(unlit=np.arange(len(STATES)) % 3 > 0)
    render = FrameRenderer(recording, styled(replace(review.state, signals=signals)))
    with recording.reader() as reader:
        shown = [number_in(render.read(reader, frame)) for frame in range(7, 13)]
    assert shown == [6, 6, 9, 9, 9, 12]


@pytest.fixture
def burned_text(monkeypatch):
    texts, put_text = set(), cv2.putText

    def record(image, text, *arguments):
        texts.add(text)
        return put_text(image, text, *arguments)

    monkeypatch.setattr(cv2, "putText", record)
    return texts


def test_the_band_gives_the_closures_length_and_on_request_the_driver(
    review, tmp_path, burned_text
):
    review.set_driver_id("Berg")
    clips = "--clips", tmp_path / "out", "--min-length", 1, "--lead-in", 0, "--lead-out", 0
    export(review, *clips, "--burn-in")
    assert {"microsleep, unreviewed: eyes closed 1.20 s", "unfinished analysis"} <= burned_text
    export(review, *clips, "--show-driver-id", "--mask")
    assert "Berg" not in burned_text and any(text.startswith("driver-") for text in burned_text)
    export(review, *clips, "--show-driver-id")
    assert "Berg" in burned_text


def test_only_a_confirmed_clock_is_burned_in(review, recording, burned_text):
    state = replace(review.state, clock_start=datetime(2025, 3, 1, 3, 25))
    FrameRenderer(recording, styled(state, burned=True))(WHITE, 0)
    assert not any("2025" in text or "03:25" in text for text in burned_text)
    FrameRenderer(recording, styled(replace(state, clock_confirmed=True), burned=True))(WHITE, 0)
    assert "2025-03-01 03:25:00" in burned_text


def test_every_export_of_an_unfinished_analysis_says_so(review, tmp_path):
    out = tmp_path / "out"
    files = [
        part
        for each in FORMATS.values()
        for part in (f"--{each.name}", out / f"a{each.endings[0]}")
    ]
    images = "--clips", out, "--range", 5, 6, "--still", 5, out, "--plots", out / "plots.png"
    assert export(review, *files, *images, "--lead-in", 0, "--lead-out", 0).exit_code == 0
    for path in out.iterdir():
        origin = path.with_name(f"{path.name}.origin.json")
        assert b"unfinished" in read_all_bytes(origin if origin.exists() else path).lower(), (
            path.name
        )
        assert str(tmp_path).encode() not in read_all_bytes(path), path.name
    assert Image.open(out / "plots.png").text["Warning"] == "Unfinished analysis"


def read_frames(path):
    with av.open(path) as container:
        return [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]


def test_another_camera_is_beside_the_driver_at_its_own_rate_and_is_hidden_too(review, tmp_path):
    attached(review, numbered_video(tmp_path / "road.mp4", 40, fps=10), offset_s=1.0)
    clips = "--range", 24, 41, "--lead-in", 0, "--lead-out", 0, "--cameras"
    for folder, *options in ("plain",), ("masked", "--mask"), ("blurred", "--blur-others"):
        assert export(review, "--clips", tmp_path / folder, *clips, *options).exit_code == 0
    plain, masked, blurred = (
        np.array(read_frames(next((tmp_path / each).glob("*.mp4"))))
        for each in ("plain", "masked", "blurred")
    )
    assert [number_in(frame[:, :128]) for frame in plain] == list(range(24, 42))
    assert [number_in(frame[:, 128:]) for frame in plain[6:]] == [n // 3 for n in range(12)]
    assert plain[:6, :, 132:].max() < 16 and masked[:, :, 128:].max() < 16
    sharp, soft = (
        np.abs(np.diff(each[-1, :, 132:].astype(int), axis=1)).max() for each in (plain, blurred)
    )
    assert soft < sharp / 3

    (tmp_path / "road.mp4").unlink()
    assert "road.mp4 is missing" in export(review, "--clips", tmp_path / "new", *clips).stderr


def test_stills_and_clips_of_a_turned_camera_are_upright(review, tmp_path):
    review.configure(review.state.settings.with_rotation(90))
    export(
        review, "--still", 7, tmp_path, "--clips", tmp_path / "out", "--range", 7, 7, "--lead-in", 0
    )
    still = np.asarray(Image.open(next(tmp_path.glob("*.png"))))
    for image in still, read_frames(next(tmp_path.glob("out/*.mp4")))[0]:
        assert image.shape[:2] == (128, 96) and number_in(np.rot90(image)) == 7


def test_a_tag_is_exported_and_cut_like_any_event(review, tmp_path):
    save_tags(tmp_path, [Tag("on the phone")])
    review.reload_tags()
    review.add_tag("on the phone", 100, 110)
    export(
        review,
        "--clips",
        tmp_path / "out",
        "--kind",
        "tag:on the phone",
        "--events",
        tmp_path / "e.csv",
    )
    (row,) = index_in(tmp_path / "out")
    assert (row["kind"], row["start_frame"]) == ("tag:on the phone", "100")
    assert row["file"].endswith("_tag_on_the_phone.mp4")
    assert index_in(tmp_path)[-1]["kind"] == "tag:on the phone"


def links_in(report):
    if report.suffix == ".pdf":
        notes = (note for page in PdfReader(report).pages for note in page.get("/Annots", ()))
        return [note.get_object()["/A"]["/URI"] for note in notes]
    return list(map(html.unescape, re.findall('href="(.*?)"', report.read_text(encoding="utf-8"))))


def test_the_report_links_each_microsleep_to_its_clip(review, tmp_path):
    reports, clips = [tmp_path / "out" / f"r{s}" for s in (".html", ".pdf")], tmp_path / "clips #1"
    export(review, "--clips", clips, "--report", reports[0], "--report", reports[1])
    for report in reports:
        linked = [(report.parent / unquote(link)).resolve() for link in links_in(report)]
        assert list(dict.fromkeys(linked)) == sorted(clips.glob("*.mp4")) and linked


def test_a_later_report_finds_a_reel_but_no_outdated_or_unmasked_clip(review, tmp_path):
    report = tmp_path / "out" / "r.html"
    export(review, "--clips", report.parent / "clips", "--reel", "--lead-in", 0, "--lead-out", 0)
    review.set_eye_state(29, 30, EyeState.CLOSED)
    export(review, "--report", report)
    assert [link.rpartition("_")[2] for link in links_in(report)] == ["reel.mp4#t=0.80"]
    export(review, "--report", report, "--mask", "--overwrite")
    assert not links_in(report)


def test_no_two_render_options_share_a_file_and_unmasked_ones_are_pointed_out(
    review, recording, tmp_path
):
    out, paths, unmasked = tmp_path / "out", [], []
    for burned, hiding in product((False, True), ({}, {"masked": True}, {"blurred": True})):
        options, clips = styled(review.state, burned=burned, **hiding), [Clip(5, 9, "masked")]
        plans = [
            plan_clips(recording, clips, out, options=options, reel=reel) for reel in (False, True)
        ]
        still = plan_still(recording, 5, out, options)
        paths += [still, *plans[0].paths, *plans[1].paths]
        unmasked += [] if "masked" in hiding else [still, *plans[0].paths[:2], *plans[1].paths[:2]]
    out.mkdir()
    for path in paths:
        path.touch(exist_ok=False)
    assert find_unmasked_files(out) == sorted(unmasked)
    assert not any(plan.find_leftovers() for plan in plans)
    assert export(review, "--still", 6, out, "--mask").stderr.count("is not masked") == 20


@pytest.mark.parametrize(
    ("options", "starts"),
    [
        ((), ["39"]),
        (("--status", "rejected"), ["5"]),
        (("--status", "rejected", "--status", "unreviewed", "--max-length", 0.8), ["5"]),
        (("--min-length", 1.2), ["39"]),
        (("--min-length", 1.21), []),
    ],
)
def test_clips_are_chosen_by_status_and_length(review, tmp_path, options, starts):
    review.reject([review.state.events[0]])
    export(review, "--clips", tmp_path / "out", *options)
    assert [row["start_frame"] for row in index_in(tmp_path / "out")] == starts


def test_the_index_has_clock_times_over_midnight(review, tmp_path):
    review.set_clock(datetime(2025, 12, 31, 23, 59, 59))
    export(review, "--clips", tmp_path / "out", "--lead-in", 1, "--burn-in")
    row = index_in(tmp_path / "out")[1]
    assert row["clock_time"] == "2026-01-01 00:00:00.300"
    assert row["clip_clock_time"] == "2025-12-31 23:59:59.300"


def test_a_review_without_video_says_that_it_has_no_frames(review):
    info = replace(review.state.recording_info, has_video=False)
    with pytest.raises(LidwatchError, match="no video, so it has no frames"):
        require_video(replace(review.state, recording_info=info))


def test_the_plots_are_a_png(review, tmp_path):
    export(review, "--plots", tmp_path / "plots.png", "--plots-range", 0, 60)
    assert cv2.imread(str(tmp_path / "plots.png")).std() > 10


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--plots", "a.png", "--burn-in"), "need --clips"),
        (("--clips", "out", "--key", "key.txt"), "needs --mask"),
        (("--clips", "out", "--mask", "--key", "out/key.txt"), "outside that folder"),
        (("--clips", "out", "--kind", "tag:phone"), "there is no tag:phone"),
        (("--plots", "a.jpg"), "is a PNG"),
        (("--still", 130, "out"), "frames 0 to 129"),
        (("--clips", "out", "--min-length", 2, "--max-length", 1), "no more than"),
    ],
)
def test_what_makes_no_sense_is_refused(review, tmp_path, monkeypatch, options, cause):
    monkeypatch.chdir(tmp_path)
    before, result = set(tmp_path.iterdir()), export(review, *options)
    assert result.exit_code and cause in result.stderr
    assert set(tmp_path.iterdir()) == before
