"""A study as three tables, in Markdown and CSV, and a picture of its ROC curves."""

from collections.abc import Iterator
from pathlib import Path

from ...exchange.exporting.csv_file import table_paths, write_table
from ...eyes.patches.features import EXTRACTORS, FUSED
from ...system.files import replacing
from .boost import FINALISTS, SCREENING_PATCHES
from .patch_set import FOLDS, PatchSet
from .published import PUBLISHED, ZJU_DIGEST, Figures
from .study import ALONE_AND_FUSED, FUSIONS, Study, svm_name

TABLES = "classifiers", "fusion", "alignment"
TITLES = "Features and classifiers", "Score fusion", "Alignment"
HEADINGS = "Rate (%)", "AUC (%)", "EER (%)", "Time (ms)"
TEXT_FILE, ROC_FILE = "tables.md", "roc.png"
COLOURS = "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#000000"


def report_paths(out: Path) -> list[Path]:
    tables = [path for name in TABLES for path in table_paths(out / f"{name}.csv")]
    return [out / TEXT_FILE, out / ROC_FILE, *tables]


def write_report(study: Study, out: Path) -> str:
    """Returns the Markdown."""
    is_zju, method = study.split.digest == ZJU_DIGEST, _method(study)
    origin = {"method": method, "patches": study.split.digest, "svms": study.svm_settings}
    header = ["approach", *Figures._fields]
    header += [f"published_{name}" for name in Figures._fields if is_zju]
    lines = ["# Patch classifiers", "", *method]
    if is_zju:
        lines.append("In brackets are the figures of Liu, Tan and Chen; a dash was not run here.")
    for table, title, names in zip(TABLES, TITLES, _approaches(study, is_zju), strict=True):
        lines += ["", f"## {title}", "", _line("Approach", *HEADINGS), "|---" * 5 + "|"]
        rows = []
        for name in names:
            ours = _figures(study, name)
            theirs = PUBLISHED.get(name, Figures()) if is_zju else Figures()
            lines.append(_line(name, *map(_cell, ours, theirs)))
            rows.append([name, *ours, *theirs][: len(header)])
        write_table(out / f"{table}.csv", header, rows, origin)
    text = "\n".join(lines)
    with replacing(out / TEXT_FILE) as draft:
        draft.write_text(f"{text}\n", encoding="utf-8")
    _draw_curves(study, out / ROC_FILE)
    return text


def _method(study: Study) -> list[str]:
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


def _approaches(study: Study, is_zju: bool) -> Iterator[list[str]]:
    single = [f"{kind}, {feature}" for kind in ("NN", "SVM") for feature in EXTRACTORS]
    names = {**(PUBLISHED if is_zju else {}), **study.outcomes}
    yield single + [name for name in names if name.startswith("AdaBoost")]
    yield [svm_name(features) for features in FUSIONS]
    yield [svm_name(features, aligned) for features in ALONE_AND_FUSED for aligned in (False, True)]


def _figures(study: Study, name: str) -> Figures:
    if (outcome := study.outcomes.get(name)) is None:
        return Figures()
    measured = outcome.rate, outcome.roc.auc, outcome.roc.eer, outcome.ms
    return Figures(*(round(figure, 4) for figure in measured))


def _cell(ours: float | None, theirs: float | None) -> str:
    text = "-" if ours is None else f"{ours:.{3 if 0 < ours < 0.1 else 2}f}"
    return text if theirs is None else f"{text} ({theirs:.2f})"


def _line(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def _draw_curves(study: Study, path: Path) -> None:
    from matplotlib.figure import Figure

    boosts = [name for name in study.outcomes if name.startswith("AdaBoost")]
    singles = [svm_name([feature]) for feature in (*FUSED, "Grey")]
    panels = singles + boosts[len(boosts) // 2 :][-3:], [svm_name(names) for names in FUSIONS]
    # The curves differ only near the corner, so the view is sized to the worst of them.
    worst = max(study.outcomes[name].roc.eer for names in panels for name in names)
    reach = min(max(3 * worst, 10), 100)
    figure = Figure(figsize=(11, 5.2), layout="constrained")
    for place, (title, names) in enumerate(zip(TITLES, panels, strict=False), 1):
        axes = figure.add_subplot(1, 2, place)
        for name, colour in zip(names, COLOURS, strict=False):
            roc = study.outcomes[name].roc
            label = f"{name} (AUC {roc.auc:.2f})"
            axes.plot(100 * roc.false_alarms, 100 * roc.hits, color=colour, label=label)
        axes.plot([0, 100], [100, 0], ":", color="grey", label="Equal error")
        axes.set(title=title, xlim=(-reach / 100, reach), ylim=(100 - reach, 100 + reach / 100))
        axes.set(xlabel="Open eyes called closed (%)", ylabel="Closed eyes found (%)")
        axes.grid(alpha=0.3)
        axes.legend(loc="lower right", fontsize="small")
    with replacing(path) as draft:
        figure.savefig(draft, format="png", dpi=130)
