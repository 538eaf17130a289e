"""Above the video: what the analyst must know about this review, and what last went wrong."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QShortcut
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from ..session.analyser import Analyser
from ..session.predictions import PredictionController
from ..session.session import Session
from ..widgets.commands import Commands
from ..widgets.text import make_label


class Banner(QFrame):
    def __init__(self, style: str, button: str, pressed: Callable[[], object]) -> None:
        super().__init__()
        self.setObjectName(style)
        self.message = make_label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(10, 4, 6, 4)
        self._row.addWidget(self.message, stretch=1)
        self.button = self.add_button(button, pressed)
        self.hide()

    def add_button(self, text: str, pressed: Callable[[], object]) -> QPushButton:
        button = QPushButton(text)
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.clicked.connect(lambda: pressed())
        self._row.insertWidget(1, button)
        return button

    def set_message(self, text: str) -> None:
        self.message.setText(text)
        self.setVisible(bool(text))


class NoticeBar(QWidget):
    def __init__(
        self,
        session: Session,
        analyser: Analyser,
        predictions: PredictionController,
        commands: Commands,
    ) -> None:
        super().__init__()
        self._review = session.review
        self._analyser = analyser
        self.notice = Banner("notice", "Resume", analyser.analyse)
        self.read_only = Banner("notice", "Try again", commands["try_editing"].trigger)
        self.read_only.button.setToolTip(commands["try_editing"].toolTip())
        if reason := self._review.read_only_reason:
            self.read_only.set_message(f"Read-only: {reason}. You can still watch and export.")
            refusal = f"Nothing was done. The review is read-only: {reason}"
            for command in commands.values():
                DisabledShortcut(command, self, lambda: session.message.emit(refusal))
        self.failure = Banner("failure", "Dismiss", lambda: self.failure.set_message(""))
        self._predictions = predictions
        self.offer = Banner("notice", "No", predictions.dismiss_offer)
        use = self.offer.add_button("Use here", commands["predictors_as_before"].trigger)
        use.setToolTip(commands["predictors_as_before"].toolTip())
        self._banners = layout = QVBoxLayout(self)
        layout.setSpacing(0)
        layout.setContentsMargins(0, 0, 0, 0)
        for strip in (self.read_only, self.notice, self.offer, self.failure):
            layout.addWidget(strip)

        session.failed.connect(self.failure.set_message)
        # A failure stays up until the analyst does something that works.
        session.succeeded.connect(lambda: self.failure.set_message(""))
        session.settled.connect(self._refresh)
        session.predicted.connect(self._refresh)
        predictions.offer_changed.connect(self._refresh)
        analyser.changed.connect(self._refresh)
        self._refresh()

    def add_banner(self, banner: Banner) -> None:
        self._banners.addWidget(banner)

    def _refresh(self) -> None:
        review = self._review
        notices = review.notices
        if self._analyser.running and not review.up_to_date:
            del notices[-1:]  # The last says that it is unfinished, which the progress bar shows.
        self.notice.set_message("\n".join(notices))
        self.notice.button.setVisible(self._analyser.can_analyse)
        names = " and ".join(self._predictions.offered.values())
        self.offer.set_message(names and f"You last predicted with {names}.")


class DisabledShortcut(QShortcut):
    """Takes a command's keys while it is switched off, so that they can be answered."""

    def __init__(self, command: QAction, host: QWidget, answer: Callable[[], object]) -> None:
        super().__init__(host)
        self.setKeys(command.shortcuts())
        self.activated.connect(answer)
        command.enabledChanged.connect(self._give_way)
        self._give_way(command.isEnabled())

    def _give_way(self, enabled: bool) -> None:
        self.setEnabled(not enabled)
