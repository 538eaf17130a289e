"""Exporting tables, labels and the report."""
