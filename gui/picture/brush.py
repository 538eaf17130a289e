"""What a click on the filmstrip does: go to a frame, or paint a state."""

from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QLabel, QSizePolicy, QToolButton, QVBoxLayout, QWidget

from ...core.eyes.states import EyeState
from ..session import Session
from ..theme import DIM, SELECTION, STATE_COLOURS, symbol

IN_TURN = [None, EyeState.CLOSED, EyeState.PARTIAL, EyeState.OPEN, EyeState.UNKNOWN]


class Brush(QWidget):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.state: EyeState | None = None
        self.setStyleSheet(
            "QToolButton { padding: 0 1px; }"
            f"QToolButton:checked {{ background: {SELECTION.name()}; }}"
        )
        self._caption = QLabel()
        self._caption.setMinimumWidth(self.fontMetrics().horizontalAdvance("Click paints unknown"))
        self.buttons = {state: QToolButton() for state in IN_TURN}
        row = QHBoxLayout()
        row.setSpacing(0)
        for state, button in self.buttons.items():
            if state is None:
                button.setText("Off")
                button.setToolTip("No brush: a click on the filmstrip goes to that frame")
            else:
                button.setText(state.label.capitalize())
                button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
                button.setToolTip(f"A click or drag on the filmstrip sets frames to {state.label}")
                button.setIcon(symbol(state))
                button.setIconSize(QSize(12, 12))
                button.setEnabled(not session.review.read_only)
            button.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Expanding)
            button.setCheckable(True)
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            button.clicked.connect(partial(self._clicked, state))
            row.addWidget(button)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(8, 2, 6, 2)
        layout.setSpacing(2)
        layout.addWidget(self._caption)
        layout.addLayout(row)
        self.take(None)

    def take(self, state: EyeState | None) -> None:
        self.state = state
        for each, button in self.buttons.items():
            button.setChecked(each is state)
        self._caption.setText(
            "Brush: pick a state to paint" if state is None else f"Click paints {state.label}"
        )
        self._caption.setStyleSheet(
            f"color: {(DIM if state is None else STATE_COLOURS[state]).name()}"
        )
        self.changed.emit()

    def take_next(self) -> None:
        self.take(IN_TURN[(IN_TURN.index(self.state) + 1) % len(IN_TURN)])

    def _clicked(self, state: EyeState | None, _checked: bool = False) -> None:
        self.take(state)
