"""The button in the video's corner, and the sliders that it opens."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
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

from ...core.picture.tone import DIALS
from ..theme import ACCENT, LINE, PANEL, SELECTION
from .look import Look

STYLE = f"""
#dials, #adjust {{ background: {PANEL.name()}; border: 1px solid {LINE.name()}; }}
#dials {{ border-radius: 4px; }}
#adjust {{ padding: 1px 4px; }}
#adjust:checked {{ background: {SELECTION.name()}; }}
#adjust:hover {{ border-color: {ACCENT.name()}; }}
"""


class PictureControls(QWidget):
    """Not a pop-up, and never focused: the keys stay live while it is open."""

    resized = Signal()

    def __init__(self, look: Look, parent: QWidget) -> None:
        super().__init__(parent)
        self._look = look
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

        self._dials = QFrame()
        self._dials.setObjectName("dials")
        grid = QGridLayout(self._dials)
        grid.setContentsMargins(8, 6, 8, 4)
        grid.setVerticalSpacing(3)
        grid.setColumnMinimumWidth(2, self.fontMetrics().horizontalAdvance("1600%"))
        self.sliders = {name: QSlider(Qt.Orientation.Horizontal) for name in DIALS}
        self._figures = {name: QLabel() for name in DIALS}
        for row, (name, dial) in enumerate(DIALS.items()):
            slider = self.sliders[name]
            slider.setAccessibleName(dial.label)
            slider.setRange(dial.lowest, dial.highest)
            slider.setPageStep(1)
            slider.setFixedWidth(84)
            slider.valueChanged.connect(partial(look.set_dial, name))
            for column, widget in enumerate((QLabel(dial.label), slider, self._figures[name])):
                grid.addWidget(widget, row, column)
        self.overlays = QCheckBox("Overlays")
        self.overlays.clicked.connect(look.toggle_overlays)
        self.reset = QToolButton()
        self.reset.setText("Reset")
        self.reset.clicked.connect(look.reset_tone)
        grid.addWidget(self.overlays, len(DIALS), 0)
        grid.addWidget(self.reset, len(DIALS), 1, 1, 2, Qt.AlignmentFlag.AlignRight)

        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(3)
        layout.setSizeConstraint(QVBoxLayout.SizeConstraint.SetFixedSize)
        layout.addWidget(self._dials)
        layout.addWidget(self.adjust_button, alignment=Qt.AlignmentFlag.AlignRight)
        for widget in self.findChildren(QWidget):
            widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        look.changed.connect(self._show)
        self._show()
        self._open(False)

    # The mouse stops here, or it would pan and zoom the video underneath.
    def mousePressEvent(self, event: QMouseEvent) -> None:
        event.accept()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.accept()

    def _open(self, opened: bool) -> None:
        self._dials.setVisible(opened)
        self.adjustSize()
        self.resized.emit()

    def _show(self) -> None:
        tone = self._look.tone
        for name, slider in self.sliders.items():
            with QSignalBlocker(slider):
                slider.setValue(getattr(tone, name))
            self._figures[name].setText(tone.figures[name])
        self.overlays.setChecked(self._look.overlays)
        self.reset.setEnabled(not tone.plain)
