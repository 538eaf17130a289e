"""Every file that a review is exported as: one list for the window, command line and Python."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ...review.state import ReviewState
from ...utils.errors import LidwatchError
from ...utils.jobs import Job
from ..csv_file import table_paths
from ..report.write import write_report
from ..targets import PlannedExport, check_target
from .csv_tables import write_csv
from .elan import write_elan
from .openlabel import write_openlabel
from .signals_file import write_signals
from .tables import TABLES
from .workbook import write_workbook

CSV_GROUP, EXCEL_GROUP, TOOLS_GROUP, REPORT_GROUP = (
    "CSV tables",
    "For Excel",
    "For other tools",
    "For people",
)


@dataclass(frozen=True)
class ExportFormat:
    name: str
    """Also its option on the command line."""
    group: str
    title: str
    description: str
    write: Callable[[ReviewState, Path], Job[None]]
    endings: tuple[str, ...]
    """What follows the recording's name in a suggested file name. With several, the suffix
    of the file chooses between them."""

    @property
    def suffixes(self) -> list[str]:
        return [f".{ending.rpartition('.')[2]}" for ending in self.endings]

    def plan(self, review: ReviewState, path: Path) -> PlannedExport:
        """A name that will not do is refused now, before any other export is begun."""
        check_target(review, path)
        suffix = path.suffix.lower()
        if len(self.suffixes) > 1 and suffix not in self.suffixes:
            raise LidwatchError(f"{path}: the name must end in {' or '.join(self.suffixes)}")
        if self.group == CSV_GROUP and suffix == ".xlsx":
            raise LidwatchError(f"{path}: one table is written as CSV; xlsx exports the workbook")
        paths = table_paths(path) if self.group == CSV_GROUP else [path]
        for beside in paths[1:]:
            check_target(review, beside)
        return PlannedExport(paths, self.write(review.snapshot(), path))


# fmt: off
FORMATS = {format.name: format for format in (
    *(ExportFormat(name, CSV_GROUP, name.capitalize(), table.description, partial(write_csv, table),
             (f"-{name}.csv",)) for name, table in TABLES.items()),
    ExportFormat("xlsx", EXCEL_GROUP, "Workbook", "All the tables, a sheet for each", write_workbook,
           ("-tables.xlsx",)),
    ExportFormat("signals", TOOLS_GROUP, "Signals", "Everything measured in each frame, as HDF5",
           write_signals, ("-signals.h5",)),
    ExportFormat("elan", TOOLS_GROUP, "ELAN", "Eye states, events and notes as tiers", write_elan, (".eaf",)),
    ExportFormat("openlabel", TOOLS_GROUP, "OpenLABEL", "Eye states, events and notes as actions",
           write_openlabel, ("-openlabel.json",)),
    ExportFormat("report", REPORT_GROUP, "Report", "The findings, the timeline and each microsleep",
           write_report, ("-report.html", "-report.pdf")),
)}
# fmt: on
