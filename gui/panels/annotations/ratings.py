"""Enter ORS and KSS sleepiness ratings, and list them beside the estimate."""

import math
from functools import partial

from PySide6.QtCore import QRegularExpression, Qt
from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QPushButton, QSizePolicy, QVBoxLayout

from ....core.review import (
    RatingRow,
    build_rating_sheet,
    find_unrated_periods,
    mean_absolute_error,
    rating_period_at,
)
from ....core.signals import Interval
from ....core.sleepiness import LEVEL_DESCRIPTIONS, RatingScale, find_rating_at, period_before
from ....core.utils import LidwatchError, format_timecode
from ...session import Session
from ...widgets import (
    NO_VALUE,
    RAISED,
    SELECTION,
    Commands,
    InputDialog,
    SingleClickButton,
    make_label,
)
from .base import MARGINS, AnnotationPanel, Key, KeyOverrides, TextTableModel

WIDEST = {"From": "00:00:00", "For": "00:00", "Rating": "not rated", "Estimate": "ORS 0.0"}
ESTIMATE_COLUMN = list(WIDEST).index("Estimate")
LEVEL_STYLE = f"""
QPushButton {{ text-align: left; padding: 2px 4px; border: none; background: none; }}
QPushButton:hover {{ background: {RAISED.name()}; }}
QPushButton:checked {{ background: {SELECTION.name()}; }}
"""


