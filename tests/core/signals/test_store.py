"""The table of signals, and `signals.h5` as that table grows."""

import weakref

import numpy as np
import pytest

from lidwatch.core.signals import store
from lidwatch.core.signals.signals import Signals
from lidwatch.core.signals.specs import (
    GEOMETRY,
    SIGNALS,
    STORED_SIGNALS,
    SignalLaneSpec,
    SignalRole,
    SignalSpec,
)
from lidwatch.core.signals.store import GeometryReader, StoredSignals, load_signals
from lidwatch.core.utils import arrays_file
from lidwatch.core.utils.arrays_file import DamagedFileError
from lidwatch.core.video.times import FrameTimes

TIMES = FrameTimes(np.arange(30) / 30)
OPTIONAL = [spec.name for spec in STORED_SIGNALS if spec.name != "visibility"]


def filled(frames=20):
    """Each signal has a value of its own in the first frames."""
    stored = StoredSignals.empty(TIMES, {"models": ["net"]})
    stored.extend(
        {
            spec.name: np.full((frames, *spec.shape), number)
            for number, spec in enumerate(STORED_SIGNALS, 1)
        }
    )
    return stored


@pytest.mark.parametrize("absent", OPTIONAL)
def test_a_signal_that_the_file_lacks_is_not_measured_and_the_rest_are_whole(tmp_path, absent):
    stored = filled()
    del stored.columns[absent]
    stored.save(tmp_path)
    loaded, signals = StoredSignals.load(tmp_path), load_signals(tmp_path, embedding=True)
    assert loaded.analysed == signals.analysed == 20
    for spec in STORED_SIGNALS:
        expected = stored.columns.get(spec.name, spec.allocate(30))
        np.testing.assert_array_equal(loaded.columns[spec.name], expected, strict=True)
        if spec.name not in GEOMETRY:
            np.testing.assert_array_equal(signals[spec.name], expected, strict=True)
    assert (GeometryReader(tmp_path).at(0) is None) == (absent == "face")


def test_a_signal_of_the_wrong_shape_is_damage(tmp_path):
    stored = filled()
    stored.columns["gaze"] = stored.columns["head_pose"]
    stored.save(tmp_path)
    with pytest.raises(DamagedFileError):
        load_signals(tmp_path)


def test_a_signal_that_is_not_in_the_table_is_refused():
    signals, pupil = Signals.unmeasured(TIMES), np.zeros(30)
    with pytest.raises(KeyError, match="pupil"):
        signals["pupil"]
    with pytest.raises(KeyError, match="pupil"):
        signals.with_columns(pupil=pupil)
    with pytest.raises(KeyError, match="pupil"):
        filled().extend({"visibility": np.ones((1, 2)), "pupil": pupil[:1]})


def test_a_definition_that_could_not_be_exported_or_plotted_is_refused():
    with pytest.raises(ValueError, match="one name in `parts` for each column"):
        SignalSpec("pupil", "Pupil diameter", shape=(2,))
    lane = SignalLaneSpec("pupil", "Pupil", "pupil", 5, (1,), "{}")
    with pytest.raises(ValueError, match="cannot have a lane"):
        SignalSpec("pupil", "Pupil diameter", role=SignalRole.GEOMETRY, lane=lane)


def test_blind_signals_keep_the_measurements_and_lose_the_models_opinions():
    signals = filled(30).signals
    blind = signals.without_model_opinions()
    opinions = {name for name, spec in SIGNALS.items() if spec.is_model_opinion}
    assert {"closed_score", "visibility", "embedding"} <= opinions
    for name in SIGNALS.keys() - set(GEOMETRY):
        assert np.isfinite(signals[name]).all()
        np.testing.assert_array_equal(blind[name], np.nan if name in opinions else signals[name])


def test_spilled_signals_are_stored_and_resumed_like_those_in_memory(tmp_path, monkeypatch):
    for module in arrays_file, store:
        monkeypatch.setattr(module, "BLOCK_ROWS", 4)
    rng = np.random.default_rng(0)
    rows = {spec.name: rng.random((30, *spec.shape)).astype(spec.dtype) for spec in STORED_SIGNALS}

    def part(first, stop):
        return {name: values[first:stop] for name, values in rows.items()}

    stored = StoredSignals.empty(TIMES, {}, spill_to=tmp_path)
    stored.add_ahead(25, part(25, 28))
    stored.add_ahead(18, part(18, 21))
    stored.extend(part(0, 9))
    stored.save(tmp_path)
    resumed = StoredSignals.load(tmp_path, spill=True)
    resumed.extend(part(9, 14))
    resumed.save(tmp_path)

    assert sum(each.nbytes for each in resumed.columns.values()) < 30 * 120
    assert [path.name for path in tmp_path.iterdir()] == ["signals.h5"]
    loaded = StoredSignals.load(tmp_path)
    for name, values in rows.items():
        values[np.r_[14:18, 21:25, 28:30]] = np.nan
        np.testing.assert_array_equal(loaded.columns[name], values, name)
        np.testing.assert_array_equal(resumed.column(name)[:], values, name)


def test_signals_are_freed_without_a_garbage_collection():
    signals = StoredSignals.empty(TIMES, {}).signals
    assert not signals.at_true_rate.visible.any()
    alive = weakref.ref(signals)
    del signals
    assert alive() is None
