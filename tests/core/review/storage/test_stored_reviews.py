"""A review stored in each format so far still opens whole."""

import json
import shutil
from typing import get_args

import pytest
from support.stored_reviews import REVIEW, STORED_REVIEWS, everything

from lidwatch.core.review.records import Record
from lidwatch.core.review.review import Review
from lidwatch.core.review.storage.database import FORMAT_VERSION
from lidwatch.core.review.storage.log import LogAction, ReviewLog
from lidwatch.core.signals.store import StoredSignals

EACH_FORMAT = pytest.mark.parametrize(
    "stored",
    [STORED_REVIEWS / f"format-{n + 1}" for n in range(FORMAT_VERSION)],
    ids=lambda path: path.name,
)


@EACH_FORMAT
def test_it_opens_whole(stored, tmp_path):
    assert everything(stored, tmp_path) == json.loads((stored / "expected.json").read_text())


@EACH_FORMAT
def test_it_knows_its_recording_and_needs_no_new_analysis(stored, tmp_path):
    review = Review.open(shutil.copytree(stored, tmp_path / "copy") / REVIEW, read_only=True)
    assert review.state.open_recording().fingerprint == review.state.recording_info.fingerprint
    assert review.state.up_to_date
    assert StoredSignals.load(review.folder).signals.visible.mean() > 0.8


def test_they_have_every_kind_of_entry_and_record():
    logs = [ReviewLog(path.parent) for path in STORED_REVIEWS.rglob("review.sqlite")]
    entries = [entry for log in logs for entry in log.entries()]
    assert {entry.action for entry in entries} == set(LogAction)
    stored = {record["type"] for entry in entries for record in entry.details.get("records", ())}
    assert stored == {kind.__struct_config__.tag for kind in get_args(Record)}
