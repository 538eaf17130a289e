"""The figures of Liu, Tan and Chen, which mean something only beside a study of their patches.

A study as three tables, in Markdown and CSV, and a picture of its ROC curves.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ...exchange.csv_file import table_paths, write_table
from ...eyes.patches.features import EXTRACTORS, FUSED
from ...utils.files import atomic_write
from .boost import FINALISTS, SCREENING_PATCHES
from .experiment import ALONE_AND_FUSED, FUSIONS, PatchResults, format_svm_name
from .patch_set import FOLDS, PatchSet

ZJU_DIGEST = "3470209d5af0875e"


class PatchMetrics(NamedTuple):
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


TABLES = "classifiers", "fusion", "alignment"
TITLES = "Features and classifiers", "Score fusion", "Alignment"
HEADINGS = "Rate (%)", "AUC (%)", "EER (%)", "Time (ms)"
TEXT_FILE, ROC_FILE = "tables.md", "roc.png"
COLOURS = "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#000000"


def list_patch_report_paths(out: Path) -> list[Path]:
    tables = [path for name in TABLES for path in table_paths(out / f"{name}.csv")]
    return [out / TEXT_FILE, out / ROC_FILE, *tables]


def write_patch_report(study: PatchResults, out: Path) -> str:
    """Returns the Markdown."""
    is_zju, method = study.split.digest == ZJU_DIGEST, _method(study)
    origin = {"method": method, "patches": study.split.digest, "svms": study.svm_settings}
    header = ["approach", *PatchMetrics._fields]
    header += [f"published_{name}" for name in PatchMetrics._fields if is_zju]
    lines = ["# Patch classifiers", "", *method]
    if is_zju:
        lines.append("In brackets are the figures of Liu, Tan and Chen; a dash was not run here.")
    for table, title, names in zip(TABLES, TITLES, _approaches(study, is_zju), strict=True):
        lines += ["", f"## {title}", "", _line("Approach", *HEADINGS), "|---" * 5 + "|"]
        rows = []
        for name in names:
            ours = _figures(study, name)
            theirs = PUBLISHED.get(name, PatchMetrics()) if is_zju else PatchMetrics()
            lines.append(_line(name, *map(_cell, ours, theirs)))
            rows.append([name, *ours, *theirs][: len(header)])
        write_table(out / f"{table}.csv", header, rows, origin)
    text = "\n".join(lines)
    with atomic_write(out / TEXT_FILE) as draft:
        draft.write_text(f"{text}\n", encoding="utf-8")
    _draw_curves(study, out / ROC_FILE)
    return text


def _method(study: PatchResults) -> list[str]:
    def counted(patches: PatchSet) -> str:
        return f"{len(patches):,} patches ({patches.closed.sum():,} closed)"

    split = study.split
    return [
        f"Trained on {counted(split.train)} and tested on {counted(split.test)}.",
        split.method,
        f"SVM settings and thresholds come from {FOLDS} grouped folds of the training patches.",
        f"Each round of AdaBoost screens the stated share of candidates on {SCREENING_PATCHES} "
        f"patches, and weighs the best {FINALISTS} on all.",
        f"Times are for one patch in a batch; aligning it adds {study.aligning_ms:.2f} ms.",
    ]


def _approaches(study: PatchResults, is_zju: bool) -> Iterator[list[str]]:
    single = [f"{kind}, {feature}" for kind in ("NN", "SVM") for feature in EXTRACTORS]
    names = {**(PUBLISHED if is_zju else {}), **study.classifiers}
    yield single + [name for name in names if name.startswith("AdaBoost")]
    yield [format_svm_name(features) for features in FUSIONS]
    yield [
        format_svm_name(features, aligned)
        for features in ALONE_AND_FUSED
        for aligned in (False, True)
    ]


def _figures(study: PatchResults, name: str) -> PatchMetrics:
    if (outcome := study.classifiers.get(name)) is None:
        return PatchMetrics()
    measured = outcome.rate, outcome.roc.auc, outcome.roc.eer, outcome.ms
    return PatchMetrics(*(round(figure, 4) for figure in measured))


def _cell(ours: float | None, theirs: float | None) -> str:
    text = "-" if ours is None else f"{ours:.{3 if 0 < ours < 0.1 else 2}f}"
    return text if theirs is None else f"{text} ({theirs:.2f})"


def _line(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def _draw_curves(study: PatchResults, path: Path) -> None:
    from matplotlib.figure import Figure

    boosts = [name for name in study.classifiers if name.startswith("AdaBoost")]
    singles = [format_svm_name([feature]) for feature in (*FUSED, "Grey")]
    panels = (
        singles + boosts[len(boosts) // 2 :][-3:],
        [format_svm_name(names) for names in FUSIONS],
    )
    # The curves differ only near the corner, so the view is sized to the worst of them.
    worst = max(study.classifiers[name].roc.eer for names in panels for name in names)
    reach = min(max(3 * worst, 10), 100)
    figure = Figure(figsize=(11, 5.2), layout="constrained")
    for place, (title, names) in enumerate(zip(TITLES, panels, strict=False), 1):
        axes = figure.add_subplot(1, 2, place)
        for name, colour in zip(names, COLOURS, strict=False):
            roc = study.classifiers[name].roc
            label = f"{name} (AUC {roc.auc:.2f})"
            axes.plot(
                100 * roc.false_positive_rates,
                100 * roc.true_positive_rates,
                color=colour,
                label=label,
            )
        axes.plot([0, 100], [100, 0], ":", color="grey", label="Equal error")
        axes.set(title=title, xlim=(-reach / 100, reach), ylim=(100 - reach, 100 + reach / 100))
        axes.set(xlabel="Open eyes called closed (%)", ylabel="Closed eyes found (%)")
        axes.grid(alpha=0.3)
        axes.legend(loc="lower right", fontsize="small")
    with atomic_write(path) as draft:
        figure.savefig(draft, format="png", dpi=130)
