"""Write an experiment's HTML report and CSV tables, and put its model in the model store."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from ...exchange import table_paths, write_table
from ...exchange.report import Block, Document, Paragraph, render_document
from ...review import ModelStore, TrainingDrivers
from ...utils import ModelFile, atomic_write, wrap_os_error
from .base import REPORT_NAME, ExperimentResult

TABLES_FOLDER = "tables"


@dataclass(frozen=True, kw_only=True)
class ExperimentReport:
    """The contents of an experiment's report."""

    title: str
    headline: str
    """One or two sentences that compare the model with its baseline."""
    beats_baseline: bool
    warnings: Sequence[str] = ()
    sections: Sequence[Block] = ()
    """The body of the report. Each table's title also names its CSV file."""

    @property
    def report(self) -> Document:
        """The whole report: the headline, the warnings and then the sections."""
        headline = Paragraph(self.headline, "conclusion" if self.beats_baseline else "negative")
        warnings = [Paragraph(text, "warning") for text in self.warnings]
        return Document(
            self.title,
            [headline, *warnings, *self.sections],
            kind="Lidwatch experiment",
            footer=f"Made on {date.today()}. The tables are also beside this page, as CSV files.",
        )


@dataclass(frozen=True, kw_only=True)
class TrainedModel(ExperimentReport):
    """What an experiment returns: a model and the contents of its report, neither yet saved."""

    model: ModelFile
    training_drivers: TrainingDrivers


def save_trained_model(trained: TrainedModel, out: Path) -> ExperimentResult:
    """Write the report in the folder `out`, and add the model to the model store."""
    page = write_experiment_report(trained, out)
    trained.training_drivers.save(trained.model.digest)
    key = ModelStore().add(trained.model)
    return ExperimentResult(
        trained.headline, trained.beats_baseline, page, trained.model, key, trained.warnings
    )


def write_experiment_report(trained: ExperimentReport, out: Path) -> Path:
    """Write the HTML report and its tables in the folder `out`, and return the report's path."""
    page = out / REPORT_NAME
    # The report appears last, because it marks the experiment as finished.
    with atomic_write(page) as draft:
        draft.write_bytes(render_document(trained.report, page.suffix))
        _write_tables(trained, out / TABLES_FOLDER)
    return page


def _write_tables(trained: ExperimentReport, folder: Path) -> None:
    written = set()
    for number, table in enumerate(trained.report.tables, 1):
        name = "-".join(re.findall(r"[a-z0-9]+", table.title.lower()))[:50]
        provenance = {"study": trained.title, "table": table.title, "headline": trained.headline}
        written.add(path := folder / f"study-{number:02}-{name}.csv")
        write_table(path, table.header, table.values, provenance)
    # Tables left by an earlier experiment would be mistaken for this one's.
    with wrap_os_error(folder, "write"):
        for earlier in set(folder.glob("study-*.csv")) - written:
            for path in table_paths(earlier):
                path.unlink(missing_ok=True)
