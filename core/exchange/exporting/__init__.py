"""Export a review as files, each with its provenance.

- `formats`: `FORMATS`, the one list of exports behind the window, command line and API.
- `tables`: the columns of each table, written by `csv_tables` and `workbook`.
- `signals_file` (HDF5) and `annotation_files` (ELAN, OpenLABEL): files for other tools.
- `conversion`: a recording's frames as HDF5.
"""
