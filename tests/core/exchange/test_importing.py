import csv
import io
import json
from datetime import datetime

import jsonschema
import numpy as np
import openpyxl
import pytest
import xmlschema
from click.testing import CliRunner
from support.csv_exports import write_events, write_frames, write_windows
from support.reviews import LETTERS, letters, listed, review_of, steady

from lidwatch.cli.main import main
from lidwatch.core.exchange.exporting.annotation_files import write_elan, write_openlabel
from lidwatch.core.exchange.exporting.workbook import write_workbook
from lidwatch.core.exchange.importing.options import ImportOptions, TimeFormat
from lidwatch.core.exchange.importing.plan import plan_import
from lidwatch.core.exchange.importing.reading import read_contents
from lidwatch.core.eyes.states import EyeState
from lidwatch.core.review.review import Review
from lidwatch.core.sleepiness.ratings import RatingScale
from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.utils.jobs import finish
from lidwatch.core.video.times import FrameTimes

STATES = "." * 10 + "pCCp" + "." * 16 + "C" * 20 + "." * 20 + "pCCp" + "." * 26
WRITERS = {"csv": write_frames, "xlsx": write_workbook, "eaf": write_elan, "json": write_openlabel}
NOTES = "=1+1", "<b>Zoë & 司机</b>\nsecond line"
CLOSED = EyeState.CLOSED
LATE = datetime(2024, 3, 31, 23, 52)


@pytest.fixture
def review(tmp_path):
    with review_of(tmp_path / "Zoë's 驾驶 1", STATES, yawns=[(80, 95)]) as review:
        yield review


@pytest.fixture
def drive(tmp_path):
    """Twenty minutes, with a frame each second."""
    with review_of(tmp_path / "drive", "." * 1200, steady(1200, 1)) as review:
        yield review


@pytest.fixture
def saved(tmp_path):
    def save(text, name="données 1.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8", newline="")
        return tmp_path / name

    return save


def plan_for(review, path, **options):
    return finish(plan_import(review.state, finish(read_contents(path)), ImportOptions(**options)))


def import_file(review, path, **options):
    plan = plan_for(review, path, **options)
    plan.apply(review)
    return plan


def rated(review):
    return [(r.scale, r.first, r.last, r.value) for r in review.state.ratings]


def annotate(review):
    review.confirm([review.state.events[0]])
    review.reject([review.state.events[1]], "looking down")
    for text in NOTES:
        review.add_note(10, 13, text)
    review.rate(RatingScale.ORS, 0, 99, 3)


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize("seed", range(2))
def test_states_come_back_exactly_at_a_variable_rate(tmp_path, suffix, seed):
    random = np.random.default_rng(seed)
    gaps = random.choice([0.005, 0.0051, 1 / 30, 1 / 29.97, 0.1, 2], 299, p=[0.19] * 5 + [0.05])
    times = FrameTimes(np.append(0, np.cumsum(gaps)))
    ours, theirs = (
        "".join(LETTERS[s] * n for s, n in random.integers((0, 1), (4, 6), (300, 2)))[:300]
        for _ in range(2)
    )
    path = tmp_path / f"états 1.{suffix}"
    with (
        review_of(tmp_path / "a", ours, times) as source,
        review_of(tmp_path / "b", theirs, times) as target,
    ):
        for review in source, target:
            review.reject(list(review.state.events)[::3])
            review.confirm(list(review.state.events)[1::4])
        before = letters(target), listed(target)
        finish(WRITERS[suffix](source.state, path))
        assert plan_for(source, path).is_empty
        import_file(target, path)
        assert letters(target) == letters(source)
        target.undo()
        assert (letters(target), listed(target)) == before


@pytest.mark.parametrize("suffix", ["xlsx", "eaf", "json"])
def test_notes_and_ratings_come_back_as_typed(review, tmp_path, suffix):
    annotate(review)
    path = tmp_path / f"out.{suffix}"
    finish(WRITERS[suffix](review.state, path))
    assert plan_for(review, path).is_empty
    with review_of(tmp_path / "other", STATES) as other:
        import_file(other, path)
    with Review.open(other.folder) as other:
        assert [note[:3] for note in other.state.notes] == sorted((10, 13, text) for text in NOTES)
        assert rated(other) == rated(review)
        assert len(other.history_steps) == 1


