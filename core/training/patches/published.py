"""The figures of Liu, Tan and Chen, which mean something only beside a study of their patches."""

from typing import NamedTuple

ZJU_DIGEST = "3470209d5af0875e"


class Figures(NamedTuple):
    rate: float | None = None
    auc: float | None = None
    eer: float | None = None
    ms: float | None = None


# Their second table gives HOG an AUC of 96.67. The first table and the text agree on 97.67.
PUBLISHED = {
    "NN, Grey": Figures(73.50, ms=220.25),
    "NN, LBP": Figures(91.21, ms=195.97),
    "NN, Gabor": Figures(85.65, ms=297.31),
    "NN, HOG": Figures(91.88, ms=268.62),
    "SVM, Grey": Figures(75.03, 50.00, 99.6, 12.97),
    "SVM, LBP": Figures(95.42, 97.27, 5.13, 14.65),
    "SVM, Gabor": Figures(91.45, 97.04, 7.49, 12.77),
    "SVM, HOG": Figures(91.88, 97.67, 5.05, 19.24),
    "SVM, LBP+Gabor": Figures(94.69, 97.69, 5.94),
    "SVM, LBP+HOG": Figures(95.05, 97.89, 4.80),
    "SVM, Gabor+HOG": Figures(94.81, 97.98, 5.05),
    "SVM, LBP+Gabor+HOG": Figures(95.42, 98.02, 5.05),
    "AdaBoost(1000), 1%": Figures(92.06, 96.48, 8.30, 2.890),
    "AdaBoost(1000), 10%": Figures(92.91, 96.52, 8.71, 2.912),
    "AdaBoost(1000), 100%": Figures(92.31, 96.50, 8.45, 2.980),
    "AdaBoost(2000), 1%": Figures(92.37, 96.67, 7.65, 2.943),
    "AdaBoost(2000), 10%": Figures(92.67, 96.73, 7.48, 3.059),
    "AdaBoost(2000), 100%": Figures(93.47, 97.01, 7.08, 3.132),
}
