from .csv_file import open_table_writer, table_paths, write_table
from .masking import MaskedReview, is_masked, mask_review, open_masked
from .provenance import (
    SYNTHETIC_MARK,
    UNFINISHED_MARK,
    build_provenance,
    is_finished,
    list_notices,
    remove_folders,
)
from .pseudonyms import Pseudonyms, describe_key
from .stills import check_plots, plan_still, write_plots, write_still
from .targets import (
    PlannedExport,
    check_output_path,
    exclude_provenance_files,
    find_existing_files,
    refuse_to_overwrite_recording,
)

__all__ = [
    "SYNTHETIC_MARK",
    "UNFINISHED_MARK",
    "MaskedReview",
    "PlannedExport",
    "Pseudonyms",
    "build_provenance",
    "check_output_path",
    "check_plots",
    "describe_key",
    "exclude_provenance_files",
    "find_existing_files",
    "is_finished",
    "is_masked",
    "list_notices",
    "mask_review",
    "open_masked",
    "open_table_writer",
    "plan_still",
    "refuse_to_overwrite_recording",
    "remove_folders",
    "table_paths",
    "write_plots",
    "write_still",
    "write_table",
]
