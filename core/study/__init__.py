"""Work on recordings by path: open or analyse one, or treat a folder of drives as a study.

This stage comes after `exchange`, and is where the window, the command line and the API enter.

- `pipeline`: analyse a recording or re-run its review, from a path to a summary.
- `opening` and `recent`: open a recording, a review or a study for the window.
- `study`: find the drives in a folder. Each is a `drive` with `metrics`, which
  `summary_cache` saves, and `drive_list` filters, sorts and adds up.
- `queue`, `summary_table` and `clips`: one queue, one table and one set of clips for a study.
- `batch`: analyse many recordings, locally or on a cluster.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
