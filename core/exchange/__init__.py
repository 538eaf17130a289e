"""Exchange data with the outside: import labels, and export tables, clips and reports.

This stage comes after `review`. An export reads a `ReviewState` and never changes it; an import
becomes one edit of a `Review`.

- `exporting`: CSV tables, the workbook, HDF5, ELAN and OpenLABEL, listed in `FORMATS`.
- `importing`: eye states, events, ratings and notes from other tools and our own exports.
- `clips`: video clips, optionally masked or with data burned in.
- `stills`: one frame, or the plots, as a PNG.
- `report`: the report builder, and the report on one drive.
- `provenance`, `csv_file` and `targets`: what all of these share.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
