"""The eyes in the frames round the playhead, between the model's states and the reviewer's."""

import math
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QRectF, QSize, Qt
from PySide6.QtGui import (
    QHelpEvent,
    QHideEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QShowEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QHBoxLayout, QToolTip, QWidget

from ...core.agreement.blind import is_blind
from ...core.eyes.states import EyeState, Span
from ..editor import Editor
from ..panels.readings import frame_summary
from ..session import Session
from ..theme import DIM, FAINT, PANEL, RAISED, STATE_COLOURS, TEXT, WELL, faded
from .brush import Brush
from .look import Look
from .marks import draw_openness, frame_colour
from .tiles import Tiles

TILE = QSize(52, 48)
PITCH = TILE.width() + 3
BAR, GAP = 6, 2
HEIGHT = TILE.height() + 2 * (BAR + GAP)
NOTCH = 120
Align = Qt.AlignmentFlag


@dataclass
class Stroke:
    state: EyeState
    centre: int
    """The frame at the playhead when it began. If that moves, so have the frames under it."""
    start: int
    end: int

    @property
    def span(self) -> Span:
        return min(self.start, self.end), max(self.start, self.end)


class Frames(QWidget):
    def __init__(self, session: Session, editor: Editor, look: Look, brush: Brush) -> None:
        super().__init__()
        self._session, self._editor, self._look, self._brush = session, editor, look, brush
        self._player = session.player
        self.tiles = Tiles(session, look, self)
        self._stroke: Stroke | None = None
        self._pointer: float | None = None
        self._wheel = 0
        self._gutter = self.fontMetrics().horizontalAdvance("Reviewer") + 8
        self.setAccessibleName("Filmstrip")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMouseTracking(True)
        self.setFixedHeight(HEIGHT)
        self.setMinimumWidth(self._gutter + 3 * PITCH)
        for signal in (session.changed, look.changed, self.tiles.arrived):
            signal.connect(self.update)
        for signal in (self._player.shown, self._player.rate_changed, brush.changed):
            signal.connect(self._drop_stale_stroke)

    @property
    def shown(self) -> range:
        player, reach = self._player, self._reach
        first, last = player.frame - reach, player.frame + reach
        return range(max(first, player.first), min(last, player.last) + 1)

    def tile_rect(self, frame: int) -> QRectF:
        middle = (self._gutter + self.width()) // 2 + PITCH * (frame - self._player.frame)
        return QRectF(middle - TILE.width() // 2, BAR + GAP, TILE.width(), TILE.height())

    def bar_rects(self, frame: int) -> tuple[QRectF, QRectF]:
        """Where the model's state is drawn, and where the reviewer's."""
        bar = QRectF(self.tile_rect(frame).left(), 0, TILE.width(), BAR)
        return bar, bar.translated(0, HEIGHT - BAR)

    def showEvent(self, event: QShowEvent) -> None:
        self.tiles.want(self._reach)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.tiles.want(self._reach if self.isVisible() else 0)

    def hideEvent(self, event: QHideEvent) -> None:
        self.tiles.want(0)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        frame, state = self._frame_at(event.position().x()), self._brush.state
        if self._stroke:
            self._stroke = None
        elif frame is None:
            return
        elif state is None or self._moving or event.button() is not Qt.MouseButton.LeftButton:
            self._player.seek(frame)
        else:
            self._stroke = Stroke(state, self._player.frame, frame, frame)
        self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        # The first click may have moved the strip, and the second would land on another frame.
        event.accept()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position().x()
        if self._stroke:
            frame = self._column(min(max(self._pointer, self._gutter), self.width() - 1))
            self._stroke.end = min(max(frame, self.shown[0]), self.shown[-1])
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._drop_stale_stroke()
        stroke, self._stroke = self._stroke, None
        if stroke:
            self._editor.paint(*stroke.span, stroke.state)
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
            text = "" if frame is None else frame_summary(self._session.review, frame)
            QToolTip.showText(event.globalPos(), text, self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        blind = is_blind(self._session.review)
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
            # Light on dark, to stand out from bright eyes and dim ones alike.
            playhead = self.tile_rect(self._player.frame).adjusted(-1, -1, 1, 1)
            for colour, width in ((WELL, 6), (TEXT, 2)):
                painter.setPen(QPen(colour, width, j=Qt.PenJoinStyle.MiterJoin))
                painter.drawRect(playhead)
            self._draw_brush(painter)

    @property
    def _reach(self) -> int:
        return math.ceil((self.width() - self._gutter - PITCH) / (2 * PITCH))

    @property
    def _moving(self) -> bool:
        return bool(self._player.rate) or self._player.frame != self._player.target

    def _column(self, x: float) -> int:
        here = self._player.frame
        return here + round((x - self.tile_rect(here).center().x()) / PITCH)

    def _frame_at(self, x: float) -> int | None:
        frame = self._column(x)
        return frame if x >= self._gutter and frame in self.shown else None

    def _drop_stale_stroke(self) -> None:
        stroke, now = self._stroke, (self._brush.state, self._player.frame)
        if stroke and (self._moving or now != (stroke.state, stroke.centre)):
            self._stroke = None
        self.update()

    def _draw_tile(self, painter: QPainter, frame: int) -> None:
        rect, places = self.tile_rect(frame), self._look.places(frame)
        if not self._session.review.has_video:
            draw_openness(painter, rect, self._session.review, frame)
            return
        image = self.tiles.image(frame, TILE * self.devicePixelRatioF())
        if image is None:
            painter.fillRect(rect, WELL)
        else:
            painter.drawImage(rect, image)
        if frame >= self._session.review.signals.analysed or (places and places.seen_at == frame):
            return
        painter.fillRect(rect, faded(WELL, 110))
        painter.setPen(DIM if image else FAINT)
        painter.drawText(rect, Align.AlignCenter, "no\nface")

    def _draw_states(self, painter: QPainter, frame: int, blind: bool) -> None:
        review = self._session.review
        model, reviewer = self.bar_rects(frame)
        corrected, judged = review.corrected[frame], frame < review.signals.analysed
        if not blind:
            state = EyeState(review.model.state[frame])
            painter.fillRect(model, STATE_COLOURS[state] if judged else RAISED)
        painter.fillRect(reviewer, frame_colour(review, frame) if corrected else RAISED)
        if corrected or judged:
            painter.setPen(frame_colour(review, frame))
            painter.drawRect(self.tile_rect(frame).adjusted(0, 0, -1, -1))

    def _under_brush(self) -> Span | None:
        if self._stroke:
            return self._stroke.span
        frame = None if self._pointer is None else self._frame_at(self._pointer)
        return None if frame is None else (frame, frame)

    def _draw_brush(self, painter: QPainter) -> None:
        span = self._under_brush()
        if span is None or self._moving:
            return
        rect, state = self.tile_rect(span[0]).united(self.tile_rect(span[1])), self._brush.state
        if state is None:
            painter.fillRect(rect, faded(TEXT, 30))
        else:
            painter.fillRect(rect, faded(STATE_COLOURS[state], 70))
            painter.setPen(QPen(STATE_COLOURS[state], 3, j=Qt.PenJoinStyle.MiterJoin))
            painter.drawRect(rect)


class Filmstrip(QWidget):
    def __init__(self, session: Session, editor: Editor, look: Look) -> None:
        super().__init__()
        self.brush = Brush(session)
        self.frames = Frames(session, editor, look, self.brush)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 1, 0, 1)
        layout.setSpacing(0)
        layout.addWidget(self.brush)
        layout.addWidget(self.frames, stretch=1)
        self.setFixedHeight(HEIGHT + 2)