def test_exports_fit_their_schemas(review, tmp_path, data):
    annotate(review)
    review.add_note(0, 0, "a bell \x07")
    finish(write_elan(review.state, tmp_path / "a.eaf"))
    finish(write_openlabel(review.state, tmp_path / "a.json"))
    xmlschema.XMLSchema(data / "formats/elan_3.0.xsd", allow="local").validate(tmp_path / "a.eaf")
    schema = json.loads((data / "formats/openlabel_1.0.0.schema.json").read_bytes())
    jsonschema.validate(json.loads((tmp_path / "a.json").read_bytes()), schema)
    tiers = finish(read_contents(tmp_path / "a.eaf")).count_labels()
    assert "microsleep (rejected, looking down)" in tiers["blinks"]
    words = json.loads((data / "formats/openlabel_dmd_vocabulary.json").read_bytes())["1"].values()
    tiers = finish(read_contents(tmp_path / "a.json")).count_labels()
    assert set(tiers["eyes_state"]) == set(words) - {"NAN", "undefined"}
    assert set(tiers) == {"eyes_state", "blinks", "yawns"}


def test_only_what_differs_is_an_edit_unless_all_is_pinned(review, saved):
    path = saved("Drive 7\n\n Frame ; State\n9;0\n10;Closed\n\n11;2\n12;\n13;2,0\n")
    assert import_file(review, path).changes == ["2 frames from partial to closed"]
    assert np.flatnonzero(review.state.corrected).tolist() == [10, 13]
    import_file(review, path, pin=True)
    assert np.flatnonzero(review.state.corrected).tolist() == [9, 10, 11, 13]


def test_a_sheet_counted_from_one_with_one_for_closed(review, saved):
    path = saved("frame,state\n99,0\n100,1\n")
    assert "no 2" in plan_for(review, path, frame_offset=-1).warnings[0]
    import_file(review, path, frame_offset=-1, mapping={"1": CLOSED})
    assert letters(review)[-2:] == ".C"


def test_what_is_trimmed_off_is_left_alone(review, saved):
    review.trim(5, 89)
    plan = import_file(review, saved("frame,state\n4,2\n5,2\n"), fill_state=EyeState.OPEN)
    assert letters(review) == "?" * 5 + "C" + "." * 84 + "?" * 10
    assert "trimmed" in plan.warnings[0]


@pytest.mark.parametrize("suffix", [*WRITERS, "events.csv"])
def test_a_trimmed_export_erases_nothing_once_the_trim_is_lifted(review, tmp_path, suffix):
    review.rate(RatingScale.ORS, 0, 99, 3)
    review.trim(35, 71)
    finish(WRITERS.get(suffix, write_events)(review.state, path := tmp_path / f"out.{suffix}"))
    if suffix == "csv":
        (tmp_path / "out.csv.origin.json").unlink()
    assert not {"unknown", "undefined"} & {x.text for x in finish(read_contents(path)).labels}
    review.trim()
    assert plan_for(review, path).is_empty
    assert plan_for(review, path, fill_state=EyeState.OPEN).is_empty


@pytest.mark.parametrize("suffix", WRITERS)
def test_an_export_of_other_footage_needs_an_offset(review, tmp_path, suffix):
    finish(WRITERS[suffix](review.state, path := tmp_path / f"out.{suffix}"))
    contents = finish(read_contents(path))
    assert contents.fingerprint == review.state.recording_info.fingerprint
    contents.fingerprint = "another"
    with pytest.raises(LidwatchError, match=r"another recording: .* other footage"):
        finish(plan_import(review.state, contents, ImportOptions()))
    plan = finish(plan_import(review.state, contents, ImportOptions(offset_given=True)))
    assert "other footage" in plan.warnings[0]


