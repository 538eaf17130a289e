"""What the video, the eyes and the filmstrip share: tone, overlays and where the eyes are.

The button in the video's corner, and the sliders that it opens.
"""

from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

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

from ...core.signals.imaging.eye_views import EyePositions, SmoothedEyeTrack
from ...core.signals.imaging.tone import TONE_CONTROLS, Tone
from ...core.signals.signals import Signals
from ...core.utils.errors import LidwatchError
from ..session.session import Session
from ..widgets.theme import ACCENT, BORDER, PANEL, SELECTION

POLL_MS = 10
CACHED_FRAMES = 256


class DisplaySettings(QObject):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.tone = Tone()
        self.overlays = True
        self._track: SmoothedEyeTrack | None = None
        self._places: dict[int, EyePositions | None] = {}
        self._signals: Signals | None = None
        self._loading: Future[SmoothedEyeTrack] | None = None
        self._poll = QTimer(self, interval=POLL_MS)
        self._poll.timeout.connect(self._take_track)
        session.changed.connect(self._load_track)
        self._load_track()

    def locate_eyes(self, frame: int) -> EyePositions | None:
        if self._track is None or frame >= self._session.review.signals.analysed:
            return None
        if frame not in self._places:
            if len(self._places) >= CACHED_FRAMES:
                del self._places[next(iter(self._places))]
            self._places[frame] = self._track.at(frame)
        return self._places[frame]

    def set_adjustment(self, name: str, steps: int) -> None:
        self._set_tone(self.tone.with_control(name, steps))

    def step_adjustment(self, name: str, steps: int) -> None:
        self.set_adjustment(name, getattr(self.tone, name) + steps)

    def cycle_contrast(self) -> None:
        self.set_adjustment(
            "contrast", (self.tone.contrast + 1) % (TONE_CONTROLS["contrast"].highest + 1)
        )

    def reset_tone(self) -> None:
        self._set_tone(Tone())

    def toggle_overlays(self) -> None:
        self.overlays = not self.overlays
        self.changed.emit()
        self._session.message.emit(f"Overlays are {'on' if self.overlays else 'off'}")

    def _set_tone(self, tone: Tone) -> None:
        self.tone = tone
        self.changed.emit()
        self._session.message.emit(
            "The picture is as recorded" if tone.is_neutral else f"On screen only: {tone}"
        )

    def _load_track(self) -> None:
        review = self._session.review
        if self._loading or review.signals is self._signals:
            return
        self._signals = review.signals
        reader = ThreadPoolExecutor(1, "eye track")
        self._loading = reader.submit(SmoothedEyeTrack.load, review.signals_folder, review.times)
        reader.shutdown(wait=False)
        self._poll.start()

    def _take_track(self) -> None:
        loading = self._loading
        if loading is None or not loading.done():
            return
        self._poll.stop()
        self._loading = None
        try:
            self._track = loading.result()
        except LidwatchError:
            self._track = None  # The review's own notice tells of missing or damaged signals.
        self._places.clear()
        self.changed.emit()
        self._load_track()


STYLE = f"""
#dials, #adjust {{ background: {PANEL.name()}; border: 1px solid {BORDER.name()}; }}
#dials {{ border-radius: 4px; }}
#adjust {{ padding: 1px 4px; }}
#adjust:checked {{ background: {SELECTION.name()}; }}
#adjust:hover {{ border-color: {ACCENT.name()}; }}
"""


class DisplayControls(QWidget):
    """Not a pop-up, and never focused: the keys stay live while it is open."""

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
            "Brightness, gamma, local contrast and overlays, on screen only"
        )
        self.adjust_button.setCheckable(True)
        self.adjust_button.toggled.connect(self._open)

        self._slider_frame = QFrame()
        self._slider_frame.setObjectName("dials")
        grid = QGridLayout(self._slider_frame)
        grid.setContentsMargins(8, 6, 8, 4)
        grid.setVerticalSpacing(3)
        grid.setColumnMinimumWidth(2, self.fontMetrics().horizontalAdvance("1600%"))
        self.sliders = {name: QSlider(Qt.Orientation.Horizontal) for name in TONE_CONTROLS}
        self._value_labels = {name: QLabel() for name in TONE_CONTROLS}
        for row, (name, dial) in enumerate(TONE_CONTROLS.items()):
            slider = self.sliders[name]
            slider.setAccessibleName(dial.label)
            slider.setRange(dial.lowest, dial.highest)
            slider.setPageStep(1)
            slider.setFixedWidth(84)
            slider.valueChanged.connect(partial(display.set_adjustment, name))
            for column, widget in enumerate((QLabel(dial.label), slider, self._value_labels[name])):
                grid.addWidget(widget, row, column)
        self.overlays = QCheckBox("Overlays")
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
