"""Compare a review with blind second opinions (inter-rater agreement), and settle the differences.

- `opinions`: reads what a second reviewer has said.
- `microsleeps`: compares the verdicts on closures, event by event.
- `raters`: compares several raters' ORS, with weighted kappa and concordance.
- `metrics`, `comparison`: compare eye states frame by frame, and settle them.
- `summary`: puts all three into words, for the window, the terminal and the report.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