def test_a_sheet_with_other_frame_times_needs_an_offset(drive, saved):
    path = saved("frame,time_s,eye_state\n30,1.0,closed\n")
    with pytest.raises(LidwatchError, match=r"another recording: frame 30 is at 1\.000 s"):
        plan_for(drive, path)
    drive.close()
    options = "--frame-offset", "0", "--yes"
    assert (
        "Imported"
        in CliRunner().invoke(main, ["import", str(drive.folder), str(path), *options]).output
    )


@pytest.mark.parametrize("time", ["23.59", "23,59", "2359"])
def test_a_number_that_could_be_a_clock_time(drive, saved, time):
    path = saved(f"Time;KSS\n{time};7\n")
    with pytest.raises(LidwatchError, match="could be seconds or a clock time; name the column"):
        plan_for(drive, path, clock_start=LATE)
    import_file(drive, path, clock_start=LATE, time_format=TimeFormat.CLOCK)
    assert rated(drive) == [("KSS", 0, 419, 7)]
    assert plan_for(drive, saved(f"Clock;KSS\n{time};7\n"), clock_start=LATE).is_empty


def test_numbers_are_seconds_if_said_so_or_if_no_clock_time_fits(drive, saved):
    path = saved("Time;KSS\n23.59;7\n")
    import_file(drive, path, clock_start=LATE, time_format=TimeFormat.TIMECODE)
    assert rated(drive) == [("KSS", 0, 23, 7)]
    assert plan_for(drive, path, clock_start=LATE.replace(hour=9)).is_empty


def test_a_changed_kind_says_that_the_blink_stays(review, saved):
    plan = plan_for(review, saved(f"{EVENTS}yawn,10,13,\n"))
    assert "stays until it is rejected" in plan.warnings[0]
    assert not plan_for(review, saved(f"{EVENTS}yawn,10,13,\nblink,10,13,rejected\n")).warnings


def test_a_logs_notes_are_taken_and_what_is_ignored_is_named(drive, saved):
    path = saved("start_frame;end_frame;KSS;note;road\n0;14;7;gäspar;E4\n20;30;;radio;E4\n")
    unrated, columns = import_file(drive, path).warnings
    assert "row 3" in unrated
    assert "'road'" in columns
    assert [note[:3] for note in drive.state.notes] == [(0, 14, "gäspar")]
    assert rated(drive) == [("KSS", 0, 14, 7)]
    assert plan_for(drive, path).is_empty


def test_an_edited_events_table(review, tmp_path, saved):
    finish(write_events(review.state, tmp_path / "events.csv"))
    rows = list(csv.DictReader(io.StringIO((tmp_path / "events.csv").read_text("utf-8-sig"))))
    rows[0].update(status="Rejected", reason="looking down", note="'=1+1")
    rows[1].update(end_frame="54", status="confirmed")
    rows[2:] = [rows[3] | {"start_frame": "78"}, {"kind": "nod", "start_s": "2", "end_s": "2.2"}]
    table = csv.DictWriter(text := io.StringIO(), rows[0], delimiter=";")
    table.writeheader()
    table.writerows(rows)
    path = saved(text.getvalue())
    import_file(review, path)
    assert listed(review) == [
        ("blink", 10, 13, "rejected"),
        ("microsleep", 30, 54, "confirmed"),
        ("nod", 60, 65, "edited"),
        ("blink", 70, 73, "unreviewed"),
        ("yawn", 78, 95, "edited"),
    ]
    assert [note.text for note in review.state.notes] == ["=1+1"]
    assert plan_for(review, path).is_empty
    review.undo()
    assert (letters(review), review.state.notes) == (STATES, ())


def test_both_sheets_of_an_edited_workbook(review, tmp_path):
    finish(write_workbook(review.state, path := tmp_path / "book.xlsx"))
    book = openpyxl.load_workbook(path)
    for sheet, column, row, text in (
        (book["frames"], "eye_state", 12, "open"),
        (book["events"], "status", 3, "rejected"),
    ):
        sheet.cell(row, [cell.value for cell in sheet[1]].index(column) + 1, text)
    book.save(path)
    import_file(review, path)
    assert listed(review)[:2] == [("blink", 11, 13, "edited"), ("microsleep", 30, 49, "rejected")]


