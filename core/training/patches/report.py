"""Write the comparison of patch classifiers as tables, ROC curves and a gallery of errors."""

from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure

from ...exchange import table_paths, write_table
from ...exchange.report import (
    Block,
    Document,
    Heading,
    Paragraph,
    ReportTable,
    figure_to_png,
    render_markdown,
    write_document,
)
from ...eyes.patches import EXTRACTORS, FUSED
from ...utils import atomic_write
from .boost import FINALISTS, SCREENING_PATCHES
from .experiment import ALONE_AND_FUSED, FUSIONS, PatchResults, format_svm_name
from .gallery import draw_error_gallery
from .patch_set import FOLDS, PatchSet

TABLES = {
    "classifiers": "Features and classifiers",
    "fusion": "Score fusion",
    "alignment": "Alignment",
}
"""The name of each table's CSV file, and its title."""
HEADER = "Approach", "Rate (%)", "AUC (%)", "EER (%)", "Time (ms)"
TEXT_FILE, ROC_FILE, ERRORS_FILE = "tables.md", "roc.png", "errors.png"
CURVE_COLOURS = "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#000000"
ZJU_DIGEST = "3470209d5af0875e"
"""The digest of the split that Liu, Tan and Chen used. Their results are shown for it alone."""


class PatchMetrics(NamedTuple):
    """One row of a table. The field names are also the CSV columns."""

    rate: float | None = None
    auc: float | None = None
    eer: float | None = None
    ms: float | None = None


# Their second table gives HOG an AUC of 96.67. The first table and the text agree on 97.67.
PUBLISHED = {
    "NN, Grey": PatchMetrics(73.50, ms=220.25),
    "NN, LBP": PatchMetrics(91.21, ms=195.97),
    "NN, Gabor": PatchMetrics(85.65, ms=297.31),
    "NN, HOG": PatchMetrics(91.88, ms=268.62),
    "SVM, Grey": PatchMetrics(75.03, 50.00, 99.6, 12.97),
    "SVM, LBP": PatchMetrics(95.42, 97.27, 5.13, 14.65),
    "SVM, Gabor": PatchMetrics(91.45, 97.04, 7.49, 12.77),
    "SVM, HOG": PatchMetrics(91.88, 97.67, 5.05, 19.24),
    "SVM, LBP+Gabor": PatchMetrics(94.69, 97.69, 5.94),
    "SVM, LBP+HOG": PatchMetrics(95.05, 97.89, 4.80),
    "SVM, Gabor+HOG": PatchMetrics(94.81, 97.98, 5.05),
    "SVM, LBP+Gabor+HOG": PatchMetrics(95.42, 98.02, 5.05),
    "AdaBoost(1000), 1%": PatchMetrics(92.06, 96.48, 8.30, 2.890),
    "AdaBoost(1000), 10%": PatchMetrics(92.91, 96.52, 8.71, 2.912),
    "AdaBoost(1000), 100%": PatchMetrics(92.31, 96.50, 8.45, 2.980),
    "AdaBoost(2000), 1%": PatchMetrics(92.37, 96.67, 7.65, 2.943),
    "AdaBoost(2000), 10%": PatchMetrics(92.67, 96.73, 7.48, 3.059),
    "AdaBoost(2000), 100%": PatchMetrics(93.47, 97.01, 7.08, 3.132),
}


def list_patch_report_paths(out: Path) -> list[Path]:
    """Return the files that `write_patch_report` writes in the folder `out`."""
    tables = [path for name in TABLES for path in table_paths(out / f"{name}.csv")]
    return [out / TEXT_FILE, out / ROC_FILE, out / ERRORS_FILE, *tables]


def write_patch_report(results: PatchResults, out: Path) -> str:
    """Write the tables and the two figures in the folder `out`, and return the Markdown."""
    is_zju, method = results.split.digest == ZJU_DIGEST, _describe_method(results)
    published = PUBLISHED if is_zju else {}
    provenance = {"method": method, "patches": results.split.digest, "svms": results.svm_settings}
    csv_header = ["approach", *PatchMetrics._fields]
    blocks: list[Block] = [Paragraph(" ".join(method))]
    if is_zju:
        csv_header += [f"published_{name}" for name in PatchMetrics._fields]
        blocks.append(
            Paragraph("In brackets are the results of Liu, Tan and Chen; a dash was not run here.")
        )
    for (file, title), names in zip(TABLES.items(), _list_rows(results, published), strict=True):
        shown, saved = [], []
        for name in names:
            ours, theirs = _get_metrics(results, name), published.get(name, PatchMetrics())
            shown.append([name, *map(_format_cell, ours, theirs)])
            saved.append([name, *ours, *theirs] if is_zju else [name, *ours])
        blocks += [Heading(title), ReportTable(HEADER, shown)]
        write_table(out / f"{file}.csv", csv_header, saved, provenance)
    document = Document("Patch classifiers", blocks)
    write_document(document, out / TEXT_FILE)
    for file, draw in (ROC_FILE, _plot_roc_curves), (ERRORS_FILE, _draw_errors):
        with atomic_write(out / file) as draft:
            draft.write_bytes(figure_to_png(draw(results)))
    return render_markdown(document)


