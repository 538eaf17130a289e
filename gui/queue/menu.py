"""The menu of filters and orders. A menu, because it takes the arrow keys from the playhead."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from ...core.events.events import Status
from ...core.queue.items import Topic
from ...core.queue.view import Sort, View
from ..text import length
from .cursor import QueueCursor

LENGTHS_MS = 300, 500, 1000, 2000
CONFIDENCES = 0.9, 0.75, 0.6


def summarised(view: View) -> str:
    kinds = ", ".join(topic.label for topic in sorted(view.topics))
    parts = [
        kinds or ("everything" if view.everything else "what matters"),
        view.status,
        view.over_ms and f"over {length(view.over_ms)}",
        view.less_sure_than and f"under {view.less_sure_than:.0%} sure",
        f"by {view.sort}" + (" reversed" if view.reverse else ""),
    ]
    return ", ".join(part for part in parts if part).capitalize()


class ViewMenu(QMenu):
    def __init__(self, cursor: QueueCursor, parent: QWidget) -> None:
        super().__init__(parent)
        self._cursor = cursor
        self._choices(self, "everything", {"What &matters": False, "&Everything": True})
        self.addSeparator()
        kinds = self.addMenu("&Kind")
        self._choices(kinds, "topics", {"Any": frozenset()})
        for topic in Topic:
            self._entry(
                kinds,
                topic.label.capitalize(),
                lambda view, topic=topic: topic in view.topics,
                lambda topic=topic: cursor.arrange(topics=cursor.queue.view.topics ^ {topic}),
            )
        for title, field, unset, choices in (
            ("&Length", "over_ms", 0, {f"Over {length(ms)}": ms for ms in LENGTHS_MS}),
            ("&Status", "status", None, {status.capitalize(): status for status in Status}),
            ("&Confidence", "less_sure_than", None, {f"Under {c:.0%}": c for c in CONFIDENCES}),
        ):
            self._choices(self.addMenu(title), field, {"Any": unset, **choices})
        self.addSeparator()
        self._choices(self.addMenu("&Order"), "sort", {sort.capitalize(): sort for sort in Sort})
        self.addAction("&Reset", cursor.reset)

    def _choices(self, menu: QMenu, field: str, choices: dict[str, object]) -> None:
        for text, value in choices.items():
            self._entry(
                menu,
                text,
                lambda view, value=value: getattr(view, field) == value,
                partial(self._cursor.arrange, **{field: value}),
            )

    def _entry(
        self, menu: QMenu, text: str, holds: Callable[[View], bool], choose: Callable[[], None]
    ) -> None:
        action = menu.addAction(text)
        action.setCheckable(True)
        action.triggered.connect(lambda: choose())
        menu.aboutToShow.connect(lambda: action.setChecked(holds(self._cursor.queue.view)))
