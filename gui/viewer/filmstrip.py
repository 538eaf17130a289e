"""Show the eyes in the frames round the playhead, and paint eye states on them."""

import math
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QEvent, QObject, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QHelpEvent,
    QHideEvent,
    QImage,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QShowEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QHBoxLayout, QToolTip, QWidget

from ...core.eyes import EyeState
from ...core.signals import Interval
from ...core.signals.imaging import FrameCrop
from ..session import Editor, Session
from ..widgets import (
    ACCENT,
    BACKGROUND,
    DIM,
    FAINT,
    PANEL,
    RAISED,
    STATE_COLOURS,
    TEXT,
    Commands,
    with_alpha,
)
from .display import DisplaySettings
from .edit_menu import show_edit_menu
from .painting import array_to_qimage, draw_openness, get_frame_colour
from .readouts import UNLIT, describe_frame
from .state_buttons import StateButtons

FIELD_OF_VIEW = 1.45
"""The width of a tile, in widths of the eye."""
TILE = QSize(52, 48)
PITCH = TILE.width() + 3
"""Pixels from one tile to the next."""
BAR, GAP = 6, 2
HEIGHT = TILE.height() + 2 * (BAR + GAP)
NOTCH = 120
"""Qt's wheel units in one click of the wheel."""
Align = Qt.AlignmentFlag


class TileCache(QObject):
    """The filmstrip's images, one eye above the other, each rendered once."""

    arrived = Signal()

    def __init__(self, session: Session, display: DisplaySettings, parent: QObject) -> None:
        super().__init__(parent)
        self._player, self._display = session.player, display
        self._reach = 0
        self._crops: dict[int, FrameCrop] = {}
        self._rendered: dict[int, tuple[object, QImage]] = {}
        self._player.neighbours.connect(self._receive)

    def request(self, reach: int) -> None:
        """Ask the player for `reach` frames on either side of the playhead."""
        if reach != self._reach:
            self._reach = reach
            self._player.request_neighbours(reach, FrameCrop.around_eyes)

    def render(self, frame: int, size: QSize) -> QImage | None:
        """Return a frame's tile, or None if it has not been decoded or has no face."""
        crop, positions = self._crops.get(frame), self._display.locate_eyes(frame)
        if crop is None or positions is None:
            return None
        cache_key = crop, positions, self._display.tone, size
        if frame not in self._rendered or self._rendered[frame][0] != cache_key:
            shape = size.width(), size.height() // 2
            eyes = np.vstack(
                [crop.render(eye.scaled(FIELD_OF_VIEW), *shape) for eye in positions.eyes]
            )
            self._rendered[frame] = cache_key, array_to_qimage(self._display.tone.apply(eyes))
        return self._rendered[frame][1]

    def _receive(self, crops: dict[int, FrameCrop]) -> None:
        here, known = self._player.frame, self._crops | crops
        self._crops = {n: it for n, it in known.items() if abs(n - here) <= 2 * self._reach}
        self._rendered = {n: it for n, it in self._rendered.items() if n in self._crops}
        self.arrived.emit()


@dataclass
class BrushStroke:
    """A drag across the filmstrip that has not been released yet."""

    state: EyeState | None
    """The state that it paints. Without one, it marks a range."""
    centre: int
    """The frame at the playhead when the drag began. Moving the playhead cancels the drag."""
    start: int
    end: int

    @property
    def interval(self) -> Interval:
        return min(self.start, self.end), max(self.start, self.end)


