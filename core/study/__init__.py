"""Work on recordings by path: open or analyse one, or treat a folder of drives as a study.

This stage comes after `exchange`, and is where the window, the command line and the API enter.

- `pipeline`: analyse a recording or re-run its review, from a path to a summary.
- `opening` and `recent`: open a recording, a review or a study for the window.
- `study`: find the drives in a folder. Each is a `drive` with `metrics`, which
  `summary_cache` saves, and `drive_list` filters, sorts and adds up.
- `attributes` and `ratings_log`: the user's tables about a study, matched to drives by `subjects`.
- `timeline` and `pool`: what happened when in each drive, and in all of them. From the pool come
  the `overview` and the `validation` of a warning system, with `groups`, `uncertainty` and `plots`.
- `queue`, `clips` and `exporting`: one queue, one set of clips, and a study's tables and reports.
- `demo_drive` and `demo_study`: what `lidwatch demo` makes.
- `batch`: analyse many recordings, locally or on a cluster.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
