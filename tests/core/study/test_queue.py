"""A study's queue takes the filters of a drive's."""

import pytest
from support.reviews import CURRENT
from support.studies import analysed_drive, closures

from lidwatch.core.events import EventStatus
from lidwatch.core.eyes import EventKind
from lidwatch.core.review import Review
from lidwatch.core.review.queue import QueueScope, QueueSort, QueueView
from lidwatch.core.study import Study, StudyQueue
from lidwatch.core.utils import finish


@pytest.fixture(scope="module")
def drives(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    analysed_drive(
        folder / "a.mp4", closures((5, 8), (20, 2), (30, 20), frames=60), provenance=CURRENT
    )
    analysed_drive(
        folder / "b.mp4", closures((5, 12), (25, 2), (40, 9), frames=61), provenance=CURRENT
    )
    with Review.open(folder / "b.mp4.lidwatch") as review:
        review.reject([review.state.events.at(40)], "")
    return finish(Study(folder).read_drives())


@pytest.mark.parametrize(
    ("view", "expected", "from_summaries"),
    [
        (QueueView(), "a30 a5 b5", True),
        (QueueView(sort=QueueSort.LENGTH), "a30 b5 a5", True),
        (QueueView(longer_than_ms=1000), "a30 b5", True),
        (QueueView(QueueScope.BLINKS), "a20 b25", False),
        (QueueView(kinds=frozenset({EventKind.BLINK})), "a20 b25", False),
        (QueueView(status=EventStatus.REJECTED), "b40", False),
    ],
)
def test_filters_and_orders(drives, view, expected, from_summaries):
    def rows(queue):
        firsts = enumerate(queue.items.first)
        return " ".join(f"{queue.get_drive(row).name[0]}{first}" for row, first in firsts)

    assert rows(finish(StudyQueue.load(drives, view))) == expected
    assert StudyQueue.can_use_summaries(view) == from_summaries
    assert (rows(StudyQueue(drives, view)) == expected) == from_summaries
