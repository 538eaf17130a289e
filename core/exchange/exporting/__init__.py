"""Export a review as files, each with its provenance.

- `formats`: `FORMATS`, the one list of exports behind the window, command line and API.
- `tables`: the columns of each table, written by `csv_tables` and `workbook`.
- `signals_file` (HDF5) and `annotation_files` (ELAN, OpenLABEL): files for other tools.
- `conversion`: a recording's frames as HDF5.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
