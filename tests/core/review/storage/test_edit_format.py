"""Edits and definitions are stored exactly as in format 1."""

import json
from dataclasses import asdict

import pytest
from support.stored_reviews import REVIEW, STORED_REVIEWS

from lidwatch.core.review.storage.edit_format import decode_definitions, decode_edit, encode_edit
from lidwatch.core.review.storage.log import LogAction, ReviewLog
from lidwatch.core.utils.errors import MALFORMED

LOG = ReviewLog(STORED_REVIEWS / "format-1" / REVIEW)
FRAMES = 150


def stored(action):
    details = [entry.details for entry in LOG.entries() if entry.action is action]
    assert details
    return details


def test_stored_entries_are_written_again_byte_for_byte():
    for details in stored(LogAction.EDIT):
        assert json.dumps(encode_edit(decode_edit(details, FRAMES))) == json.dumps(details)
    for details in stored(LogAction.DEFINE):
        assert json.dumps(asdict(decode_definitions(details))) == json.dumps(details)


@pytest.mark.parametrize(
    "damage",
    [
        {"kind": "sneeze"},
        {"last": FRAMES},
        {"first": -1},
        {"closed_s": float("nan")},
        {"former": [[0, FRAMES, 2]]},
        {"former": [[0, 1, 4]]},
        {"replaces": [5, 4]},
        {"reason": None},
    ],
    ids=str,
)
def test_a_malformed_verdict_is_refused(damage):
    details = next(each for each in stored(LogAction.EDIT) if each["verdicts"])
    with pytest.raises(MALFORMED):
        decode_edit(details | {"verdicts": [details["verdicts"][0] | damage]}, FRAMES)
