"""Other trackers' tables: their columns, times, marks for lost tracking, and direction."""

from datetime import datetime, timedelta
from types import SimpleNamespace

import numpy as np
import pytest
from click.testing import CliRunner
from support.signal_tables import OPENING, STARTS, openface_row, openface_table

from lidwatch import api
from lidwatch.cli.main import main
from lidwatch.core.review.review import Review
from lidwatch.core.review.table_review import analyse_table
from lidwatch.core.signals.tables.mapping import ColumnMapping, MappingNeededError
from lidwatch.core.signals.tables.preview import read_preview
from lidwatch.core.signals.tables.reading import read_signal_table
from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.utils.jobs import finish
from lidwatch.core.video.times import FrameTimes

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

ROWS = np.arange(len(STARTS))
LIDS = np.maximum(OPENING + np.random.default_rng(0).normal(0, 0.01, len(ROWS)), 0)
EAR, SCORE = 0.06 + 0.25 * LIDS, 0.9 - 0.83 * LIDS
LOST = (ROWS >= 240) & (ROWS < 280)
START = datetime(2024, 3, 4, 14, 5, 30)


def ticks(per_second, first=0):
    return [first + round(time_s * per_second) for time_s in STARTS]


def lost(values, mark):
    return [mark if is_lost else value for value, is_lost in zip(values, LOST, strict=True)]


def flags(good, bad):
    return lost([good] * len(ROWS), bad)


@pytest.fixture
def table(tmp_path):
    def save(columns, delimiter=",", mark=".", edit=None):
        def write(cell):
            return f"{cell:.5f}".replace(".", mark) if isinstance(cell, float) else str(cell)

        rows = [list(columns), *zip(*columns.values(), strict=True)]
        lines = [delimiter.join(map(write, row)) for row in rows]
        (path := tmp_path / "a.csv").write_text("\n".join(edit(lines) if edit else lines) + "\n")
        return path

    return save


def read(path, mapping="", video_s=None, clock=None):
    times = video_s and FrameTimes(np.arange(round(30 * video_s)) / 30)
    video = times and SimpleNamespace(times=times, clock_start=clock)
    return finish(read_signal_table(path, ColumnMapping.parse(mapping), video))


def assert_read(signals, unknown=ROWS < 0):
    right = signals.columns["ear_per_eye"][:, 0]
    assert signals.times.starts == pytest.approx(STARTS, abs=1e-3)
    assert np.flatnonzero(np.isnan(right)).tolist() == np.flatnonzero(unknown).tolist()
    assert np.corrcoef(right[~unknown], OPENING[~unknown])[0, 1] > 0.99


TRACKERS = {
    "Smart Eye Pro": {
        "TimeStamp": ticks(1e7, 81_230_000_000),
        "EyelidOpeningQ": flags(0.9, 0.9),
        **{f"{side}EyelidOpening": lost(0.01 * LIDS, 0.004) for side in ("Left", "Right")},
        **{f"{side}EyelidOpeningQ": flags(0.95, 0.0) for side in ("Left", "Right")},
    },
    "Tobii Pro Lab": {
        "Recording timestamp": ticks(1e6, 378_000_000),
        "Eye openness right": 8 * LIDS,
        "Validity right": np.where(LOST | (OPENING < 0.6), "Invalid", "Valid"),
    },
    "Pupil Labs Neon": {
        "section id": flags("s1", "s1"),
        "timestamp [ns]": ticks(1e9, 1_710_000_000 * 10**9),
        "eyelid angle top left [rad]": -LIDS,
        **{f"eyelid aperture {side} [mm]": lost(10 * LIDS, "") for side in ("left", "right")},
    },
    "JeFaPaTo": {
        "frame": ROWS,
        **{f"EAR2D6_{side}": lost(EAR, 1.0) for side in "lr"},
        "EAR2D6_valid": flags(True, False),
    },
    "MediaPipe or ARKit blendshapes": {
        "timestamp": ticks(1e3),
        **{f"eyeBlink{side}": lost(SCORE, 0.0) for side in ("Left", "Right")},
    },
}


@pytest.mark.parametrize("tool", TRACKERS)
@pytest.mark.parametrize(("delimiter", "mark"), [(",", "."), ("\t", ",")])
def test_a_tracker_is_recognised_with_its_lost_tracking(table, tool, delimiter, mark):
    signals = read(table(TRACKERS[tool], delimiter, mark), "fps=30" * (tool == "JeFaPaTo"))
    assert signals.provenance["tool"] == tool
    assert_read(signals, LOST)


