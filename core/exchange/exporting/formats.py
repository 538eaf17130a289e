"""The list of a review's export formats, which the window, command line and API all use."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ...review import ReviewState
from ...utils import Job, LidwatchError
from ..csv_file import table_paths
from ..report.drive_report import write_report
from ..targets import PlannedExport, check_target
from .annotation_files import write_elan, write_openlabel
from .csv_tables import write_csv
from .signals_file import write_signals
from .tables import TABLES
from .workbook import write_workbook

CSV_GROUP = "CSV tables"
EXCEL_GROUP = "For Excel"
TOOLS_GROUP = "For other tools"
REPORT_GROUP = "For people"


@dataclass(frozen=True)
class ExportFormat:
    """One kind of file that a review can be exported as."""

    name: str
    """Its option on the command line (--name), and its name in the API."""
    group: str
    """The heading that it is listed under in the export dialog."""
    title: str
    description: str
    write: Callable[[ReviewState, Path], Job[None]]
    endings: tuple[str, ...]
    """What follows the recording's name in a suggested file name. If there are several, the
    file's name must have one of their suffixes."""

    @property
    def suffixes(self) -> list[str]:
        """The file suffixes of `endings`, such as ".csv"."""
        return [f".{ending.rpartition('.')[2]}" for ending in self.endings]

    def linking(self, clips: Path | None) -> "ExportFormat":
        """Return the format such that, if it is the report, it links to the clips in a folder."""
        is_report = self.write is write_report
        return replace(self, write=partial(write_report, clips=clips)) if is_report else self

    def plan(self, review: ReviewState, path: Path) -> PlannedExport:
        """Check `path` and return the export, not yet started.

        A bad name is refused here, so that it stops a set of exports before any is written.
        """
        check_target(review, path)
        suffix = path.suffix.lower()
        if len(self.suffixes) > 1 and suffix not in self.suffixes:
            raise LidwatchError(f"{path}: the name must end in {' or '.join(self.suffixes)}")
        if self.group == CSV_GROUP and suffix == ".xlsx":
            raise LidwatchError(
                f"{path}: a single table is written as CSV; use the xlsx export for a workbook"
            )
        paths = table_paths(path) if self.group == CSV_GROUP else [path]
        for provenance_file in paths[1:]:
            check_target(review, provenance_file)
        return PlannedExport(paths, self.write(review, path))


_ALL_FORMATS = (
    *(
        ExportFormat(
            name,
            CSV_GROUP,
            name.capitalize(),
            table.description,
            partial(write_csv, table),
            (f"-{name}.csv",),
        )
        for name, table in TABLES.items()
    ),
    ExportFormat(
        "xlsx",
        EXCEL_GROUP,
        "Workbook",
        "All the tables, a sheet for each",
        write_workbook,
        ("-tables.xlsx",),
    ),
    ExportFormat(
        "signals",
        TOOLS_GROUP,
        "Signals",
        "Everything measured in each frame, as HDF5",
        write_signals,
        ("-signals.h5",),
    ),
    ExportFormat(
        "elan",
        TOOLS_GROUP,
        "ELAN",
        "Eye states, events and notes as tiers",
        write_elan,
        (".eaf",),
    ),
    ExportFormat(
        "openlabel",
        TOOLS_GROUP,
        "OpenLABEL",
        "Eye states, events and notes as actions",
        write_openlabel,
        ("-openlabel.json",),
    ),
    ExportFormat(
        "report",
        REPORT_GROUP,
        "Report",
        "The findings, the timeline and each microsleep",
        write_report,
        ("-report.html", "-report.pdf"),
    ),
)
FORMATS = {export_format.name: export_format for export_format in _ALL_FORMATS}
