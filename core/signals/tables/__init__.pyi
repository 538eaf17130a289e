from .mapping import EXAMPLE, ColumnMapping
from .reading import TablePreview, read_preview, read_preview_signals, read_signal_table
from .table_signals import TableSignals

__all__ = [
    "EXAMPLE",
    "ColumnMapping",
    "TablePreview",
    "TableSignals",
    "read_preview",
    "read_preview_signals",
    "read_signal_table",
]
