"""Show notices about the open review, and the last error, above the video."""

from PySide6.QtWidgets import QVBoxLayout, QWidget

from ...core.review import Upgrade
from ..session import Analyser, PredictionController, Session
from ..widgets import Banner, Commands, DisabledShortcut


class NoticeBar(QWidget):
    """A stack of banners: read-only, offers to measure again or to predict, notices and errors."""

    def __init__(
        self,
        session: Session,
        analyser: Analyser,
        predictions: PredictionController,
        commands: Commands,
    ) -> None:
        super().__init__()
        self._session, self._review = session, session.review
        self._analyser, self._commands = analyser, commands
        self.notice = Banner("notice", "Resume", analyser.analyse)
        self.dismiss = self.notice.add_button("Dismiss", lambda: self._dismiss(self.notice))
        self._dismissed: set[str] = set()
        self.faces = Banner("notice", "Dismiss", lambda: self._dismiss(self.faces))
        self._choose_driver = self.faces.add_button(
            "Choose the driver", commands["choose_driver"].trigger
        )
        self.upgrade = Banner("notice", "", commands["measure_again"].trigger)
        self.upgrade.button.setToolTip(commands["measure_again"].toolTip())
        self.remark = Banner("notice", "Dismiss", lambda: self.remark.set_message(""))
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
        notices = self.read_only, self.upgrade, self.remark, self.faces, self.notice, self.offer
        for banner in (*notices, self.failure):
            layout.addWidget(banner)

        session.failed.connect(self.failure.set_message)
        # A failure stays up until the user does something that works.
        session.succeeded.connect(lambda: self.failure.set_message(""))
        session.settled.connect(self._refresh)
        session.time_display_changed.connect(self._refresh)
        session.predicted.connect(self._refresh)
        predictions.offer_changed.connect(self._refresh)
        analyser.changed.connect(self._refresh)
        analyser.remarked.connect(self.remark.set_message)
        self._refresh()

    def bind_commands(self, commands: Commands) -> None:
        commands.bind("notices", self._show_again, enabled=lambda: bool(self._dismissed))

    def add_banner(self, banner: Banner) -> None:
        self._banners.addWidget(banner)

    def _dismiss(self, banner: Banner) -> None:
        """Hide a banner's notices until the review is opened again. New ones still appear."""
        shown = banner.message.text().splitlines()
        self._dismissed.update(key for key, text in self._word_notices().items() if text in shown)
        self._refresh()
        self._commands.refresh()

    def _show_again(self) -> None:
        self._dismissed.clear()
        self._refresh()

    def _word_notices(self) -> dict[str, str]:
        """Return each of the review's notices, with its times as the window shows them."""
        state = self._review.state
        footage = state.signals.footage
        worded = footage.describe(lambda time_s: self._session.format_time(time_s, 1))
        by_notice = dict(zip(footage.notices, worded, strict=True))
        return {notice: by_notice.get(notice, notice) for notice in state.notices}

    def _refresh(self) -> None:
        review, analyser = self._review.state, self._analyser
        upgrade, faces = review.upgrade, review.signals.footage.faces_notice
        self.upgrade.set_message(upgrade.offer if upgrade else "")
        self.upgrade.button.setText("Re-run" if upgrade is Upgrade.RERUN else "Measure again")
        self.upgrade.button.setVisible(analyser.can_measure_again)
        notices = [text for key, text in self._word_notices().items() if key not in self._dismissed]
        self.faces.set_message(faces if faces in notices else "")
        self._choose_driver.setVisible(analyser.configurable)
        # The progress bar already says that the analysis is unfinished.
        busy = analyser.running and not review.up_to_date
        shown_elsewhere = faces, upgrade and upgrade.notice, busy and review.analysis_notice
        self.notice.set_message("\n".join(it for it in notices if it not in shown_elsewhere))
        self.notice.button.setVisible(analyser.can_analyse)
        names = " and ".join(self._predictions.offered.values())
        self.offer.set_message(names and f"You last used the sleepiness model {names}.")
