"""Single pictures through the face nets."""

from types import SimpleNamespace

import numpy as np

from lidwatch.core.signals.face.measurement import FaceMeasurer


def measured(picture, time_s=0, meter=None):
    columns = (meter or FaceMeasurer()).measure([np.ascontiguousarray(picture)], [time_s])
    return SimpleNamespace(**{name: column[0] for name, column in columns.items()})
