"""Show the queue as pages of looping eye strips, so that a page is judged in a few keys."""

from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QPoint, Qt, QTimer
from PySide6.QtGui import QHideEvent, QKeyEvent, QKeySequence, QShowEvent
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from ....core.review.queue import StripRequest, next_row
from ....core.signals import IndexArray
from ...session import Session
from ...viewer import DisplaySettings
from ...widgets import Commands, Stage, make_label
from .buttons import VerdictButtons, make_push_button
from .cursor import QueueCursor
from .filters import FilterBar
from .strip_loader import StripLoader
from .tile import Tile
from .verdicts import (
    REASON_COMMANDS,
    STATE_COMMANDS,
    VerdictController,
    list_verdict_commands,
    name_verdicts,
)

SIDE = 3
PAGE_ROWS = SIDE * SIDE
"""One tile for each of the keys 1 to 9."""
FRAME_MS = 33
HINT = (
    "A verdict applies to the blue tiles. Click a tile, or press its number, to leave it out."
    " Double-click opens it in the video."
)
KEPT_KEYS = (
    *("confirm", "confirm_microsleep", "reject", *REASON_COMMANDS),
    *("next_row", "previous_row", "gallery", "fix_blinks", "keys"),
)
"""Besides chords, only these commands get their keys. The others would act out of sight."""
HIDDEN_COMMANDS = (
    *(*STATE_COMMANDS, "add_blink", "start_here", "end_here", "split", "merge"),
    *("select_down", "select_up"),
)
Key = Qt.Key
ARROWS = {Key.Key_Left: -1, Key.Key_Right: 1, Key.Key_Up: -SIDE, Key.Key_Down: SIDE}
PAGE_KEYS = {Key.Key_PageUp: -1, Key.Key_PageDown: 1}


