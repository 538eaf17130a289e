"""A study's report: one HTML file that runs and fetches nothing, and its tables as CSV."""

import io
import math
import re
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, StrictUndefined
from matplotlib.figure import Figure

from .... import resources
from ...exchange.csv_file import table_paths, write_table
from ...exchange.report.document import COLOURS
from ...review.model_store import ModelStore
from ...review.predictors import TrainingDrivers
from ...utils.errors import wrap_os_error
from ...utils.files import atomic_write
from ...utils.model_file import ModelFile
from .base import REPORT_NAME, ExperimentResult

TABLES_FOLDER = "tables"
WIDTH_IN = 8.5


@dataclass(frozen=True)
class ResultTable:
    title: str
    """It also names the CSV file."""
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    """A float is shown with `decimals`, and saved whole. None and NaN are empty cells."""
    decimals: int = 2
    bold_rows: Sequence[int] = ()
    """The rows to show in bold."""


@dataclass(frozen=True)
class ResultPlot:
    figure: Figure
    caption: str


@dataclass(frozen=True)
class ReportSection:
    title: str
    blocks: Sequence[str | ResultTable | ResultPlot]
    """A text is a paragraph."""


@dataclass(frozen=True)
class ExperimentReport:
    title: str
    headline: str
    beats_baseline: bool
    sections: Sequence[ReportSection]
    warnings: Sequence[str] = ()


def new_figure(height_in: float = 3.4) -> Figure:
    """As wide as the page. Give it users' text through `plain`."""
    return Figure(figsize=(WIDTH_IN, height_in), dpi=150, layout="constrained")


def escape_mathtext(text: str) -> str:
    """Text that matplotlib shows as it is."""
    return text.replace("$", r"\$")


def conclude(
    report: ExperimentReport, out: Path, model: ModelFile, learned: TrainingDrivers
) -> ExperimentResult:
    """Write the report in the folder `out`, and put the model in the store."""
    page = write_experiment_report(report, out)
    learned.save(model.digest)
    key = ModelStore().add(model)
    return ExperimentResult(report.headline, report.beats_baseline, page, model, key)


def write_experiment_report(report: ExperimentReport, out: Path) -> Path:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(kind=lambda block: type(block).__name__, png=_png, cell=_cell)
    source = files(resources).joinpath("study.html").read_text(encoding="utf-8")
    page = environment.from_string(source).render(report=report, colours=COLOURS, date=date.today())
    with atomic_write(out / REPORT_NAME) as draft:
        draft.write_bytes(page.encode(errors="backslashreplace"))
        _write_tables(report, out / TABLES_FOLDER)
    return out / REPORT_NAME


def _write_tables(report: ExperimentReport, folder: Path) -> None:
    # Those of an earlier study must not pass for this one's.
    with wrap_os_error(folder, "write"):
        for earlier in list(folder.glob("study-*.csv")):
            for path in table_paths(earlier):
                path.unlink(missing_ok=True)
    blocks = (block for section in report.sections for block in section.blocks)
    for number, table in enumerate((b for b in blocks if isinstance(b, ResultTable)), 1):
        name = "-".join(re.findall(r"[a-z0-9]+", table.title.lower()))[:50]
        rows = ([None if _empty(value) else value for value in row] for row in table.rows)
        origin = {"study": report.title, "table": table.title, "headline": report.headline}
        write_table(folder / f"study-{number:02}-{name}.csv", table.header, rows, origin)


def _empty(value: object) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def _cell(value: object, decimals: int) -> str:
    if _empty(value):
        return ""
    return f"{value:.{decimals}f}" if isinstance(value, float) else str(value)


def _png(figure: Figure) -> str:
    image = io.BytesIO()
    figure.savefig(image, format="png")
    return b64encode(image.getvalue()).decode()
