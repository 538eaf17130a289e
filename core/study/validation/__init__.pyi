from .answers import (
    DISCLAIMER,
    NO_LOG,
    format_seconds,
    list_tolerances,
    list_validation_answers,
    list_validation_caveats,
)
from .plots import build_closure_plots, build_kss_plots
from .results import DAY, LIGHT_ATTRIBUTE, NIGHT, Scoring, Validation
from .settings import OWN, SETTINGS, SETTINGS_FILE, Setting, ValidationSettings
from .tables import VALIDATION_TABLES, build_validation_json

__all__ = [
    "DAY",
    "DISCLAIMER",
    "LIGHT_ATTRIBUTE",
    "NIGHT",
    "NO_LOG",
    "OWN",
    "SETTINGS",
    "SETTINGS_FILE",
    "VALIDATION_TABLES",
    "Scoring",
    "Setting",
    "Validation",
    "ValidationSettings",
    "build_closure_plots",
    "build_kss_plots",
    "build_validation_json",
    "format_seconds",
    "list_tolerances",
    "list_validation_answers",
    "list_validation_caveats",
]
