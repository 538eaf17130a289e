"""Every event kind and every signal goes through storage, trimming, the queue and the exports.

The cases come from `EventKind` and `SIGNALS`, so a new kind or signal is tested with no edit here,
and fails wherever it is dropped.
"""

import csv
import json
import re
from itertools import product
from xml.etree import ElementTree

import h5py
import numpy as np
import openpyxl
import pytest
from support.reviews import CURRENT, findings_of, model_of, recording_at, steady

from lidwatch import api
from lidwatch.core.events import SLEEP_KINDS
from lidwatch.core.eyes.kinds import DETECTED_KINDS, EventKind
from lidwatch.core.eyes.states import Detection
from lidwatch.core.eyes.store import save_states
from lidwatch.core.review.blind import prepare_blind_review
from lidwatch.core.review.queue.items import ITEM_KINDS, QUEUE_ROW, STATUSES, ItemTable
from lidwatch.core.review.queue.queue import ReviewQueue
from lidwatch.core.review.queue.verdicts import confirm_items, reject_items
from lidwatch.core.review.queue.view import QueueScope, QueueView
from lidwatch.core.review.review import Review
from lidwatch.core.review.settings import AnalysisSettings
from lidwatch.core.review.storage.results import backing_up_states
from lidwatch.core.signals.specs import SIGNALS, SignalRole
from lidwatch.core.signals.store import StoredSignals
from lidwatch.core.sleepiness.blink_features import BlinkTrend
from lidwatch.core.study.metrics import DriveSummary
from lidwatch.core.utils.jobs import finish

FRAMES, FPS = 900, 30
BEFORE, INSIDE, AFTER = 60, 450, 810
"""Where the three events start: one inside the trim range, and one on each side of it."""
TRIM_RANGE = 150, 749
DETECTION_FRAMES = 20
CONFIDENCE = 0.5
"""Low enough that an event of any kind needs a verdict."""

every_kind = pytest.mark.parametrize("kind", EventKind)
every_signal = pytest.mark.parametrize("spec", SIGNALS.values(), ids=list(SIGNALS))


def blink_of(kind):
    """Return eye states that make one blink of this kind."""
    for letter, frames in product("Cp", range(4, 60)):
        if findings_of(f"..{letter * frames}..").events.kind.tolist() == [kind]:
            return letter * frames
    pytest.fail(f"no closure makes a {kind}")


def model_with(kind, starts):
    """Return model output with one event of a kind at each start, and no other event."""
    states, detections = ["."] * FRAMES, {}
    if kind.is_blink:
        blink = blink_of(kind)
        for first in starts:
            states[first : first + len(blink)] = blink
    else:
        detections[kind] = [Detection(n, n + DETECTION_FRAMES - 1, CONFIDENCE) for n in starts]
    return model_of(
        "".join(states),
        detections=detections,
        confidence=np.full(FRAMES, CONFIDENCE, np.float32),
        provenance={"settings": AnalysisSettings().to_json(), **CURRENT},
    )


def random_signals():
    """Return signals that all differ, and that show two visible eyes and no dip in EAR."""
    stored, random = (
        StoredSignals.empty(steady(FRAMES, FPS), {"driver": None}),
        np.random.default_rng(0),
    )
    columns = stored.columns.items()
    values = {name: random.uniform(0.9, 1, column.shape) for name, column in columns}
    # These two are flags, and a sound camera raises neither.
    stored.extend(values | dict.fromkeys(("unlit", "footage_change"), np.zeros(FRAMES)))
    return stored


def store_review(tmp_path, model):
    with Review.for_recording(recording_at(tmp_path / "drive.mp4", steady(FRAMES, FPS))) as review:
        random_signals().save(review.folder)
        save_states(review.folder, model)
    return review.folder


@pytest.fixture
def review(tmp_path, kind):
    """A review, read from disk, with three events of the kind."""
    with Review.open(store_review(tmp_path, model_with(kind, [BEFORE, INSIDE, AFTER]))) as review:
        yield review


def reloaded(review):
    return Review.open(review.folder, read_only=True).state


def events_of(state):
    return [(event.kind, event.start_frame, event.status) for event in state.events]