class FilmstripView(QWidget):
    """The row of tiles, with the model's states above and the reviewer's below."""

    def __init__(
        self, session: Session, editor: Editor, display: DisplaySettings, commands: Commands
    ) -> None:
        super().__init__()
        self._session, self._editor, self._display = session, editor, display
        self._commands = commands
        self.states = StateButtons(commands, session.is_editable())
        self._player = session.player
        self.tiles = TileCache(session, display, self)
        self._stroke: BrushStroke | None = None
        self._pointer: float | None = None
        self._wheel = 0
        self._gutter = self.fontMetrics().horizontalAdvance("Reviewer") + 8
        self.setAccessibleName("Filmstrip")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMouseTracking(True)
        self.setFixedHeight(HEIGHT)
        self.setMinimumWidth(self._gutter + 3 * PITCH)
        for signal in (session.changed, session.range_changed, display.changed, self.tiles.arrived):
            signal.connect(self.update)
        for signal in (self._player.shown, self._player.rate_changed, self.states.changed):
            signal.connect(self._drop_stale_stroke)

    @property
    def shown(self) -> range:
        """The frames that have a tile."""
        player, reach = self._player, self._reach
        first, last = player.frame - reach, player.frame + reach
        return range(max(first, player.first), min(last, player.last) + 1)

    def tile_rect(self, frame: int) -> QRectF:
        middle = (self._gutter + self.width()) // 2 + PITCH * (frame - self._player.frame)
        return QRectF(middle - TILE.width() // 2, BAR + GAP, TILE.width(), TILE.height())

    def bar_rects(self, frame: int) -> tuple[QRectF, QRectF]:
        """Return the rectangles of a frame's model state and reviewer state."""
        bar = QRectF(self.tile_rect(frame).left(), 0, TILE.width(), BAR)
        return bar, bar.translated(0, HEIGHT - BAR)

    def showEvent(self, event: QShowEvent) -> None:
        self.tiles.request(self._reach)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.tiles.request(self._reach if self.isVisible() else 0)

    def hideEvent(self, event: QHideEvent) -> None:
        self.tiles.request(0)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        frame = self._frame_at(event.position().x())
        if self._stroke:
            self._stroke = None
        elif frame is None or event.button() is not Qt.MouseButton.LeftButton:
            return
        elif self._moving:
            self._go_to(frame)
        else:
            self._stroke = BrushStroke(self.states.brush, self._player.frame, frame, frame)
        self.update()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        frame = self._frame_at(event.x())
        if frame is not None and not self._session.is_in_range(frame):
            self._go_to(frame)
        show_edit_menu(self._session, self._commands, event.globalPos(), self)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        # The first click may have moved the strip, and the second would land on another frame.
        event.accept()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position().x()
        if self._stroke:
            frame = self._frame_in_column(min(max(self._pointer, self._gutter), self.width() - 1))
            self._stroke.end = min(max(frame, self.shown[0]), self.shown[-1])
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._drop_stale_stroke()
        stroke, self._stroke = self._stroke, None
        if stroke is None:
            return
        if stroke.state is not None:
            self._editor.paint(*stroke.interval, stroke.state)
        elif stroke.start == stroke.end:
            self._go_to(stroke.start)
        else:
            self._session.drag_range(*stroke.interval)
        self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = None
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._wheel -= event.angleDelta().x() or event.angleDelta().y()
        if steps := int(self._wheel / NOTCH):
            self._wheel -= steps * NOTCH
            self._player.step(steps)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() is QEvent.Type.ToolTip:
            frame = self._frame_at(event.x())
            text = "" if frame is None else describe_frame(self._session.review.state, frame)
            QToolTip.showText(event.globalPos(), text, self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        blind = self._session.review.state.blind
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), PANEL)
            painter.setPen(DIM)
            labels = QRectF(0, -2, self._gutter - 5, HEIGHT + 4)
            if not blind:
                painter.drawText(labels, Align.AlignRight | Align.AlignTop, "Model")
            painter.drawText(labels, Align.AlignRight | Align.AlignBottom, "Reviewer")
            painter.setClipRect(self.rect().adjusted(self._gutter, 0, 0, 0))
            for frame in self.shown:
                self._draw_tile(painter, frame)
                self._draw_states(painter, frame, blind)
            self._draw_range(painter)
            # Light on dark, to stand out from bright eyes and dim ones alike.
            playhead = self.tile_rect(self._player.frame).adjusted(-1, -1, 1, 1)
            for colour, width in ((BACKGROUND, 6), (TEXT, 2)):
                painter.setPen(QPen(colour, width, j=Qt.PenJoinStyle.MiterJoin))
                painter.drawRect(playhead)
            self._draw_brush(painter)

    @property
    def _reach(self) -> int:
        return math.ceil((self.width() - self._gutter - PITCH) / (2 * PITCH))

    @property
    def _moving(self) -> bool:
        return bool(self._player.rate) or self._player.frame != self._player.target

    def _go_to(self, frame: int) -> None:
        self._session.leave_dragged_range(frame)
        self._player.seek(frame)

    def _frame_in_column(self, x: float) -> int:
        here = self._player.frame
        return here + round((x - self.tile_rect(here).center().x()) / PITCH)

    def _frame_at(self, x: float) -> int | None:
        frame = self._frame_in_column(x)
        return frame if x >= self._gutter and frame in self.shown else None

    def _drop_stale_stroke(self) -> None:
        stroke, now = self._stroke, (self.states.brush, self._player.frame)
        if stroke and (self._moving or now != (stroke.state, stroke.centre)):
            self._stroke = None
        self.update()

    def _draw_tile(self, painter: QPainter, frame: int) -> None:
        rect, positions = self.tile_rect(frame), self._display.locate_eyes(frame)
        if not self._session.review.state.has_video:
            draw_openness(painter, rect, self._session.review.state, frame)
            return
        image = self.tiles.render(frame, TILE * self.devicePixelRatioF())
        if image is None:
            painter.fillRect(rect, BACKGROUND)
        else:
            painter.drawImage(rect, image)
        if not self._session.review.state.signals.is_measured[frame] or (
            positions and positions.source_frame == frame
        ):
            return
        painter.fillRect(rect, with_alpha(BACKGROUND, 110))
        painter.setPen(DIM if image else FAINT)
        unlit = self._session.review.state.signals.is_unlit[frame]
        painter.drawText(rect, Align.AlignCenter, UNLIT if unlit else "no\nface")

    def _draw_states(self, painter: QPainter, frame: int, blind: bool) -> None:
        review = self._session.review.state
        model, reviewer = self.bar_rects(frame)
        corrected, analysed = review.corrected[frame], review.signals.is_measured[frame]
        if not blind:
            state = EyeState(review.model.state[frame])
            painter.fillRect(model, STATE_COLOURS[state] if analysed else RAISED)
        painter.fillRect(reviewer, get_frame_colour(review, frame) if corrected else RAISED)
        if corrected or analysed:
            painter.setPen(get_frame_colour(review, frame))
            painter.drawRect(self.tile_rect(frame).adjusted(0, 0, -1, -1))

    def _draw_range(self, painter: QPainter) -> None:
        if marked := self._session.range:
            first, last = max(marked[0], self.shown[0]), min(marked[1], self.shown[-1])
            if first <= last:
                rect = self.tile_rect(first).united(self.tile_rect(last))
                painter.fillRect(rect, with_alpha(ACCENT, 70))

    def _find_frames_under_brush(self) -> Interval | None:
        if self._stroke:
            return self._stroke.interval
        frame = None if self._pointer is None else self._frame_at(self._pointer)
        return None if frame is None else (frame, frame)

    def _draw_brush(self, painter: QPainter) -> None:
        interval = self._find_frames_under_brush()
        if interval is None or self._moving:
            return
        rect, state = (
            self.tile_rect(interval[0]).united(self.tile_rect(interval[1])),
            self.states.brush,
        )
        if state is None:
            painter.fillRect(rect, with_alpha(TEXT, 30))
        else:
            painter.fillRect(rect, with_alpha(STATE_COLOURS[state], 70))
            painter.setPen(QPen(STATE_COLOURS[state], 3, j=Qt.PenJoinStyle.MiterJoin))
            painter.drawRect(rect)


class Filmstrip(QWidget):
    """The buttons of the eye states and the tiles, side by side."""

    def __init__(
        self, session: Session, editor: Editor, display: DisplaySettings, commands: Commands
    ) -> None:
        super().__init__()
        self.frames = FilmstripView(session, editor, display, commands)
        self.states = self.frames.states
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 1, 0, 1)
        layout.setSpacing(0)
        layout.addWidget(self.states)
        layout.addWidget(self.frames, stretch=1)
        self.setFixedHeight(HEIGHT + 2)
