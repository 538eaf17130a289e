"""The filters and orders of a queue, which are the same for one drive and for a study."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from ...events import DURATION_TOLERANCE_S, EventStatus
from ...signals import Mask
from .items import STATUSES, GapKind, ItemKind, ItemTable


class QueueScope(StrEnum):
    """Which items a queue holds."""

    FINDINGS = "findings"
    """What could change the conclusion about the drive."""
    BLINKS = "blinks"
    """The other events that the model found, and its suspected misses."""
    EVERYTHING = "everything"


class QueueSort(StrEnum):
    """What the queue can be sorted by."""

    PRIORITY = "priority"
    START = "start"
    KIND = "kind"
    LENGTH = "length"
    CONFIDENCE = "confidence"
    STATUS = "status"


@dataclass(frozen=True)
class QueueView:
    """The queue's filters and sort order."""

    scope: QueueScope = QueueScope.FINDINGS
    kinds: frozenset[ItemKind] = frozenset()
    """Show every item of these kinds, whatever the scope, and no others. Empty is no filter."""
    status: EventStatus | None = None
    """Unreviewed takes in all that awaits a verdict, such as an edited microsleep."""
    longer_than_ms: float = 0
    confidence_below: float | None = None
    sort: QueueSort = QueueSort.PRIORITY
    reverse: bool = False

    @property
    def filtered(self) -> bool:
        """Whether any filter is set, besides the scope."""
        return bool(self.kinds or self.status or self.longer_than_ms or self.confidence_below)

    def filter(self, items: ItemTable) -> Mask:
        """Return which items are shown."""
        if self.kinds:
            shown = items.of_kinds(*self.kinds)
        elif self.scope is QueueScope.BLINKS:
            shown = ~(items.decisive | items.is_tag | items.of_kinds(GapKind.UNSEEN))
        else:
            shown = items.decisive | (self.scope is QueueScope.EVERYTHING)
        if self.status is EventStatus.UNREVIEWED:
            shown &= items.waiting
        elif self.status:
            shown &= items.status == STATUSES.index(self.status)
        if self.longer_than_ms:
            shown &= items.duration_ms > self.longer_than_ms + 1000 * DURATION_TOLERANCE_S
        if self.confidence_below:
            shown &= items.confidence < self.confidence_below
        return shown

    def ranks(self, items: ItemTable) -> NDArray[np.float64]:
        """Return each item's sort key. The lowest is shown first, and NaN last."""
        match self.sort:
            case QueueSort.PRIORITY:
                ranks = -items.priority
            case QueueSort.START:
                ranks = items.start_s
            case QueueSort.KIND:
                ranks = np.argsort(np.argsort([kind.label for kind in items.kinds]))[items.kind]
            case QueueSort.LENGTH:
                ranks = -items.duration_ms
            case QueueSort.CONFIDENCE:
                ranks = items.confidence
            case QueueSort.STATUS:
                ranks = items.status
        # Rounded, so that lengths which differ only by rounding errors stay in order of time.
        return np.round(ranks.astype(np.float64) * (-1 if self.reverse else 1), 8)
