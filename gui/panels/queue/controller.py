"""Build the parts of the queue, and bind the commands that move through it."""

from collections.abc import Callable
from functools import partial

from ...session import Editor, Session, Viewport
from ...widgets import Commands, reveal
from .cursor import QueueCursor
from .panel import QueuePanel
from .verdicts import VerdictController


class QueueController:
    """Owns the queue's cursor, its verdict keys and its panel."""

    def __init__(
        self, session: Session, editor: Editor, viewport: Viewport, commands: Commands
    ) -> None:
        self.cursor = QueueCursor(session, viewport)
        self.verdicts = VerdictController(session, editor, self.cursor)
        self.panel = QueuePanel(session, self.cursor, self.verdicts, commands)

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
        bind("show_everything", cursor.toggle_show_all, checked=lambda: cursor.view.show_all)
        bind("filter_queue", self.panel.open_filter_menu)
        bind("next_order", cursor.sort_by_next)
        bind("reverse_order", cursor.reverse_order)
        self.verdicts.bind_commands(commands)

    def reveal(self) -> None:
        """Bring the queue's panel to the front."""
        reveal(self.panel)
