"""The kinds of event, and the model's detections of them in memory and in `states.h5`."""

from dataclasses import replace

import h5py
import numpy as np
import pytest

from lidwatch.core.events.definitions import Definitions
from lidwatch.core.events.events import EventStatus
from lidwatch.core.events.listing import EventRecord, ModelConfidence
from lidwatch.core.eyes.kinds import DETECTED_KINDS, GESTURE_KINDS, EventKind, KindSpec
from lidwatch.core.eyes.states import Detection, EyeState, ModelStates
from lidwatch.core.eyes.store import STATES_FILE, load_states, save_states
from lidwatch.core.sleepiness.blink_features import BlinkTrend
from lidwatch.core.sleepiness.findings import Findings
from lidwatch.core.utils.arrays_file import DamagedFileError
from lidwatch.core.video.times import FrameTimes

FRAMES = 300
FOUND = [Detection(10, 40, 0.25), Detection(100, 130, 0.75)]
each_kind = pytest.mark.parametrize("kind", DETECTED_KINDS)


def open_eyes(detections):
    ones = np.ones(FRAMES, np.float32)
    return ModelStates(np.full(FRAMES, EyeState.OPEN, np.int8), ones, ones, detections)


def events_of(model, *verdicts):
    times, codes = FrameTimes(np.arange(FRAMES) / 30), np.zeros(FRAMES, np.int8)
    by_key = {verdict.key: verdict for verdict in verdicts}
    return Findings(times, model, ModelConfidence(model), codes, by_key, Definitions()).events


@each_kind
def test_detections_are_stored_with_their_probabilities(tmp_path, kind):
    save_states(tmp_path, open_eyes({kind: FOUND}))
    loaded = load_states(tmp_path).detections
    assert {each: found for each, found in loaded.items() if found} == {kind: FOUND}


@each_kind
def test_a_kind_that_the_file_lacks_has_no_events(tmp_path, kind):
    save_states(tmp_path, open_eyes({each: [Detection(10, 40)] for each in DETECTED_KINDS}))
    with h5py.File(tmp_path / STATES_FILE, "r+") as file:
        del file[f"{kind}s"]
    assert set(events_of(load_states(tmp_path)).kind) == set(DETECTED_KINDS) - {kind}


@pytest.mark.parametrize("wrong", [Detection(10, FRAMES), Detection(9, 8), Detection(1, 2, 1.5)])
def test_an_impossible_detection_in_the_file_is_damage(tmp_path, wrong):
    save_states(tmp_path, open_eyes({EventKind.NOD: [wrong]}))
    with pytest.raises(DamagedFileError):
        load_states(tmp_path)


@each_kind
def test_a_detection_is_an_event_with_its_probability_and_is_no_blink(kind):
    events = events_of(open_eyes({kind: FOUND}))
    assert [(e.kind, e.start_frame, e.end_frame, e.confidence) for e in events] == [
        (kind, *each) for each in FOUND
    ]
    assert BlinkTrend(events).per_minute(np.zeros(1), np.full(1, 10.0), np.ones(1)) == 0


@pytest.mark.parametrize("kind", GESTURE_KINDS)
def test_a_confirmed_detection_keeps_its_probability_and_a_resized_one_has_none(kind):
    confirmed = EventRecord(kind, 10, 40, EventStatus.CONFIRMED)
    resized = EventRecord(kind, 90, 130, EventStatus.EDITED, replaces=(100, 130))
    events = events_of(open_eyes({kind: FOUND}), confirmed, resized)
    np.testing.assert_array_equal(events.confidence, [0.25, np.nan])


@each_kind
def test_a_trim_drops_the_detections_that_are_not_wholly_inside_it(kind):
    trimmed = open_eyes({kind: FOUND}).trimmed((11, 130))
    assert trimmed.intervals(kind) == [(100, 130)]
    assert np.flatnonzero(trimmed.state != EyeState.UNKNOWN).tolist() == list(range(11, 131))


@pytest.mark.parametrize("kind", ["glance", EventKind.BLINK])
def test_detections_of_a_kind_that_is_not_defined_as_detected_are_refused(kind):
    with pytest.raises(ValueError, match=kind):
        replace(open_eyes({}), detections={kind: FOUND})


def test_a_detected_kind_must_say_how_it_is_drawn():
    with pytest.raises(ValueError, match="needs a lane and a colour"):
        KindSpec()
