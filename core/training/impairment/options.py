"""The options of the impairment experiment, and its classifiers and selection methods."""

from dataclasses import dataclass
from pathlib import Path

from ...utils import LidwatchError
from ..experiment.base import ExperimentOptions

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
"""One more than other experiments need: with one left out, the rest are split again."""


@dataclass(frozen=True, kw_only=True)
class ImpairmentOptions(ExperimentOptions):
    """Where the reaction tests are, how they are labelled, and which methods are tried.

    The full experiment tries every classifier with every selection method.
    """

    tests: Path | None = None
    """The table of reaction tests. If no drives are given, it must hold the indices too."""
    classifiers: tuple[str, ...] = ()
    selections: tuple[str, ...] = ()
    """Keys of `CLASSIFIERS` and of `SELECTIONS` to try, in place of the quick or the full set."""
    threshold: float | None = None
    """The normalised score above which a test is impaired. Without it, an ANOVA finds one."""
    early_tests: int = 1
    """How many of the first tests count as rested."""
    drop_first_test: bool = False
    """Whether to leave out each person's first test as practice, as Daley and others do."""
    budget: int = 120
    """How many sets of indices one genetic search may score."""

    def __post_init__(self) -> None:
        if self.threshold is not None and not 0 <= self.threshold < 1:
            raise LidwatchError("the threshold is a normalised score: give one from 0 to below 1")

    @property
    def experiment(self) -> str:
        return "impairment"

    @property
    def tried_classifiers(self) -> list[str]:
        chosen = self.classifiers or (CLASSIFIERS if self.full else QUICK_CLASSIFIERS)
        return [name for name in CLASSIFIERS if name in chosen]

    @property
    def tried_selections(self) -> list[str]:
        chosen = self.selections or (SELECTIONS if self.full else QUICK_SELECTIONS)
        return [name for name in SELECTIONS if name in chosen]
