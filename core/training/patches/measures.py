"""Recognition rate, area under the ROC curve and equal error rate, all in percent."""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics import auc, roc_curve

from ...eyes.patches.patch import Scores
from .patch_set import Labels


@dataclass(frozen=True, eq=False)
class Roc:
    false_alarms: Scores
    hits: Scores

    @classmethod
    def of(cls, scores: Scores, closed: Labels) -> "Roc":
        return cls(*roc_curve(closed, scores)[:2])

    @property
    def auc(self) -> float:
        return 100 * float(auc(self.false_alarms, self.hits))

    @property
    def eer(self) -> float:
        return 100 * float(np.interp(1, self.false_alarms + self.hits, self.false_alarms))


def recognition_rate(called_closed: Labels, closed: Labels) -> float:
    return 100 * float(np.mean(called_closed == closed))


def best_threshold(scores: Scores, closed: Labels) -> float:
    """The score above which calling an eye closed is most often right."""
    values, rank = np.unique(scores, return_inverse=True)
    right = np.append(0, np.bincount(rank, np.where(closed, -1, 1)).cumsum())
    cuts = np.concatenate([[-np.inf], (values[:-1] + values[1:]) / 2, [np.inf]])
    return float(cuts[right.argmax()])
