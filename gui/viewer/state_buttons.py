"""The four eye states as buttons beside the filmstrip, which can also be used as a brush."""

from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QToolButton, QWidget

from ...core.eyes import EyeState
from ..widgets import Commands, load_symbol

STATES = EyeState.OPEN, EyeState.PARTIAL, EyeState.CLOSED, EyeState.UNKNOWN


class StateButtons(QWidget):
    """A click sets the range or the frame to a state or, with Brush ticked, picks the brush."""

    changed = Signal()

    def __init__(self, commands: Commands, editable: bool) -> None:
        super().__init__()
        self._actions = {state: commands[f"set_{state.label}"] for state in STATES}
        self.brush: EyeState | None = None
        """The state that a click or a drag on the filmstrip paints."""
        self.buttons = {state: self._make_button(state) for state in STATES}
        self.use_brush = QCheckBox("Brush")
        self.use_brush.setToolTip("Pick a state, then click or drag on the filmstrip to paint it")
        self.use_brush.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.use_brush.toggled.connect(lambda on: self._pick(EyeState.CLOSED if on else None))
        self.setStyleSheet("QToolButton { padding: 1px; } QCheckBox { padding-left: 4px; }")
        grid = QGridLayout(self)
        grid.setContentsMargins(4, 0, 0, 0)
        grid.setSpacing(0)
        for index, button in enumerate(self.buttons.values()):
            grid.addWidget(button, *divmod(index, 2))
        grid.addWidget(self.use_brush, 2, 0, 1, 2)
        self.setEnabled(editable)

    def _make_button(self, state: EyeState) -> QToolButton:
        button = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        button.setText(state.label.capitalize())
        button.setToolTip(self._actions[state].toolTip())
        button.setIcon(load_symbol(state))
        button.setIconSize(QSize(14, 14))
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.clicked.connect(partial(self._clicked, state))
        return button

    def _clicked(self, state: EyeState, _checked: bool = False) -> None:
        if self.use_brush.isChecked():
            self._pick(state)
        else:
            self._actions[state].trigger()

    def _pick(self, brush: EyeState | None) -> None:
        self.brush = brush
        for state, button in self.buttons.items():
            button.setCheckable(state is brush)
            button.setChecked(state is brush)
            button.update()
        self.changed.emit()
