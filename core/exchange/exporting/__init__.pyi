from .conversion import convert_recording, plan_conversion
from .csv_tables import format_rows
from .formats import FORMATS, REPORT_GROUP, ExportFormat
from .tables import TABLES, ExportColumn, ExportColumns, cut_block, make_text_column
from .workbook import MAX_SHEET_ROWS, flatten_provenance, write_sheets

__all__ = [
    "FORMATS",
    "MAX_SHEET_ROWS",
    "REPORT_GROUP",
    "TABLES",
    "ExportColumn",
    "ExportColumns",
    "ExportFormat",
    "convert_recording",
    "cut_block",
    "flatten_provenance",
    "format_rows",
    "make_text_column",
    "plan_conversion",
    "write_sheets",
]
