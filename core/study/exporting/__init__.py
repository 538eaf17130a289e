"""Export a study: its tables, its report, and the scores of its warning system.

- `snapshot`: the drives as they were read for one export, under pseudonyms if it is masked.
- `tables`: the summary, the drivers and the pooled events, as CSV or XLSX.
- `study_report` and `validation_report`: the two reports, with `charts` drawn by Matplotlib.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
