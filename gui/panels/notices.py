"""Show notices about the open review, and the last error, above the video."""

from PySide6.QtWidgets import QVBoxLayout, QWidget

from ..session import Analyser, PredictionController, Session
from ..widgets import Banner, Commands, DisabledShortcut


class NoticeBar(QWidget):
    """A stack of banners: read-only, analysis notices, an offer of predictors, and errors."""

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
        for banner in (self.read_only, self.notice, self.offer, self.failure):
            layout.addWidget(banner)

        session.failed.connect(self.failure.set_message)
        # A failure stays up until the user does something that works.
        session.succeeded.connect(lambda: self.failure.set_message(""))
        session.settled.connect(self._refresh)
        session.predicted.connect(self._refresh)
        predictions.offer_changed.connect(self._refresh)
        analyser.changed.connect(self._refresh)
        self._refresh()

    def add_banner(self, banner: Banner) -> None:
        self._banners.addWidget(banner)

    def _refresh(self) -> None:
        review = self._review.state
        notices = review.notices
        if self._analyser.running and not review.up_to_date:
            # The last notice says that the analysis is unfinished, which the progress bar shows.
            notices = notices[:-1]
        self.notice.set_message("\n".join(notices))
        self.notice.button.setVisible(self._analyser.can_analyse)
        names = " and ".join(self._predictions.offered.values())
        self.offer.set_message(names and f"You last predicted with {names}.")