class RatingsPanel(AnnotationPanel):
    """The ORS levels as buttons, a field for KSS, and the table of ratings."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._sheet: list[RatingRow] = []
        self._interval: Interval = 0, -1
        self._keys = ""
        self.heading = make_label(role="heading")
        self.levels = [
            self._make_level_button(*level) for level in LEVEL_DESCRIPTIONS[RatingScale.ORS].items()
        ]
        self.kss = QLineEdit(placeholderText="1-10", maxLength=2)
        self.kss.setAccessibleName("KSS")
        self.kss.setValidator(QRegularExpressionValidator(QRegularExpression("[1-9]|10"), self))
        self.kss.setFixedWidth(self.fontMetrics().horizontalAdvance("1-10") + 16)
        self.kss.setEnabled(not self._review.read_only)
        self.kss_description = make_label(role="dim", wrap=True)
        self.summary = make_label(role="dim")
        self.caveat = make_label(role="key", wrap=True)
        self.caveat.hide()
        self._rows = TextTableModel(self, "Ratings", WIDEST, self._cells, self._go_to)
        self.table = self._rows.view
        self.table.setColumnHidden(ESTIMATE_COLUMN, self._review.state.blind)

        entry = QHBoxLayout()
        entry.setSpacing(6)
        entry.addWidget(make_label("KSS", "heading"))
        entry.addWidget(self.kss)
        entry.addWidget(self.kss_description, stretch=1)
        top = QVBoxLayout()
        top.setContentsMargins(*MARGINS)
        title = QHBoxLayout()
        title.setSpacing(6)
        title.addWidget(self.heading, stretch=1)
        title.addWidget(self.summary)
        top.addLayout(title)
        for button in self.levels:
            top.addWidget(button)
        top.addSpacing(4)
        top.addLayout(entry)
        top.addWidget(self.caveat)
        self._column.addLayout(top)
        self._column.addWidget(self.table, stretch=1)

        KeyOverrides(self.kss, {Key.Key_Return: self._enter_kss, Key.Key_Escape: self._leave_kss})
        remove = dict.fromkeys((Key.Key_Delete, Key.Key_Backspace), self._remove_selected)
        KeyOverrides(self.table, self._rows.keys() | remove)
        self.kss.textChanged.connect(self._describe_kss)
        session.player.shown.connect(self._follow_playhead)
        session.range_changed.connect(self._follow_range)
        session.predicted.connect(self._follow)
        session.time_display_changed.connect(self._follow)
        self._describe_kss()

    def bind_commands(self, commands: Commands) -> None:
        editable = self._session.is_editable
        self._keys = f"{commands.key_of('rate_0')} to 4"
        for value, description in LEVEL_DESCRIPTIONS[RatingScale.ORS].items():
            commands.bind(f"rate_{value}", partial(self.rate, value), enabled=editable)
            self.levels[value].setToolTip(f"{description}  ({commands.key_of(f'rate_{value}')})")
        if not self._review.state.blind:
            commands.bind("rating_interval", self.ask_interval, enabled=editable)
        commands.bind("enter_kss", self.ask_kss, enabled=editable)
        commands.bind("remove_ors", partial(self.remove, RatingScale.ORS), enabled=editable)
        commands.bind("remove_kss", partial(self.remove, RatingScale.KSS), enabled=editable)
        commands.bind("next_unrated", self.next_unrated)

    def rate(self, value: int) -> None:
        """Give an ORS rating to the marked range, or else to the period at the playhead."""
        marked = self._session.range
        if self._rate(RatingScale.ORS, self._find_target(), value):
            self._session.clear_range()
            if self._review.state.rater and not marked:
                self.next_unrated()
        self.reveal()
        self._show_interval()  # A click has toggled its button even if the rating was refused.

    def ask_interval(self) -> None:
        """Ask how long the periods are in which ORS is rated."""

        def set_interval(typed: str) -> None:
            if not typed.isdecimal():
                raise LidwatchError("Type a whole number of seconds, such as 300.")
            self._review.set_rating_interval(int(typed))
            self._session.announce_change(f"ORS is now rated every {typed} s")

        text = "ORS is rated in periods of this length, by you and by every blind rater."
        dialog = InputDialog(self.window(), "Rating interval", text, "Set", set_interval)
        dialog.add_field("Seconds", f"{self._review.state.rating_interval_s:g}")
        dialog.open()

    def ask_kss(self) -> None:
        self.reveal()
        self.kss.setFocus()

    def remove(self, scale: RatingScale) -> None:
        """Remove the rating at the playhead."""
        if rating := find_rating_at(self._review.state.ratings, scale, self._session.player.target):
            self._rate(scale, (rating.first, rating.last), None)
        else:
            self._session.message.emit(f"There is no {scale} rating at the playhead")

    def next_unrated(self) -> None:
        """Go to the first unrated period from the playhead on, wrapping round."""
        self.reveal()
        frame, intervals = self._session.player.target, find_unrated_periods(self._review.state)
        if not intervals:
            self._session.message.emit("Every period is rated")
            return
        interval = next((interval for interval in intervals if interval[1] >= frame), intervals[0])
        self._session.player.seek(interval[0])
        self._session.message.emit(f"Not rated yet: {self._format_interval(interval)}")

    def refresh(self) -> None:
        self._sheet = build_rating_sheet(self._review.state)
        self._rows.show_rows(len(self._sheet))
        values = [line.value for line in self._sheet if line.scale is RatingScale.ORS]
        rated = len(values) - values.count(None)
        hinted = not (rated or self._review.read_only)
        self.summary.setText(f"Press {self._keys}" if hinted else f"{rated} of {len(values)} rated")
        error = mean_absolute_error(self._sheet)
        model = self._review.state.ors_prediction
        known = math.isfinite(error) and (not model or model.finished)
        error_text = f" (mean error {error:.1f})" if known else ""
        self._rows.set_title(ESTIMATE_COLUMN, f"{'Model' if model else 'Estimate'}{error_text}")
        caveat = self._review.state.training_caveat(model) if model and rated else ""
        self.caveat.setText(caveat)
        self.caveat.setVisible(bool(caveat) and not self._review.state.blind)
        self._show_interval()

    def _make_level_button(self, value: int, description: str) -> QPushButton:
        button = SingleClickButton(f"{value}  {description}")
        button.setCheckable(True)
        button.setStyleSheet(LEVEL_STYLE)
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        button.setEnabled(not self._review.read_only)
        button.clicked.connect(lambda: self.rate(value))
        return button

    def _rate(self, scale: RatingScale, interval: Interval, value: int | None) -> bool:
        if value is None:
            done = f"Removed the {scale} rating of {self._format_interval(interval)}"
        else:
            done = f"Rated {scale} {value}: {LEVEL_DESCRIPTIONS[scale][value].lower()}"
        return self._change(lambda: self._review.rate(scale, *interval, value), done)

    def _enter_kss(self) -> None:
        frame, times = self._session.player.target, self._review.state.times
        interval = self._session.range or period_before(RatingScale.KSS, frame, times)
        if not self.kss.text():
            self._leave_kss()
        elif self._rate(RatingScale.KSS, interval, int(self.kss.text())):
            self._session.clear_range()
            self._leave_kss()

    def _leave_kss(self) -> None:
        self.kss.clear()
        self.kss.clearFocus()

    def _describe_kss(self) -> None:
        typed = self.kss.text()
        hint = "The driver's own, given here"
        self.kss_description.setText(
            LEVEL_DESCRIPTIONS[RatingScale.KSS][int(typed)] if typed else hint
        )

    def _remove_selected(self) -> None:
        if self._rows.current_row is not None:
            line = self._sheet[self._rows.current_row]
            if line.value is not None:
                self._rate(line.scale, (line.first, line.last), None)

    def _find_target(self) -> Interval:
        """Return the frames that an ORS would be given to."""
        session = self._session
        return session.range or rating_period_at(self._review.state, session.player.target)

    def _follow_range(self) -> None:
        if self.isVisible():
            self._show_interval()

    def _follow_playhead(self) -> None:
        first, last = self._interval
        if self.isVisible() and not first <= self._session.player.target <= last:
            self._show_interval()

    def _show_interval(self) -> None:
        previous, self._interval = self._interval, self._find_target()
        if self._interval != previous:
            row = sum(line.last < self._interval[1] for line in self._sheet)
            self.table.scrollTo(self._rows.index(row, 0))
        self.heading.setText(f"ORS for {self._format_interval(self._interval)}")
        rating = find_rating_at(self._review.state.ratings, RatingScale.ORS, self._interval[0])
        rating = rating if rating and rating.last >= self._interval[1] else None
        for value, button in enumerate(self.levels):
            button.setChecked(rating is not None and rating.value == value)

    def _cells(self, row: int) -> tuple[str, ...]:
        scale, first, last, value, estimate = self._sheet[row]
        start_s, end_s = self._session.times.starts[first], self._session.times.ends[last]
        return (
            self._session.format_time(start_s),
            format_timecode(end_s - start_s, 0, short=True),
            "not rated" if value is None else f"{scale} {value}",
            f"ORS {estimate:.1f}" if math.isfinite(estimate) else NO_VALUE,
        )

    def _go_to(self, row: int) -> None:
        # Go to where a KSS rating was given, so that entering another there corrects it.
        line = self._sheet[row]
        self._session.player.seek(line.first if line.scale is RatingScale.ORS else line.last)
