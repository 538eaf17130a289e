from .options import (
    DEFAULT_SETTINGS,
    GRIDS,
    INPUTS,
    LEARNING_RATE_LIMITS,
    NetworkSettings,
    TemporalOptions,
)

__all__ = [
    "DEFAULT_SETTINGS",
    "GRIDS",
    "INPUTS",
    "LEARNING_RATE_LIMITS",
    "NetworkSettings",
    "TemporalOptions",
]