def test_our_estimates_are_not_taken_for_ratings(drive, tmp_path):
    finish(write_windows(drive.state, path := tmp_path / "windows.csv"))
    with pytest.raises(LidwatchError, match="has no header"):
        plan_for(drive, path)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("time_s,ors,kss\n300,1,\n600,3,8\n", {}),
        ("\ufeffNight 2\n\nTime (s); ORS ;KSS\n287,5;1;NA\n;;\n587,5;3;8\n", {"offset_s": 12.5}),
        ("Minutes\tORS\tKSS\n5\t1\n10\t3\t8\n", {}),
        ("time,scale,value\n00:05:00,ors,1\n00:10:00,ORS,3\n00:10:00,KSS,8\n", {}),
        ("Clock,ORS,KSS\n23:57,1,\n00:02,3,8\n", {"clock_start": LATE}),
        (
            "time,ORS,KSS\n23:57:00,1,\n0:02:00,3,8\n",
            {"clock_start": LATE, "time_format": TimeFormat.CLOCK},
        ),
        ("time,ORS,KSS\n2024-03-31 23:57,1,\n2024-04-01 00:02,3,8\n", {"clock_start": LATE}),
        ("start,ors,kss\n0,1,8\n300,3,\n", {}),
        ("time_s,ors,kss\n300,1,\n600,3,8\n5000,4,9\n", {"crop": True}),
    ],
)
def test_a_log_however_it_is_timed(drive, saved, text, options):
    drive.rate(RatingScale.ORS, 0, 289, 4)
    import_file(drive, saved(text), **options)
    assert rated(drive) == [("ORS", 0, 299, 1), ("KSS", 0, 599, 8), ("ORS", 300, 599, 3)]
    assert plan_for(drive, saved(text), **options).is_empty
    drive.undo()
    assert rated(drive) == [("ORS", 0, 289, 4)]


def test_a_workbook_of_clock_times_past_midnight(drive, tmp_path):
    book = openpyxl.Workbook()
    for row in ["Time", "ORS"], [LATE.replace(minute=57).time(), 1], [LATE.time().min, 2]:
        book.active.append(row)
    book.save(path := tmp_path / "log.xlsx")
    import_file(drive, path, clock_start=LATE)
    assert rated(drive) == [("ORS", 0, 299, 1), ("ORS", 300, 479, 2)]


BORIS = "Time,Subject,Behavior,Status\n"
EVENTS = "kind,start_frame,end_frame,status\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("time_s,ors\n300,1\n600,5\n", "row 3: ORS 5 is not from 0 to 4"),
        ("time_s,kss\n300,1.5\n", "row 2: kss '1.5' is not a whole number"),
        ("time_s,ors\n300,1\n1300,2\n", "row 3: 00:21:40.000 is after the recording's end"),
        ("time_s,ors\n300,1\n300,2\n", "row 3: ORS is 2 here, but 1 in row 2"),
        ("time,ors\n00:05:00,1\n", "row 2: 00:05:00 could be a timecode or a clock time"),
        ("frame,state\n1,2\n2,clsoed\n", "row 3: not an eye state: 'clsoed'"),
        ("frame,state\n1,2\n1,0\n", "row 3: frame 1 is '0' here, but '2' in row 2"),
        ("frame,state\n1,2\n1200,2\n", "row 3: frame 1200 is outside .* counted from 1"),
        ("frame,state\n", "holds no labels"),
        (f"{EVENTS}blink,9,5,\n", "row 2: it ends before it starts"),
        (f"{EVENTS}blink,5,9,maybe\n", "row 2: status 'maybe' is not one of"),
        (f"{BORIS}1,a,closed,START\n", "row 2: closed starts, but never stops"),
        (f"{BORIS}1,a,closed,STOP\n", "row 2: closed stops, but has not started"),
        (f"{BORIS}1,a,closed,POINT\n5,b,closed,POINT\n", "the tiers 'a', 'b' all hold eye states"),
    ],
)
def test_what_is_ambiguous_or_wrong_is_refused(drive, saved, text, cause):
    with pytest.raises(LidwatchError, match=f"données 1.csv: {cause}"):
        import_file(drive, saved(text), clock_start=LATE)
    assert not drive.history_steps


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.eaf", '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "declares a document type"),
        ("a.eaf", "<ANNOTATION_DOCUMENT>", "not an ELAN file: no element found: line 1"),
        ("a.json", "{", "not JSON"),
        ("a.json", '{"openlabel": {"actions": {"4": {}}}}', "action 4: 'type' is missing"),
        ("a.json", '{"openlabel": []}', "not laid out as OpenLABEL"),
        ("a.csv", "time,kss\n14:05,3\n", "could be a timecode or a clock time"),
        ("a.csv", "clock,kss\n14:05,3\n", "give the clock time of the first frame"),
    ],
)
def test_what_cannot_be_read_is_explained(drive, saved, name, text, cause):
    with pytest.raises(LidwatchError, match=cause):
        plan_for(drive, saved(text, name))