def rows_of(queue):
    items = queue.items
    return [(items.kind_of(n), items.first[n], STATUSES[items.status[n]]) for n in queue.rows]


def exported_events(folder, out):
    """Return the kind and first frame of each event, as each format of export gives them."""
    opened = api.open_review(folder)
    table = opened.table("events")
    with opened.export("events", out / "e.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    workbook = openpyxl.load_workbook(opened.export("xlsx", out / "e.xlsx"))
    (sheet,) = (sheet for sheet in workbook if sheet.title.lower() == "events")
    header, *cells = sheet.values
    openlabel = json.loads(opened.export("openlabel", out / "e.json").read_bytes())["openlabel"]
    elan = ElementTree.parse(opened.export("elan", out / "e.eaf"))
    ms = {slot.get("TIME_SLOT_ID"): int(slot.get("TIME_VALUE")) for slot in elan.iter("TIME_SLOT")}
    found = {
        "api": zip(table["kind"], table["start_frame"], strict=True),
        "csv": [(row["kind"], row["start_frame"]) for row in rows],
        "xlsx": [(row[header.index("kind")], row[header.index("start_frame")]) for row in cells],
        "openlabel": [
            (action["type"].rpartition("/")[2], action["frame_intervals"][0]["frame_start"])
            for action in openlabel["actions"].values()
        ],
        "elan": [
            (
                each.findtext("ANNOTATION_VALUE").partition(" (")[0].replace(" ", "_"),
                round(ms[each.get("TIME_SLOT_REF1")] * FPS / 1000),
            )
            for each in elan.iter("ALIGNABLE_ANNOTATION")
        ],
    }
    return {
        name: [(kind, int(first)) for kind, first in pairs if kind in set(EventKind)]
        for name, pairs in found.items()
    }


@every_kind
def test_a_kind_goes_through_trim_queue_export_and_reload(review, kind, tmp_path):
    everything = [(kind, first, "unreviewed") for first in (BEFORE, INSIDE, AFTER)]
    assert events_of(review.state) == everything
    assert review.state.events.confidence == pytest.approx([CONFIDENCE] * 3)

    review.trim(*TRIM_RANGE)
    assert events_of(review.state) == events_of(reloaded(review)) == everything[1:2]

    queue, waiting = (
        ReviewQueue(review.state),
        finish(DriveSummary.compute(review.state)).unreviewed,
    )
    assert rows_of(queue) == (everything[1:2] if kind in SLEEP_KINDS else [])
    assert waiting["first"].tolist() == ([INSIDE] if kind in SLEEP_KINDS else [])
    for shown in ITEM_KINDS:
        queue.arrange(QueueView(kinds=frozenset({shown})))
        assert len(queue) == (shown is kind)

    queue.arrange(QueueView(QueueScope.EVERYTHING))
    confirmed = EventKind.MICROSLEEP if kind is EventKind.POSSIBLE_MICROSLEEP else kind
    for becomes, verdict, give in (
        (kind, "rejected", lambda: reject_items(review, queue.items, queue.rows, "looking down")),
        (confirmed, "confirmed", lambda: confirm_items(review, queue.items, queue.rows)),
    ):
        give()
        queue.update(review.state)
        assert rows_of(queue) == events_of(reloaded(review)) == [(becomes, INSIDE, verdict)]
        (tmp_path / verdict).mkdir()
        exported = exported_events(review.folder, tmp_path / verdict)
        assert exported == {name: [(becomes, INSIDE)] for name in exported}

    review.trim(0, INSIDE - 1)
    assert events_of(reloaded(review)) == everything[:1]
    review.trim()
    assert events_of(reloaded(review)) == [
        everything[0],
        (confirmed, INSIDE, "confirmed"),
        everything[2],
    ]


@every_kind
def test_a_rerun_reports_what_it_did_to_a_kind(review, kind):
    with backing_up_states(review.folder):
        save_states(review.folder, model_with(kind, [INSIDE + 2, 600, AFTER]))
    review.reload()
    changes = [
        (each.type, each.event.kind, each.event.start_frame) for each in review.rerun_changes()
    ]
    assert changes == [("lost", kind, BEFORE), ("gained", kind, 600), ("moved", kind, INSIDE + 2)]


@every_kind
def test_a_report_counts_the_kinds_that_ask_for_it(review, kind, tmp_path):
    page = api.open_review(review.folder).export("report", tmp_path / "report.html")
    counted = re.search(rf"\b3 {kind.label}s\b", page.read_text(encoding="utf-8"))
    assert bool(counted) == (kind.spec.in_summary or kind.spec.prominent)


@pytest.mark.parametrize("kind", DETECTED_KINDS)
def test_a_detected_kind_is_not_counted_as_a_blink(review, kind):
    start_s, end_s, usable = np.zeros(1), review.state.times.ends[-1:], np.ones(1)
    assert BlinkTrend(review.state.events).per_minute(start_s, end_s, usable) == [0]
    review.add_blink(300, 303)
    rate = BlinkTrend(review.state.events).per_minute(start_s, end_s, usable)
    assert rate == pytest.approx(60 / end_s)


def test_items_have_keys_that_sort_by_their_frames_and_tell_groups_apart():
    rows = np.zeros((3, len(ITEM_KINDS)), QUEUE_ROW)
    rows["kind"], rows["first"], rows["last"] = (
        range(len(ITEM_KINDS)),
        [[5], [5], [6]],
        [[8], [9], [6]],
    )
    items = ItemTable.unpack(rows.ravel())
    keys = items.key.reshape(3, -1)
    assert (keys.max(axis=1)[:-1] < keys.min(axis=1)[1:]).all()
    assert len(set(items.key)) == 3 * len(set(items.group))


@pytest.fixture
def folder(tmp_path):
    return store_review(tmp_path, model_with(EventKind.BLINK, [INSIDE]))


@every_signal
def test_a_signal_goes_through_trim_export_and_reload(folder, spec, tmp_path):
    written = random_signals()
    expected = written.signals[spec.name] if spec.is_exported else written.columns[spec.name]
    assert np.isfinite(expected).all()
    with Review.open(folder) as review:
        review.trim(*TRIM_RANGE)

    opened, found = api.open_review(folder), []
    if spec.role is not SignalRole.DERIVED:
        found.append(StoredSignals.load(folder).columns[spec.name])
    if spec.role is SignalRole.MEASURED:
        found.append(opened.signals()[spec.name])
    if spec.is_exported:
        found += [review.state.signals[spec.name], reloaded(review).signals[spec.name]]
        with h5py.File(opened.export("signals", tmp_path / "exported.h5")) as file:
            found.append(file[spec.name][:])
            assert file[spec.name].attrs["description"] == spec.description
            assert tuple(file[spec.name].attrs.get("columns", ())) == spec.parts
    assert found
    for values in found:
        np.testing.assert_array_equal(values, expected)


OPTIONAL = [name for name in StoredSignals.empty(steady(1), {}).columns if name != "visibility"]
"""The length of `visibility` says how many frames were analysed, so every file has that."""


@pytest.mark.parametrize("name", OPTIONAL)
def test_a_review_from_before_a_signal_existed_has_it_as_not_measured(folder, name, tmp_path):
    with h5py.File(folder / "signals.h5", "r+") as file:
        del file[name]
    opened = api.open_review(folder)
    assert opened.notices == []
    assert opened.table("events")["start_frame"].tolist() == [INSIDE]
    assert np.isnan(StoredSignals.load(folder).columns[name]).all()
    if SIGNALS[name].is_exported:
        with h5py.File(opened.export("signals", tmp_path / "exported.h5")) as file:
            assert np.isnan(file[name][:]).all()


@every_kind
def test_a_blind_review_has_every_measurement_and_nothing_of_the_model(review, kind):
    main = review.state
    with Review.open(prepare_blind_review(main)) as blind:
        opened = blind.state
        blind.show_results(StoredSignals.load(review.folder).signals, main.model, main.model)
    for state in opened, blind.state:
        assert (len(state.events), len(ReviewQueue(state).items)) == (0, 0)
        assert not any(state.model.detections.values())
        for name, values in state.signals.columns.items():
            assert np.isnan(values).all() == SIGNALS[name].is_model_opinion, name
