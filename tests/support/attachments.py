"""A review with known microsleeps, and files to attach to it."""

from datetime import datetime

import numpy as np
from support.reviews import CURRENT, review_of

from lidwatch.core.review.attaching import AttachOptions, attach
from lidwatch.core.utils.jobs import finish

CLOCK = datetime(2024, 3, 4, 23, 59, 30)
MICROSLEEPS_S = (10, 12), (30, 31.5), (50, 53)


def sleepy_review(folder, clock=None):
    """Return an open review of 60 s at 30 fps, with the eyes closed in `MICROSLEEPS_S`."""
    states = np.zeros(1800, np.int8)
    for start_s, end_s in MICROSLEEPS_S:
        states[round(30 * start_s) : round(30 * end_s)] = 2
    review = review_of(folder, states, provenance=CURRENT)
    if clock:
        review.set_clock(clock)
    return review


def write_rows(path, header, rows=()):
    lines = [header, *(row if isinstance(row, str) else ",".join(map(str, row)) for row in rows)]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def attached(review, path, **options):
    return finish(attach(review, path, AttachOptions(**options)))


def folder_contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.suffix != ".lock"}
