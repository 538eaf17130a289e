"""Mark a study's tags by key or menu, and show the marks in lanes."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from ....core.events import Events
from ....core.review import ReviewState, Tag
from ...session import Editor, Session
from ...timeline import Mark, MarkerLane, TimelineView
from ...widgets import Command, Commands, format_frames

LANE_WEIGHT = 3


class TagController(QObject):
    """Keeps a command for each tag, and a lane for each that is marked in this drive."""

    def __init__(
        self,
        session: Session,
        editor: Editor,
        timeline: TimelineView,
        commands: Commands,
        parent: QWidget,
    ) -> None:
        super().__init__(parent)
        self._session, self._review, self._editor = session, session.review, editor
        self._timeline, self._parent = timeline, parent
        self.study_folder: Path | None = None
        """The folder of the study that the review was opened from, which new tags serve."""
        self._scope = commands.new_scope()
        self._tags: tuple[Tag, ...] = ()
        self._lanes: dict[str, MarkerLane] = {}
        self._overview: MarkerLane | None = None
        self._marks: tuple[ReviewState, dict[str, list[Mark]]] | None = None

    def bind_commands(self, commands: Commands) -> None:
        if not self._review.state.blind:
            commands.bind("define_tags", self.define)
            commands.bind("remove_tag", self.remove, enabled=self._can_remove)
            self._session.changed.connect(self._follow)
            self._follow()

    def define(self) -> None:
        from .dialog import TagsDialog  # Imported late, so that reviews open quickly.

        dialog = TagsDialog(self._parent, self._review.folder, self.study_folder)
        dialog.accepted.connect(self._reload)
        dialog.open()

    def mark(self, name: str) -> None:
        """Mark a tag on the range, or else on the frame at the playhead."""
        frames = self._session.target_interval
        done = f"Tagged {format_frames(frames)} as {name}"
        if self._editor.edit(lambda: self._review.add_tag(name, *frames), done):
            self._session.clear_range()

    def remove(self) -> None:
        """Remove the marks that touch the range, or else those at the playhead."""
        near = self._review.state.events.overlapping(*self._session.target_interval)
        if not len(marks := near.where(near.is_tag)):
            self._session.message.emit("There is no tag here")
            return
        done = f"Removed {', '.join(dict.fromkeys(each.kind.label for each in marks))}"
        if self._editor.edit(lambda: self._review.remove_tags(marks), done):
            self._session.clear_range()

    def _can_remove(self) -> bool:
        return self._session.is_editable() and bool(self._tags)

    def _reload(self) -> None:
        self._review.reload_tags()
        self._session.announce_change("Saved the tags")
        self._timeline.redraw()

    def _follow(self) -> None:
        state = self._review.state
        if state.tags != self._tags:
            self._tags = state.tags
            self._add_commands()
        marked = self._find_marks(state).keys()
        for name in self._lanes.keys() - marked:
            self._timeline.remove_lane(self._lanes.pop(name))
        for name in [name for name in marked if name not in self._lanes]:
            marks = partial(self._list_marks, name)
            self._lanes[name] = MarkerLane(f"tag:{name}", name, LANE_WEIGHT, marks=marks)
            self._timeline.add_lane(self._lanes[name])
        if marked and not self._overview:
            self._overview = MarkerLane("tags", "Tags", LANE_WEIGHT, marks=self._list_all_marks)
            self._timeline.add_lane(self._overview, whole_drive=True)
        elif self._overview and not marked:
            self._timeline.remove_lane(self._overview)
            self._overview = None

    def _add_commands(self) -> None:
        self._scope.release()
        for tag in self._tags:
            command = Command(f"tag_{tag.name}", f"Tag as {tag.name}", tag.key)
            mark = partial(self.mark, tag.name)
            self._scope.add(command, mark, group="tags", enabled=self._session.is_editable)

    def _list_marks(self, name: str, state: ReviewState) -> list[Mark]:
        return self._find_marks(state).get(name, [])

    def _list_all_marks(self, state: ReviewState) -> list[Mark]:
        marks = (mark for of_tag in self._find_marks(state).values() for mark in of_tag)
        return sorted(marks, key=lambda mark: mark.start_s)

    def _find_marks(self, state: ReviewState) -> dict[str, list[Mark]]:
        """Return the marks that are not rejected, by tag. A tag with none is left out."""
        if not (tags := state.tags):
            return {}
        if not (self._marks and self._marks[0] is state):
            events = state.events.where(state.events.is_tag).not_rejected
            marks = {tag.name: _make_marks(events, tag) for tag in tags}
            self._marks = state, {name: each for name, each in marks.items() if each}
        return self._marks[1]


def _make_marks(events: Events, tag: Tag) -> list[Mark]:
    events, colour = events.where(events.kind == tag.kind), QColor(tag.colour)
    spans = zip(events.start_s.tolist(), events.end_s.tolist(), strict=True)
    return [Mark(start_s, end_s, colour, tag.name) for start_s, end_s in spans]
