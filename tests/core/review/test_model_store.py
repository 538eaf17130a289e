"""The model store, and the contract that every eye classifier keeps."""

import json
import re
import subprocess
import sys
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from support.drives import render_video, reviewed

from lidwatch.core.eyes.classification import classify
from lidwatch.core.eyes.classifiers.retrained import FEATURE_COUNT, eye_net_version
from lidwatch.core.eyes.states import EyeState
from lidwatch.core.review.analysis import rerun
from lidwatch.core.review.model_store import BUILT_IN, SHIPPED, ModelStore
from lidwatch.core.review.review import Review
from lidwatch.core.review.settings import AnalysisSettings
from lidwatch.core.signals.store import StoredSignals, load_signals
from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.utils.jobs import finish
from lidwatch.core.utils.model_file import ModelCard, ModelFile
from lidwatch.core.video.demo.script import DriveScript, ScriptedClosure

DRIVE = DriveScript(4, [ScriptedClosure(1, hold=0.8)], absences=[(3.4, 4)])
STORED = [*SHIPPED, "retrained"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    video = render_video(DRIVE, tmp_path_factory.mktemp("drive") / "d.mp4", DRIVE.times(15))
    return reviewed(video).folder


@pytest.fixture
def own(folder):
    arrays, settings = {"weights": np.zeros((FEATURE_COUNT, 2))}, {}
    settings["eye_net"] = eye_net_version(load_signals(folder))
    return ModelFile("retrained", ModelCard("Mine", "none", "by hand"), arrays, settings)


def in_store(key, own):
    return ModelStore().add(own) if key == "retrained" else key


@pytest.mark.parametrize("key", [*BUILT_IN, *STORED])
def test_every_classifier_keeps_the_contract(folder, own, key, monkeypatch):
    monkeypatch.delattr("lidwatch.core.signals.face.tracking.DriverTracker.track_frame")
    key, signals = in_store(key, own), (folder / "signals.h5").read_bytes()
    with Review.open(folder) as review:
        review.configure(AnalysisSettings(key, fully_open=((2, 8),)))
        finish(rerun(folder))
        review.reload()
    model, starts = review.state.model, review.state.times.starts
    assert review.state.up_to_date
    assert (folder / "signals.h5").read_bytes() == signals
    assert model.provenance["classifier"]["name"]
    assert model.provenance["fully_open"] == [[2, 8]]
    assert (model.state[starts < 0.7] == EyeState.OPEN).all()
    assert (model.state[(starts > 1.3) & (starts < 1.7)] != EyeState.OPEN).all()
    assert (model.state[starts >= 3.4] == EyeState.UNKNOWN).all()
    known = model.state != EyeState.UNKNOWN
    assert ((model.confidence[known] > 0) & (model.confidence[known] <= 1)).all()
    assert np.isnan(model.confidence[~known]).all()

    unmeasured = StoredSignals.empty(review.state.times, review.state.signals.provenance).signals
    assert (classify(unmeasured, ModelStore().classifier(key)).state == EyeState.UNKNOWN).all()


def test_a_model_travels_between_stores_unchanged(own, tmp_path):
    here, there = ModelStore(tmp_path / "here"), ModelStore(tmp_path / "there")
    key = here.add(own)
    here.export(key, tmp_path / "sent.lidmodel")
    assert there.import_file(tmp_path / "sent.lidmodel") == key
    assert there.entries()[-1].card == own.card
    there.remove(key)
    assert [entry.key for entry in there.entries()] == [*BUILT_IN, *SHIPPED, "lapse_risk"]


def test_a_key_cannot_reach_outside_the_store(own, tmp_path):
    own.save(tmp_path / "outside.lidmodel")
    store = ModelStore(tmp_path / "store")
    store.add(own)
    for key, cause in ("../outside", "no such model"), ("forest", "cannot be removed"):
        with pytest.raises(LidwatchError, match=cause):
            store.remove(key)


def write_newer(own, path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("model.json", json.dumps({"format": "Lidwatch model", "version": 99}))


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda own, path: path.write_text("notes"), "not a Lidwatch model"),
        (lambda own, path: replace(own, arrays={}).save(path), "is damaged"),
        (lambda own, path: replace(own, kind="pupil").save(path), "does not know"),
        (write_newer, "newer Lidwatch"),
    ],
)
def test_a_bad_file_is_refused_by_name_and_hides_no_other(own, tmp_path, write, cause):
    store, path = ModelStore(tmp_path), tmp_path / "bad.lidmodel"
    write(own, path)
    with pytest.raises(LidwatchError, match=f"bad.lidmodel.*{cause}"):
        store.import_file(path)
    key = store.add(own)
    errors = {entry.key: entry.error for entry in store.entries()}
    assert cause in errors.pop("bad")
    assert key in errors
    assert not any(errors.values())


def test_importing_the_store_imports_no_model():
    code = "import sys, lidwatch.core.review.model_store; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "lidwatch.core.review.model_store" in modules
    lazy = (
        r"\.core\.(eyes\.patches|eyes\.classifiers\.(?!interface)|sleepiness\.(models|impairment))"
    )
    assert [name for name in modules if re.search(lazy, name)] == []
