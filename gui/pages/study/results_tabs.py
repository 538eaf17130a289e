"""The study's two tabs of results: the overview, and the scores of the warning system."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QFormLayout,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from ....core.study import Drive, DriveAttributes, Study
from ....core.study.overview import (
    SIMULATED,
    Answer,
    Overview,
    build_overview_plots,
    list_answers,
    list_caveats,
)
from ....core.study.plots import Plot
from ....core.study.pool import StudyPool
from ....core.study.validation import (
    DISCLAIMER,
    Scoring,
    Validation,
    ValidationSettings,
    build_closure_plots,
    build_kss_plots,
    list_validation_answers,
    list_validation_caveats,
)
from ....core.utils import LidwatchError
from ...widgets import BACKGROUND, Steps, Task, Tasks, make_label
from .plot_view import PlotView

MAX_LINES_FOLDED = 21
"""A taller plot shows its first lanes, and a button for the rest."""
Results = tuple[Sequence[Answer], Sequence[str], Sequence[Plot]]


class PlotCard(QFrame):
    """A plot under its title, with its note."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setStyleSheet(f"#card {{ background: {BACKGROUND.name()}; border-radius: 4px; }}")
        self.title, self.note = _make_text("heading"), _make_text("dim")
        self.view = PlotView()
        self.more = QPushButton(autoDefault=False)
        self.more.setCheckable(True)
        self.more.toggled.connect(lambda: self.show_plot(self.view.plot))
        footer = QHBoxLayout()
        footer.addWidget(self.note, stretch=1)
        footer.addWidget(self.more)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(12, 8, 12, 8)
        layout.setSpacing(4)
        layout.addWidget(self.title)
        layout.addWidget(self.view)
        layout.addLayout(footer)
        layout.addStretch(1)

    def show_plot(self, plot: Plot) -> None:
        count = folded = len(plot.heights)
        if sum(plot.heights) > MAX_LINES_FOLDED:  # In pairs, as rates go with their hours.
            folded = 2 * max(int(MAX_LINES_FOLDED // sum(plot.heights[:2])), 1)
        self.title.setText(plot.title)
        self.note.setText(plot.note)
        self.view.show_plot(plot, count if self.more.isChecked() else folded)
        self.view.setVisible(bool(count))
        self.more.setText("Show fewer" if self.more.isChecked() else f"Show all {count:,} rows")
        self.more.setVisible(folded < count)


class ResultsTab(QScrollArea):
    """Answers in words, above plots. The study is pooled in the background, and filtered here."""

    pointed = Signal(str)
    chosen = Signal(object)
    """As `PlotView` emits them."""
    shown = Signal()
    """The results on screen were renewed."""

    def __init__(self, study: Study, parent: QWidget) -> None:
        super().__init__(parent, widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.study = study
        self.cards: list[PlotCard] = []
        self.answers: Sequence[Answer] = ()
        self.caveats = _make_text("dim")
        self._answer_rows = QFormLayout(horizontalSpacing=14, verticalSpacing=3)
        self._answer_labels: list[tuple[QLabel, QLabel]] = []
        self._grid = QGridLayout()
        self._grid.setSpacing(8)
        for column in 0, 1:
            self._grid.setColumnStretch(column, 1)
        self.setWidget(content := QWidget())
        self.column = QVBoxLayout(content)
        self.column.setContentsMargins(14, 10, 14, 10)
        self.column.setSpacing(8)
        self.column.addLayout(self._answer_rows)
        self.column.addWidget(self.caveats)
        self.column.addLayout(self._grid)
        self.column.addStretch(1)

        self._tasks = Tasks(self)
        self._task: Task | None = None
        self._attributes: DriveAttributes | None = None
        self._summarise: Callable[[Sequence[Drive], str], Results] | None = None
        self._listed: Sequence[Drive] = ()
        self._group_by = ""
        self._show(([Answer("", "Reading the drives…")], [], []))

    @property
    def is_current(self) -> bool:
        """Whether the results on screen are those of the drives that it was last given."""
        return self._task is None and self._attributes is not None

    def set_drives(
        self, attributes: DriveAttributes, listed: Sequence[Drive], group_by: str
    ) -> None:
        """Show the results of the `listed` drives among all those that `attributes` has."""
        self._listed, self._group_by = listed, group_by
        if attributes is not self._attributes:
            self._attributes = attributes
            self.read_again()
        elif self.is_current:
            self._refresh()

    def read_again(self) -> None:
        """Pool the drives again. If that is under way, it is repeated when it ends."""
        if self._task or not (attributes := self._attributes):
            return
        name, drives, values = self.study.name, attributes.drives, attributes.values

        def receive(summarise: Callable[[Sequence[Drive], str], Results]) -> None:
            self._summarise = summarise
            self._continue_with(attributes)

        def fail(error: LidwatchError) -> None:
            receive(lambda *_: ([Answer("", str(error))], [], []))

        self._task = self._tasks.call(
            "Pooling", lambda: self.prepare(StudyPool(name, drives, values))
        )
        self._task.succeeded.connect(receive)
        self._task.failed.connect(fail)

    def prepare(self, pool: StudyPool) -> Callable[[Sequence[Drive], str], Results]:
        """Do the slow work, on another thread. Return what summarises a choice of drives."""
        raise NotImplementedError

    def stop(self) -> None:
        self._tasks.abandon_all()

    def _continue_with(self, attributes: DriveAttributes) -> None:
        """Show the results after a task for these attributes, unless others have come since."""
        self._task = None
        if attributes is self._attributes:
            self._refresh()
        else:
            self.read_again()

    def _refresh(self) -> None:
        if not (self._summarise and (attributes := self._attributes)):
            return
        listed, group_by = self._listed, self._group_by
        answers, caveats, plots = self._summarise(listed, group_by)

        def show() -> None:
            self._show((answers, [*caveats, *attributes.notices], plots))
            self.shown.emit()

        def show_if_current(_: None) -> None:
            if attributes is self._attributes and (listed, group_by) == (
                self._listed,
                self._group_by,
            ):
                self._task = None
                show()
            else:
                self._continue_with(attributes)

        if len(plots) > len(self.cards):
            self._task = self._tasks.start_steps("Adding plots", self._add_cards(len(plots)))
            self._task.succeeded.connect(show_if_current)
        else:
            show()

    def _add_cards(self, count: int) -> Steps[None]:
        while len(self.cards) < count:
            card = PlotCard()
            card.hide()
            self._grid.addWidget(card, *divmod(len(self.cards), 2))
            card.view.pointed.connect(self.pointed)
            card.view.chosen.connect(self.chosen)
            card.ensurePolished()
            self.cards.append(card)
            yield

    def _show(self, results: Results) -> None:
        # Qt would otherwise lay out the whole tab again for each label and card that appears.
        self.column.setEnabled(False)
        self.answers, caveats, plots = results
        while len(self._answer_labels) < len(self.answers):
            self._answer_labels.append((make_label(role="heading"), _make_text()))
            self._answer_rows.addRow(*self._answer_labels[-1])
        for row, labels in enumerate(self._answer_labels):
            self._answer_rows.setRowVisible(labels[0], row < len(self.answers))
        for labels, answer in zip(self._answer_labels, self.answers, strict=False):
            for label, text in zip(labels, answer, strict=True):
                label.setText(text)
        # The page's heading says that a study is simulated.
        self.caveats.setText(" ".join(text for text in caveats if text != SIMULATED))
        self.caveats.setVisible(bool(self.caveats.text()))
        for number, card in enumerate(self.cards):
            card.setVisible(number < len(plots))
            if number < len(plots):
                card.show_plot(plots[number])
        self.column.setEnabled(True)
        self.column.update()


class OverviewTab(ResultsTab):
    """Who had microsleeps, when, and how long they were."""

    def prepare(self, pool: StudyPool) -> Callable[[Sequence[Drive], str], Results]:
        def summarise(listed: Sequence[Drive], group_by: str) -> Results:
            overview = Overview(pool, listed, group_by)
            caveats = list_caveats(pool, overview.listed)
            return list_answers(overview), caveats, build_overview_plots(overview)

        _ = Overview(pool).total  # Fits the model behind the intervals, and imports SciPy.
        return summarise


class ValidationTab(ResultsTab):
    """Whether the vehicle's system warned in time, and how it scores against KSS."""

    def __init__(self, study: Study, parent: QWidget) -> None:
        super().__init__(study, parent)
        self.settings_button = QPushButton("Change the numbers…")
        row = QHBoxLayout()
        row.addWidget(_make_text("dim", DISCLAIMER), stretch=1)
        row.addWidget(self.settings_button)
        self.column.insertLayout(2, row)

    def prepare(self, pool: StudyPool) -> Callable[[Sequence[Drive], str], Results]:
        def summarise(listed: Sequence[Drive], group_by: str) -> Results:
            validation = Validation(scoring, listed, group_by)
            closures, kss = build_closure_plots(validation), build_kss_plots(validation)
            plots = [*closures[:2], *kss, *closures[2:]]
            return list_validation_answers(validation), list_validation_caveats(validation), plots

        scoring = Scoring(pool, ValidationSettings.load(self.study.home))
        _ = Validation(scoring).total  # Imports SciPy.
        return summarise


def _make_text(role: str = "", text: str = "") -> QLabel:
    label = make_label(text, role, wrap=True)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    label.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
    label.setMinimumWidth(60)
    return label
