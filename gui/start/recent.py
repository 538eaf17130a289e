"""The reviews that were opened last, with what was known of each when it was closed."""

from contextlib import suppress
from dataclasses import asdict
from datetime import datetime
from pathlib import Path

from ...core.agreement.blind import is_blind
from ...core.queue.queue import Queue
from ...core.review.recent import Recent
from ...core.review.review import Review
from ...core.wording import counted
from ..preferences import recall, remember
from ..text import short_time

KEY = "recent"
MOST = 12


def recent_reviews() -> list[Recent]:
    """The latest first."""
    reviews = []
    for stored in recall(KEY, []):
        with suppress(TypeError, AttributeError):
            reviews.append(Recent(**{name: str(value) for name, value in stored.items()}))
    return reviews


def note_review(review: Review, queue: Queue) -> None:
    folder, summary = str(review.folder.absolute()), _summary(review, queue)
    _note(Recent(folder, review.name, review.about.fingerprint, summary, _now()))


def note_study(folder: Path, recordings: int) -> None:
    summary = f"study of {counted(recordings, 'recording')}"
    _note(Recent(str(folder), folder.name, "", summary, _now()))


def _now() -> str:
    return f"{datetime.now():%Y-%m-%d %H:%M}"


def _note(latest: Recent) -> None:
    _keep([latest, *(it for it in recent_reviews() if it.folder != latest.folder)])


def forget_review(folder: str) -> None:
    _keep([it for it in recent_reviews() if it.folder != folder])


def _keep(reviews: list[Recent]) -> None:
    remember(KEY, [asdict(review) for review in reviews[:MOST]])


def _summary(review: Review, queue: Queue) -> str:
    parts = [short_time(review.times.duration)]
    if review.synthetic:
        parts.append("synthetic")
    if is_blind(review):
        parts.append("blind labels")
    elif not review.signals.complete:
        parts.append(f"{100 * review.signals.analysed // len(review.times)}% analysed")
    parts.append(counted(queue.items.standing_events, "event"))
    if len(queue) and not is_blind(review):
        parts.append(f"{queue.reviewed:,} of {len(queue):,} in the queue reviewed")
    return " · ".join(parts)
