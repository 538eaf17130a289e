"""Which items the queue shows, and in what order."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from ..events.definitions import TOLERANCE_S
from ..events.events import Status
from ..events.runs import Mask
from .items import STATUSES, Items, Topic


class Sort(StrEnum):
    PRIORITY = "priority"
    START = "start"
    KIND = "kind"
    LENGTH = "length"
    CONFIDENCE = "confidence"
    STATUS = "status"


@dataclass(frozen=True)
class View:
    everything: bool = False
    """Sure ordinary blinks too."""
    topics: frozenset[Topic] = frozenset()
    """None means any."""
    status: Status | None = None
    over_ms: float = 0
    less_sure_than: float | None = None
    sort: Sort = Sort.PRIORITY
    reverse: bool = False

    @property
    def filtered(self) -> bool:
        return bool(self.topics or self.status or self.over_ms or self.less_sure_than)

    def admits(self, items: Items) -> Mask:
        # Whoever asks for a kind wants all of it.
        kept = np.ones(len(items), bool) if self.everything or self.topics else items.matters.copy()
        if self.topics:
            kept &= np.isin(items.topic, list(self.topics))
        if self.status:
            kept &= items.status == STATUSES.index(self.status)
        if self.over_ms:
            kept &= items.duration_ms > self.over_ms + 1000 * TOLERANCE_S
        if self.less_sure_than:
            kept &= items.confidence < self.less_sure_than
        return kept

    def ranks(self, items: Items) -> NDArray[np.float64]:
        """The lowest is shown first, and NaN last."""
        match self.sort:
            case Sort.PRIORITY:
                ranks = -items.priority
            case Sort.START:
                ranks = items.start_s
            case Sort.KIND:
                ranks = np.argsort(np.argsort([topic.label for topic in Topic]))[items.topic]
            case Sort.LENGTH:
                ranks = -items.duration_ms
            case Sort.CONFIDENCE:
                ranks = items.confidence
            case Sort.STATUS:
                ranks = items.status
        # Rounded, so that lengths which differ only by arithmetic stay in order of time.
        return np.round(ranks.astype(np.float64) * (-1 if self.reverse else 1), 8)
