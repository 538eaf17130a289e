"""Dialogs that make drives of several files: chosen by hand, or grouped by name and time."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QDialogButtonBox,
    QHBoxLayout,
    QListWidget,
    QPushButton,
    QSpinBox,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from ...core.study import BREAK_S, DriveGroup, Grouping, format_length, name_lens
from ...core.utils import LidwatchError, format_count
from ...core.video.sources import DRIVE_SUFFIX, check_drive_name, order_parts
from ..widgets import VIDEO_FILTER, FormDialog, InputDialog, choose_files, choose_folder, make_label

GROUP_TITLES = "Drive (times unconfirmed)", "Length", "Driver's view", "Beside it", "Not recorded"
MAX_BREAK_MIN = 24 * 60


class JoinDialog(InputDialog):
    """Lists the parts of a drive in order, and passes its path and theirs to `chosen`."""

    def __init__(
        self,
        parent: QWidget,
        chosen: Callable[[Path, list[Path]], object],
        parts: Sequence[Path] = (),
    ) -> None:
        text = (
            "The parts play in this order as one drive, each at its own clock time, and keep their"
            " analysis and verdicts. A small file beside the first lists them; no video is copied."
        )
        super().__init__(parent, "Join recordings", text, "Join", self._join)
        self._chosen = chosen
        self.parts = QListWidget()
        self.parts.setTextElideMode(Qt.TextElideMode.ElideLeft)
        self.parts.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        row = QHBoxLayout()
        row.setSpacing(8)
        actions: dict[str, Callable[[], object]] = {
            "Add files…": lambda: choose_files(self, "Add parts", VIDEO_FILTER, self.add),
            "Add a folder…": lambda: choose_folder(self, "Add frames", lambda f: self.add([f])),
            "Up": lambda: self._move(-1),
            "Down": lambda: self._move(1),
            "Remove": lambda: self.parts.takeItem(self.parts.currentRow()),
        }
        for name, do in actions.items():
            row.addWidget(button := QPushButton(name, autoDefault=False))
            button.clicked.connect(lambda _=False, do=do: do())
        self.form.addRow(self.parts)
        self.form.addRow(row)
        self.add_field("Name of the drive")
        self.add(list(parts))

    def add(self, paths: list[Path]) -> None:
        """Add recordings in the order of their times or names. A joined drive adds its parts."""
        listed = self._list_parts()
        self.parts.addItems([str(path) for path in order_parts(paths) if path not in listed])
        if paths and not self.fields[0].text():
            self.fields[0].setText(f"{self._list_parts()[0].stem}-joined")

    def _list_parts(self) -> list[Path]:
        return [Path(self.parts.item(row).text()) for row in range(self.parts.count())]

    def _move(self, step: int) -> None:
        row = self.parts.currentRow()
        if row >= 0 and 0 <= row + step < self.parts.count():
            self.parts.insertItem(row + step, self.parts.takeItem(row))
            self.parts.setCurrentRow(row + step)

    def _join(self, name: str) -> None:
        parts = self._list_parts()
        if len(parts) < 2 or not name:
            raise LidwatchError("Add two parts or more, and name the drive")
        path = parts[0].parent / f"{name.removesuffix(DRIVE_SUFFIX)}{DRIVE_SUFFIX}"
        check_drive_name(path, parts)
        self._chosen(path, parts)


class GroupingDialog(FormDialog):
    """Shows the drives that a folder's files seem to make, and passes on those approved."""

    def __init__(
        self, parent: QWidget, grouping: Grouping, approved: Callable[[list[DriveGroup]], object]
    ) -> None:
        super().__init__(parent, "Group files into drives", width=900)
        self._grouping, self._approved = grouping, approved
        self.groups: list[DriveGroup] = []
        text = (
            "These files look like the parts of longer drives. Joined, each part keeps its time:"
            " a gap is unseen time, and an overlap is used once. Analysis and verdicts are kept,"
            " and no video is copied or changed."
        )
        self.tree = QTreeWidget()
        self.tree.setUniformRowHeights(True)
        self.tree.setHeaderLabels(GROUP_TITLES)
        self.tree.setMinimumHeight(260)
        self.tree.setAccessibleName("Proposed drives")
        self.lens = QComboBox()
        self.lens.addItem("As found", None)
        for lens in grouping.lenses:
            self.lens.addItem(name_lens(lens), lens)
        self.break_min = QSpinBox(minimum=1, maximum=MAX_BREAK_MIN, suffix=" min")
        self.break_min.setValue(BREAK_S // 60)
        self.form.addRow("A drive ends at a stop of", self.break_min)
        self.form.addRow("The driver's view is", self.lens)
        self.form.setRowVisible(self.lens, len(grouping.lenses) > 1)
        self.form.setFieldGrowthPolicy(self.form.FieldGrowthPolicy.FieldsStayAtSizeHint)
        self.column.addWidget(make_label(text, wrap=True))
        self.column.addWidget(self.tree, stretch=1)
        self.column.addLayout(self.form)
        self.join = self.add_buttons("Join")
        self.buttons.button(QDialogButtonBox.StandardButton.Cancel).setText("Keep them apart")
        self._regroup()
        self.lens.currentIndexChanged.connect(self._regroup)
        self.break_min.valueChanged.connect(self._regroup)
        self.tree.itemChanged.connect(self._count_checked)

    def accept(self) -> None:
        super().accept()
        self._approved(self._list_checked())

    def _regroup(self) -> None:
        self.groups = self._grouping.split(60 * self.break_min.value(), self.lens.currentData())
        self.tree.clear()
        self.tree.addTopLevelItems([_make_row(group) for group in self.groups])
        self.tree.expandAll()  # So that the columns fit the files' names too.
        for column in range(len(GROUP_TITLES) - 1):
            self.tree.resizeColumnToContents(column)
            self.tree.setColumnWidth(column, self.tree.columnWidth(column) + 16)
        if len(self.groups) > 1:
            self.tree.collapseAll()
        self._count_checked()

    def _list_checked(self) -> list[DriveGroup]:
        rows = map(self.tree.topLevelItem, range(len(self.groups)))
        checked = (row and row.checkState(0) == Qt.CheckState.Checked for row in rows)
        return [group for group, is_checked in zip(self.groups, checked, strict=True) if is_checked]

    def _count_checked(self) -> None:
        count = len(self._list_checked())
        self.join.setText(f"Join into {format_count(count, 'drive')}")
        self.join.setEnabled(count > 0)


def _make_row(group: DriveGroup) -> QTreeWidgetItem:
    files = group.describe_files(group.lens), group.describe_others()
    row = QTreeWidgetItem(
        [group.name, format_length(group.length_s), *files, group.describe_gaps()]
    )
    row.setCheckState(0, Qt.CheckState.Checked)
    for part, beside, gap_s in group.list_parts():
        length = format_length((part.end - part.start).total_seconds())
        names = part.path.name, ", ".join(file.path.name for file in beside)
        gap = f"{format_length(gap_s)} before it" if gap_s else ""
        row.addChild(QTreeWidgetItem([f"{part.start:%H:%M:%S}", length, *names, gap]))
    return row