def test_frames_without_times_take_their_rate_from_the_user_or_the_video(table):
    path = table(TRACKERS["JeFaPaTo"], edit=lambda lines: lines[:20] + lines[30:])
    with pytest.raises(MappingNeededError, match="no column of times; give its frame rate"):
        read(path)
    assert_read(read(path, video_s=10), LOST | ((ROWS >= 19) & (ROWS < 29)))
    assert CliRunner().invoke(main, ["analyze", str(path), "--fps", "30"]).exit_code == 0
    review = api.analyse(path)
    assert review.states[[40, 170, 260]].tolist() == [0, 2, 3]


@pytest.mark.parametrize(
    "columns",
    [
        *({"ear": lost(EAR, mark)} for mark in (0.0, 0.5, 1.0, -1.0, 999)),
        *({"eyelid": lost(9 * LIDS, mark)} for mark in (0.0, 1.0, -1.0, 20, 255, -9999)),
        {"eye_openness": lost(0.8 * LIDS, 1.0)},
        *({"eye_closure": lost(SCORE, mark)} for mark in (0.0, 1.0, -1.0, 99)),
        {"eye_closure_pct": lost(100 * SCORE, -1.0)},
        {"eyelid": 9 * LIDS, "eyelid_quality": flags(90, 10)},
        {"eyelid": 9 * LIDS, "validity": flags(0, 4)},
        {"ear": EAR, "status": flags("OK", "lost")},
        {"ear": EAR, "no_face": flags(0, 1)},
        {"eye_openness": lost(LIDS, 0.1), "confidence": flags(0.9, 0.1)},
        {"eyeBlinkLeft": lost(SCORE, ""), "blink_detected": OPENING < 0.5},
        {"ear": EAR, "num_faces": flags(1, 0)},
        {"ear": EAR, "FaceDetected": flags(True, False)},
        {"ear": EAR, "TrackingStatus": flags("Tracking", "Not-Tracked")},
        {"EyeOpennessLeft": 9 * LIDS, "ValidityLeft": flags(0, 4)},
        {"LeftEyelidOpening": lost(LIDS, ""), "LeftEyelidStateQ": flags(0, 0)},
        {"eye_openness_diameter": 9 * LIDS, "eye_openness_available": flags(True, False)},
        {"ear": EAR, "face_detected": flags("WAHR", "FALSCH")},
        {"ear": EAR, "tracking_lost": flags(0, 1), "gaze_confidence": flags(0.0, 1.0)},
        {"ear_right": EAR, "ear_left": EAR, "valid_r": flags(1, 0), "valid_l": flags(0, 1)},
    ],
)
def test_lost_tracking_is_unknown_however_it_is_marked(table, columns):
    assert_read(read(table({"time_s": STARTS, **columns})), LOST)


def test_a_mark_is_found_when_it_fills_most_of_the_table(table):
    mostly = ROWS >= 75
    assert_read(read(table({"time_s": STARTS, "ear": np.where(mostly, 1.0, EAR)})), mostly)


def test_a_held_value_is_unknown_but_a_saturated_score_is_not(table):
    held = np.where(LOST, 9 * LIDS[239], 9 * LIDS)
    assert_read(read(table({"time_s": STARTS, "eyelid": held})), LOST)
    assert_read(read(table({"time_s": STARTS, "eye_openness": np.minimum(1.02 * LIDS, 1)})))


def test_a_score_of_0_is_a_mark_if_jumped_to_even_where_real_scores_come_near_it(table):
    drifting = np.abs(SCORE - 0.07 * np.interp(ROWS, [0, 30], [1, 0]))
    dropped = LOST | ((ROWS >= 168) & (ROWS < 172))
    columns = {"time_s": STARTS, "eyeBlinkLeft": np.where(dropped, 0.0, drifting)}
    assert_read(read(table(columns)), dropped)
    resting = np.maximum(SCORE - 0.07 * np.interp(ROWS, [0, 300], [0, 2]), 0)
    assert_read(read(table({"time_s": STARTS, "eyeBlinkLeft": resting})))


def test_a_quality_that_drops_in_every_blink_hides_no_closure(table):
    valid = np.where(LOST | (OPENING < 0.3), 8, 31)
    signals = read(table({"time_s": STARTS, "eye_openness": lost(LIDS, 0.0), "eye_valid": valid}))
    assert_read(signals, LOST)
    assert "eye_valid drops in most blinks" in signals.warnings[0]


@pytest.mark.parametrize(
    "write",
    [
        lambda time: f"0 days 00:00:{time:%S.%f}",
        lambda time: f"{time:%H:%M:%S:%f}"[:-3],
        lambda time: f"{time:%Y/%m/%d %I:%M:%S.%f %p} GMT+1",
        lambda time: f"{time:%Y-%m-%d %H:%M:%S}",
        lambda time: f"{time:%M:%S.%f}"[:-5],
    ],
)
def test_times_are_read_as_scripts_and_spreadsheets_write_them(table, write):
    times = [write(START + timedelta(seconds=time_s + 1e-6)) for time_s in STARTS]
    assert_read(read(table({"time": times, "ear": EAR})))


