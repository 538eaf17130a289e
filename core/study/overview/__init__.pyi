from .answers import Answer, list_actions, list_answers
from .caveats import SIMULATED, list_caveats, name_drives
from .figures import Overview
from .plots import build_overview_plots
from .tables import OVERVIEW_TABLES, add_attribute_column, tabulate_estimate

__all__ = [
    "OVERVIEW_TABLES",
    "SIMULATED",
    "Answer",
    "Overview",
    "add_attribute_column",
    "build_overview_plots",
    "list_actions",
    "list_answers",
    "list_caveats",
    "name_drives",
    "tabulate_estimate",
]
