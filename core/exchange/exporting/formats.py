"""Every file that a review is exported as: one list for the window, command line and Python."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ...errors import LidwatchError
from ...jobs import Job
from ...report.write import write_report
from ...review.snapshot import Snapshot
from ..elan import write_elan
from ..openlabel import write_openlabel
from .columns import TABLES
from .csv_file import table_paths
from .planned import Planned, check_target
from .signals_file import write_signals
from .tables import write_csv
from .workbook import write_workbook

CSV, EXCEL, TOOLS, PEOPLE = "CSV tables", "For Excel", "For other tools", "For people"


@dataclass(frozen=True)
class Format:
    name: str
    """Also its option on the command line."""
    group: str
    title: str
    about: str
    write: Callable[[Snapshot, Path], Job[None]]
    endings: tuple[str, ...]
    """What follows the recording's name in a suggested file name. With several, the suffix
    of the file chooses between them."""

    @property
    def suffixes(self) -> list[str]:
        return [f".{ending.rpartition('.')[2]}" for ending in self.endings]

    def plan(self, review: Snapshot, path: Path) -> Planned:
        """A name that will not do is refused now, before any other export is begun."""
        check_target(review, path)
        suffix = path.suffix.lower()
        if len(self.suffixes) > 1 and suffix not in self.suffixes:
            raise LidwatchError(f"{path}: the name must end in {' or '.join(self.suffixes)}")
        if self.group == CSV and suffix == ".xlsx":
            raise LidwatchError(f"{path}: one table is written as CSV; xlsx exports the workbook")
        paths = table_paths(path) if self.group == CSV else [path]
        for beside in paths[1:]:
            check_target(review, beside)
        return Planned(paths, self.write(review.snapshot(), path))


# fmt: off
FORMATS = {format.name: format for format in (
    *(Format(name, CSV, name.capitalize(), table.about, partial(write_csv, table),
             (f"-{name}.csv",)) for name, table in TABLES.items()),
    Format("xlsx", EXCEL, "Workbook", "All the tables, a sheet for each", write_workbook,
           ("-tables.xlsx",)),
    Format("signals", TOOLS, "Signals", "Everything measured in each frame, as HDF5",
           write_signals, ("-signals.h5",)),
    Format("elan", TOOLS, "ELAN", "Eye states, events and notes as tiers", write_elan, (".eaf",)),
    Format("openlabel", TOOLS, "OpenLABEL", "Eye states, events and notes as actions",
           write_openlabel, ("-openlabel.json",)),
    Format("report", PEOPLE, "Report", "The findings, the timeline and each microsleep",
           write_report, ("-report.html", "-report.pdf")),
)}
# fmt: on
