from . import verdicts
from .items import (
    CONFIRMED,
    EDITED,
    ITEM_KINDS,
    LOW_CONFIDENCE,
    QUEUE_ROW,
    REJECTED,
    STATUSES,
    UNREVIEWED,
    GapKind,
    ItemKind,
    ItemTable,
    QueueItems,
    key_frame,
)
from .misses import find_ear_dips
from .queue import ReviewQueue, next_row, pack_waiting, reviewed_intervals
from .strips import EyeStrip, StripCutter, StripRequest
from .verdicts import events_to_merge
from .view import QueueScope, QueueSort, QueueView

__all__ = [
    "CONFIRMED",
    "EDITED",
    "ITEM_KINDS",
    "LOW_CONFIDENCE",
    "QUEUE_ROW",
    "REJECTED",
    "STATUSES",
    "UNREVIEWED",
    "EyeStrip",
    "GapKind",
    "ItemKind",
    "ItemTable",
    "QueueItems",
    "QueueScope",
    "QueueSort",
    "QueueView",
    "ReviewQueue",
    "StripCutter",
    "StripRequest",
    "events_to_merge",
    "find_ear_dips",
    "key_frame",
    "next_row",
    "pack_waiting",
    "reviewed_intervals",
    "verdicts",
]
