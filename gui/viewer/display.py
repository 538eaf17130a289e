"""The display settings that the video, eye views and filmstrip share, and their controls."""

import math
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QFrame,
    QGridLayout,
    QLabel,
    QSlider,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from ...core.signals import Signals
from ...core.signals.imaging import TONE_CONTROLS, EyePositions, SmoothedEyeTrack, Tone
from ...core.signals.imaging.tone import STOPS_PER_STEP
from ...core.utils import LidwatchError
from ..session import Session
from ..widgets import ACCENT, BORDER, PANEL, SELECTION

POLL_MS = 10
CACHED_FRAMES = 256
DARK_FACE, LIT_FACE = 50, 110
"""A face whose mean grey level is below the first is brightened to about the second."""
TONE_BLOCK = 256
"""Frames that share one automatic brightness, so that the picture does not flicker."""
STYLE = f"""
#sliders, #adjust {{ background: {PANEL.name()}; border: 1px solid {BORDER.name()}; }}
#sliders {{ border-radius: 4px; }}
#adjust {{ padding: 1px 4px; }}
#adjust:checked {{ background: {SELECTION.name()}; }}
#adjust:hover {{ border-color: {ACCENT.name()}; }}
"""


class DisplaySettings(QObject):
    """Brightness, gamma, contrast, overlays, and the eye positions that views crop to.

    They change only what is on screen. Dark footage is brightened until the user sets a tone.
    """

    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.tone = Tone()
        """The tone of the frame on screen."""
        self.chosen_tone: Tone | None = None
        self._toned_block: int | None = None
        self.overlays = True
        self._track: SmoothedEyeTrack | None = None
        self._positions: dict[int, EyePositions | None] = {}
        self._signals: Signals | None = None
        self._loading: Future[SmoothedEyeTrack] | None = None
        self._poll = QTimer(self, interval=POLL_MS)
        self._poll.timeout.connect(self._receive_track)
        session.changed.connect(self._load_track)
        session.changed.connect(self._update_tone)
        session.player.shown.connect(self._follow_playhead)
        self._load_track()
        self._update_tone()

    def tone_at(self, frame: int) -> Tone:
        """Return the user's tone, or else the one that brightens a frame's face if it is dark."""
        if self.chosen_tone:
            return self.chosen_tone
        first = frame - frame % TONE_BLOCK
        levels = self._session.review.state.signals["brightness"][first : first + TONE_BLOCK]
        levels = levels[levels > 0]
        # The brighter frames decide, so that the way out of a tunnel is not washed out.
        level = float(np.percentile(levels, 90)) if len(levels) else LIT_FACE
        steps = round(math.log2(LIT_FACE / level) / STOPS_PER_STEP) if level < DARK_FACE else 0
        return Tone().with_control("brightness", steps)

    def locate_eyes(self, frame: int) -> EyePositions | None:
        """Return the smoothed positions of the face and eyes, if they are known."""
        if self._track is None or not self._session.review.state.signals.is_measured[frame]:
            return None
        if frame not in self._positions:
            if len(self._positions) >= CACHED_FRAMES:
                del self._positions[next(iter(self._positions))]
            self._positions[frame] = self._track.at(frame)
        return self._positions[frame]

    def set_adjustment(self, name: str, steps: int) -> None:
        self._set_tone(self.tone.with_control(name, steps))

    def reset_tone(self) -> None:
        self._set_tone(Tone())

    def toggle_overlays(self) -> None:
        self.overlays = not self.overlays
        self.changed.emit()
        self._session.message.emit(f"The eyelids' outlines are {'on' if self.overlays else 'off'}")

    def _set_tone(self, tone: Tone) -> None:
        self.tone = self.chosen_tone = tone
        self.changed.emit()
        self._session.message.emit(
            "The picture is as recorded" if tone.is_neutral else f"On screen only: {tone}"
        )

    def _follow_playhead(self) -> None:
        if self._session.player.frame // TONE_BLOCK != self._toned_block:
            self._update_tone()

    def _update_tone(self) -> None:
        frame = max(self._session.player.frame, 0)
        self._toned_block = frame // TONE_BLOCK
        if (tone := self.tone_at(frame)) != self.tone:
            self.tone = tone
            self.changed.emit()

    def _load_track(self) -> None:
        review = self._session.review.state
        if self._loading or review.signals is self._signals:
            return
        self._signals = review.signals
        reader = ThreadPoolExecutor(1, "eye track")
        self._loading = reader.submit(SmoothedEyeTrack.load, review.signals_folder, review.times)
        reader.shutdown(wait=False)
        self._poll.start()

    def _receive_track(self) -> None:
        loading = self._loading
        if loading is None or not loading.done():
            return
        self._poll.stop()
        self._loading = None
        try:
            self._track = loading.result()
        except LidwatchError:
            self._track = None  # The review's own notice reports missing or damaged signals.
        self._positions.clear()
        self.changed.emit()
        self._load_track()


