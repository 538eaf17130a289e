"""What a user may choose about the impairment study."""

from dataclasses import dataclass
from pathlib import Path

CLASSIFIERS = {
    "lsvm": "linear SVM",
    "qsvm": "quadratic SVM",
    "csvm": "cubic SVM",
    "gsvm": "Gaussian SVM",
    "lda": "linear discriminant",
    "qda": "quadratic discriminant",
    "knn": "nearest neighbours",
    "tree": "decision tree",
    "nbbox": "box-kernel naive Bayes",
    "nbepa": "Epanechnikov-kernel naive Bayes",
    "nbnrm": "normal-kernel naive Bayes",
    "nbtri": "triangular-kernel naive Bayes",
    "mlp3": "3-layer perceptron",
    "mlp4": "4-layer perceptron",
}
SELECTIONS = {
    "all": "all indices",
    "t-test": "t-test",
    "fisher": "Fisher score",
    "forward": "sequential forward",
    "genetic": "genetic",
}
QUICK_CLASSIFIERS = "lsvm", "lda", "nbnrm"
QUICK_SELECTIONS = "fisher", "forward"
MIN_PEOPLE = 4
"""One more than other studies need: with one left out, the rest are split to pick the cell."""


@dataclass(frozen=True)
class ImpairmentOptions:
    tests: Path | None = None
    """The table of reaction tests. With no reviews, it is a ready table of indices."""
    full: bool = False
    """The whole published table, and not the few quick cells."""
    classifiers: tuple[str, ...] = ()
    selections: tuple[str, ...] = ()
    """Like `classifiers`, these narrow or widen what `full` chooses."""
    threshold: float | None = None
    """The normalised score above which a test is impaired. Without it, the ANOVA finds one."""
    early_tests: int = 1
    """How many of the first tests count as rested."""
    budget: int = 120
    """How many sets of indices one genetic search may score."""
    name: str = ""
    """The model's. If it is empty, the model is named after its classifier."""
    seed: int = 0
    jobs: int = -1

    @property
    def tried_classifiers(self) -> list[str]:
        chosen = self.classifiers or (CLASSIFIERS if self.full else QUICK_CLASSIFIERS)
        return [name for name in CLASSIFIERS if name in chosen]

    @property
    def tried_selections(self) -> list[str]:
        chosen = self.selections or (SELECTIONS if self.full else QUICK_SELECTIONS)
        return [name for name in SELECTIONS if name in chosen]