def test_a_plan_is_not_applied_to_a_review_that_has_changed(review, saved):
    plan = plan_for(review, saved("frame,state\n1,2\n"))
    review.add_note(0, 0, "later")
    with pytest.raises(LidwatchError, match="changed meanwhile"):
        plan.apply(review)


@pytest.mark.parametrize(
    ("name", "tier", "mapping", "first", "last"),
    [
        ("elan_sample.eaf", "AU45", {"AU45": CLOSED}, 115, 117),
        ("boris_tabular_events.csv", "subject2", {"s": CLOSED}, 961, 1151),
        ("boris_aggregated_events.tsv", "subject2", {"s": CLOSED, "p": None}, 7155, 7301),
        (
            "openlabel_dmd_sample.json",
            "gaze_on_road",
            {"not_looking_road": CLOSED, "looking_road": EyeState.OPEN},
            34,
            43,
        ),
    ],
)
def test_real_files_name_their_labels_and_are_mapped(
    tmp_path, data, name, tier, mapping, first, last
):
    path = data / "formats" / name
    with review_of(tmp_path, "." * 9000, steady(9000, 25)) as review:
        with pytest.raises(
            LidwatchError, match=f"no label is an eye state.*'{next(iter(mapping))}'"
        ):
            plan_for(review, path)
        import_file(review, path, tiers=(tier,), mapping=mapping)
        assert listed(review)[0][1:3] == (first, last)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("openlabel_dmd_vocabulary.json", "holds no labels"), ("pvt_timestamps.txt", "no header")],
)
def test_real_files_without_labels_are_refused(data, name, cause):
    with pytest.raises(LidwatchError, match=cause):
        finish(read_contents(data / "formats" / name))


def test_the_command_shows_the_change_and_needs_a_yes(drive, saved):
    drive.close()
    path = saved(f"{BORIS}10,a,eyes down,START\n12,a,eyes down,STOP\n")

    def lidwatch(*options):
        result = CliRunner().invoke(main, ["import", str(drive.folder), str(path), *options])
        with Review.open(drive.folder, read_only=True) as review:
            return result.exit_code, result.output, letters(review)[9:13]

    assert lidwatch("--list") == (0, "a: 'eyes down'\n", "????")
    mapped = "--map", "eyes down=closed", "--rest", "open"
    for options, code, expected in (
        ((), 1, "row"),
        (("--map", "x"), 2, "is not LABEL="),
        (mapped, 1, "use --yes"),
        ((*mapped, "--dry-run"), 0, "2 frames from unknown to closed"),
    ):
        result = lidwatch(*options)
        assert (result[0], expected in result[1], result[2]) == (code, True, "????")
    assert lidwatch(*mapped, "--yes")[2] == ".CC."