class DisplayControls(QWidget):
    """The Adjust button in the video's corner, and the sliders that it opens.

    It is not a pop-up and never takes the focus, so the keys keep working while it is open.
    """

    resized = Signal()

    def __init__(self, display: DisplaySettings, parent: QWidget) -> None:
        super().__init__(parent)
        self._display = display
        self.setStyleSheet(STYLE)
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.adjust_button = QToolButton()
        self.adjust_button.setObjectName("adjust")
        self.adjust_button.setText("Adjust")
        self.adjust_button.setToolTip(
            "Brightness, gamma, local contrast and the eyelids' outlines, on screen only"
        )
        self.adjust_button.setCheckable(True)
        self.adjust_button.toggled.connect(self._open)

        self._slider_frame = QFrame()
        self._slider_frame.setObjectName("sliders")
        grid = QGridLayout(self._slider_frame)
        grid.setContentsMargins(8, 6, 8, 4)
        grid.setVerticalSpacing(3)
        grid.setColumnMinimumWidth(2, self.fontMetrics().horizontalAdvance("1600%"))
        self.sliders = {name: QSlider(Qt.Orientation.Horizontal) for name in TONE_CONTROLS}
        self._value_labels = {name: QLabel() for name in TONE_CONTROLS}
        for row, (name, control) in enumerate(TONE_CONTROLS.items()):
            slider = self.sliders[name]
            slider.setAccessibleName(control.label)
            slider.setRange(control.lowest, control.highest)
            slider.setPageStep(1)
            slider.setFixedWidth(84)
            slider.valueChanged.connect(partial(display.set_adjustment, name))
            for column, widget in enumerate(
                (QLabel(control.label), slider, self._value_labels[name])
            ):
                grid.addWidget(widget, row, column)
        self.overlays = QCheckBox("Eyelids")
        self.overlays.clicked.connect(display.toggle_overlays)
        self.reset = QToolButton()
        self.reset.setText("Reset")
        self.reset.clicked.connect(display.reset_tone)
        grid.addWidget(self.overlays, len(TONE_CONTROLS), 0)
        grid.addWidget(self.reset, len(TONE_CONTROLS), 1, 1, 2, Qt.AlignmentFlag.AlignRight)

        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(3)
        layout.setSizeConstraint(QVBoxLayout.SizeConstraint.SetFixedSize)
        layout.addWidget(self._slider_frame)
        layout.addWidget(self.adjust_button, alignment=Qt.AlignmentFlag.AlignRight)
        for widget in self.findChildren(QWidget):
            widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        display.changed.connect(self._show)
        self._show()
        self._open(False)

    # The mouse stops here, or it would pan and zoom the video underneath.
    def mousePressEvent(self, event: QMouseEvent) -> None:
        event.accept()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.accept()

    def _open(self, opened: bool) -> None:
        self._slider_frame.setVisible(opened)
        self.adjustSize()
        self.resized.emit()

    def _show(self) -> None:
        tone = self._display.tone
        for name, slider in self.sliders.items():
            with QSignalBlocker(slider):
                slider.setValue(getattr(tone, name))
            self._value_labels[name].setText(tone.display_values[name])
        self.overlays.setChecked(self._display.overlays)
        self.reset.setEnabled(not tone.is_neutral)