def test_rows_of_events_and_other_sensors_are_passed_over(table):
    def add_rows(lines):
        gyro = [f"{time + 7},Gyroscope,," for time in ticks(1e6, 20_000)]
        rows = [row for pair in zip(lines[1:], gyro, strict=True) for row in pair]
        return [lines[0], "0,,RecordingStart,", "20000,,StimulusStart,", *rows]

    columns = {"Recording timestamp": ticks(1e6, 20_000), "Sensor": flags("Eye", "Eye")}
    columns |= {"Event": flags("", ""), "Eye openness": lost(8 * LIDS, "")}
    assert_read(read(table(columns, edit=add_rows)), LOST)


def test_a_name_that_the_shape_contradicts_is_asked_about(table):
    path = table({"time_s": STARTS, "eyelid": SCORE})
    with pytest.raises(MappingNeededError, match="closure=eyelid if it is high when shut"):
        read(path)
    assert finish(read_preview(path)).suggested_mapping.measure == "closure"
    assert_read(read(path, "closure=eyelid"))
    assert "Check which way it points" in read(path, "eyelid=eyelid").warnings[0]


def test_unknown_columns_are_guessed_from_their_values(table):
    columns = {"id": flags(7, 7), "n": ROWS, "ms": ticks(1e3), "quality": OPENING, "pupil": -ROWS}
    preview = finish(read_preview(table(columns | {"ch1": SCORE, "ch2": SCORE + 0.01})))
    assert str(preview.suggested_mapping) == "time=ms,closure=ch1,closure=ch2"


def test_dates_give_the_clock_and_a_repeated_time_a_notice(table):
    dates = [START + timedelta(seconds=time_s + 1e-6) for time_s in STARTS]
    dates[100] = dates[99]
    path = table({"timestamp": dates, "ear": EAR})
    assert_read(read(path))
    with Review.open(finish(analyse_table(path))) as review:
        assert review.state.clock_start.replace(microsecond=0) == START
        assert "repeated in 1 row (first: row 102)" in review.state.notices[0]


def test_a_late_clock_is_placed_by_length_by_clock_or_by_the_user(table):
    path = table(TRACKERS["Tobii Pro Lab"])
    assert read(path, video_s=10).start_s == 0
    with pytest.raises(MappingNeededError, match="as in start=0"):
        read(path, video_s=20)
    rows, known = read(path, "start=2", video_s=20).match_frames(FrameTimes(np.arange(600) / 30))
    assert rows[known].tolist() == ROWS.tolist() and known.argmax() == 60
    path = table({"time": [START + timedelta(seconds=t) for t in STARTS], "ear": EAR})
    assert read(path, video_s=20, clock=START - timedelta(seconds=4)).start_s == 4


def test_two_people_in_one_table_are_refused(table):
    with pytest.raises(LidwatchError, match="participant names more than one person"):
        read(table({"time_s": STARTS, "ear": EAR, "participant": flags("P1", "P2")}))


def test_openface_from_a_webcam_has_no_frame_numbers(tmp_path):
    rows = [openface_row(*each) | {"frame": 0} for each in enumerate(OPENING)]
    assert_read(read(openface_table(tmp_path / "a.csv", rows)))


def test_openface_keeps_its_frame_numbers(tmp_path):
    rows = [openface_row(*each) for each in enumerate(OPENING)]
    signals = read(openface_table(tmp_path / "a.csv", rows[40:]))
    assert_read(signals, ROWS < 40)
    # A review from before began at the first row, and gets the same rows back.
    earlier = signals.to_stored_signals_on(FrameTimes(STARTS[:-40])).signals
    assert earlier.ear_per_eye.tolist() == signals.columns["ear_per_eye"][40:].tolist()


def test_openface_faces_are_followed_by_position(tmp_path):
    rows = []
    for frame, opening in enumerate(OPENING):
        swapped = frame >= 100
        driver = openface_row(frame, opening, int(swapped)) | {"pose_Tx": 0}
        other = openface_row(frame, 0, int(not swapped and not LOST[frame])) | {"pose_Tx": 600}
        pair = [other] if LOST[frame] else [driver, other | {"pose_Tz": 600}]
        rows += sorted(pair, key=lambda row: row["face_id"])
    signals = read(openface_table(tmp_path / "a.csv", rows))
    assert_read(signals, LOST)
    assert "2 faces" in signals.warnings[0]
