"""The forest's own plots."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from ....report.document import COLOURS
from ...study.report import new_figure
from .fit import Setup
from .options import WINDOWS_S


def importance_plot(names: list[str], importance: NDArray[np.float64]) -> Figure:
    """`importance` has a row for each fit and a column for each name."""
    figure, axes = _plot(0.7 + 0.24 * len(names))
    places = np.arange(len(names))
    axes.barh(places, importance.mean(axis=0), 0.7, color=COLOURS["accent"])
    axes.hlines(places, importance.min(axis=0), importance.max(axis=0), color=COLOURS["ink"], lw=1)
    axes.set_yticks(places, names)
    axes.set(xlabel="Gini importance", ylim=(len(names) - 0.4, -0.6))
    return figure


def curve_plot(curve: dict[int, NDArray[np.float64]], baseline: float) -> Figure:
    figure, axes = _plot(3.2)
    low, high = np.transpose([np.percentile(mse, [25, 75]) for mse in curve.values()])
    axes.fill_between(list(curve), low, high, color=COLOURS["accent"], alpha=0.15, lw=0)
    means = [mse.mean() for mse in curve.values()]
    axes.plot(list(curve), means, "o-", c=COLOURS["accent"], label="Forest")
    axes.axhline(baseline, c=COLOURS["dim"], ls="--", label="Constant baseline")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="Drivers learned from", ylabel="MSE", ylim=(0, None))
    figure.legend(loc="outside upper right", ncols=2, frameon=False)
    return figure


def search_plot(tried: list[tuple[Setup, float]]) -> Figure:
    figure, axes = _plot(2.6)
    lengths, losses = [setup.window_s for setup, _ in tried], [loss for _, loss in tried]
    axes.plot(lengths, losses, "o", c=COLOURS["accent"], alpha=0.5)
    axes.set(xlabel="Window (s)", ylabel="MSE", xticks=WINDOWS_S, xlim=(15, 255))
    return figure


def _plot(height_in: float) -> tuple[Figure, Axes]:
    figure = new_figure(height_in)
    axes = figure.subplots()
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes
