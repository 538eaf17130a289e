from .mapping import EXAMPLE, NO_QUALITY, ColumnMapping, MappingNeededError
from .preview import TablePreview, read_preview, read_preview_signals
from .reading import has_times, read_signal_table
from .table_signals import TableSignals

__all__ = [
    "EXAMPLE",
    "NO_QUALITY",
    "ColumnMapping",
    "MappingNeededError",
    "TablePreview",
    "TableSignals",
    "has_times",
    "read_preview",
    "read_preview_signals",
    "read_signal_table",
]
