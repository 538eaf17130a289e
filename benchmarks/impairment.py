"""The whole impairment table on the vigilance data, as Markdown, and how long it takes.

python benchmarks/impairment.py real DATA/vigilance WORK
python benchmarks/impairment.py size
python benchmarks/impairment.py fits
"""

import time
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.exceptions import ConvergenceWarning
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from vigilance_set import build

from lidwatch.core.exchange.report.document import Heading, Paragraph, ReportTable
from lidwatch.core.sleepiness.impairment.classifiers import SCORE_FUNCTIONS
from lidwatch.core.training.experiment.output import write_experiment_report
from lidwatch.core.training.impairment.cross_validation import (
    cross_validate_impairment,
    evaluate_classifier,
)
from lidwatch.core.training.impairment.dataset import load_impairment_dataset
from lidwatch.core.training.impairment.experiment import build_impairment_model
from lidwatch.core.training.impairment.fit import fit_classifiers
from lidwatch.core.training.impairment.options import CLASSIFIERS, SELECTIONS, ImpairmentOptions
from lidwatch.core.training.impairment.report import describe_model_choice
from lidwatch.core.training.impairment.statistics import DetectionRates
from lidwatch.core.utils.executors.factory import open_executor
from lidwatch.core.utils.jobs import finish


@click.group()
def main() -> None:
    pass


@main.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("work", type=click.Path(file_okay=False, path_type=Path))
@click.option("--jobs", default=1)
@click.option("--seed", default=0)
@click.option("--out", type=click.Path(path_type=Path), help="Keep the report here.")
def real(folder: Path, work: Path, jobs: int, seed: int, out: Path | None) -> None:
    """WORK holds the reviews, which are made if it is not there."""
    if not work.exists():
        build(folder, work)
    began, options = time.perf_counter(), ImpairmentOptions(full=True, jobs=jobs, seed=seed)
    data = finish(load_impairment_dataset([work], folder / "pvt.csv"))
    with open_executor(jobs) as executor:
        results = finish(cross_validate_impairment(data, options, executor))
    report = build_impairment_model(results)
    with TemporaryDirectory() as scratch:
        write_experiment_report(report, out or Path(scratch))
    print(f"{time.perf_counter() - began:.0f} s with {jobs} jobs", report.headline, sep="\n")
    print(*report.warnings, sep="\n")
    headings = [n for n, block in enumerate(report.sections) if isinstance(block, Heading)]
    for block in report.sections[: headings[3]]:
        if isinstance(block, Paragraph):
            print(block.text)
        elif isinstance(block, ReportTable):
            for row in (block.header, *block.rows):
                print(*(f"{v:.3f}" if isinstance(v, float) else v for v in row), sep=" | ")
    nested, published = (
        DetectionRates.from_counts(c).geometric for c in (results.nested, results.as_published)
    )
    for name, *sides in zip(CLASSIFIERS, nested, published, strict=True):
        pairs = " | ".join(f"{a:.2f} / {b:.2f}" for a, b in zip(*sides, strict=True))
        print(f"| {name.upper()} | {pairs} |")
    print("Mean by selection, nested:", nested.mean(axis=0).round(2))
    print("Mean by selection, as published:", published.mean(axis=0).round(2))
    print(
        "Picked:",
        *sorted({describe_model_choice(options, cell) for cell in results.picked}),
        sep="\n ",
    )


@main.command()
def size() -> None:
    """Time one nested fold of the published size: 20 people, 12 tests and 25 indices."""
    random, people = np.random.default_rng(0), np.repeat(np.arange(20), 12)
    impaired = random.random(len(people)) < 1 / 3
    rows = random.normal(size=(len(people), 25)) + np.outer(impaired, np.linspace(0, 0.8, 25))
    known, total = people > 0, 0.0
    fold = list(SELECTIONS), rows[known], impaired[known], people[known], rows[~known]
    for name in CLASSIFIERS:
        began = time.process_time()
        finish(evaluate_classifier(name, *fold, False, ImpairmentOptions.budget, 0))
        total += (took := time.process_time() - began)
        print(f"{name}: {took:.2f} s")
    # 21 nested parts, and the published one, which makes 20 times as many fits of each set.
    print(
        f"One fold: {total:.0f} s. The whole table: about {41 * total / 60:.0f} minutes of a core"
    )


@main.command()
def fits() -> None:
    """Time one fit of 50 rows and 3 indices, here and through scikit-learn's own estimators."""
    examples = np.random.default_rng(0).normal(size=(2, 25, 3))
    rows, impaired = np.concatenate(examples), np.repeat([0, 1], 25)
    references = {
        "gsvm": SVC(),
        "lda": LinearDiscriminantAnalysis(),
        "knn": KNeighborsClassifier(),
        "mlp3": MLPClassifier((8,), "tanh", max_iter=60),
    }
    warnings.simplefilter("ignore", ConvergenceWarning)
    for name, reference in references.items():
        began = time.process_time()
        for arrays in fit_classifiers(name, [examples] * 100, 0):
            SCORE_FUNCTIONS[name](arrays, rows[:10])
        between = time.process_time()
        for _ in range(100):
            reference.fit(rows, impaired).predict(rows[:10])
        own_ms, their_ms = 10 * (between - began), 10 * (time.process_time() - between)
        print(f"{name}: {own_ms:.2f} ms, against {their_ms:.2f} ms")


if __name__ == "__main__":
    main()
