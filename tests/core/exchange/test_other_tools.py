"""Labels and logs as other tools write them, and our annotation files as they read them."""

import json
from datetime import datetime

import openpyxl
import pympi
import pytest
from support.reviews import letters, recording_at, review_of, steady
from vcd.core import OpenLABEL

from lidwatch.core.exchange.exporting.annotation_files import write_elan, write_openlabel
from lidwatch.core.exchange.importing.options import ImportOptions
from lidwatch.core.exchange.importing.plan import plan_import
from lidwatch.core.exchange.importing.reading import read_contents
from lidwatch.core.eyes.states import EyeState
from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.utils.jobs import finish

BORIS = (
    "Source,Media duration (s),Time offset (s),Subject,Behavior,Modifier #1,Start (s),Stop (s)\n"
)
NIGHT = datetime(2024, 3, 4, 23, 40)


@pytest.fixture
def review(tmp_path):
    """Two seconds at 10 frames a second."""
    with review_of(tmp_path / "drive", "." * 20, steady(20, 10)) as review:
        yield review


@pytest.fixture
def late_review(tmp_path, monkeypatch):
    """The same, in a container that starts half a second before its first picture."""

    def starting_early(*arguments, **options):
        recording = recording_at(*arguments, **options)
        recording.lead_in_s = 0.5
        return recording

    monkeypatch.setattr("support.reviews.recording_at", starting_early)
    with review_of(tmp_path / "late", "." * 20, steady(20, 10)) as review:
        yield review


@pytest.fixture
def drive(tmp_path):
    with review_of(tmp_path / "long", "." * 1500, steady(1500, 1)) as review:
        yield review


@pytest.fixture
def take(tmp_path):
    def take(review, content, name="a.csv", **options):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        contents = finish(read_contents(tmp_path / name))
        plan = finish(plan_import(review.state, contents, ImportOptions(**options)))
        if not plan.is_empty:
            plan.apply(review)
        return plan

    return take


def rated(review):
    return [(rating.last, rating.value) for rating in review.state.ratings]


@pytest.mark.parametrize(
    "text",
    [
        BORIS + ",,3,driver,closed,,3.2,3.5",
        BORIS + ",,0,DRIVER,eyes,closed,0.2,0.3\n,,0,driver,closed,long,0.3,0.5",
        BORIS + "player #1:C:/a.mp4;C:/drive.mp4,10.000;2.000,0,driver,closed,None,10.2,10.5",
        "Time offset (s),-1\nTime,Behavior,Modifier 1,Status\n-.8,eyes,shut,START\n-.5,eyes,,STOP",
    ],
)
def test_boris_offsets_modifiers_and_subjects(review, take, text):
    take(review, text)
    assert letters(review) == "..CCC" + "." * 15


def test_an_open_mouth_is_no_eye_state_until_it_is_mapped(review, take):
    text = BORIS + ",,0,driver,mouth,open,0,1\n,,0,driver,eyes,droop,0,0.2"
    with pytest.raises(LidwatchError, match="not an eye state: 'eyes: droop', 'mouth: open'"):
        take(review, text)
    take(review, text, mapping={"mouth": None, "droop": EyeState.PARTIAL}, tiers=("Driver",))
    assert letters(review).startswith("pp.")


def test_a_player_counts_from_the_containers_start(late_review, take):
    plan = take(late_review, BORIS + ",,0,driver,closed,,0.7,1.0")
    assert letters(late_review) == "..CCC" + "." * 15 and "-0.500 s" in plan.warnings[0]


def elan(tiers, media=""):
    slots = enumerate(['TIME_VALUE="0"', "", "", 'TIME_VALUE="600"'], 1)
    order = "".join(f'<TIME_SLOT TIME_SLOT_ID="t{number}" {value}/>' for number, value in slots)
    header = f"<HEADER>{media}</HEADER><TIME_ORDER>{order}</TIME_ORDER>"
    return f"<ANNOTATION_DOCUMENT>{header}{tiers}</ANNOTATION_DOCUMENT>"


def tier(name, *annotations, parent=""):
    inner = "".join(f"<ANNOTATION>{each}</ANNOTATION>" for each in annotations)
    return f'<TIER TIER_ID="{name}" PARENT_REF="{parent}">{inner}</TIER>'


def annotation(kind, name, text, links):
    value = f"<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE>"
    return f'<{kind}_ANNOTATION ANNOTATION_ID="{name}" {links}>{value}</{kind}_ANNOTATION>'


def aligned(name, text, start, end):
    return annotation("ALIGNABLE", name, text, f'TIME_SLOT_REF1="t{start}" TIME_SLOT_REF2="t{end}"')


def symbolic(name, text, previous=""):
    links = f'PREVIOUS_ANNOTATION="{previous}"' if previous else ""
    return annotation("REF", name, text, f'ANNOTATION_REF="p" {links}')


@pytest.mark.parametrize(
    "parts",
    [
        [aligned("a", "closing", 1, 2), aligned("b", "closed", 2, 3), aligned("c", "open", 3, 4)],
        [symbolic("c", "open", "b"), symbolic("a", "closing"), symbolic("b", "closed", "a")],
    ],
)
def test_elan_subdivisions_share_their_parents_time(review, take, parts):
    tiers = tier("phases", *parts, parent="blinks") + tier("blinks", aligned("p", "blink", 1, 4))
    plan = take(review, elan(tiers), "a.eaf")
    assert letters(review) == "ppCC" + "." * 16 and "evenly" in plan.warnings[0]


