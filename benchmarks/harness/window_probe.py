"""Operate the real window with key events, and time what it draws."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QObject, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from lidwatch.gui.app.window import MainWindow

REPEAT_S = 1 / 30
PATIENCE_S = 120
now = time.perf_counter


class Probe(QObject):
    def __init__(self, size: tuple[int, int]) -> None:
        super().__init__()
        self.window = MainWindow()
        self.window.resize(*size)
        self.window.show()
        self.drawn: list[tuple[float, int]] = []
        """When each image had reached the screen, and its frame."""
        self.processor_ms: list[float] = []
        """What each timed key cost the interface thread, which other programs sway less."""
        self.whole_edit_ms: list[float] = []
        """The same for each edit, until everything is drawn."""
        self.timeline: QWidget | None = None
        """That of the review opened last."""
        self._video: QWidget | None = None
        self._painted: set[QObject] = set()
        self._loop = QEventLoop()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # The loop returns only when the whole window has been painted and flushed.
        if event.type() == QEvent.Type.Paint:
            self._painted.add(watched)
            self._loop.quit()
        return False

    def run(self, seconds: float, until: Callable[[], object] = lambda: False) -> bool:
        end = now() + seconds
        wake = QTimer(singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        wake.timeout.connect(self._loop.quit)
        while not until():
            if now() >= end:
                return False
            wake.start(min(round(1000 * (end - now())), 20))
            self._loop.exec()
            if (workspace := self.window.navigator.workspace) and self._video in self._painted:
                self._painted.remove(self._video)
                if not workspace.session.player.decoded.image.isNull():
                    self.drawn.append((now(), workspace.session.player.frame))
        return True

    def wait(self, until: Callable[[], object]) -> None:
        if not self.run(PATIENCE_S, until):
            raise TimeoutError("the window did not get there")

    def open(self, path: Path) -> float:
        """Seconds until the first image and the lanes are drawn."""
        # Late, so that features.py finds the window with no more imported than a user does.
        from lidwatch.gui.timeline.view import TimelineView
        from lidwatch.gui.viewer.video_view import VideoView

        began = now()
        self.window.open(path)
        self.wait(lambda: self.window.navigator.has_review)
        workspace = self.window.navigator.workspace
        self.drawn.clear()
        self._video = workspace.findChild(VideoView)
        self.timeline = workspace.findChild(TimelineView)
        for widget in (self._video, self.timeline, self.timeline.overview):
            widget.installEventFilter(self)
            widget.update()
        self.wait(lambda: self.drawn and self.timeline in self._painted)
        return now() - began

    def press(self, key: str) -> None:
        """Press a key, or choose the menu item with this id."""
        if key in self.window.commands:
            self.window.commands[key].trigger()
            return
        top = QApplication.activeModalWidget() or self.window
        if not top.isActiveWindow():
            top.activateWindow()
            self.wait(top.isActiveWindow)
        combination = QKeySequence(key)[0]
        QTest.keyClick(top.focusWidget() or top, combination.key(), combination.keyboardModifiers())

    def go_to(self, frame: int) -> None:
        self.window.navigator.workspace.session.player.seek(frame)
        self.wait(lambda: self.drawn[-1][1] == frame)

    def until_drawn(self, key: str, widget: QWidget) -> float:
        """Milliseconds from a key to the screen showing the widget anew."""
        return self._time(lambda: self.press(key), widget)

    def until_shown(self, key: str) -> float:
        """Milliseconds from a key until the lanes, and the frame that it leads to, are drawn."""
        player = self.window.navigator.workspace.session.player
        return self._time(
            lambda: self.press(key), self.timeline, lambda: self.drawn[-1][1] == player.target
        )

    def edit(self, key: str) -> tuple[float, float]:
        """Milliseconds from an edit until its eye states are drawn, and until everything is.

        Everything includes the event bars, the queue, PERCLOS and ORS, which follow the states.
        """
        session, overview = self.window.navigator.workspace.session, self.timeline.overview
        followed: list[bool] = []

        def await_repaint() -> None:
            followed.append(True)
            self._painted.discard(overview)

        session.drawn.connect(await_repaint, Qt.ConnectionType.SingleShotConnection)
        began, processor = now(), time.thread_time()
        states_ms = self.until_drawn(key, self.timeline)
        self.wait(lambda: followed and overview in self._painted)
        self.whole_edit_ms.append(1000 * (time.thread_time() - processor))
        whole_ms = 1000 * (now() - began)
        assert self.timeline.state_lane.events is session.review.state.events, "bars are not drawn"
        return states_ms, whole_ms

    def pan(self, notches: int) -> float:
        """Milliseconds from a sideways turn of the wheel over the lanes until they are drawn."""
        from lidwatch.gui.timeline.view import NOTCH

        at, turn = QPointF(self.timeline.rect().center()), QPoint(NOTCH * notches, 0)
        held = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
        event = QWheelEvent(at, at, QPoint(), turn, *held, Qt.ScrollPhase.NoScrollPhase, False)
        return self._time(lambda: QApplication.sendEvent(self.timeline, event), self.timeline)

    def _time(
        self, act: Callable[[], object], widget: QWidget, done: Callable[[], bool] = lambda: True
    ) -> float:
        self._painted.discard(widget)
        began, processor = now(), time.thread_time()
        act()
        self.wait(lambda: widget in self._painted and done())
        self.processor_ms.append(1000 * (time.thread_time() - processor))
        return 1000 * (now() - began)

    def hold(self, key: str, direction: int, count: int) -> list[float]:
        """Milliseconds from each repeat falling due to its frame, or a further one, being drawn."""
        start, due = self.drawn[-1][1], now() + REPEAT_S * np.arange(1, count + 1)
        self.drawn.clear()
        processor = time.thread_time()
        for moment in due:
            self.run(moment - now())
            self.press(key)
        self.processor_ms.append(1000 * (time.thread_time() - processor) / count)
        self.wait(lambda: self.drawn and self.drawn[-1][1] == start + direction * count)
        moments, frames = np.array(self.drawn).T
        reached = np.searchsorted(direction * (frames - start), np.arange(1, count + 1))
        return (1000 * (moments[reached] - due)).tolist()

    def longest_stall(self, seconds: float, until: Callable[[], object]) -> float:
        """The longest that a timer of 2 ms was kept waiting, in milliseconds."""
        beats = [now()]
        heart = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        heart.timeout.connect(lambda: beats.append(now()))
        heart.start()
        self.run(seconds, until)
        self.run(0.2)
        heart.stop()
        return 1000 * float(np.diff(beats).max())