def _describe_method(results: PatchResults) -> list[str]:
    def count(patches: PatchSet) -> str:
        return f"{len(patches):,} patches ({patches.closed.sum():,} closed)"

    split = results.split
    return [
        f"Trained on {count(split.train)} and tested on {count(split.test)}.",
        split.method,
        f"SVM settings and thresholds come from {FOLDS} grouped folds of the training patches.",
        f"Each round of AdaBoost screens the stated share of candidates on {SCREENING_PATCHES} "
        f"patches, and weighs the best {FINALISTS} on all.",
        f"Times are for one patch in a batch; aligning it adds {results.aligning_ms:.2f} ms.",
    ]


def _list_rows(results: PatchResults, published: dict[str, PatchMetrics]) -> list[list[str]]:
    """Return the names of the classifiers in each of `TABLES`."""
    singles = [f"{kind}, {feature}" for kind in ("NN", "SVM") for feature in EXTRACTORS]
    boosts = [name for name in {**published, **results.classifiers} if name.startswith("AdaBoost")]
    return [
        singles + boosts,
        [format_svm_name(features) for features in FUSIONS],
        [format_svm_name(each, aligned) for each in ALONE_AND_FUSED for aligned in (False, True)],
    ]


def _get_metrics(results: PatchResults, name: str) -> PatchMetrics:
    if (result := results.classifiers.get(name)) is None:
        return PatchMetrics()
    values = result.rate, result.roc.auc, result.roc.eer, result.ms
    return PatchMetrics(*(round(value, 4) for value in values))


def _format_cell(ours: float | None, theirs: float | None) -> str:
    text = "-" if ours is None else f"{ours:.{3 if 0 < ours < 0.1 else 2}f}"
    return text if theirs is None else f"{text} ({theirs:.2f})"


def _draw_errors(results: PatchResults) -> Figure:
    """Draw the errors of each feature's SVM, of their fusion and of the last AdaBoost."""
    boosts = [name for name in results.classifiers if name.startswith("AdaBoost")]
    names = [*map(format_svm_name, ALONE_AND_FUSED), *boosts[-1:]]
    margins = {name: results.classifiers[name].margins for name in names}
    return draw_error_gallery(results.split.test, margins)


def _plot_roc_curves(results: PatchResults) -> Figure:
    boosts = [name for name in results.classifiers if name.startswith("AdaBoost")]
    singles = [format_svm_name([feature]) for feature in (*FUSED, "Grey")]
    panels = {
        TABLES["classifiers"]: singles + boosts[len(boosts) // 2 :][-3:],
        TABLES["fusion"]: [format_svm_name(features) for features in FUSIONS],
    }
    # The curves differ only near the corner, so the view is sized to the worst of them.
    worst = max(results.classifiers[name].roc.eer for names in panels.values() for name in names)
    limit = min(max(3 * worst, 10), 100)
    figure = Figure(figsize=(11, 5.2), dpi=130, layout="constrained")
    for axes, (title, names) in zip(figure.subplots(1, 2), panels.items(), strict=True):
        for name, colour in zip(names, CURVE_COLOURS, strict=False):
            roc = results.classifiers[name].roc
            x, y = 100 * roc.false_positive_rates, 100 * roc.true_positive_rates
            axes.plot(x, y, color=colour, label=f"{name} (AUC {roc.auc:.2f})")
        axes.plot([0, 100], [100, 0], ":", color="grey", label="Equal error")
        axes.set(title=title, xlim=(-limit / 100, limit), ylim=(100 - limit, 100 + limit / 100))
        axes.set(xlabel="Open eyes called closed (%)", ylabel="Closed eyes found (%)")
        axes.grid(alpha=0.3)
        axes.legend(loc="lower right", fontsize="small")
    return figure
