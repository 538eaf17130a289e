from . import error_log
from .archive import ARCHIVE_ERRORS, Archive
from .arrays_file import (
    BLOCK_ROWS,
    CHECKSUM_BYTES,
    CHUNK_ROWS,
    HDF5_ERRORS,
    ArraysFormat,
    DamagedFileError,
    StoredArrays,
    has_short_chunk,
)
from .caching import cache_per_object
from .error_log import log_error
from .errors import MALFORMED, LidwatchError, NewerFormatError, explain_low_memory, wrap_os_error
from .extras import describe_missing, is_installed, require
from .files import (
    DRAFT_SUFFIX,
    Drafts,
    atomic_write,
    is_irregular,
    move,
    prepare_folder,
    remove,
    remove_stale_drafts,
    replace_together,
    scratch_folder,
)
from .jobs import Job, Progress, Result, finish
from .litert import LiteRTModel
from .model_file import MODEL_SUFFIX, ModelCard, ModelFile, pack_ensemble
from .probability import expit, logit
from .shipped import MODELS_FOLDER, lidwatch_version, model_version, read_model
from .text import fold_text, format_count, format_timecode, normalise_id
from .trees import MAX_DEPTH, MAX_TREES, TreeEnsemble
from .untrusted import (
    is_local_name,
    is_relative_name,
    make_printable,
    readable_file_size,
    regular_file_size,
    sanitise_message,
)

__all__ = [
    "ARCHIVE_ERRORS",
    "BLOCK_ROWS",
    "CHECKSUM_BYTES",
    "CHUNK_ROWS",
    "DRAFT_SUFFIX",
    "HDF5_ERRORS",
    "MALFORMED",
    "MAX_DEPTH",
    "MAX_TREES",
    "MODELS_FOLDER",
    "MODEL_SUFFIX",
    "Archive",
    "ArraysFormat",
    "DamagedFileError",
    "Drafts",
    "Job",
    "LidwatchError",
    "LiteRTModel",
    "ModelCard",
    "ModelFile",
    "NewerFormatError",
    "Progress",
    "Result",
    "StoredArrays",
    "TreeEnsemble",
    "atomic_write",
    "cache_per_object",
    "describe_missing",
    "error_log",
    "expit",
    "explain_low_memory",
    "finish",
    "fold_text",
    "format_count",
    "format_timecode",
    "has_short_chunk",
    "is_installed",
    "is_irregular",
    "is_local_name",
    "is_relative_name",
    "lidwatch_version",
    "log_error",
    "logit",
    "make_printable",
    "model_version",
    "move",
    "normalise_id",
    "pack_ensemble",
    "prepare_folder",
    "read_model",
    "readable_file_size",
    "regular_file_size",
    "remove",
    "remove_stale_drafts",
    "replace_together",
    "require",
    "sanitise_message",
    "scratch_folder",
    "wrap_os_error",
]