def test_elan_takes_the_origin_of_this_recording(review, take):
    def linked(*names):
        media = (
            f'<MEDIA_DESCRIPTOR MEDIA_URL="file:///C:/{name}" TIME_ORIGIN="{400 * number}"/>'
            for number, name in enumerate(names)
        )
        return elan(tier("eyes", aligned("a", "closed", 1, 4)), "".join(media))

    with pytest.raises(LidwatchError, match=r"different offsets \(road.mp4 \+0 s, b.mp4 \+0.4 s"):
        take(review, linked("road.mp4", "b.mp4"), "a.eaf")
    take(review, linked("road.mp4", "drive.mp4"), "a.eaf")
    assert letters(review) == "....CCCCCC" + "." * 10


def test_an_older_dmd_file_counts_in_the_frames_of_this_camera(review, take):
    def stream(uri, shift):
        return {"uri": uri, "stream_properties": {"sync": {"frame_shift": shift}}}

    action = {"type": "eyes_state/close", "frame_intervals": [{"frame_start": 5, "frame_end": 6}]}
    streams = {"face_camera": stream("face.mp4", 1), "body_camera": stream("s1/drive.mp4", 3)}
    take(review, json.dumps({"vcd": {"streams": streams, "actions": {"0": action}}}), "a.json")
    assert letters(review) == "..CC" + "." * 16


@pytest.mark.parametrize(
    "content",
    [
        "time_min;KSS;comment\n10;3;müde\n20;7;".encode("cp1252"),
        "time_min\tKSS\n10\t3\n20\t7".encode("utf-16"),
        "clock,KSS\n3/4/2024 23:50,3\n3/5/2024 0:00,7",
        "clock,KSS\n4/3/2024 23:50,3\n5/3/2024 0:00,7",
        "Date,Time,KSS\n4/3/2024,23:50,3\n5/3/2024,0:00,7",
        "Time (ms),KSS\n600000,3 - Alert\n1200000,Sleepy (7)",
        "timestamp,KSS\n1709596200,3\n1709596800,7",
    ],
)
def test_ratings_as_people_and_excel_save_them(drive, take, content):
    take(drive, content, clock_start=NIGHT)
    assert rated(drive) == [(599, 3), (1199, 7)]


def test_a_log_of_several_drivers_gives_only_this_ones_rows(drive, take):
    text = "participant,time_s,KSS\nP01,600,3\n,1200,4\nP02,617,7"
    with pytest.raises(LidwatchError, match="participant has 'P01', 'P02', and none is this"):
        take(drive, text)
    drive.set_driver_id("p01")
    assert "participant is not P01: 1 rating" in take(drive, text).warnings[0]
    assert rated(drive) == [(599, 3), (1199, 4)]


def test_an_id_that_repeats_names_drivers_and_one_that_does_not_numbers_rows(drive, take):
    drive.set_driver_id("7")
    take(drive, "ID,time_s,KSS\n7,600,3\n7,1200,4\n8,617,7")
    assert rated(drive) == [(599, 3), (1199, 4)]
    take(drive, "ID,time_s,KSS\n1,600,5\n2,1200,6")
    assert rated(drive) == [(599, 5), (1199, 6)]


def test_sessions_whose_times_start_again_are_not_mixed(drive, take):
    with pytest.raises(LidwatchError, match="session has 'day', 'night'"):
        take(drive, "session,time_s,KSS\nday,600,3\nday,1200,4\nnight,617,7")
    take(drive, "session,time_s,KSS\n1,600,3\n2,1200,4")
    assert rated(drive) == [(599, 3), (1199, 4)]


def test_a_sheet_of_ranges_gives_eye_states(review, take):
    take(review, "Start (s);End (s);Eye state\n0,4;0,7;closed")
    take(review, "start_frame,end_frame,label\n10,11,2")
    assert letters(review) == "....CCC...CC........"


def test_thousands_in_a_workbooks_text_are_not_decimals(drive, take, tmp_path):
    book = openpyxl.Workbook()
    for row in ("time_s", "KSS"), ("600", 3), ("1.200", 7):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(LidwatchError, match=r"'1\.200' could be a decimal or thousands"):
        take(drive, None, "a.xlsx")


def test_pympi_reads_our_elan_file_which_holds_no_path(late_review, take, tmp_path):
    late_review.add_blink(4, 6)
    finish(write_elan(late_review.state, path := tmp_path / "a.eaf"))
    document = pympi.Eaf(str(path))
    assert document.get_annotation_data_at_time("eyes_state", 550)[0][:3] == (400, 700, "closed")
    (medium,) = document.media_descriptors
    assert (medium["MEDIA_URL"], medium["TIME_ORIGIN"]) == ("./late/drive.mp4", "500")
    assert tmp_path.name not in path.read_text()
    assert take(late_review, None, "a.eaf").is_empty


def test_vcd_reads_each_frame_of_our_openlabel_file(review, tmp_path):
    review.add_blink(4, 6)
    review.add_note(5, 19, "tired")
    finish(write_openlabel(review.state, path := tmp_path / "a.json"))
    document = OpenLABEL()
    document.load_from_file(str(path), validation=True)

    def types(frame):
        return {document.get_action(uid)["type"] for uid in document.get_frame(frame)["actions"]}

    assert types(3) == types(7) == types(19) == {"eyes_state/open"}
    assert types(4) == types(6) == {"eyes_state/close", "blinks/blink"}
    assert ["contexts" in document.get_frame(frame) for frame in (4, 5, 19)] == [False, True, True]
