"""Models of every format so far. If these fail, fix the reader: the files are never remade."""

import json

import numpy as np
import pytest
from support.mutation import count_refusals, in_bytes, in_zip
from support.stored_models import FORMATS, Inputs, described

from lidwatch.core.review.model_store import CLASSIFIER_KINDS, PREDICTOR_KINDS, ModelStore
from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.utils.model_file import VERSION, ModelFile

NEWEST = sorted(FORMATS[-1].glob("*.lidmodel"))
TOLERANCE = 2e-3
FLIPPED = 0.05
"""Another processor may round a few inputs to the other side of a split or a grey level."""


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    made = {folder: Inputs(folder, tmp_path_factory.mktemp("inputs")) for folder in FORMATS}
    yield made
    for each in made.values():
        each.review.close()


def test_every_format_and_every_kind_is_stored():
    assert [folder.name for folder in FORMATS] == [f"format_{n + 1}" for n in range(VERSION)]
    assert {ModelFile.load(path).kind for path in NEWEST} == {*CLASSIFIER_KINDS, *PREDICTOR_KINDS}


@pytest.mark.parametrize(
    "path",
    [path for folder in FORMATS for path in sorted(folder.glob("*.lidmodel"))],
    ids=lambda path: f"{path.parent.name}/{path.stem}",
)
def test_a_stored_model_opens_whole(inputs, path):
    expected = json.loads(path.with_name("expected.json").read_bytes())[path.stem]
    store = ModelStore()
    key = store.import_file(path)
    assert described(store.entry(key)) == expected["entry"]
    assert np.ptp(expected["outputs"][:-1]) > 10 * TOLERANCE, "constant outputs would show nothing"
    outputs = inputs[path.parent].outputs(store, key)
    assert np.isclose(outputs, expected["outputs"], TOLERANCE, TOLERANCE).mean() >= 1 - FLIPPED


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("stored", NEWEST, ids=lambda path: path.stem)
def test_a_damaged_model_is_refused_or_works(inputs, stored, tmp_path):
    (path := tmp_path / stored.name).write_bytes(stored.read_bytes())
    store = ModelStore()

    def use():
        key = store.import_file(path)
        store.entry(key).description.encode()
        try:
            outputs = inputs[stored.parent].outputs(store, key)
        except LidwatchError as error:  # It may now ask for signals that this review lacks.
            raise LidwatchError(f"{path}: {error}") from error
        assert not np.isinf(outputs).any()

    assert count_refusals(path, use, in_zip, in_zip, in_zip, in_bytes, cases=16)
