"""Reading CSV, TSV and XLSX tables as people save them."""
