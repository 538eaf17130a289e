"""The window's view of a study (a folder of drives), built on `core.study`.

- `session`: `StudySession`, which owns the rest, and runs the background analyses.
- `page`, `tables`: the totals, the filter, and the tables of drives and of queue items.
- `watcher`: polls the folder, to keep the rows up to date.
- `queue`: reviews the items of all drives in turn, opening each drive as it is needed.
- `exporter`: exports the summary table, and the clips of many drives.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
