"""Build the parts of the queue, and bind the commands that move through it."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING

from ...session import Editor, Session, Viewport
from ...viewer import DisplaySettings
from ...widgets import Commands, Stage, reveal
from .cursor import QueueCursor
from .panel import QueuePanel
from .verdicts import VerdictController

if TYPE_CHECKING:
    from .gallery import Gallery


class QueueController:
    """Owns the queue's cursor, its verdicts, its panel and its gallery."""

    def __init__(
        self,
        session: Session,
        editor: Editor,
        viewport: Viewport,
        commands: Commands,
        display: DisplaySettings,
        stage: Stage,
    ) -> None:
        self._session, self._commands = session, commands
        self._display, self._stage = display, stage
        self.cursor = QueueCursor(session, viewport)
        self.verdicts = VerdictController(session, editor, self.cursor, commands)
        self.panel = QueuePanel(session, self.cursor, commands)

    @cached_property
    def gallery(self) -> "Gallery":
        from .gallery import Gallery  # Imported late, so that reviews open quickly.

        parts = self.cursor, self.verdicts, self._display, self._stage
        return Gallery(self._session, *parts, self._commands)

    def bind_commands(self, commands: Commands) -> None:
        cursor = self.cursor

        def bind(
            id: str, handler: Callable[[], object], checked: Callable[[], bool] | None = None
        ) -> None:
            # The queue comes to the front first, so that its keys never act out of sight.
            commands.bind(id, lambda: (self.reveal(), handler()), checked=checked)

        bind("next_row", partial(cursor.step, 1))
        bind("previous_row", partial(cursor.step, -1))
        bind("select_down", partial(cursor.step, 1, extend=True))
        bind("select_up", partial(cursor.step, -1, extend=True))
        bind("select_all", cursor.select_all)
        bind("loop_items", cursor.toggle_looping, checked=lambda: cursor.looping)
        bind("fix_blinks", cursor.toggle_blinks, checked=lambda: cursor.shows_blinks)
        bind("filter_queue", self.panel.filters.open_menu)
        commands.bind("gallery", self._toggle_gallery, checked=lambda: bool(self.verdicts.page))
        self.verdicts.bind_commands(commands)

    def reveal(self) -> None:
        """Bring the queue's panel to the front, unless the gallery stands in for it."""
        if not self.verdicts.page:
            reveal(self.panel)

    def _toggle_gallery(self) -> None:
        if self.verdicts.page:
            self.gallery.leave()
        elif len(self.cursor.queue):
            self.gallery.open()
        else:
            self._session.message.emit("The queue has no rows to show")
