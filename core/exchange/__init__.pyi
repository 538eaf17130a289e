from .csv_file import table_paths, write_table
from .provenance import build_provenance
from .targets import (
    PlannedExport,
    check_output_path,
    exclude_provenance_files,
    find_existing_files,
    refuse_to_overwrite_recording,
)

__all__ = [
    "PlannedExport",
    "build_provenance",
    "check_output_path",
    "exclude_provenance_files",
    "find_existing_files",
    "refuse_to_overwrite_recording",
    "table_paths",
    "write_table",
]
