"""Read CSV, TSV and XLSX tables as people save them. Every table in Lidwatch is read through this.

- `sheets`, `xlsx`: rows of text from a file.
- `cells`, `dates`: numbers, timecodes and dates from the text of a cell.
- `headers`: finding columns by their names.
- `reader`: `read_table`, which finds the header and gives access to cells by column name.
- `blocks`: `read_blocks`, which reads the columns of a large table quickly.
- `times`: `TimeReader`, which reads a column of times in any unit or as dates.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
