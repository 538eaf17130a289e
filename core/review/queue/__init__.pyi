from . import verdicts
from .items import (
    ITEM_KINDS,
    LOW_CONFIDENCE,
    REJECTED,
    STATUSES,
    UNREVIEWED,
    GapKind,
    ItemKind,
    QueueItems,
    item_keys,
    key_frame,
)
from .queue import QueueSort, QueueView, ReviewQueue, next_row, reviewed_intervals
from .verdicts import events_to_merge

__all__ = [
    "ITEM_KINDS",
    "LOW_CONFIDENCE",
    "REJECTED",
    "STATUSES",
    "UNREVIEWED",
    "GapKind",
    "ItemKind",
    "QueueItems",
    "QueueSort",
    "QueueView",
    "ReviewQueue",
    "events_to_merge",
    "item_keys",
    "key_frame",
    "next_row",
    "reviewed_intervals",
    "verdicts",
]
