"""Judge closures blind as a second reviewer, and settle those on which two reviewers differ."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtGui import QColor

from ....core.events import RejectionReason
from ....core.eyes import EventKind
from ....core.review import SecondVerdict
from ....core.review.agreement import (
    Closure,
    MicrosleepComparison,
    find_second_verdict,
    format_verdict_headline,
    give_second_verdict,
    settle_closure,
    tabulate_verdicts,
)
from ....core.signals import Interval
from ....core.utils import LidwatchError, format_count
from ...session import Session, Viewport
from ...widgets import NO_VALUE, Commands, format_duration_ms, get_kind_colour, make_label
from .intervals import TEXT_MARGINS, IntervalPanel

JUDGING_WIDEST = {"Start": "00:00:00.0", "Length": "000.00 s", "Your verdict": "no: not visible"}
SETTLING_WIDEST = {"Start": "00:00:00.0", "First": "Second", "Second": "Second", "Final": "yes"}
ANSWERS = {True: "yes", False: "no", None: NO_VALUE}
SAYINGS = {True: "a microsleep", False: "no microsleep", None: "no verdict"}


class _ClosuresPanel(IntervalPanel):
    """Loops each closure, and asks whether it is a microsleep."""

    loops = True

    def __init__(
        self, session: Session, viewport: Viewport, commands: Commands, widest: dict[str, str]
    ) -> None:
        super().__init__(session, viewport, "Closures", widest)
        self.headline = make_label(role="heading", wrap=True)
        self.headline.setContentsMargins(*TEXT_MARGINS)
        self._column.insertWidget(0, self.headline)
        self.add_button(f"Microsleep ({commands.key_of('confirm')})", partial(self.answer, True))
        self.add_button(f"No microsleep ({commands.key_of('reject')})", partial(self.answer, False))

    def answer(self, is_microsleep: bool, reason: str = "") -> None:
        raise NotImplementedError

    def get_colour(self, row: int, column: int) -> QColor | None:
        said_yes = self.get_cells(row)[column] in ("yes", "microsleep")
        return get_kind_colour(EventKind.MICROSLEEP) if said_yes else None

    def _bind_verdicts(self, scope: Commands) -> None:
        bind = partial(scope.bind, enabled=self._session.is_editable)
        for id in "confirm", "confirm_microsleep":
            bind(id, partial(self.answer, True))
        bind("reject", partial(self.answer, False))
        for reason in RejectionReason:
            bind(f"reject_{reason.name.lower()}", partial(self.answer, False, reason.value))


class JudgingPanel(_ClosuresPanel):
    """The closures that a second reviewer is to judge, with no hint of anyone else's verdict."""

    finished_text = "Every closure is judged"

    def __init__(
        self, session: Session, viewport: Viewport, commands: Commands, closures: list[Interval]
    ) -> None:
        super().__init__(session, viewport, commands, JUDGING_WIDEST)
        self._closures, self._next_key = closures, commands.key_of("next_row")
        self._verdicts: list[SecondVerdict | None] = []

    def bind_commands(self, commands: Commands) -> None:
        super().bind_commands(commands)
        self._bind_verdicts(commands.new_scope(active=self.isVisible))

    def answer(self, is_microsleep: bool, reason: str = "") -> None:
        def change(row: int) -> str:
            verdict = SecondVerdict(*self.intervals[row], is_microsleep, reason)
            give_second_verdict(self._review, verdict)
            return f"Called the closure at {self.format_start(row)} {SAYINGS[is_microsleep]}"

        self.decide(change)

    def find_intervals(self) -> Sequence[Interval]:
        self._verdicts = [find_second_verdict(self._review.state, *each) for each in self._closures]
        judged = len(self._verdicts) - self._verdicts.count(None)
        self.headline.setText(
            f"{judged:,} of {format_count(len(self._closures), 'closure')} judged"
        )
        return self._closures

    def get_cells(self, row: int) -> Sequence[str]:
        times, (first, last), said = self._session.times, self.intervals[row], ""
        if verdict := self._verdicts[row]:
            no = f"no: {verdict.reason}" if verdict.reason else "no"
            said = "microsleep" if verdict.is_microsleep else no
        length_ms = 1000 * (times.ends[last] - times.starts[first])
        return self.format_start(row), format_duration_ms(length_ms), said

    def describe(self, row: int | None) -> str:
        if not self.intervals:
            return "No microsleep or possible microsleep was found, so there is nothing to judge."
        if row is None:
            return f"Choose a closure, or press {self._next_key}."
        return "Is this a microsleep?"

    def is_waiting(self, row: int) -> bool:
        return self._verdicts[row] is None


class MicrosleepsPanel(_ClosuresPanel):
    """The agreement on microsleeps, and the closures on which the two reviewers differ."""

    def __init__(
        self,
        session: Session,
        viewport: Viewport,
        commands: Commands,
        comparison: MicrosleepComparison,
    ) -> None:
        super().__init__(session, viewport, commands, SETTLING_WIDEST)
        self.headline.setToolTip("Of the verdicts from before they were settled")
        self._comparison = comparison
        self._closures: list[Closure] = []

    def bind_commands(self, commands: Commands) -> None:
        super().bind_commands(commands)
        # Anywhere else, these keys still judge the event at the playhead.
        self._bind_verdicts(commands.new_scope(active=lambda: self.is_at_row))

    def answer(self, is_microsleep: bool, reason: str = "") -> None:
        self.decide(lambda row: self._settle(row, is_microsleep, reason))

    def keep_first(self) -> None:
        self.decide(lambda row: self._settle(row, self._closures[row].first_says))

    def take_second(self) -> None:
        self.decide(lambda row: self._settle(row, self._closures[row].second_says))

    def find_intervals(self) -> Sequence[Interval]:
        closures = self._comparison.list_closures(self._review.state)
        agreement = tabulate_verdicts(closures)
        self.headline.setText(
            format_verdict_headline(agreement) if agreement.total else "No closure has two verdicts"
        )
        self._closures = [each for each in closures if each.settled or each.needs_settling]
        return [(each.first, each.last) for each in self._closures]

    def get_cells(self, row: int) -> Sequence[str]:
        closure = self._closures[row]
        final = ANSWERS[closure.counted] if closure.settled else ""
        said = ANSWERS[closure.first_says], ANSWERS[closure.second_says]
        return self.format_start(row), *said, final

    def describe(self, row: int | None) -> str:
        left = sum(each.needs_settling for each in self._closures)
        progress = f"{left:,} left to settle." if left else f"{self.finished_text}."
        if row is None:
            return progress + " Choose a closure to see it." * bool(left)
        closure = self._closures[row]
        reason = f" ({closure.second_reason})" if closure.second_reason else ""
        return (
            f"{progress}\nFirst: {SAYINGS[closure.first_says]}"
            f"\nSecond: {SAYINGS[closure.second_says]}{reason}"
        )

    def is_waiting(self, row: int) -> bool:
        return self._closures[row].needs_settling

    def _settle(self, row: int, is_microsleep: bool | None, reason: str = "") -> str:
        if is_microsleep is None:
            raise LidwatchError("The first reviewer gave no verdict here, so give the final one.")
        settle_closure(self._review, self._closures[row], is_microsleep, reason)
        return f"Settled the closure at {self.format_start(row)} as {SAYINGS[is_microsleep]}"
