"""The bar under the video: where the playhead is, and the buttons that move it."""

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QSizePolicy, QToolBar

from ...core.video.times import timecode
from ..actions.table import TRANSPORT
from ..bars import Commands, fill_toolbar
from ..session import Session
from ..text import label
from ..theme import symbol


class TransportBar(QToolBar):
    def __init__(self, session: Session, commands: Commands) -> None:
        super().__init__()
        self._session = session
        self._play = commands["play"]
        self.timecode, self.frame, self._rate = label(), label(role="dim"), label(role="key")
        digits = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        for readout, scale in ((self.timecode, 1.3), (self.frame, 1.0)):
            digits.setPointSizeF(scale * self.font().pointSizeF())
            readout.setFont(digits)
            readout.setContentsMargins(6, 0, 6, 0)
            self.addWidget(readout)
        self._rate.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(self._rate)
        fill_toolbar(self, TRANSPORT, commands)

        session.player.shown.connect(self._show_frame)
        session.player.rate_changed.connect(self._show_rate)
        self._show_frame()
        self._show_rate()

    def _show_frame(self) -> None:
        times, frame = self._session.times, self._session.player.frame
        last = str(len(times) - 1)
        self.timecode.setText(timecode(times.starts[frame]))
        self.frame.setText(f"frame {frame:{len(last)}} / {last}")

    def _show_rate(self) -> None:
        rate = self._session.player.rate
        self._play.setIcon(symbol("pause" if rate else "play"))
        self._rate.setText("" if rate in (0, 1) else f"{rate:g}\N{MULTIPLICATION SIGN}")
