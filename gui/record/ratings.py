"""Rating sleepiness with the scale's wording in view, and the ratings against the estimate."""

import math

from PySide6.QtCore import QRegularExpression, Qt
from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QPushButton, QSizePolicy, QVBoxLayout

from ...core.agreement.blind import is_blind
from ...core.eyes.states import Span
from ...core.review.rating_sheet import Line, mean_difference, sheet, stretch_at, unrated
from ...core.review.ratings import WORDING, Scale, covering, period_before
from ..session import Session
from ..text import NO_FIGURE, label
from ..theme import RAISED, SELECTION
from .own_keys import Key, OwnKeys
from .panel import MARGINS, Panel
from .rows import Rows

WIDEST = {"Time": "0:00:00 to 0:00:00", "Rating": "not rated", "Estimate": "ORS 0.0"}
ESTIMATE = list(WIDEST).index("Estimate")
LEVEL_STYLE = f"""
QPushButton {{ text-align: left; padding: 2px 4px; border: none; background: none; }}
QPushButton:hover {{ background: {RAISED.name()}; }}
QPushButton:checked {{ background: {SELECTION.name()}; }}
"""


class RatingsPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._lines: list[Line] = []
        self._stretch: Span = 0, -1
        self.heading = label(role="heading")
        self.levels = [self._level(*level) for level in WORDING[Scale.ORS].items()]
        self.kss = QLineEdit(placeholderText="1-10", maxLength=2)
        self.kss.setAccessibleName("KSS")
        self.kss.setValidator(QRegularExpressionValidator(QRegularExpression("[1-9]|10"), self))
        self.kss.setFixedWidth(self.fontMetrics().horizontalAdvance("1-10") + 16)
        self.kss.setEnabled(not self._review.read_only)
        self.kss_wording = label(role="dim", wrap=True)
        self.summary = label(role="dim")
        self.caveat = label(role="key", wrap=True)
        self.caveat.hide()
        self._rows = Rows(self, "Ratings", WIDEST, self._cells, self._go_to)
        self.table = self._rows.view
        self.table.setColumnHidden(ESTIMATE, is_blind(self._review))

        entry = QHBoxLayout()
        entry.setSpacing(6)
        entry.addWidget(label("KSS", "heading"))
        entry.addWidget(self.kss)
        entry.addWidget(self.kss_wording, stretch=1)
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

        OwnKeys(self.kss, {Key.Key_Return: self._enter_kss, Key.Key_Escape: self._leave_kss})
        remove = dict.fromkeys((Key.Key_Delete, Key.Key_Backspace), self._remove_chosen)
        OwnKeys(self.table, self._rows.keys() | remove)
        self.kss.textChanged.connect(self._word_kss)
        session.player.shown.connect(self._follow_playhead)
        session.predicted.connect(self._follow)
        self._word_kss()

    def rate(self, value: int) -> None:
        self._rate(Scale.ORS, stretch_at(self._review, self._session.player.target), value)
        self.reveal()
        self._show_stretch()  # A click has toggled its button even if the rating was refused.

    def ask_kss(self) -> None:
        self.reveal()
        self.kss.setFocus()

    def remove(self, scale: Scale) -> None:
        if rating := covering(self._review.ratings, scale, self._session.player.target):
            self._rate(scale, (rating.first, rating.last), None)
        else:
            self._session.told.emit(f"There is no {scale} rating at the playhead")

    def next_unrated(self) -> None:
        """The one at the playhead, or the next, going round from the end to the start."""
        self.reveal()
        frame, spans = self._session.player.target, unrated(self._review)
        if not spans:
            self._session.told.emit("Every stretch is rated")
            return
        span = next((span for span in spans if span[1] >= frame), spans[0])
        self._session.player.seek(span[0])
        self._session.told.emit(f"Not rated yet: {self._time_of(span)}")

    def refresh(self) -> None:
        self._lines = sheet(self._review)
        self._rows.show_rows(len(self._lines))
        values = [line.value for line in self._lines if line.scale is Scale.ORS]
        rated = len(values) - values.count(None)
        hinted = not (rated or self._review.read_only)
        self.summary.setText("Press Alt+0 to 4" if hinted else f"{rated} of {len(values)} rated")
        difference = mean_difference(self._lines)
        model = self._review.ors_prediction
        known = math.isfinite(difference) and (not model or model.finished)
        off = f" (mean error {difference:.1f})" if known else ""
        self._rows.retitle(ESTIMATE, f"{'Model' if model else 'Estimate'}{off}")
        caveat = model.caveat(self._review) if model and rated else ""
        self.caveat.setText(caveat)
        self.caveat.setVisible(bool(caveat) and not is_blind(self._review))
        self._show_stretch()

    def _level(self, value: int, wording: str) -> QPushButton:
        button = QPushButton(f"{value}  {wording}")
        button.setCheckable(True)
        button.setStyleSheet(LEVEL_STYLE)
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        button.setToolTip(f"{wording}  (Alt+{value})")
        button.setEnabled(not self._review.read_only)
        button.clicked.connect(lambda: self.rate(value))
        return button

    def _rate(self, scale: Scale, span: Span, value: int | None) -> bool:
        if value is None:
            done = f"Removed the {scale} rating of {self._time_of(span)}"
        else:
            done = f"Rated {scale} {value}: {WORDING[scale][value].lower()}"
        return self._change(lambda: self._review.rate(scale, *span, value), done)

    def _enter_kss(self) -> None:
        span = period_before(Scale.KSS, self._session.player.target, self._review.times)
        if not self.kss.text() or self._rate(Scale.KSS, span, int(self.kss.text())):
            self._leave_kss()

    def _leave_kss(self) -> None:
        self.kss.clear()
        self.kss.clearFocus()

    def _word_kss(self) -> None:
        typed = self.kss.text()
        hint = "The driver's own, up to the playhead"
        self.kss_wording.setText(WORDING[Scale.KSS][int(typed)] if typed else hint)

    def _remove_chosen(self) -> None:
        if self._rows.chosen is not None:
            line = self._lines[self._rows.chosen]
            if line.value is not None:
                self._rate(line.scale, (line.first, line.last), None)

    def _follow_playhead(self) -> None:
        first, last = self._stretch
        if self.isVisible() and not first <= self._session.player.target <= last:
            self._show_stretch()

    def _show_stretch(self) -> None:
        frame = self._session.player.target
        former, self._stretch = self._stretch, stretch_at(self._review, frame)
        if self._stretch != former:
            row = sum(line.last < self._stretch[1] for line in self._lines)
            self.table.scrollTo(self._rows.index(row, 0))
        self.heading.setText(f"ORS for {self._time_of(self._stretch)}")
        rating = covering(self._review.ratings, Scale.ORS, frame)
        for value, button in enumerate(self.levels):
            button.setChecked(rating is not None and rating.value == value)

    def _cells(self, row: int) -> tuple[str, str, str]:
        scale, first, last, value, estimate = self._lines[row]
        return (
            self._time_of((first, last)),
            "not rated" if value is None else f"{scale} {value}",
            f"ORS {estimate:.1f}" if math.isfinite(estimate) else NO_FIGURE,
        )

    def _go_to(self, row: int) -> None:
        # A KSS is found where it was given, so that entering another there corrects it.
        line = self._lines[row]
        self._session.player.seek(line.first if line.scale is Scale.ORS else line.last)
