"""The lanes of trained models, and that of ORS, which is a model's or the estimate's."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QApplication

from ...core.picture.pixel_columns import Columns
from ...core.review.review import Review
from ..panels.readings import ESTIMATE, WORKING, why_no_figures
from ..text import NO_FIGURE
from ..theme import ACCENT
from .kinds import FigureLane, Values


class PredictionLane(FigureLane):
    """Its key is the model's column. It draws what is ready, and never waits for the rest."""

    def __init__(self, column: str) -> None:
        super().__init__(column, ESTIMATE, 7, self._figures, (4,), "{:.1f}")

    def rescale(self, review: Review) -> None:
        if prediction := review.prediction(self.key):
            self.title = _fitted(prediction.target.name)
            name = prediction.chosen.short_name
            self.legend = [(_fitted(name), ACCENT.lighter(118))] if name else []
            self._scale(prediction.target.low, prediction.target.high)
        else:
            self.title, self.legend = ESTIMATE, []
            super().rescale(review)

    def draw(self, review: Review, columns: Columns) -> None:
        super().draw(review, columns)
        if self.remark and (prediction := review.prediction(self.key)):
            if prediction.fault:
                self.remark = why_no_figures(prediction).replace("\n", " ")
            elif prediction.due(review.times.ends[columns.first]).any():
                self.remark = WORKING

    def words_at(self, review: Review, frame: int) -> str:
        if not (prediction := review.prediction(self.key)):
            return super().words_at(review, frame)
        figure = prediction.ready(review.times.ends[frame]).item()
        words = NO_FIGURE if np.isnan(figure) else prediction.target.words(figure)
        return f"{words} by {prediction.chosen.name}"

    def _figures(self, review: Review, frames: NDArray[np.intp]) -> Values:
        prediction = review.prediction(self.key)
        return prediction.ready(review.times.ends[frames]) if prediction else review.ors(frames)


def _fitted(text: str) -> str:
    metrics = QFontMetrics(QApplication.font())
    return metrics.elidedText(
        text, Qt.TextElideMode.ElideRight, metrics.horizontalAdvance(ESTIMATE)
    )
