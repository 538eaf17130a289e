"""Read CSV, TSV and XLSX tables as people save them. Every table in Lidwatch is read through this.

- `sheets`: rows of text from a file.
- `cells`: numbers and times from the text of a cell.
- `reader`: `read_table`, which finds the header and gives access to cells by column name.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
