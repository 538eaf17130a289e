"""Measure a single image with the face nets."""

from types import SimpleNamespace

import numpy as np

from lidwatch.core.signals.face.measurement import FaceMeasurer


def measured(image, time_s=0, measurer=None):
    columns = (measurer or FaceMeasurer()).measure([np.ascontiguousarray(image)], [time_s])
    return SimpleNamespace(**{name: column[0] for name, column in columns.items()})