class Gallery(QWidget):
    """A page of the queue's rows. Those that await the same verdict are selected, until left out.

    After a verdict, the tiles that were left out are selected in turn. So "3 7 C X" confirms all
    but two, rejects those, and turns the page.
    """

    def __init__(
        self,
        session: Session,
        cursor: QueueCursor,
        verdicts: VerdictController,
        display: DisplaySettings,
        stage: Stage,
        commands: Commands,
    ) -> None:
        super().__init__(stage)
        self._session, self._cursor, self._verdicts = session, cursor, verdicts
        self._stage = stage
        self._commands = commands.new_scope()
        self._page = 0
        self._view = cursor.view
        self._focused: int | None = None
        """The tile that the arrow keys have reached."""
        self._loader = StripLoader(session, display, self)
        self._timer = QTimer(self, interval=FRAME_MS)
        self.tiles = [Tile(session, number) for number in range(1, PAGE_ROWS + 1)]
        self.filters = FilterBar(lambda: cursor.queue.items.kinds)
        self.progress, self.hint = make_label(), make_label(HINT, role="dim")
        self.buttons = VerdictButtons(commands, self._show_menu)
        self._lay_out()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.hide()

        for tile in self.tiles:
            tile.clicked.connect(partial(self._toggle, tile))
            tile.opened.connect(partial(self._open_in_video, tile))
            tile.first_seen.connect(self._show_targets)
            tile.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            tile.customContextMenuRequested.connect(partial(self._show_menu_of, tile))
            self._timer.timeout.connect(tile.update)
        self._loader.arrived.connect(self._hand_out_strips)
        self._loader.failed.connect(self._fail)
        self.filters.chosen.connect(cursor.set_view)
        cursor.rows_changed.connect(self._follow_queue)
        stage.changed.connect(self._close_if_uncovered)
        display.changed.connect(self._request_strips)
        session.history_stepped.connect(self._turn_to_frame)

    @property
    def is_open(self) -> bool:
        return self._verdicts.page is self

    @property
    def target_items(self) -> IndexArray:
        self._cursor.refresh()
        chosen = [tile.item for tile in self.tiles if tile.selected and tile.item is not None]
        return np.array(sorted(chosen), np.intp)

    @property
    def targets_seen(self) -> bool:
        return all(tile.seen for tile in self.tiles if tile.selected)

    def open(self) -> None:
        """Cover the window with the page of the next row that awaits a verdict."""
        queue = self._cursor.queue
        self._session.player.pause()
        self._verdicts.page, self._view = self, queue.view
        bind = self._commands.bind
        bind("next_row", partial(self._turn, 1))
        bind("previous_row", partial(self._turn, -1))
        bind("select_all", self._select_all)
        bind("filter_queue", self.filters.open_menu)
        for id in HIDDEN_COMMANDS:
            bind(id, lambda: None, enabled=lambda: False)
        self._stage.cover(self)
        self._turn_to(self._find_waiting_row(queue.current_row or 0) or 0)
        self._commands.refresh()

    def leave(self) -> None:
        """Go back to the list and the video."""
        self._stage.uncover()

    def _close_if_uncovered(self) -> None:
        if not self.is_open or self._stage.currentWidget() is self:
            return
        self._verdicts.page = None
        self._commands.release()
        for tile in self.tiles:
            tile.show_item(self._cursor.queue.items, None)
        self._commands.refresh()

    def advance(self) -> None:
        """Select the page's remaining tiles or, with none, turn to the next that has some."""
        row = self._find_waiting_row(self._page * PAGE_ROWS)
        if row is None:
            self.leave()
            self._verdicts.advance()
        else:
            self._turn_to(row)

    def showEvent(self, event: QShowEvent) -> None:
        self._timer.start()
        self._request_strips()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()
        self._loader.stop()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() is QEvent.Type.ShortcutOverride:
            command = self._commands.find_key(QKeySequence(event.keyCombination()).toString())
            is_chord = event.modifiers() & Qt.KeyboardModifier.ControlModifier
            # An accepted key comes to `keyPressEvent`, and not to its command.
            event.setAccepted(not (is_chord or (command and command.id in KEPT_KEYS)))
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, focused = Key(event.key()), self._focused
        if Key.Key_1 <= key <= Key.Key_9:
            self._toggle(self.tiles[key - Key.Key_1])
        elif key in ARROWS:
            last = sum(tile.item is not None for tile in self.tiles) - 1
            self._focus(0 if focused is None else max(min(focused + ARROWS[key], last), 0))
        elif key in PAGE_KEYS:
            self._turn(PAGE_KEYS[key])
        elif key is Key.Key_Space and focused is not None:
            self._toggle(self.tiles[focused])
        elif key in (Key.Key_Return, Key.Key_Enter) and focused is not None:
            self._open_in_video(self.tiles[focused])
        elif key is Key.Key_Escape:
            self.leave()

    def _lay_out(self) -> None:
        top, bottom, grid = QHBoxLayout(), QHBoxLayout(), QGridLayout()
        top.addWidget(make_push_button("Back to the video", self.leave))
        top.addSpacing(12)
        self.filters.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        top.addWidget(self.filters)
        top.addStretch()
        top.addWidget(self.progress)
        top.addSpacing(8)
        top.addWidget(make_push_button("Previous page", partial(self._turn, -1)))
        top.addWidget(make_push_button("Next page", partial(self._turn, 1)))
        grid.setSpacing(6)
        for index, tile in enumerate(self.tiles):
            grid.addWidget(tile, *divmod(index, SIDE))
        self.hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.buttons.setMinimumWidth(360)
        bottom.addWidget(self.hint, stretch=1)
        bottom.addWidget(self.buttons)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(8, 6, 8, 6)
        layout.addLayout(top)
        layout.addLayout(grid, stretch=1)
        layout.addLayout(bottom)

    def _find_waiting_row(self, start: int) -> int | None:
        queue = self._cursor.queue
        return next_row(queue.items.waiting[queue.rows], start - 1)

    def _list_items(self, page: int) -> list[int]:
        return self._cursor.queue.rows[page * PAGE_ROWS : (page + 1) * PAGE_ROWS].tolist()

    def _turn(self, pages: int) -> None:
        if 0 <= (row := (self._page + pages) * PAGE_ROWS) < len(self._cursor.queue):
            self._turn_to(row)
        else:
            self._session.message.emit(f"No {'later' if pages > 0 else 'earlier'} page")

    def _turn_to(self, row: int) -> None:
        """Show a row's page, and select the first tile that awaits a verdict and those like it."""
        if row // PAGE_ROWS != self._page:
            self._page, self._focused = row // PAGE_ROWS, None
        self._fill_tiles()
        items = self._cursor.queue.items
        # One key must not say both "this is sleep" and "these eyes cannot be seen".
        meanings = {
            tile: name_verdicts(items, np.array([tile.item]))
            for tile in self.tiles
            if tile.item is not None and items.waiting[tile.item]
        }
        first = next(iter(meanings.values()), None)
        self._select([tile for tile, meaning in meanings.items() if meaning == first])

    def _turn_to_frame(self, frame: int) -> None:
        """Show what an undo or a redo changed."""
        if self.is_open:
            row = self._cursor.queue.row_of(self._cursor.queue.items.at(frame))
            self._turn_to(self._page * PAGE_ROWS if row is None else row)

    def _follow_queue(self) -> None:
        if not self.is_open:
            return
        queue = self._cursor.queue
        if queue.view != self._view or self._page * PAGE_ROWS >= len(queue):
            self._view = queue.view
            self._turn_to(self._find_waiting_row(0) or 0)
        else:
            # Whatever moved the rows, the selection stays with the same frames.
            chosen = {tile.request for tile in self.tiles if tile.selected}
            self._fill_tiles()
            self._select([tile for tile in self.tiles if tile.request in chosen])

    def _fill_tiles(self) -> None:
        queue, items = self._cursor.queue, self._list_items(self._page)
        for index, tile in enumerate(self.tiles):
            tile.show_item(queue.items, items[index] if index < len(items) else None)
        pages = max(-(-len(queue) // PAGE_ROWS), 1)
        self.progress.setText(f"Page {self._page + 1:,} of {pages:,} · {queue.progress_text}")
        self.filters.show_view(queue.view)
        self._request_strips()

    def _request_strips(self) -> None:
        if self.is_open and self.isVisible():
            items = self._list_items(self._page) + self._list_items(self._page + 1)
            requests = [StripRequest.for_item(self._cursor.queue.items, item) for item in items]
            self._loader.request(requests)
            self._hand_out_strips()

    def _hand_out_strips(self) -> None:
        for tile in self.tiles:
            tile.set_strip(self._loader.strips.get(tile.request) if tile.request else None)

    def _fail(self, cause: str) -> None:
        self.leave()  # The window's banner is under the gallery.
        self._session.failed.emit(f"The gallery cannot be shown. {cause}")

    def _select(self, chosen: list[Tile]) -> None:
        for index, tile in enumerate(self.tiles):
            selected = tile in chosen and tile.item is not None
            tile.set_marks(selected=selected, focused=index == self._focused)
        self._show_targets()

    def _select_all(self) -> None:
        self._select(self.tiles)

    def _toggle(self, toggled: Tile) -> None:
        self._select([tile for tile in self.tiles if tile.selected != (tile is toggled)])

    def _focus(self, index: int) -> None:
        self._focused = index
        self._select([tile for tile in self.tiles if tile.selected])

    def _show_targets(self) -> None:
        enabled = self._session.is_editable() and self.targets_seen
        self.buttons.show_targets(self._cursor.queue.items, self.target_items, enabled)

    def _show_menu_of(self, tile: Tile, position: QPoint) -> None:
        """Select one tile alone, and offer the verdicts on it."""
        if tile.item is not None:
            self._select([tile])
            self._show_menu(tile.mapToGlobal(position))

    def _show_menu(self, position: QPoint) -> None:
        ids = list_verdict_commands(self._cursor.queue.items, self.target_items)
        self._commands.show_menu(ids, position, self)

    def _open_in_video(self, tile: Tile) -> None:
        if (item := tile.item) is not None:
            self.leave()
            self._verdicts.show_item(item)
