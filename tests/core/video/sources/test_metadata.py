import json

import h5py
import numpy as np
import pytest
from click.testing import CliRunner
from support.frame_folders import opened
from support.predictors import forest

from lidwatch import api
from lidwatch.cli.main import main
from lidwatch.core.review.review import Review
from lidwatch.core.sleepiness.ratings import LEVEL_DESCRIPTIONS
from lidwatch.core.video.sources.metadata import RATING_VALUES


def stack(path, ids):
    with h5py.File(path, "w") as file:
        file["images"] = np.zeros((len(ids), 24, 32), np.uint8)
    entries = [{"image_id": n, "timestamp": n / 30, "driver_id": id} for n, id in enumerate(ids)]
    path.with_suffix(".json").write_text(json.dumps(entries))
    return path


def lidwatch(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)))
    assert result.exit_code == 0, result.output


@pytest.mark.parametrize(
    ("ids", "taken"),
    [([7, 7.0, float("nan")], "7"), ([0, 0], "0"), ([" åsa ", None], "åsa"), ([None, None], "")],
)
def test_the_metadata_gives_the_id_until_someone_says_otherwise(tmp_path, ids, taken):
    recording = opened(stack(tmp_path / "a.h5", ids))
    with Review.for_recording(recording) as review:
        assert review.state.driver_id == taken
        review.set_driver_id("")
    with Review.for_recording(recording) as review:
        assert review.state.driver_id == ""


def test_of_several_ids_none_is_taken(tmp_path):
    with Review.for_recording(opened(stack(tmp_path / "a.h5", ["a", "b"]))) as review:
        assert review.state.driver_id == ""
        assert "names 2 drivers" in review.state.notices[0]


def test_analyze_sets_the_id_and_the_predictor_and_convert_carries_the_id(tmp_path):
    path, key = stack(tmp_path / "a.h5", [None, None]), forest()
    lidwatch("convert", path, tmp_path / "nameless.h5")
    assert opened(tmp_path / "nameless.h5").driver_id == ""
    lidwatch("analyze", path, "--driver-id", "d-7", "--predictor", key)
    review = api.analyse(path)
    assert (review.driver_id, review.origin["ors"]["model"]) == ("d-7", key)
    lidwatch("convert", path, tmp_path / "b.h5")
    assert opened(tmp_path / "b.h5").driver_id == "d-7"


def test_the_metadata_allows_exactly_the_ratings_that_a_review_does():
    allowed = {scale: set(values) for scale, values in RATING_VALUES.items()}
    assert allowed == {scale.value: set(values) for scale, values in LEVEL_DESCRIPTIONS.items()}
