"""How much has been reviewed."""

import numpy as np

from ..events.events import Status
from ..review.snapshot import Snapshot
from .spans import Spans, spans_of


def reviewed_spans(review: Snapshot) -> Spans:
    """The frames that have a label or a verdict, as spans that are in order and apart."""
    events = review.events
    judged = events.status != Status.UNREVIEWED
    of_events = np.column_stack([events.start_frame[judged], events.end_frame[judged]])
    spans = np.concatenate([spans_of(review.corrected), of_events])
    if not len(spans):
        return spans
    first, last = spans[np.argsort(spans[:, 0], kind="stable")].T
    reach = np.maximum.accumulate(last)
    apart = first[1:] > reach[:-1] + 1
    return np.column_stack([first[np.append(True, apart)], reach[np.append(apart, True)]])
